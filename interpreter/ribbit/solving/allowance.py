"""What a solver may spend, and how it says that this was not enough."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from ribbit.engines.interface import Budget
from ribbit.engines.jobs import REPORT_EVERY
from ribbit.errors import Diagnostic, Undecided

SAMPLE_INSTEAD = "`ribbit simulate` gives sampled figures for a game of any size."
Bounds = Mapping[str, tuple[float, float]]


class CutShort(Undecided):
    """`bounds` holds what is sure all the same: by figure, the least and the most that it can be."""

    def __init__(self, diagnostic: Diagnostic, bounds: Bounds | None = None) -> None:
        super().__init__(diagnostic)
        self.bounds: Bounds = bounds or {}

    def knowing(self, bounds: Bounds) -> CutShort:
        """Printed bounds are rounded outwards."""
        ranges = [
            f"{name} is from {low * 1e6 // 1 / 1e6:z.6f} to {-(-high * 1e6 // 1) / 1e6:z.6f}"
            for name, (low, high) in bounds.items()
        ]
        (old,) = self.diagnostics
        message = f"{old.message} This much is sure: {'; '.join(ranges)}."
        return CutShort(Diagnostic(old.code, message, None, old.fix), bounds)


@dataclass
class Allowance:
    """The timeout covers both searching and solving, but not compiling."""

    budget: Budget = field(default_factory=Budget)
    engine: str | None = None
    threads: int | None = None
    progress: Callable[[str], object] | None = None  # is told what is being done
    wants_bounds: bool = True  # whether a graph that is too large is still worth solving in part
    _began: float = field(default_factory=time.perf_counter, init=False)
    _next_report: float = field(default=0.0, init=False)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    @property
    def seconds_left(self) -> float | None:
        return None if self.budget.timeout is None else max(self.budget.timeout - self.seconds, 0)

    def set_clock(self, seconds: float) -> None:
        self._began = time.perf_counter() - seconds

    @contextmanager
    def compiling(self) -> Iterator[None]:
        spent = self.seconds
        yield
        self.set_clock(spent)

    def tell(self, doing: str) -> None:
        if self.progress and (now := time.perf_counter()) >= self._next_report:
            self._next_report = now + REPORT_EVERY
            self.progress(doing)

    def check(self) -> None:
        if self.seconds_left == 0:
            message = f"The odds were not worked out within {self.budget.timeout:g} seconds."
            raise CutShort(Diagnostic("over-budget", message, None, "Give a longer --timeout."))


def too_fine() -> Undecided:
    message = "Play can circle for so long that rounding would spoil the figures."
    fix = "Make it likelier that a game ends. `ribbit check` shows where play circles."
    return Undecided(Diagnostic("too-fine", message, None, fix))
