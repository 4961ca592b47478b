"""Where play rests: for chance, for a choice, or for good."""

from __future__ import annotations

from collections.abc import Callable

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import Expr
from ribbit.automaton.machine import Point, Rest, Verb
from ribbit.automaton.statements import Label, Offer, Pause
from ribbit.compiler.collections import Things, each_distinct, places
from ribbit.compiler.scope import Scope, Written
from ribbit.errors import Place, spec_error
from ribbit.typed.expressions import Expression
from ribbit.typed.steps import Step


def in_the_flow(scope: Scope, place: Place) -> int:
    if scope.phase is None:
        fix = "Set things up directly with `move`, `place` and `set`. Draws and choices go under `moves`."
        raise spec_error("not-here", "This step can only happen during play.", place, fix)
    return scope.phase


def new_point(scope: Scope, rest: Rest, place: Place) -> Point:
    site = scope.site("too-many", place, f"There are more than {limits.MOVES:,} moves to choose from here.")
    return Point(rest, scope.code.site(site), in_the_flow(scope, place), resume=scope.code.new_block())


def rest_at(scope: Scope, point: int) -> None:
    code = scope.code
    for keeper in scope.acting_keepers:
        keeper.before_rest(scope)
    code.emit(Pause(point))
    if code.points[point].resume >= 0:
        code.emit(Label(code.points[point].resume))


def get_stuck(scope: Scope, place: Place, why: str) -> None:
    site = scope.code.site(scope.site("stuck", place, why))
    rest_at(scope, scope.code.point(Point(Rest.STUCK, site)))


def draw(
    scope: Scope,
    verb: str,
    source: Callable[[], Things],
    node: Expression,
    step: Step,
    lack: str,
    lacking: Written,
) -> Expr:
    """One member, each as likely as the next. `source` lowers `node`, the things that it is drawn from."""
    code, kind = scope.code, "card" if verb == "deal" else node.type.kind
    scope.fault(build.is_empty(places(source())), "empty", lacking, lack)
    point = new_point(scope, Rest.CHANCE, step.at.start)
    point.verbs = (code.verb(Verb(verb, (kind,), chance=True)),)
    with code.aside() as point.offers, each_distinct(scope, source(), node) as (each, alike):
        code.emit(Offer(point.verbs[0], (each,), alike))
    rest_at(scope, code.point(point))
    return code.keep(build.chosen(build.ZERO, 1, 0, each.high), kind)
