"""Finds, at random, a game that a seat would have seen just as it saw the real one.

It plays from the start, filling in what the seat missed. Where a step will not fit, it exchanges cards that
the seat cannot tell apart, there and in the steps before, or else goes back and fills in a step another way.
A game is given only once it has been played through, from start to end, with every step fitting.
"""

from __future__ import annotations

import itertools
import math
import random
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from ribbit.automaton.expr import NOTHING, members
from ribbit.automaton.machine import Choice, Slots
from ribbit.engines.evaluator import Failure
from ribbit.game.compiled import CompiledRules
from ribbit.game.events import CardsMoved, CardsShown, Moved, Transition
from ribbit.game.observe import Glimpse, Picture, Trail, observe

Swap = tuple[int, int]
Step = tuple[Choice, ...]
_STEPS_TRIED = 64  # to fill in one step, that are tried before anything else is changed
_RESHUFFLES = 24  # of a pile, for one step that will not fit
_HEED = 0.95  # how often a reshuffle heeds what earlier ones found


class Retracer:
    def __init__(
        self,
        game: CompiledRules,
        viewer: int,
        glimpses: Sequence[Glimpse],
        arrive: Callable[[Picture], Slots],
        end_well: Callable[[Slots], bool],
        rng: random.Random,
    ) -> None:
        """`arrive` draws the first state, if play was not seen from its start. It must `end_well`."""
        self._game, self._secrets, self._viewer, self._rng = game, game.secrets, viewer, rng
        self._origin, self._glimpses = glimpses[0].origin, glimpses[1:]
        self._arrive, self._end_well = arrive, end_well
        self._hidden = frozenset(game.secrets.hidden_piles(viewer))
        self._trails: list[Trail] = []  # the state before each step that fits so far
        self._hints: list[Step | None] = [None] * len(self._glimpses)  # how each step was last filled in
        self._open: set[int] = set()  # steps that can be filled in several ways
        self._stale = math.inf  # the first step that has been changed since it was played
        self._barred: set[tuple[int, int]] = set()  # piles, each with a face that did not fit there
        self._sightings: dict[int, list[tuple[int, int]]] = {}  # by face: when, and in which hidden pile
        for at, glimpse in enumerate(self._glimpses):
            for fact in glimpse.facts:
                if isinstance(fact, CardsMoved | CardsShown) and fact.source in self._hidden:
                    for face in fact.faces:
                        self._sightings.setdefault(face, []).append((at, fact.source))
        self.tried = 0
        self.only_deals = True  # it has had to fill in nothing else

    def trail(self, patience: int, only_the_end: bool = False) -> Trail | None:
        """None if it has tried so many steps in vain.

        For `only_the_end`, where no exchange can spoil an earlier step, it does not play them again.
        """
        passes = 0
        while self.tried < patience:
            if not self._trails:
                self._begin()
            at = len(self._trails) - 1
            if only_the_end and at == len(self._glimpses):
                self._stale = math.inf
            if at == len(self._glimpses) and self._stale < at:
                passes += 1
                self._go_back(at) if passes % 8 == 0 else self._rewind(at)
            elif found := self._fitted(at):
                if at < len(self._glimpses):
                    self._trails.append(found)
                    self._hints[at] = tuple(found.step)
                elif self._stale == math.inf:
                    return found
                else:
                    self._rewind(at)
            else:
                self._go_back(at)
        return None

    def _begin(self) -> None:
        if self._origin:
            self._start_at(Trail(None, (), self._arrive(self._origin), self._origin.public))
        else:
            self._start_at(Trail(None, (), self._game.first_slots()))

    def _start_at(self, first: Trail) -> None:
        first.recall(self._game, self._viewer)
        self._trails = [first]

    def _rewind(self, at: int) -> None:
        del self._trails[int(min(at, self._stale)) + 1 :]
        self._stale = math.inf

    def _go_back(self, at: int) -> None:
        """To fill in an earlier step afresh: as often a late one as any."""
        self.tried += 1
        steps = [-1] * bool(self._origin) + sorted(step for step in self._open if step < at)
        late = max(len(steps) - 1 - int(self._rng.expovariate(0.5)), 0)
        step = self._rng.choice((steps[late], self._rng.choice(steps))) if steps else -1
        if step >= 0:
            self._hints[step] = None
        self._rewind(step)

    def _fitted(self, at: int) -> Trail | None:
        """The next state. On the way, it may exchange cards in this one."""
        slots = self._trails[at].slots
        if found := self._tried(at, slots, 1):
            return found
        if swaps := self._supplied(at, slots):
            self._exchange(at, swaps)
            slots = self._trails[at].slots
        if found := self._tried(at, slots, _STEPS_TRIED):
            return found
        for _ in range(_RESHUFFLES):
            if not (swaps := self._reshuffled(at, slots)):
                break
            if self._tried(at, self._swapped(slots, swaps), 2):
                self._exchange(at, self._fewest(at, slots, swaps))
                return self._tried(at, self._trails[at].slots, _STEPS_TRIED)
        return None

    def _tried(self, at: int, slots: Slots, most_steps: int) -> Trail | None:
        before = self._trails[at]
        self.tried += 1
        if at == len(self._glimpses):
            return before if self._end_well(slots) else None
        glimpse = self._glimpses[at]
        for number, step in enumerate(itertools.islice(self._steps(at, slots), most_steps)):
            self.tried += bool(number)
            transition = Transition(self._game, slots, step)
            fits = transition.asked == glimpse.asked and transition.seen_by(self._viewer) == glimpse.facts
            if fits and transition.after:
                memory, _ = observe(before.memories[self._viewer], transition)
                return Trail(before, step, transition.after, memories={self._viewer: memory})
        return None

    def _steps(self, at: int, slots: Slots) -> Iterator[Step]:
        """Those that fit what the seat heard of the moves: any one, then the likeliest to fit all else."""
        evaluator, facts, rng = self._game.evaluator, self._glimpses[at].facts, self._rng
        heard = {fact.seat_index: fact for fact in facts if isinstance(fact, Moved)}
        try:
            options = [
                [
                    each
                    for each in evaluator.offers(slots, seat_index)
                    if self._sounds_like(each[0], heard.get(seat_index))
                ]
                for seat_index in evaluator.seats(slots)
            ]
        except Failure:
            return
        if not (options and all(options)):
            return
        dealing = not heard and self._game.automaton.verbs[options[0][0][0][0]].name == "deal"
        dealt = facts[0] if dealing and facts else None
        if isinstance(dealt, CardsMoved) and len(dealt.faces) == 1 and not self._secrets.ordered:
            options = [[each for each in options[0] if self._faces(each[0]) == [*dealt.faces]]]
        if not all(options):
            return
        if any(len(each) > 1 for each in options):
            self._open.add(at)
            self.only_deals &= dealing
        hint = self._hints[at] or [None] * len(options)
        first = tuple(map(self._as_before, options, hint))
        yield first
        # Not at first: a card that was chosen unseen would always be taken for one that this step shows.
        seen = {face for fact in facts if isinstance(fact, CardsMoved | CardsShown) for face in fact.faces}
        ordered = [
            sorted((choice for choice, _ in offers), key=lambda each: rng.random() - self._among(each, seen))
            for offers in options
        ]
        if math.prod(map(len, ordered)) <= _STEPS_TRIED or len(ordered) == 1:
            yield from (step for step in itertools.product(*ordered) if step != first)
            return
        while True:
            yield tuple(rng.choice((each[0], rng.choice(each))) for each in ordered)

    def _as_before(self, offers: list[tuple[Choice, int]], hint: Choice | None) -> Choice:
        """As the step was last filled in, or else at random."""
        if len(offers) == 1:
            return offers[0][0]
        if hint and (hint, 1) in offers:
            return hint
        as_hinted = Moved(0, hint[0], self._secrets.as_heard(hint)[1:]) if hint else None
        best = [each for each in offers if as_hinted and self._sounds_like(each[0], as_hinted)] or offers
        return self._rng.choices(best, [weight for _, weight in best])[0][0]

    def _among(self, choice: Choice, faces: set[int]) -> bool:
        return not faces.isdisjoint(self._faces(choice))

    def _faces(self, choice: Choice) -> list[int]:
        kinds, faces = self._game.automaton.verbs[choice[0]].kinds, self._secrets.faces
        arguments = zip(kinds, choice[1:], strict=False)
        return [faces[value] for kind, value in arguments if kind == "card" and value != NOTHING]

    def _sounds_like(self, choice: Choice, heard: Moved | None) -> bool:
        if heard is None:
            return True
        if heard.verb != choice[0]:
            return heard.verb is None and self._game.automaton.verbs[choice[0]].nameless
        if heard.arguments is None:
            return True
        values = list(self._secrets.as_heard(choice)[1:])
        for chosen in self._secrets.sets[choice[0]]:
            for at, card in enumerate(heard.arguments[chosen], chosen.start):  # the named ones come first
                if card is not None and card != NOTHING and card in values[at : chosen.stop]:
                    values.insert(at, values.pop(values.index(card, at)))
        return all(said in (None, value) for said, value in zip(heard.arguments, values, strict=False))

    def _supplied(self, at: int, slots: Slots) -> list[Swap]:
        """Exchanges that put the cards which this step shows where it shows them."""
        secrets, swaps = self._secrets, list[Swap]()
        feeders: dict[int, list[int]] = {}  # by pile: those that cards have just come from, unseen
        gone = needed = 0
        for fact in self._glimpses[at].facts if at < len(self._glimpses) else ():
            if not isinstance(fact, CardsMoved | CardsShown) or fact.source not in self._hidden:
                continue
            for height, face in fact.places:
                card = (secrets.order(slots, fact.source)[height:] or [NOTHING])[0]
                wrong = card != NOTHING and secrets.faces[card] != face
                if wrong and (swap := self._fetch(at, slots, secrets.copies[face] & ~needed, 1 << card)):
                    swaps.append(swap)
                    slots, card = self._swapped(slots, [swap]), swap[0]
                needed |= 0 if card == NOTHING else 1 << card
            piles, used = [fact.source, *feeders.get(fact.source, ())], gone
            if isinstance(fact, CardsMoved) and fact.backs:
                feeders.setdefault(fact.target, []).extend(piles)
            for face in fact.faces:
                there = sum({slots[secrets.piles[pile]] for pile in piles})
                alike = secrets.copies[face] & ~used
                if not there & alike and (swap := self._fetch(at, slots, alike, there & ~needed)):
                    swaps.append(swap)
                    slots, there = self._swapped(slots, [swap]), 1 << swap[0]
                found = there & alike & -(there & alike)
                used, needed = used | found, needed | found
            gone = used if isinstance(fact, CardsMoved) else gone
        return swaps

    def _fetch(self, at: int, slots: Slots, wanted: int, spare: int) -> Swap | None:
        """One of the wanted cards, and one of the spare ones that could be in its place."""
        pools = self._trails[at].memories[self._viewer].pools
        pools = tuple(pool for pool in pools if pool & wanted and pool & spare)
        if not pools:
            return None
        pool = self._rng.choice(pools)
        card = self._rng.choice(self._unclaimed(at, slots, pool & wanted) or members(pool & wanted))
        others = self._unclaimed(at, slots, pool & spare) or members(pool & spare)
        pile = self._secrets.by_pile(slots, 1 << card)[0][0]
        return card, self._rng.choice([each for each in others if self._may_go(each, pile)] or others)

    def _unclaimed(self, at: int, slots: Slots, cards: int) -> list[int]:
        """Those that are not next seen in the pile where they are now."""
        found = []
        for pile, there in self._secrets.by_pile(slots, cards):
            for card in members(there):
                sightings = self._sightings.get(self._secrets.faces[card], [])
                following = sightings[bisect_left(sightings, (at, NOTHING)) :][:1]
                found += [] if following and following[0][1] == pile else [card]
        return found

    def _may_go(self, card: int, pile: int) -> bool:
        return (pile, self._secrets.faces[card]) not in self._barred or self._rng.random() > _HEED

    def _reshuffled(self, at: int, slots: Slots) -> list[Swap]:
        """Exchanges that give one pile, most often a mover's, other cards."""
        secrets, rng = self._secrets, self._rng
        spread = [
            (pool, places)
            for pool in self._trails[at].memories[self._viewer].pools
            if len(places := dict(secrets.by_pile(slots, pool))) > 1
        ]
        piles = sorted({pile for _, places in spread for pile in places})
        if not piles or not secrets.reads.examine_cards:
            return []
        movers = [1 << seat_index for seat_index in self._game.evaluator.seats(slots)]
        theirs = [pile for pile in piles if secrets.pile_seen_by[pile] in movers]
        pile, swaps = rng.choice(theirs if theirs and rng.random() < 0.6 else piles), []
        for pool, places in (each for each in spread if pile in each[1]):
            free = self._unclaimed(at, slots, pool) if rng.random() < 0.8 else members(pool)
            homes = {card: home for home, there in places.items() for card in members(there)}
            outside = [card for card in free if homes[card] != pile and self._may_go(card, pile)]
            rng.shuffle(outside)
            for card in rng.sample(free, len(free)):
                takers = (other for other in outside if self._may_go(card, homes[other]))
                if homes[card] == pile and rng.random() < 0.9 and (other := next(takers, None)) is not None:
                    outside.remove(other)
                    swaps.append((card, other))
        return swaps or [(0, 0)]

    def _fewest(self, at: int, slots: Slots, swaps: list[Swap]) -> list[Swap]:
        """Those that the step cannot do without. What they take out of a pile is barred from it."""
        for swap in swaps[:]:
            fewer = [each for each in swaps if each != swap]
            swaps = fewer if self._tried(at, self._swapped(slots, fewer), 2) else swaps
        for card, _ in swaps:
            self._barred.add((self._secrets.by_pile(slots, 1 << card)[0][0], self._secrets.faces[card]))
        return swaps

    def _swapped(self, slots: Slots, swaps: Sequence[Swap]) -> Slots:
        swapped = list(slots)
        for one, other in swaps:
            both = 1 << one | 1 << other
            for at in self._secrets.piles:
                swapped[at] ^= both if swapped[at] & both not in (0, both) else 0
            for at in self._secrets.places:
                swapped[at] = other if swapped[at] == one else one if swapped[at] == other else swapped[at]
        return tuple(swapped)

    def _exchange(self, at: int, swaps: Sequence[Swap]) -> None:
        """Here, and in each step back to when the seat could last tell the two cards apart."""
        verbs, trails = self._game.automaton.verbs, self._trails
        for one, other in swaps:
            names, both, changed = {one: other, other: one}, 1 << one | 1 << other, None
            for step in reversed(range(at)):
                hint = self._hints[step] or ()
                renamed = tuple(
                    (
                        verb,
                        *(
                            names.get(v, v) if k == "card" else v
                            for k, v in zip(verbs[verb].kinds, rest, strict=False)
                        ),
                    )
                    for verb, *rest in hint
                )
                if renamed != hint:
                    self._hints[step], changed = renamed, step
                if not any(pool & both == both for pool in trails[step].memories[self._viewer].pools):
                    changed = step if changed is None else changed
                    break
            else:
                if self._origin and at:
                    first, changed = trails[0], 0
                    trails[0] = self._with_slots(first, self._swapped(first.slots, [(one, other)]))
            self._stale = min(self._stale, math.inf if self._origin and not at else changed or 0)
        trails[at] = self._with_slots(trails[at], self._swapped(trails[at].slots, swaps))

    def _with_slots(self, trail: Trail, slots: Slots) -> Trail:
        return Trail(
            trail.before, trail.step, slots, trail.public, {self._viewer: trail.memories[self._viewer]}
        )
