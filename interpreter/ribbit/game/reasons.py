"""Work out expressions in one state, and find why a condition does not hold there."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, members
from ribbit.automaton.machine import Slots
from ribbit.compiler import board, selections
from ribbit.compiler.convert import plain
from ribbit.compiler.scope import Scope
from ribbit.compiler.values import Pieces, Plain, Value
from ribbit.engines.evaluator import Failure
from ribbit.errors import RuleFault, SpecError
from ribbit.game.words import say
from ribbit.syntax.tree import Tree

if TYPE_CHECKING:
    from ribbit.game.game import Game


@dataclass(frozen=True)
class Answer:
    kind: str
    is_set: bool
    value: int
    secret: bool  # the one who asks may not know it

    @property
    def type_name(self) -> str:
        return f"{self.kind}s" if self.is_set else self.kind

    @property
    def known(self) -> Plain:
        return Plain(self.kind, build.fixed_set(self.value) if self.is_set else build.number(self.value))


@dataclass(frozen=True)
class Reason:
    """The smallest clause that is to blame, and the values in it."""

    clause: Tree
    values: tuple[tuple[str, str], ...]  # as written, and what it came to

    def __str__(self) -> str:
        values = " and ".join(f"{text} is {value}" for text, value in self.values)
        return f"`{self.clause.text}` is false{f': {values}' if values else ''}"


class Inspector:
    """`viewer`, from 0, is kept from secrets; with None, all is seen."""

    def __init__(self, game: Game, slots: Slots, viewer: int | None = None) -> None:
        self.game, self.slots, self.viewer = game, slots, viewer

    def ask(self, scope: Scope, read: Callable[[Scope], Plain]) -> Answer:
        question = self.game.program.question(scope, read)
        try:
            value = self.game.evaluator.run(question.routine, self.slots)
        except Failure as failure:
            raise RuleFault(self.game.fault(failure)) from None
        secret = self.viewer is not None and self.game.secrets.told_by(question.routine, self.viewer)
        return Answer(question.kind, question.routine.is_set, value, secret)

    def value(self, scope: Scope, tree: Tree) -> Answer:
        """Pieces are answered by their spaces."""

        def read(scope: Scope) -> Plain:
            value = scope.value(tree)
            return (
                Plain("space", board.spaces_of(value))
                if isinstance(value, Pieces)
                else plain(scope, value, tree)
            )

        return self.ask(scope, read)

    def words(self, answer: Answer) -> str:
        viewer = NOTHING if self.viewer is None else self.viewer
        return "?" if answer.secret else say(self.game.things, answer.type_name, answer.value, viewer)

    def message(self, scope: Scope, message: Tree) -> str:
        """A text with its {expressions} filled in."""
        parts = [part.source.text[part.start : part.end] for part in message.parts]
        for index in range(1, len(parts), 2):
            try:
                parts[index] = self.words(self.value(scope, message.parts[index]))
            except RuleFault:
                parts[index] = "nothing"
        return " ".join("".join(parts).split())

    def why_not(self, scope: Scope, tree: Tree) -> Reason:
        """For a condition that is false. Which part of a secret is to blame would itself be a secret."""
        with contextlib.suppress(SpecError, RuleFault):
            if not self.value(scope, tree).secret and (reason := self._narrow(scope, tree)):
                return reason
        values = dict(self._values(scope, tree))
        return Reason(tree, () if tree.text in values else tuple(values.items()))

    def _narrow(self, scope: Scope, tree: Tree) -> Reason | None:
        if tree.kind == "and_":
            return next(
                self.why_not(scope, each) for each in tree.clauses() if not self.value(scope, each).value
            )
        if tree.kind == "all_":
            failing = self.ask(scope, lambda scope: selections.exceptions(scope, tree))
            name, first = (
                tree.parts[0].bound_name() or "",
                Answer(failing.kind, False, members(failing.value)[0], False),
            )
            inner = self.why_not(scope.bind(name, first.known), tree.parts[1])
            return Reason(inner.clause, tuple({name: self.words(first), **dict(inner.values)}.items()))
        name = tree.parts[0].text if tree.kind == "call" else tree.text
        rule = scope.unit.rules.define.get(name)
        if rule is None or name in scope.names:
            return None
        arguments = tree.parts[1].parts if tree.kind == "call" else ()
        names: dict[str, Value] = {
            parameter: self.ask(scope, _plain_of(argument)).known
            for parameter, argument in zip(rule.parameters, arguments, strict=True)
        }
        return self.why_not(scope.enter(rule.path, tree.place, names), rule.tree)

    def _values(self, scope: Scope, tree: Tree) -> list[tuple[str, str]]:
        """The values that a condition compares, but for those that are plain from its text."""
        if tree.kind in ("and_", "or_", "not_", "empty", "not_empty") or (
            tree.kind == "binary" and tree.parts[1].kind == "comparator"
        ):
            sides = [part for part in tree.parts if part.kind != "comparator"]
            return [value for side in sides for value in self._values(scope, side)]
        with contextlib.suppress(SpecError, RuleFault):
            answer = self.value(scope, tree)
            words = self.words(answer)
            if not answer.secret and tree.kind not in ("number", "span", "collection") and words != tree.text:
                return [(tree.text, words)]
        return []


def _plain_of(tree: Tree) -> Callable[[Scope], Plain]:
    return lambda scope: plain(scope, scope.value(tree), tree)
