"""Cuts a spec down to the little that shows a disagreement."""

import re
from dataclasses import replace

import yaml

from crosscheck.specs import as_text

# Rules go before the components that they use.
FIRST = [
    "invariants",
    "goals",
    "score",
    "progress",
    "phases",
    "actions",
    "endings",
    "flow",
    "steps",
    "define",
]


def shrink(spec, fails):
    """Keeps every cut after which the spec still `fails`."""
    for simpler in ({"questions": ()}, {"options": {}}, *({"questions": (one,)} for one in spec.questions)):
        if len(str(replace(spec, **simpler))) < len(str(spec)) and fails(replace(spec, **simpler)):
            spec = replace(spec, **simpler)
    rules, size = yaml.load(spec.text, yaml.CSafeLoader), None
    while size != (size := len(as_text(rules))):
        for section in sorted(
            set(rules) - {"ribbit", "game", "players"}, key=lambda key: (key not in FIRST, key)
        ):
            _cut(rules, section, lambda: fails(replace(spec, text=as_text(rules))))
    return replace(spec, text=as_text(rules))


def _cut(parent, key, fails):
    whole, value = parent.copy(), parent[key]
    del parent[key]
    if fails():
        return
    parent.clear()
    parent.update(whole) if isinstance(parent, dict) else parent.extend(whole)
    if isinstance(value, dict | list):
        for inner in reversed(list(value) if isinstance(value, dict) else range(len(value))):
            _cut(value, inner, fails)
    elif isinstance(value, str):
        for simpler in _simpler(value):
            parent[key] = simpler
            if fails():
                return _cut(parent, key, fails)
        parent[key] = value


def _simpler(text):
    lines = text.splitlines(keepends=True)
    indents = [len(line) - len(line.lstrip()) for line in lines]
    for start in range(len(lines) if len(lines) > 1 else 0):
        end = next((n for n in range(start + 1, len(lines)) if indents[n] <= indents[start]), len(lines))
        yield "".join(lines[:start] + lines[end:])
        if end > start + 1:
            yield "".join(lines[:start] + [line[2:] for line in lines[start + 1 : end]] + lines[end:])
    groups, opened = [], []
    for bracket in re.finditer(r"[()]", text):
        if bracket[0] == "(":
            opened.append(bracket.start())
        else:
            groups.append((opened.pop(), bracket.end()))
    groups = [(start, end) for start, end in sorted(groups) if not text[start - 1 : start].isalnum()]
    for start, end in [(0, len(text))] * (len(lines) == 1 and bool(groups)) + groups:
        inner = [text[a:b] for a, b in groups if start <= a and b <= end and b - a < end - start]
        for simpler in ["1", "true", "false", *inner[:4]]:
            yield text[:start] + simpler + text[end:]
