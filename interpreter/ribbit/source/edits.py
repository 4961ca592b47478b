"""Carries out one change. Nodes are shared by aliases, so each edit makes new ones."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ribbit.errors import Diagnostic, SpecError, spec_error
from ribbit.source import paths
from ribbit.source.amend import amended
from ribbit.source.changes import Amendment, unknown_target
from ribbit.source.nodes import Mapping, Node, Scalar, Sequence
from ribbit.source.paths import RulePath
from ribbit.source.schema import Shape, shape_of
from ribbit.source.shape import check


def applied(change: Amendment, root: Mapping) -> Mapping:
    if hints := _further_hints(change, root):
        change = replace(change, verb="replace", value=hints)
    trail = _checked_trail(change, root)
    (_, outer), (old, shape) = trail[-2:]
    value = change.value
    if value and change.verb == "amend":
        assert old
        value = amended(old, shape, value, change.target)
    if value and outer.keys:
        check(change.key, outer.keys, "An entry")

    def edit(parent: Node) -> Node:
        if isinstance(parent, Mapping):
            return _in_mapping(parent, outer, change, value and check(value, shape, f"'{change.target}'"))
        assert isinstance(parent, Sequence)
        return _in_list(parent, outer, change, value)

    return rewritten(root, change.path[:-1], edit)


def _further_hints(change: Amendment, root: Mapping) -> Mapping | None:
    """Display hints add up and the later holds, so a game can gain some without breaking its variants."""
    if change.verb == "add" and change.path[0] == "display" and len(change.path) == 2:
        old, new = paths.trail(root, change.path)[-1][0], change.value
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            kept = [(key, value) for key, value in old.pairs() if key.text not in new.entries]
            return Mapping.of([*kept, *new.pairs()], old.place)
    return None


def _checked_trail(change: Amendment, root: Mapping) -> list[tuple[Node | None, Shape]]:
    path, adding = change.path, change.verb == "add"
    trail = paths.trail(root, path)
    for depth in range(len(path)):
        node, shape = trail[depth]
        # An addition makes the sections and lists that it needs, but never a named rule on the way.
        may_be_new = adding and (depth == len(path) - 1 or bool(shape.fields))
        solid = node and isinstance(paths.opened(node, shape), Scalar)
        if solid or depth + 1 == len(trail) or not (trail[depth + 1][0] or may_be_new):
            raise unknown_target(change, root, path, depth)
    (parent, outer), (old, shape) = trail[-2:]
    may_repeat = isinstance(parent, Sequence) and (shape.holds in ("word", "expression") or shape.fields)
    if adding and old and not may_repeat:
        fix = "To change it, use 'replace' or 'amend'. For a new rule, choose another name."
        if isinstance(change.value, Mapping) and len(change.value.entries) == 1:
            fix += f" To add to it, write the whole path: {change.target}.{next(iter(change.value.entries))}."
        message = f"The game already has {change.target}."
        raise SpecError(
            Diagnostic("already-exists", message, change.place, fix, (("it is here", old.place),))
        )
    if change.position and not paths.part_of(parent, outer, change.position[1]):
        raise unknown_target(change, root, (*path[:-1], change.position[1]), len(path) - 1)
    if change.verb == "remove" and path[-1] in outer.required:
        message = f"{'.'.join(path[:-1]) or 'A game'} cannot do without '{path[-1]}'."
        raise spec_error("cannot-remove", message, change.place, "Replace it instead.")
    return trail


def rewritten(root: Mapping, path: RulePath, edit: Callable[[Node], Node]) -> Mapping:
    """The root with the rule at `path`, in its long form, passed through `edit`."""

    def descend(node: Node, shape: Shape, rest: RulePath) -> Node:
        node = paths.opened(node, shape)
        if not rest:
            return edit(node)
        inner = paths.shape_inside(node, shape, rest[0])
        assert inner
        if isinstance(node, Sequence):
            chosen = paths.parts_of(node, shape)[rest[0]]
            return each_item(node, lambda item: [descend(item, inner, rest[1:]) if item is chosen else item])
        assert isinstance(node, Mapping)
        empty = Mapping({}, {}, node.place) if inner.is_mapping else Sequence((), node.place)
        name = paths.key_for(node, shape, rest[0])
        key = node.keys.get(name) or Scalar(name, node.place)
        return node.having(key, descend(node.get(name) or empty, inner, rest[1:]))

    result = descend(root, shape_of("game"), path)
    assert isinstance(result, Mapping)
    return result


def each_item(node: Sequence, becomes: Callable[[Node], list[Node]]) -> Sequence:
    """A list with each entry swapped for any number of others, inside each `repeat` of a flow too."""
    items: list[Node] = []
    for item in node.items:
        new = becomes(item)
        if new == [item] and isinstance(item, Mapping) and (inner := paths.inner_flow(item)):
            inner = each_item(inner, becomes)
            new = [item.having(item.keys["repeat"], inner)] if inner.items else []
        items += new
    return Sequence(tuple(items), node.place)


def _in_mapping(parent: Mapping, shape: Shape, change: Amendment, value: Node | None) -> Mapping:
    written = paths.key_for(parent, shape, change.path[-1])
    key = change.key if "(" in change.key.text or "(" not in written else parent.keys[written]
    if value and key.text == written and not change.position:
        return parent.having(parent.keys[written] if change.verb == "amend" else key, value)
    if value and change.verb == "add" and not change.position:
        return parent.having(key, value)
    side, name = change.position or ("", change.path[-1])
    index = list(parent.entries).index(paths.key_for(parent, shape, name)) + (side == "after")
    pairs = parent.pairs()
    pairs[index : index + (not side)] = [(key, value)] if value else []
    return Mapping.of(pairs, parent.place)


def _in_list(parent: Sequence, shape: Shape, change: Amendment, value: Node | None) -> Sequence:
    if isinstance(value, Scalar) and not value.text and change.verb == "add":
        value = change.key
    new: list[Node] = []
    if value:
        listed = value if isinstance(value, Sequence) else Sequence((value,), value.place)
        checked = check(listed, shape, f"'{'.'.join(change.path[:-1])}'")
        assert isinstance(checked, Sequence)
        new = list(checked.items)
    if change.verb == "add" and not change.position:
        return Sequence((*parent.items, *new), parent.place)
    side, name = change.position or ("", change.path[-1])

    def becomes(item: Node) -> list[Node]:
        if paths.item_name(item, shape) != name:
            return [item]
        return {"before": [*new, item], "after": [item, *new], "": new}[side]

    return each_item(parent, becomes)
