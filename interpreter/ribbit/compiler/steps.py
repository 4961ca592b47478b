"""Steps about no one kind of component: branches, loops, names and messages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Var
from ribbit.automaton.statements import Mark, Trial
from ribbit.compiler import collections
from ribbit.compiler.components.attributes import set_attribute
from ribbit.compiler.components.dice import set_die
from ribbit.compiler.components.variables import set_variable
from ribbit.compiler.expressions import arguments
from ribbit.compiler.pauses import draw
from ribbit.compiler.scope import Saying, Scope, does, reads
from ribbit.compiler.values import ItemList, Members, Single, Value, exactly
from ribbit.errors import Place, spec_error
from ribbit.typed import steps as typed
from ribbit.typed.expressions import MAYBE, SET, AttributeOf, Expression, ValueOf

_NOT_TRIED = (typed.Say, typed.GoAgain, typed.CheckEndings, typed.Finish)  # by a look ahead


def run_groups(scope: Scope, groups: Sequence[typed.Group]) -> None:
    for group in groups:
        scope.code.place = group.body.at.start
        scope.enter(group.path).run(group.body)


@does(typed.Block)
def _block(scope: Scope, block: typed.Block) -> None:
    for step in block.steps:
        if not (scope.code.trying and isinstance(step, _NOT_TRIED)):
            scope = scope.run(step)


@reads(typed.Afterwards)
def _afterwards(scope: Scope, node: typed.Afterwards) -> Value:
    code, result = scope.code, Var(0, 1, kind="flag")
    outer, code.trying = code.trying, True
    with code.aside() as body:
        run_groups(scope, node.do)
        code.assign(result, scope.one(node.value))
    code.trying = outer
    code.emit(Trial(body))
    return Single(build.read(result))


@does(typed.Do)
def _do(scope: Scope, step: typed.Do) -> None:
    group = step.group
    scope.enter(group.path, arguments(scope, group.parameters, step.arguments)).run(group.body)


@does(typed.Let)
def _let(scope: Scope, step: typed.Let) -> Scope:
    if not step.local.changes:
        return scope.bind(step.local, scope.kept(step.value))
    kind, shape = step.local.type[:2]
    slot = scope.storage.set_of(kind) if shape == SET else scope.storage.one_of(kind)
    var, floor = Var(slot.low, slot.high, slot.is_set, kind), 0
    if kind == "number" and shape == SET:
        var.high = limits.THINGS - 1
    elif kind == "number":
        var.low, var.high, floor = -limits.NUMBER - (shape == MAYBE), limits.NUMBER, -limits.NUMBER
    elif shape == MAYBE:
        var.low = NOTHING
    scope.code.changing.add(var)
    value = Members(build.read(var)) if shape == SET else Single(build.read(var), floor)
    _assign(scope, var, value, step.value)
    scope.unit.working[step.local] = var
    return scope.bind(step.local, value)


@does(typed.Change)
def _change(scope: Scope, step: typed.Change) -> None:
    _assign(scope, scope.unit.working[step.local], scope.names[step.local], step.value)


def _assign(scope: Scope, var: Var, form: Value, node: Expression) -> None:
    new = scope.read(node, Single).on_floor(form.floor) if isinstance(form, Single) else scope.set(node)
    scope.code.assign(var, new)


@does(typed.Pick)
def _pick(scope: Scope, step: typed.Pick) -> Scope:
    def source() -> collections.Things:
        return collections.things_of(scope, step.things)

    picked = draw(scope, "pick", source, step.things, step, "{it} leaves nothing to pick.", step.local)
    return scope.bind(step.local, Single(picked))


@does(typed.Set)
def _set(scope: Scope, step: typed.Set) -> None:
    if isinstance(step.target, ValueOf):
        set_variable(scope, step.target, step.value)
    elif isinstance(step.target, AttributeOf):
        set_attribute(scope, step.target, step.value)
    else:
        set_die(scope, step.target, step.value)


def _branch(scope: Scope, body: typed.Block, heading: Place) -> None:
    if not scope.code.trying:
        scope.code.emit(Mark(scope.code.site(scope.site("branch", heading))))
    scope.run(body)


@does(typed.If)
def _if(scope: Scope, step: typed.If) -> None:
    test, otherwise = scope.one(step.test), step.otherwise
    with scope.code.aside() as then:
        _branch(scope, step.then, step.at.start)
    with scope.code.aside() as rest:
        if isinstance(otherwise, typed.If):
            scope.run(otherwise)
        elif otherwise:
            _branch(scope, otherwise, (otherwise.steps[0] if otherwise.steps else otherwise).at.start)
    scope.code.branch(test, then, rest)


@does(typed.For)
def _for(scope: Scope, step: typed.For) -> None:
    code, kind = scope.code, step.things.type.kind
    things = collections.things_of(scope, step.things)
    if isinstance(things, ItemList) or things.order:
        things = things.changed(code.keep, kind)
    if not step.keys:
        with collections.in_order(scope, things, kind) as member:
            _branch(scope.bind(step.local, exactly(member, step.local.type.kind)), step.body, step.at.start)
        return

    def judged_by(key: Expression) -> Callable[[Single], Expr]:
        return lambda member: scope.bind(step.local, member).one(key)

    places = collections.places(things)
    left = code.variable(places, 0, places.high, collections.place_kind(things, kind))
    with code.loop():
        code.leave_if(build.is_empty(build.read(left)))
        code.tick(scope.rule, step.at.start)
        waiting = collections.with_places(things, build.read(left))
        tied = collections.lowest_first(scope, waiting, kind, [judged_by(key) for key in step.keys])
        _branch(
            scope.bind(step.local, collections.take_first(scope, tied, kind, left)), step.body, step.at.start
        )


@does(typed.While)
def _while(scope: Scope, step: typed.While) -> None:
    with scope.code.loop():
        scope.code.leave_if(build.not_(scope.one(step.test)))
        scope.code.tick(scope.rule, step.at.start)
        _branch(scope, step.body, step.at.start)


@does(typed.Repeat)
def _repeat(scope: Scope, step: typed.Repeat) -> None:
    code, times = scope.code, scope.one(step.times)
    left = code.variable(build.greatest(times, build.ZERO), 0, max(times.high, 0))
    with code.loop():
        code.leave_if(build.equal(build.read(left), build.ZERO))
        code.assign(left, build.sub(build.read(left), build.ONE))
        code.tick(scope.rule, step.at.start)
        _branch(scope, step.body, step.at.start)


@does(typed.Say)
def _say(scope: Scope, step: typed.Say) -> None:
    forms: list[Value] = []
    told: list[Expr] = []
    for node in step.message.values:
        value = scope.value(node)
        if isinstance(value, Single) or (isinstance(value, Members) and not value.order):
            forms.append(replace(value, pile=None))
            told.append(value.expr)
        else:
            forms.append(listing := collections.as_listing(scope, value, node))
            told += [*listing.items, listing.present]
    scope.unit.sayings.append(Saying(step.message, tuple(forms)))
    scope.code.tell("say", build.number(len(scope.unit.sayings) - 1), *told)


@does(typed.GoAgain)
def _go_again(scope: Scope, step: typed.GoAgain) -> None:
    if scope.turn is None:
        fix = "Put it in the phase's `do`, or in one of its actions."
        raise spec_error("not-here", "There is no turn to take again here.", step.at.start, fix)
    scope.turn.may_repeat = True
    scope.code.assign(scope.turn.again, build.TRUE)
