"""Typed access to a document whose shape has been checked."""

from __future__ import annotations

from collections.abc import Iterator

from ribbit.errors import spec_error
from ribbit.source.nodes import Mapping, Node, Scalar, Sequence


def as_scalar(node: Node) -> Scalar:
    if not isinstance(node, Scalar):
        raise spec_error("wrong-shape", "One value belongs here.", node.place)
    return node


def field(node: Node | None, key: str) -> Node | None:
    return node.get(key) if isinstance(node, Mapping) else None


def scalar(node: Node | None, key: str) -> Scalar | None:
    found = field(node, key)
    return None if found is None else as_scalar(found)


def text(node: Node | None, key: str, default: str = "") -> str:
    found = scalar(node, key)
    return default if found is None else found.text.strip()


def items(node: Node | None) -> tuple[Node, ...]:
    if node is None:
        return ()
    return node.items if isinstance(node, Sequence) else (node,)


def scalars(node: Node | None) -> tuple[Scalar, ...]:
    return tuple(map(as_scalar, items(node)))


def entries(node: Node | None, key: str) -> Iterator[tuple[Scalar, Node]]:
    """The named things under `key`, in written order."""
    section = field(node, key)
    if isinstance(section, Mapping):
        for name, value in section.entries.items():
            yield section.keys[name], value
