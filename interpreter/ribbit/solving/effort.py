"""What a solver may spend, and how it says that this was not enough."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from ribbit.engines.interface import Budget
from ribbit.engines.jobs import REPORT_EVERY
from ribbit.errors import Diagnostic, Undecided

SAMPLE_INSTEAD = "`ribbit simulate` gives sampled figures for a game of any size."


@dataclass
class Effort:
    """The timeout runs from when this is made, and covers both searching and solving."""

    budget: Budget = field(default_factory=Budget)
    engine: str | None = None
    threads: int | None = None
    progress: Callable[[str], object] | None = None  # is told what is being done
    _began: float = field(default_factory=time.perf_counter, init=False)
    _next_report: float = field(default=0.0, init=False)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def searched(self, seconds: float) -> None:
        """Set the clock by the search's own, which leaves out compiling."""
        self._began = time.perf_counter() - seconds

    def tell(self, doing: str) -> None:
        if self.progress and (now := time.perf_counter()) >= self._next_report:
            self._next_report = now + REPORT_EVERY
            self.progress(doing)

    def check(self) -> None:
        timeout = self.budget.timeout
        if timeout is not None and self.seconds > timeout:
            message = f"The graph is complete, but it was not solved within {timeout:g} seconds."
            raise Undecided(Diagnostic("over-budget", message, None, "Give a longer --timeout."))


def too_fine() -> Undecided:
    message = "Play can circle for so long that rounding would spoil the figures."
    fix = "Make it likelier that a game ends. `ribbit check` shows where play circles."
    return Undecided(Diagnostic("too-fine", message, None, fix))
