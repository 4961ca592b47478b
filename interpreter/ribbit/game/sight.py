"""What is before a seat's eyes in a state, as lists of slots, for searches and proofs.

Each part of it can be worked out from the seat's events. It leaves out what the seat only remembers.
"""

from __future__ import annotations

from dataclasses import dataclass

from ribbit.automaton.machine import POINT
from ribbit.game.compiled import CompiledRules
from ribbit.game.secret_flow import Secrecy


@dataclass(frozen=True)
class Sight:
    plain: tuple[int, ...]  # slots that are seen whole; of a card, though, not which copy it is
    piles: tuple[int, ...]  # of these sets, the seat sees how many cards have each back
    backs: tuple[int, ...]  # the set of cards with each back
    temporaries: tuple[tuple[int, ...], ...]  # by point: further slots that all can work out there
    open_points: frozenset[int]  # all can work out when play rests at one of these
    asked: tuple[int, ...]  # by point: equal for points that look alike
    heard: tuple[tuple[int, ...], ...]  # by verb: the fields of a move that all are sure to hear

    @staticmethod
    def of(game: CompiledRules, seat_index: int) -> Sight:
        secrets, automaton = game.secrets, game.automaton
        piles = tuple(secrets.piles[pile] for pile in secrets.hidden_piles(seat_index))
        unseen = {POINT, *piles, *secrets.hidden_values(seat_index), *secrets.temporaries}
        unseen.update(secrets.places if secrets.hides_an_order(seat_index) else ())
        lasting = [at for at, slot in enumerate(automaton.slots) if not slot.scratch]
        in_the_open = Secrecy(public=tuple(at for at in lasting if at in secrets.temporaries))
        points = secrets.flow.points if secrets.any else [in_the_open] * len(automaton.points)
        return Sight(
            tuple(at for at in lasting if at not in unseen),
            piles,
            tuple(secrets.by_back.values()),
            tuple(each.public for each in points),
            frozenset(index for index, each in enumerate(points) if not each.uncertain),
            tuple(secrets.likeness),
            tuple(
                tuple(field for field in range(len(verb.kinds) + 1) if secrets.heard(index, field))
                for index, verb in enumerate(automaton.verbs)
            ),
        )
