"""Reads the examples out of a Markdown page."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_FENCE = re.compile(r"^( *)(`{3,})(\w*)([^\n]*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    language: str
    title: str
    text: str
    line: int


@dataclass(frozen=True)
class Command:
    line: str
    status: int
    output: str


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for found in _FENCE.finditer(text):
        indent, _, language, rest, body = found.groups()
        title = re.search(r'title="([^"]+)"', rest)
        body = "".join(line.removeprefix(indent) for line in body.splitlines(keepends=True))
        yield Block(language, title[1] if title else "", body, text.count("\n", 0, found.start()) + 1)


def commands(block):
    for part in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]:
        line, _, output = part.replace("\\\n", "").partition("\n")
        line, _, status = line.partition("  # exits ")
        yield Command(line, int(status or 0), output)


def matches(shown, printed):
    """`...` stands for anything. Blanks at the ends of lines do not count."""
    shown, printed = ("\n".join(map(str.rstrip, text.strip("\n").split("\n"))) for text in (shown, printed))
    first, *rest = re.split(r"\s*\.\.\.\s*", shown)
    if not rest:
        return shown == printed
    if not printed.startswith(first):
        return False
    at = len(first)
    for part in rest[:-1]:
        if (at := printed.find(part, at)) < 0:
            return False
        at += len(part)
    return printed[at:].endswith(rest[-1])
