"""A spec's text inside Markdown, where it stays text under both CommonMark and Python-Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ribbit.errors import plain

# The two dialects agree on a backslash only before some characters. The others are written as entities.
_MARKUP = re.compile(
    r"""(?P<entity> [<>|~$^] | &(?=[\#\w]) | :(?=//|[\w+-]+:) | ^[=!?:] )
      | [\\`*\[\]{}\#] | (?<![^\W_])_ | _(?![^\W_]) | ^[-+] | ^\d+[.)] | www\.""",
    re.VERBOSE | re.IGNORECASE,
)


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
