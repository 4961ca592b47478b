"""Specs in format 1, as people have saved them. Every later release must open them: never rewrite these."""

import pickle
from pathlib import Path

import pytest

import ribbit
from ribbit.source.paths import all_paths
from ribbit.source.schema import shape_of
from tiny import play, spec

FROZEN = Path(__file__).parent / "frozen"


def test_tic_tac_toe_has_its_known_figures():
    found = ribbit.odds(ribbit.load(FROZEN / "tic-tac-toe.yaml"), engine="python")
    assert (found.states, found.seats) == (5478, pytest.approx((737 / 1260, 121 / 420)))


def test_three_dice_average_ten_and_a_half():
    assert ribbit.odds(ribbit.load(FROZEN / "yacht.yaml"), engine="python").scores == pytest.approx([10.5])


def test_a_guess_finds_the_second_copy_of_a_card():
    deals = ["deal Baron", "deal Guard", "deal Baron", "deal King"]
    state = play(ribbit.load(FROZEN / "letter.yaml"), *deals, "guard 2 Baron")
    assert state.outcome == ribbit.Outcome((1,), "survivor")


def test_a_variant_of_a_bundled_variant_loads():
    assert "actions.feed" in ribbit.load(FROZEN / "feed.yaml").rule_graph()


def test_the_bundled_games_keep_the_paths_that_variants_name():
    for line in (FROZEN / "paths.txt").read_text(encoding="utf-8").split("\n\n"):
        name, *paths = line.split()
        now = {".".join(path) for path in all_paths(ribbit.load(name).spec.root, shape_of("game"))}
        assert set(paths) <= now, name


def test_a_variant_may_add_a_hint_that_its_game_has_since_gained(write):
    text = "ribbit: 1\nvariant: red\nof: king-frog\nadd: {display.ring: {colour: red}}"
    hints = ribbit.load(write(text)).spec.root.get("display").get("ring")
    assert hints.get("colour").text == "red" and hints.get("icon")


def test_a_name_that_was_bundled_later_still_means_the_file_beside_the_spec(write):
    write("ribbit: 1\npart: Mine\ncounters: {own: {range: 0..1}}", "standard-deck.yaml")
    for name in ("hearts", "pig"):
        write(spec("include: [standard-deck]"), f"{name}.yaml")
    mine, bundled = (ribbit.load(write(f"ribbit: 1\nvariant: v\nof: {name}")) for name in ("hearts", "pig"))
    assert (mine.title, mine.initial_state().evaluate("own"), bundled.title) == ("Tiny", 0, "Pig")


@pytest.mark.parametrize("beside", ["ribbit: 1\nvariant: mine\nof: kalah", "ribbit-record: 1\ngame: kalah"])
def test_a_variant_or_a_saved_game_may_be_called_after_its_bundled_game(write, beside):
    write(beside, "kalah.yaml")
    game = ribbit.load(write("ribbit: 1\nvariant: v\nof: kalah"))
    assert (game.name, len(game.variants)) == ("kalah", 1)


@pytest.fixture
def own_files(write, tmp_path, monkeypatch):
    """A working folder whose files are called as bundled games and variants are."""
    for name in ("kalah", "pig"):
        write(spec(""), f"{name}.yaml")
    for name in ("sinking", "cancel"):
        write("ribbit: 1\nvariant: mine\nof: king-frog", f"{name}.yaml")
    bundled = ribbit.load("kalah"), ribbit.load("king-frog", variants="sinking")
    monkeypatch.chdir(tmp_path)
    return bundled


def test_a_script_s_name_for_its_own_file_means_that_file_still(own_files):
    assert (ribbit.load("kalah").title, ribbit.load("pig").title) == ("Tiny", "Pig")
    used = [ribbit.load("king-frog", variants=name).spec.notes[0].name for name in ("sinking", "cancel")]
    assert used == ["mine", "cancel"]


def test_a_bundled_game_stays_itself_beside_a_file_of_its_name(own_files, write):
    for game in own_files:
        saved = ribbit.Record.read(write(str(ribbit.Record(game, ())), "saved.yaml"))
        assert {type(name) for name in (game.name, *game.variants)} == {str}
        assert saved.game == pickle.loads(pickle.dumps(game)) == game


def test_the_list_of_games_is_of_the_bundled_ones(own_files, cli):
    assert "kalah: Kalah" in cli("games").out


def test_a_bundled_spec_can_be_printed_into_a_file_of_its_name(own_files, write):
    write("", "kalah.yaml")
    assert ribbit.load("kalah").title == "Kalah"
