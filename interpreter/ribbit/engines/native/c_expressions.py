"""Expressions as C. A number is an int64_t; a set is a uint64_t, or a SetN of N words (runtime/values.h)."""

from __future__ import annotations

from ribbit.automaton.expr import Expr, Op, Table, Var
from ribbit.engines.native.layout import Layout, SlotArray, split, words_for

_INFIX = {
    Op.ADD: "+",
    Op.SUB: "-",
    Op.MUL: "*",
    Op.EQ: "==",
    Op.LT: "<",
    Op.LE: "<=",
    Op.AND: "&&",
    Op.OR: "||",
}
_CALLS = {Op.MIN: "least", Op.MAX: "greatest", Op.DIV: "floor_div", Op.MOD: "floor_mod"}
_BITWISE = {Op.UNION: "|", Op.INTER: "&", Op.MINUS: "& ~"}


def width(thing: Expr | Var) -> int:
    """The words of a set, or 0 for a number."""
    return words_for(thing.high) if thing.is_set else 0


def _integer(value: int) -> str:
    return f"({value})" if value < 0 else str(value)


def initializer(value: int, words: int) -> str:
    if not words:
        return _integer(value)
    listed = ", ".join(f"{word:#x}u" for word in split(value, words))
    return listed if words == 1 else "{{" + listed + "}}"


