"""The parser in threads, its cached tables, and its limit of length."""

import sys
from concurrent.futures import ThreadPoolExecutor

import lark
import pytest

from ribbit import SpecError
from ribbit.errors import Place
from ribbit.source.nodes import Scalar
from ribbit.syntax import parser

NESTED = "if a:\n  for b in [c,\n d]:\n    if (e and f):\n      add 1 to g\n  go again\nroll h\n"


def scalar(text):
    return Scalar(text, Place("game.yaml", 1, 1))


def shape(text):
    return [(tree.kind, tree.start, tree.end) for tree in parser.parse_steps(scalar(text)).walk()]


def test_threads_parse_as_one_does():
    texts = [NESTED * (1 + each % 3) for each in range(60)]
    alone, interval = list(map(shape, texts)), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(shape, texts)) == alone
    finally:
        sys.setswitchinterval(interval)


def test_cached_tables_are_used_unless_they_are_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("RIBBIT_CACHE", str(tmp_path))
    build = parser._parser.__wrapped__
    expected = build().parse(NESTED, start="steps")
    (kept,) = tmp_path.glob("*.tables")
    with monkeypatch.context() as patch:
        patch.delattr(lark.lark, "load_grammar")
        assert build().parse(NESTED, start="steps") == expected
    assert b"again" in kept.read_bytes()
    kept.write_bytes(kept.read_bytes().replace(b"again", b"agaix"))  # it still unpickles
    assert build().parse(NESTED, start="steps") == expected


@pytest.mark.parametrize(
    ("parse", "part"),
    [
        (parser.parse_expression, "1+"),
        (parser.parse_expression, "(("),
        (parser.parse_steps, "go again\n"),
        (parser.parse_message, "{a}"),
    ],
)
def test_a_huge_sentence_is_refused_unread(parse, part, monkeypatch):
    monkeypatch.delattr(parser, "_parser")
    with pytest.raises(SpecError, match="more than 100,000 words"):
        parse(scalar(part * (2_000_000 // len(part)) + "1"))


def test_comments_and_blanks_do_not_count_as_words():
    assert len(parser.parse_steps(scalar("go again  # " + "a " * 200_000)).parts) == 1
