"""GraphML, for Gephi, yEd and networkx. It is a stream, since a graph can have millions of edges."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape, quoteattr

from ribbit.exports.diagram import Diagram, Value, xml_text

_TYPES: dict[type[Value], str] = {str: "string", bool: "boolean", float: "double"}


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
