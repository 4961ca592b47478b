"""One stage of a two-player game, and a seat's best reply in it. Values are seat 0's; seat 1 wants them low.

In every state each seat has one or more *options*: its moves, or a single idle one if it is not asked.
A *mix* gives a probability to every option of one seat.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ribbit.solving.allowance import Allowance
from ribbit.solving.arrays import (
    Flags,
    Floats,
    GameGraph,
    Ints,
    Stage,
    entries,
    places_among,
    starts_of,
    sums,
)
from ribbit.solving.linear import reachable, settle, square

Mixes = tuple[Floats, Floats]  # by seat
LEVEL = 1e-6  # states among which play can circle for ever are equal in value, to well within this
TIE = 1e-12  # values that differ by less are equal; payoffs lie from -1 to 1


class Side:
    """One seat's options."""

    def __init__(self, seat_index: int, counts: Ints, sources: Ints, picks: Ints) -> None:
        self.sign = -1 if seat_index else 1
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


class StageGame:
    """Methods take the values of all the game's states, in which those of later stages are final."""

    def __init__(
        self, graph: GameGraph, stage: Stage, scratch: Ints, allowance: Allowance, natively: bool
    ) -> None:
        self.states, self.labels, self.cycle = stage
        self.allowance, self._graph, self._scratch = allowance, graph, scratch
        self.natively = natively
        self.size = len(self.states)
        self.edges, sizes = entries(graph.offsets, self.states)
        self.starts = starts_of(sizes)
        self.sources = np.repeat(np.arange(self.size), sizes)
        self.targets = graph.targets[self.edges].astype(np.intp)
        choosing = graph.rows[self.states] > 0
        self.chances = np.where(choosing[self.sources], 1, graph.flow[self.edges])
        self.inner_targets = places_among(self.states, self.targets, scratch)  # -1 outside the stage
        self.inner: Flags = self.inner_targets >= 0
        rows = np.maximum(graph.rows[self.states], 1)
        columns = np.where(choosing, sizes // rows, 1)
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

    def around(self, chosen: Flags) -> StageGame:
        """The components that hold these states, alone, if they are few enough for that to save time."""
        kept = np.isin(self.labels, self.labels[chosen])
        if kept.mean() > 1 / 2:
            return self
        stage = Stage(self.states[kept], self.labels[kept], self.cycle)
        return StageGame(self._graph, stage, self._scratch, self.allowance, self.natively)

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
        self.allowance.check()
        moves = square(
            np.append(self.starts, len(flow)), np.maximum(self.inner_targets, 0), flow * self.inner
        )
        paying, totals = _reaching(moves, gains != 0), np.zeros(self.size)
        if not paying.all():
            moves = moves[paying][:, paying]
        if paying.any():
            totals[paying] = settle(moves, gains[paying], self.cycle, self.allowance, guess[paying])
        return totals


def _reaching(moves: csr_array, goals: Flags) -> Flags:
    """The states from which play can come to a goal."""
    back, extra = moves.T.tocsr(), len(goals)
    targets = np.concatenate([back.indices, np.flatnonzero(goals)]).astype(np.int32)
    offsets = np.append(back.indptr, len(targets)).astype(np.int32)
    links = csr_array((np.ones(len(targets)), targets, offsets), (extra + 1, extra + 1))
    return reachable(links, extra)[:extra]


def best_reply(game: StageGame, values: Floats, seat_index: int, mixes: Mixes, chances: Floats) -> None:
    """Set the stage's values to what `seat` can get against the other's mix. It starts from its own."""
    side, mine = game.sides[seat_index], mixes[seat_index]
    against = chances * mixes[1 - seat_index][game.sides[1 - seat_index].taken]
    if not game.cycle:
        worth = side.worth(against * values[game.targets])
        values[game.states] = side.sign * np.maximum.reduceat(worth, side.first)
        return
    record, margin = -np.inf, TIE
    while True:
        game.evaluate(values, against * mine[side.taken])
        now = side.sign * values[game.states]
        if now.sum() <= record:  # each round is a gain, unless it was chasing a rounding error
            margin *= 4
        record = max(record, now.sum())
        most, greedy = side.greedy(side.worth(against * values[game.targets]))
        if (better := most > now + margin).any():
            mine = np.where(better[side.states], greedy, mine)
        elif (stalling := _stalling(game, side, now, now < -margin, against)).any():
            mine = np.where(stalling[side.states], 0, mine)  # no move at all gives 0, as endless play does
        else:
            return


def _stalling(game: StageGame, side: Side, now: Floats, behind: Flags, against: Floats) -> Flags:
    """The states where the seat is behind, but can keep play going for ever.

    No single change of move shows that gain, so policy iteration alone would miss it.
    """
    level = game.inner & (np.abs(now[game.inner_targets] - now[game.sources]) < LEVEL)
    able = behind
    while able.any():
        escapes = (against > 0) & ~(level & able[game.inner_targets])
        safe = sums(side.taken, escapes, len(side.states)) == 0
        still = able & np.logical_or.reduceat(safe, side.first)
        if np.array_equal(still, able):
            break
        able = still
    return able
