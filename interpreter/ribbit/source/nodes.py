"""YAML nodes that remember where they were written.

Every scalar stays text. Whoever reads one decides whether it is a number, a word or a sentence.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from ribbit.errors import Place


@dataclass(frozen=True, eq=False)
class Scalar:
    text: str
    place: Place
    # The place of each character. Amended text is spliced from several files, so this is no simple offset.
    locate: Callable[[int], Place] | None = field(default=None, repr=False)

    def place_at(self, offset: int) -> Place:
        return self.locate(offset) if self.locate else self.place


@dataclass(frozen=True, eq=False)
class Sequence:
    items: tuple[Node, ...]
    place: Place


@dataclass(frozen=True, eq=False)
class Mapping:
    entries: dict[str, Node]  # in written order
    keys: dict[str, Scalar]  # the same keys, located
    place: Place

    def get(self, key: str) -> Node | None:
        return self.entries.get(key)


Node = Scalar | Sequence | Mapping
