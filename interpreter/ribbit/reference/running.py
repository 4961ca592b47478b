"""Steps in sequence: names, branches, loops and chance.

What remains to be done is a stack of tasks, each a method with its arguments. No task holds anything that
changes, so a run can be copied at any pause.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from ribbit import limits
from ribbit.errors import Place
from ribbit.reference.cards import Zones, face, move
from ribbit.reference.effects import cards_of, carry_out, destination
from ribbit.reference.expressions import Context, best, collectable, evaluate, means
from ribbit.reference.faults import Fault, fault
from ribbit.typed import steps as s
from ribbit.typed.components import Components, Die, One, Position, Thing, Track
from ribbit.typed.expressions import Extent, Local
from ribbit.typed.rules import Action

Task = Callable[[Any], None]  # it is given the runner


class Scope(NamedTuple):
    """Who is acting, and the names that steps have given."""

    me: Thing | None
    names: Mapping[Local, Any]

    def naming(self, local: Local, value: object) -> Scope:
        return Scope(self.me, {**self.names, local: value})


@dataclass(frozen=True)
class Pause:
    """What a run waits for: some players' moves, or chance. `then` is given the runner, and what came."""

    then: Callable[[Any, Any], None]
    players: tuple[Thing, ...] = ()
    actions: tuple[str, ...] = ()
    verb: str = ""
    weights: Mapping[Any, int] | None = None


