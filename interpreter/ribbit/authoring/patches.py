"""Small changes to a spec's text that leave its comments and layout as they are."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import yaml

from ribbit.errors import Diagnostic, Place, SpecError, spec_error
from ribbit.source import nodes
from ribbit.source.reader import read_text
from ribbit.source.schema import NAME

Data: TypeAlias = (
    "str | list[Data] | dict[str, Data]"  # a text that ends in a line break is written under `|`
)

_GUESS = re.compile(r"Did you mean ['`](.+?)['`]\?")
_SHORT = re.compile(r"\S+|[\w@& -]{1,24}")  # such as a move: a list of these goes in brackets
_QUOTED = re.compile(r"`([^`]+)`|'([^']+)'")


@dataclass(frozen=True)
class Edited:
    text: str
    start: int  # of the part to show, or to select
    end: int


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        """Every scalar is text, so none needs quotes to keep it from being a number."""
        return "!"


def data_of(node: nodes.Node, steps: bool = False) -> Data:
    if isinstance(node, nodes.Scalar):
        return node.text.strip("\n") + "\n" * (steps or "\n" in node.text.strip())
    if isinstance(node, nodes.Sequence):
        return [data_of(item) for item in node.items]
    return {key: data_of(value, steps) for key, value in node.entries.items()}


def written(data: Data, flow: bool = False) -> str:
    def node(each: Data) -> yaml.Node:
        if isinstance(each, str):
            return yaml.ScalarNode("!", each, style="|" if "\n" in each else None)
        if isinstance(each, list):
            words = all(isinstance(item, str) and _SHORT.fullmatch(item) for item in each)
            return yaml.SequenceNode("!", list(map(node, each)), flow_style=flow or words)
        return yaml.MappingNode(
            "!", [(node(key), node(value)) for key, value in each.items()], flow_style=flow
        )

    text: str = yaml.serialize(node(data), Dumper=_Dumper, width=sys.maxsize >> 32, allow_unicode=True)
    return text.removesuffix("...\n").rstrip("\n")


def has(text: str, keys: Sequence[str]) -> bool:
    return len(_trail(text, keys)) == len(keys) + 1


def found(text: str, keys: Sequence[str]) -> Edited:
    """Where as much of this path as there is has been written."""
    return Edited(text, *_span(text, _trail(text, keys)[-1][1]))


def put(text: str, keys: Sequence[str], value: Data) -> Edited:
    """The text with a value at this path of keys. What was there gives way; what is missing is made."""
    trail = _trail(text, keys)
    (key, node), missing = trail[-1], keys[len(trail) - 1 :]
    for name in reversed(missing):
        value = {name: value}
    if missing and isinstance(node, yaml.MappingNode):
        return found(_extended(text, node, value, apart=key is None), keys)
    assert key
    start, end = _offset(text, key.start_mark), _span(text, node)[1]
    flow = bool(trail[-2][1].flow_style)
    entry = written({key.value: value}, flow)
    entry = entry[1:-1] if flow else entry.replace("\n", "\n" + " " * key.start_mark.column)
    return found(text[:start] + entry + text[end:], keys)


def listed(text: str, key: str, item: str) -> Edited:
    """The text with one more item in a list at its top level, unless that has it."""
    _, node = _trail(text, [key])[-1]
    if not has(text, [key]) or not isinstance(node, yaml.SequenceNode):
        before = [node.value] if isinstance(node, yaml.ScalarNode) and node.value not in ("", item) else []
        return put(text, [key], [*before, item])
    return found(
        text if item in (each.value for each in node.value) else _extended(text, node, [item]), [key]
    )


def guess(diagnostic: Diagnostic) -> str:
    """What its "Did you mean" offers."""
    offered = _GUESS.search(diagnostic.fix)
    return offered[1] if offered else ""


def mended(text: str, diagnostic: Diagnostic, place: Place) -> Edited | None:
    """The text with a diagnostic's guess in place of the word that it quotes."""
    lines, meant = text.split("\n"), guess(diagnostic)
    if not meant or place.line > len(lines):
        return None
    line, column = lines[place.line - 1], place.column - 1
    quoted = [re.escape(each[1] or each[2]) for each in _QUOTED.finditer(diagnostic.message)]
    patterns = [rf"(?<![\w-]){each}(?![\w-])" for each in reversed(quoted) if each != re.escape(meant)]
    if diagnostic.code == "unknown-target" and "." in meant:
        patterns = [rf"{NAME}(\.{NAME})*"]
    matches = (match for pattern in patterns for match in re.finditer(pattern, line) if match.end() > column)
    if not (wrong := min(matches, key=lambda match: match.start(), default=None)):
        return None
    start = sum(len(each) + 1 for each in lines[: place.line - 1]) + wrong.start()
    return Edited(
        text[:start] + meant + text[start + len(wrong[0]) :], start + len(meant), start + len(meant)
    )


def _trail(text: str, keys: Sequence[str]) -> list[tuple[Any, Any]]:
    """The root, and each key and value along a path as far as it goes."""
    try:
        read_text(text, "")  # which holds it to the limits
        root = yaml.compose(text, yaml.CBaseLoader)
    except (yaml.YAMLError, SpecError):
        root = None
    if not isinstance(root, yaml.MappingNode):
        message = "Nothing can be added while the text cannot be read."
        raise spec_error("bad-yaml", message, None, "Mend the marked line first.")
    trail: list[tuple[Any, Any]] = [(None, root)]
    for name in keys:
        pairs = trail[-1][1].value if isinstance(trail[-1][1], yaml.MappingNode) else ()
        if not (pair := next((pair for pair in pairs if pair[0].value == name), None)):
            break
        trail.append(pair)
    return trail


def _offset(text: str, mark: Any) -> int:
    return min(int(mark.index), len(text))


def _span(text: str, node: Any) -> tuple[int, int]:
    """Without the comments and empty lines that follow. Of a text under `|`, the text alone."""
    start, last = _offset(text, node.start_mark), node
    while not isinstance(last, yaml.ScalarNode) and not last.flow_style:
        inner = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
        if inner.start_mark.index <= last.start_mark.index:  # an alias, which has the marks of its anchor
            break
        last = inner
    end = len(text[: _offset(text, last.end_mark)].rstrip())
    if body := re.compile(r"[|>].*\n\s*").match(text, start, end):
        start = body.end()
    return min(start, end), end


def _extended(text: str, node: Any, more: Data, apart: bool = False) -> str:
    """With the entries of `more` after a mapping's or a list's own."""
    end = _span(text, node)[1]
    if node.flow_style:
        if not node.value:
            return text[: end - 1] + written(more, flow=True)[1:-1] + text[end - 1 :]
        last = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        end = _span(text, last)[1]
        return f"{text[:end]}, {written(more, flow=True)[1:-1]}{text[end:]}"
    end = len(text.rstrip()) if apart else f"{text}\n".index("\n", end)
    entry = f"- {written(more, flow=True)[1:-1]}" if isinstance(more, list) else written(more)
    lines = "".join(f"\n{' ' * node.start_mark.column}{line}".rstrip(" ") for line in entry.split("\n"))
    return text[:end] + "\n" * apart + lines + (text[end:] or "\n")
