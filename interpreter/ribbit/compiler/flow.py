"""The flow and its phases."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Op, Var
from ribbit.automaton.statements import Goto, If, Label, Mark, Statement, operands, walk
from ribbit.compiler import actions, endings
from ribbit.compiler.convert import read_flag, read_many, read_number, read_one
from ribbit.compiler.pauses import get_stuck
from ribbit.compiler.scope import Scope, Turn
from ribbit.compiler.selections import Binder, take_next
from ribbit.errors import nearest, spec_error
from ribbit.source.nodes import Scalar
from ribbit.syntax.rules import Action, Flow, Phase, Repeat, Sentence
from ribbit.syntax.tree import ABSENT, Tree


@dataclass
class Entrances:
    """Blocks that jump into the flow, for examples. Each reads its player from field 1 of seat 0's choice."""

    to_phase: dict[str, int] = field(default_factory=dict)
    to_turn: dict[str, int] = field(default_factory=dict)  # of phases that go `by` players


class FlowCompiler:
    def __init__(self, entrances: Entrances | None) -> None:
        self.entrances = entrances
        self.phase_sites: dict[str, int] = {}
        self._side_blocks: list[Statement] = []
        self._catch_up: list[
            Callable[[], None]
        ] = []  # what an entrance sets, for each loop that it jumps into
        self._checks: list[If] = []
        self._unchecked = True  # no ending is judged before the first phase

    def run(self, scope: Scope) -> None:
        rules, place = scope.unit.rules, scope.unit.rules.root.keys["flow"].place
        endings.declare_endings(scope)
        self._flow(scope, rules.flow)
        get_stuck(scope, place, "The flow has run out, and no ending holds.")
        scope.code.emit(*self._side_blocks)
        self.entrances = None
        self._check_unused(replace(scope, rule="", me=build.ZERO, phase=NOTHING, turn=Turn()))

    def _check_unused(self, scope: Scope) -> None:
        """Rules that nothing uses are compiled where play never goes, to find their mistakes."""
        rules, unit = scope.unit.rules, scope.unit
        used = set(unit.uses)
        named = {target for _, target in used}
        for phase in rules.phases.values():
            if phase.name not in self.phase_sites:
                self._flow(scope, (Scalar(phase.name, phase.place),))
        for action in rules.actions.values():
            if action.path not in named:
                actions.choose(scope, build.ZERO, [action], action.place)
        for rule in (*rules.define.values(), *rules.steps.values()):
            if rule.path not in named and not rule.parameters:
                with unit.collecting():
                    inner = scope.enter(rule.path, rule.place)
                    inner.run(rule.tree) if rule.tree.kind == "steps" else inner.value(rule.tree)
        for ending in rules.endings.values():
            if not ending.when and ending.winner and ending.path not in named:
                with unit.collecting():
                    read_many(replace(scope, rule=ending.path), ending.winner, "player")
        endings.check_endings(scope)
        unit.uses -= {use for use in unit.uses if not use[0]}

    def _flow(self, scope: Scope, flow: Flow) -> None:
        for item in flow:
            with scope.unit.collecting():
                if isinstance(item, Repeat):
                    self._repeat(scope, item)
                    continue
                if (phase := scope.unit.rules.phases.get(item.text)) is None:
                    fix = nearest(item.text, scope.unit.rules.phases, "Declare it under `phases`.")
                    raise spec_error("unknown-name", f"No phase is called `{item.text}`.", item.place, fix)
                number = list(scope.unit.rules.phases).index(phase.name)
                inner = replace(scope.enter(phase.path, item.place), phase=number, turn=None)
                self._phase(inner, phase) if scope.inside else self._outer_phase(inner, phase)

    @contextmanager
    def _inside(self, catch_up: Callable[[], None]) -> Iterator[None]:
        self._catch_up.append(catch_up)
        try:
            yield
        finally:
            self._catch_up.pop()

    def _repeat(self, scope: Scope, repeat: Repeat) -> None:
        code, unchecked = scope.code, self._unchecked
        scope = replace(scope, phase=NOTHING if scope.phase is None else scope.phase)
        left = None

        def catch_up() -> None:
            if left:
                code.assign(
                    left, build.greatest(build.sub(read_number(scope, repeat.times), build.ONE), build.ZERO)
                )

        if repeat.times:
            times = read_number(scope, repeat.times)
            left = code.variable(build.greatest(times, build.ZERO), 0, max(times.high, 0))
        with code.loop(), self._inside(catch_up):
            if left:
                code.leave_if(build.equal(build.read(left), build.ZERO))
                code.assign(left, build.sub(build.read(left), build.ONE))
            self._flow(scope, repeat.flow)
            if repeat.until:
                code.leave_if(read_flag(scope, repeat.until))
            if scope.things.still_in and not left:
                with code.when(build.is_empty(scope.still_in())):
                    get_stuck(scope, repeat.place, "Every player is out, and no ending holds.")
            code.tick(scope.rule, repeat.place)
        self._unchecked |= unchecked and left is not None

    def _outer_phase(self, scope: Scope, phase: Phase) -> None:
        """A phase that changes nothing that the endings look at need not judge them again."""
        code = scope.code
        code.written, self._checks = set(), []
        self._phase(scope, phase)
        with code.aside() as judging:
            code.tell("", *endings.holding(scope).values())
        looked_at = [part for step in walk(judging) for expr in operands(step) for part in expr.walk()]
        dice = [die.shows for die in scope.things.dice.values()]
        changed = any(
            part.var in dice or (part.op is Op.LOAD and part.value in code.written) for part in looked_at
        )
        rules = scope.unit.rules
        trees = [
            *(each.when for each in rules.endings.values()),
            *(each.tree for each in rules.define.values()),
        ]
        if not (
            changed or self._unchecked or self.entrances or any("phase" in tree.names() for tree in trees)
        ):
            for check in self._checks:
                check.then.clear()
        self._unchecked &= bool(phase.when)

    def _check_endings(self, scope: Scope) -> None:
        with scope.code.aside() as check:
            endings.check_endings(scope)
        self._checks.append(If(build.TRUE, check))
        scope.code.emit(self._checks[-1])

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
        code = scope.code
        code.place = phase.place
        self.phase_sites[phase.name] = code.site(scope.site("phase", phase.place))
        when = ABSENT
        with scope.unit.collecting():
            _check_keys(scope, phase)
            when = phase.when
        self._entrance(scope, phase)
        with code.when(self._holds(scope, when)):
            code.emit(Mark(self.phase_sites[phase.name]))
            code.tell("phase", build.number(scope.phase or 0))
            with scope.unit.collecting():
                self._each_player(scope, phase) if phase.by else self._turn(scope, phase)
            if phase.then:
                code.tell("then", build.number(scope.phase or 0))
            _run(scope, phase.then)
            self._check_endings(scope)

    def _holds(self, scope: Scope, condition: Tree) -> Expr:
        with scope.unit.collecting():
            return read_flag(scope, condition) if condition else build.TRUE
        return build.TRUE

    def _each_player(self, scope: Scope, phase: Phase) -> None:
        code, last = scope.code, scope.things.players - 1
        left = code.variable(read_many(scope, phase.by, "player").expr, 0, last, "player")

        def first() -> Expr:
            return build.greatest(read_one(scope, phase.first, "player"), build.ZERO)

        opener = code.variable(first(), 0, last, "player") if phase.first else None

        def judged_by(key: Sentence) -> tuple[Binder, Tree]:
            return (lambda player: replace(scope.within(key), me=player)), key.tree

        def catch_up() -> None:
            code.assign(me, build.chosen(build.ZERO, 1, 0, last))
            so_far = build.below(build.add(build.read(me), build.ONE))
            if opener:
                code.assign(opener, first())
                before = build.below(build.read(opener))
                wrapped = build.union(so_far, build.minus(scope.everyone(), before))
                so_far = build.cond(build.has(before, build.read(me)), wrapped, build.minus(so_far, before))
            code.assign(left, build.minus(read_many(scope, phase.by, "player").expr, so_far))

        with code.loop():
            code.assign(left, build.inter(build.read(left), scope.still_in()))
            code.leave_if(build.is_empty(build.read(left)))
            me: Var = take_next(scope, left, [judged_by(key) for key in phase.order], opener)
            with self._inside(catch_up):
                self._entrance(scope, phase, to_turn=True)
                code.tell("turn", build.read(me))
                self._turn(replace(scope, me=build.read(me)), phase)

    def _turn(self, scope: Scope, phase: Phase) -> None:
        code, turn = scope.code, Turn()
        scope = replace(scope, turn=turn)
        with code.aside() as body, self._inside(lambda: code.assign(turn.again, build.FALSE)):
            _run(scope, phase.do)
            if phase.while_:
                with code.loop():
                    code.leave_if(
                        build.not_(build.has(scope.still_in(), scope.me)) if scope.me else build.FALSE
                    )
                    code.leave_if(build.not_(self._holds(scope, phase.while_)))
                    self._play(scope, phase)
                    code.tick(scope.rule, phase.while_.place)
            else:
                self._play(scope, phase)
        if not turn.may_repeat:
            code.emit(*body)
            return
        with code.loop():
            code.assign(turn.again, build.FALSE)
            code.emit(*body)
            code.leave_if(build.not_(build.read(turn.again)))
            if not phase.actions and not phase.phases:
                self._check_endings(scope)
            code.tick(scope.rule, phase.place)

    def _play(self, scope: Scope, phase: Phase) -> None:
        code = scope.code
        on_offer: list[Action] = []
        for name in phase.actions:
            with scope.unit.collecting():
                on_offer.append(actions.find_action(scope, name.text, name.place))
        if on_offer and phase.together:
            asked = build.inter(read_many(scope, phase.together, "player").expr, scope.still_in())
            with code.when(build.any_(asked)):
                actions.choose(scope, asked, on_offer, phase.place)
        elif on_offer and scope.me:
            # A player who has gone out during their turn is asked nothing more.
            with code.when(build.has(scope.still_in(), scope.me)):
                actions.choose(scope, scope.me, on_offer, phase.place)
        if on_offer:
            self._check_endings(scope)
        self._flow(scope, phase.phases)


