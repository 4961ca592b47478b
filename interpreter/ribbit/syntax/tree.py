"""A parsed sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ribbit.errors import Place
from ribbit.source.nodes import Scalar

_COMMENT = re.compile(r'("[^"\n]*")|#[^\n]*')


def without_comments(text: str) -> str:
    """Comments become blanks, so that offsets stay true."""
    return _COMMENT.sub(lambda found: found[1] or " " * len(found[0]), text) if "#" in text else text


@dataclass(frozen=True, eq=False, slots=True)
class Tree:
    """`kind` is the name that the grammar gives the rule. A part that was left out is false."""

    kind: str
    parts: tuple[Tree, ...]
    source: Scalar
    start: int
    end: int

    def __bool__(self) -> bool:
        return self.kind != "absent"

    @property
    def text(self) -> str:
        """As it was written, on one line, where a comment would swallow what follows it."""
        written = self.source.text[self.start : self.end]
        return " ".join((written if self.kind in ("message", "words") else without_comments(written)).split())

    @property
    def place(self) -> Place:
        return self.source.place_at(self.start)

    def walk(self) -> Iterator[Tree]:
        pending = [self]
        while pending:
            tree = pending.pop()
            yield tree
            pending += reversed(tree.parts)

    def names(self) -> set[str]:
        """The names that it mentions, attributes apart."""
        return {tree.text for tree in self.walk() if tree.kind == "name"}

    def is_operation(self, operator: str) -> bool:
        return self.kind == "binary" and self.parts[1].text == operator

    def clauses(self) -> list[Tree]:
        """The conditions that `and` joins."""
        return [clause for part in self.parts for clause in part.clauses()] if self.kind == "and_" else [self]

    def bound_name(self) -> str | None:
        """The `x` of `x in things`, with or without `where` and `with`."""
        head = self.parts[0] if self.kind == "select" else self
        return head.parts[0].text if head.is_operation("in") and head.parts[0].kind == "name" else None


ABSENT = Tree("absent", (), Scalar("", Place("", 1, 1)), 0, 0)
