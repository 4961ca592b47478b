"""Small phrases that the parts of a rules page share."""

from __future__ import annotations

from collections.abc import Iterable

from ribbit.authoring.markdown import code, words
from ribbit.phrases import counted
from ribbit.source.nodes import Mapping, Node, Scalar

RULING = "**Ruling:**"


def in_line(text: str, ruling: str) -> str:
    """A rule's own words, to follow its entry in a list."""
    return f" {words(text)}" * bool(text) + f" {RULING} {words(ruling)}" * bool(ruling)


def in_blocks(text: str, ruling: str) -> list[str]:
    """The same, to stand below a heading."""
    return [*paragraphs(text), *[f"> {RULING} {words(ruling)}"] * bool(ruling)]


def paragraphs(text: str) -> list[str]:
    return [words(paragraph) for paragraph in text.split("\n\n") if paragraph.strip()]


def names(each: Iterable[str], last: str = "and") -> str:
    *first, final = map(code, each)
    return f"{', '.join(first)} {last} {final}" if first else final


def written(node: Node) -> str:
    """A value from the spec, on one line."""
    if isinstance(node, Scalar):
        return node.text.strip()
    if isinstance(node, Mapping):
        return ", ".join(f"{key}: {written(value)}" for key, value in node.entries.items())
    return ", ".join(map(written, node.items))


def player_range(counts: range) -> str:
    if len(counts) > 1:
        return f"{counts[0]} to {counts[-1]} players"
    return counted(counts[0], "player")
