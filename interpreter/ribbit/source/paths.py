"""Finds the rule that a variant's dotted path names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ribbit.source.nodes import Mapping, Node, Scalar, Sequence
from ribbit.source.schema import Shape, bare, shape_of

RulePath = tuple[str, ...]


def opened(node: Node, shape: Shape) -> Node:
    """A rule in its long form, whichever form it was written in."""
    if isinstance(node, Scalar) and shape.short:
        return Mapping.of([(Scalar(shape.short, node.place), node)], node.place)
    return node


def item_name(item: Node, shape: Shape) -> str:
    """What a path calls an entry of a list of this shape. A choice goes by its variable."""
    if not isinstance(item, Scalar):
        return "repeat"
    words = item.text.split()
    if shape.items and shape.items.holds == "choice":
        return words[1] if words[0] == "optional" and words[1:2] not in ([], ["in"]) else words[0]
    return item.text


def inner_flow(item: Node) -> Sequence | None:
    inner = item.get("repeat") if isinstance(item, Mapping) else None
    return inner if isinstance(inner, Sequence) else None


def items_within(node: Sequence) -> Iterator[Node]:
    """A list's entries, and in a flow also those inside each `repeat`."""
    for item in node.items:
        yield item
        if inner := inner_flow(item):
            yield from items_within(inner)


def parts_of(node: Node | None, shape: Shape) -> dict[str, Node]:
    """What the next word of a path may name."""
    node = opened(node, shape) if node else None
    if isinstance(node, Mapping):
        return {bare(key): value for key, value in node.entries.items()}
    parts: dict[str, Node] = {}
    for item in items_within(node) if isinstance(node, Sequence) else ():
        parts.setdefault(item_name(item, shape), item)
    return parts


def key_for(node: Mapping, shape: Shape, name: str) -> str:
    """The key that a name is written as: with its parameters, if it has any."""
    if name in node.entries or not (shape.keys and shape.keys.holds == "signature"):
        return name
    return next((key for key in node.entries if key.startswith(name) and bare(key) == name), name)


def part_of(node: Node | None, shape: Shape, name: str) -> Node | None:
    if isinstance(node, Mapping):
        return node.get(key_for(node, shape, name))
    return parts_of(node, shape).get(name)


def shape_inside(node: Node | None, shape: Shape, name: str) -> Shape | None:
    listed = isinstance(node, Sequence) or not shape.is_mapping
    return shape.items if listed else shape.inside(name)


def trail(root: Mapping, path: RulePath) -> list[tuple[Node | None, Shape]]:
    """The root and each rule along a path, or None for one not there. Stops where nothing could be."""
    found: list[tuple[Node | None, Shape]] = [(root, shape_of("game"))]
    for name in path:
        node, shape = found[-1]
        inner = shape_inside(node, shape, name)
        if inner is None:
            break
        found.append((part_of(node, shape, name), inner))
    return found


def all_paths(node: Node, shape: Shape, above: RulePath = ()) -> Iterator[RulePath]:
    for name, part in parts_of(node, shape).items():
        yield (*above, name)
        if not isinstance(part, Scalar) and (inner := shape_inside(node, shape, name)):
            yield from all_paths(part, inner, (*above, name))


def split(text: str) -> tuple[list[str], tuple[str, str] | None]:
    """The words of a path, and its `before NAME` or `after NAME`."""
    words = text.split()
    position = (words[-2], bare(words[-1])) if len(words) > 2 and words[-2] in ("before", "after") else None
    return re.split(r" ?\. ?", " ".join(words[:-2] if position else words)), position
