"""Order, sets, boards and families. Each value is worked out by hand, and the reference must agree."""

from fractions import Fraction

import pytest

import ribbit
from ribbit.game.crosscheck import disagreement
from tiny import doing, errors_of, pointed_at, spec

THINGS = """
    words: {colours: [red, green, blue], ranks: [2..4, J, A]}
    cards:
      gem: {with: {worth: 1..4}, start: deck}
      court: {table: {Guard: {copies: 3}, King: {}}, start: bank}
      pip: {with: {rank: ranks, suit: [x]}}
    zones:
      deck: {ordered: true, seen_by: nobody}
      pile: {ordered: true}
      bank: {}
      hand: {each: player}
      run: {each: [player, colours], ordered: true}
    tracks:
      road: {spaces: 9}
      loop: {shape: ring, spaces: 6, holds: 1, laps: 3}
      board:
        {shape: grid, columns: 4, rows: 3, holds: 1,
         with: {dark: (column + row) mod 2 == 0, far: 10 * column + row}}
    routes:
      way: {each: player, through: [road from my.start to my.stop]}
      orbit: {shape: ring, through: [road except road(2)]}
    seats: {start: [1, 9], stop: [5, 5], ways: [[north, east], [south]]}
    pieces:
      camel: {each: colours, track: road, stacks: true, start: 1}
      rider: {each: player, track: road, stacks: true}
      car: {each: player, track: loop, start: my.number}
      man: {each: player, count: 6, plural: men, track: board}
    counters:
      n: {range: -99..999}
      level: {each: colours, range: 0..9, start: 2 if colour is red else 0}
      owes: {each: [player, player], range: 0..9}
    define: {plus(k): my.number + k, prizes: "[5, 3, 3]", mine: "[0, my.number]"}
"""


def played(path, *moves):
    game = ribbit.load(path)
    assert disagreement(game, moves) is None
    state = game.initial_state()
    for move in moves:
        state = state.apply(move)
    return state


HEIGHTS = "100 * camel(red).height + 10 * camel(green).height + camel(blue).height"


