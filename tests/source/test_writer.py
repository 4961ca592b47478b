"""The merged spec as text, and its fingerprint."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ribbit.source.library import bundled_games, bundled_variants
from ribbit.source.nodes import Mapping, Scalar
from ribbit.source.reader import read_text
from ribbit.source.shape import check_file
from ribbit.source.spec import read_spec
from ribbit.source.writer import fingerprint, write_spec
from source.specs import GAME

SPECS = [
    name for game in bundled_games() for name in (game, *(f"{game}/{v}" for v in bundled_variants(game)))
]


def read(text):
    return check_file(read_text(text, "game.yaml"))[1]


@pytest.mark.parametrize("name", SPECS)
def test_a_written_spec_has_the_same_rules(name):
    root = read_spec(name).root
    text = write_spec(root)
    assert fingerprint(read(text)) == fingerprint(root)
    assert write_spec(read(text)) == text


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(alphabet="ab1 :#-,[]{}'\"\\!&*<|>\n\té\x1b\u2028\u202e\u201c", min_size=1))
@example("<<")
def test_any_text_survives(text):
    root = read(GAME)
    key = Scalar("text", root.place)
    written = write_spec(Mapping.of([*root.pairs(), (key, Scalar(text, root.place))], root.place))
    assert read(written).entries["text"].text.strip() == text.strip()
    assert not set(written) & set("\x1b\u2028\u202e")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("game: Race", "game: Sprint\ncredits: Folk.  # a comment"),
        ("Two is not near.", "Other words."),
        ("p.steps > length", "{is: p.steps>length, text: Far.}"),
        ("fresh: near", "fresh: {that: near, else: too far}"),
        ("do: add n to my.steps", "do: |\n      # why\n      add n  to my.steps\n"),
        ("{by: players, order: my.steps,", "{order: my.steps, by: players,"),
        ('say "sits"', 'say "sits down"'),
        ("[walk 1]", "[walk 2]"),
        ("symbol: z", "symbol: y"),
    ],
)
def test_only_rules_change_the_fingerprint(old, new):
    assert old in GAME
    assert fingerprint(read(GAME.replace(old, new))) == fingerprint(read(GAME))


def test_each_change_of_rule_does():
    steps = "do: |\n      if near:\n        roll die\n{}      roll die"
    texts = [
        GAME,
        GAME.replace("default: 9", "default: 8"),
        GAME.replace("> length", ">= length"),
        GAME.replace("[walk, rest]", "[rest, walk]"),
        GAME.replace("do: add n to my.steps", steps.format("")),
        GAME.replace("do: add n to my.steps", steps.format("  ")),
        GAME + "cards: {c: {with: {text: 1..2}}}",
        GAME + "cards: {c: {with: {text: 1..3}}}",
    ]
    assert len({fingerprint(read(text)) for text in texts}) == len(texts)
