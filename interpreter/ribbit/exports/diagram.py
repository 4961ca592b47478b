"""What every format is written from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum

from ribbit.errors import plain

Value = str | int | float


class Kind(Enum):
    """What happens at a node."""

    CHOICE = "choice"
    CHANCE = "chance"
    AUTOMATIC = "automatic"  # a phase with no choice and no chance
    START = "start"  # of the phase diagram
    ENDING = "ending"
    DEAD_END = "dead-end"
    FAULT = "fault"


@dataclass(frozen=True)
class Vertex:
    kind: Kind
    lines: tuple[str, ...]  # of its label
    data: Mapping[str, Value] = field(default_factory=dict)
    first: bool = False
    cut_off: bool = False  # the search did not go on from here


@dataclass(frozen=True)
class Edge:
    source: int  # nodes are numbered from 0, in order
    target: int
    label: str = ""
    data: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class Diagram:
    """A state graph's nodes and edges are made as they are read, and so can be read only once."""

    title: str
    nodes: Iterable[Vertex]
    edges: Iterable[Edge]
    node_data: Mapping[str, type[Value]] = field(default_factory=dict)
    edge_data: Mapping[str, type[Value]] = field(default_factory=dict)
    across: bool = False  # drawn from left to right rather than downwards


def xml_text(text: str) -> str:
    """Without the characters that XML forbids, and that Graphviz would pass on to it."""
    if text.isascii() and text.isprintable():
        return text
    return plain(text).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
