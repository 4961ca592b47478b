"""How a game ends."""

from __future__ import annotations

from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Var
from ribbit.automaton.machine import WINNERS, Point, Rest
from ribbit.automaton.statements import Judge, Mark, Store, operands, walk
from ribbit.compiler.blocks import tidy
from ribbit.compiler.pauses import in_the_flow, rest_at
from ribbit.compiler.scope import Scope, does
from ribbit.typed.expressions import Can, CurrentPhase
from ribbit.typed.rules import Ending
from ribbit.typed.steps import CheckEndings, Finish


def _scope_of(scope: Scope, ending: Ending) -> Scope:
    """An ending that is judged by its `when` belongs to nobody; `finish with` keeps `me`."""
    return replace(scope, rule=ending.path, names={}, me=None if ending.when else scope.me)


def declare_endings(scope: Scope) -> None:
    """The first points are those at which the game is over, one for each ending."""
    for ending in scope.unit.ruleset.endings.values():
        site = scope.code.site(_scope_of(scope, ending).site("ending", ending.place))
        scope.code.point(Point(Rest.OVER, site, ending=ending.thing.order))


def _winners(scope: Scope, ending: Ending) -> Expr:
    scope = replace(_scope_of(scope, ending), winning=True)
    return scope.code.keep(scope.set(ending.winners), "player") if ending.winners else build.EMPTY


def _end(scope: Scope, ending: Ending, winners: Expr) -> None:
    index = ending.thing.order
    scope.code.emit(Mark(scope.code.points[index].site), Store(WINNERS, build.ZERO, winners))
    scope.code.tell("ending", build.number(index), winners)
    rest_at(scope, index)


def check_endings(scope: Scope) -> None:
    unit = scope.unit
    endings = [ending for ending in unit.ruleset.endings.values() if ending.when]
    by_phase = any(unit.storage.uses(CurrentPhase)) and any(
        isinstance(node, CurrentPhase | Can) for ending in endings for node in ending.walk()
    )
    key = scope.phase if by_phase and scope.phase is not None else NOTHING
    if key not in unit.judging:
        with scope.code.aside() as body:
            _judge(scope, endings)
        unit.judging[key] = tidy(body)
    scope.code.grow(len(endings))
    if unit.judging[key]:
        scope.code.emit(Judge(key, unit.judging[key]))


def _judge(scope: Scope, endings: list[Ending]) -> None:
    code = scope.code
    holds = {each: code.keep(_scope_of(scope, each).one(each.when), "flag") for each in endings if each.when}
    scope.unit.deciding += [*holds.values(), *(expr for each in walk(code.body) for expr in operands(each))]
    with code.when(build.combine(build.or_, holds.values(), build.FALSE)):
        chosen = code.variable(build.NONE, NOTHING, len(scope.unit.ruleset.endings) - 1, "ending")
        winners = code.variable(build.EMPTY, 0, scope.storage.players - 1, "player")
        for ending, test in holds.items():
            beaters = (holds[other] for other in endings if ending.name in other.beats)
            with code.when(build.and_(test, build.not_(build.combine(build.or_, beaters, build.FALSE)))):
                _put_forward(scope, ending, chosen, winners, ending is not endings[0])
        for ending in endings:
            with code.when(build.equal(build.read(chosen), build.number(ending.thing.order))):
                _end(scope, ending, build.read(winners))


def _put_forward(scope: Scope, ending: Ending, chosen: Var, winners: Var, has_rival: bool) -> None:
    """Of two endings that hold at once and agree on the winners, the one written first counts."""
    assert ending.when
    code, these = scope.code, _winners(scope, ending)
    taken = build.and_(build.number(has_rival), build.not_(build.is_nothing(build.read(chosen))))
    _scope_of(scope, ending).fault(
        build.and_(taken, build.not_(build.equal(build.read(winners), these))),
        "clash",
        ending.when,
        f"Two endings hold, neither beating the other: {{}}, won by {{}}, and {ending.name}, won by {{}}.",
        ("ending", build.read(chosen)),
        ("player", build.read(winners)),
        ("player", these),
    )
    with code.when(build.not_(taken)):
        code.assign(chosen, build.number(ending.thing.order))
        code.assign(winners, these)


@does(CheckEndings)
def _check_now(scope: Scope, step: CheckEndings) -> None:
    in_the_flow(scope, step.at.start)
    check_endings(scope)


@does(Finish)
def _finish(scope: Scope, step: Finish) -> None:
    in_the_flow(scope, step.at.start)
    ending = scope.unit.ruleset.endings[step.ending]
    _end(scope, ending, _winners(scope, ending))
