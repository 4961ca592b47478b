"""The games of docs/recipes.md, as they are drawn, told and written up."""

import io

import pytest

import ribbit
from docs.pages import ROOT, blocks
from repl.sitting import passages_of
from ribbit.authoring import rules_page
from ribbit.display.board import draw_board
from ribbit.display.story import narrate
from ribbit.errors import plain
from ribbit.exports.phases import phase_table
from ribbit.scene.looks import looks_of
from tiny import doing, play, spec

FILES = {block.title: block.text for block in blocks(ROOT / "docs" / "recipes.md") if block.title}
HANDS = [
    "Maki_2",
    "Maki_2",
    "Egg-Nigiri",
    "Pudding",
    "Pudding",
    "Pudding",
    "Maki_2",
    "Squid-Nigiri",
    "Pudding",
]
DEAL = [f"deal {card}" for card in HANDS]


@pytest.fixture
def recipe(write):
    write(FILES["dishes.csv"], "dishes.csv")
    return lambda name, more="", **settings: ribbit.load(write(FILES[f"{name}.yaml"] + more), **settings)


def test_a_player_knows_the_hand_that_they_passed_on_and_no_other(recipe):
    state = play(recipe("conveyor", players=3), *DEAL, "keep Egg-Nigiri & keep Pudding & keep Pudding")
    rows = draw_board(state, 1).plain.splitlines()
    assert "Maki_2 Squid-Nigiri" in rows[1] and "Maki_2 (x2)" in rows[2] and "2 hidden" in rows[3]


def test_a_name_is_not_doubled_and_a_long_one_is_not_split(recipe):
    game = recipe("conveyor", "display: {Maki_2: {name: Two rolls of maki and rice}}\n", players=3)
    state = play(game, *DEAL, "keep Maki_2 & keep Pudding & keep Maki_2")
    for width in (45, 60, 80):
        drawn = draw_board(state, 2, width=width).plain
        assert drawn.count("Maki_2(Two rolls of maki and rice)") == drawn.count("Maki_2") == 3
        assert "Egg-Nigiri" in drawn and "Egg Nigiri" not in drawn


def test_a_marker_that_names_a_player_is_told_whatever_its_name(recipe):
    assert "Dealer: now seat 4." in [line.text for line in narrate(passages_of(recipe("euchre")))]


def test_a_chequerboard_is_shaded_without_unicode_too(recipe):
    drawn = draw_board(recipe("draughts").initial_state(), ascii=True).plain
    assert "|:M1:|    |:M1:|" in drawn and ": dark" in drawn and "*" not in drawn


def test_the_rules_page_has_what_is_printed_on_the_cards(recipe):
    page = rules_page(recipe("conveyor"))
    assert "| Maki_2 | dish | 5 | 0 | 2 | The most rolls score 3. |" in page


def test_the_rules_page_lists_only_the_cards_in_use(recipe):
    page = rules_page(recipe("euchre"))
    assert "52 cards, of which this game uses 24" in page and "| 9C |" in page and "| 8C |" not in page


@pytest.mark.parametrize(
    ("steps", "used"),
    [
        ("move (c in gem where c.worth > 1) to bag", "BC"),
        ("let x be A\nmove x to bag", "A"),
        ("deal 1 from gem except bag to bag", "ABC"),
        ("for c in bag: move c to bag\nmove B to bag", "B"),
        ("move (c in gem where c.worth == count(bag)) to bag", "ABC"),
        ("set best to C\nmove best to bag", "ABC"),
    ],
)
def test_a_card_that_a_step_may_bring_in_is_listed(write, steps, used):
    things = """
        cards: {gem: {table: {A: {worth: 1}, B: {worth: 2}, C: {worth: 3}}}}
        zones: {bag: {}}
        markers: {best: {holds: card}}
    """
    page = rules_page(ribbit.load(write(doing(steps, things))))
    assert "".join(name for name in "ABC" if f"| {name} | gem" in page) == used


@pytest.mark.parametrize(
    ("times", "before", "within"), [("3", "b", "b, c"), ("1", "b", "c"), ("n", "b, c", "b, c")]
)
def test_the_diagram_heeds_times(write, times, before, within):
    text = f"""
        counters: {{n: {{range: 0..2}}}}
        phases: {{a: {{do: add 1 to n}}, b: {{by: player(1), actions: [wait]}}, c: {{do: finish with over}}}}
        flow: [a, {{repeat: [b], times: {times}}}, c]
    """
    assert phase_table(ribbit.load(write(spec(text)))).splitlines()[1:3] == [
        f"a     -> {before}",
        f"b     -> {within}",
    ]


def test_a_card_is_described_at_the_table(recipe, cli, monkeypatch):
    recipe("conveyor")
    monkeypatch.setattr("sys.stdin", io.StringIO("rules egg nigiri\nrules Pudding\n"))
    out = cli("play", "game.yaml").out
    assert "Egg-Nigiri (dish, 4 copies)\n  Points: 1\n" in out
    assert "Pudding (dish, 4 copies)\n  Dessert: the most puddings break a tie.\n" in out


def test_a_joiner_stays_in_an_emoji_and_is_spelt_out_elsewhere(recipe):
    family = "\u200d".join("\U0001f468\U0001f469\U0001f467\U0001f466")
    game = recipe("conveyor", f"text: For a {family}\ndisplay: {{Pudding: {{symbol: {family}}}}}\n")
    assert family in rules_page(game) and looks_of(game.spec.root)["Pudding"].symbol == family
    assert plain("a\u200db \u200d\U0001f468\u200d") == "a\\u200db \\u200d\U0001f468\\u200d"
