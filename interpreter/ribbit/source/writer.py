"""A document back to YAML, and the fingerprint of its rules."""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any

import yaml

from ribbit.errors import plain
from ribbit.source.nodes import Mapping, Node, Scalar, Sequence
from ribbit.source.schema import Shape, shape_of

_WIDTH = 110
_TAG = "!"  # never written
_NOT_RULES = {"game", "text", "ruling", "credits", "else", "examples", "measures", "display", "shared_win"}
_TOKEN = re.compile(r'"[^"\n]*"|#.*|\w+(?:-[^\W\d]\w*)*|\.\.|[=!<>]=|\S')


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        """Every scalar is text, so none needs quotes to keep it from being a number."""
        return "merge" if value == "<<" and implicit[0] else _TAG


def write_spec(root: Mapping) -> str:
    """The document as one YAML file, which loads and plays the same."""
    order = list(shape_of("game").fields)
    blocks = []
    for key, value in sorted(root.pairs(), key=lambda pair: order.index(pair[0].text)):
        entry = yaml.MappingNode(_TAG, [(_yaml(key, 0), _yaml(value, 0))], flow_style=False)
        text = yaml.serialize(entry, Dumper=_Dumper, width=_WIDTH, allow_unicode=True).removesuffix("...\n")
        blocks.append(text if order.index(key.text) <= order.index("players") else f"\n{text}")
    return plain("".join(blocks))  # its escapes are also YAML's, and fall inside double quotes


def _yaml(node: Node, depth: int) -> yaml.Node:
    if isinstance(node, Scalar):
        text = node.text if "\n" in node.text.strip() else node.text.strip()
        if plain(text) != text:
            return yaml.ScalarNode(_TAG, text, style='"')
        return yaml.ScalarNode(_TAG, text, style="|" if "\n" in text else None)
    if isinstance(node, Sequence):
        words = all(isinstance(item, Scalar) and " " not in item.text for item in node.items)
        return yaml.SequenceNode(
            _TAG, [_yaml(item, depth + 1) for item in node.items], flow_style=words or _width(node) < 50
        )
    entries = [(_yaml(key, depth), _yaml(value, depth + 1)) for key, value in node.pairs()]
    return yaml.MappingNode(_TAG, entries, flow_style=depth > 0 and _width(node) < 70)


def _width(node: Node) -> int:
    """Roughly the room that a node takes on one line. Sentences count as too wide for brackets."""
    if isinstance(node, Scalar):
        return _WIDTH if re.search(r"[\n,:\[{]", node.text) else len(node.text) + 2
    if isinstance(node, Sequence):
        return sum(map(_width, node.items))
    return sum(len(key) + 2 + _width(value) for key, value in node.entries.items())


def fingerprint(root: Mapping) -> str:
    """A digest of the rules alone. Texts, examples, measures, display hints and layout do not count."""
    return hashlib.sha256(json.dumps(essence(root, shape_of("game"))).encode()).hexdigest()[:16]


def essence(node: Node, shape: Shape) -> object:
    """What a checked node means, as plain data that is the same however it was written."""
    if isinstance(node, Sequence):
        return [essence(item, shape.items or Shape()) for item in node.items]
    if isinstance(node, Scalar):
        if shape.short:
            return essence(Mapping.of([(Scalar(shape.short, node.place), node)], node.place), shape)
        if shape.holds == "steps":
            return _steps(node.text)
        return node.text.strip() if shape.holds == "word" else _tokens(node.text)
    if shape.values:
        return {_tokens(key): essence(value, shape.values) for key, value in node.entries.items()}
    rules = sorted(shape.fields.keys() & node.entries.keys() - _NOT_RULES)
    meanings = {key: essence(node.entries[key], shape.fields[key]) for key in rules}
    return {key: meaning for key, meaning in meanings.items() if meaning or key == "default"}


def _tokens(text: str) -> str:
    return " ".join('""' if token[0] == '"' else token for token in _TOKEN.findall(text) if token[0] != "#")


def _steps(text: str) -> list[tuple[int, str]]:
    """Each step with how deep it is, whatever the width of an indent."""
    steps: list[tuple[int, str]] = []
    indents: list[int] = []
    for line in text.split("\n"):
        if tokens := _tokens(line):
            indent = len(line) - len(line.lstrip())
            while indents and indents[-1] >= indent:
                indents.pop()
            head, colon, body = tokens.partition(" :")
            steps.append((len(indents), head + colon))
            if body:
                steps.append((len(indents) + 1, body.strip()))
            indents.append(indent)
    return steps
