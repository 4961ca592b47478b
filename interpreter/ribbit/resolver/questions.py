"""Sentences that are put to finished rules: `reach`, `evaluate`, measures and examples.

Each has a resolver of its own, so the rules stay as they are. Each raises SpecError for a mistake.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ribbit.errors import Place, SpecError
from ribbit.resolver import conversions as to
from ribbit.resolver import rules, steps
from ribbit.resolver.rules import DOERS, READERS, within_limits
from ribbit.resolver.scope import Resolver, Scope
from ribbit.source.nodes import Scalar
from ribbit.syntax import rules as written
from ribbit.syntax.parser import parse_expression
from ribbit.syntax.tree import Tree
from ribbit.typed.expressions import MAYBE, ONE, Expression
from ribbit.typed.rules import Measure, Ruleset
from ribbit.typed.steps import Block

T = TypeVar("T")


def parse(text: str, origin: str = "expression") -> Tree:
    """An expression that was typed rather than read from a file."""
    line = " ".join(text.splitlines())
    place = Place(origin, 1, 1, line)
    return parse_expression(Scalar(line, place, lambda offset: Place(origin, 1, offset + 1, line)))


def value(ruleset: Ruleset, tree: Tree, me: bool = False) -> Expression:
    """ONE value, a MAYBE, a SET, an ORDERED or a LIST. Pieces are answered by their spaces."""
    return _resolve(ruleset, tree, me, lambda scope: scope.read(tree, to.to_tell))


def condition(ruleset: Ruleset, tree: Tree, me: bool = False) -> Expression:
    return _resolve(ruleset, tree, me, lambda scope: scope.read(tree, to.flag))


def number(ruleset: Ruleset, tree: Tree, me: bool = False) -> Expression:
    return _resolve(ruleset, tree, me, lambda scope: scope.read(tree, to.number))


def routine(ruleset: Ruleset, tree: Tree) -> Expression:
    """ONE value or a MAYBE, as an engine can work it out in every state."""
    found = value(ruleset, tree)
    if found.type.shape not in (ONE, MAYBE):
        raise to.wrong_type(found, "one value", "Count it, or ask whether it `is empty`.")
    return found


def numbers(ruleset: Ruleset, tree: Tree, low: int, high: int) -> range:
    """A number or a range that is known before play."""
    return _resolve(ruleset, tree, False, lambda scope: to.fixed_range(scope, tree, low, high))


def measure(ruleset: Ruleset, rule: written.Measure) -> Measure:
    return _resolve(ruleset, rule.value, False, lambda scope: rules.measure(scope, rule))


def set_up(ruleset: Ruleset, tree: Tree) -> Block:
    """An example's `given`. It has a `me`, and cannot pause."""
    return _resolve(ruleset, tree, True, lambda scope: steps.block(scope, tree))


def _resolve(ruleset: Ruleset, tree: Tree, me: bool, read: Callable[[Scope], T]) -> T:
    words = {word.name: word for word in ruleset.components.things["word"]}
    resolver = Resolver(
        ruleset.written, READERS, DOERS, ruleset.components, dict(ruleset.names), dict(ruleset.labels), words
    )
    with within_limits(resolver, tree.place):
        found = read(Scope(resolver, "", me=me))
    if resolver.problems:
        raise SpecError(*resolver.problems)
    return found