@pytest.mark.parametrize(
    ("steps", "chance", "holds"),
    [
        ("move [3, 1, 2] to pile", [], "top of pile is 2 and bottom of pile is 3 and pile(2) is 1"),
        ("move [1, 2] to pile\nmove [4, 3] to bottom of pile", [], "pile(1) is 4 and pile(3) is 1"),
        ("move [3, 1, 2] to pile\nfor c in pile: set n to 10 * n + c.worth", [], "n == 312"),
        ("move [3, 1, 2] to pile\nmove top 2 of pile to my.run(red)", [], "top of my.run(red) is 2"),
        ("move [3, 1, 2] to pile\nremove 1", [], "count(top 9 of pile) == 2 and pile(2) is 2"),
        ("move 1 to pile\ndeal 1 from pile to my.hand", [], "my.hand is 1 and top of pile is nothing"),
        ("reveal top 2 of deck to me\ndeal 2 from deck to pile", ["deal 4", "deal 1"], "pile(1) is 4"),
        ("move bottom of deck to deck\ndeal 1 from deck to pile", ["deal 3"], "pile is 3"),
        ("while (top of deck).worth < 4: remove top of deck", ["deal 1", "deal 4"], "count(deck) == 3"),
        ("if n > 0: set n to 1\nelse if top of deck is 2: set n to 2", ["deal 2"], "n == 2"),
        ("move 1 to deck\nshuffle deck\ndeal 1 from deck to pile", ["deal 2"], "pile is 2"),
        ("move 1 to my.run(red)\nmove 2 to my.next.run(red)", [], "count(run(red)) == 2 and my.run is 1"),
        ("move 1 to my.hand\nswap my.hand with bank", [], "count(my.hand) == 4 and bank is 1"),
        ("set n to 7\nswap n with level(red)", [], "n == 2 and level(red) == 7 and level(blue) == 0"),
        ("add 3 to my.owes(my.next)", [], "owes(me, my.next) == 3 and owes(my.next, me) == 0"),
        ("set n to my.next.plus(my.number)", [], "n == 3"),
        (
            "advance my.car by 8\nswap my.car with my.next.car",
            [],
            "my.car.distance == 1 and my.next.car.distance == 8",
        ),
        (
            "remove [3, 4] from loop\nadvance my.car by 1 free spaces",
            [],
            "my.car.space is loop(5) and loop(3) is nothing",
        ),
        ("remove 3 from loop\nadd 3 to loop", [], "count(loop) == 6 and loop(2).next is loop(3)"),
        ("advance camel(green) by 2", [], f"{HEIGHTS} == 1 and (camels on 3).colour == [green, blue]"),
        ("advance camel(blue) by 2\nadvance camel(red) by 2", [], f"{HEIGHTS} == 120"),
        ("move camel(blue) to bottom of 1", [], f"{HEIGHTS} == 120"),
        ("remove camel(red)", [], f"{HEIGHTS} == 1 and count(camels) == 2"),
        ("move camels on 1 to 5", [], f"{HEIGHTS} == 12 and count(camels on 5) == 3"),
        ("for p in players: place p.rider on 2\neliminate me", [], "player(2).rider.height == 0"),
        (
            "for s in [a1, b2, c3]: place my.man on s",
            [],
            "3 of my.men in a line and not 4 of my.men in a line",
        ),
        (
            "for s in [d1, a2, b2]: place my.man on s",
            [],
            "2 of my.men in a line and not 3 of my.men in a line",
        ),
        ("for s in [d1, c2, b3]: place my.man on s", [], "3 of spaces of men in a line"),
        (
            "let best be nothing\nfor g in gem where g.worth < 4: set best to g\nset n to best.worth",
            [],
            "n == 3",
        ),
        ("let k be 1\nlet was be k\nrepeat 3 times: add k to k\nset n to 10 * k + was", [], "n == 81"),
        ("let seen be []\nfor g in gem: add g.worth / 2 to seen\nset n to count(seen)", [], "n == 3"),
        ("set n to 3\nset all level to n + level(red)", [], "sum(level(c) for c in colours) == 15"),
        ("set all my.owes to 2", [], "owes(me, me) + owes(me, my.next) == 4 and owes(my.next, me) == 0"),
        ("set all owes to 1", [], "sum(p.owes(me) + p.owes(my.next) for p in players) == 4"),
        ("set all level([red, blue]) to 7", [], "level(red) == 7 and level(green) == 0 and level(blue) == 7"),
        ("place my.rider on 1\nremove pieces on my.rider.space", [], "count(pieces) == 2 and no camels"),
        (
            "place my.man on a1\nplace my.next.man on b1\nremove my.pieces",
            [],
            "spaces of pieces == [road(1), loop(2), b1] and (pieces on b1).owner is my.next",
        ),
        ("remove pieces on [loop(1), a1]", [], "count(cars) == 1 and (pieces on road(1)).owner is empty"),
        ("let k be 5\ndeal 1 from bank to my.hand\nsubtract 9 from k\nset n to k", ["deal King"], "n == -4"),
    ],
)
def test_steps_do_what_they_say(write, steps, chance, holds):
    assert played(write(doing(steps, THINGS)), "go", *chance).evaluate(holds, 1) is True


