"""Where a sentence is compiled: the names that it sees, who `me` is, and the rule that it belongs to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Var
from ribbit.automaton.machine import Site
from ribbit.compiler.code import Code
from ribbit.compiler.things import Things
from ribbit.compiler.values import Broken, Plain, Value
from ribbit.errors import Diagnostic, Place, SpecError, spec_error
from ribbit.syntax.rules import Rules, Sentence
from ribbit.syntax.tree import Tree

_KEEP_EVERY = 8  # levels of nesting: back ends cannot take expressions of any depth


@dataclass(frozen=True)
class Declared:
    section: str
    place: Place
    value: Value | None = None  # None where it depends on who asks, or must be written out


@dataclass(frozen=True)
class Saying:
    """A `say` step: its words, and the type of each value between them."""

    words: tuple[str, ...]
    types: tuple[str, ...]


@dataclass(eq=False)
class Unit:
    """Everything about the one game that is being compiled."""

    rules: Rules
    things: Things
    # Sentences nest freely, so each module gives its part of these tables rather than import the others.
    readers: Mapping[str, Callable[[Scope, Tree], Value]]
    doers: Mapping[str, Callable[[Scope, Tree], None]]
    code: Code = field(default_factory=Code)
    declared: dict[str, Declared] = field(default_factory=dict)
    labels: dict[str, Value] = field(
        default_factory=dict
    )  # names of cards and spaces; they give way to others
    sayings: list[Saying] = field(default_factory=list)
    uses: set[tuple[str, str]] = field(default_factory=set)  # one rule's path, and that of a thing it names
    problems: list[Diagnostic] = field(default_factory=list)
    depth: int = 0

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Note an error and go on, so that all are reported at once."""
        try:
            yield
        except SpecError as error:
            self.problems += [found for found in error.diagnostics if found not in self.problems]

    def raise_problems(self) -> None:
        problems, self.problems = self.problems, []
        if problems:
            raise SpecError(*problems)


@dataclass(eq=False)
class Turn:
    """One run of a phase for one player."""

    again: Var = field(default_factory=lambda: Var(0, 1, kind="flag"))
    may_repeat: bool = False


@dataclass(frozen=True)
class Scope:
    unit: Unit
    rule: str
    names: Mapping[str, Value] = field(default_factory=dict)
    me: Expr | None = None
    phase: int | None = None  # None outside the flow, where play cannot pause
    turn: Turn | None = None
    inside: tuple[str, ...] = ()  # the rules being written out, outermost first
    expects: str = ""  # phase, action or ending, where a name may be one of those

    @property
    def code(self) -> Code:
        return self.unit.code

    @property
    def things(self) -> Things:
        return self.unit.things

    def value(self, tree: Tree) -> Value:
        with self._deeper(tree):
            value = self.unit.readers[tree.kind](self, tree)
        if isinstance(value, Broken):
            raise SpecError
        if (
            isinstance(value, Plain)
            and self.unit.depth % _KEEP_EVERY == 0
            and _deeper_than(value.expr, _KEEP_EVERY)
        ):
            return replace(value, expr=self.code.keep(value.expr, value.kind))
        return value

    def run(self, tree: Tree) -> None:
        with self.unit.collecting(), self._deeper(tree):
            self.unit.doers[tree.kind](self, tree)

    @contextmanager
    def _deeper(self, tree: Tree) -> Iterator[None]:
        self.code.grow()
        self.unit.depth += 1
        try:
            if self.unit.depth > limits.EXPANDED_DEPTH:
                self.code.place = tree.place
                raise self.code.too_large(
                    f"Written out in full, this nests over {limits.EXPANDED_DEPTH} deep."
                )
            yield
        finally:
            self.unit.depth -= 1

    def bind(self, name: str | None, value: Value) -> Scope:
        return self if name is None else replace(self, names={**self.names, name: value})

    def within(self, rule: Sentence) -> Scope:
        """A named part of the present rule."""
        self.code.place = rule.place
        return replace(self, rule=rule.path)

    def enter(self, path: str, place: Place, names: Mapping[str, Value] | None = None) -> Scope:
        """Begin to write out another rule, which sees `me` but none of this one's names."""
        self.use(path)
        if path in self.inside:
            raise SpecError(circular([*self.inside[self.inside.index(path) :], path], place))
        return replace(self, rule=path, names=names or {}, inside=(*self.inside, path), expects="")

    def use(self, path: str) -> None:
        self.unit.uses.add((self.rule, path))

    def site(self, kind: str, place: Place, message: str = "", *types: str) -> Site:
        return Site(kind, self.rule, place, message, types)

    def fault(self, test: Expr, kind: str, tree: Tree, message: str, *values: Plain) -> None:
        """Stop play if `test` holds. Each {} in the message takes a value, and {it} takes the tree's text."""
        if not test.is_const or test.value:
            message = message.replace("{it}", f"`{tree.text}`")
            site = self.site(kind, tree.place, message, *map(type_name, values))
            self.code.fail_if(test, site, *(value.expr for value in values))

    def whose(self, tree: Tree) -> Expr:
        if self.me is None:
            fix = "Give the phase `by: players`, or name a player, as in `for p in players`."
            if self.rule.startswith("endings."):
                fix = (
                    "An ending with a `when` is nobody's. Write `some p in players where ...`, "
                    "or leave out `when` and `finish with` it in a player's turn."
                )
            elif self.phase is None:
                fix = "Name a player, as in `player(1).hand` or `some p in players where ...`."
            raise spec_error(
                "no-player", f"No player is acting here, so `{tree.text}` is unclear.", tree.place, fix
            )
        return self.me

    def everyone(self) -> Expr:
        return build.fixed_set((1 << self.things.players) - 1)

    def still_in(self) -> Expr:
        return self.things.still_in.load() if self.things.still_in else self.everyone()


def circular(paths: list[str], place: Place) -> Diagnostic:
    fix = "A rule cannot use itself. To repeat something, use `while`, `repeat` or `go again`."
    return Diagnostic("circular", f"These rules go round in a circle: {' -> '.join(paths)}.", place, fix)


def _deeper_than(expr: Expr, depth: int) -> bool:
    return depth < 0 or any(_deeper_than(arg, depth - 1) for arg in expr.args)


def type_name(value: Plain) -> str:
    return f"{value.kind}s" if value.expr.is_set else value.kind
