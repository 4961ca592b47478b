"""Compare states that differ only in a secret. Both are always ones that play really gets to."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ribbit.automaton import build
from ribbit.automaton.machine import POINT, Rest, Routine, Slots
from ribbit.automaton.statements import Return
from ribbit.checks import leaks
from ribbit.checks.meter import Meter
from ribbit.checks.onlooker import Asked, Transition, asked, gives_away, overheard
from ribbit.checks.results import Finding
from ribbit.checks.scout import Scout
from ribbit.checks.ways import Way, allows, states_along
from ribbit.engines.evaluator import Failure
from ribbit.engines.interface import Graph, Step
from ribbit.errors import RuleFault
from ribbit.game import secrets
from ribbit.game.game import Game

Steps = Callable[[], Sequence[Step]]
_LONGEST = 300  # steps of a game that is given twins
_ONWARD = (0, 0, 5, 20, 60)  # random steps that are added to it
_TWINS = 12  # of one game


def holding_a_secret(game: Game) -> Routine | None:
    """True in a state where something is hidden. None if nothing ever can be."""
    things = game.things
    if secrets.hidden_values(things, secrets.SPECTATOR):
        return Routine([Return(build.TRUE)])
    piles = [
        things.piles.load(build.number(pile)) for pile in secrets.hidden_piles(things, secrets.SPECTATOR)
    ]
    hidden = build.combine(build.union, piles, build.EMPTY)
    if hidden.is_const:
        return None
    return Routine([Return(build.any_(build.minus(hidden, things.shown.load()) if things.shown else hidden))])


class Twins:
    def __init__(self, scout: Scout) -> None:
        self.scout, self.game, self.walker = scout, scout.game, scout.walker
        self.rng = random.Random(scout.means.seed)
        self.pairs = 0
        self._found: dict[tuple[str, str], Finding] = {}  # by where it shows, and by rule

    @property
    def findings(self) -> list[Finding]:
        return list(self._found.values())

    def compare_all(self, graph: Graph, meter: Meter) -> bool:
        """Every two states and every two steps that a seat cannot tell apart. False if it did not finish."""
        scout = self.scout
        positions: dict[object, tuple[Slots, Steps]] = {}
        outcomes: dict[object, dict[Asked | None, list[tuple[Transition, Steps]]]] = {}

        def steps_to(index: int, *more: Step) -> Sequence[Step]:
            return *scout.way_to(graph, index, scout.origin).steps, *more

        for index in range(graph.states):
            state = graph.state(index)
            if not meter.running:
                return False
            if asked(self.game, state) is None:
                continue
            views = [self._view(state, seat) for seat in range(self.game.players)]
            for seat in self._movers(state):
                first, steps = positions.setdefault(views[seat], (state, partial(steps_to, index)))
                if first != state:
                    self._positions(first, state, seat, steps, partial(steps_to, index), thorough=True)
            results: dict[object, tuple[Transition, Steps]] = {}
            for step in self.walker.listing(state).steps():
                this, steps = Transition(self.game, state, step), partial(steps_to, index, step)
                meter.spend(1)
                for seat, view in enumerate(views):
                    if this.sets_hidden(seat):
                        other, other_steps = results.setdefault(self._view(this.after, seat), (this, steps))
                        self._hearing(other, this, seat, other_steps, steps)
                    alike = outcomes.setdefault((view, this.masked_for(seat)), {})
                    for other, other_steps in (
                        x for who, each in alike.items() if who != this.asked for x in each
                    ):
                        meter.spend(1)
                        if not meter.running:
                            return False
                        if self._transitions(other, this, seat, other_steps, steps):
                            break
                    alike.setdefault(this.asked, []).append((this, steps))
        return True

    def compare_some(self, ways: Sequence[Way], meter: Meter, games: int) -> None:
        """Play on a little from each way; then change a step that made a secret, and replay the rest."""
        ways = [way for way in ways if way.length <= self.scout.origin.length + _LONGEST] or [
            self.scout.origin
        ]
        for number in range(games):
            steps = list(ways[number % len(ways)].steps)
            states = states_along(self.walker, steps)
            for _ in range(self.rng.choice(_ONWARD)):
                if (listing := self.walker.listing(states[-1])).size:
                    steps.append(tuple(self.rng.choice(offers)[0] for offers in listing.offers))
                    states.append(self.walker.follow(states[-1], steps[-1]))
            meter.spend(len(steps) + 1)
            making = list(self._making_secrets(states, steps))
            for _ in range(_TWINS if making else 0):
                if meter.running:
                    with contextlib.suppress(Failure, RuleFault):  # other checks report those
                        self._twin(states, steps, self.rng.choice(making), meter)
            if not meter.running:
                return

    def _making_secrets(self, states: list[Slots], steps: list[Step]) -> Iterator[int]:
        with contextlib.suppress(Failure):
            for at, step in enumerate(steps):
                if Transition(self.game, states[at], step).makes_a_secret():
                    yield at

    def _twin(self, states: list[Slots], steps: list[Step], changed: int, meter: Meter) -> None:
        game, state, made = self.game, states[changed], steps[:changed]
        mover = self.rng.randrange(len(steps[changed]))
        was = steps[changed][mover]
        others = [
            each for each, _ in self.walker.listing(state).offers[mover] if each != was and each[0] == was[0]
        ]
        if not others:
            return
        now = self.rng.choice(others)
        step = (*steps[changed][:mover], now, *steps[changed][mover + 1 :])
        self.pairs += 1
        for at in range(changed, len(steps)):
            meter.spend(1)
            before, state, made = state, game.evaluator.step(state, step), [*made, step]
            games: tuple[Steps, Steps] = partial(list, steps[: at + 1]), partial(list, made)
            if at == changed and secrets.hidden_values(game.things, secrets.SPECTATOR):
                one, other = Transition(game, before, steps[at]), Transition(game, before, step)
                for seat in filter(one.sets_hidden, range(game.players)):
                    if self._view(one.after, seat) == self._view(state, seat):
                        self._hearing(one, other, seat, *games)
            if asked(game, state) != asked(game, states[at + 1]):
                one, other = Transition(game, states[at], steps[at]), Transition(game, before, step)
                for seat in range(game.players):
                    if self._view(states[at], seat) == self._view(before, seat):
                        self._transitions(one, other, seat, *games)
                return
            for seat in self._movers(state):
                self._positions(states[at + 1], state, seat, *games)
            if at + 1 < len(steps):
                # If chance was to deal the card that is now elsewhere, it deals the one that stayed behind.
                listing = self.walker.listing(state)
                step = steps[at + 1]
                step = (was,) if step == (now,) and not allows(listing, step) else step
                if not allows(listing, step):
                    return

    def _movers(self, state: Slots) -> list[int]:
        choosing = self.game.automaton.points[state[POINT]].rest is Rest.CHOICE
        return self.game.evaluator.seats(state) if choosing else []

    def _view(self, state: Slots, seat: int) -> object:
        return self.game.state_of(state).view(seat + 1).key

    def _positions(
        self, one: Slots, other: Slots, seat: int, steps: Steps, other_steps: Steps, thorough: bool = False
    ) -> None:
        game, sites = self.game, self.game.automaton.sites
        marks: tuple[list[int], list[int]] = [], []
        same_moves = game.evaluator.offers(one, seat, marks[0]) == game.evaluator.offers(
            other, seat, marks[1]
        )
        # Where the same conditions refuse, only a choice among hidden things can make the refusals differ.
        refusing = {sites[site].rule.split(".")[1] for each in marks for site in each}
        actions = [
            action
            for name, action in game.rules.actions.items()
            if name in refusing and (marks[0] != marks[1] or (thorough and action.choices))
        ]
        if (same_moves and not actions) or self._view(one, seat) != self._view(other, seat):
            return
        states = game.state_of(one), game.state_of(other)
        blame = leaks.in_moves(*states, seat) or leaks.in_refusals(*states, seat, actions)
        if blame:
            known = self._found.get(("moves", blame[1]))
            if not known or (known.diagnostic.code, blame[0].code) == (
                "secret-in-refusal",
                "secret-in-moves",
            ):
                self._found["moves", blame[1]] = leaks.finding(game, blame, steps(), other_steps())

    def _transitions(
        self, one: Transition, other: Transition, seat: int, steps: Steps, other_steps: Steps
    ) -> bool:
        if not gives_away(one, other, seat):
            return False
        self._keep_first("asking", leaks.in_asking(one, other, seat), steps, other_steps)
        return True

    def _hearing(
        self, one: Transition, other: Transition, seat: int, steps: Steps, other_steps: Steps
    ) -> None:
        """Two steps from one state, after which the seat's views are equal."""
        if (part := overheard(one, other, seat)) is not None:
            self._keep_first("hearing", leaks.in_hearing(one, other, seat, part), steps, other_steps)

    def _keep_first(self, where: str, blame: leaks.Blame, steps: Steps, other_steps: Steps) -> None:
        if (where, blame[1]) not in self._found:
            self._found[where, blame[1]] = leaks.finding(self.game, blame, steps(), other_steps())