@pytest.mark.parametrize(
    "holds",
    [
        "board(4, 3) is d3 and board(5, 1) is nothing and board(0, 2) is nothing",
        "b2.neighbours == [b1, a2, c2, b3] and d3.corners is c2 and d2.east is nothing",
        "(first d3.beyond(southwest)) is c2 and (last d3.beyond(southwest)) is b1",
        "a1.beyond(south) is empty",
        "a1.between(c3) is b2 and d1.between(a1) == [b1, c1] and b3.between(d1) is c2",
        "b3.between(b1) is b2",
        "a1.between(b2) is empty and a1.between(c2) is empty and a1.between(a1) is empty",
        "(s in board where s.dark and s.row < 3) == [a1, c1, b2, d2] and c2.far == 32",
        "my.ways == [north, east] and my.next.ways is south and my.ways(2) is east",
        "prizes(1) == 5 and prizes(3) == 3 and my.next.mine(2) == 2",
        "(g in gem with highest g.worth mod 2 then g.worth) is 3",
        "(g in gem with lowest g.worth mod 2 then g.worth) is 2",
        "(g in gem with highest 0 * g.worth then lowest g.worth / 3 then highest g.worth) is 2",
        "count(pieces) == 5 and count(my.pieces on loop) == 1",
        "(some pieces on road(1)) and pieces on a1 is empty",
        "2 spaces after road(2) along my.way is road(4)",
        "2 spaces after road(8) along my.next.way is road(6)",
        "4 spaces after road(2) along my.way is nothing",
        "1 space before road(1) along my.way is nothing",
        "1 space before road(9) along my.next.way is nothing",
        "1 space after road(8) along my.way is nothing",
        "1 space after road(1) along orbit is road(3)",
        "10 spaces before road(1) along orbit is road(8)",
        "4x.rank is 4 and 4x.rank < J and A-x.rank > 3 and count(c in pip where c.rank in 2..3) == 2",
    ],
)
def test_what_lies_where(write, holds):
    assert played(write(doing("set n to 1", THINGS))).evaluate(holds, 1) is True


def test_a_shuffled_zone_is_a_bag_until_it_is_looked_at(write):
    state = played(write(doing("move 1 to deck\nshuffle deck\nreveal top of deck", THINGS)), "go")
    assert [chance for _, chance in state.chances()] == [Fraction(1, 4)] * 4


def choosing(choose, require="{}"):
    return spec(f"{THINGS}    actions:\n      wait:\n        choose: {choose}\n        require: {require}\n")


@pytest.mark.parametrize(
    ("choose", "moves"),
    [
        ("2 cards in bank", ["Guard Guard", "Guard King"]),
        ("up to 2 cards in bank", ["", "Guard", "Guard Guard", "Guard King", "King"]),
        ("3..4 cards in bank", ["Guard Guard Guard", "Guard Guard Guard King", "Guard Guard King"]),
        ("some gems in gem where sum(g.worth for g in gems) == 7", ["1 2 4", "3 4"]),
        ("2 gems in (g in gem where g.worth > 1) where 4 in gems", ["2 4", "3 4"]),
        ("level(red) ks in 1..3", ["1 2", "1 3", "2 3"]),
        ("up to level(blue) ks in 1..3", [""]),
        ('"2 ks in [5, 1, 5]"', ["1 5", "5 5"]),
        ("[2 cs in colours, k in 1..1]", ["green blue 1", "red blue 1", "red green 1"]),
        ("c in pile if any", [""]),
        ("c in bank if any", ["Guard", "King"]),
    ],
)
def test_each_set_is_one_move(write, choose, moves):
    assert (
        sorted(move.text.removeprefix("wait").strip() for move in played(write(choosing(choose))).moves(1))
        == moves
    )


def test_a_set_is_typed_in_any_order(write):
    state = played(write(choosing("some gems in gem where count(gems) == 3")))
    assert state.find(1, "wait 4 1 2").text == "wait 1 2 4"
    with pytest.raises(ribbit.MoveError):
        state.find(1, "wait 4 1 1")


def test_a_set_past_the_limit_is_a_fault_and_is_never_cut_short(write):
    with pytest.raises(ribbit.RuleFault, match="more than 12 members"):
        ribbit.load(write(choosing("some ks in 1..13"))).initial_state().moves(1)


