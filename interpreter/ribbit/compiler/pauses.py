"""Where play rests: for chance, for a choice, or for good."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import Expr
from ribbit.automaton.machine import Point, Rest
from ribbit.automaton.statements import Label, Pause
from ribbit.compiler import board, repeats
from ribbit.compiler.scope import Scope
from ribbit.compiler.values import Plain
from ribbit.errors import Place, spec_error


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
    written = set(code.written)  # counting laps afresh changes nothing that a rule can tell
    board.forget_shared_laps(scope)
    code.written = written
    code.emit(Pause(point))
    if code.points[point].resume >= 0:
        code.emit(Label(code.points[point].resume))


def get_stuck(scope: Scope, place: Place, why: str) -> None:
    site = scope.code.site(scope.site("stuck", place, why))
    rest_at(scope, scope.code.point(Point(Rest.STUCK, site)))


@contextmanager
def each_distinct(scope: Scope, things: Plain) -> Iterator[tuple[Expr, Expr]]:
    """Each member and how many there are like it: copies of a card make one move."""
    code = scope.code
    among = code.keep(things.expr, things.kind)
    with code.each(among, things.kind) as each:
        if (copies := repeats.copies(scope, Plain(things.kind, each))) is None:
            yield each, repeats.times(things, each)
            return
        alike = code.keep(build.inter(among, copies), "card")
        with code.when(build.equal(build.first(alike), each)):
            yield each, build.narrow(build.count(alike), 1, len(scope.things.cards))
