"""Drives solver.c, tier by tier, with a tier's components side by side. See solver.h."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ribbit.engines.jobs import heed
from ribbit.engines.native import build
from ribbit.engines.native.build import ffi
from ribbit.engines.native.compiled import Halt, Result, Struct, pointer, side_by_side
from ribbit.solving.arrays import Flags, Floats, Ints, Stage

UNIT = Path(__file__).resolve().with_name("solver.c")
PIECE = 4096  # states that are worth handing to a thread
_OPENS, _TRAPPED, _UNDONE = 1, 2, 4


class Tier(NamedTuple):
    start: int
    end: int
    circles: bool


class SortedGraph:
    """The states that play can reach from state 0, in tiers. The first tier is where play ends."""

    def __init__(self, offsets: Ints, targets: Ints, flow: Floats, threads: int) -> None:
        self.unit, self._threads, self._halt = build.unit(UNIT), threads, Halt()
        self._order, self._place = np.empty((2, len(offsets) - 1), np.int32)
        self._flags = np.zeros(len(offsets) - 1, np.uint8)
        arrays = {
            "offsets": np.ascontiguousarray(offsets, np.int64),
            "targets": np.ascontiguousarray(targets, np.int32),
            "flow": flow,
            "order": self._order,
            "place": self._place,
            "flags": self._flags,
        }
        self._struct = Struct(
            "RbGraph",
            states=len(self._order),
            halt=self._halt.flag,
            **{name: pointer(array) for name, array in arrays.items()},
        )
        self.c = self._struct.c
        found = ffi.new("int64_t **")
        count = self.run(lambda *_: self.unit.rb_sort(self.c, found), Tier(0, len(self._order), False))[0]
        if not count:
            raise MemoryError
        starts = ffi.unpack(found[0], count + 1)
        self.unit.rb_release(found[0])
        pairs = enumerate(itertools.pairwise(starts))
        self.tiers = [Tier(start, end, bool(number % 2)) for number, (start, end) in pairs if start < end]
        self.size: int = starts[-1]

    @property
    def reached(self) -> Flags:
        return self._place >= 0

    @property
    def trapped(self) -> Ints:
        """The states of the components that play never leaves."""
        return self._order[np.flatnonzero(self._flags & _TRAPPED)]

    def run(self, work: Callable[[int, int], Result], tier: Tier) -> list[Result]:
        """Give `work` each piece of a tier. The pieces do not depend on the number of threads."""
        heed()
        if tier.end - tier.start < PIECE:
            return [work(tier.start, tier.end)]
        cuts = [tier.start, tier.end]
        if tier.circles:
            opens = tier.start + np.flatnonzero(self._flags[tier.start : tier.end] & _OPENS)
            cuts = [*opens[np.unique(opens // PIECE, return_index=True)[1]].tolist(), tier.end]
        pieces = sorted(itertools.pairwise(cuts), key=lambda piece: piece[0] - piece[1])
        return side_by_side(lambda piece: work(*piece), pieces, self._threads, self._halt)

    def undone(self, tier: Tier) -> Iterator[Stage]:
        """What the last work on this tier left to Python, if anything."""
        flags = self._flags[tier.start : tier.end]
        if len(places := np.flatnonzero(flags & _UNDONE)):
            flags[places] -= _UNDONE
            labels = np.cumsum(flags[places] & _OPENS, dtype=np.intp)
            states = self._order[tier.start + places].astype(np.intp)
            deepest = np.lexsort((-states, labels))
            yield Stage(states[deepest], labels[deepest], int(np.bincount(labels).max()))


def struct(kind: str, **fields: Any) -> Struct:
    """One of solver.h's, with arrays for its pointers."""
    return Struct(
        kind, **{name: value if np.isscalar(value) else pointer(value) for name, value in fields.items()}
    )


def relax(values: Floats, chances: Floats, sweeps: int, enough: float, **layout: Ints) -> None:
    """The layout is as RbStage has it."""
    arrays = {name: np.ascontiguousarray(array, np.int64) for name, array in layout.items()}
    stage, halt = (
        struct("RbStage", size=len(layout["states"]), values=values, chances=chances, **arrays),
        Halt(),
    )
    unit = build.unit(UNIT)
    if not side_by_side(lambda c: unit.rb_relax(c, sweeps, enough, halt.flag), [stage.c], 1, halt)[0]:
        raise MemoryError


def solve_matrices(games: Floats) -> tuple[Floats, Floats]:
    """As `matrices.solve_matrices`."""
    count, height, width = games.shape
    rows, columns = np.empty((count, height)), np.empty((count, width))
    games = np.ascontiguousarray(games)
    if not build.unit(UNIT).rb_matrices(
        pointer(games), count, height, width, pointer(rows), pointer(columns)
    ):
        raise MemoryError
    return rows, columns
