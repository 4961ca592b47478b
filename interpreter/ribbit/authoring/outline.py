"""A game's rules one by one, each with the changes that a variant could make to it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ribbit.authoring import patches
from ribbit.authoring.patches import Data, Edited
from ribbit.phrases import capital
from ribbit.source import paths
from ribbit.source.nodes import Mapping, Node, Scalar, pairs_of
from ribbit.source.schema import Shape, bare, shape_of
from ribbit.syntax import fields

_NEW = "my-rule"
_STEP = 'say "Write here what happens"\n'
_CONDITION: Data = {"that": "true", "else": "the house rule forbids it"}
# Each section's title, what one of its rules is called, and a new one that does no harm.
_SECTIONS: dict[str, tuple[str, str, Data | None]] = {
    "phases": ("Order of play", "phase", {"by": "players", "do": _STEP}),
    "actions": ("Moves", "move", {"text": "Say here what this move is.", "do": _STEP}),
    "endings": ("End of the game", "ending", {"when": "false", "winner": "players"}),
    "define": ("Terms", "term", "true"),
    "steps": ("Named steps", "named step", _STEP),
    "tracks": ("Tracks", "track", None),
    "pieces": ("Pieces", "piece", None),
    "cards": ("Cards", "kind of card", None),
    "zones": ("Zones", "zone", {"each": "player", "seen_by": "all"}),
    "counters": ("Counters", "counter", {"each": "player", "range": "0..9"}),
    "markers": ("Markers", "marker", {"each": "player", "holds": "flag"}),
    "dice": ("Dice", "die", {"sides": "6"}),
    "invariants": ("Always true", "invariant", "true"),
    "goals": ("Can be reached", "goal", "true"),
}
_USED_BY_NAME = ("zones", "counters", "markers", "dice")  # so a new one's name is the first thing to type
_WHOLE_GAME = {
    "players": "How many may play.",
    "flow": "The phases, in order.",
    "score": "Each player's score.",
}
_GROUPS = {"do": "step", "then": "last step", "require": "condition", "order": "order by"}


@dataclass(frozen=True)
class Patch:
    """Something to write in a variant."""

    label: str
    verb: str  # add, replace or remove
    path: str  # that of a new rule holds `_NEW`
    value: Data = ""

    def applied(self, text: str) -> Edited:
        """A rule that is being replaced already is only pointed at."""
        if self.verb == "remove":
            return patches.listed(text, "remove", self.path)
        if self.verb == "replace" and patches.has(text, ["replace", self.path]):
            return patches.found(text, ["replace", self.path])
        names = (_NEW if number == 1 else f"{_NEW}{number}" for number in itertools.count(1))
        name = next(name for name in names if f".{name}:" not in text and f".{name} " not in text)
        keys = [self.verb, self.path.replace(f".{_NEW}", f".{name}")]
        edited = patches.put(text, keys, self.value)
        if self.verb == "add" and self.path.partition(".")[0] in _USED_BY_NAME:
            start = edited.text.rindex(f".{name}:", 0, edited.start) + 1
            return Edited(edited.text, start, start + len(name))
        first = next((key for key in ("that", "when", "do") if patches.has(edited.text, [*keys, key])), None)
        return patches.found(edited.text, [*keys, first]) if first and self.verb == "add" else edited


@dataclass(frozen=True)
class OutlineEntry:
    path: str
    title: str
    text: str = ""
    ruling: str = ""
    source: str = ""  # as it is written, unless it has parts
    line: int = 0
    file: str = ""
    patches: tuple[Patch, ...] = ()
    parts: tuple[OutlineEntry, ...] = ()

    def walk(self) -> Iterator[OutlineEntry]:
        yield self
        for part in self.parts:
            yield from part.walk()


@dataclass(frozen=True)
class OptionControl:
    name: str
    text: str
    value: Data
    range: str
    choices: tuple[str, ...]


def options_of(root: Mapping) -> tuple[OptionControl, ...]:
    return tuple(
        OptionControl(
            key.text,
            fields.text(rule, "text") or fields.text(rule, "ruling"),
            patches.data_of(rule.entries["default"]),
            fields.text(rule, "range"),
            tuple(each.text for each in fields.scalars(rule.get("choices"))),
        )
        for key, rule in pairs_of(root, "options")
        if isinstance(rule, Mapping)
    )


def outline(root: Mapping) -> tuple[OutlineEntry, ...]:
    """A rule for each section, whose parts are its rules."""
    game, sections = shape_of("game"), []
    whole = [
        _leaf(name, root.keys[name], root.entries[name], game.fields[name], text, required=True)
        for name, text in _WHOLE_GAME.items()
        if name in root.entries
    ]
    sections.append(OutlineEntry("", "The game", fields.text(root, "text"), parts=tuple(whole)))
    others = (name for name, shape in game.fields.items() if shape.values and shape.values.fields)
    for name in dict.fromkeys([*_SECTIONS, *others]):
        title, noun, new = _SECTIONS.get(name, (capital(name), name, None))
        shape = game.fields[name].values
        if shape and name not in ("options", "examples", "display") and (new or pairs_of(root, name)):
            rules = tuple(_rule(name, key, node, shape) for key, node in pairs_of(root, name))
            in_order = name in ("actions", "phases")  # there a new rule needs a place, to be used at all
            adding = [Patch(f"Add {_a(noun)}", "add", f"{name}.{_NEW}", new)] if new and not in_order else []
            sections.append(OutlineEntry(name, title, patches=tuple(adding), parts=rules))
    return tuple(sections)


def _a(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def _leaf(
    path: str, key: Scalar, node: Node, shape: Shape, text: str = "", required: bool = False
) -> OutlineEntry:
    """A rule that is changed as a whole. One that has a text of its own keeps it."""
    ruling, changed = fields.text(node, "ruling"), path
    text = fields.text(node, "text") or text
    if shape.short in shape.fields and isinstance(node, Mapping):
        node, changed = node.entries[shape.short], f"{path}.{shape.short}"
    data = patches.data_of(node, shape.holds == "steps")
    changes = [Patch("Change this rule", "replace", changed, data)]
    changes += [] if required else [Patch("Remove", "remove", path)]
    source = data.strip("\n") if isinstance(data, str) else patches.written(data)
    return OutlineEntry(path, key.text, text, ruling, source, key.place.line, key.place.file, tuple(changes))


def _rule(section: str, key: Scalar, node: Node, shape: Shape) -> OutlineEntry:
    path = f"{section}.{bare(key.text)}"
    if shape.short or not isinstance(node, Mapping):
        return _leaf(path, key, node, shape)
    parts: list[OutlineEntry] = []
    for name, value in node.pairs():
        inner = shape.fields[name.text]
        if name.text in _GROUPS and inner.values:
            parts += _group(f"{path}.{name.text}", name, value, inner)
        elif name.text not in ("text", "ruling"):
            parts.append(
                _leaf(f"{path}.{name.text}", name, value, inner, required=name.text in shape.required)
            )
    changes = []
    if section == "actions":
        changes.append(Patch("Add a condition", "add", f"{path}.require.{_NEW}", _CONDITION))
    if section in ("actions", "phases"):
        _, noun, new = _SECTIONS[section]
        if "do" not in node.entries:
            changes.append(Patch("Add a step", "add", f"{path}.do.{_NEW}", _STEP))
        changes.append(Patch(f"Add a {noun} after", "add", f"{section}.{_NEW} after {key.text}", new or ""))
    changes.append(Patch("Remove", "remove", path))
    texts = fields.text(node, "text"), fields.text(node, "ruling")
    return OutlineEntry(
        path, key.text, *texts, "", key.place.line, key.place.file, tuple(changes), tuple(parts)
    )


def _group(path: str, key: Scalar, node: Node, shape: Shape) -> Iterator[OutlineEntry]:
    """Named steps, conditions or tie-breaks."""
    opened, word = paths.opened(node, shape), _GROUPS[key.text]
    assert shape.values and isinstance(opened, Mapping)
    new = _CONDITION if key.text == "require" else "0" if key.text == "order" else _STEP
    for name, value in opened.pairs():
        rule = _leaf(f"{path}.{name.text}", name, value, shape.values)
        sides = ("before", "after") if new is _STEP else ("after",)
        more = (Patch(f"Add {side}", "add", f"{path}.{_NEW} {side} {name.text}", new) for side in sides)
        title = word if opened is not node else f"{word} {name.text}"
        yield replace(rule, title=title, patches=(*rule.patches, *more))
