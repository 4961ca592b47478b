"""Text to syntax trees, by the grammar in spec/ribbit.lark."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import itertools
import re
import sys
import threading

import lark
from lark.indenter import DedentError, Indenter

from ribbit import limits
from ribbit.errors import spec_error
from ribbit.resources import SPEC, cache_folder
from ribbit.source.nodes import Scalar
from ribbit.syntax.mistakes import explain_indentation, explain_mistake
from ribbit.syntax.tree import ABSENT, Tree, without_comments

_HOLE = re.compile(r"\{([^{}]*)\}")
_WORD = re.compile(r"\w+|\S")
_ONE_AT_A_TIME = threading.Lock()  # the parser's indenter remembers where it is in a sentence


class _Blocks(Indenter):
    NL_type = "_NEWLINE"
    OPEN_PAREN_types = ["LPAR", "LSQB"]  # noqa: RUF012
    CLOSE_PAREN_types = ["RPAR", "RSQB"]  # noqa: RUF012
    INDENT_type = "_INDENT"
    DEDENT_type = "_DEDENT"
    tab_len = 8
    # Names are read whole even where none can stand, or `done` would be taken for `do ne`.
    always_accept = ("_NEWLINE", "NAME")


@functools.cache
def _parser() -> lark.Lark:
    """Building the tables takes most of a second, so Lark keeps them in the user's cache.

    Its own digest covers the grammar but not the tables, so theirs is kept beside them.
    """
    grammar = (SPEC / "ribbit.lark").read_text(encoding="utf-8")
    key = _digest(f"{grammar}{lark.__version__}{sys.version}".encode())
    tables = cache_folder() / f"grammar-{key}.tables"
    digest, sound = tables.with_suffix(".digest"), False
    with contextlib.suppress(OSError):
        sound = digest.read_bytes() == _digest(tables.read_bytes()).encode()
    usable = sound
    if not sound:
        with contextlib.suppress(OSError):
            tables.parent.mkdir(parents=True, exist_ok=True)
            tables.unlink(missing_ok=True)
            usable = True
    parser = lark.Lark(
        grammar,
        parser="lalr",
        start=["steps", "choice", "condition", "leg", "expression"],
        postlex=_Blocks(),
        propagate_positions=True,
        cache=usable and str(tables),
    )
    if usable and not sound:
        with contextlib.suppress(OSError):
            digest.write_bytes(_digest(tables.read_bytes()).encode())
    return parser


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def parse_expression(source: Scalar) -> Tree:
    return _parse(source, "expression", 0, len(source.text))


def parse_choice(source: Scalar) -> Tree:
    return _parse(source, "choice", 0, len(source.text))


def parse_condition(source: Scalar) -> Tree:
    return _parse(source, "condition", 0, len(source.text))


def parse_leg(source: Scalar) -> Tree:
    return _parse(source, "leg", 0, len(source.text))


def parse_steps(source: Scalar) -> Tree:
    return _parse(source, "steps", 0, len(source.text))


def parse_message(source: Scalar, start: int = 0, end: int | None = None) -> Tree:
    """Text with {expressions} in it. Its parts are `words` and expressions, by turns."""
    end = len(source.text) if end is None else end
    _refuse_if_long(source.text[start:end], source, start)
    parts, done = [], start
    for hole in _HOLE.finditer(source.text, start, end):
        parts += [Tree("words", (), source, done, hole.start()), _parse(source, "expression", *hole.span(1))]
        done = hole.end()
    return Tree("message", (*parts, Tree("words", (), source, done, end)), source, start, end)


def _parse(source: Scalar, rule: str, start: int, end: int) -> Tree:
    text = without_comments(source.text[start:end])
    if not text.strip():
        if rule == "steps":
            return Tree("steps", (), source, start, end)
        raise spec_error("syntax", "Something is missing here.", source.place_at(start), "Write a value.")
    text = text.rstrip(" \n") + "\n" if rule == "steps" else text.replace("\n", " ")
    _refuse_if_long(text, source, start)
    try:
        with _ONE_AT_A_TIME:
            parsed = _parser().parse(text, start=rule)
    except DedentError:
        raise explain_indentation(text, source, start) from None
    except lark.UnexpectedInput as error:
        raise explain_mistake(error, _parser(), text, source, start) from None
    return _convert(parsed, source, start, 0)


def _refuse_if_long(text: str, source: Scalar, start: int) -> None:
    most = limits.SENTENCE_WORDS
    if len(text) > most and any(itertools.islice(_WORD.finditer(text), most, None)):
        raise spec_error(
            "rule-too-long",
            f"This rule has more than {most:,} words and signs.",
            source.place_at(start),
            "Give its parts names under `define` or `steps`.",
        )


def _convert(node: lark.Tree[lark.Token] | lark.Token | None, source: Scalar, shift: int, depth: int) -> Tree:
    if node is None:
        return ABSENT
    if isinstance(node, lark.Token):
        start = shift + (node.start_pos or 0)
        if node.type == "STRING":
            return parse_message(source, start + 1, start + len(node) - 1)
        return Tree("token", (), source, start, start + len(node))
    start, end = shift + node.meta.start_pos, shift + (node.meta.end_pos or node.meta.start_pos)
    if depth > limits.SENTENCE_DEPTH:
        raise spec_error(
            "too-deep",
            f"This sentence is nested more than {limits.SENTENCE_DEPTH} deep.",
            source.place_at(start),
            "Give its parts names under `define` or `steps`.",
        )
    parts = tuple(_convert(child, source, shift, depth + 1) for child in node.children)
    return Tree(str(node.data), parts, source, start, end)