class Declarations:
    """The declarations that the functions of one C file share."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._widths = {run.words for run in layout.runs}
        self._tables: dict[Table, tuple[str, int]] = {}
        self._declarations: list[str] = []

    def type(self, words: int) -> str:
        self._widths.add(words)
        return ("int64_t", "uint64_t")[words] if words < 2 else f"Set{words}"

    def table(self, table: Table) -> tuple[str, int]:
        """Its name and the width of its items."""
        if table not in self._tables:
            name = f"t{len(self._tables)}"
            words = words_for(max(table.values).bit_length() - 1) if table.is_set else 0
            reach = max(map(abs, table.values)).bit_length()
            item = self.type(words) if words or reach > 31 else "int32_t" if reach > 7 else "int8_t"
            values = ", ".join(initializer(value, words) for value in table.values)
            self._declarations.append(f"static const {item} {name}[] = {{{values}}};")
            self._tables[table] = name, words
        return self._tables[table]

    def text(self, functions: list[str]) -> str:
        members = [
            f"    {self.type(run.words) if run.words else 'int32_t'} {run.name}[{run.count}];"
            for run in self.layout.runs
        ]
        lines = ['#include "game.h"', '#include "values.h"']
        lines += [f"WIDE_SETS({words})" for words in sorted(self._widths) if words > 1]
        lines += ["struct RbState {", *members, "};"]
        lines += [f'_Static_assert(sizeof(RbState) == {self.layout.state_size}, "the layout is as planned");']
        return "\n".join([*lines, *self._declarations, *functions, ""])


class Expressions:
    """Writes the expressions of one function, which has the state in `s` and any choices in `choices`."""

    def __init__(self, source: Declarations) -> None:
        self.source = source
        self._names: dict[Var, str] = {}

    def name(self, var: Var) -> str:
        return self._names.setdefault(var, f"v{len(self._names)}")

    def locals(self) -> list[str]:
        return [f"{self.source.type(width(var))} {name} = {{0}};" for var, name in self._names.items()]

    def value(self, expr: Expr, words: int) -> str:
        """A number if `words` is 0, or else that many of a set's lowest words."""
        if not words:
            return self.number(expr)
        own = min(words, width(expr))
        return self._resized(self._set(expr, own), own, words)

    def places(self, base: int, index: Expr, is_set: bool) -> list[tuple[str, str, SlotArray]]:
        """For each array that slot `base + index` may be in: a test that it is there, unless it was in an
        earlier one, its C name and the array."""
        run_of = self.source.layout.run_of
        reached = run_of[max(base + index.low, 0) : base + index.high + 1]
        runs = [run for run in dict.fromkeys(reached) if bool(run.words) == is_set]
        at = self.number(index)
        found = []
        for run in runs:
            shift = base - run.first
            item = index.value + shift if index.is_const else f"{at} + {_integer(shift)}" if shift else at
            found.append((f"{at} < {run.count - shift}", f"s->{run.name}[{item}]", run))
        return found

    def number(self, expr: Expr) -> str:
        op, args = expr.op, expr.args
        if op is Op.CONST:
            return _integer(expr.value)
        if expr.var:
            return self.name(expr.var)
        if op is Op.LOAD:
            return self._load(expr, 0)
        if expr.table:
            return f"{self.source.table(expr.table)[0]}[{self.number(args[0])}]"
        if op is Op.INPUT:
            return f"choices[{self.number(args[0])}][RB_VERB + {expr.value}]"
        if args[0].is_set:
            return self._of_set(expr)
        first, *rest = map(self.number, args)
        if op is Op.NOT:
            return f"(!{first})"
        if op is Op.COND:
            return f"({first} ? {rest[0]} : {rest[1]})"
        if op in (Op.DIV, Op.MOD) and min(arg.low for arg in args) >= 0:
            unsigned = "uint32_t" if max(arg.high for arg in args) < 2**32 else "uint64_t"
            return f"(int64_t)(({unsigned}){first} {'/' if op is Op.DIV else '%'} ({unsigned}){rest[0]})"
        if op in _CALLS:
            return f"{_CALLS[op]}({first}, {rest[0]})"
        widen = "(int64_t)" if op in (Op.ADD, Op.SUB, Op.MUL) else ""  # an operand may be a C int
        return f"({widen}{first} {_INFIX[op]} {rest[0]})"

    def _of_set(self, expr: Expr) -> str:
        op, args = expr.op, expr.args
        words = max(map(width, args))
        operands = [self.value(arg, words if arg.is_set else 0) for arg in args]
        if words == 1 and op is Op.EQ:
            return f"({operands[0]} == {operands[1]})"
        if words == 1 and op is Op.ANY:
            return f"({operands[0]} != 0)"
        if words == 1 and op is Op.HAS and args[1].high < 64:
            return f"(int64_t)({operands[0]} >> {operands[1]} & 1)"
        return f"set{words}_{op.name.lower()}({', '.join(operands)})"

    def _set(self, expr: Expr, words: int) -> str:
        op, args = expr.op, expr.args
        kind = self.source.type(words)
        if op is Op.CONST:
            return f"({kind}){initializer(expr.value, words)}"
        if expr.var:
            return self._resized(self.name(expr.var), width(expr.var), words)
        if op is Op.LOAD:
            return self._load(expr, words)
        if expr.table:
            name, stored = self.source.table(expr.table)
            return self._resized(f"{name}[{self.number(args[0])}]", stored, words)
        if op is Op.COND:
            return f"({self.number(args[0])} ? {self.value(args[1], words)} : {self.value(args[2], words)})"
        operands = [self.value(arg, words if arg.is_set else 0) for arg in args]
        if words == 1 and op in _BITWISE:
            return f"({operands[0]} {_BITWISE[op]} {operands[1]})"
        if words == 1 and op is Op.SINGLE and args[0].high < 64:
            return f"((uint64_t)1 << {operands[0]})"
        return f"set{words}_{op.name.lower()}({', '.join(operands)})"

    def _load(self, expr: Expr, words: int) -> str:
        text = ""
        for test, place, run in reversed(self.places(expr.value, expr.args[0], expr.is_set)):
            loaded = self._resized(place, run.words, words)
            text = f"({test} ? {loaded} : {text})" if text else loaded
        return text or f"({self.source.type(words)}){{0}}"  # no slot can be meant, so this is never run

    def _resized(self, text: str, words: int, wanted: int) -> str:
        if words == wanted:
            return text
        if wanted == 1:
            return f"{text}.w[0]"
        self.source.type(wanted)
        return f"set{wanted}_from({text})" if words == 1 else f"set{wanted}_of({text}.w, {words})"
