"""Writes a diagram in the format that a file's name asks for: Graphviz's language and pictures, or GraphML.

GraphML is for Gephi, yEd and networkx. It is a stream, since a graph can have millions of edges.
"""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from ribbit.errors import spec_error
from ribbit.exports.diagram import Diagram, Kind, Value, Vertex, xml_text

DRAWING_SECONDS = 120
_LONGEST = 1_000  # characters in a label: Graphviz refuses a string of 16,384 bytes
_LOOKS = {
    Kind.CHOICE: ("box", "#dbeafe"),
    Kind.CHANCE: ("box", "#fef3c7"),
    Kind.AUTOMATIC: ("box", "#f1f5f9"),
    Kind.START: ("oval", "#ffffff"),
    Kind.ENDING: ("box", "#dcfce7"),
    Kind.DEAD_END: ("octagon", "#fecaca"),
    Kind.FAULT: ("octagon", "#fecaca"),
}
_TYPES: dict[type[Value], str] = {str: "string", bool: "boolean", float: "double"}


def write_dot(diagram: Diagram) -> Iterator[str]:
    font = 'fontname="Helvetica,Arial,sans-serif"'
    direction = "LR" if diagram.across else "TB"
    yield "digraph ribbit {\n"
    yield f'  graph [label="{_text(diagram.title)}", labelloc=t, rankdir={direction}, {font}];\n'
    yield f'  node [fontsize=11, color="#475569", {font}];\n'
    yield f'  edge [fontsize=10, color="#64748b", arrowsize=0.7, {font}];\n'
    for index, node in enumerate(diagram.nodes):
        yield f"  {index} [{_look(node)}];\n"
    for edge in diagram.edges:
        yield f'  {edge.source} -> {edge.target} [label="{_text(edge.label)}"];\n'
    yield "}\n"


def _look(node: Vertex) -> str:
    shape, colour = _LOOKS[node.kind]
    style = "filled,rounded" + ",dashed" * node.cut_off + ",bold" * node.first
    ring = ", peripheries=2" * (node.kind is Kind.ENDING)
    return f'label="{_text(*node.lines)}", shape={shape}, style="{style}", fillcolor="{colour}"{ring}'


def _text(*lines: str) -> str:
    """The inside of a quoted string. Graphviz reads backslashes and HTML's entities even there."""
    text = xml_text("\n".join(lines))
    text = text if len(text) <= _LONGEST else text[:_LONGEST] + "..."
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f"{text}\n".replace("\n", "\\l") if "\n" in text else text


def find_graphviz() -> str:
    if found := shutil.which("dot"):
        return found
    message = "Drawing a picture needs Graphviz, and its `dot` program was not found."
    fix = "Install it (`apt install graphviz`, `brew install graphviz`), or write a .dot or .graphml file."
    raise spec_error("no-graphviz", message, None, fix)


def write_svg(diagram: Diagram) -> Iterator[str]:
    command, source = [find_graphviz(), "-Tsvg"], "".join(write_dot(diagram))
    try:
        drawn = subprocess.run(
            command, input=source, capture_output=True, encoding="utf-8", timeout=DRAWING_SECONDS
        )
    except subprocess.TimeoutExpired:
        why = f"it had not finished after {DRAWING_SECONDS} seconds"
    except OSError as error:
        why = str(error.strerror)
    else:
        if drawn.returncode == 0:
            yield drawn.stdout
            return
        why = drawn.stderr.strip().partition("\n")[0] or f"it stopped with status {drawn.returncode}"
    fix = "Draw less, with --depth or --max-states, or write a .dot or .graphml file."
    raise spec_error("cannot-draw", f"Graphviz could not draw this graph: {why}.", None, fix)


def write_graphml(diagram: Diagram) -> Iterator[str]:
    declared: dict[str, Mapping[str, type[Value]]] = {
        "graph": {"name": str},
        "node": {"label": str, "kind": str, "cut_off": bool, **diagram.node_data},
        "edge": {"label": str, **diagram.edge_data},
    }
    keys = {what: {name: f"{what[0]}{n}" for n, name in enumerate(names)} for what, names in declared.items()}

    def data(what: str, values: Mapping[str, Value]) -> str:
        return "".join(
            f'<data key="{keys[what][name]}">{_value(each)}</data>' for name, each in values.items()
        )

    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for what, names in declared.items():
        for name, kind in names.items():
            attribute = f'attr.name={quoteattr(xml_text(name))} attr.type="{_TYPES[kind]}"'
            yield f'<key id="{keys[what][name]}" for="{what}" {attribute}/>\n'
    yield f'<graph edgedefault="directed">{data("graph", {"name": diagram.title})}\n'
    for index, node in enumerate(diagram.nodes):
        values = {"label": node.lines[0], "kind": node.kind.value, "cut_off": node.cut_off, **node.data}
        yield f'<node id="{index}">{data("node", values)}</node>\n'
    for index, edge in enumerate(diagram.edges):
        ends = f'id="t{index}" source="{edge.source}" target="{edge.target}"'
        yield f"<edge {ends}>{data('edge', {'label': edge.label, **edge.data})}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _value(value: Value) -> str:
    return escape(xml_text(value)) if isinstance(value, str) else str(value).lower()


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
