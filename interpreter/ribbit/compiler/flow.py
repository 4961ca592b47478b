"""The flow and its phases."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Var
from ribbit.automaton.statements import Goto, Label, Mark, Statement
from ribbit.compiler import actions
from ribbit.compiler.collections import lowest_first, places
from ribbit.compiler.components.players import still_in
from ribbit.compiler.endings import check_endings, declare_endings
from ribbit.compiler.pauses import get_stuck
from ribbit.compiler.scope import Scope, Turn
from ribbit.compiler.steps import run_groups
from ribbit.compiler.values import Members, Single, all_of
from ribbit.typed.expressions import Expression
from ribbit.typed.rules import Flow, Phase, Rounds, Sentence


@dataclass
class Entrances:
    """Blocks that jump into the flow, for examples. Each reads its player from field 1 of seat 0's choice."""

    to_phase: dict[str, int] = field(default_factory=dict)
    to_turn: dict[str, int] = field(default_factory=dict)  # of phases that go `by` players


def phase_site(scope: Scope, phase: Phase) -> int:
    return scope.code.site(scope.enter(phase.path).site("phase", phase.place))


def _is_out(scope: Scope, phase: Phase) -> Expr:
    """Whether this is the turn of a player who is out."""
    if scope.me is None or phase.together:
        return build.FALSE
    return build.not_(build.has(still_in(scope), scope.me))


def _round_from(scope: Scope, players: Expr, first: Expr) -> Expr:
    """The first of some players, going round the table from a seat."""
    later = scope.code.keep(build.minus(players, build.below(first)), "player")
    return build.first(build.cond(build.any_(later), later, players))


