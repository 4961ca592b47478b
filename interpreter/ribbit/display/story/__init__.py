"""What happened, in words."""

from __future__ import annotations

from collections.abc import Sequence

from ribbit.display.story.narrator import Line, Narrator
from ribbit.display.story.passage import Passage
from ribbit.game.move import Move
from ribbit.game.secrets import SPECTATOR
from ribbit.game.state import State
from ribbit.seats import index_of

__all__ = ["Line", "Passage", "narrate", "tell"]


def tell(
    before: State, moves: Sequence[Move | str], seat: int | None = None, *, secrets: bool = False
) -> list[str]:
    """One step: a line for each player's move, then what followed, as `seat` (from 1) may know it.

    If the rules break down on the way, it tells what happened up to there.
    """
    passage = Passage.at(before).then(before.read(*moves))
    return [line.text for line in narrate([passage], seat, secrets=secrets)]


def narrate(
    passages: Sequence[Passage],
    seat: int | None = None,
    *,
    start: int = 0,
    stop: int | None = None,
    secrets: bool = False,
    notes: bool = False,
    trace: bool = False,
) -> list[Line]:
    """The passages from `start` up to `stop`, as one story.

    `notes` adds the text of each phase when it first begins, and `trace` each rule that fires.
    """
    viewer = None if secrets else index_of(seat) if seat else SPECTATOR
    narrator = Narrator(passages[0].after.game, viewer, notes, trace)
    for index in range(start, len(passages) if stop is None else stop):
        narrator.hear(passages[index], passages[index - 1] if index else None)
    return narrator.lines()
