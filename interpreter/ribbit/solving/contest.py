"""One stage of a two-player game, laid out for solving. Values are seat 0's; seat 1 wants them low.

In every state each seat has one or more *options*: its moves, or a single idle one if it is not asked.
A *mix* gives a probability to every option of one seat.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from ribbit.solving.arrays import Flags, Floats, Ints, entries, places_among, square, starts_of, sums
from ribbit.solving.effort import Effort
from ribbit.solving.linear import settle
from ribbit.solving.stages import Stage

Mixes = tuple[Floats, Floats]  # by seat
TIE = 1e-12  # values that differ by less are equal; payoffs lie from -1 to 1


class Tree(NamedTuple):
    """A whole game. It may have cycles. Joint moves are in order of seat 0's move, then seat 1's."""

    offsets: Ints
    targets: Ints
    chances: Floats  # by transition; 1 where the seats choose
    options: Ints  # by state and seat: how many


class Side:
    """One seat's options."""

    def __init__(self, seat: int, counts: Ints, sources: Ints, picks: Ints) -> None:
        self.sign = -1 if seat else 1
        self.counts = counts  # by state
        self.first = starts_of(counts)
        self.states = np.repeat(np.arange(len(counts)), counts)  # by option
        self.taken = self.first[sources] + picks  # by transition: the option that it belongs to

    def worth(self, values: Floats) -> Floats:
        """Add up the transitions of each option, as this seat sees them."""
        return self.sign * sums(self.taken, values, len(self.states))

    def greedy(self, worth: Floats) -> tuple[Floats, Floats]:
        """The most that each state offers, and an even mix of the options that give it."""
        most = np.maximum.reduceat(worth, self.first)
        return most, self.normalised((worth >= most[self.states] - TIE / 4).astype(np.float64))

    def normalised(self, weights: Floats) -> Floats:
        mix: Floats = weights / np.add.reduceat(weights, self.first)[self.states]
        return mix


class Contest:
    """Methods take the values of all the game's states, in which those of later stages are final."""

    def __init__(self, tree: Tree, stage: Stage, scratch: Ints, effort: Effort) -> None:
        self.states, self.labels, self.cycle = stage
        self.effort, self._tree, self._scratch = effort, tree, scratch
        self.size = len(self.states)
        self.edges, sizes = entries(tree.offsets, self.states)
        self.starts = starts_of(sizes)
        self.sources = np.repeat(np.arange(self.size), sizes)
        self.targets = tree.targets[self.edges].astype(np.intp)
        self.chances = tree.chances[self.edges]
        self.inner_targets = places_among(self.states, self.targets, scratch)  # -1 outside the stage
        self.inner: Flags = self.inner_targets >= 0
        rows, columns = tree.options[self.states].T
        place = (np.arange(len(self.edges)) - self.starts[self.sources]) % (rows * columns)[self.sources]
        row, column = np.divmod(place, columns[self.sources])
        self.sides = Side(0, rows, self.sources, row), Side(1, columns, self.sources, column)

    @cached_property
    def simultaneous(self) -> list[tuple[int, int, Ints]]:
        """The states where both seats have a choice, by the height and width of their matrix."""
        rows, columns = (side.counts for side in self.sides)
        both = np.flatnonzero((rows > 1) & (columns > 1))
        base = int(columns.max()) + 1
        shapes = rows[both].astype(np.int64) * base + columns[both]
        return [(shape // base, shape % base, both[shapes == shape]) for shape in np.unique(shapes).tolist()]

    def around(self, chosen: Flags) -> Contest:
        """The components that hold these states, alone, if they are few enough for that to save time."""
        kept = np.isin(self.labels, self.labels[chosen])
        if kept.mean() > 1 / 2:
            return self
        stage = Stage(self.states[kept], self.labels[kept], self.cycle)
        return Contest(self._tree, stage, self._scratch, self.effort)

    def flow(self, mixes: Mixes, chances: Floats) -> Floats:
        """Each transition's probability."""
        flow: Floats = chances * mixes[0][self.sides[0].taken] * mixes[1][self.sides[1].taken]
        return flow

    def evaluate(self, values: Floats, flow: Floats) -> None:
        """Set this stage's values to what play by `flow` gives. Never leaving the stage gives 0."""
        leaving = np.add.reduceat(np.where(self.inner, 0, flow * values[self.targets]), self.starts)
        values[self.states] = self.accumulate(leaving, flow, values[self.states])

    def accumulate(self, gains: Floats, flow: Floats, guess: Floats) -> Floats:
        """By state of the stage: the sum of the gains of all the states that play visits until it leaves."""
        self.effort.check()
        moves = square(
            np.append(self.starts, len(flow)), np.maximum(self.inner_targets, 0), flow * self.inner
        )
        paying, totals = _reaching(moves, gains != 0), np.zeros(self.size)
        if not paying.all():
            moves = moves[paying][:, paying]
        if paying.any():
            totals[paying] = settle(moves, gains[paying], self.cycle, self.effort, guess[paying])
        return totals


def _reaching(moves: csr_array, goals: Flags) -> Flags:
    """The states from which play can come to a goal."""
    back, extra = moves.T.tocsr(), len(goals)
    targets = np.concatenate([back.indices, np.flatnonzero(goals)]).astype(np.int32)
    offsets = np.append(back.indptr, len(targets)).astype(np.int32)
    links = csr_array((np.ones(len(targets)), targets, offsets), (extra + 1, extra + 1))
    found = np.zeros(extra + 1, np.bool_)
    found[breadth_first_order(links, extra, return_predecessors=False)] = True
    return found[:extra]
