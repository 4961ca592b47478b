"""Statements of the automaton."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from ribbit.automaton.expr import Expr, Var


@dataclass(eq=False, slots=True)
class Assign:
    var: Var
    value: Expr


@dataclass(eq=False, slots=True)
class Store:
    """Write slot `base + index`. The value is already known to fit."""

    base: int
    index: Expr
    value: Expr


@dataclass(eq=False, slots=True)
class If:
    test: Expr
    then: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class ForEach:
    """Run the body for each member, ascending. The set is evaluated once."""

    var: Var
    over: Expr
    body: list[Statement]


@dataclass(eq=False, slots=True)
class Loop:
    """Run the body until something leaves it."""

    body: list[Statement]


@dataclass(eq=False, slots=True)
class Trial:
    """Run the body on a copy of the slots, with a count of automatic steps of its own, and then drop both.

    What it assigns to temporaries stays, and so does a Fail. It has no other way out, and no Event or Mark.
    """

    body: list[Statement]


@dataclass(eq=False, slots=True)
class Break:
    """Leave the innermost ForEach or Loop."""


@dataclass(eq=False, slots=True)
class Tick:
    """Count one automatic step of this transition; fail at `site` on passing limits.AUTOMATIC_STEPS."""

    site: int


@dataclass(eq=False, slots=True)
class Fail:
    """The rules break down at `site`. The values only fill in the site's message."""

    site: int
    values: tuple[Expr, ...] = ()


@dataclass(eq=False, slots=True)
class Mark:
    """The rule at `site` fired. Changes no state; a back end may count it."""

    site: int


@dataclass(eq=False, slots=True)
class Event:
    """Something to tell the players. Changes no state; only a tracing back end looks at it."""

    what: str
    values: tuple[Expr, ...]


class Selection(IntEnum):
    """In a "cards" Event: what the others can tell of which cards a step takes from a pile."""

    BLIND = 0  # nothing
    WHOLE = 1  # they are all that some zone holds, or held when they were given a name
    NAMED = 2  # the rules name them
    CHOSEN = 3  # it is the card that the mover chose
    TOP = 4  # they are at this end of an ordered zone
    BOTTOM = 5
    DRAWN = 6  # by chance, from among all of one zone
    SHUFFLE = 7  # all of an ordered zone, which they stay in


@dataclass(eq=False, slots=True)
class Offer:
    """List one move. Its weight is 1, except for chance, where it is positive and below 2**31."""

    verb: int
    args: tuple[Expr, ...]
    weight: Expr


@dataclass(eq=False, slots=True)
class Return:
    """End a Routine with this value."""

    value: Expr


@dataclass(eq=False, slots=True)
class Goto:
    block: int


@dataclass(eq=False, slots=True)
class Pause:
    """End the transition: write `point` to slot 0."""

    point: int


@dataclass(eq=False, slots=True)
class Label:
    """The start of `block`. Only the compiler sees one: it cuts its code into blocks there."""

    block: int


@dataclass(eq=False, slots=True)
class Judge:
    """Code that judges the endings, and does nothing unless one holds. Only the compiler sees one."""

    key: int  # those with the same key have the same body
    body: list[Statement]


Statement = (
    Assign
    | Store
    | If
    | ForEach
    | Loop
    | Trial
    | Break
    | Tick
    | Fail
    | Mark
    | Event
    | Offer
    | Return
    | Goto
    | Pause
    | Label
    | Judge
)


def bodies(statement: Statement) -> tuple[list[Statement], ...]:
    if isinstance(statement, If):
        return statement.then, statement.otherwise
    return (statement.body,) if isinstance(statement, (ForEach, Loop, Trial, Judge)) else ()


def operands(statement: Statement) -> tuple[Expr, ...]:
    """The expressions that a statement itself evaluates."""
    match statement:
        case Assign() | Return():
            return (statement.value,)
        case Store():
            return statement.index, statement.value
        case If():
            return (statement.test,)
        case ForEach():
            return (statement.over,)
        case Fail() | Event():
            return statement.values
        case Offer():
            return (*statement.args, statement.weight)
    return ()


def walk(body: list[Statement]) -> Iterator[Statement]:
    for statement in body:
        yield statement
        for inner in bodies(statement):
            yield from walk(inner)
