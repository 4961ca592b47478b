"""Applies variants to a game, and keeps its examples and lists of names true."""

from __future__ import annotations

from functools import partial

from ribbit import limits
from ribbit.errors import nearest, spec_error
from ribbit.source import paths
from ribbit.source.changes import Amendment, lists_of, requested, single
from ribbit.source.documents import Document
from ribbit.source.edits import applied, each_item, rewritten
from ribbit.source.nodes import Mapping, Node, Scalar, Sequence, pairs_of, scalars_of
from ribbit.source.schema import bare, shape_of
from ribbit.source.shape import check
from ribbit.source.stacking import Variants, in_order, is_made_already

Defaults = dict[str, Node]


class Merger:
    def __init__(self, game: Mapping, bases: Variants) -> None:
        self.root = game
        self.bases = bases
        self.overridden = in_order(bases)
        self.made: list[Amendment] = []
        self.first_defaults = _defaults(game)
        self.set_defaults: dict[Document, Defaults] = {}

    def apply(self, variant: Document, parts: list[Document]) -> None:
        unrelated = [change for change in self.made if change.variant not in self.overridden[variant]]
        before, start = _defaults(self.root), len(self.made)
        for request in requested(variant, parts):
            for change in single(request, self.root):
                if len(self.made) >= limits.CHANGES:
                    message = f"The variants in use may make at most {limits.CHANGES:,} changes."
                    raise spec_error("too-many-changes", message, change.place)
                if not is_made_already(change, unrelated, self.root):
                    self.root = applied(change, self.root)
                self.made.append(change)
        after = _defaults(self.root)
        touched = {change.path[1:2] for change in self.made[start:] if change.path[0] == "options"}
        self.set_defaults[variant] = {
            name: value
            for name, value in after.items()
            if value is not before.get(name) or (name,) in touched
        }
        self.first_defaults = after | self.first_defaults

    def finish(self) -> Mapping:
        """Done last, so that none of it depends on which variant came first."""
        for change in self.made:
            if change.verb == "remove" and len(change.path) == 2:
                self.forget(*change.path)
        self.retire()
        self.pin_options()
        checked = check(self.root, shape_of("game"), "a game")
        assert isinstance(checked, Mapping)
        return checked

    def forget(self, section: str, name: str) -> None:
        """A removed thing leaves the lists that named it, and takes its display hint along."""
        if section in ("examples", "display", "flow") or paths.trail(self.root, (section, name))[-1][0]:
            return
        if section in ("actions", "phases", "endings"):
            for path, listed in lists_of(self.root, section):
                if name in paths.parts_of(listed, shape_of("flow")):
                    self.root = rewritten(self.root, path, partial(_without, {name}))
        if pairs_of(self.root, "display"):
            self.root = rewritten(self.root, ("display",), partial(_without, {name}))

    def retire(self) -> None:
        known = {key.text for key, _ in pairs_of(self.root, "examples")}
        known |= {change.path[1] for change in self.made if change.path[0] == "examples" and change.path[1:]}
        in_use = {variant.name for variant in self.bases}
        retired = set()
        for variant in self.overridden:
            for written in scalars_of(variant.body, "retire"):
                owner, _, name = written.text.rpartition("/")
                if owner and owner not in in_use:
                    continue
                if name not in known:
                    fix = nearest(name, known, "For an example of another variant, write VARIANT/EXAMPLE.")
                    raise spec_error("unknown-target", f"There is no example '{name}'.", written.place, fix)
                retired.add(name)
        if retired:
            self.root = rewritten(self.root, ("examples",), partial(_without, retired))

    def pin_options(self) -> None:
        """An example runs with the option defaults of the file that holds it."""
        final = _defaults(self.root)
        owners = {c.path[1]: c.variant for c in self.made if len(c.path) == 2 and c.path[0] == "examples"}
        pins: dict[Document | None, list[tuple[Scalar, Node]]] = {}
        for owner in (None, *self.overridden):
            seen = dict(self.first_defaults)
            for variant, defaults in self.set_defaults.items():
                if owner and (variant is owner or variant in self.bases[owner]):
                    seen |= defaults
            pins[owner] = [(Scalar(n, seen[n].place), seen[n]) for n in final if seen[n] is not final[n]]
        examples: list[tuple[Scalar, Node]] = []
        for key, example in pairs_of(self.root, "examples"):
            if pinned := pins[owners.get(key.text)]:
                assert isinstance(example, Mapping)
                options = Mapping.of([*pinned, *pairs_of(example, "options")], example.place)
                example = example.having(Scalar("options", example.place), options)
            examples.append((key, example))
        if examples:
            self.root = rewritten(self.root, ("examples",), lambda old: Mapping.of(examples, old.place))


def _defaults(root: Mapping) -> Defaults:
    options = pairs_of(root, "options")
    return {key.text: rule.entries["default"] for key, rule in options if isinstance(rule, Mapping)}


def _without(names: set[str], node: Node) -> Node:
    if isinstance(node, Sequence):
        return each_item(node, lambda item: [] if isinstance(item, Scalar) and item.text in names else [item])
    assert isinstance(node, Mapping)
    return Mapping.of((pair for pair in node.pairs() if bare(pair[0].text) not in names), node.place)
