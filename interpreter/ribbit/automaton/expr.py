"""Expressions of the automaton. They are pure and total: any check comes before, as a statement.

A value is a whole number or a set of small whole numbers. Flags are 0 and 1; players, cards, spaces
and words are numbered from 0, and "nothing" is -1. Every expression knows its bounds, and all bounds
fit 62 bits. `build.py` makes expressions; a back end only reads them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

NOTHING = -1


class Op(Enum):
    CONST = auto()  # `value`; a set is written as a bit mask
    VAR = auto()  # `var`
    LOAD = auto()  # the state's slot number `value` + args[0]
    TABLE = auto()  # table.values[args[0]]
    INPUT = auto()  # field `value` of seat args[0]'s choice: 0 is the verb, then its arguments
    ADD = auto()
    SUB = auto()
    MUL = auto()
    DIV = auto()  # rounds down; the divisor is never 0
    MOD = auto()  # takes the divisor's sign
    MIN = auto()
    MAX = auto()
    EQ = auto()  # of two numbers or two sets
    LT = auto()
    LE = auto()
    AND = auto()  # AND, OR and COND leave the operand that they do not need unevaluated
    OR = auto()
    NOT = auto()
    COND = auto()  # args[1] if args[0] else args[2]; numbers or sets
    UNION = auto()
    INTER = auto()
    MINUS = auto()
    SINGLE = auto()  # {args[0]}, never negative
    BELOW = auto()  # {0 .. args[0] - 1}, never negative
    HAS = auto()  # set args[0] holds args[1], which is never negative but may be above the set's bound
    ANY = auto()  # the set is not empty
    COUNT = auto()
    FIRST = auto()  # the least member, or -1
    LAST = auto()  # the greatest member, or -1


@dataclass(eq=False, slots=True)
class Var:
    """A temporary. One that outlives its block is given a `slot` and is read and written there."""

    low: int
    high: int
    is_set: bool = False
    kind: str = "number"  # what it counts or names, so that views can hide a card
    slot: int | None = None


NO_VARS: frozenset[Var] = frozenset()


@dataclass(frozen=True, slots=True)
class Table:
    values: tuple[int, ...]
    is_set: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Expr:
    op: Op
    low: int  # for a set, 0
    high: int  # for a set, the greatest member that it can have (-1 if it is always empty)
    is_set: bool = False
    args: tuple[Expr, ...] = ()
    value: int = 0
    var: Var | None = None
    table: Table | None = None
    reads: frozenset[Var] = field(init=False, repr=False)  # every temporary within it

    def __post_init__(self) -> None:
        reads = frozenset([self.var]) if self.var else NO_VARS
        for arg in self.args:
            if arg.reads:
                reads = reads | arg.reads if reads else arg.reads
        object.__setattr__(self, "reads", reads)

    @property
    def is_const(self) -> bool:
        return self.op is Op.CONST

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        while pending:
            expr = pending.pop()
            yield expr
            pending += expr.args


def members(mask: int) -> list[int]:
    """The members of a set, ascending."""
    found = []
    while mask:
        lowest = mask & -mask
        found.append(lowest.bit_length() - 1)
        mask ^= lowest
    return found


def mask_of(numbers: Iterator[int] | list[int] | tuple[int, ...] | range) -> int:
    mask = 0
    for number in numbers:
        mask |= 1 << number
    return mask
