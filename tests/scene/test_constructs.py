import ribbit
from ribbit.display.board import draw_board
from ribbit.scene.staging import scene_of, whole_scene

TURNS = (
    "ribbit: 1\ngame: G\nplayers: 2\nflow: [{repeat: [turn]}]\nphases: {turn: {by: players, actions: [go]}}\n"
)


def after(write, spec, *moves):
    state = ribbit.load(write(TURNS + spec)).initial_state()
    for move in moves:
        state = state.apply(move)
    return state


def test_a_grid_is_drawn_as_one_and_a_column_is_picked_on_it(write):
    spec = """
tracks: {board: {shape: grid, columns: 3, rows: 2, holds: 1}}
pieces: {disc: {each: player, count: 3, track: board}}
actions:
  go: {choose: column in 1..3, do: place my.disc on first s in free where s.column == column}
"""
    state = after(write, spec, "go 1", "go 1", "go 3")
    assert draw_board(state, ascii=True).plain.splitlines()[:7] == [
        "  +----+----+----+",
        "2 | D2 |    |    |",
        "  +----+----+----+",
        "1 | D1 |    | D1 |",
        "  +----+----+----+",
        "    a    b    c",
        "Off the board: D1 D2x2",
    ]
    assert scene_of(state.view(2)).offers[1].choices[0].picks[0].targets == ("space:b1", "space:b2")


def test_a_stack_is_in_order_and_its_bookkeeping_is_not_drawn(write):
    spec = """
words: {colours: [red, green, blue]}
tracks: {course: {spaces: 3}}
pieces: {runner: {each: colours, track: course, stacks: true, start: 1}}
actions: {go: {choose: c in colours, do: move runner(c) to bottom of runner(c).space}}
"""
    state = after(write, spec, "go blue")
    scene = scene_of(state.view(1))
    cell = scene.boards[0].cells[0]
    assert cell.stacked and [piece.colour.name for piece in cell.pieces] == ["blue", "red", "green"]
    assert not scene.counters
    assert [line.split()[1] for line in draw_board(state).plain.splitlines()[1:4]] == ["G", "R", "B"]


def test_runs_keep_their_order_and_a_shuffled_deck_shows_only_backs(write):
    spec = """
words: {hues: [red, blue]}
cards: {pip: {with: {value: 1..3, hue: hues}, start: hand}, spare: {with: {size: [big, small]}, start: deck}}
zones:
  hand: {}
  deck: {ordered: true, seen_by: nobody}
  run: {each: [player, hues], ordered: true}
counters: {bets: {each: [player, hues], range: 0..3}}
actions: {go: {choose: c in hand, do: move c to my.run(c.hue)}}
"""
    state = after(write, spec, "go 3red", "go 1blue", "go 1red", "go 2red", "go 2blue")
    assert draw_board(state, 1).plain.splitlines() == [
        "          Bets             Run (top last)",
        "  Seat 1  red: 0, blue: 0  red: 3red 1red",
        "                           blue: 2blue",
        "> Seat 2  red: 0, blue: 0  red: 2red",
        "                           blue: 1blue",
        "Hand: 3blue",
        "Deck: 2 hidden",
    ]
    assert [card.look for card in whole_scene(state).zones[1].cards] == [None, None]


def test_a_removed_space_leaves_a_gap_and_the_way_round(write):
    spec = """
tracks: {floe: {shape: ring, spaces: 9, holds: 1}}
pieces: {seal: {each: player, track: floe, start: 3 * my.number}}
actions: {go: {choose: s in free, do: remove s from floe}}
"""
    state = after(write, spec, "go 4")
    (board,) = scene_of(state.view(1)).boards
    assert [cell.number for cell in board.cells if cell.removed] == [4]
    assert "space:4" not in board.routes[0].cells
    drawn = draw_board(state).plain
    assert "4" not in drawn and "on 3, 2 behind" in drawn


def test_a_set_is_offered_as_one_choice(write):
    spec = """
cards: {coin: {with: {value: 1..3}, start: purse}}
zones: {purse: {}}
actions: {go: {choose: some coins in purse where sum(c.value for c in coins) == 3}}
"""
    choices = [offer.choices for offer in scene_of(after(write, spec).view(1)).offers]
    assert all(len(each) == 1 and each[0].is_set and each[0].name == "coins" for each in choices)
    assert sorted([pick.text for pick in each[0].picks] for each in choices) == [["1", "2"], ["3"]]


def test_pieces_on_a_route_stand_on_the_tracks_that_one_layout_joins(write):
    spec = """
seats: {gate: [1, 3]}
tracks:
  loop: {shape: ring, spaces: 4, holds: 1}
  yard: {each: player, spaces: 1}
routes: {way: {each: player, through: [my.yard, loop from my.gate for 4]}}
pieces: {man: {each: player, count: 2, track: way, start: my.yard}}
actions: {go: {do: advance my.man on my.yard by 1}}
display: {loop: {layout: "yard1@1 1 2 .\\n. 4 3 yard1@2"}}
"""
    (board,) = scene_of(after(write, spec, "go", "go").view(1)).boards
    standing = {
        (cell.box.x, cell.box.y): [piece.owner for piece in cell.pieces]
        for cell in board.cells
        if cell.pieces
    }
    assert standing == {(0, 0): [1], (1, 0): [1], (2, 1): [2], (3, 1): [2]}
