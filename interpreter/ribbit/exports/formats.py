"""Which format a file's name asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ribbit.errors import spec_error
from ribbit.exports.diagram import Diagram
from ribbit.exports.dot import find_graphviz, write_dot, write_svg
from ribbit.exports.graphml import write_graphml


@dataclass(frozen=True)
class Format:
    write: Callable[[Diagram], Iterator[str]]
    states: int  # how many to write where no limit is given, so that a vast game does not fill the disk


_DOT = Format(write_dot, 500_000)
_FORMATS = {
    ".svg": Format(write_svg, 100),
    ".graphml": Format(write_graphml, 500_000),
    ".dot": _DOT,
    ".gv": _DOT,
}


def format_of(path: Path) -> Format:
    """Ask before a search, so that nobody waits for a file that cannot be made."""
    found = _FORMATS.get(path.suffix.lower())
    if found is None:
        message = f"The name {path} does not end in a format that Ribbit writes."
        raise spec_error("unknown-format", message, None, f"End it in one of {', '.join(_FORMATS)}.")
    if found.write is write_svg:
        find_graphviz()
    return found
