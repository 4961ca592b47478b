"""Where a sentence stands: the names that it sees, whether there is a `me`, and the rule it belongs to."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ribbit import limits
from ribbit.errors import Diagnostic, Place, SpecError, spec_error
from ribbit.source.nodes import Scalar
from ribbit.syntax.rules import Rules
from ribbit.syntax.tree import Tree
from ribbit.typed.components import Components, Thing
from ribbit.typed.expressions import PLAYER, UNKNOWN, Expression, Extent, Invalid, Local, Me, Type
from ribbit.typed.rules import Action, Declared
from ribbit.typed.steps import Group, Step

T = TypeVar("T")
Reader = Callable[["Scope", Tree], Expression]
Doer = Callable[["Scope", Tree], Step]


class TooLarge(Exception):
    """No use going on: unlike other errors, this one stops the whole resolver."""

    def __init__(self, message: str, place: Place) -> None:
        fix = "Simplify the rules: look for definitions, steps or phases that use each other many times over."
        self.diagnostic = Diagnostic("too-large", message, place, fix)


@dataclass(eq=False)
class Resolver:
    """What is known so far of one spec."""

    written: Rules
    # Sentences nest freely, so each module gives its part of this table rather than import the others.
    readers: Mapping[str, Reader]
    doers: Mapping[str, Doer]
    components: Components = field(default_factory=Components)
    names: dict[str, Declared] = field(default_factory=dict)
    labels: dict[str, Expression] = field(default_factory=dict)
    words: dict[str, Thing] = field(default_factory=dict)
    actions: dict[str, Action] = field(default_factory=dict)
    uses: set[tuple[str, str]] = field(default_factory=set)
    notes: list[tuple[str, Diagnostic]] = field(default_factory=list)
    problems: dict[Diagnostic, None] = field(default_factory=dict)
    unsure: set[str] = field(default_factory=set)  # names that something with an error may have given
    listed: set[Expression] = field(default_factory=set)  # those written in square brackets
    given: dict[Local, Type] = field(default_factory=dict)  # what a name that began as nothing was set to
    made: dict[Hashable, tuple[Any, int, int]] = field(default_factory=dict)  # with its size and depth
    size: int = 0  # with every rule written out where it is used
    depth: int = 0
    deepest: int = 0

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Note an error and go on, so that all are reported at once."""
        try:
            yield
        except SpecError as error:
            self.problems |= dict.fromkeys(error.diagnostics)

    def grow(self, size: int, depth: int, place: Callable[[], Place]) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        if self.size > limits.CODE_SIZE:
            message = f"Written out in full, the rules have more than {limits.CODE_SIZE:,} parts."
            raise TooLarge(message, place())
        if depth > limits.EXPANDED_DEPTH:
            raise TooLarge(f"Written out in full, this nests over {limits.EXPANDED_DEPTH} deep.", place())

    def doubt(self, text: str) -> None:
        self.unsure.update(re.findall(r"[\w-]+", text))

    def in_doubt(self, name: str) -> bool:
        return not self.unsure.isdisjoint([name, *re.findall(r"[^\W\d]+", name)])


@dataclass(frozen=True)
class Scope:
    resolver: Resolver
    rule: str
    names: Mapping[str, Local | Expression] = field(default_factory=dict)
    me: bool = False
    playing: bool = False  # in the flow, where play can pause
    turn: bool = False  # where there is a turn to take again
    inside: tuple[str, ...] = ()  # the rules being resolved, outermost first
    expects: str = ""  # phase, action or ending, where a name may be one of those
    move: Callable[[], tuple[Group, ...]] | None = None  # in an action's condition: what the move would do
    supposing: bool = False  # in those steps
    implied: bool = False  # in steps that the language writes for a shorter one

    @property
    def components(self) -> Components:
        return self.resolver.components

    @property
    def written(self) -> Rules:
        return self.resolver.written

    def value(self, tree: Tree) -> Expression:
        """Invalid if the sentence has an error, which is then noted."""
        resolver = self.resolver
        resolver.depth += 1
        try:
            resolver.grow(1, resolver.depth, lambda: tree.place)
            return resolver.readers[tree.kind](self, tree)
        except SpecError as error:
            resolver.problems |= dict.fromkeys(error.diagnostics)
            return invalid(tree)
        finally:
            resolver.depth -= 1

    def read(self, tree: Tree, convert: Callable[[Scope, Expression], Expression]) -> Expression:
        """The value of a sentence, as the type that its place needs."""
        with self.resolver.collecting():
            return convert(self, self.value(tree))
        return invalid(tree)

    def bind(self, local: Local) -> Scope:
        return replace(self, names={**self.names, local.name: local})

    def once(self, path: str, place: Place, key: Hashable, make: Callable[[Scope], T]) -> T:
        """Resolve another rule, which sees `me` but none of this one's names, once for each `key`."""
        resolver = self.resolver
        self.use(path)
        if path in self.inside:
            circle = " -> ".join([*self.inside[self.inside.index(path) :], path])
            fix = "A rule cannot use itself. To repeat something, use `while`, `repeat` or `go again`."
            raise spec_error("circular", f"These rules go round in a circle: {circle}.", place, fix)
        found: T
        if (path, key) in resolver.made:
            found, size, depth = resolver.made[path, key]
            resolver.grow(size, resolver.depth + depth, lambda: place)
            return found
        before, deepest, resolver.deepest = resolver.size, resolver.deepest, resolver.depth
        resolver.grow(1, resolver.depth + len(self.inside) // 2, lambda: place)
        found = make(replace(self, rule=path, names={}, inside=(*self.inside, path), expects="", move=None))
        resolver.made[path, key] = found, resolver.size - before, resolver.deepest - resolver.depth
        resolver.deepest = max(deepest, resolver.deepest)
        return found

    def use(self, path: str) -> None:
        if self.rule:
            self.resolver.uses.add((self.rule, path))

    def note(self, code: str, message: str, place: Place, fix: str) -> None:
        if (note := (self.rule, Diagnostic(code, message, place, fix))) not in self.resolver.notes:
            self.resolver.notes.append(note)

    def whose(self, tree: Tree) -> Expression:
        if self.me:
            return Me(PLAYER, Extent(tree))
        fix = "Give the phase `by: players`, or name a player, as in `for p in players`."
        if self.rule.startswith("endings."):
            fix = (
                "An ending with a `when` is nobody's. Write `some p in players where ...`, "
                "or leave out `when` and `finish with` it in a player's turn."
            )
        elif not self.playing:
            fix = "Name a player, as in `player(1).hand` or `some p in players where ...`."
        raise spec_error(
            "no-player", f"No player is acting here, so `{tree.text}` is unclear.", tree.place, fix
        )


def invalid(tree: Tree) -> Expression:
    return Invalid(Type(UNKNOWN), Extent(tree))


def extent_of(key: Scalar) -> Extent:
    return Extent(Tree("name", (), key, 0, len(key.text)))
