"""States that a seat cannot rule out. All here works from its Picture and Glimpses, never the true state."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ribbit.automaton.expr import NOTHING, mask_of, members
from ribbit.automaton.machine import POINT, Slots
from ribbit.engines.evaluator import Failure
from ribbit.game.compiled import CompiledRules
from ribbit.game.events import Asked, Fact, asked_in
from ribbit.game.move import Move
from ribbit.game.observe import Memory, Picture, Trail
from ribbit.game.retracing import Retracer
from ribbit.game.secrets import among

_DRAWS = 3000  # of values at random, for a state whose history is not known
_KEPT = 8
_SHUFFLES = 20  # for one that gives the seat its moves
_STEPS, _STEPS_FOR_EACH = (
    20_000,
    200,
)  # that the search for a history may try: in all, and for each of its own


class Guesser:
    def __init__(self, game: CompiledRules, picture: Picture, memory: Memory, moves: Sequence[Move]) -> None:
        self._game, self._picture, self._viewer = game, picture, memory.viewer
        self._memory = replace(memory, known=picture.known, pools=picture.pools, placed=picture.placed)
        self._moves = [move.text for move in moves]
        self._allowing: set[Slots] = set()  # some states that are known to give those moves
        self.only_cards_unknown = picture.sure_of_point and not picture.blanks and not self._gaps(picture)

    def _gaps(self, picture: Picture) -> dict[int, list[int]]:
        """For each hidden pile that has an order, the slots whose cards the seat does not know."""
        secrets = self._game.secrets
        found = {
            pile: [at for at in places if picture.slots[at] == NOTHING]
            for pile, places in secrets.stretches(picture.slots).items()
            if not among(self._viewer, secrets.pile_seen_by[pile])
        }
        return {pile: places for pile, places in found.items() if places}

    @property
    def _no_hidden_temporary(self) -> bool:
        return self._picture.sure_of_point and self._game.secrets.temporaries.isdisjoint(self._picture.blanks)

    @property
    def clues(self) -> tuple[tuple[tuple[Fact, ...], Asked | None], ...]:
        """What the seat has seen since the rules began to hold something back that no component shows."""
        if not (glimpse := self._memory.glimpse) or self._no_hidden_temporary:
            return ()
        recent = glimpse.so_far()[::-1][: self._memory.unsettled]
        return tuple((each.facts, each.asked) for each in recent if not each.origin)

    @cached_property
    def certain(self) -> bool:
        """The seat knows the whole state, with no need to think back."""
        return self.only_cards_unknown and not self._spread and self._names_no_copy

    @cached_property
    def _spread(self) -> list[tuple[list[int], list[tuple[int, int]]]]:
        """Each pool that lies in several piles: its cards, and each pile's slot with how many are there."""
        secrets, found = self._game.secrets, []
        for pool in self._picture.pools:
            places = secrets.by_pile(self._picture.slots, pool)
            if len(places) > 1 and len(set(secrets.faces_of(pool))) > 1:
                found.append(
                    (members(pool), [(secrets.piles[at], there.bit_count()) for at, there in places])
                )
        return found

    @cached_property
    def _names_no_copy(self) -> bool:
        """A Picture does not keep which copy of a card a marker or a temporary holds."""
        secrets, automaton = self._game.secrets, self._game.automaton
        return not (secrets.has_copies and secrets.hides_cards) or all(
            self._picture.slots[at] == automaton.initial[at]
            for at in (*secrets.variables, *secrets.temporaries)
            if automaton.slots[at].kind == "card"
        )

    @cached_property
    def _any_shuffle_fits(self) -> bool:
        """Whether all that the seat has seen leaves it free to shuffle each pool."""
        secrets = self._game.secrets
        plain = not (secrets.reads.examine_cards or secrets.hides_an_order(self._viewer))
        return not self._spread or (self._memory.complete and plain)

    @cached_property
    def _needs_no_history(self) -> bool:
        return self.only_cards_unknown and self._any_shuffle_fits and self._names_no_copy

    def one(self, rng: random.Random) -> Trail:
        """If no history is found in time, it fits only what the seat sees now."""
        assert self._memory.glimpse
        if not (self._needs_no_history or self._memory.glimpse.origin) and (found := self.with_history(rng)):
            return found
        slots = self._drawn(self._picture, rng, self._moves)
        return Trail(None, (), slots, self._picture.public, {self._viewer: self._memory})

    def with_history(self, rng: random.Random, effort: int = 1) -> Trail | None:
        """A state that is reached by steps which all look to the seat like the real ones."""
        return self._retracer(rng).trail(effort * self._patience)

    def many(self, rng: random.Random, wanted: int, steps: int) -> list[Slots]:
        """Up to `wanted` guesses. Once there is one, it tries only `steps` more steps to find histories."""
        assert self._memory.glimpse
        if self._needs_no_history or self._memory.glimpse.origin:
            return [
                self._drawn(self._picture, rng, self._moves) for _ in range(1 if self.certain else wanted)
            ]
        found, shuffles = (
            list[Trail](),
            self._any_shuffle_fits and self._no_hidden_temporary and not self._from_an_origin,
        )
        while len(found) < wanted and steps > 0:
            retracer = self._retracer(rng)
            if not (trail := retracer.trail(steps if found else self._patience, shuffles)):
                break
            found.append(trail)
            steps = 0 if shuffles and retracer.only_deals else steps - retracer.tried
        if not found:
            return [self._drawn(self._picture, rng, self._moves) for _ in range(wanted)]
        guesses = [trail.slots for trail in found]
        for index in range(wanted - len(found)) if self._spread and shuffles else ():
            trail = found[index % len(found)]
            guesses += self._reshuffled(trail, rng)
        return guesses

    def _reshuffled(self, trail: Trail, rng: random.Random) -> list[Slots]:
        secrets, slots = self._game.secrets, list(trail.slots)
        for pool in trail.memories[self._viewer].pools:
            places = [
                (secrets.piles[at], there.bit_count()) for at, there in secrets.by_pile(trail.slots, pool)
            ]
            _deal(slots, members(pool), places, rng)
        return [tuple(slots)] if self._allows(tuple(slots), self._moves) else []

    @cached_property
    def _patience(self) -> int:
        assert self._memory.glimpse
        return _STEPS + _STEPS_FOR_EACH * len(self._memory.glimpse.so_far())

    def _retracer(self, rng: random.Random) -> Retracer:
        assert self._memory.glimpse
        return Retracer(
            self._game,
            self._viewer,
            self._memory.glimpse.so_far(),
            lambda origin: self._drawn(origin, rng, None),
            lambda slots: self._allows(slots, self._moves),
            rng,
        )

    def _drawn(self, picture: Picture, rng: random.Random, moves: list[str] | None) -> Slots:
        """A state that looks like the picture. Of those tried, the first that keeps the most constraints."""
        assert self._memory.glimpse
        reachable = self._needs_no_history and not self._from_an_origin
        best, best_rank = picture.slots, -1
        for attempt, slots in enumerate(self._draws(picture, rng)):
            looks_right = reachable or asked_in(self._game, slots) == picture.asked
            rank = looks_right and 1 + (self._allows(slots, moves) and 1 + (reachable or self._lawful(slots)))
            if rank > best_rank:
                best, best_rank = slots, rank
            if rank == 3 or attempt >= (_DRAWS if picture.blanks or not picture.sure_of_point else _SHUFFLES):
                break
        return best

    @cached_property
    def _from_an_origin(self) -> bool:
        assert self._memory.glimpse
        return self._memory.glimpse.so_far()[0].origin is not None

    def _draws(self, picture: Picture, rng: random.Random) -> Iterator[Slots]:
        game, secrets = self._game, self._game.secrets
        guesser = self if picture is self._picture else Guesser(game, picture, self._memory, [])
        reach = 1.0  # after the first draw, often only the low end of each range, where totals tend to lie
        while True:
            slots, blanks = list(picture.slots), picture.blanks
            for cards, places in guesser._spread:
                _deal(slots, cards, places, rng)
            for pile, gaps in self._gaps(picture).items() if secrets.ordered else ():
                held, zone = slots[secrets.piles[pile]], game.ruleset.components.zones[secrets.zones[pile][0]]
                if held & picture.placed or not zone.shuffled:
                    order = rng.sample(members(held & ~picture.placed), len(gaps))
                    for at, card in zip(gaps, order, strict=True):
                        slots[at] = card
            if not picture.sure_of_point:
                like = [point for point, first in enumerate(secrets.likeness) if first == picture.asked.like]
                slots[POINT] = rng.choice(like)
                there = secrets.flow.points[slots[POINT]]
                blanks = (*secrets.hidden_values(self._viewer), *there.public, *there.chosen, *there.unseen)
            for at in blanks:
                slot = game.automaton.slots[at]
                if slot.is_set:
                    slots[at] = rng.getrandbits(slot.high + 1)
                else:
                    named = at in secrets.temporaries and slot.kind != "number"
                    low = max(slot.low, min(0, slot.high)) if named else slot.low
                    slots[at] = rng.randint(low, low + round((slot.high - low) * reach))
            yield tuple(slots)
            reach = rng.choice((1, rng.random() ** 2))

    def _allows(self, slots: Slots, moves: list[str] | None) -> bool:
        """Whether the seat has just the moves there that it has now."""
        if not moves or slots in self._allowing:
            return True
        try:
            offers = self._game.evaluator.offers(slots, self._viewer)
        except Failure:
            return False
        if moves != [self._game.move_of(self._viewer, choice).text for choice, _ in offers]:
            return False
        self._allowing = {slots, *self._allowing} if len(self._allowing) < _KEPT else {slots}
        return True

    def _lawful(self, slots: Slots) -> bool:
        try:
            return all(self._game.evaluator.run(each, slots) for each in self._game.invariants.values())
        except Failure:
            return False


def _deal(slots: list[int], cards: list[int], places: list[tuple[int, int]], rng: random.Random) -> None:
    pool, shuffled = mask_of(cards), rng.sample(cards, len(cards))
    for at, count in places:
        slots[at] = slots[at] & ~pool | mask_of(shuffled[:count])
        del shuffled[:count]
