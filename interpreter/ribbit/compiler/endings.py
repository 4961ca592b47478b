"""How a game ends."""

from __future__ import annotations

from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Var
from ribbit.automaton.machine import WINNERS, Point, Rest
from ribbit.automaton.statements import Mark, Store
from ribbit.compiler.convert import read_flag, read_many
from ribbit.compiler.pauses import in_the_flow, rest_at
from ribbit.compiler.scope import Scope
from ribbit.compiler.values import Plain
from ribbit.errors import Place, nearest, spec_error
from ribbit.syntax.rules import Ending
from ribbit.syntax.tree import Tree


def find_ending(scope: Scope, name: str, place: Place) -> Ending:
    endings = scope.unit.rules.endings
    if name not in endings:
        fix = nearest(name, endings, "Declare it under `endings`.")
        raise spec_error("unknown-name", f"No ending is called `{name}`.", place, fix)
    return endings[name]


def _scope_of(scope: Scope, ending: Ending) -> Scope:
    """An ending that is judged by its `when` belongs to nobody; `finish with` keeps `me`."""
    return replace(scope, rule=ending.path, names={}, me=None if ending.when else scope.me)


def declare_endings(scope: Scope) -> None:
    """The first points are those at which the game is over, one for each ending."""
    endings = scope.unit.rules.endings
    for index, ending in enumerate(endings.values()):
        site = scope.code.site(_scope_of(scope, ending).site("ending", ending.place))
        scope.code.point(Point(Rest.OVER, site, ending=index))
        for beaten in ending.beats:
            with scope.unit.collecting():
                find_ending(scope, beaten.text, beaten.place)
        if ending.name in _beaten_by(scope, ending):
            with scope.unit.collecting():
                message = f"`{ending.name}` beats an ending that beats it in turn."
                raise spec_error("circular", message, ending.place, "Take one of them out of `beats`.")


def _beaten_by(scope: Scope, ending: Ending) -> set[str]:
    endings, found, pending = scope.unit.rules.endings, set(), [ending]
    while pending:
        for beaten in pending.pop().beats:
            if beaten.text in endings and beaten.text not in found:
                found.add(beaten.text)
                pending.append(endings[beaten.text])
    return found


def _winners(scope: Scope, ending: Ending) -> Expr:
    winners = build.EMPTY
    if ending.winner:
        with scope.unit.collecting():
            winners = read_many(_scope_of(scope, ending), ending.winner, "player").expr
    return scope.code.keep(winners, "player")


def _end(scope: Scope, index: int, winners: Expr) -> None:
    scope.code.emit(Mark(scope.code.points[index].site), Store(WINNERS, build.ZERO, winners))
    scope.code.tell("ending", build.number(index), winners)
    rest_at(scope, index)


def holding(scope: Scope) -> dict[str, Expr]:
    """Whether each ending's `when` holds."""
    found = {}
    for ending in scope.unit.rules.endings.values():
        if ending.when:
            with scope.unit.collecting():
                found[ending.name] = scope.code.keep(read_flag(_scope_of(scope, ending), ending.when), "flag")
    return found


def check_endings(scope: Scope) -> None:
    code, endings = scope.code, scope.unit.rules.endings
    holds = holding(scope)
    numbers = {name: index for index, name in enumerate(endings)}
    beaters: dict[str, list[Expr]] = {}
    for name in holds:
        for beaten in _beaten_by(scope, endings[name]):
            beaters.setdefault(beaten, []).append(holds[name])
    with code.when(build.combine(build.or_, holds.values(), build.FALSE)):
        chosen = code.variable(build.NONE, NOTHING, len(endings) - 1, "ending")
        winners = Var(0, scope.things.players - 1, True, "player")
        code.assign(winners, build.EMPTY)
        for order, (name, test) in enumerate(holds.items()):
            beaten_now = build.combine(build.or_, beaters.get(name, []), build.FALSE)
            with code.when(build.and_(test, build.not_(beaten_now))):
                _put_forward(scope, endings[name], numbers[name], chosen, winners, bool(order))
        for name in holds:
            with code.when(build.equal(build.read(chosen), build.number(numbers[name]))):
                _end(scope, numbers[name], build.read(winners))


def _put_forward(
    scope: Scope, ending: Ending, index: int, chosen: Var, winners: Var, has_rival: bool
) -> None:
    """Of two endings that hold at once and agree on the winners, the one written first counts."""
    code, these = scope.code, _winners(scope, ending)
    taken = build.and_(build.number(has_rival), build.not_(build.is_nothing(build.read(chosen))))
    _scope_of(scope, ending).fault(
        build.and_(taken, build.not_(build.equal(build.read(winners), these))),
        "clash",
        ending.when,
        f"Two endings hold, neither beating the other: {{}}, won by {{}}, and {ending.name}, won by {{}}.",
        Plain("ending", build.read(chosen)),
        Plain("player", build.read(winners)),
        Plain("player", these),
    )
    with code.when(build.not_(taken)):
        code.assign(chosen, build.number(index))
        code.assign(winners, these)


def check_now(scope: Scope, tree: Tree) -> None:
    in_the_flow(scope, tree.place)
    check_endings(scope)


def finish(scope: Scope, tree: Tree) -> None:
    in_the_flow(scope, tree.place)
    ending = find_ending(scope, tree.parts[0].text, tree.parts[0].place)
    scope.use(ending.path)
    _end(scope, list(scope.unit.rules.endings).index(ending.name), _winners(scope, ending))
