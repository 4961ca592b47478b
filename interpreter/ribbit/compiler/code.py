"""Collects statements as they are lowered, with the sites, verbs and points that they name."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Var, members
from ribbit.automaton.machine import Point, Site, Verb
from ribbit.automaton.statements import (
    Assign,
    Break,
    Event,
    Fail,
    ForEach,
    If,
    Loop,
    Statement,
    Store,
    Tick,
)
from ribbit.compiler.storage import Cells
from ribbit.errors import Place, SpecError, spec_error

UNWATCHED_TURNS = 1_000_000  # nested loops that could make more count their turns


class Code:
    def __init__(self, place: Place) -> None:
        self.body: list[Statement] = []
        self.sites: list[Site] = []
        self.verbs: list[Verb] = []
        self.points: list[Point] = []
        self.blocks = 1
        self.size = 0
        self.place = place  # of the rule being lowered, for errors of size
        self.trying = False  # within a Trial
        self.fixed: set[Var] = set()  # those that only name a value
        self.changing: set[Var] = set()  # those that a step may assign again while a name holds their value
        self.long_loops: dict[Var, int] = {}  # by the variable of a loop that counts its turns: its site
        self._site_numbers: dict[Site, int] = {}
        self._depth = 0
        self._loops = 0
        self._turns = 1  # the most that the enclosing loops over sets can make

    def site(self, site: Site) -> int:
        number = self._site_numbers.setdefault(site, len(self.sites))
        if number == len(self.sites):
            self.sites.append(site)
        return number

    def verb(self, verb: Verb) -> int:
        if verb not in self.verbs:
            self.verbs.append(verb)
        return self.verbs.index(verb)

    def point(self, point: Point) -> int:
        self.points.append(point)
        return len(self.points) - 1

    def new_block(self) -> int:
        self.blocks += 1
        return self.blocks - 1

    def too_large(self, message: str) -> SpecError:
        fix = "Simplify the rules: look for definitions, steps or phases that use each other many times over."
        return spec_error("too-large", message, self.place, fix)

    def grow(self, parts: int = 1) -> None:
        self.size += parts
        if self.size > limits.CODE_SIZE:
            raise self.too_large(f"Written out in full, the rules have more than {limits.CODE_SIZE:,} parts.")

    def emit(self, *statements: Statement) -> None:
        self.body += statements

    @contextmanager
    def aside(self) -> Iterator[list[Statement]]:
        """Collect what is emitted, rather than adding it."""
        outer, self.body = self.body, []
        self._depth += 1
        if self._depth > limits.STEP_DEPTH:
            raise self.too_large(f"Written out in full, these rules nest over {limits.STEP_DEPTH} deep.")
        yield self.body
        self.body = outer
        self._depth -= 1

    def branch(self, test: Expr, then: list[Statement], otherwise: list[Statement] | None = None) -> None:
        otherwise = otherwise or []
        if test.is_const:
            self.emit(*(then if test.value else otherwise))
        elif then:
            self.emit(If(test, then, otherwise))
        elif otherwise:
            self.emit(If(build.not_(test), otherwise))

    @contextmanager
    def when(self, test: Expr) -> Iterator[None]:
        with self.aside() as body:
            yield
        self.branch(test, body)

    @contextmanager
    def _loop_body(self) -> Iterator[list[Statement]]:
        self._loops += 1
        if self._loops > limits.LOOP_DEPTH:
            raise self.too_large(f"Written out in full, loops nest over {limits.LOOP_DEPTH} deep here.")
        with self.aside() as body:
            yield body
        self._loops -= 1

    @contextmanager
    def loop(self) -> Iterator[None]:
        with self._loop_body() as body:
            yield
        self.emit(Loop(body))

    def tick(self, rule: str, place: Place) -> None:
        message = f"This is still going after {limits.AUTOMATIC_STEPS:,} automatic steps."
        self.emit(Tick(self.site(Site("endless", rule, place, message))))

    def too_much_work(self, place: Place) -> Site:
        message = "This is too much work: its loops, one within another, go through too many things."
        return Site("too-large", "", place, message)

    def leave_if(self, test: Expr) -> None:
        self.branch(test, [Break()])

    @contextmanager
    def each(self, things: Expr, kind: str) -> Iterator[Expr]:
        var = Var(0, max(things.high, 0), kind=kind)
        outer, self._turns = self._turns, self._turns * (var.high + 1)
        if self._turns > UNWATCHED_TURNS:
            self.long_loops[var] = self.site(self.too_much_work(self.place))
        with self._loop_body() as body:
            least = min(members(things.value), default=0) if things.is_const else 0
            yield build.narrow(build.read(var), least, var.high)
        self._turns = outer
        if things.high >= 0:
            self.emit(ForEach(var, things, body))

    def assign(self, var: Var, value: Expr) -> None:
        self.emit(Assign(var, build.narrow(value, var.low, var.high)))

    def include(self, var: Var, members: Expr) -> None:
        self.assign(var, build.union(build.read(var), members))

    def variable(self, start: Expr, low: int, high: int, kind: str = "number") -> Var:
        var = Var(low, high, start.is_set, kind)
        self.assign(var, start)
        return var

    def keep(self, expr: Expr, kind: str = "number") -> Expr:
        """Work a value out now, so that it can be read many times, or after the state has changed."""
        return expr if expr.var and expr.var not in self.changing else self.copy(expr, kind)

    def copy(self, expr: Expr, kind: str = "number") -> Expr:
        """Like `keep`, but safe even if `expr` reads a variable that lowering itself assigns again."""
        if expr.is_const:
            return expr
        var = Var(expr.low, expr.high, expr.is_set, kind)
        self.fixed.add(var)
        self.body.append(Assign(var, expr))
        return build.read(var)

    def store(self, cells: Cells, index: Expr, value: Expr) -> None:
        self.emit(Store(cells.base, index, build.narrow(value, cells.slot.low, cells.slot.high)))

    def tell(self, what: str, *values: Expr) -> None:
        if not self.trying:
            self.emit(Event(what, values))

    def fail_if(self, test: Expr, site: Site, *values: Expr) -> None:
        if not test.is_const or test.value:
            self.branch(test, [Fail(self.site(site), values)])
