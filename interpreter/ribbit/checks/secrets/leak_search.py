"""Looks for two games that a seat cannot tell apart, until its moves or who is asked tell it a secret.

Both are always games that can really be played.
"""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ribbit.automaton import build
from ribbit.automaton.expr import Expr, mask_of
from ribbit.automaton.machine import POINT, Choice, Rest, Routine, Slots
from ribbit.automaton.statements import Return
from ribbit.checks.budget import Meter
from ribbit.checks.results import Finding
from ribbit.checks.searching.explorer import Explorer
from ribbit.checks.searching.walks import Walk
from ribbit.checks.secrets import leak_findings
from ribbit.checks.secrets.beliefs import Belief, Beliefs, World, asks_instead, looks
from ribbit.checks.secrets.disclosures import intent
from ribbit.engines.evaluator import Failure
from ribbit.engines.interface import SearchedGraph, Step
from ribbit.game.events import DieRolled, Moved, Transition, ValueSet, asked_in
from ribbit.game.game import Game
from ribbit.game.secrets import EVERYONE, SPECTATOR, among
from ribbit.game.sight import Sight

Steps = Callable[[], Sequence[Step]]
_LONGEST = 300  # steps of a game that is given lookalikes
_ONWARD = (0, 0, 5, 20, 60)  # random steps that are added to it
_LOOKALIKES = 12  # of one game


def holding_a_secret(game: Game) -> Routine | None:
    """True in a state where something may be hidden. None if nothing ever can be."""
    secrets, automaton = game.secrets, game.automaton
    if not secrets.any:
        return None
    if secrets.value_seen_by:
        return Routine([Return(build.TRUE)])
    points, here = secrets.flow.points, build.load(POINT, build.ZERO, 0, automaton.slots[POINT].high)

    def among_points(found: list[int]) -> Expr:
        return build.has(build.fixed_set(mask_of(found)), here) if found else build.FALSE

    resting = [at for at, point in enumerate(automaton.points) if point.rest in (Rest.CHOICE, Rest.CHANCE)]
    tests = [
        among_points([at for at in resting if points[at].uncertain or points[at].chosen or points[at].unseen])
    ]
    for slot in (secrets.piles[pile] for pile in secrets.hidden_piles(SPECTATOR)):
        cards = build.load(slot, build.ZERO, 0, automaton.slots[slot].high, True)
        tests.append(
            build.and_(
                among_points([at for at in resting if slot in points[at].face_down]), build.any_(cards)
            )
        )
    return Routine([Return(build.combine(build.or_, tests, build.FALSE))])


