"""Graphviz's language, and the pictures that Graphviz draws from it."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Iterator

from ribbit.errors import spec_error
from ribbit.exports.diagram import Diagram, Kind, Vertex, xml_text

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
