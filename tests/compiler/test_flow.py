"""Who moves when, and how a game ends."""

import pytest

import ribbit
from ribbit.game.examples import run_examples
from tiny import play, spec, texts


@pytest.fixture
def load(write):
    return lambda text, **settings: ribbit.load(write(spec(text)), **settings)


def movers(game, count):
    """Who is asked, and in which phase, if all take their first move."""
    state, found = game.initial_state(), []
    while len(found) < count and state.to_move:
        found.append(f"{state.phase}{''.join(map(str, state.to_move))}")
        state = state.apply(*(state.moves(seat)[0] for seat in state.to_move))
    return " ".join(found)


def test_phases_nest_repeat_and_are_skipped(load):
    game = load("""
        phases:
          round: {by: players, phases: [a, b]}
          a: {actions: [wait]}
          b: {when: me is player(2), actions: [wait]}
          c: {together: players, actions: [wait]}
        flow: [{repeat: [round], times: 2}, c]
    """)
    assert movers(game, 20) == "a1 a2 b2 a1 a2 b2 c12"


def test_the_order_is_judged_afresh_before_each_turn(load):
    game = load("""
        players: 3
        counters: {n: {each: player, range: 0..99, start: 4 - my.number}}
        actions: {wait: {do: add 9 to player(2).n}}
        phases: {turn: {by: players, order: my.n, actions: [wait]}}
    """)
    assert movers(game, 3) == "turn3 turn1 turn2"


ROUND_THE_TABLE = """
    players: 4
    markers: {leader: {holds: player, start: %s}}
    actions: {wait: {do: set leader to me.previous}}
    phases: {turn: {by: players except player(4), first: leader, actions: [wait]}}
"""


@pytest.mark.parametrize(
    ("leader", "seats"), [("player(2)", "231123"), ("player(3)", "312123"), ("nothing", "123231")]
)
def test_the_first_player_is_settled_as_the_phase_begins(load, leader, seats):
    assert movers(load(ROUND_THE_TABLE % leader), 6).replace("turn", "").replace(" ", "") == seats


@pytest.mark.parametrize(("player", "later"), [(3, "[3, 1, 2]"), (1, "[1, 2]"), (2, "[2]")])
def test_an_example_joins_a_round_that_began_elsewhere(load, player, later):
    game = load(f"""
        players: 3
        counters: {{n: {{each: player, range: 0..1}}}}
        actions: {{wait: {{do: set my.n to 1}}}}
        phases: {{turn: {{by: players, first: player(3), actions: [wait], then: finish with over}}}}
        examples:
          it:
            at: turn
            player: {player}
            moves: [{"wait, " * later.count(",")}wait]
            ending: over
            then: "[p.number for p in players where p.n == 1] == {later}"
    """)
    assert run_examples(game)[0].problems == ()


def test_a_player_who_is_out_is_asked_nothing_more(load):
    game = load("""
        players: 3
        actions: {wait: {do: eliminate player(2)}}
        phases: {turn: {by: seats, actions: [wait]}, all-in: {together: seats, actions: [wait]}}
        flow: [turn, all-in]
    """)
    assert movers(game, 9) == "turn1 turn3 all-in13"


def test_going_again_runs_the_phase_s_steps_again_but_not_its_then(load):
    game = load("""
        counters: {began: {range: 0..9}, ended: {range: 0..9}}
        actions: {wait: {}, more: {do: go again}}
        phases: {turn: {by: players, do: add 1 to began, actions: [wait, more], then: add 1 to ended}}
    """)
    state = play(game, "more", "wait")
    assert (state.to_move, state.evaluate("began"), state.evaluate("ended")) == ((2,), 3, 0)


def test_until_is_judged_after_each_pass(load):
    game = load("""
        counters: {n: {range: 0..9}}
        actions: {wait: {do: add 1 to n}}
        flow: [{repeat: [turn], until: n > 0}]
    """)
    assert movers(game, 9) == "turn1 turn2"


