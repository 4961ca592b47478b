"""Checks a document against its shape, and evens out the ways of writing one thing."""

from __future__ import annotations

import re
from itertools import pairwise

from ribbit.errors import Diagnostic, Place, SpecError, nearest, spec_error
from ribbit.source import mistakes
from ribbit.source.nodes import Mapping, Node, Scalar, Sequence, text_of
from ribbit.source.reader import duplicate
from ribbit.source.schema import NAME, Shape, bare, is_name, shape_of

_SIGNATURE = re.compile(rf"{NAME} *(\( *{NAME}( *, *{NAME})* *\))?")
_CALLED = {
    "expression": "an expression",
    "steps": "steps",
    "choice": "a choice such as 'card in my.hand'",
    "name": "a name",
    "word": "a single value",
    "text": "text",
}
_NAMES = "A name is one word of letters, digits and _, with hyphens only before letters: top_card, last-left."


def check_file(node: Node) -> tuple[str, Mapping]:
    """Whether a file is a game, a variant or a part, and its checked content."""
    if not isinstance(node, Mapping) or not node.entries:
        empty = isinstance(node, Scalar) and not node.text
        message = "This file is empty." if empty else "This is not a game, a variant or a part."
        raise spec_error("not-a-spec", message, node.place, "A spec begins with the line 'ribbit: 1'.")
    if "ribbit-record" in node.entries:
        fix = "See it with `ribbit replay FILE`, or go on with it with `ribbit play --load FILE`."
        raise spec_error("not-a-game", "This is a saved game, not the rules of one.", node.place, fix)
    (known,) = shape_of("version").words
    version = text_of(node, "ribbit")
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9.]+)?", version) and int(version.partition(".")[0]) > int(known):
        message = f"This file is written in format {version}, but this Ribbit reads only format {known}."
        raise spec_error("newer-format", message, node.entries["ribbit"].place, "Upgrade Ribbit.")
    named = [kind for kind in ("variant", "part", "game") if kind in node.entries]
    kind = named[0] if named else "variant" if "of" in node.entries else "game"
    checked = check(node, shape_of(kind), f"a {kind}")
    assert isinstance(checked, Mapping)
    return kind, checked


def check(node: Node, shape: Shape, label: str) -> Node:
    """The node, with lone values as lists and bracketed expressions as text. Raises all problems at once."""
    checker = _Checker()
    checked = checker.node(node, shape, label, node.place)
    if checker.problems:
        raise SpecError(*checker.problems)
    return checked


class _Checker:
    def __init__(self) -> None:
        self.problems: list[Diagnostic] = []

    def report(self, problem: Diagnostic) -> None:
        if problem not in self.problems:  # an alias shows one slip many times
            self.problems.append(problem)
        if len(self.problems) >= mistakes.MOST:
            raise SpecError(*self.problems)

    def node(self, node: Node, shape: Shape, label: str, named: Place) -> Node:
        """`label` is what messages call the node, and `named` is where its key stands."""
        if not (shape.holds or shape.items or shape.is_mapping):
            return node
        if isinstance(node, Scalar):
            if not node.text.strip():
                return self.empty(node, shape, label, named)
            if shape.holds:
                return self.scalar(node, shape, label)
            if shape.items:
                return self.sequence(Sequence((node,), node.place), shape, label)
        elif isinstance(node, Sequence):
            if shape.items:
                return self.sequence(node, shape, label)
            if shape.holds == "expression" and node.written:
                return node.written()
        elif shape.is_mapping:
            return self.mapping(node, shape, label, named)
        elif shape.items and shape.items.fields:
            return self.sequence(Sequence((node,), node.place), shape, label)
        self.report(_wrong_shape(node, shape, label))
        return node

    def empty(self, node: Scalar, shape: Shape, label: str, named: Place) -> Node:
        if shape.may_be_empty and shape.items:
            return self.sequence(Sequence((), node.place), shape, label)
        if shape.may_be_empty or (shape.is_mapping and not shape.holds):
            return self.mapping(Mapping({}, {}, node.place), shape, label, named)
        if shape.holds != "text":
            fix = "Write it after the colon, or indented on the lines below."
            self.report(Diagnostic("missing-value", f"{label} needs {_wanted(shape)}.", named, fix))
        return node

    def scalar(self, node: Scalar, shape: Shape, label: str) -> Scalar:
        text = node.text
        if shape.holds != "text" and text[0] in "\u201c\u201d\u201e\u2018\u2019":
            self.report(mistakes.curly_quotes(node.place))
        elif shape is shape_of("family") and text.lower() == "player":
            return Scalar("player", node.place)
        elif shape.words and text not in shape.words:
            if text.lower() in shape.words:
                return Scalar(text.lower(), node.place)
            message = f"{label} must be {_wanted(shape)}, not '{text[:40]}'."
            self.report(Diagnostic("bad-value", message, node.place, nearest(text, shape.words)))
        elif (shape.holds == "name" and not is_name(text)) or (
            shape.holds == "signature" and not _SIGNATURE.fullmatch(text)
        ):
            self.report(_bad_name(node))
        elif shape.holds == "steps" and _lines_were_joined(node):
            message = "Without a | after the key, YAML joins these lines into one."
            self.report(Diagnostic("joined-steps", message, node.place, mistakes.STEPS_NEED_A_BAR))
        return node

    def sequence(self, node: Sequence, shape: Shape, label: str) -> Sequence:
        assert shape.items
        if shape.length is not None and len(node.items) != shape.length:
            self.report(Diagnostic("wrong-length", f"{label} must list {shape.length} values.", node.place))
        for before, after in pairwise(node.items if node.written else ()):
            if isinstance(before, Scalar) and isinstance(after, Scalar) and _is_open(before.text):
                self.report(mistakes.split_by_comma(before, after))
                return node
        items = (self.node(item, shape.items, f"Each entry of {label}", item.place) for item in node.items)
        return Sequence(tuple(items), node.place, node.written)

    def mapping(self, node: Mapping, shape: Shape, label: str, named: Place) -> Mapping:
        pairs: list[tuple[Scalar, Node]] = []
        names: dict[str, Scalar] = {}
        misspelt = False
        for key, value in node.pairs():
            inner = shape.inside(key.text)
            if shape.holds == "steps" and " " in key.text:
                message = "YAML takes this step for a name, because of its colon."
                self.report(Diagnostic("unquoted-colon", message, key.place, mistakes.STEPS_NEED_A_BAR))
                return node
            if inner is None:
                problem = _unknown_key(key, shape, label, node)
                misspelt |= any(f"'{wanted}'?" in problem.fix for wanted in shape.required)
                self.report(problem)
                continue
            if shape.keys:
                self.node(key, shape.keys, "An entry", key.place)
                first = names.setdefault(bare(key.text) if shape.keys.holds == "signature" else key.text, key)
                if first is not key:
                    self.report(duplicate(bare(key.text), key.place, first.place))
            pairs.append((key, self.node(value, inner, f"'{key.text[:60]}'", key.place)))
        for wanted in shape.required:
            if wanted not in node.entries and not misspelt:
                fix = f"Add '{wanted}:' with {_wanted(shape.fields[wanted])}."
                self.report(Diagnostic("missing-key", f"{_capital(label)} needs '{wanted}'.", named, fix))
        return Mapping.of(pairs, node.place)