class LeakSearch:
    def __init__(self, explorer: Explorer) -> None:
        self.explorer, self.game, self.walker = explorer, explorer.game, explorer.walker
        self.rng = random.Random(explorer.means.seed)
        self.pairs = 0
        self._intent = intent(self.game)
        self._sights = [Sight.of(self.game, seat_index) for seat_index in range(self.game.players)]
        self._found: dict[tuple[str, str], Finding] = {}  # by where it shows, and by rule
        self._refusals = leak_findings.Refusals(self.game)

    @property
    def findings(self) -> list[Finding]:
        return list(self._found.values())

    def compare_all(self, graph: SearchedGraph, meter: Meter) -> bool:
        """All the games that look alike to some seat. False if it did not finish."""

        def spend(steps: int) -> bool:
            meter.spend(steps)
            return meter.running

        def steps_to(world: World) -> list[Step]:
            state, since = world.walk()
            return [
                *self.explorer.walk_to(graph, graph.index(state) or 0, self.explorer.origin).steps,
                *since,
            ]

        beliefs, states = Beliefs(self.game, spend, self._intent), list(map(graph.state, range(graph.states)))
        for seat_index in range(self.game.players):
            for fork in beliefs.forks(seat_index, states):
                going_on = [each for each in fork if self._goes_on(next(iter(each)))]
                ended = [each for each in fork if self._is_foregone(next(iter(each)))][:1]
                for one, other in itertools.pairwise(next(iter(b.values())) for b in [*going_on, *ended]):
                    walks = partial(steps_to, one), partial(steps_to, other)
                    self._asking(self._last_step(one), self._last_step(other), seat_index, *walks)
                for belief in going_on:
                    self._within(belief, seat_index, steps_to)
        return beliefs.finished and all(
            spend(self._overheard(state, partial(steps_to, World(state))))
            for state in (states if self.game.secrets.value_seen_by else ())
        )

    def _last_step(self, world: World) -> Transition:
        assert world.before
        return Transition(self.game, world.before.slots, world.step)

    def _overheard(self, state: Slots, steps: Steps) -> int:
        """Compares the steps from one state, and says how many there are."""

        def ending_in(last: Transition) -> list[Step]:
            return [*steps(), tuple(last.step)]

        first, listing = dict[object, Transition](), self.walker.listing(state)
        for this in (Transition(self.game, state, step) for step in listing.steps()):
            for seat_index in self._kept_from(this):
                other = first.setdefault(self._but_for_moves(this, seat_index), this)
                self._hearing(other, this, seat_index, partial(ending_in, other), partial(ending_in, this))
        return listing.size

    def _within(self, belief: Belief, seat_index: int, steps_to: Callable[[World], list[Step]]) -> None:
        first, *others = belief.values()
        for other in others if seat_index in asked_in(self.game, first.slots).seats else ():
            self._moves(
                first.slots, other.slots, seat_index, partial(steps_to, first), partial(steps_to, other)
            )

    def _goes_on(self, state: Slots) -> bool:
        point = self.game.evaluator.point(state)
        return point is not None and point.rest in (Rest.CHOICE, Rest.CHANCE)

    def _is_foregone(self, state: Slots) -> bool:
        point = self.game.evaluator.point(state)
        return point is not None and point.rest is Rest.OVER and point.ending in self._intent.foregone

    def compare_some(self, walks: Sequence[Walk], meter: Meter, games: int) -> None:
        """Takes games, changes a step that made a secret, and plays the rest again.

        A search finds its ways by always taking the first card on offer, so every other game is a random one.
        """
        origin = self.explorer.origin
        walks = [walk for walk in walks if walk.length <= origin.length + _LONGEST] or [origin]
        for number in range(games):
            walk, onward = walks[number // 2 % len(walks)], self.rng.choice(_ONWARD)
            played = self._played(
                *(
                    (origin.steps, walk.length - origin.length + onward)
                    if number % 2
                    else (walk.steps, onward)
                )
            )
            meter.spend(len(played) + 1)
            making: dict[object, list[int]] = {}  # by point, so that a long deal does not crowd out the rest
            for at in (at for at, each in enumerate(played) if self._makes_a_secret(each)):
                making.setdefault((played[at].before or ())[POINT : POINT + 1], []).append(at)
            for _ in range(_LOOKALIKES if making else 0):
                if meter.running:
                    self._try_lookalike(played, self.rng.choice(self.rng.choice([*making.values()])), meter)
            if not meter.running:
                return

    def _played(self, steps: Sequence[Step], onward: int) -> list[Transition]:
        played, state = [], self.walker.start()
        for at in range(len(steps) + onward):
            if not (listing := self.walker.listing(state)).size:
                break
            step = (
                steps[at] if at < len(steps) else tuple(self.rng.choice(each)[0] for each in listing.offers)
            )
            if (transition := Transition(self.game, state, step)).after is None:
                break
            played.append(transition)
            state = transition.after
        return played

    def _makes_a_secret(self, step: Transition) -> bool:
        assert step.before
        unseen = any(
            not among(seat_index, event.seen_by) and (event.instead or isinstance(event.fact, ValueSet))
            for event in step.events
            for seat_index in range(self.game.players)
        )
        silent = step.by_chance and not any(
            event.handling or isinstance(event.fact, DieRolled) for event in step.events
        )
        picked = step.by_chance and self.game.automaton.verbs[step.step[0][0]].name == "pick"
        return step.before[POINT] not in self._intent.open_picks and (
            unseen or picked or silent or any(True for _ in self._kept_from(step))
        )

    def _try_lookalike(self, played: list[Transition], changed: int, meter: Meter) -> None:
        game, state, steps = self.game, played[changed].before, [tuple(each.step) for each in played]
        assert state
        mover = self.rng.randrange(len(steps[changed]))
        was, verbs = steps[changed][mover], game.automaton.verbs
        others = [
            each
            for each, _ in self.walker.listing(state).offers[mover]
            if each != was and (each[0] == was[0] or (verbs[each[0]].nameless and verbs[was[0]].nameless))
        ]
        if not others:
            return
        now = self.rng.choice(others)
        step: Step | None = (*steps[changed][:mover], now, *steps[changed][mover + 1 :])
        made, fooled = steps[:changed], list(range(game.players))
        self.pairs += 1
        for at, one in enumerate(played[changed:], changed):
            step = step if at == changed else self._again(state, steps[at], was, now)
            if step is None or not (other := Transition(game, state, step)).after or not one.after:
                return
            meter.spend(1)
            made, state = [*made, step], other.after
            games: tuple[Steps, Steps] = partial(list, steps[: at + 1]), partial(list, made)
            for seat_index in self._kept_from(one) if at == changed else ():
                if seat_index in self._kept_from(other) and self._but_for_moves(
                    one, seat_index
                ) == self._but_for_moves(other, seat_index):
                    self._hearing(one, other, seat_index, *games)
            fooled = [seat_index for seat_index in fooled if self._alike(one, other, seat_index)]
            going_on = [self._goes_on(each) for each in (one.after, state)]
            stopped = [
                each for each in (one.after, state) if not (self._goes_on(each) or self._is_foregone(each))
            ]
            if not fooled or state == one.after or stopped or not any(going_on):
                return
            if one.asked != other.asked:
                self._asking(one, other, fooled[0], *games)
                return
            for seat_index in set(fooled).intersection(asked_in(game, state).seats):
                self._moves(one.after, state, seat_index, *games)

    def _alike(self, one: Transition, other: Transition, seat_index: int) -> bool:
        """Until someone is asked."""
        first, second = (looks(each, seat_index, self._intent) for each in (one, other))
        return any(look in second for look in first) or any(
            asks_instead(a, b, seat_index, self._intent) for a, b in ((one, other), (other, one))
        )

    def _again(self, state: Slots, step: Step, was: Choice, now: Choice) -> Step | None:
        """The same step in the lookalike. For a card that is gone, chance deals the one that stayed."""
        found, sounds = [], self.game.secrets.as_heard
        for choice, offers in zip(step, self.walker.listing(state).offers, strict=False):
            on_offer = {sounds(each): each for each, _ in offers}
            instead = on_offer.get(sounds(was)) if sounds(choice) == sounds(now) else None
            if (again := on_offer.get(sounds(choice), instead)) is None:
                return None
            found.append(again)
        return tuple(found) if len(found) == len(step) else None

    def _moves(self, one: Slots, other: Slots, seat_index: int, steps: Steps, other_steps: Steps) -> None:
        game, marks = self.game, (list[int](), list[int]())
        try:
            offers = [
                [
                    game.secrets.as_heard(choice)
                    for choice, _ in game.evaluator.offers(state, seat_index, refusing)
                ]
                for state, refusing in zip((one, other), marks, strict=True)
            ]
        except Failure:  # another check reports it
            return
        states = game.state_of(one), game.state_of(other)
        blame = leak_findings.in_moves(*states, seat_index) if offers[0] != offers[1] else None
        if blame := blame or self._refusals.leak(*states, seat_index, *marks):
            known = self._found.get(("moves", blame[1]))
            worse = known and (known.diagnostic.code, blame[0].code) == (
                "secret-in-refusal",
                "secret-in-moves",
            )
            if worse or not known:
                self._found["moves", blame[1]] = leak_findings.finding(game, blame, steps(), other_steps())

    def _asking(
        self, one: Transition, other: Transition, seat_index: int, steps: Steps, other_steps: Steps
    ) -> None:
        self._keep_first("asking", leak_findings.in_asking(one, other, seat_index), steps, other_steps)

    def _kept_from(self, step: Transition) -> Iterator[int]:
        """The seats from which a counter or a marker that it sets is hidden, if play goes on."""
        keepers = [self.game.secrets.value_seen_by.get(slot, EVERYONE) for slot in step.written]
        if step.after and self._goes_on(step.after):
            yield from (
                seat_index
                for seat_index in range(self.game.players)
                if not all(among(seat_index, s) for s in keepers)
            )

    def _but_for_moves(self, step: Transition, seat_index: int) -> object:
        """All that a seat sees of a step and after it, but for the dice and the moves of others."""
        sight, after = self._sights[seat_index], step.after or ()
        facts = step.seen_by(seat_index)
        rest = (
            f
            for f in facts
            if not isinstance(f, DieRolled) and not (isinstance(f, Moved) and f.seat_index != seat_index)
        )
        return seat_index, step.asked, *rest, *(after[at] for at in sight.temporaries[after[POINT]] if after)

    def _hearing(
        self, one: Transition, other: Transition, seat_index: int, steps: Steps, other_steps: Steps
    ) -> None:
        """Two steps from one state, which look alike but for the moves or the roll."""
        assert one.after and other.after
        differ = any(one.after[at] != other.after[at] for at in self.game.secrets.hidden_values(seat_index))
        heard = zip(one.seen_by(seat_index), other.seen_by(seat_index), strict=False)
        if differ and (fact := next((a for a, b in heard if a != b), None)):
            self._keep_first(
                "hearing", leak_findings.in_hearing(one, other, seat_index, fact), steps, other_steps
            )

    def _keep_first(self, where: str, blame: leak_findings.Blame, steps: Steps, other_steps: Steps) -> None:
        if (where, blame[1]) not in self._found:
            self._found[where, blame[1]] = leak_findings.finding(self.game, blame, steps(), other_steps())
