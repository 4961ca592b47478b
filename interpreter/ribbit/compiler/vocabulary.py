"""Declaring names: words, options, and the attributes that things are given."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, mask_of
from ribbit.compiler.convert import fixed_range
from ribbit.compiler.names import RESERVED
from ribbit.compiler.scope import Declared, Scope
from ribbit.compiler.things import Attribute
from ribbit.compiler.values import ANY, Listed, Plain, Value, a_kind
from ribbit.errors import Diagnostic, Place, SpecError, nearest, spec_error
from ribbit.source.nodes import Node, Scalar, Sequence
from ribbit.syntax.fields import entries, field, scalar, scalars
from ribbit.syntax.parser import parse_expression

NAME = re.compile(r"\d*[^\W\d]\w*(-[^\W\d]\w*)*")
_NUMBER = re.compile(r"-?[0-9]+")
_CONSTANTS = {"true": ("flag", 1), "false": ("flag", 0), "nothing": (ANY, NOTHING)}
_BUILT_IN = (("player", "next"), ("player", "previous"), ("space", "card"))  # attributes

Fact = tuple[str, bool, int]  # a kind, whether it is a set, and the value
Setting = int | bool | str | list[int | bool | str]  # an option's value, as plain data


def _check_name(scope: Scope, name: str, place: Place) -> None:
    if name in RESERVED:
        raise spec_error(
            "reserved-name", f"`{name}` is one of the language's own words.", place, "Use another name."
        )
    if earlier := scope.unit.declared.get(name):
        related = ((f"declared here, under `{earlier.section}`", earlier.place),)
        raise SpecError(
            Diagnostic("duplicate-name", f"Two things are called `{name}`.", place, "Rename one.", related)
        )
    if not NAME.fullmatch(name):
        fix = "Use letters, digits and _, with hyphens in place of spaces."
        raise spec_error("bad-name", f"`{name}` cannot be a name.", place, fix)


def declare(scope: Scope, name: str, place: Place, section: str, value: Value | None = None) -> None:
    _check_name(scope, name, place)
    if name in scope.things.words:
        raise spec_error(
            "duplicate-name", f"`{name}` is already in use as a plain word.", place, "Rename one."
        )
    scope.unit.declared[name] = Declared(section, place, value)


def at_most_things(count: int, what: str, place: Place) -> None:
    if count > limits.THINGS:
        raise spec_error("too-large", f"A game has at most {limits.THINGS:,} {what}.", place, "Use fewer.")


def literal(scope: Scope, node: Scalar) -> tuple[str, int]:
    """A number, true, false, nothing, or a word, which this declares."""
    text, words = node.text.strip(), scope.things.words
    if _NUMBER.fullmatch(text):
        if len(text) > 12 or abs(int(text)) > limits.NUMBER:
            raise spec_error(
                "out-of-range", f"Numbers go up to {limits.NUMBER:,}.", node.place, "Use a smaller one."
            )
        return "number", int(text)
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if text not in words:
        _check_name(scope, text, node.place)
        at_most_things(len(words) + 1, "words", node.place)
    return "word", words.setdefault(text, len(words))


def one_kind(kinds: list[str], place: Place) -> str:
    found = sorted(set(kinds) - {ANY})
    if len(found) > 1 or (ANY in kinds and found and found[0] in ("number", "flag")):
        mixed = " and ".join(map(a_kind, sorted(set(kinds))))
        raise spec_error("wrong-type", f"These values mix {mixed}.", place, "Make them all of one kind.")
    return found[0] if found else ANY


def listed(scope: Scope, node: Node) -> Listed:
    values = [literal(scope, item) for item in scalars(node)]
    at_most_things(len(values), "items in a list", node.place)
    return Listed(one_kind([kind for kind, _ in values], node.place), tuple(value for _, value in values))


def as_set(values: Listed, place: Place) -> int:
    if not all(0 <= value < limits.THINGS for value in values.values):
        message = f"A collection holds only words, or the numbers 0 to {limits.THINGS - 1}."
        raise spec_error("out-of-range", message, place, "Shift the numbers.")
    return mask_of(values.values)


def fact(scope: Scope, node: Node) -> Fact:
    if isinstance(node, Scalar):
        kind, value = literal(scope, node)
        return kind, False, value
    values = listed(scope, node)
    return values.kind, True, as_set(values, node.place)


def add_attribute(scope: Scope, owner: str, name: str, facts: Mapping[int, Fact], place: Place) -> None:
    """Things that are not given the attribute have 0, false, nothing or an empty collection."""
    things = scope.things
    if (owner, name) in things.attributes or (owner, name) in _BUILT_IN:
        raise spec_error(
            "reserved-name", f"Every {owner} already has a `{name}`.", place, "Use another name."
        )
    kind = one_kind([kind for kind, _, _ in facts.values()], place)
    kind = "word" if kind == ANY else kind
    is_set = any(many for _, many, _ in facts.values())
    values = [0 if is_set or kind in ("number", "flag") else NOTHING] * things.size(owner)
    for thing, (_, many, value) in facts.items():
        values[thing] = as_set(Listed(kind, (value,)), place) if is_set and not many else value
    things.attributes[owner, name] = Attribute(kind, is_set, tuple(values))


def declare_words(scope: Scope) -> None:
    for key, node in entries(scope.unit.rules.root, "words"):
        with scope.unit.collecting():
            values = listed(scope, node)
            declare(
                scope,
                key.text,
                key.place,
                "words",
                Plain(values.kind, build.fixed_set(as_set(values, key.place))),
            )


def declare_seats(scope: Scope) -> None:
    players, place = scope.things.players, scope.unit.rules.root.place
    add_attribute(
        scope, "player", "number", {seat: ("number", False, seat + 1) for seat in range(players)}, place
    )
    for key, node in entries(scope.unit.rules.root, "seats"):
        with scope.unit.collecting():
            values = listed(scope, node)
            if len(values.values) < players:
                message = f"`{key.text}` has {len(values.values)} values, but there are {players} players."
                raise spec_error("impossible", message, node.place, "Give every seat a value.")
            facts = {seat: (values.kind, False, values.values[seat]) for seat in range(players)}
            add_attribute(scope, "player", key.text, facts, key.place)


def declare_options(scope: Scope, given: Mapping[str, Node]) -> dict[str, Setting]:
    options = {key.text: (key, node) for key, node in entries(scope.unit.rules.root, "options")}
    for name in given.keys() - options.keys():
        known = f"Its options: {', '.join(options)}." if options else "It has no options."
        raise spec_error(
            "unknown-option", f"This game has no option `{name}`.", None, nearest(name, options, known)
        )
    settings: dict[str, Setting] = {}
    for name, (key, node) in options.items():
        with scope.unit.collecting():
            default = field(node, "default") or node
            value = _option_value(scope, key, node, default, given.get(name, default))
            plain: list[int | bool | str] = [
                item
                if value.kind == "number"
                else bool(item)
                if value.kind == "flag"
                else scope.things.name("word", item)
                for item in value.values
            ]
            is_list = isinstance(default, Sequence)
            declare(
                scope,
                name,
                key.place,
                "options",
                value if is_list else Plain(value.kind, build.number(value.values[0])),
            )
            settings[name] = plain if is_list else plain[0]
    return settings


def _option_value(scope: Scope, key: Scalar, option: Node, default: Node, node: Node) -> Listed:
    def refuse(what: str, fix: str) -> SpecError:
        message = f"The option `{key.text}` {what}."
        if node is default:
            return spec_error("bad-option", message, node.place, fix)
        return SpecError(Diagnostic("bad-option", message, None, fix, (("it is declared here", key.place),)))

    choices = [choice.text for choice in scalars(field(option, "choices"))]
    if choices:
        listed(scope, field(option, "choices") or option)
    usual = listed(scope, default)
    form = f"a list of {usual.kind}s, such as [a, b]" if isinstance(default, Sequence) else a_kind(usual.kind)
    if type(node) is not type(default) or (
        isinstance(node, Sequence) and any(type(i) is not Scalar for i in node.items)
    ):
        raise refuse(f"takes {form}", "Give it a value like its default.")
    for item in scalars(node):
        if choices and item.text not in choices:
            raise refuse(
                f"cannot be `{item.text}`", nearest(item.text, choices, f"Choose from: {', '.join(choices)}.")
            )
        if usual.kind == "number" and not _NUMBER.fullmatch(item.text.strip()):
            raise refuse(f"takes {form}, not `{item.text}`", "Give it a whole number.")
    value = listed(scope, node)
    if value.kind != usual.kind and ANY not in (value.kind, usual.kind):
        raise refuse(f"takes {form}", "Give it a value like its default.")
    if (limit := scalar(option, "range")) and value.kind == "number":
        allowed = fixed_range(scope, parse_expression(limit), -limits.NUMBER, limits.NUMBER)
        for number in value.values:
            if number not in allowed:
                raise refuse(f"cannot be {number}", f"Choose a number from {allowed[0]} to {allowed[-1]}.")
    return Listed(usual.kind if value.kind == ANY else value.kind, value.values)
