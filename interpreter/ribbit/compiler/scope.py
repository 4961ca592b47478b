"""Where a node is lowered: the names that it sees, who `me` is, and the rule that it belongs to."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Var
from ribbit.automaton.machine import Site
from ribbit.automaton.statements import Statement
from ribbit.compiler.code import Code
from ribbit.compiler.storage import Keeper, Storage
from ribbit.compiler.values import Members, Single, Value
from ribbit.errors import Place, spec_error
from ribbit.typed.expressions import Expression, Local, Message
from ribbit.typed.rules import Ruleset
from ribbit.typed.steps import Step

_KEEP_EVERY = 8  # levels of nesting: back ends cannot take expressions of any depth

Written = Expression | Step | Local  # what a fault can point at
Shape = TypeVar("Shape")
Reader = TypeVar("Reader", bound=Callable[["Scope", Any], Value])
Doer = TypeVar("Doer", bound=Callable[["Scope", Any], "Scope | None"])

# Nodes nest freely, so each module adds its own to these tables rather than import the others.
READERS: dict[type, Callable[[Scope, Any], Value]] = {}
DOERS: dict[type, Callable[[Scope, Any], Scope | None]] = {}


def reads(kind: type[Expression]) -> Callable[[Reader], Reader]:
    """Marks the function that lowers a kind of expression."""

    def register(reader: Reader) -> Reader:
        READERS[kind] = reader
        return reader

    return register


def does(kind: type[Step]) -> Callable[[Doer], Doer]:
    """Marks the function that lowers a kind of step. One that gives a name returns the scope that has it."""

    def register(doer: Doer) -> Doer:
        DOERS[kind] = doer
        return doer

    return register


@dataclass(frozen=True)
class Saying:
    """A `say` step. Its event has, for each value, a number or a set; or so many items, then their set."""

    message: Message
    forms: tuple[Value, ...]


@dataclass(eq=False)
class Unit:
    """Everything about the one game that is being lowered."""

    ruleset: Ruleset
    storage: Storage
    code: Code
    sayings: list[Saying] = field(default_factory=list)
    judging: dict[int, list[Statement]] = field(default_factory=dict)  # by the key of a Judge
    deciding: list[Expr] = field(default_factory=list)  # all that tells whether any ending holds
    working: dict[Local, Var] = field(default_factory=dict)  # the names whose values steps change
    depth: int = 0


@dataclass(eq=False)
class Turn:
    """One run of a phase for one player."""

    again: Var = field(default_factory=lambda: Var(0, 1, kind="flag"))
    may_repeat: bool = False


@dataclass(frozen=True)
class Scope:
    unit: Unit
    rule: str
    names: Mapping[Local, Value] = field(default_factory=dict)
    me: Expr | None = None
    phase: int | None = None  # None outside the flow, where play cannot pause
    turn: Turn | None = None
    winning: bool = False  # within an ending's winner

    @property
    def code(self) -> Code:
        return self.unit.code

    @property
    def storage(self) -> Storage:
        return self.unit.storage

    @property
    def acting_keepers(self) -> list[ActingKeeper]:
        return [each for each in self.storage.keepers.values() if isinstance(each, ActingKeeper)]

    def value(self, node: Expression) -> Value:
        """Emits what it takes. The value holds until a step changes the state."""
        unit = self.unit
        unit.code.grow()
        unit.depth += 1
        value = READERS[type(node)](self, node)
        unit.depth -= 1
        if unit.depth % _KEEP_EVERY == 0:
            return value.changed(self._shallow, node.type.kind)
        return value

    def _shallow(self, expr: Expr, kind: str) -> Expr:
        return self.code.keep(expr, kind) if _deeper_than(expr, _KEEP_EVERY) else expr

    def kept(self, node: Expression) -> Value:
        """The value as it is now, fit to be given a name."""
        return self.value(node).changed(self.code.keep, node.type.kind)

    def read(self, node: Expression, shape: type[Shape]) -> Shape:
        value = self.value(node)
        assert isinstance(value, shape), (node.at.quote, value)
        return value

    def read_kept(self, node: Expression, shape: type[Shape]) -> Shape:
        value = self.kept(node)
        assert isinstance(value, shape), (node.at.quote, value)
        return value

    def one(self, node: Expression) -> Expr:
        return self.read(node, Single).expr

    def set(self, node: Expression) -> Expr:
        return self.read(node, Members).expr

    def run(self, step: Step) -> Scope:
        """Returns the scope of the steps after it."""
        self.code.grow()
        return DOERS[type(step)](self, step) or self

    def bind(self, local: Local, value: Value) -> Scope:
        names = {**self.names, local: value}
        return Scope(self.unit, self.rule, names, self.me, self.phase, self.turn, self.winning)

    def enter(self, path: str, names: Mapping[Local, Value] | None = None) -> Scope:
        """Another rule. Given names, it sees no others."""
        names = self.names if names is None else names
        return Scope(self.unit, path, names, self.me, self.phase, self.turn, self.winning)

    def acting(self, player: Expr | None) -> Scope:
        return replace(self, me=player)

    def site(self, kind: str, place: Place, message: str = "", *types: str) -> Site:
        return Site(kind, self.rule, place, message, types)

    def fault(self, test: Expr, kind: str, node: Written, message: str, *values: tuple[str, Expr]) -> None:
        """Stop play if `test` holds. Each {} takes a value, which comes with its kind; {it} quotes `node`."""
        if not test.is_const or test.value:
            message = message.replace("{it}", f"`{node.at.quote}`")
            types = (f"{kind}s" if expr.is_set else kind for kind, expr in values)
            site = self.site(kind, node.at.start, message, *types)
            self.code.fail_if(test, site, *(expr for _, expr in values))

    def bounded(
        self, expr: Expr, low: int, high: int, node: Written, message: str, kind: str = "range"
    ) -> Expr:
        if low <= expr.low and expr.high <= high:
            return expr
        expr = self.code.keep(expr)
        outside = build.or_(build.less(expr, build.number(low)), build.less(build.number(high), expr))
        self.fault(outside, kind, node, message, ("number", expr))
        return build.narrow(expr, low, high)

    def whose(self, node: Expression) -> Expr:
        if self.me is None:
            message = f"No player is acting here, so `{node.at.quote}` is unclear."
            raise spec_error("no-player", message, node.at.start, "Name a player, as in `for p in players`.")
        return self.me


class ActingKeeper(Keeper):
    """Of a kind that takes steps of its own, which no rule spells out."""

    def before_rest(self, scope: Scope) -> None:
        """Emit what must be done wherever play rests."""

    def eliminate(self, scope: Scope, player: Expr, step: Step) -> None:
        """Emit what happens to the things of a player who goes out."""


def _deeper_than(expr: Expr, depth: int) -> bool:
    return depth < 0 or any(_deeper_than(arg, depth - 1) for arg in expr.args)
