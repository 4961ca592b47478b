"""Declaring names: words, options, and the attributes that things are given."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from operator import and_
from typing import NamedTuple

from ribbit import limits
from ribbit.errors import Diagnostic, Place, SpecError, nearest, spec_error
from ribbit.phrases import counted
from ribbit.resolver import conversions as to
from ribbit.resolver.names import RESERVED
from ribbit.resolver.scope import Scope, extent_of
from ribbit.seats import seat_at
from ribbit.source import nodes
from ribbit.source.nodes import Node, Scalar, Sequence
from ribbit.syntax.fields import entries, field, items, scalar, scalars
from ribbit.syntax.parser import parse_expression
from ribbit.typed import expressions as e
from ribbit.typed.components import Attribute, One, Setting, Thing, Value
from ribbit.typed.expressions import ANY, LIST, MAYBE, ONE, ORDERED, RANGE, SET, UNKNOWN, Expression, Type
from ribbit.typed.rules import Declared

NAME = re.compile(r"\d*[^\W\d]\w*(-[^\W\d]\w*)*")
_NUMBER = re.compile(r"-?[0-9]+")
_SPAN = re.compile(r"(-?[0-9]{1,4}) *\.\. *(-?[0-9]{1,4})")
_CONSTANTS: dict[str, One] = {"true": True, "false": False, "nothing": None}
_BUILT_IN = (("player", "next"), ("player", "previous"), ("space", "card"))  # attributes


class Listed(NamedTuple):
    """Values that a declaration gives, in order."""

    kind: str
    values: tuple[One, ...]

    @property
    def type(self) -> Type:
        """Only words and small numbers that differ can do without being a LIST."""
        odd = any(type(each) is int and not 0 <= each < limits.THINGS for each in self.values)
        return Type(self.kind, LIST if odd or len(set(self.values)) < len(self.values) else ORDERED)


Fact = One | Listed  # one thing's attribute


def kind_of(value: Fact) -> str:
    if isinstance(value, Thing | Listed):
        return value.kind
    return ANY if value is None else "flag" if isinstance(value, bool) else "number"


def constant(value: Fact, at: e.Extent) -> Expression:
    if isinstance(value, Listed):
        return e.Constant(value.type, at, value.values)
    return e.Constant(Type(kind_of(value), MAYBE if value is None else ONE), at, value)


# ---- Names


def _check_name(scope: Scope, name: str, place: Place) -> None:
    if name in RESERVED:
        raise spec_error(
            "reserved-name", f"`{name}` is one of the language's own words.", place, "Use another name."
        )
    if earlier := scope.resolver.names.get(name):
        related = ((f"declared here, under `{earlier.section}`", earlier.place),)
        raise SpecError(
            Diagnostic("duplicate-name", f"Two things are called `{name}`.", place, "Rename one.", related)
        )
    if not NAME.fullmatch(name):
        fix = "Use letters, digits and _, with hyphens in place of spaces."
        raise spec_error("bad-name", f"`{name}` cannot be a name.", place, fix)


def declare(scope: Scope, name: str, place: Place, section: str, value: Expression | None = None) -> None:
    _check_name(scope, name, place)
    if name in scope.resolver.words:
        raise spec_error(
            "duplicate-name", f"`{name}` is already in use as a plain word.", place, "Rename one."
        )
    scope.resolver.names[name] = Declared(section, place, value)


@contextmanager
def declaring(scope: Scope, section: str, key: Scalar, node: Node) -> Iterator[Scope]:
    """What has an error is still known by name, so that the rules that use it give no more errors."""
    resolver = scope.resolver
    resolver.made.clear()  # a definition may mean more, now that more is declared
    try:
        yield replace(scope, rule=f"{section}.{key.text}")
    except SpecError as error:
        resolver.problems |= dict.fromkeys(error.diagnostics)
        resolver.doubt(" ".join([key.text, *_texts(node)]))
        if key.text not in RESERVED:
            unknown = e.Invalid(Type(UNKNOWN), extent_of(key))
            resolver.names[key.text] = Declared(section, key.place, unknown)


def _texts(node: Node) -> Iterator[str]:
    if isinstance(node, Scalar):
        yield node.text
    elif isinstance(node, Sequence):
        yield from (text for item in node.items for text in _texts(item))
    else:
        yield from (text for key, value in node.entries.items() for text in (key, *_texts(value)))


def at_most_things(count: int, what: str, place: Place) -> None:
    if count > limits.THINGS:
        raise spec_error("too-large", f"A game has at most {limits.THINGS:,} {what}.", place, "Use fewer.")


# ---- Words


def rank_words(scope: Scope) -> None:
    """Words rank as the spec lists them. A list that picks from a longer one does not set their order."""
    root = scope.written.root
    lists = [found for _, node in entries(root, "words") if (found := _words_in(items(node)))]
    others = dict.fromkeys(found for node in _lists(root) if (found := _words_in(node)))
    by_members = {frozenset(each): each for each in reversed(others)}
    holders: dict[str, int] = {}  # by word: the set of lists that have it
    for index, members in enumerate(list(by_members)[: 8 * limits.THINGS]):
        for word in members:
            holders[word] = holders.get(word, 0) | 1 << index
    lists += sorted(
        others, key=lambda each: reduce(and_, (holders.get(word, 0) for word in each)).bit_count() > 1
    )
    for text in list(dict.fromkeys(word for each in lists for word in each))[: limits.THINGS]:
        if text not in RESERVED and text not in scope.resolver.names:
            _word(scope, text, Scalar(text, root.place))


def _lists(root: nodes.Mapping) -> Iterator[tuple[Node, ...]]:
    """Everything that lists words, in written order. A column of a table is a list."""
    for section in root.entries:
        for _, node in entries(root, section):
            if section == "options":
                yield from (
                    each.items
                    for key in ("choices", "default")
                    if isinstance(each := field(node, key), Sequence)
                )
            if section in ("options", "seats", "dice") and isinstance(
                each := field(node, "sides") or node, Sequence
            ):
                yield each.items
                yield from (inner.items for inner in each.items if isinstance(inner, Sequence))
            if section not in ("cards", "tracks"):
                continue
            columns: dict[str, list[Node]] = {}
            for _, row in entries(node, "table"):
                for name, cell in row.entries.items() if isinstance(row, nodes.Mapping) else ():
                    columns.setdefault(name, []).append(cell)
            for key, values in entries(node, "with"):
                values = field(values, "start") or values if field(values, "range") else values
                if isinstance(values, nodes.Mapping):
                    columns[key.text] = [*values.entries.values()]
                elif isinstance(values, Sequence):
                    yield values.items
            for cells in columns.values():
                yield tuple(cells)
                yield from (cell.items for cell in cells if isinstance(cell, Sequence))


def _spelt_out(listed: tuple[Node, ...]) -> Iterator[Scalar]:
    """`[2..10, J, Q]` has the numbers of its range."""
    for item in listed:
        if isinstance(item, Scalar) and (span := _SPAN.fullmatch(item.text.strip())):
            yield from (Scalar(str(n), item.place) for n in range(int(span[1]), int(span[2]) + 1))
        elif isinstance(item, Scalar):
            yield item


def _words_in(listed: tuple[Node, ...]) -> tuple[str, ...]:
    """Where a list has words, its numbers are words too."""
    texts = [text for item in _spelt_out(listed) if (text := item.text.strip()) not in _CONSTANTS]
    texts = [text for text in texts if NAME.fullmatch(text) or (_NUMBER.fullmatch(text) and len(text) < 10)]
    return tuple(dict.fromkeys(texts)) if any(map(NAME.fullmatch, texts)) else ()


def _word(scope: Scope, text: str, node: Scalar) -> Thing:
    words = scope.resolver.words
    if text not in words:
        at_most_things(len(words) + 1, "words", node.place)
        words[text] = Thing("word", len(words), text)
        scope.components.things["word"].append(words[text])
        scope.resolver.labels[text] = constant(words[text], extent_of(node))
    return words[text]


def words_of_the_language(scope: Scope, texts: Iterable[str]) -> tuple[Thing, ...]:
    """Unlike a spec's own, these give way to any other name."""
    return tuple(_word(scope, text, Scalar(text, scope.written.root.place)) for text in texts)


