"""What a variant asks for, as single changes to single rules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ribbit.errors import Place, SpecError, nearest, spec_error
from ribbit.source import paths
from ribbit.source.documents import Document
from ribbit.source.nodes import Mapping, Node, Scalar, Sequence, pairs_of, scalars_of
from ribbit.source.paths import RulePath
from ribbit.source.schema import Shape, bare, shape_of
from ribbit.source.shape import check


@dataclass(frozen=True)
class Amendment:
    variant: Document
    verb: str  # add, replace, amend or remove
    path: RulePath
    key: Scalar  # the path's last word as written, with any parameters; its place is the change's
    value: Node | None = None
    position: tuple[str, str] | None = None  # before or after, and a name

    @property
    def place(self) -> Place:
        return self.key.place

    @property
    def target(self) -> str:
        return ".".join(self.path)

    def inside(self, key: Scalar, value: Node, position: tuple[str, str] | None) -> Amendment:
        return replace(self, path=(*self.path, bare(key.text)), key=key, value=value, position=position)


def requested(variant: Document, parts: list[Document]) -> Iterator[Amendment]:
    """A variant's parts, then its changes in written order, then its option defaults and examples."""
    for part in parts:
        for title, section in part.sections():
            yield Amendment(variant, "add", (title.text,), title, section)
    for verb in variant.body.entries:
        if verb == "remove":
            yield from (_parsed(variant, verb, path, None) for path in scalars_of(variant.body, verb))
        elif verb in ("add", "replace", "amend"):
            for path, value in pairs_of(variant.body, verb):
                yield from _unnested(variant, verb, path, value)
    for name, value in pairs_of(variant.body, "set"):
        yield Amendment(
            variant, "replace", ("options", name.text, "default"), Scalar("default", name.place), value
        )
    for name, value in pairs_of(variant.body, "examples"):
        yield Amendment(variant, "add", ("examples", name.text), name, value)


def _unnested(variant: Document, verb: str, path: Scalar, value: Node) -> Iterator[Amendment]:
    """A section's entries may be nested under its name, as in a game's file. So may any part to amend."""
    section = shape_of("game").fields.get(path.text)
    if isinstance(value, Mapping) and value.entries and (verb == "amend" or (section and section.values)):
        for key, inner in value.pairs():
            yield from _unnested(variant, verb, Scalar(f"{path.text}.{key.text}", key.place), inner)
    else:
        yield _parsed(variant, verb, path, value)


def _parsed(variant: Document, verb: str, written: Scalar, value: Node | None) -> Amendment:
    words, position = paths.split(written.text)
    if position and verb != "add":
        fix = "To move a rule, remove it and add it again."
        raise spec_error("bad-path", f"Only 'add' can say '{position[0]}'.", written.place, fix)
    if not all(words) or words[0] in ("ribbit", "include"):
        fix = "A path is names with dots between them, such as actions.play.do."
        raise spec_error("bad-path", f"'{written.text[:80]}' is not the path of a rule.", written.place, fix)
    return Amendment(
        variant, verb, tuple(map(bare, words)), Scalar(words[-1], written.place), value, position
    )


def single(change: Amendment, root: Mapping) -> Iterator[Amendment]:
    """An addition of several entries, or of one that belongs in several lists, one entry at a time."""
    trail = paths.trail(root, change.path)
    if change.verb != "add" or len(trail) <= len(change.path):
        yield change
        return
    (_, outer), (node, shape) = trail[-2:]
    assert change.value
    entries: list[tuple[Scalar, Node]] | None = None
    if node or outer.fields:
        if isinstance(node, Sequence) or (shape.items and not shape.holds and not node):
            value = check(_as_list(change.value), shape, f"'{change.target}'")
            if isinstance(value, Sequence):
                entries = [(Scalar(paths.item_name(item, shape), item.place), item) for item in value.items]
        elif shape.values and isinstance(change.value, Mapping):
            entries = change.value.pairs()
        elif shape.values and shape.short and node:  # steps with no name take the variant's
            entries = [(Scalar(change.variant.name, change.place), change.value)]
    if entries is None:
        yield change
        yield from _uses(change, root)
        return
    position = change.position
    for key, entry in entries:
        inner = change.inside(key, entry, position)
        yield inner
        yield from _uses(inner, root)
        position = position and ("after", inner.path[-1])


def _as_list(value: Node) -> Node:
    return Sequence((value,), value.place) if isinstance(value, Scalar) else value


def _uses(change: Amendment, root: Mapping) -> Iterator[Amendment]:
    """A new action or phase, put next to an old one, joins every list that the old one is in."""
    if len(change.path) != 2 or change.path[0] not in ("actions", "phases") or not change.position:
        return
    section, name = change.path
    for path, node in lists_of(root, section):
        if change.position[1] in paths.parts_of(node, Shape()):
            yield replace(change, path=(*path, name), value=Scalar(name, change.place))


def lists_of(root: Mapping, section: str) -> Iterator[tuple[RulePath, Sequence]]:
    """The lists that name actions, phases or endings."""
    if section == "phases" and isinstance(flow := root.get("flow"), Sequence):
        yield ("flow",), flow
    home, key = ("endings", "beats") if section == "endings" else ("phases", section)
    for name, rule in pairs_of(root, home):
        if isinstance(rule, Mapping) and isinstance(listed := rule.get(key), Sequence):
            yield (home, name.text, key), listed


def unknown_target(change: Amendment, root: Mapping, path: RulePath, depth: int) -> SpecError:
    """The error for a path whose word at `depth` names nothing."""
    node, shape = paths.trail(root, path[:depth])[-1]
    known, name = list(paths.parts_of(node, shape)), path[depth]
    above = "".join(f"{word}." for word in path[:depth])
    if name in shape.fields and depth == len(path) - 1 and change.verb != "remove":
        fix = "To give it one, use 'add'."
    else:
        elsewhere = (each for each in paths.all_paths(root, shape_of("game")) if each[-1] == path[-1])
        found = next((".".join(each) for each in elsewhere if each[0] not in ("examples", "display")), "")
        listed = f"It has {', '.join(known[:20])}." if known else "It has no named parts."
        fix = nearest(name, [*known, *shape.fields], f"Did you mean '{found}'?" if found else listed)
        if name in shape.fields:
            fix = listed
    message = f"There is no '{name[:60]}' in {above[:-1] or 'the game'}."
    return spec_error("unknown-target", message, change.place, fix)
