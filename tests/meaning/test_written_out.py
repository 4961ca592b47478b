"""Sets, lines, grids and stacks, which the resolver writes out in simpler terms, against plain Python.

The reference interpreter runs what the resolver wrote, so it cannot check these.
"""

import random
from itertools import combinations, product

import pytest

import tiny
from ribbit.game.game import load_text

TURN = "phases: {turn: {by: players, actions: [act]}}\n"


def start(text):
    return load_text(tiny.spec(text), None, {}).initial_state()


@pytest.mark.parametrize(
    ("how_many", "sizes"),
    [("2", [2]), ("up to 2", [0, 1, 2]), ("2..4", [2, 3, 4]), ("some", range(1, 7)), ("6", [6])],
)
@pytest.mark.parametrize("divisor", [1, 3])
def test_each_set_of_cards_is_one_move(how_many, sizes, divisor):
    state = start(
        "cards: {pip: {with: {value: 1..3}, copies: 4 - value, start: hand}}\nzones: {hand: {}}\n"
        f"actions: {{act: {{choose: {how_many} some-cards in hand "
        f"where sum(c.value for c in some-cards) mod {divisor} == {10 % divisor}}}}}\n{TURN}"
    )
    sets = {chosen for size in sizes for chosen in combinations([1, 1, 1, 2, 2, 3], size)}
    expected = [
        " ".join(["act", *map(str, chosen)]) for chosen in sets if sum(chosen) % divisor == 10 % divisor
    ]
    assert sorted(tiny.texts(state.moves())) == sorted(expected)


DIRECTIONS = {
    "north": (0, 1),
    "east": (1, 0),
    "south": (0, -1),
    "west": (-1, 0),
    "northeast": (1, 1),
    "southeast": (1, -1),
    "southwest": (-1, -1),
    "northwest": (-1, 1),
}


def grid(columns, rows):
    cells = {(x, y): f"{'abcdefghi'[x]}{y + 1}" for x, y in product(range(columns), range(rows))}
    return cells, f"tracks: {{board: {{shape: grid, columns: {columns}, rows: {rows}, holds: 1}}}}\n"


def test_the_lie_of_a_grid():
    cells, text = grid(4, 3)
    state = start(text)
    for (x, y), name in cells.items():
        near = {way: cells.get((x + across, y + up)) for way, (across, up) in DIRECTIONS.items()}
        assert state.evaluate(f"{name}.neighbours") == {near[way] for way in list(near)[:4]} - {None}
        assert state.evaluate(f"{name}.corners") == {near[way] for way in list(near)[4:]} - {None}
        for way, (across, up) in DIRECTIONS.items():
            beyond = [cell for far in range(1, 4) if (cell := cells.get((x + far * across, y + far * up)))]
            assert state.evaluate(f"{name}.{way}") == near[way]
            assert state.evaluate(f"{name}.beyond({way})") == set(beyond)
            assert state.evaluate(f"first {name}.beyond({way})") == near[way]


@pytest.mark.parametrize(("columns", "rows", "length"), [(3, 3, 3), (5, 2, 3), (2, 5, 2), (9, 8, 4)])
def test_a_line_ends_the_game_and_never_wraps_round_an_edge(columns, rows, length):
    cells, text = grid(columns, rows)
    first = start(
        f"{text}pieces: {{disc: {{count: {len(cells)}, track: board}}}}\n{TURN}"
        "actions: {act: {choose: s in free, do: place disc on s}}\n"
        f"endings: {{over: {{when: {length} of discs in a line}}}}"
    )
    for seed in range(12):
        state, taken = first, set()
        for cell in random.Random(seed).sample(list(cells), len(cells)):
            state = state.apply(f"act {cells[cell]}")
            taken.add(cell)
            lined = any(
                all((x + far * across, y + far * up) in taken for far in range(length))
                for (x, y), (across, up) in product(taken, DIRECTIONS.values())
            )
            assert bool(state.outcome) == lined
            if lined:
                break


def test_a_piece_carries_those_above_it():
    colours = ["red", "green", "blue", "white"]
    state = start(
        f"words: {{colours: [{', '.join(colours)}]}}\ntracks: {{course: {{spaces: 3}}}}\n"
        "pieces: {camel: {each: colours, track: course, stacks: true, start: 1}}\n"
        "phases: {turn: {by: players, actions: [onto, under]}}\nactions:\n"
        "  onto: {choose: [c in colours, s in course], do: move camel(c) to s}\n"
        "  under: {choose: [c in colours, s in course], do: move camel(c) to bottom of s}"
    )
    stacks, chooser = {1: list(colours), 2: [], 3: []}, random.Random(0)
    for _ in range(60):
        verb, colour, to = chooser.choice(["onto", "under"]), chooser.choice(colours), chooser.randint(1, 3)
        [stack] = [stack for stack in stacks.values() if colour in stack]
        carried = stack[stack.index(colour) :]
        del stack[stack.index(colour) :]
        stacks[to] = stacks[to] + carried if verb == "onto" else carried + stacks[to]
        state = state.apply(f"{verb} {colour} {to}")
        for space, stack in stacks.items():
            for height, one in enumerate(stack):
                assert (
                    state.evaluate(f"10 * camel({one}).space.number + camel({one}).height")
                    == 10 * space + height
                )


@pytest.mark.parametrize("shape", ["line", "ring"])
def test_spaces_after_and_before_count_along_each_player_s_route(shape):
    ring = "shape: ring, " * (shape == "ring")
    state = start(f"""
        seats: {{gate: [1, 3]}}
        tracks: {{loop: {{shape: ring, spaces: 5}}}}
        routes: {{way: {{each: player, {ring}through: [loop from my.gate for 4]}}}}
        counters: {{zero: {{range: 0..1}}}}
        """)
    for (seat, way), here, far in product({1: "1234", 2: "3451"}.items(), "12345", range(6)):
        for word, sign in ("after", 1), ("before", -1):
            at = way.find(here) + sign * far
            expected = way[at % 4] if here in way and (ring or 0 <= at < 4) else None
            for amount in far, f"({far} + zero)":
                assert state.evaluate(f"{amount} spaces {word} loop({here}) along my.way", seat) == expected
