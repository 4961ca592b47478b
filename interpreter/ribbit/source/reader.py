"""YAML text to located nodes. Only the parser's events are used, so nothing is ever constructed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from ribbit import limits
from ribbit.errors import Diagnostic, Place, SpecError, nearest, spec_error
from ribbit.source import mistakes
from ribbit.source.files import file_text, shown, too_large
from ribbit.source.nodes import Mapping, Node, Scalar, Sequence
from ribbit.source.places import Page

_HARMLESS_TAGS = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool", "seq", "map")}
# Spaces that look like any other, and arrive with text pasted from a web page.
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f]")


def read_file(path: Path) -> Node:
    return read_text(file_text(path), shown(path))


def read_text(text: str, name: str) -> Node:
    """The one YAML document in `text`. An empty one is an empty scalar. `name` is for messages."""
    if len(text) > limits.FILE_BYTES:
        raise too_large(name)
    if not yaml.__with_libyaml__:  # its parser in Python reads tabs and question marks another way
        fix = "Run: pip install --force-reinstall --only-binary :all: pyyaml"
        raise spec_error("missing-extra", "PyYAML was installed without its parser, libyaml.", None, fix)
    page = Page(_tidy(text), name)
    mistakes.check_characters(page)
    try:
        return _Builder(page).document()
    except yaml.MarkedYAMLError as error:
        raise SpecError(mistakes.explain(error, page)) from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise spec_error("bad-yaml", "This file cannot be read as YAML.", page.place(0)) from None


def _tidy(text: str) -> str:
    """Even out what an editor does not show, leaving every line and column where it was."""
    text = (
        text.lstrip("\ufeff").rstrip("\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    )
    if not text.isascii():
        text = _ODD_SPACES.sub(" ", unicodedata.normalize("NFC", text))
    return "\n".join(line.rstrip(" \t") for line in text.split("\n"))


@dataclass(frozen=True)
class _Anchored:
    node: Node
    values: int
    characters: int
    height: int


class _Builder:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.events: Iterator[Any] = yaml.parse(page.text, yaml.CBaseLoader)
        self.anchors: dict[str, _Anchored] = {}
        self.problems: list[Diagnostic] = []
        # Totals so far, counted as if each alias were written out.
        self.values = self.characters = self.deepest = 0

    def document(self) -> Node:
        documents = [
            self.node(next(self.events), 0)
            for event in self.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        documents = [node for node in documents if not isinstance(node, Scalar) or node.text]
        if len(documents) > 1:
            message = "A second document begins here, but a file holds only one."
            self.problems.append(
                Diagnostic("several-documents", message, documents[1].place, "Remove the ---.")
            )
        if self.problems:
            raise SpecError(*self.problems[: mistakes.MOST])
        return documents[0] if documents else Scalar("", self.page.place(0))

    def node(self, event: Any, depth: int) -> Node:
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event, depth)
        start = event.start_mark.index
        if event.tag is not None and event.tag not in _HARMLESS_TAGS:
            fix = "For the opposite of a condition, write 'not'. If this is text, put it in quotes."
            message = "A value cannot begin with '!': YAML takes it for a tag, and Ribbit has none."
            raise spec_error("yaml-tag", message, self.page.place(start), fix)
        values, characters, deepest = self.values, self.characters, self.deepest
        self.deepest = depth
        self.count(1, len(getattr(event, "value", "")), depth, start)
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = self.scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = self.sequence(event, depth)
        else:
            node = self.mapping(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = _Anchored(
                node, self.values - values, self.characters - characters, self.deepest - depth
            )
        self.deepest = max(self.deepest, deepest)
        return node

    def count(self, values: int, characters: int, depth: int, index: int) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > limits.NESTING:
            raise SpecError(mistakes.too_deep(self.page.place(index)))
        if self.values > limits.VALUES or self.characters > limits.CHARACTERS:
            message = (
                f"With its aliases written out, this file passes the limit of {limits.VALUES:,} values "
                f"or {limits.CHARACTERS:,} characters."
            )
            raise spec_error("too-many-values", message, self.page.place(index))

    def alias(self, event: Any, depth: int) -> Node:
        known = self.anchors.get(event.anchor)
        if known is None:
            message = f"*{event.anchor} stands for a value marked &{event.anchor}, but none ends before it."
            fix = nearest(event.anchor, self.anchors, "If this is text, put it in quotes.")
            raise spec_error("unknown-anchor", message, self.page.place(event.start_mark.index), fix)
        self.count(known.values, known.characters, depth + known.height, event.start_mark.index)
        return known.node

    def scalar(self, event: Any) -> Scalar:
        end = event.end_mark.index
        if event.style == '"' and re.search("[\ud800-\udfff]", event.value):
            raise SpecError(mistakes.bad_escape(self.page.place(event.start_mark.index)))
        if not event.style and (problem := mistakes.cut_by_comment(self.page, event.value, end)):
            self.problems.append(problem)
        return self.page.scalar(event.value, event.style or "", event.start_mark.index, end)

    def sequence(self, event: Any, depth: int) -> Sequence:
        start, items = event.start_mark.index, []
        while not isinstance(inner := next(self.events), yaml.SequenceEndEvent):
            items.append(self.node(inner, depth + 1))
        written = partial(self.page.verbatim, start, inner.end_mark.index) if event.flow_style else None  # type: ignore[union-attr]
        return Sequence(tuple(items), self.page.place(start), written)

    def mapping(self, event: Any, depth: int) -> Mapping:
        mapping = Mapping({}, {}, self.page.place(event.start_mark.index))
        merged: set[str] = set()
        previous: Node | None = None
        while not isinstance(inner := next(self.events), yaml.MappingEndEvent):
            key = self.node(inner, depth + 1)
            value = self.node(next(self.events), depth + 1)
            if not isinstance(key, Scalar):
                self.problems.append(mistakes.not_a_key(key.place))
            elif event.flow_style and (
                split := mistakes.split_key(self.page, key, inner.end_mark.index, previous)
            ):
                self.problems.append(split)
            elif re.match(r"[\w-]+ *[\[{]", key.text) and not getattr(inner, "style", None):
                self.problems.append(mistakes.missing_colon(key.place))
            elif key.text == "<<" and not getattr(inner, "style", None):
                self.merge(mapping, merged, value)
            elif key.text in mapping.keys and key.text not in merged:
                self.problems.append(duplicate(key.text, key.place, mapping.keys[key.text].place))
            else:
                merged.discard(key.text)
                mapping.keys[key.text], mapping.entries[key.text] = key, value
            previous = value
        return mapping

    def merge(self, mapping: Mapping, merged: set[str], value: Node) -> None:
        for source in value.items if isinstance(value, Sequence) else [value]:
            if not isinstance(source, Mapping):
                message = "'<<' copies the entries of a mapping, but this is not one."
                self.problems.append(Diagnostic("bad-merge", message, source.place, "Write <<: *name."))
                continue
            for key, inner in source.pairs():
                if key.text not in mapping.keys:
                    merged.add(key.text)
                    mapping.keys[key.text], mapping.entries[key.text] = key, inner


def duplicate(name: str, place: Place, first: Place) -> Diagnostic:
    fix = "Keep one of the two, join them, or rename one."
    return Diagnostic(
        "duplicate-key", f"'{name}' is given twice.", place, fix, (("it is first given here", first),)
    )
