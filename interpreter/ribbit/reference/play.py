"""One game in play: the flow, phases, turns, chance and endings.

What remains to be done is a stack of tasks, each a method with its arguments. No task holds anything that
changes, so a play can be copied at any pause.
"""

from __future__ import annotations

import copy
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from ribbit import limits
from ribbit.errors import Place
from ribbit.reference.cards import Zones, face, first_alike, put, zone_of
from ribbit.reference.effects import cards_of, carry_out, destination
from ribbit.reference.expressions import Context, best, collectable, evaluate, moves, spoken
from ribbit.reference.faults import Fault, NotOne, fault
from ribbit.typed import steps as s
from ribbit.typed.components import Die, Key, One, Position, Thing, Track
from ribbit.typed.expressions import Expression, Local
from ribbit.typed.rules import Action, Ending, Flow, Phase, Rounds, Ruleset

# A play's status.
CHOICE, CHANCE, OVER = "choice", "chance", "over"
STUCK = "stuck"  # the flow has run out, or goes round with every player out
BROKEN = "broken"  # see `fault`
_RUNNING = "running"

Task = Callable[["Play"], None]


class Scope(NamedTuple):
    """Who is acting, and the names that steps have given."""

    me: Thing | None
    names: Mapping[Local, Any]

    def naming(self, local: Local, value: object) -> Scope:
        return Scope(self.me, {**self.names, local: value})


class Taken(NamedTuple):
    """A move."""

    player: Thing
    action: Action
    choices: tuple[One, ...]


@dataclass(frozen=True)
class _Pause:
    """What play waits for. `then` is given the play, and the moves or the outcome."""

    then: Callable[[Play, Any], None]
    actions: tuple[str, ...] = ()
    verb: str = ""
    weights: Mapping[Any, int] | None = None


