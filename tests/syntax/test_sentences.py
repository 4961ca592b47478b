import re

import pytest

import ribbit
from tiny import doing, errors_of, play, pointed_at, spec

COUNTER = "counters: {n: {range: 0..9}}"


@pytest.mark.parametrize(
    ("steps", "at", "advice"),
    [
        ("if n = 1: add 1 to n", "= 1", "`==`"),
        ("n = 1", "n = 1", "`set NAME to VALUE`"),
        ("my.coins -= 1", "my.coins", "`subtract NUMBER from COUNTER`"),
        ("score += 1", "score", "`add NUMBER to COUNTER`"),
        ("frobnicate n", "frobnicate", "A step starts with"),
        ("move my hand to deck", "hand", "`my.hand`"),
        ("ask next player to go", "player", "`my.next`"),
        ("move my.pawn back 1", "back", "`by -1`"),
        ("move deck to my.hand face down", "face", "Leave it out"),
        ("if n == 1 && n == 2: go again", "&&", "`and`"),
        ("if n == 1 || n == 2: go again", "||", "`or`"),
        ("if n % 2 == 1: go again", "% 2", "`mod`"),
        ("if n ≥ 1: go again", "≥", "`>=`"),
        ("say “hello”", "“hello", "curly quote"),
        ('say "hello', '"hello', "Close the text"),
        ("set n to 3 \u2013 1", "\u2013", "long dash"),
        ("add 1 to n; go again", "; go", "line of its own"),
        ("if n == 1 go again", "go again", "if CONDITION: STEP"),
        ("if n == 1 then go again", "then", "if CONDITION: STEP"),
        ("if n == 1:\ngo again", "go again", "further to the right"),
        ("add 1 to n\n  go again", "go again", "Line it up"),
        ("if n == 1:\n    add 1 to n\n  go again", "go again", "Indent it like"),
        ("if n == 1: go again\nelif n == 2: go again", "elif", "`else if`"),
        ("draw 1 card", "draw", "deal 1 from deck"),
        ("peek at deck", "peek", "reveal top"),
        ("if n == 1: go again\notherwise: go again", "otherwise", "`else:`"),
        ("if my.pawn is on 3: go again", "3:", "PIECE.space is 3"),
        ("if n is at least 3: go again", "least", "`>=`"),
        ("if 1 < n < 3: go again", "< 3", "two at a time"),
        ("for p in players: if n == 1: go again", "if n", "new line"),
        ("for each p in players: go again", "p in", "Leave out `each`"),
        ("sett n to 1", "sett", "Did you mean 'set'?"),
        ("if n == 1 order: go again", "order", "if CONDITION: STEP"),
        ("set n ton", "ton", "set NAME to VALUE"),
        ("set n 1", "1", "set NAME to VALUE"),
        ("deal 1 to hand", "to hand", "NUMBER from ZONE to ZONE"),
        ("if n in {1, 2}: go again", "{1", "square brackets"),
    ],
)
def test_a_common_mistake_is_pointed_at_and_explained(write, steps, at, advice):
    (error,) = errors_of(write(doing(steps, COUNTER)))
    assert error.code == "syntax"
    assert pointed_at(error).startswith(at)
    assert advice in error.fix
    assert not re.search(r"\b_?[A-Z]{3,}_[A-Z]+\b|_NEWLINE|_INDENT|\$END|LPAR|RPAR|ANON", str(error))


@pytest.mark.parametrize("joint", [",", " and"])
def test_two_choices_on_one_line_are_to_be_made_a_list(write, joint):
    (error,) = errors_of(write(spec(f"actions:\n  wait:\n    choose: a in 1..2{joint} b in 1..3")))
    assert "`choose: [" in error.fix


@pytest.mark.parametrize("style", [">", "|", ""])
def test_an_error_is_found_on_its_own_line_of_a_long_expression(write, style):
    text = f"""
        define:
          long: {style}
            1 + 2
            + 3 + missing
            + 4
    """
    (error,) = errors_of(write(spec(text)))
    assert (error.code, error.place.line, error.place.column) == ("unknown-name", 4, 11)


def test_every_sentence_that_does_not_parse_is_reported_at_once(write):
    errors = errors_of(write(spec("define:\n  a: 1 +\n  b: (2\n  c: 3 3")))
    assert [error.place.line for error in errors] == [2, 3, 4]


def test_comments_and_blank_lines_are_skipped_but_a_hash_in_a_text_is_kept(write):
    steps = 'add 1 to n  # one\n\n# none\nif n == 1:\n  # inside\n  add 2 to n\nsay "#1"'
    game = ribbit.load(write(doing(steps, COUNTER)))
    assert play(game, "go").evaluate("n") == 3
    assert game.program.sayings[0].message.words == ("#1",)


def test_a_step_goes_on_over_lines_inside_brackets(write):
    game = ribbit.load(write(doing("set n to (1 +\n      2)", COUNTER)))
    assert play(game, "go").evaluate("n") == 3


def test_a_name_may_begin_like_a_keyword_or_be_in_another_script(write):
    counters = "counters: {order: {range: 0..9}, nothing-left: {range: 0..9}, größe: {range: 0..9}}"
    game = ribbit.load(write(doing("set order to 1\nset nothing-left to 2\nset größe to 4", counters)))
    assert play(game, "go").evaluate("order + nothing-left + größe") == 7