def literal(scope: Scope, node: Scalar) -> One:
    """A number, true, false, nothing, or a word, which this declares."""
    text = node.text.strip()
    if _NUMBER.fullmatch(text):
        if len(text) > 12 or abs(int(text)) > limits.NUMBER:
            raise spec_error(
                "out-of-range", f"Numbers go up to {limits.NUMBER:,}.", node.place, "Use a smaller one."
            )
        return int(text)
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if text not in scope.resolver.words:
        _check_name(scope, text, node.place)
    return _word(scope, text, node)


def of_one_kind(scope: Scope, values: list[One], place: Place) -> Listed:
    kinds, words = set(map(kind_of, values)), scope.resolver.words
    fix = "Make them all of one kind."
    if kinds - {ANY} == {"number", "word"}:
        if all(str(each) in words for each in values if isinstance(each, int)):
            return Listed(
                "word", tuple(words[str(each)] if isinstance(each, int) else each for each in values)
            )
        fix = "To rank numbers among words, list them all in order under `words`."
    found = sorted(kinds - {ANY})
    if len(found) > 1 or (ANY in kinds and found and found[0] in ("number", "flag")):
        raise spec_error(
            "wrong-type", f"These values mix {' and '.join(map(to.a_kind, sorted(kinds)))}.", place, fix
        )
    return Listed(found[0] if found else ANY, tuple(values))


