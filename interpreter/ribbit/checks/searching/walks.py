"""Walks from the first state. Most are never looked at, so their steps are worked out only on demand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from ribbit.automaton.machine import Slots
from ribbit.engines.interface import Policy, StatePath, Step
from ribbit.engines.walker import Walker
from ribbit.errors import Diagnostic, RecordError
from ribbit.game.game import Game
from ribbit.game.record import Record


class Walk:
    def __init__(
        self,
        length: int,
        leg: Callable[[], StatePath],
        before: Walk | None = None,
        shortest: bool = False,
        policy: Policy | None = None,
        end: Slots | None = None,
    ) -> None:
        """`length` counts all its steps: those of `before`, and then those of `leg`."""
        self.length, self.shortest, self.policy = length, shortest, policy
        self._leg, self._before, self._end = leg, before, end

    @staticmethod
    def of(steps: Sequence[Step], end: Slots, policy: Policy | None = None) -> Walk:
        return Walk(len(steps), lambda: StatePath(0, tuple(steps), end), policy=policy)

    @cached_property
    def _trail(self) -> StatePath:
        return self._leg()

    @property
    def end(self) -> Slots:
        return self._end or self._trail.end

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        legs: list[tuple[Step, ...]] = []
        walk: Walk | None = self
        while walk:
            legs.append(walk._trail.steps)
            walk = walk._before
        return tuple(step for leg in reversed(legs) for step in leg)

    def settled(self) -> Walk:
        """The same way, without its hold on the search that found it."""
        walk = Walk.of(self.steps, self.end)
        walk.shortest = self.shortest
        return walk

    def record(self, game: Game) -> Record:
        return Record(game).extended(self.steps)


def states_along(walker: Walker, steps: Sequence[Step]) -> list[Slots]:
    """The first state, and the one after each step."""
    states = [walker.start()]
    for step in steps:
        states.append(walker.follow(states[-1], step))
    return states


def walk_of(game: Game, walker: Walker, record: Record | None) -> Walk:
    """Where a search begins: after a record's moves, or at the first state."""
    if record is None or not record.moves:
        return Walk.of((), walker.start())
    if record.game != game:
        message = "The record to start from is of another game, or of other players or options."
        raise RecordError(Diagnostic("bad-record", message, None, "Read it with `Record.read(path, game)`."))
    *before, last = record.states()
    steps = [
        tuple(move.choice for move in state.read(text))
        for state, text in zip(before, record.moves, strict=True)
    ]
    return Walk.of(steps, last.slots)
