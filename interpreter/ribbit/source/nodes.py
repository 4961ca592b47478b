"""YAML nodes that remember where they were written.

Every scalar stays text. Whoever reads one decides whether it is a number, a word or a sentence.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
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
    # For a list in square brackets: its text as written, since it may turn out to be an expression.
    written: Callable[[], Scalar] | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Mapping:
    entries: dict[str, Node]  # in written order
    keys: dict[str, Scalar]  # the same keys, located
    place: Place

    def get(self, key: str) -> Node | None:
        return self.entries.get(key)

    def pairs(self) -> list[tuple[Scalar, Node]]:
        return [(self.keys[key], value) for key, value in self.entries.items()]

    def having(self, key: Scalar, value: Node) -> Mapping:
        """A copy with one entry changed, or added at the end."""
        return Mapping({**self.entries, key.text: value}, {**self.keys, key.text: key}, self.place)

    @staticmethod
    def of(pairs: Iterable[tuple[Scalar, Node]], place: Place) -> Mapping:
        """A later pair with the same key takes the earlier one's position."""
        mapping = Mapping({}, {}, place)
        for key, value in pairs:
            mapping.entries[key.text] = value
            mapping.keys[key.text] = key
        return mapping


Node = Scalar | Sequence | Mapping


def text_of(mapping: Mapping, key: str) -> str:
    """The scalar under a key, or nothing."""
    node = mapping.get(key)
    return node.text.strip() if isinstance(node, Scalar) else ""


def scalars_of(mapping: Mapping, key: str) -> list[Scalar]:
    """The scalars in the list under a key, if there is one."""
    node = mapping.get(key)
    return [item for item in node.items if isinstance(item, Scalar)] if isinstance(node, Sequence) else []


def pairs_of(node: Node | None, key: str) -> list[tuple[Scalar, Node]]:
    """The entries of the mapping under a key, if there is one."""
    inner = node.get(key) if isinstance(node, Mapping) else None
    return inner.pairs() if isinstance(inner, Mapping) else []