def listed(scope: Scope, node: Node) -> Listed:
    at_most_things(len(given := scalars(node)), "items in a list", node.place)
    values = [literal(scope, item) for item in _spelt_out(given)]
    at_most_things(len(values), "items in a list", node.place)
    return of_one_kind(scope, values, node.place)


def fact(scope: Scope, node: Node) -> Fact:
    return literal(scope, node) if isinstance(node, Scalar) else listed(scope, node)


def as_fact(value: Expression, found: Value) -> Fact:
    """The value of a sentence."""
    if to.is_single(value):
        return found  # type: ignore[return-value]
    assert isinstance(found, tuple | range)
    at_most_things(len(found), "values in a range like this", value.at.start)
    return Listed(value.type.kind, tuple(found))  # type: ignore[arg-type]


def values_of(scope: Scope, node: Node, from_one: bool = False) -> Listed:
    """A list, a range or a collection, in order. With `from_one`, a lone number counts up to itself."""
    if not isinstance(node, Scalar):
        return listed(scope, node)
    tree = parse_expression(node)
    value = to.plain(scope, scope.value(tree))
    if value.type.shape == RANGE or (from_one and to.is_single(value)):
        numbers = to.fixed_range(scope, tree, -limits.NUMBER, limits.NUMBER, start=1)
        at_most_things(len(numbers), "values in a range like this", tree.place)
        return Listed("number", tuple(numbers))
    found = as_fact(
        value := value if to.is_single(value) else to.things(scope, value), to.work_out(scope, value)
    )
    return found if isinstance(found, Listed) else Listed(value.type.kind, (found,))


def declare_words(scope: Scope) -> None:
    for key, node in entries(scope.written.root, "words"):
        with declaring(scope, "words", key, node):
            declare(scope, key.text, key.place, "words", constant(listed(scope, node), extent_of(key)))


# ---- Attributes


def add_attribute(scope: Scope, of: str, name: str, facts: Mapping[int, Fact], place: Place) -> None:
    """Things that are not given the attribute have 0, false, nothing or an empty collection."""
    attributes = scope.components.attributes
    if (of, name) in attributes or (of, name) in _BUILT_IN:
        raise spec_error("reserved-name", f"Every {of} already has a `{name}`.", place, "Use another name.")
    rows = {thing: each.values if isinstance(each, Listed) else (each,) for thing, each in facts.items()}
    try:
        kind, flat = of_one_kind(scope, [value for row in rows.values() for value in row], place)
    except SpecError:
        scope.resolver.doubt(name)
        raise
    each = iter(flat)
    if kind == ANY:
        kind = {"owner": "player", "number": "number", "column": "number"}.get(name, "word")
    rows = {thing: tuple(next(each) for _ in row) for thing, row in rows.items()}
    everything = range(len(scope.components.things[of]))
    values: tuple[Value, ...]
    if any(isinstance(each, Listed) for each in facts.values()):
        values = tuple(
            tuple(value for value in rows.get(thing, ()) if value is not None) for thing in everything
        )
        shapes = {Listed(kind, row).type.shape for row in rows.values()}
        shape = LIST if LIST in shapes else ORDERED
        if kind == "space" and shape == ORDERED and all(list(row) == sorted(row) for row in rows.values()):  # type: ignore[type-var]
            shape = SET
    else:
        usual = {"number": 0, "flag": False}.get(kind)
        values = tuple(rows.get(thing, (usual,))[0] for thing in everything)
        shape = MAYBE if usual is None and (of == "space" or None in values) else ONE
    numbers = [value for value in values if type(value) is int]
    bounds = range(min(numbers), max(numbers) + 1) if numbers else None
    attributes[of, name] = Attribute(name, place, of, kind, shape, values, bounds)