def test_moves_made_at_once_are_kept_while_one_of_them_asks_a_question(load):
    game = load("""
        counters: {n: {each: player, range: 0..9}}
        actions:
          bid:
            choose: x in 1..3
            do: |
              ask my.next to wait or double
              set my.n to (2 * x if answer is double else x)
          wait: {}
          double: {}
        phases: {turn: {together: players, actions: [bid]}}
    """)
    state = play(game, "bid 1 & bid 3")
    assert state.to_move == (2,)
    state = state.apply("wait").apply("double")
    assert [state.evaluate("my.n", seat) for seat in (1, 2)] == [1, 6]


def test_optional_choices_and_their_notation(load):
    game = load("""
        actions:
          wait:
            choose: [optional x in 1..2, optional y in 1..2]
            require: {apart: x != y}
    """)
    assert sorted(texts(game.initial_state().moves())) == [
        "wait",
        "wait - 1",
        "wait - 2",
        "wait 1",
        "wait 1 2",
        "wait 2",
        "wait 2 1",
    ]


def test_a_condition_that_asks_whether_a_choice_was_left_out_is_not_skipped(load):
    game = load("""
        actions:
          wait:
            choose: [x in 1..2, optional y in 1..2]
            require: {naming: (x == 2) == (y is not nothing)}
    """)
    assert texts(game.initial_state().moves()) == ["wait 1", "wait 2 1", "wait 2 2"]
    with pytest.raises(ribbit.IllegalMove, match="naming"):
        game.initial_state().apply("wait 2")


ENDINGS = """
    counters: {n: {range: 0..9}}
    actions: {wait: {do: add 1 to n}}
    endings:
      one: {when: n == 1, winner: player(1)}
      two: {when: n == 1, %s}
"""


@pytest.mark.parametrize(
    ("second", "ending", "winners"),
    [
        ("winner: player(1)", "one", (1,)),
        ("winner: players, beats: [one]", "two", (1, 2)),
        ("beats: [one]", "two", ()),
    ],
)
def test_two_endings_at_once(load, second, ending, winners):
    state = play(load(ENDINGS % second), "wait")
    assert state.outcome == ribbit.Outcome(winners, ending)
    assert (state.to_move, state.chances(), state.moves()) == ((), [], [])


@pytest.mark.parametrize(
    ("second", "code"), [("winner: player(2)", "clash"), ("winner: the p in players, beats: [one]", "winner")]
)
def test_an_unclear_winner_is_a_fault(load, second, code):
    with pytest.raises(ribbit.RuleFault) as caught:
        play(load(ENDINGS % second), "wait")
    assert caught.value.diagnostics[0].code == code


def test_an_ending_that_holds_only_within_an_action_does_not_count(load):
    game = load("""
        counters: {n: {range: 0..1}}
        actions:
          wait: {do: {up: set n to 1, down: set n to 0}}
        endings: {up: {when: n == 1}}
    """)
    assert play(game, "wait").outcome is None


def test_scores_come_with_the_outcome(load):
    game = load("""
        actions: {wait: {do: finish with over}}
        endings: {over: {winner: my.next}}
        score: 5 if me in winners else -my.number
    """)
    assert play(game, "wait").outcome == ribbit.Outcome((2,), "over", (-1, 5))


@pytest.mark.parametrize(
    ("text", "moves", "words"),
    [
        ("flow: [turn]", 2, "flow has run out"),
        ("actions: {wait: {do: eliminate me}}", 2, "Every player is out"),
        ("actions: {wait: {require: {lead: me is player(1)}}}", 1, "Seat 2 must move"),
    ],
)
def test_a_dead_end_says_why(load, text, moves, words):
    game = load(text)
    assert game.initial_state().dead_end is None
    state = play(game, *["wait"] * moves)
    assert state.outcome is None
    assert words in state.dead_end.message
