"""One game in play: the flow, phases, turns and endings."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from ribbit import limits
from ribbit.reference.cards import first_alike, zone_of
from ribbit.reference.expressions import Context, best, evaluate, moves, spoken
from ribbit.reference.faults import Fault, NotOne
from ribbit.reference.running import Pause, Runner, Scope
from ribbit.typed import steps as s
from ribbit.typed.components import Key, One, Position, Thing
from ribbit.typed.expressions import Expression, Local
from ribbit.typed.rules import Action, Ending, Flow, Phase, Rounds, Ruleset

# A play's status.
CHOICE, CHANCE, OVER = "choice", "chance", "over"
STUCK = "stuck"  # the flow has run out, or goes round with every player out
BROKEN = "broken"  # see `fault`


class Taken(NamedTuple):
    """A move."""

    player: Thing
    action: Action
    choices: tuple[One, ...]


def _round_from(first: Thing, players: Iterable[Thing]) -> tuple[Thing, ...]:
    return tuple(sorted(players, key=lambda player: (player < first, player)))


class Play(Runner):
    """Runs to the first pause. By default it begins with the things as they start."""

    def __init__(
        self, ruleset: Ruleset, position: Position | None = None, given: s.Block | None = None
    ) -> None:
        components = ruleset.components
        super().__init__(components, ruleset.actions, position or components.start)
        self.ruleset = ruleset
        self.fault: Fault | None = None
        self.said: tuple[str, ...] = ()  # since the last move
        self._legal: dict[Thing, dict[str, Taken]] = {}
        self._again: frozenset[Thing | None] = frozenset()  # the phases at which `go again` was said
        self._next(partial(Play._flow, flow=ruleset.flow, me=None), Play._stick)
        if given:
            self._next(partial(Play._step, step=given, scope=Scope(self.components.seats[0], {})))
        self._go_on()

    def copy(self) -> Play:
        other = copy.copy(self)
        other.position, other._tasks = self.position.copy(), list(self._tasks)
        return other

    # ---- Questions. Each can raise a `Fault`.

    @property
    def status(self) -> str:
        if self.fault:
            return BROKEN
        if self._pause:
            return CHOICE if self._pause.players else CHANCE
        return OVER if self.position.ending else STUCK

    @property
    def to_move(self) -> tuple[Thing, ...]:
        return self._pause.players if self._pause else ()

    def context(self, me: Thing | None = None) -> Context:
        return self._seeing(Scope(me, {}))

    def value(self, expression: Expression, me: Thing | None = None) -> Any:
        return evaluate(expression, self.context(me))

    def moves(self, player: Thing) -> list[str]:
        return list(self._moves(player))

    def chances(self) -> list[tuple[str, Fraction]]:
        outcomes = self._outcomes()
        total = sum(weight for _, weight in outcomes.values())
        return [(text, Fraction(weight, total)) for text, (_, weight) in outcomes.items()]

    def scores(self) -> tuple[int, ...] | None:
        score = self.ruleset.score
        return tuple(self.value(score, seat) for seat in self.components.seats) if score else None

    def _moves(self, player: Thing) -> dict[str, Taken]:
        if not self._pause or player not in self.to_move:
            return {}
        if player not in self._legal:
            actions = [self.ruleset.actions[name] for name in self._pause.actions]
            legal = [Taken(player, one, made) for one in actions for made in moves(one, self.context(player))]
            if len(legal) > limits.MOVES:
                raise Fault(
                    "too-many", actions[0].place, f"Seat {player} has more than {limits.MOVES:,} moves."
                )
            self._legal[player] = {self._notation(move): move for move in legal}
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
        self._pause, self._legal, self._loops, self.said = None, {}, 0, ()
        self._next(lambda play: pause.then(play, made))
        self._go_on()

    def _go_on(self) -> None:
        try:
            self._run()
            self.context().board.rest()
        except Fault as broken:
            self.fault, self._pause = broken, None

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
        self._tasks, self.position.phase = [], None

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
        self._turns(phase, _round_from(first, players))

    def _be_in(self, phase: Thing | None) -> None:
        self.position.phase = phase

    def _turns(self, phase: Phase, waiting: tuple[Thing, ...]) -> None:
        due = [player for player in waiting if player in self.position.players]
        for key in phase.order:
            due = best(due, partial(self.value, key.value))
        if not due:
            return
        if phase.next:
            self._turn_and_next(phase, waiting, due[0])
        else:
            self._next(partial(Play._turns, phase=phase, waiting=tuple(p for p in waiting if p != due[0])))
            self._turn(phase, due[0])

    def _turn_and_next(self, phase: Phase, among: tuple[Thing, ...], me: Thing) -> None:
        self._loop(phase.place)
        self._next(Play._judge, partial(Play._pass_the_turn, phase=phase, among=among, me=me))
        self._turn(phase, me)

    def _pass_the_turn(self, phase: Phase, among: tuple[Thing, ...], me: Thing) -> None:
        named = self.value(phase.next, me) if phase.next else None
        if named and (due := [one for one in _round_from(named, among) if one in self.position.players]):
            self._turn_and_next(phase, among, due[0])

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
                self._pause = Pause(Play._take_all, tuple(players), phase.actions)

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
        self._tasks = []
        self.position.phase, self.position.ending, self.position.winners = None, ending.thing, winners

    # ---- The steps that need a whole game

    def _step_of_a_game(self, step: s.Step, rest: Sequence[s.Step], scope: Scope) -> None:
        if isinstance(step, s.Ask):
            then = partial(Play._answered, answer=step.answer, rest=rest, scope=scope)
            self._pause = Pause(then, (evaluate(step.player, self._seeing(scope)),), step.actions)
            return
        self._next(partial(Runner._steps, steps=rest, scope=scope))
        match step:
            case s.Say():
                self.said += (spoken(step.message, self._seeing(scope)),)
            case s.GoAgain():
                self._again |= {self.position.phase}
            case s.CheckEndings():
                self._judge()
            case s.Finish():
                ending = self.ruleset.endings[step.ending]
                self._finish(ending, self._winners(ending, scope.me))

    def _answered(self, taken: Sequence[Taken], answer: Local, rest: Sequence[s.Step], scope: Scope) -> None:
        self._named(taken[0].action.thing, answer, rest, scope)
        self._take_all(taken)
