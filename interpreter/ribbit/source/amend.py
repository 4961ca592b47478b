"""Writes a rule into the amendment that builds on it, where that says `old`."""

from __future__ import annotations

import re

from ribbit import limits
from ribbit.errors import spec_error
from ribbit.source.nodes import Mapping, Node, Scalar
from ribbit.source.places import excerpt, splice
from ribbit.source.schema import NAME, Shape
from ribbit.source.shape import check

# Quoted text and comments are matched so as to be passed over.
_WORD = re.compile(r'"[^"\n]*"|#.*|\.?\w+(?:-[^\W\d]\w*)*|\.\.|\S')
_CHOICE = re.compile(rf"\s*(?:optional\s+)?({NAME})\s+in\s+")
_ARTICLES = ("the", "first", "last", "some", "no", "all")
_LOOSEST = {"if", "otherwise", "where", "with", "for", *_ARTICLES}
_LOOSER_THAN_SUMS = _LOOSEST | {"or", "and", "not", "is", "in", "has", "..", "=", "<", ">", "!"}
_ADDERS = {"+", "-", "except", "within", "on"}
# For each operator that lets `old OP x` and `old OP y` apply in either order: what x and y must not hold.
_COMMUTING = {
    "or": _LOOSEST,
    "and": _LOOSEST | {"or"},
    **{adder: _LOOSER_THAN_SUMS | _ADDERS - {adder} for adder in ("+", "except", "within")},
}


def amended(old: Node, shape: Shape, amendment: Node, target: str) -> Node:
    if isinstance(old, Mapping) and shape.fields and shape.short:  # the notes stay
        rule = amended(old.entries[shape.short], shape.fields[shape.short], amendment, target)
        return old.having(old.keys[shape.short], rule)
    if isinstance(old, Mapping) and shape.holds == "steps":
        old = _joined(old)
    if not isinstance(old, Scalar) or shape.holds not in ("expression", "steps", "choice", "text"):
        fix = "Amend one of its parts, or use 'add' or 'replace'."
        message = (
            f"Only an expression, a choice, steps or a text can be amended, and {target} is none of them."
        )
        raise spec_error("cannot-amend", message, amendment.place, fix)
    text = check(amendment, Shape(holds=shape.holds), f"The amendment of {target}")
    assert isinstance(text, Scalar)
    uses = [word for word in _WORD.finditer(text.text) if word[0] == "old"]
    if not uses:
        fix = "Write 'old' where the present rule belongs, or use 'replace'."
        raise spec_error("missing-old", f"This amendment leaves out {target} as it was.", text.place, fix)
    pieces, done, size = [], 0, len(text.text)
    if shape.holds == "choice" and (head := _CHOICE.match(old.text)):
        if not _CHOICE.match(text.text):
            pieces.append(excerpt(old, 0, head.end()))
        old = _chosen_from(old, head)
    for use in uses:
        written = _written_in(old, shape.holds, text, use.start())
        pieces += [excerpt(text, done, use.start()), *written]
        done, size = use.end(), size + sum(len(piece.text) for piece in written)
        if size > limits.AMENDED_RULE:
            message = (
                f"With 'old' written out, this rule passes the limit of {limits.AMENDED_RULE:,} characters."
            )
            raise spec_error("rule-too-long", message, text.place)
    return splice([*pieces, excerpt(text, done)], text.place)


def _joined(body: Mapping) -> Scalar:
    pieces = []
    for step in body.entries.values():
        steps = step.entries["do"] if isinstance(step, Mapping) else step
        assert isinstance(steps, Scalar)
        pieces += [steps, Scalar("\n", steps.place)]
    return splice(pieces, body.place)


def _chosen_from(choice: Scalar, head: re.Match[str]) -> Scalar:
    """What a choice is among. One that has a `where` needs its variable."""
    words = _outer_words(choice.text[head.end() :])
    selects = {"where", "with"} & set(words) and words[0] not in _ARTICLES
    return excerpt(choice, head.start(1) if selects else head.end())


def _written_in(old: Scalar, holds: str, text: Scalar, offset: int) -> list[Scalar]:
    place = text.place_at(offset)
    if holds == "text":
        return [excerpt(old, 0, len(old.text.rstrip()))]
    if holds != "steps":
        ending = "\n)" if "#" in old.text else ")"
        return [Scalar("(", place), excerpt(old, 0, len(old.text.rstrip())), Scalar(ending, place)]
    before = text.text[text.text.rfind("\n", 0, offset) + 1 : offset]
    after = text.text[offset + len("old") :].partition("\n")[0].partition("#")[0]
    if after.strip() or not (before.rstrip().endswith(":") or not before.strip()):
        message = "Among steps, 'old' stands for whole steps."
        raise spec_error("misplaced-old", message, place, "Put it on a line of its own.")
    indent = "\n" + " " * (len(before) - len(before.lstrip()) + 2 * bool(before.strip()))
    pieces = []
    for line in re.finditer(r".+", old.text):
        pieces += [Scalar(indent, place), excerpt(old, line.start(), line.end())]
    return pieces if before.strip() else pieces[1:]


def _outer_words(text: str) -> list[str]:
    """The words of an expression that no bracket encloses."""
    words, depth = [], 0
    for word in _WORD.findall(text):
        depth += (word in "([") - (word in ")]")
        if depth == 0 and word[0] != "#":
            words.append(word)
    return words


def commute(first: Node | None, second: Node | None) -> bool:
    """Whether two amendments surely mean the same in either order, as `old and x` and `old and y` do."""
    operator = _joins_by(first)
    return operator is not None and operator == _joins_by(second)


def _joins_by(amendment: Node | None) -> str | None:
    if not isinstance(amendment, Scalar):
        return None
    every = _WORD.findall(amendment.text)
    if len(every) < 3 or every[0] != "old" or every.count("old") > 1 or every[1] not in _COMMUTING:
        return None
    return None if _COMMUTING[every[1]] & set(_outer_words(amendment.text)[2:]) else str(every[1])
