"""Statements as C."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ribbit import limits
from ribbit.automaton.expr import Expr, Op, Var, members
from ribbit.automaton.machine import Automaton
from ribbit.automaton.statements import (
    Assign,
    Break,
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
    walk,
)
from ribbit.engines.loops import QUIET_TICKS, is_slow
from ribbit.engines.native.c_expressions import Declarations, Expressions, width

_HEED = "if (UNLIKELY(halted())) return RB_HALTED;"
_FEW = 4  # members of a loop that is written out
# Operations that are defined whatever their operands are.
_TOTAL = {Op.CONST, Op.VAR, Op.EQ, Op.LT, Op.LE, Op.AND, Op.OR, Op.NOT, Op.ANY, Op.COUNT}
_TOTAL |= {Op.UNION, Op.INTER, Op.MINUS}


def move_size(automaton: Automaton) -> int:
    """The int32_t in a move: its weight, verb and arguments."""
    return 2 + max((len(verb.kinds) for verb in automaton.verbs), default=0)


def _worth_unrolling(loop: ForEach) -> bool:
    """A short loop over a few members, such as the players: written out, it reads slots at fixed places."""
    if loop.over.high >= _FEW:
        return False
    inside = list(walk(loop.body))
    return len(inside) <= 12 and not any(isinstance(each, ForEach | Loop) for each in inside)


def _harmless(expr: Expr, var: Var) -> bool:
    """Whether it can be worked out for a `var` that the loop would skip."""
    if expr.op is Op.LOAD:
        (index,) = expr.args
        plain = all(part.is_const or part.var is var or part.op is Op.ADD for part in index.walk())
        return index.is_const or (plain and index.high - index.low == var.high - var.low)
    return expr.op in _TOTAL and all(_harmless(arg, var) for arg in expr.args)


def _as_filter(loop: ForEach) -> tuple[Expr, Var] | None:
    """If a loop only gathers those of a few members that pass a test: the test, and the set they join."""
    match loop.body:
        case [
            If(test, [Assign(found, Expr(op=Op.UNION, args=(so_far, Expr(op=Op.SINGLE, args=(new,)))))], [])
        ]:
            gathers = so_far.var is found and new.var is loop.var and width(found) == 1
            looks_back = any(part.var is found for part in test.walk())
            if gathers and not looks_back and loop.over.high < _FEW and _harmless(test, loop.var):
                return test, found
    return None


def _is_plain(offer: Offer) -> bool:
    return all(each.op in (Op.CONST, Op.VAR) for each in (offer.weight, *offer.args))


class Function:
    """Writes one C function. It returns the site of a fault, or else RB_FINE.

    It has `marks` if it counts them, `value` if it has a Return, and `move` and `count` if it has an Offer.
    """

    def __init__(self, source: Declarations, *, counts_marks: bool = True, move_size: int = 0) -> None:
        self.expressions = Expressions(source)
        self.too_many: int | None = None  # the site to fail at, where offers could pass limits.MOVES
        self._counts_marks = counts_marks
        self._move_size = move_size
        self._lines: list[str] = []
        self._depth = 1
        self._loops = 0
        self._exits: list[str] = []

    def text(self, head: str) -> str:
        declared = [f"    {line}" for line in ("int32_t ticks = 0;", *self.expressions.locals())]
        return "\n".join([f"{head} {{", *declared, *self._lines, "}"])

    def line(self, text: str) -> None:
        self._lines.append("    " * self._depth + text)

    @contextmanager
    def braces(self, head: str) -> Iterator[None]:
        self.line(f"{head} {{".lstrip())
        self._depth += 1
        yield
        self._depth -= 1
        self.line("}")

    def body(self, statements: list[Statement]) -> None:
        match statements:
            case [
                *before,
                If(test, [Assign(passed, Expr(op=Op.CONST, value=0)), Mark(site)], []),
                If(Expr(op=Op.VAR, var=asked), [Offer() as offer], []),
            ] if asked is passed and self.too_many is None and _is_plain(offer):
                # Which moves are legal is hard to foretell, so the last condition takes no branch.
                self.body(before)
                flag = self.expressions.name(passed)
                with self.braces(""):
                    self.line(f"int32_t refused = !!({self.expressions.number(test)});")
                    self.line(f"marks[{site}] += refused;" * self._counts_marks)
                    self.line(f"{flag} &= refused - 1;")
                    self._offer(offer, f"({flag} != 0)")
            case _:
                for statement in statements:
                    self._statement(statement)

    def _statement(self, statement: Statement) -> None:
        expressions, line = self.expressions, self.line
        match statement:
            case Assign(var, value):
                line(f"{expressions.name(var)} = {expressions.value(value, width(var))};")
            case Store():
                self._store(statement)
            case If(test, [Fail(site)], []):
                line(f"if (UNLIKELY({expressions.number(test)})) return {site};")
            case If(test, then, otherwise):
                with self.braces(f"if ({expressions.number(test)})"):
                    self.body(then)
                if otherwise:
                    with self.braces("else"):
                        self.body(otherwise)
            case ForEach() | Loop():
                self._loop(statement)
            case Trial(body):
                with self.braces(""):
                    line("RbState copy = *s;")
                    with self.braces(""):
                        line("RbState *s = &copy;")
                        line("int32_t ticks = 0;")
                        self.body(body)
            case Break():
                line(f"goto {self._exits[-1]};")
            case Tick(site):
                with self.braces(f"if (UNLIKELY(++ticks > {QUIET_TICKS}))"):
                    line(f"if (ticks > {limits.AUTOMATIC_STEPS}) return {site};")
                    line(_HEED)
            case Fail(site):
                line(f"return {site};")
            case Mark(site) if self._counts_marks:
                line(f"marks[{site}]++;")
            case Offer():
                self._offer(statement)
            case Return(value):
                line(f"*value = (int64_t){expressions.value(value, value.is_set)};")
                line("return RB_FINE;")
            case Goto(block):
                line(f"goto block{block};")
            case Pause(point):
                line(f"s->a0[0] = {point};")
                line("return RB_FINE;")

    def _store(self, store: Store) -> None:
        places = self.expressions.places(store.base, store.index, store.value.is_set)
        for number, (test, place, run) in enumerate(places):
            guard = ("else " if number else "") + (f"if ({test}) " if number < len(places) - 1 else "")
            self.line(f"{guard}{place} = {self.expressions.value(store.value, run.words)};")

    def _loop(self, loop: ForEach | Loop) -> None:
        self._loops += 1
        number = self._loops
        self._exits.append(f"done{number}")
        if isinstance(loop, Loop):
            with self.braces("for (;;)"):
                self._turn(loop)
        else:
            with self.braces(""):
                self._for_each(loop, number)
        self.line(f"{self._exits.pop()}:;")

    def _for_each(self, loop: ForEach, number: int) -> None:
        words = width(loop.over)
        over, var = self.expressions.value(loop.over, words), self.expressions.name(loop.var)
        left, whole, k = f"left{number}", f"whole{number}", f"k{number}"
        each_bit = f"for (uint64_t {left} = {{}}; {left}; {left} &= {left} - 1)"
        if gathering := _as_filter(loop):
            # Without branches, the C compiler sees when a definition has been worked out already.
            test, found = self.expressions.number(gathering[0]), self.expressions.name(gathering[1])
            self.line(f"uint64_t {whole} = {over}, passing = 0;")
            for member in range(loop.over.high + 1):
                self.line(f"{var} = {member}, passing |= (uint64_t)!!{test} << {member};")
            self.line(f"{found} |= {whole} & passing;")
        elif _worth_unrolling(loop):
            self.line(f"uint64_t {whole} = {over};")
            for member in range(loop.over.high + 1):
                with self.braces(f"if ({whole} >> {member} & 1)"):
                    self.line(f"{var} = {member};")
                    self.body(loop.body)
        elif loop.over.is_const and (span := members(loop.over.value)) and span[-1] - span[0] < len(span):
            with self.braces(f"for (int64_t {k} = {span[0]}; {k} <= {span[-1]}; {k}++)"):
                self.line(f"{var} = {k};")
                self._turn(loop)
        elif words == 1:
            with self.braces(each_bit.format(over)):
                self.line(f"{var} = __builtin_ctzll({left});")
                self._turn(loop)
        else:
            self.line(f"Set{words} {whole} = {over};")
            self.line(f"for (int64_t {k} = 0; {k} < {words}; {k}++)")
            with self.braces(each_bit.format(f"{whole}.w[{k}]")):
                self.line(f"{var} = 64 * {k} + __builtin_ctzll({left});")
                self._turn(loop)

    def _turn(self, loop: ForEach | Loop) -> None:
        if is_slow(loop):
            self.line(_HEED)
        self.body(loop.body)

    def _offer(self, offer: Offer, kept: str = "1") -> None:
        """One that is not `kept` is written all the same, so the room has one move to spare."""
        if self.too_many is not None:
            self.line(f"if (UNLIKELY(count == {limits.MOVES})) return {self.too_many};")
        fields = [
            self.expressions.number(offer.weight),
            offer.verb,
            *map(self.expressions.number, offer.args),
        ]
        self.line(" ".join(f"move[{place}] = {field};" for place, field in enumerate(fields)))
        self.line(f"move += {self._move_size} * {kept}, count += {kept};")