def _lines_were_joined(node: Scalar) -> bool:
    if "\n" in node.text.strip():
        return False
    first, last = node.place_at(0), node.place_at(len(node.text.rstrip()) - 1)
    indents = {len(place.excerpt) - len(place.excerpt.lstrip()) for place in (first, last)}
    return last.line > first.line and indents == {first.column - 1}


def _is_open(text: str) -> bool:
    return text.count("(") > text.count(")")


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _either(options: list[str] | tuple[str, ...]) -> str:
    return " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))


def _wanted(shape: Shape) -> str:
    if shape.words:
        return _either(shape.words)
    forms = [_CALLED.get(shape.holds, "a name")] if shape.holds else []
    if shape.items:
        forms.append("a list")
    if shape.fields:
        forms.append(f"entries such as '{(shape.required or tuple(shape.fields))[0]}: ...'")
    if shape.values:
        forms.append("entries of the form 'name: ...'")
    return _either(forms)


def _wrong_shape(node: Node, shape: Shape, label: str) -> Diagnostic:
    fix = ""
    if isinstance(node, Scalar):
        first = node.place_at(0)
        if not first.excerpt[: first.column - 1].strip():
            return mistakes.missing_colon(first)
        found = f"'{node.text[:40].strip()}'"
        if len(shape.required) == 1:
            fix = f"Write {label[1:-1]}: {{{shape.required[0]}: {node.text[:40].strip()}}}."
        elif shape.values and shape.values.holds:
            fix = f"Give it a name: {{some-name: {node.text[:40].strip()}}}."
    elif isinstance(node, Sequence):
        found = "a list"
        if shape.holds == "steps":
            fix = f"{mistakes.STEPS_NEED_A_BAR} They take no dashes."
        elif shape.holds:
            fix = mistakes.QUOTE_IT if node.written else ""
        else:
            fix = "Write each entry as 'name: ...', with no dashes or square brackets."
    else:
        found = "entries of the form 'name: ...'"
        if shape.holds == "steps":
            fix = mistakes.STEPS_NEED_A_BAR
        elif shape.holds:
            fix = f"If the colon or the braces are part of the value: {mistakes.QUOTE_IT.lower()}"
    message = f"{_capital(label)} must be {_wanted(shape)}, not {found}."
    return Diagnostic("wrong-shape", message, node.place, fix)


def _bad_name(node: Scalar) -> Diagnostic:
    fix = _NAMES
    if _is_open(node.text):
        fix = "Close the bracket. Inside {...}, put a name with commas in quotes."
    elif "," in node.text and "(" not in node.text:
        fix = "Write a list in square brackets: [first, second]."
    return Diagnostic("bad-name", f"'{node.text[:60]}' cannot be a name.", node.place, fix)


def _unknown_key(key: Scalar, shape: Shape, label: str, within: Mapping) -> Diagnostic:
    unused = [name for name in shape.fields if name not in within.entries]
    fix = nearest(key.text, unused, f"It may have {_either(list(shape.fields))}.")
    if shape is shape_of("variant") and key.text in ("variants", "with", "base") and "variant" not in unused:
        fix = "To build on another variant, write `of: GAME/VARIANT`."
    if shape is shape_of("variant") and key.text in shape_of("game").fields:
        fix = "A variant makes its changes under add, replace, amend or remove, and sets options under set."
    if "laps" in shape.fields and key.text == "stacks":
        fix = "It is pieces that stack: give `stacks: true` to them."
    if "sides" in shape.fields and key.text == "seen_by":
        fix = (
            "Dice are public. For a secret roll, `pick n in 1..6 at random` and `set` a secret counter to n."
        )
    return Diagnostic("unknown-key", f"{_capital(label)} cannot have '{key.text[:60]}'.", key.place, fix)
