"""The phrases of a rules page, in Markdown.

A spec's text stays text there, under both CommonMark and Python-Markdown.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ribbit.errors import plain
from ribbit.phrases import counted
from ribbit.source.nodes import Mapping, Node, Scalar

# The two dialects agree on a backslash only before some characters. The others are written as entities.
_MARKUP = re.compile(
    r"""(?P<entity> [<>|~$^] | &(?=[\#\w]) | :(?=//|[\w+-]+:) | ^[=!?:] )
      | [\\`*\[\]{}\#] | (?<![^\W_])_ | _(?![^\W_]) | ^[-+] | ^\d+[.)] | www\.""",
    re.VERBOSE | re.IGNORECASE,
)
RULING = "**Ruling:**"


def words(text: str) -> str:
    """Running text, on one line."""

    def escaped(found: re.Match[str]) -> str:
        return f"&#{ord(found[0])};" if found["entity"] else f"{found[0][:-1]}\\{found[0][-1]}"

    return _MARKUP.sub(escaped, _one_line(text))


def code(text: str) -> str:
    text = _one_line(text)
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text or text.endswith("\\") or not text else f"`{text}`"


def block(text: str) -> str:
    text = plain(text).strip("\n")
    fence = _fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Cells are plain text: the dialects disagree about a bar inside code in a table."""
    lines = [[*map(words, headings)], ["---"] * len(headings), *([*map(words, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _one_line(text: str) -> str:
    return plain(" ".join(text.split()))


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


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