def _run(scope: Scope, steps: tuple[Sentence, ...]) -> None:
    for step in steps:
        scope.within(step).run(step.tree)


def _check_keys(scope: Scope, phase: Phase) -> None:
    mistakes = [
        (
            phase.by and phase.together,
            "has both `by` and `together`",
            "Players go in turn or at once: keep one.",
        ),
        (phase.order and not phase.by, "has an `order` but no `by`", "Add `by: players`."),
        (phase.first and not phase.by, "has a `first` but no `by`", "Add `by: players`."),
        (
            (phase.by or phase.together) and not scope.me and phase.when.names() & {"me", "my"},
            "has `me` in its `when`, which is judged once, before anyone's turn",
            "To leave some players out, write `by: p in players where ...`.",
        ),
        (
            phase.together and not phase.actions,
            "has `together` but no `actions`",
            "List what the players choose from.",
        ),
        (
            phase.actions and not (phase.by or phase.together or scope.me),
            "has `actions`, but nobody to take them",
            "Add `by: players` or `together: players`.",
        ),
        (
            phase.while_ and not (phase.actions or phase.phases),
            "has `while`, but no `actions` or `phases` to repeat",
            "To repeat steps, write `while ...:` inside `do`.",
        ),
    ]
    for found, what, fix in mistakes:
        if found:
            raise spec_error("unclear-phase", f"The phase `{phase.name}` {what}.", phase.place, fix)