class FlowLowerer:
    def __init__(self, entrances: Entrances | None) -> None:
        self.entrances = entrances
        self._side_blocks: list[Statement] = []
        self._catch_up: list[Callable[[], None]] = []  # what an entrance sets, for each loop that it is in

    def run(self, scope: Scope) -> None:
        ruleset, scope = scope.unit.ruleset, replace(scope, phase=NOTHING)
        declare_endings(scope)
        self._flow(scope, ruleset.flow)
        get_stuck(scope, ruleset.flow_place, "The flow has run out, and no ending holds.")
        scope.code.emit(*self._side_blocks)

    def _flow(self, scope: Scope, flow: Flow) -> None:
        for item in flow:
            scope.code.grow()
            if isinstance(item, Rounds):
                self._rounds(scope, item)
            else:
                self._phase(scope.enter(item.path), item)

    @contextmanager
    def _inside(self, catch_up: Callable[[], None]) -> Iterator[None]:
        self._catch_up.append(catch_up)
        yield
        self._catch_up.pop()

    def _rounds(self, scope: Scope, rounds: Rounds) -> None:
        code, left, fewest, most = scope.code, None, 0, 0

        def catch_up() -> None:
            if left and rounds.times:
                code.assign(left, build.greatest(build.sub(scope.one(rounds.times), build.ONE), build.ZERO))

        if rounds.times:
            times = scope.one(rounds.times)
            fewest, most = times.low, times.high
            left = code.variable(build.greatest(times, build.ZERO), 0, max(most, 0))
        with code.loop(), self._inside(catch_up):
            if left:
                if fewest < 1:
                    code.leave_if(build.equal(build.read(left), build.ZERO))
                code.assign(left, build.sub(build.read(left), build.ONE))
            self._flow(scope, rounds.flow)
            if rounds.until:
                code.leave_if(scope.one(rounds.until))
            if not left and not still_in(scope).is_const:
                with code.when(build.is_empty(still_in(scope))):
                    get_stuck(scope, rounds.place, "Every player is out, and no ending holds.")
            code.tick(scope.rule, rounds.place)
            if (
                left and fewest >= 1
            ):  # tested last, so that the phase diagram shows no way past the first pass
                code.leave_if(build.TRUE if most == 1 else build.equal(build.read(left), build.ZERO))

    def _entrance(self, scope: Scope, phase: Phase, to_turn: bool = False) -> None:
        code = scope.code
        if self.entrances is None:
            return
        blocks = self.entrances.to_turn if to_turn else self.entrances.to_phase
        if phase.name in blocks:
            return
        blocks[phase.name], target = code.new_block(), code.new_block()
        with code.aside() as entrance:
            for catch_up in self._catch_up:
                catch_up()
        self._side_blocks += [Label(blocks[phase.name]), *entrance, Goto(target)]
        code.emit(Label(target))

    def _phase(self, scope: Scope, phase: Phase) -> None:
        code, number = scope.code, build.number(phase.thing.order)
        code.place = phase.place
        site = phase_site(scope, phase)
        self._entrance(scope, phase)
        with code.when(scope.one(phase.when) if phase.when else build.TRUE):
            scope = replace(scope, phase=phase.thing.order, turn=None)
            code.emit(Mark(site))
            code.tell("phase", number)
            if phase.by:
                self._each_player(scope, phase, phase.by)
            else:
                self._turn(scope, phase)
            if phase.then:
                code.tell("then", number)
                run_groups(scope, phase.then)
            check_endings(scope)

    def _each_player(self, scope: Scope, phase: Phase, by: Expression) -> None:
        code, last = scope.code, scope.storage.players - 1
        left = code.variable(scope.set(by), 0, last, "player")

        def first() -> Expr:
            return build.greatest(scope.one(phase.first), build.ZERO) if phase.first else build.ZERO

        opener = code.variable(first(), 0, last, "player") if phase.first else None

        def judged_by(key: Sentence) -> Callable[[Single], Expr]:
            return lambda player: scope.enter(key.path).acting(player.expr).one(key.value)

        def catch_up() -> None:
            code.assign(me, build.chosen(build.ZERO, 1, 0, last))
            so_far = build.below(build.add(build.read(me), build.ONE))
            if opener:
                code.assign(opener, first())
                before = build.below(build.read(opener))
                wrapped = build.union(so_far, build.minus(all_of(last + 1), before))
                so_far = build.cond(build.has(before, build.read(me)), wrapped, build.minus(so_far, before))
            code.assign(left, scope.set(by) if phase.next else build.minus(scope.set(by), so_far))

        def anyone_left() -> Expr:
            code.assign(left, build.inter(build.read(left), still_in(scope)))
            return build.any_(build.read(left))

        def find_who_is_due() -> None:
            keys = [judged_by(key) for key in phase.order]
            tied = places(lowest_first(scope, Members(build.read(left)), "player", keys))
            code.assign(me, _round_from(scope, tied, build.read(opener)) if opener else build.first(tied))

        def take_a_turn() -> None:
            with self._inside(catch_up):
                self._entrance(scope, phase, to_turn=True)
                code.tell("turn", build.read(me))
                self._turn(scope.acting(build.read(me)), phase)

        me = Var(0, last, kind="player")
        if not phase.next:
            with code.loop():
                code.leave_if(build.not_(anyone_left()))
                find_who_is_due()
                code.assign(left, build.minus(build.read(left), build.single(build.read(me))))
                take_a_turn()
            return
        with code.when(anyone_left()):
            find_who_is_due()
            with code.loop():
                code.tick(scope.rule, phase.place)
                take_a_turn()
                check_endings(scope)
                named = code.keep(scope.acting(build.read(me)).one(phase.next), "player")
                code.leave_if(build.or_(build.is_nothing(named), build.not_(anyone_left())))
                code.assign(me, _round_from(scope, build.read(left), named))

    def _turn(self, scope: Scope, phase: Phase) -> None:
        code, turn = scope.code, Turn()
        scope = replace(scope, turn=turn)
        with code.aside() as body, self._inside(lambda: code.assign(turn.again, build.FALSE)):
            run_groups(scope, phase.do)
            if phase.while_:
                with code.loop():
                    code.leave_if(_is_out(scope, phase))
                    code.leave_if(build.not_(scope.one(phase.while_)))
                    self._play(scope, phase)
                    code.tick(scope.rule, phase.while_.at.start)
            else:
                self._play(scope, phase)
        if not turn.may_repeat:
            code.emit(*body)
            return
        with code.loop():
            code.assign(turn.again, build.FALSE)
            code.emit(*body)
            code.leave_if(build.or_(build.not_(build.read(turn.again)), _is_out(scope, phase)))
            if not phase.actions:
                check_endings(scope)
            code.tick(scope.rule, phase.place)

    def _play(self, scope: Scope, phase: Phase) -> None:
        code = scope.code
        if phase.actions and phase.together:
            asked = build.inter(scope.set(phase.together), still_in(scope))
            with code.when(build.any_(asked)):
                actions.choose(scope, asked, phase.actions, phase.place)
        elif phase.actions and scope.me:
            # A player who has gone out during their turn is asked nothing more.
            with code.when(build.not_(_is_out(scope, phase))):
                actions.choose(scope, scope.me, phase.actions, phase.place)
        if phase.actions:
            check_endings(scope)
        self._flow(scope, phase.phases)
