"""What tells one node of a search from another: as much of a seat's Sight as is the same at every point."""

from __future__ import annotations

from dataclasses import dataclass

from ribbit.automaton.expr import members
from ribbit.automaton.machine import POINT, Slots
from ribbit.game.game import Game
from ribbit.game.sight import Sight


@dataclass(frozen=True)
class SeenSlots:
    """Hidden cards are only counted here, whatever their backs."""

    plain: tuple[int, ...]  # slots that are seen whole
    piles: tuple[int, ...]  # sets of hidden cards
    cards: tuple[int, ...]  # slots that hold a card of which there may be copies,
    card_sets: tuple[int, ...]  # or several
    faces: tuple[int, ...]  # by card

    @staticmethod
    def of(game: Game, seat_index: int) -> SeenSlots:
        sight, secrets, slots = Sight.of(game, seat_index), game.secrets, game.automaton.slots
        seen = {*sight.plain, *(at for each in sight.temporaries for at in each)}
        for point in secrets.flow.points if secrets.any else ():
            seen -= {*point.chosen, *point.unseen}
        seen |= {POINT} if len(sight.open_points) == len(sight.asked) else set()
        copied = sorted(at for at in seen if slots[at].kind == "card" and secrets.has_copies)
        return SeenSlots(
            tuple(sorted(seen.difference(copied))),
            sight.piles,
            tuple(at for at in copied if not slots[at].is_set),
            tuple(at for at in copied if slots[at].is_set),
            tuple(secrets.faces),
        )

    def seen(self, state: Slots) -> tuple[object, ...]:
        return (
            *[state[at] for at in self.plain],
            *[state[at].bit_count() for at in self.piles],
            *[self.faces[state[at]] if state[at] >= 0 else None for at in self.cards],
            *[tuple(sorted(self.faces[card] for card in members(state[at]))) for at in self.card_sets],
        )