class Play:
    """Runs to the first pause. By default it begins with the things as they start."""

    def __init__(
        self, ruleset: Ruleset, position: Position | None = None, given: s.Block | None = None
    ) -> None:
        self.ruleset, self.components = ruleset, ruleset.components
        self.position = (position or self.components.start).copy()
        self.status = _RUNNING
        self.to_move: tuple[Thing, ...] = ()
        self.fault: Fault | None = None
        self.said: tuple[str, ...] = ()  # since the last move
        self._pause: _Pause | None = None
        self._legal: dict[Thing, dict[str, Taken]] = {}
        self._again: frozenset[Thing | None] = frozenset()  # the phases at which `go again` was said
        self._loops = 0
        self._tasks: list[Task] = []
        self._next(partial(Play._flow, flow=ruleset.flow, me=None), Play._stick)
        if given:
            self._next(partial(Play._steps, steps=given.steps, scope=Scope(self.components.seats[0], {})))
        self._run()

    def copy(self) -> Play:
        other = copy.copy(self)
        other.position, other._tasks = self.position.copy(), list(self._tasks)
        return other

    # ---- Questions. Each can raise a `Fault`.

    def context(self, me: Thing | None = None) -> Context:
        return self._seeing(Scope(me, {}))

    def value(self, expression: Expression, me: Thing | None = None) -> Any:
        return evaluate(expression, self.context(me))

    def moves(self, player: Thing) -> list[str]:
        return list(self._moves(player))

    def chances(self) -> list[tuple[str, Fraction]]:
        outcomes = self._outcomes()
        ways = sum(weight for _, weight in outcomes.values())
        return [(text, Fraction(weight, ways)) for text, (_, weight) in outcomes.items()]

    def scores(self) -> tuple[int, ...] | None:
        score = self.ruleset.score
        return tuple(self.value(score, seat) for seat in self.components.seats) if score else None

    def _moves(self, player: Thing) -> dict[str, Taken]:
        if not self._pause or player not in self.to_move:
            return {}
        if player not in self._legal:
            actions = [self.ruleset.actions[name] for name in self._pause.actions]
            legal = [Taken(player, one, made) for one in actions for made in moves(one, self.context(player))]
            self._legal[player] = {self._notation(move): move for move in legal}
            if math.prod(len(each) or 1 for each in self._legal.values()) > limits.MOVES:
                del self._legal[player]
                raise Fault("too-many", actions[0].place, f"There are more than {limits.MOVES:,} moves here.")
        return self._legal[player]

    def _notation(self, move: Taken) -> str:
        words = ["-" if one is None else self.components.notation(one, move.player) for one in move.choices]
        while words and words[-1] == "-":
            words.pop()
        return " ".join([move.action.name, *words])

    def _outcomes(self) -> dict[str, tuple[One, int]]:
        if not self._pause or self._pause.weights is None:
            return {}
        verb, weights = self._pause.verb, self._pause.weights
        return {f"{verb} {self.components.notation(one)}": (one, weights[one]) for one in sorted(weights)}

    # ---- Going on

    def play(self, *texts: str) -> None:
        """One move for each player in `to_move`, or one outcome of chance, each just as it is listed.

        Any other text is a `KeyError`. If the rules break down afterwards, the status says so.
        """
        if not (pause := self._pause):
            raise KeyError(texts)
        made: object
        if self.status == CHANCE:
            made, _ = self._outcomes()[" & ".join(texts)]
        else:
            made = [self._moves(player)[text] for player, text in zip(self.to_move, texts, strict=True)]
        self.status, self.to_move, self.said = _RUNNING, (), ()
        self._pause, self._legal, self._loops = None, {}, 0
        self._next(lambda play: pause.then(play, made))
        self._run()

    def _run(self) -> None:
        try:
            while self.status == _RUNNING:
                self._tasks.pop()(self)
            self.context().board.rest()
        except Fault as broken:
            self.status, self.fault, self.to_move, self._pause = BROKEN, broken, (), None

    def _next(self, *tasks: Task) -> None:
        """These are done in order, before all that was waiting."""
        self._tasks += reversed(tasks)

    def _seeing(self, scope: Scope) -> Context:
        return Context(self.components, self.position, self.ruleset.actions, scope.me, scope.names)

    def _loop(self, place: Place) -> None:
        self._loops += 1
        if self._loops > limits.AUTOMATIC_STEPS:
            raise Fault(
                "endless", place, f"This is still going after {limits.AUTOMATIC_STEPS:,} automatic steps."
            )

    def _ask(
        self, players: Iterable[Thing], actions: tuple[str, ...], then: Callable[[Play, Any], None]
    ) -> None:
        self.status, self.to_move, self._pause = CHOICE, tuple(players), _Pause(then, actions)

    def _draw(self, verb: str, things: Iterable[Any], then: Callable[[Play, Any], None]) -> None:
        """Each of these is as likely as the next. The first of some copies stands for them all."""
        first: dict[One, One] = {}
        weights = Counter(first.setdefault(face(self.components, thing), thing) for thing in sorted(things))
        self.status, self._pause = CHANCE, _Pause(then, verb=verb, weights=weights)

    # ---- The flow

    def _flow(self, flow: Flow, me: Thing | None) -> None:
        for part in reversed(flow):
            if isinstance(part, Rounds):
                self._next(partial(Play._rounds, rounds=part, me=me))
            else:
                self._next(partial(Play._phase, phase=part, me=me))

    def _rounds(self, rounds: Rounds, me: Thing | None) -> None:
        self._round(rounds, me, self.value(rounds.times, me) if rounds.times else None)

    def _round(self, rounds: Rounds, me: Thing | None, left: int | None) -> None:
        if left is None or left > 0:
            self._loop(rounds.place)
            self._next(partial(Play._after_round, rounds=rounds, me=me, left=left))
            self._flow(rounds.flow, me)

    def _after_round(self, rounds: Rounds, me: Thing | None, left: int | None) -> None:
        if rounds.until and self.value(rounds.until, me):
            return
        if left is None and not self.position.players:
            self._stick()
        else:
            self._round(rounds, me, None if left is None else left - 1)

    def _stick(self) -> None:
        self.status, self.position.phase = STUCK, None

    # ---- Phases

    def _phase(self, phase: Phase, me: Thing | None) -> None:
        if phase.when and not self.value(phase.when, me):
            return
        self._next(
            partial(Play._groups, groups=phase.then, scope=Scope(me, {})),
            Play._judge,
            partial(Play._be_in, phase=self.position.phase),
        )
        self._be_in(phase.thing)
        if not phase.by:
            self._turn(phase, me)
            return
        players = self.value(phase.by, me)
        first = (self.value(phase.first, me) if phase.first else None) or self.components.seats[0]
        self._turns(phase, tuple(sorted(players, key=lambda player: (player < first, player))))

    def _be_in(self, phase: Thing | None) -> None:
        self.position.phase = phase

    def _turns(self, phase: Phase, waiting: tuple[Thing, ...]) -> None:
        due = [player for player in waiting if player in self.position.players]
        for key in phase.order:
            due = best(due, partial(self.value, key.value))
        if due:
            self._next(partial(Play._turns, phase=phase, waiting=tuple(p for p in waiting if p != due[0])))
            self._turn(phase, due[0])

    def _turn(self, phase: Phase, me: Thing | None) -> None:
        self._again -= {phase.thing}
        self._next(
            partial(Play._groups, groups=phase.do, scope=Scope(me, {})),
            partial(Play._actions_and_phases, phase=phase, me=me),
            partial(Play._perhaps_again, phase=phase, me=me),
        )

    def _is_out(self, phase: Phase, me: Thing | None) -> bool:
        """Whether this is the turn of a player who is out."""
        return me is not None and not phase.together and me not in self.position.players

    def _actions_and_phases(self, phase: Phase, me: Thing | None) -> None:
        if phase.while_:
            if self._is_out(phase, me) or not self.value(phase.while_, me):
                return
            self._loop(phase.place)
            self._next(partial(Play._actions_and_phases, phase=phase, me=me))
        self._flow(phase.phases, me)
        if phase.actions:
            self._next(Play._judge)
            asked = self.value(phase.together, me) if phase.together else [me]
            if players := [player for player in self.position.players if player in asked]:
                self._ask(players, phase.actions, Play._take_all)

    def _perhaps_again(self, phase: Phase, me: Thing | None) -> None:
        if phase.thing in self._again and not self._is_out(phase, me):
            self._loop(phase.place)
            self._next(partial(Play._turn, phase=phase, me=me))
            if not phase.actions:
                self._judge()

    # ---- Actions

    def _take_all(self, taken: Sequence[Taken]) -> None:
        for move in reversed(taken):
            cards = [one for one in move.choices if isinstance(one, Thing) and one.kind == "card"]
            self._next(
                partial(Play._take, move=move, lay={card: zone_of(self.position, card) for card in cards})
            )

    def _take(self, move: Taken, lay: Mapping[Thing, tuple[str, Key] | None]) -> None:
        """`lay` is where each chosen card lay. If another player has taken it since, its like will do."""
        stand_ins: dict[One, Thing] = {}
        for card, zone in lay.items():
            if zone and card not in self.position.zones[zone]:
                spare = [one for one in self.position.zones[zone] if one not in (*lay, *stand_ins.values())]
                stand_ins[card] = first_alike(self.components, card, spare) or card
        chosen = zip(move.action.choices, move.choices, strict=True)
        names = {choice.local: stand_ins.get(value, value) for choice, value in chosen}
        self._groups(move.action.do, Scope(move.player, names))

    # ---- Endings

    def _judge(self) -> None:
        holding = [
            ending for ending in self.ruleset.endings.values() if ending.when and self.value(ending.when)
        ]
        unbeaten = [ending for ending in holding if not any(ending.name in other.beats for other in holding)]
        winners = [self._winners(ending, None) for ending in unbeaten]
        for ending, its in zip(unbeaten, winners, strict=True):
            if its != winners[0]:
                both = f"`{unbeaten[0].name}` and `{ending.name}`"
                raise Fault(
                    "clash", ending.place, f"The endings {both} hold at once, with different winners."
                )
        if unbeaten:
            self._finish(unbeaten[0], winners[0])

    def _winners(self, ending: Ending, me: Thing | None) -> tuple[Thing, ...]:
        try:
            return tuple(self.value(ending.winners, me)) if ending.winners else ()
        except NotOne as unclear:
            raise Fault("winner", unclear.place, unclear.message) from None

    def _finish(self, ending: Ending, winners: tuple[Thing, ...]) -> None:
        self.status = OVER
        self.position.phase, self.position.ending, self.position.winners = None, ending.thing, winners

    # ---- Steps

    def _groups(self, groups: Sequence[s.Group], scope: Scope) -> None:
        self._next(*(partial(Play._steps, steps=group.body.steps, scope=scope) for group in groups))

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
                self._draw("pick", things, partial(Play._named, local=step.local, rest=rest, scope=scope))
            case s.Ask():
                then = partial(Play._answered, answer=step.answer, rest=rest, scope=scope)
                self._ask([evaluate(step.player, c)], step.actions, then)
            case _:
                self._next(partial(Play._steps, steps=rest, scope=scope))
                self._step(step, scope)

    def _named(self, value: object, local: Local, rest: Sequence[s.Step], scope: Scope) -> None:
        self._next(partial(Play._steps, steps=rest, scope=scope.naming(local, value)))

    def _answered(self, taken: Sequence[Taken], answer: Local, rest: Sequence[s.Step], scope: Scope) -> None:
        self._named(taken[0].action.thing, answer, rest, scope)
        self._take_all(taken)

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
                    self._next(partial(Play._step, step=step, scope=scope))
                    self._step(step.body, scope)
            case s.Repeat():
                self._repeat(step, evaluate(step.times, c), scope)
            case s.Roll():
                then = partial(Play._rolled, die=step.die)
                self.status, self._pause = CHANCE, _Pause(then, verb="roll", weights=step.die.weights)
            case s.Deal():
                count, source = evaluate(step.count, c), evaluate(step.source, c)
                self._deal(
                    step, count, source if isinstance(source, Zones) else None, destination(step.to, c), scope
                )
            case s.Say():
                self.said += (spoken(step.message, c),)
            case s.GoAgain():
                self._again |= {self.position.phase}
            case s.CheckEndings():
                self._judge()
            case s.Finish():
                ending = self.ruleset.endings[step.ending]
                self._finish(ending, self._winners(ending, scope.me))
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
            self._next(partial(Play._for, step=step, waiting=tuple(rest), scope=scope))
            self._step(step.body, scope.naming(step.local, due[0]))

    def _repeat(self, step: s.Repeat, left: int, scope: Scope) -> None:
        if left > 0:
            self._loop(step.at.start)
            self._next(partial(Play._repeat, step=step, left=left - 1, scope=scope))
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
        if cards:
            self._next(partial(Play._deal, step=step, left=left - 1, zone=zone, to=to, scope=scope))
            self._draw("deal", cards, lambda play, card: put(play.position, card, to, step.at))
        elif not step.up_to:
            raise fault("empty", step.source.at, "has no card left to deal")