def declare_seats(scope: Scope) -> None:
    players, root = len(scope.components.seats), scope.written.root
    add_attribute(
        scope,
        "player",
        "number",
        {seat_index: seat_at(seat_index) for seat_index in range(players)},
        root.place,
    )
    for key, node in entries(root, "seats"):
        with scope.resolver.collecting():
            values: list[Fact] = (
                [fact(scope, item) for item in items(node)]
                if any(isinstance(item, Sequence) for item in items(node))
                else [*listed(scope, node).values]
            )
            if len(values) < players:
                scope.resolver.doubt(key.text)
                message = (
                    f"`{key.text}` has {counted(len(values), 'value')}, but there are {players} players."
                )
                fix = "Give every seat a value, as in `[red, blue]`, or a list, as in `[[1, 2], [3, 4]]`."
                raise spec_error("impossible", message, node.place, fix)
            add_attribute(scope, "player", key.text, dict(enumerate(values[:players])), key.place)


# ---- Options


def declare_options(scope: Scope, given: Mapping[str, Node]) -> dict[str, Setting]:
    options = {key.text: (key, node) for key, node in entries(scope.written.root, "options")}
    for name in given.keys() - options.keys():
        with scope.resolver.collecting():
            known = f"Its options: {', '.join(options)}." if options else "It has no options."
            raise spec_error(
                "unknown-option", f"This game has no option `{name}`.", None, nearest(name, options, known)
            )
    settings: dict[str, Setting] = {}
    for name, (key, node) in options.items():
        with declaring(scope, "options", key, node):
            default = field(node, "default") or node
            value = _option_value(scope, key, node, default, given.get(name, default))
            plain = [
                each if isinstance(each, int) else each.name if each else "nothing" for each in value.values
            ]
            at = extent_of(key)
            if isinstance(default, Sequence):
                # Whether `+` keeps repeats must not depend on what the option is set to.
                shape = LIST if value.kind in ("number", "word") else value.type.shape
                declare(
                    scope, name, key.place, "options", e.Constant(Type(value.kind, shape), at, value.values)
                )
                settings[name] = plain
            else:
                one = constant(value.values[0], at)
                declare(
                    scope, name, key.place, "options", replace(one, type=one.type._replace(kind=value.kind))
                )
                settings[name] = plain[0]
    return settings


def _option_value(scope: Scope, key: Scalar, option: Node, default: Node, node: Node) -> Listed:
    def refuse(what: str, fix: str) -> SpecError:
        message = f"The option `{key.text}` {what}."
        if node is default:
            return spec_error("bad-option", message, node.place, fix)
        return SpecError(Diagnostic("bad-option", message, None, fix, (("it is declared here", key.place),)))

    choices = [choice.text for choice in scalars(field(option, "choices"))]
    allowed = listed(scope, field(option, "choices") or option) if choices else None
    usual = listed(scope, default)
    ranks = allowed is not None and allowed.kind == "word"
    kind = "word" if ranks else usual.kind
    form = f"a list of {kind}s, such as [a, b]" if isinstance(default, Sequence) else to.a_kind(kind)
    if type(node) is not type(default) or any(type(item) is not Scalar for item in items(node)):
        raise refuse(f"takes {form}", "Give it a value like its default.")
    for item in _spelt_out(items(node)) if isinstance(node, Sequence) else scalars(node):
        if choices and item.text not in choices:
            raise refuse(
                f"cannot be `{item.text}`", nearest(item.text, choices, f"Choose from: {', '.join(choices)}.")
            )
        if kind == "number" and not _NUMBER.fullmatch(item.text.strip()):
            raise refuse(f"takes {form}, not `{item.text}`", "Give it a whole number.")
    value = (
        listed(scope, node)
        if isinstance(node, Sequence)
        else Listed(ANY, (literal(scope, scalars(node)[0]),))
    )
    words = scope.resolver.words
    value = of_one_kind(
        scope, [words.get(str(each), each) if kind == "word" else each for each in value.values], node.place
    )
    if value.kind != kind and ANY not in (value.kind, kind):
        raise refuse(f"takes {form}", "Give it a value like its default.")
    if (limit := scalar(option, "range")) and value.kind == "number":
        numbers = to.fixed_range(scope, parse_expression(limit), -limits.NUMBER, limits.NUMBER)
        for number in value.values:
            if number not in numbers:
                raise refuse(f"cannot be {number}", f"Choose a number from {numbers[0]} to {numbers[-1]}.")
    return Listed(kind if value.kind == ANY else value.kind, value.values)
