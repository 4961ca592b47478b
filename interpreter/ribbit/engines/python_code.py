"""The automaton as Python functions. Only numbers and generated names reach their source."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ribbit import limits
from ribbit.automaton.expr import Expr, Op, Table, Var
from ribbit.automaton.statements import (
    Assign,
    Break,
    Event,
    Fail,
    ForEach,
    Goto,
    If,
    Loop,
    Mark,
    Offer,
    Pause,
    Return,
    Statement,
    Store,
    Tick,
    Trial,
)
from ribbit.engines.jobs import heed
from ribbit.engines.loops import QUIET_TICKS, is_slow

# state, the seats' choices or one seat, marks, events, steps so far
Compiled = Callable[[Any, Any, Any, Any, list[int]], Any]

_FORMS = {
    Op.ADD: "({} + {})",
    Op.SUB: "({} - {})",
    Op.MUL: "({} * {})",
    Op.DIV: "({} // {})",
    Op.MOD: "({} % {})",
    Op.MIN: "min({}, {})",
    Op.MAX: "max({}, {})",
    Op.EQ: "({} == {})",
    Op.LT: "({} < {})",
    Op.LE: "({} <= {})",
    Op.AND: "({} and {})",
    Op.OR: "({} or {})",
    Op.NOT: "(not {})",
    Op.COND: "({1} if {0} else {2})",
    Op.UNION: "({} | {})",
    Op.INTER: "({} & {})",
    Op.MINUS: "({} & ~{})",
    Op.SINGLE: "(1 << {})",
    Op.BELOW: "((1 << {}) - 1)",
    Op.HAS: "({} >> {} & 1)",
    Op.ANY: "({} != 0)",
    Op.COUNT: "({}).bit_count()",
    Op.FIRST: "(((x := {}) & -x).bit_length() - 1)",
    Op.LAST: "(({}).bit_length() - 1)",
}


class Failure(Exception):
    """The rules broke down at a site."""

    def __init__(self, site: int, values: tuple[int, ...] = ()) -> None:
        super().__init__(site, values)
        self.site = site
        self.values = values


def to_function(
    body: list[Statement], watched: bool, seat: Var | None = None, too_many: int = -1
) -> Compiled:
    """A block returns the next block, or -1 on pausing. A listing, which has `too_many`, returns its offers.

    Only a `watched` function notes marks and events.
    """
    writer = _Writer(watched, too_many)
    if seat:
        writer.names[seat] = "given"
    writer.write(body, 1)
    lines = ["def run(s, given, marks, events, steps):", " offers = []", *writer.lines, " return offers"]
    space: dict[str, Any] = {
        "Failure": Failure,
        "heed": heed,
        **{name: table.values for table, name in writer.tables.items()},
    }
    exec("\n".join(lines), space)
    function: Compiled = space["run"]
    return function


class _Writer:
    def __init__(self, watched: bool, too_many: int) -> None:
        self.watched, self.too_many = watched, too_many
        self.lines: list[str] = []
        self.names: dict[Var, str] = {}
        self.tables: dict[Table, str] = {}

    def name(self, var: Var) -> str:
        return self.names.setdefault(var, f"v{len(self.names)}")

    def slot(self, base: int, index: Expr) -> str:
        return f"s[{base + index.value}]" if index.is_const else f"s[{base} + {self.expr(index)}]"

    def expr(self, expr: Expr) -> str:
        if expr.is_const:
            return (
                f"({expr.value})"
                if expr.value < 0
                else f"{expr.value:#x}"
                if expr.is_set
                else f"{expr.value:d}"
            )
        if expr.var:
            return self.name(expr.var)
        if expr.table:
            return f"{self.tables.setdefault(expr.table, f't{len(self.tables)}')}[{self.expr(expr.args[0])}]"
        if expr.op is Op.LOAD:
            return self.slot(expr.value, expr.args[0])
        if expr.op is Op.INPUT:
            return f"given[{self.expr(expr.args[0])}][{expr.value}]"
        return _FORMS[expr.op].format(*map(self.expr, expr.args))

    def value(self, expr: Expr) -> str:
        """Never a bool, so that states print and compare as plain numbers."""
        return (
            f"+{self.expr(expr)}"
            if not expr.is_set and expr.high == 1 and expr.low >= -1
            else self.expr(expr)
        )

    def values(self, exprs: tuple[Expr, ...]) -> str:
        return "".join(f"{self.value(expr)}, " for expr in exprs)

    def write(self, body: list[Statement], depth: int) -> None:
        before = len(self.lines)
        for statement in body:
            self.statement(statement, depth)
        if len(self.lines) == before:
            self.lines.append(" " * depth + "pass")

    def statement(self, statement: Statement, depth: int) -> None:
        def line(text: str) -> None:
            self.lines.append(" " * depth + text)

        match statement:
            case Assign(var, value):
                line(f"{self.name(var)} = {self.expr(value)}")
            case Store(base, index, value):
                line(f"{self.slot(base, index)} = {self.value(value)}")
            case If(test, then, otherwise):
                line(f"if {self.expr(test)}:")
                self.write(then, depth + 1)
                if otherwise:
                    line("else:")
                    self.write(otherwise, depth + 1)
            case ForEach(var, over, body):
                left = f"left{depth}"
                line(f"{left} = {self.expr(over)}")
                line(f"while {left}:")
                line(f" x = {left} & -{left}; {left} ^= x; {self.name(var)} = x.bit_length() - 1")
                if is_slow(statement):
                    line(" heed()")
                self.write(body, depth + 1)
            case Loop(body):
                line("while True:")
                if is_slow(statement):
                    line(" heed()")
                self.write(body, depth + 1)
            case Trial(body):
                line(f"before{depth} = s, steps; s, steps = list(s), [0]")
                line("if True:")
                self.write(body, depth + 1)
                line(f"s, steps = before{depth}")
            case Break():
                line("break")
            case Tick(site):
                line("steps[0] += 1")
                line(f"if steps[0] > {limits.AUTOMATIC_STEPS}: raise Failure({site})")
                line(f"if steps[0] > {QUIET_TICKS}: heed()")
            case Fail(site, values):
                line(f"raise Failure({site}, ({self.values(values)}))")
            case Mark(site) if self.watched:
                line(f"marks.append({site})")
                line(f"if events is not None: events.append(('mark', ({site},), ()))")
            case Event(what, values) if self.watched:
                line(f"if events is not None: events.append(({what!r}, ({self.values(values)}), tuple(s)))")
            case Offer(verb, args, weight):
                line(f"offers.append((({verb}, {self.values(args)}), {self.expr(weight)}))")
                if depth > 1:
                    line(f"if len(offers) > {limits.MOVES}: raise Failure({self.too_many})")
            case Return(value):
                line(f"return {self.value(value)}")
            case Goto(block):
                line(f"return {block}")
            case Pause(point):
                line(f"s[0] = {point}; return -1")
