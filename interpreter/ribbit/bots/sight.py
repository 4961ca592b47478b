"""What a seat can see, as a few lists of slots: a View is too slow to make at every node of a search."""

from __future__ import annotations

from dataclasses import dataclass

from ribbit.automaton.machine import Slots
from ribbit.compiler.things import Things
from ribbit.game import secrets


@dataclass(frozen=True)
class Sight:
    """Hidden cards are only counted here, whatever their backs."""

    piles: tuple[int, ...]  # the cards in these slots are hidden,
    exposed: tuple[int, ...]  # except for those that are also in these
    plain: tuple[int, ...]  # slots that are seen whole
    cards: tuple[int, ...]  # slots that hold one card,
    card_sets: tuple[int, ...]  # or several

    @staticmethod
    def of(things: Things, seat: int) -> Sight:
        """`seat` is from 0."""
        piles = tuple(things.piles.base + pile for pile in secrets.hidden_piles(things, seat))
        exposed = [cells.base + at for cells, at in ((things.shown, 0), (things.known, seat)) if cells]
        following = set(secrets.following(things) if piles else ())
        unseen = {*secrets.hidden_values(things, seat)}
        kept = [at for at, slot in enumerate(things.slots) if not slot.scratch and at not in unseen]
        return Sight(
            piles,
            tuple(exposed),
            tuple(at for at in kept if at not in following),
            tuple(at for at in kept if at in following and not things.slots[at].is_set),
            tuple(at for at in kept if at in following and things.slots[at].is_set),
        )

    def seen(self, state: Slots) -> tuple[object, ...]:
        hidden = 0
        for at in self.piles:
            hidden |= state[at]
        for at in self.exposed:
            hidden &= ~state[at]
        return (
            *[state[at] for at in self.plain],
            *[None if state[at] >= 0 and hidden >> state[at] & 1 else state[at] for at in self.cards],
            *[(state[at] & ~hidden, (state[at] & hidden).bit_count()) for at in self.card_sets],
        )
