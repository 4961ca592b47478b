import random

import pytest
from rich.cells import cell_len
from rich.console import Console

import ribbit
from repl.sitting import SPIES, passages_of, random_passages
from ribbit.display.board import draw_board
from ribbit.source.library import bundled_games

GAMES = [
    *((name, ()) for name in bundled_games()),
    ("frogger", ("crocodiles", "heron")),
    ("frogger", ("abstract-play",)),
    ("king-frog", ("shuffled-pond", "teams")),
]
TRACK = """
    ribbit: 1
    game: Track
    players: 5
    tracks:
      way: {%s}
    pieces:
      pawn: {each: player, count: 2, track: way, start: 1}
    actions:
      go: {}
    phases:
      turn: {by: players, actions: [go]}
    flow: [{repeat: [turn]}]
"""


def board(game, *moves, **options):
    return draw_board(passages_of(game, *moves)[-1].after, **options).plain


@pytest.mark.parametrize(("name", "variants"), GAMES)
def test_every_game_fits_80_columns_with_most_players_and_keeps_its_secrets(name, variants):
    game = ribbit.load(name, variants=variants)
    game = game.with_settings(game.player_counts[-1])
    for passage in random_passages(game, 1, 100)[::14]:
        state = passage.after
        drawn, in_ascii = draw_board(state, 1), draw_board(state, secrets=True, ascii=True).plain
        assert max(map(cell_len, [*drawn.plain.splitlines(), *in_ascii.splitlines()])) <= 80
        assert in_ascii.isascii()
        assert drawn == draw_board(state.view(1).guess(random.Random(0)), 1)


def test_a_ring_runs_clockwise_and_says_who_leads():
    assert board(ribbit.load("king-frog"), "place 1", "join back", "play 2 & play 5", ascii=True) == (
        "+----1-----+----2-----+----3-----+----4-----+----5-----+----6-----+----7-----+\n"
        "|  ripple  |   red    |   blue   |  yellow  |  green   |   wild   |   blue   |\n"
        "|          |          |    F1    |          |          |   F2*    |          |\n"
        "+----15----+----------+----------+----------+----------+----------+----8-----+\n"
        "|   blue   |                      clockwise                       |  green   |\n"
        "|          |                                                      |          |\n"
        "+----14----++-----13-----+-----12-----+-----11-----+-----10-----+-+---9------+\n"
        "|   green   |    red     |   yellow   |    wild    |   yellow   |    red     |\n"
        "|           |            |            |            |            |            |\n"
        "+-----------+------------+------------+------------+------------+------------+\n"
        "Key:  * crown  F1 seat 1's frog\n"
        "\n"
        "            Colour  Frog            Hand\n"
        "> Seat 1    red     on 3, 3 behind  1 3 4 5\n"
        "> Seat 2 *  blue    on 6            1 2 3 4 5\n"
        "Lost pile: seat 1's 2"
    )


def test_cards_make_columns_and_a_hand_is_its_owners():
    game = ribbit.load("frogger", options={"path_cards": 4, "hand_size": 2, "pool_size": 1})
    cards = ["PMYK", "PVLY", "PMSL", "PSVK", "1V", "2SY", "NK", "3MV", "8YK"]
    moves = [*(f"deal {card}" for card in cards), "hop 1V start cV"]
    mine, theirs = board(game, *moves, seat=1), board(game, *moves, seat=2)
    assert "Start: F1x5 F2x6\n┌──b───┬──c───┬" in mine
    assert "│ M .  │ V F1 │ M .  │ S .  │" in mine
    assert "> Seat 1  2SY\n  Seat 2  2 hidden" in mine
    assert "> Seat 1  1 hidden\n  Seat 2  3MV NK(Crown)" in theirs
    assert "Pool: 8YK\nDiscards: 1V(Ace)\nActions left: 2" in mine
    assert "2SY" not in board(game, *moves)
    assert "9LK" in board(game, *moves, secrets=True)


def test_lanes_merge(write):
    game = ribbit.load(write("ribbit: 1\nvariant: plain\nof: ur\nremove: [display.board]\n"))
    rows = board(game, "roll 4", "move start", "roll 2", "move 4", "roll 1", "move start")
    seat_1, shared, seat_2 = (row for row in rows.splitlines() if row.startswith(("Seat", "Shared")))
    assert "S1" not in seat_1 and "│    │ S1 │" in shared and seat_2.startswith("Seat 2 │ S2 │")


def test_a_hidden_counter_shows_only_to_its_owner(write):
    game, moves = ribbit.load(write(SPIES)), ["deal A", "deal B", "deal C", "encode 3"]
    assert "Seat 1  3 " in board(game, *moves, seat=1)
    assert "Seat 1  hidden" in board(game, *moves, seat=2)


@pytest.mark.parametrize("width", [40, 80])
@pytest.mark.parametrize(
    ("shape", "count"),
    [
        *(("shape: ring", count) for count in (1, 2, 6, 7, 8, 23, 40, 41)),
        *(("shape: line", count) for count in (1, 13, 120)),
        ("each: player, shared: 3..5", 30),
    ],
)
def test_a_track_of_any_size_shows_every_space_and_piece(write, shape, count, width):
    drawn = board(ribbit.load(write(TRACK % f"{shape}, spaces: {count}")), width=width, ascii=True)
    assert max(map(len, drawn.splitlines())) <= width
    assert all(f"P{seat}x2" in drawn for seat in range(1, 6))
    labels = drawn.replace("+", " ").replace("-", " ").split()
    assert all(str(number) in labels for number in range(1, count + 1))


def test_hints_are_only_ever_text(write):
    hints = '    display: {pawn: {name: "[red]x\\e[2J", colour: "link http://x", symbol: "🐸"}}\n'
    state = ribbit.load(write(TRACK % "spaces: 9" + hints)).initial_state()
    console = Console(force_terminal=True, color_system="256", width=80)
    with console.capture() as captured:
        console.print(draw_board(state))
    assert "[red]x\\x1b[2J" in captured.get() and "http" not in captured.get()
    walls = [line for line in draw_board(state).plain.splitlines() if line[:1] in "┌│└" and line]
    assert len(set(map(cell_len, walls))) == 1


def test_tiles_and_seats_take_the_colours_that_their_words_name():
    drawn = draw_board(ribbit.load("king-frog").initial_state().apply("place 1"))
    console = Console()

    def colour(text):
        return drawn.get_style_at_offset(console, drawn.plain.index(text)).color.name

    assert [colour("green"), colour("wild"), colour("F1"), colour("Seat 2")] == [
        "green",
        "magenta",
        "red",
        "blue",
    ]


def test_pieces_that_are_off_their_track_are_counted(write):
    assert "Off the way: P1x2 P2x2" in board(
        ribbit.load(write((TRACK % "spaces: 3").replace(", start: 1", "")))
    )


def test_counters_and_cards_take_hints(write):
    game = ribbit.load(write(SPIES + "    display: {code: {name: secret code, symbol: '#'}, A: {symbol: ♠}}"))
    drawn = board(game, "deal A", seat=1)
    assert "# Secret code" in drawn and "A(♠)" in drawn


def test_a_table_too_wide_goes_on_below_and_splits_no_word(write):
    names = [f"exceedingly_{'long' * n}" for n in range(1, 7)]
    counters = ", ".join(f"{name}: {{each: player, range: 0..9}}" for name in names)
    drawn = board(ribbit.load(write(TRACK % "spaces: 3" + f"    counters: {{{counters}}}\n")))
    assert max(map(len, drawn.splitlines())) <= 80
    assert all(f"{name.partition('_')[2]}" in drawn.split() for name in names)