@pytest.mark.parametrize(
    ("require", "numbers"),
    [
        ("{a: k > 2 if possible}", [3, 4]),
        ("{a: k > 9 if possible}", [1, 2, 3, 4]),
        ("{a: k > 2 if possible, b: k < 3 if possible}", [3, 4]),
        ("{a: k > 2 if possible, b: k < 3}", [1, 2]),
        ("{a: k > 1 if possible, b: k != 3 if possible}", [2, 4]),
    ],
)
def test_conditions_that_bind_only_if_possible(write, require, numbers):
    assert [move.text for move in played(write(choosing("k in 1..4", require))).moves(1)] == [
        f"wait {k}" for k in numbers
    ]


def test_looking_ahead_changes_nothing(write):
    text = choosing("s in [a1, b1, c1]", "{lone: not afterwards 2 of my.men in a line}").replace(
        "s in [a1, b1, c1]", "s in free within [a1] + a1.beyond(east)"
    )
    text = text.replace("require:", "do: place my.man on s\n    require:")
    state = played(write(text), "wait a1", "wait d1")
    assert [move.text for move in state.moves(1)] == ["wait c1"]
    assert state.evaluate("count(men)") == 2


@pytest.mark.parametrize(
    ("steps", "code", "at", "advice"),
    [
        ("move top of bank to pile", "wrong-type", "bank", "`ordered: true`"),
        ("move bank to bottom of my.hand", "wrong-type", "my.hand", "`ordered: true`"),
        ("move deck to pile", "wrong-type", "deck", "`deal count(deck)"),
        ("move bank to my.run", "wrong-type", "my.run", "`my.run(red)`"),
        ("add 1 to level", "no-key", "level", "`level(red)`"),
        ("set level to 0", "no-key", "level", "`set all level to"),
        ("set all n to 0", "not-settable", "n", "Leave out `all`"),
        ("move pieces on a1 to b1", "wrong-type", "pieces", "`remove`"),
        ("let x be my.pieces", "wrong-type", "my.pieces", "`camel`"),
        ("remove pieces from a1", "wrong-type", "a1", "`remove pieces on a1`"),
        ("let x be g in gem with highest g.worth, g.worth", "syntax", ",", "then lowest"),
        ("add 1 to level(J)", "out-of-range", "J", "red"),
        ("advance camel by 1", "no-key", "camel", "`camel(red)`"),
        ("set camel(red).height to 0", "not-settable", "camel", "`move`"),
        ("set a1.north to a1", "not-settable", "a1", "`move`"),
        ("swap n with bank", "wrong-type", "swap", "two zones"),
        ("remove a1", "wrong-type", "a1", "from TRACK"),
        ("if 2 spaces after a1 is b1: go again", "unclear-track", "2 spaces", "`along"),
        ("if afterwards n > 1: go again", "not-here", "afterwards", "`require`"),
        ("if no Guard in bank and n > 1: go again", "unclear-name", "no Guard", "(no Guard in bank)"),
        ("if no red in bank: go again", "unclear-name", "red", "where"),
    ],
)
def test_a_slip_leads_to_the_right_spelling(write, steps, code, at, advice):
    (error,) = errors_of(write(doing(steps, THINGS)))
    assert (error.code, pointed_at(error)[: len(at)]) == (code, at)
    assert advice in error.fix


NEW_WORDS = "top bottom grid rank line some along shuffle swap afterwards after before possible any"
NEW_WORDS += " until row north then pieces between"


@pytest.mark.parametrize("name", NEW_WORDS.split())
def test_a_new_keyword_is_still_a_name(write, name):
    things = f"counters: {{{name}: {{range: 0..9}}}}"
    steps = "set X to X + 1\nif X in 1..2 and X not in [3] and (1 if X > 0 else 0) == X: add X to X"
    steps = steps.replace("X", name)
    steps = steps.replace("some not", "(some) not")  # this was always so
    assert played(write(doing(steps, things)), "go").evaluate(name) == 2


def test_errors_of_every_stage_come_at_once(write):
    text = spec("counters: {n: {range: 3..1}}\ndefine: {a: 1 +, b: nowhere, c: n + a}")
    assert sorted(error.code for error in errors_of(write(text))) == [
        "out-of-range",
        "syntax",
        "unknown-name",
    ]
