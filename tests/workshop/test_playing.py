import json
from dataclasses import replace

import pytest

from ribbit.authoring import patches
from ribbit.game.examples import run_examples
from ribbit.source.nodes import pairs_of
from ribbit.source.reader import read_text
from ribbit.workshop.playing import Sitting, play
from ribbit.workshop.studies import SpecText, game_of

GAME = """\
ribbit: 1
game: Heap
players: 2
counters:
  stones: {range: 0..9, start: 7}
  code: {range: 0..999, start: 731, seen_by: nobody}
actions:
  take:
    choose: n in 1..3
    do: subtract n from stones
phases: {turn: {by: players, actions: [take]}}
flow: [{repeat: [turn]}]
endings: {none-left: {when: stones == 0, winner: player(1)}}
"""
STRICTER = GAME.replace("    do:", "    require: {small: {that: n < 3, else: three is too many}}\n    do:")


@pytest.fixture
def do(write):
    path = write(GAME).resolve()

    def do(sitting, deed="", typed="", text=GAME):
        shown = []
        play(SpecText(path, text), sitting, deed, typed, shown.append)
        return shown[-1], json.dumps(shown[-1].tree)

    do.path = path
    return do


def test_a_bot_answers_and_taking_back_returns_to_the_person(do):
    shown, _ = do(Sitting(bots=("", "random")), "type", "take 1")
    assert len(shown.sitting.moves) == 2 and shown.sitting.moves[0] == "take 1"
    assert do(shown.sitting, "undo")[0].sitting.moves == ()


def test_after_an_edit_the_game_stops_before_the_first_illegal_move_and_loses_none(do):
    sitting = Sitting(moves=("take 1", "take 3", "take 1"))
    shown, page = do(sitting, text=STRICTER)
    assert "stops after 1 move" in page and "three is too many" in page
    assert shown.sitting == sitting and "Seat 2, your turn" in do(sitting)[1]
    assert do(sitting, "on", text=STRICTER)[0].sitting.moves == ("take 1",)


def test_a_story_lights_each_rule_and_play_goes_on_from_before_its_fault(do):
    story = Sitting(moves=("take 3", "take 3", "take 2"), at=3)
    assert [do(story, f"replay:{at}")[0].lit.line for at in (1, 3)] == [8, 10]
    assert do(story, "on")[0].sitting.moves == ("take 3", "take 3")
    assert do(replace(story, at=1), "on")[0].sitting.moves == ("take 3",)


def test_secrets_show_only_when_wanted(do):
    assert "731" in do(Sitting())[1] and "731" not in do(Sitting(secrets=False))[1]


def test_a_game_from_a_position_that_was_set_up_is_kept_as_an_example_that_passes(do):
    sitting = Sitting(set_up=(("given", "set stones to 2"), ("at", "turn"), ("player", "2")))
    assert "Seat 2, your turn" in do(sitting)[1]
    shown, page = do(do(sitting, "type", "take 2")[0].sitting, "keep")
    ((_, example),) = pairs_of(read_text(shown.example, "kept"), "examples")
    text = patches.put(GAME, ["examples", "kept"], patches.data_of(example)).text
    assert "Seat 1 wins" in page and "winners: [1]" in text
    assert [each.problems for each in run_examples(game_of(SpecText(do.path, text)))] == [()]


DEALT = (
    GAME.replace(
        "actions:\n",
        "cards: {gem: {with: {value: 1..20}, start: deck}}\n"
        "zones: {deck: {seen_by: nobody}, pool: {seen_by: all}}\nactions:\n",
    )
    .replace("phases: {", "phases: {dealing: {do: deal 20 from deck to pool}, ")
    .replace("flow: [", "flow: [dealing, ")
)


def test_a_long_deal_is_told_whole_and_cannot_be_taken_back(do):
    shown, page = do(Sitting(), text=DEALT)
    first, second = (move.removeprefix("deal ") for move in shown.sitting.moves[:2])
    assert f"Cards {first}, {second}, " in page
    assert '"key": "undo", "disabled": true' in page
    assert '"key": "undo"}' in do(shown.sitting, "type", "take 1", DEALT)[1]


def test_at_a_fault_the_pile_that_has_run_out_is_drawn(do):
    text = DEALT.replace("subtract n from stones", "deal n from deck to pool")
    shown, page = do(Sitting(), text=text)
    assert '"Deck"' not in page
    page = do(shown.sitting, "type", "take 1", text)[1]
    assert "has no card left to deal" in page and '"Deck"' in page
