"""Every set of states that a seat can be unable to tell apart, having seen and remembered all it could.

Any two games that look alike to a seat part ways somewhere. So it is enough to begin at each state, and to
follow the steps from it that look alike for as long as they lead to different states.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ribbit.automaton.machine import POINT, Slots
from ribbit.checks.secrets.disclosures import Intent
from ribbit.engines.interface import Step
from ribbit.engines.walker import Walker
from ribbit.game.events import Asked, CardsMoved, CardsShown, Ended, Fact, Transition
from ribbit.game.game import Game


class World(NamedTuple):
    slots: Slots
    before: World | None = None
    step: Step = ()

    def walk(self) -> tuple[Slots, list[Step]]:
        """The state where it parted from the others, and the steps since."""
        world, steps = self, []
        while world.before:
            steps.append(world.step)
            world = world.before
        return world.slots, steps[::-1]


Belief = dict[Slots, World]
Fork = list[Belief]  # where play can be after steps that look alike: one for each answer to who is asked


class Appearance(NamedTuple):
    facts: tuple[Fact, ...]
    picked: Step | None  # by an open `pick`

    def goes_on_from(self, shorter: Appearance) -> bool:
        """Where that step stops, this one does more; and it does not begin by showing a card."""
        at = len(shorter.facts)
        if len(self.facts) <= at or Appearance(self.facts[:at], self.picked) != shorter:
            return False
        following = self.facts[at]
        return not (isinstance(following, CardsMoved | CardsShown) and following.faces)


def asks_instead(one: Transition, other: Transition, seat_index: int, intent: Intent) -> bool:
    """Whether the two look alike until `one` stops for a question that hinges on a secret."""
    return (
        bool(one.after and one.after[POINT] in intent.hinging)
        and one.asked != other.asked
        and any(
            look.goes_on_from(looks(one, seat_index, intent)[0]) for look in looks(other, seat_index, intent)
        )
    )


def looks(step: Transition, seat_index: int, intent: Intent) -> list[Appearance]:
    """Steps look alike if they share one of these. A foregone ending and its showdown do not count."""
    facts = step.seen_by(seat_index)
    picked = tuple(step.step) if step.before and step.before[POINT] in intent.open_picks else None
    if not (facts and isinstance(facts[-1], Ended) and facts[-1].ending in intent.foregone):
        return [Appearance(facts, picked)]
    found = [Appearance(facts := facts[:-1], picked)]
    while facts and isinstance(facts[-1], CardsShown):
        found.append(Appearance(facts := facts[:-1], picked))
    return found


class _SeenStep(NamedTuple):
    step: Step
    after: Slots
    asked: Asked
    seen: tuple[int, ...]  # by seat: equal for steps that look alike


class Beliefs:
    def __init__(self, game: Game, spend: Callable[[int], bool], intent: Intent | None = None) -> None:
        """`spend` is told of work, and says whether to go on."""
        self._game, self._spend, self._intent = game, spend, intent or Intent()
        self._walker = Walker(game.automaton)
        self._edges: dict[Slots, list[_SeenStep]] = {}
        self._numbers: dict[Appearance, int] = {}
        self._looks: list[Appearance] = []  # by number
        self.finished = True

    def forks(self, seat_index: int, states: Iterable[Slots]) -> Iterator[Fork]:
        """Only those with several states. If the work is cut short, `finished` is false afterwards."""
        met: set[frozenset[Slots]] = set()
        for state in states:
            waiting = deque([{state: World(state)}])
            while waiting:
                if (forks := self._onward(seat_index, waiting.popleft())) is None:
                    self.finished = False
                    return
                for fork in forks:
                    fresh = [each for each in fork if len(each) > 1 and frozenset(each) not in met]
                    met.update(map(frozenset, fresh))
                    waiting += fresh
                    if fresh or len(fork) > 1:
                        yield fork

    def _onward(self, seat_index: int, belief: Belief) -> list[Fork] | None:
        found: dict[int, dict[Asked, Belief]] = {}
        for world in belief.values():
            if (walks := self._edges_from(world.slots)) is None or not self._spend(0):
                return None
            for step, after, asked, seen in walks:
                alike = found.setdefault(seen[seat_index], {}).setdefault(asked, {})
                if after not in alike:
                    alike[after] = World(after, world, step)
        if len(belief) > 1 and not self._spend(len(belief) // 8):
            return None
        return [*(list(each.values()) for each in found.values()), *self._cut_short(found)]

    def _cut_short(self, found: dict[int, dict[Asked, Belief]]) -> Iterator[Fork]:
        """Pairs of worlds of which one is asked a question, where the other goes on. See `asks_instead`."""
        places = [(self._looks[seen], *each) for seen in found for each in found[seen].items()]
        for look, asked, belief in places if self._intent.hinging else ():
            if world := next((belief[at] for at in belief if at[POINT] in self._intent.hinging), None):
                for longer, other_asked, others in places:
                    if other_asked != asked and longer.goes_on_from(look):
                        yield [{world.slots: world}, dict([next(iter(others.items()))])]

    def _number(self, look: Appearance) -> int:
        if look not in self._numbers:
            self._numbers[look] = len(self._looks)
            self._looks.append(look)
        return self._numbers[look]

    def _edges_from(self, state: Slots) -> list[_SeenStep] | None:
        if state not in self._edges:
            walks = []
            for step in self._walker.listing(state).steps():
                if not self._spend(1):
                    return None
                transition = Transition(self._game, state, step)
                if transition.after and transition.asked:
                    seats = range(self._game.players)
                    for each in zip(
                        *(looks(transition, seat_index, self._intent) for seat_index in seats), strict=True
                    ):
                        seen = tuple(map(self._number, each))
                        walks.append(_SeenStep(step, transition.after, transition.asked, seen))
            self._edges[state] = walks
        return self._edges[state]
