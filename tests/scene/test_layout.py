import pytest

import ribbit
from ribbit.display.board import draw_board
from ribbit.scene.model import Box
from ribbit.scene.staging import layout_faults, scene_of

GAME = """\
ribbit: 1
game: Laid out
players: 2..3
options: {size: {default: 4, range: 1..60}}
tracks:
  way: {spaces: size, with: {ground: [quicksand]}}
  goal: {each: player, spaces: 2}
pieces:
  pawn: {each: player, count: 7, track: way, start: my.number}
actions: {go: {}}
phases: {turn: {by: players, actions: [go]}}
flow: [{repeat: [turn]}]
display:
  way:
    shape: %s
    layout: |
"""


@pytest.fixture
def laid_out(write):
    def load(*rows, shape="square", **options):
        return ribbit.load(write(GAME % shape + "".join(f"      {row}\n" for row in rows)), options=options)

    return load


def test_a_picture_places_runs_gaps_large_spaces_and_other_tracks(laid_out):
    game = laid_out("1 .. {size}..3  goal1..2@1", "1 2 . goal1..2@3 goal2..1@2")
    (board,) = scene_of(game.initial_state().view(1)).boards
    assert {(cell.look.name, cell.owner): cell.box for cell in board.cells} == {
        ("1", None): Box(0, 0, 1, 2),
        ("2", None): Box(1, 1),
        ("3", None): Box(4, 0),
        ("4", None): Box(3, 0),
        ("goal1", 1): Box(5, 0),
        ("goal2", 1): Box(6, 0),
        ("goal1", 2): Box(6, 1),
        ("goal2", 2): Box(5, 1),
    }


@pytest.mark.parametrize(
    ("row", "said", "column"),
    [
        ("1..3 5", "names `5`, which is no space", 12),
        ("1..4 goal1", "Say whose it is, as in `goal1@1`", 12),
        ("1..3", "leaves out 4", None),
        ("1..4 1", "`1` in separate places", 12),
        ("1..{sise}", "Did you mean 'size'", 7),
        ("1..4 " + "." * 70, "at most 64 rows of 64", 12),
    ],
)
def test_a_layout_that_cannot_be_used_says_why_and_the_game_is_still_drawn(laid_out, row, said, column):
    game = laid_out(row)
    (fault,) = layout_faults(game)
    assert said in str(fault) and column in (None, fault.place.column)
    drawn = draw_board(game.initial_state()).plain
    assert "The layout is not used." in drawn and "P1x7" in drawn


def test_pieces_stand_on_points_from_the_edge(laid_out):
    drawn = draw_board(laid_out("3 2", "4 1", shape="point").initial_state(), ascii=True).plain
    columns = [line[len(line) // 2 + 1 : -1].strip(" -") for line in drawn.splitlines()[1:16]]
    assert columns[:6] == ["2", "P2", "P2", "P2", "P2", "+3"]
    assert columns[8:14] == ["+3", "P1", "P1", "P1", "P1", "1"]


@pytest.mark.parametrize("width", [30, 80])
def test_a_wide_layout_is_cut_into_strips_and_splits_no_word(laid_out, width):
    drawn = draw_board(laid_out("1..60", size=60).initial_state(), width=width, ascii=True).plain
    assert max(map(len, drawn.splitlines())) <= width
    words = drawn.replace("+", " ").replace("-", " ").replace("|", " ").split()
    assert {*map(str, range(1, 61)), "P1x7", "P2x7", "Q", "quicksand"} <= set(words)


def test_a_variant_can_add_hints_to_a_track_that_has_a_layout(write):
    variant = write("ribbit: 1\nvariant: named\nof: ur\nadd: {display.board: {name: Royal road}}\n")
    (board,) = scene_of(ribbit.load(variant).initial_state().view(1)).boards
    assert (board.look.title, board.shape) == ("Royal road", "layout")


def test_check_warns_of_a_layout_that_is_passed_over(laid_out, cli):
    assert (
        "warning[bad-layout]: The layout leaves out 4." in cli("check", laid_out("1..3").name, "--static").out
    )
