"""Cycles in the small graphs of blocks and of locations. A prover starts too often to wait for networkx."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def components(roots: Iterable[Node], following: Callable[[Node], Iterable[Node]]) -> list[list[Node]]:
    """The strongly connected parts that the roots lead to, earliest first, each in reverse postorder."""
    before: dict[Node, list[Node]] = {}
    finished: list[Node] = []

    def visit(node: Node) -> None:
        before[node] = []
        for target in following(node):
            if target not in before:
                visit(target)
            before[target].append(node)
        finished.append(node)

    for root in roots:
        if root not in before:
            visit(root)
    head_of: dict[Node, Node] = {}
    parts: dict[Node, list[Node]] = {}
    for node in reversed(finished):
        pending = [node]
        while pending:
            if (each := pending.pop()) not in head_of:
                head_of[each] = node
                pending += before[each]
        parts.setdefault(head_of[node], []).append(node)
    return list(parts.values())