class Runner:
    """Carries out steps on its own copy of a position."""

    def __init__(self, components: Components, actions: Mapping[str, Action], position: Position) -> None:
        self.components, self.actions, self.position = components, actions, position.copy()
        self._tasks: list[Task] = []
        self._pause: Pause | None = None
        self._working: Mapping[Local, Any] = {}  # the names whose values steps change
        self._loops = 0  # since the last pause

    def _run(self) -> None:
        while self._tasks and not self._pause:
            self._tasks.pop()(self)

    def _next(self, *tasks: Task) -> None:
        """These are done in order, before all that was waiting."""
        self._tasks += reversed(tasks)

    def _seeing(self, scope: Scope) -> Context:
        return Context(
            self.components, self.position, self.actions, scope.me, {**scope.names, **self._working}
        )

    def _loop(self, place: Place) -> None:
        self._loops += 1
        if self._loops > limits.AUTOMATIC_STEPS:
            raise Fault(
                "endless", place, f"This is still going after {limits.AUTOMATIC_STEPS:,} automatic steps."
            )

    def _draw(self, verb: str, things: Iterable[Any], then: Callable[[Any, Any], None]) -> None:
        """Each of these is as likely as the next. The first of some copies stands for them all."""
        first: dict[One, One] = {}
        weights = Counter(first.setdefault(face(self.components, thing), thing) for thing in sorted(things))
        self._pause = Pause(then, verb=verb, weights=weights)

    # ---- Steps

    def _groups(self, groups: Sequence[s.Group], scope: Scope) -> None:
        self._next(*(partial(Runner._steps, steps=group.body.steps, scope=scope) for group in groups))

    def _steps(self, steps: Sequence[s.Step], scope: Scope) -> None:
        """A name that a step gives is known to the steps after it."""
        if not steps:
            return
        step, rest, c = steps[0], steps[1:], self._seeing(scope)
        match step:
            case s.Let():
                self._named(evaluate(step.value, c), step.local, rest, scope)
            case s.Pick():
                if not (things := evaluate(step.things, c)):
                    raise fault("empty", step.things.at, "leaves nothing to pick")
                collectable(things, step.things.at)
                self._draw("pick", things, partial(Runner._named, local=step.local, rest=rest, scope=scope))
            case s.Ask() | s.Say() | s.GoAgain() | s.CheckEndings() | s.Finish():
                self._step_of_a_game(step, rest, scope)
            case _:
                self._next(partial(Runner._steps, steps=rest, scope=scope))
                self._step(step, scope)

    def _step_of_a_game(self, step: s.Step, rest: Sequence[s.Step], scope: Scope) -> None:
        """A look ahead has no players to ask or tell, and no flow."""
        self._next(partial(Runner._steps, steps=rest, scope=scope))

    def _named(self, value: object, local: Local, rest: Sequence[s.Step], scope: Scope) -> None:
        if local.changes:
            self._working = {**self._working, local: value}
        self._next(partial(Runner._steps, steps=rest, scope=scope.naming(local, value)))

    def _step(self, step: s.Step, scope: Scope) -> None:
        c = self._seeing(scope)
        match step:
            case s.Block():
                self._steps(step.steps, scope)
            case s.Do():
                arguments = [evaluate(argument, c) for argument in step.arguments]
                self._groups(
                    [step.group], Scope(scope.me, dict(zip(step.group.parameters, arguments, strict=True)))
                )
            case s.If():
                if branch := step.then if evaluate(step.test, c) else step.otherwise:
                    self._step(branch, scope)
            case s.For():
                self._for(step, evaluate(step.things, c), scope)
            case s.While():
                if evaluate(step.test, c):
                    self._loop(step.at.start)
                    self._next(partial(Runner._step, step=step, scope=scope))
                    self._step(step.body, scope)
            case s.Repeat():
                self._repeat(step, evaluate(step.times, c), scope)
            case s.Roll():
                then = partial(Runner._rolled, die=step.die)
                self._pause = Pause(then, verb="roll", weights=step.die.weights)
            case s.Deal():
                count, source = evaluate(step.count, c), evaluate(step.source, c)
                self._deal(
                    step, count, source if isinstance(source, Zones) else None, destination(step.to, c), scope
                )
            case s.Settle():
                zone = evaluate(step.zone, c)
                self._settle(zone, zone.end(self.position, evaluate(step.count, c), step.top))
            case s.Change():
                self._working = {**self._working, step.local: evaluate(step.value, c)}
            case _:
                carry_out(step, c)

    def _for(self, step: s.For, waiting: Sequence[One], scope: Scope) -> None:
        """The members are those at the start, but the keys are worked out afresh for each turn."""
        due, c = list(waiting), self._seeing(scope)
        for key in step.keys:
            due = best(due, lambda one, key=key: evaluate(key, c.naming(step.local, one)))  # type: ignore[misc]
        if due:
            if step.keys:
                self._loop(step.at.start)
            rest = list(waiting)
            rest.remove(due[0])
            self._next(partial(Runner._for, step=step, waiting=tuple(rest), scope=scope))
            self._step(step.body, scope.naming(step.local, due[0]))

    def _repeat(self, step: s.Repeat, left: int, scope: Scope) -> None:
        if left > 0:
            self._loop(step.at.start)
            self._next(partial(Runner._repeat, step=step, left=left - 1, scope=scope))
            self._step(step.body, scope)

    def _rolled(self, result: One, die: Die) -> None:
        self.position.dice[die.name] = result

    def _deal(self, step: s.Deal, left: int, zone: Zones | None, to: Zones | Track, scope: Scope) -> None:
        if left <= 0:
            return
        c = self._seeing(scope)
        if zone:
            cards = zone.cards(self.position)
        else:
            dealt = self.position.laid.get(to.name, ()) if isinstance(to, Track) else to.cards(self.position)
            cards = tuple(card for card in cards_of(evaluate(step.source, c), c) if card not in dealt)
        if not cards:
            if step.up_to:
                return
            raise fault("empty", step.source.at, "has no card left to deal")
        self._next(partial(Runner._deal, step=step, left=left - 1, zone=zone, to=to, scope=scope))
        if zone and zone.zone.ordered:
            self._next(partial(Runner._deal_the_top, zone=zone, to=to, at=step.at))
            self._settle(zone, zone.end(self.position, 1, top=True))
        else:
            self._draw("deal", cards, lambda runner, card: move(runner.position, [card], to, step.at))

    def _deal_the_top(self, zone: Zones, to: Zones | Track, at: Extent) -> None:
        move(self.position, [card for card in zone.order(self.position)[-1:] if card], to, at)

    def _settle(self, zone: Zones, places: range) -> None:
        """Chance deals a card to each of these places that has none yet."""
        order = zone.order(self.position)
        if waiting := [place for place in places if order[place] is None]:
            self._next(partial(Runner._settle, zone=zone, places=places))
            self._draw(
                "deal", zone.unsettled(self.position), partial(Runner._settled, zone=zone, place=waiting[0])
            )

    def _settled(self, card: Thing, zone: Zones, place: int) -> None:
        order = zone.order(self.position)
        self.position.orders[zone.only] = (*order[:place], card, *order[place + 1 :])


@means(s.Afterwards)
def _afterwards(e: s.Afterwards, c: Context) -> Any:
    ahead, scope = Runner(c.components, c.actions, c.position), Scope(c.me, c.names)
    ahead._groups(e.do, scope)
    ahead._run()
    return evaluate(e.value, ahead._seeing(scope))
