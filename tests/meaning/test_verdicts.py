"""Small games whose odds and verdicts are worked out by hand."""

import textwrap
from fractions import Fraction

import pytest

import ribbit
import tiny
from ribbit.game.crosscheck import disagreement
from ribbit.reference.play import Play

ONE_TURN = "phases: {turn: {by: players, actions: [act], then: finish with over}}\nflow: [turn]\n"


@pytest.fixture
def load(write):
    return lambda *parts, **settings: ribbit.load(
        write(tiny.spec("\n".join(textwrap.dedent(part).strip("\n") for part in parts))), **settings
    )


def ends(play, odds=Fraction(1)):
    """Each end of random play on the reference, with its chance."""
    if not (play.to_move or play.chances()):
        yield play, odds
        return
    ways = [((text,), chance) for text, chance in play.chances()] or [((), Fraction(1))]
    for player in play.to_move:
        moves = play.moves(player)
        ways = [((*step, move), chance / len(moves)) for step, chance in ways for move in moves]
    for step, chance in ways:
        after = play.copy()
        after.play(*step)
        yield from ends(after, odds * chance)


def assert_chance(game, ending, expected):
    """On the reference, and from `odds`."""
    assert (
        sum(odds for play, odds in ends(Play(game.ruleset)) if str(play.position.ending) == ending)
        == expected
    )
    assert ribbit.odds(game, engine="python").endings.get(ending, 0) == pytest.approx(expected)


def reachable(game, condition):
    return {"reachable": True, "unreachable": False}[ribbit.reach(game, condition, engine="python").verdict]


def checked(game):
    return ribbit.check(game, engine="python", max_states=2000)


def first_moves(game):
    moves = tiny.texts(game.initial_state().moves())
    assert Play(game.ruleset).moves(game.ruleset.components.seats[0]) == moves
    return moves


# ---- Copies and repeats


@pytest.mark.parametrize(("golds", "held"), [(2, [1, 1, 0]), (3, [1, 1, 1])])
def test_players_who_choose_one_card_together_each_get_a_copy(load, golds, held):
    game = load(
        f"cards: {{coin: {{table: {{gold: {{copies: {golds}}}}}, start: market}}}}",
        """
        players: 3
        zones: {market: {}, hand: {each: player}}
        actions: {take: {choose: x in market, do: "if x in market: move x to my.hand"}}
        phases: {turn: {together: players, actions: [take], then: finish with over}}
        flow: [turn]
        """,
    )
    state = game.initial_state().apply(*["take gold"] * 3)
    assert [len(state.view().cards("hand", seat)) for seat in (1, 2, 3)] == held
    assert disagreement(game, ["take gold & take gold & take gold"]) is None


@pytest.mark.parametrize(
    "alike", ["A is B", "A == B", "(the A) is (the B)", "(the A) in B", "A except B is empty"]
)
def test_two_dealt_cards_match_one_time_in_three(load, alike):
    game = load(
        """
        cards: {pip: {with: {v: 1..2}, copies: 2, start: deck}}
        zones: {deck: {}, A: {}, B: {}}
        flow: [flip, close]
        phases: {flip: {do: "deal 1 from deck to A\\ndeal 1 from deck to B"}, close: {do: finish with over}}
        """,
        f"endings: {{over: {{}}, snap: {{when: {alike}}}}}",
    )
    assert_chance(game, "snap", Fraction(1, 3))


@pytest.mark.parametrize(
    "things", ["bag", "(bag if loaded else fair)", "urn", "[1, 1] + fair", "(bag otherwise fair)"]
)
def test_repeats_weigh_a_pick(load, things):
    game = load(
        """
        options: {loaded: {default: true}, bag: {default: [1, 1, 1, 2]}, fair: {default: [1, 2]}}
        define: {urn: k in bag where k > 0}
        endings: {one: {}, two: {when: true}}
        flow: [draw]
        """,
        f'phases: {{draw: {{do: "pick k in {things} at random\\nif k == 1: finish with one"}}}}',
    )
    assert_chance(game, "one", Fraction(3, 4))


# ---- Dice and laps


DIE = """
    players: 1
    dice: {d: {sides: 6}}
    actions: {act: {}}
    phases: {turn: {by: players, do: roll d, actions: [act], then: finish with over}}
    flow: [turn]
"""


def test_a_die_keeps_its_face_for_every_reader(load):
    assert reachable(load(DIE), "d == 6")
    assert reachable(load(DIE), "d == 6 and ending is over")
    assert not reachable(load(DIE), "d == 0 and ending is over")
    assert checked(load(DIE, "invariants: {low: d != 6}"))["invariants.low"].verdict == "refuted"
    assert checked(load(DIE, "define: {face: d}\ngoals: {six: face == 6}"))["goals.six"].verdict == "proved"
    assert load(DIE, "score: d").initial_state().apply("roll 4").apply("act").outcome.scores == (4,)
    assert reachable(ribbit.load("pig", options={"goal": 10}), "die == 6")


def test_a_die_that_is_never_rolled_gets_a_note(load):
    game = load(
        "dice: {d: {sides: 6}}\ncounters: {n: {range: 0..9}}\nactions: {act: {do: add d to n}}", ONE_TURN
    )
    assert any("`d`" in finding.diagnostic.message for finding in checked(game).findings)


RING = """
    pieces: {car: {each: player, track: loop, start: 1}}
    actions: {wait: {do: advance my.car by 1}}
    endings: {won: {when: some p in players where p.car.distance >= 8}}
"""


def test_a_distance_on_a_ring_is_true_or_asks_for_laps(load):
    found = ribbit.reach(load("tracks: {loop: {shape: ring, spaces: 4, laps: 3}}", RING), ending="won")
    assert len(found.record.moves) == 15
    try:
        found = ribbit.reach(load("tracks: {loop: {shape: ring, spaces: 4}}", RING), ending="won")
    except ribbit.SpecError as error:
        assert "laps" in str(error)
    else:
        assert len(found.record.moves) == 15


# ---- Choices that are left out


@pytest.mark.parametrize(
    ("condition", "moves"),
    [
        ("a + (b otherwise 0) == 3", ["act 1 2", "act 2 1", "act 3"]),
        ("sum([a, b]) == 3", ["act 1 2", "act 2 1", "act 3"]),
        ("a + b == 4", ["act 1", "act 2 2", "act 2", "act 3 1", "act 3"]),
        ("b is nothing and a == 1", ["act 1"]),
        ("(some b) and a == 1", ["act 1 1", "act 1 2"]),
    ],
)
def test_a_condition_is_skipped_only_if_it_does_not_provide_for_nothing(load, condition, moves):
    action = f'actions: {{act: {{choose: [a in 1..3, optional b in 1..2], require: {{fit: "{condition}"}}}}}}'
    assert first_moves(load(action, ONE_TURN)) == moves


@pytest.mark.parametrize(
    "step", ["add k to n", "set n to k", "subtract k from n", "repeat k times: add 1 to n"]
)
def test_a_choice_that_is_left_out_is_no_number(load, step):
    game = load(
        "counters: {n: {range: 0..9, start: 5}}",
        f'actions: {{act: {{choose: optional k in 1..2, do: "{step}"}}}}',
        ONE_TURN,
    )
    with pytest.raises(ribbit.RuleFault) as caught:
        game.initial_state().apply("act")
    assert caught.value.diagnostics[0].code == "nothing"
    assert checked(game)["no-breakdown"].verdict == "refuted"


# ---- Turns and endings


@pytest.mark.parametrize("more", ["", ", while: my.wage < 3"])
def test_a_player_who_is_out_takes_no_further_turn(load, more):
    game = load(
        """
        counters: {wage: {each: player, range: 0..9}}
        actions: {act: {do: "go again\\neliminate me"}}
        endings: {over: {when: players is empty}}
        flow: [turn]
        """,
        f"phases: {{turn: {{by: players, do: add 1 to my.wage, actions: [act]{more}}}}}",
    )
    assert not reachable(game, "player(1).wage == 2")
    assert reachable(game, "ending is over")


@pytest.mark.parametrize("when", ["some p in players where p.ready", "late", "phase is second"])
def test_an_ending_sees_the_phase_however_it_asks(load, when):
    game = load(
        """
        players: 1
        define: {ready: can stop, late: phase is second}
        actions: {wait: {}, stop: {require: {late: phase is second}}}
        phases: {opening: {by: players, actions: [wait]}, second: {do: say "second"}}
        flow: [opening, second]
        """,
        f"endings: {{over: {{when: {when}}}}}",
    )
    assert_chance(game, "over", 1)


@pytest.mark.parametrize("winner", ["richest", "same(richest)", "the p in players with highest p.n"])
def test_a_tie_for_the_winner_is_an_unclear_winner(load, winner):
    game = load(
        """
        counters: {n: {each: player, range: 0..9}}
        define: {richest: the p in players with highest p.n, same(x): x}
        actions: {act: {choose: k in 1..2, do: add k to my.n}}
        """,
        ONE_TURN,
        f"endings: {{over: {{winner: {winner}}}}}",
    )
    assert checked(game)["clear-winner"].verdict == "refuted"


def test_a_large_finite_condition_is_no_endless_loop(load):
    game = load(
        """
        players: 1
        cards: {pip: {with: {v: 1..24}, start: hand}}
        zones: {hand: {}}
        define: {kin(c): count(d in hand where some k in 1..3 where d.v mod k == c.v mod k)}
        actions:
          act: {choose: [a in hand, b in hand], require: {alike: all c in hand have kin(c) + kin(a) > b.v}}
        """,
        ONE_TURN,
    )
    assert len(game.initial_state().moves()) == 24 * 24


# ---- Names and ranks


@pytest.mark.parametrize("options", [{}, {"wild": "queen"}])
def test_an_option_changes_no_word_s_rank(load, options):
    game = load(
        """
        cards: {court: {with: {rank: [jack, queen, king]}}}
        options: {wild: {default: king}}
        """,
        options=options,
    )
    assert game.initial_state().evaluate("(the c in court with highest c.rank).rank") == "king"
    assert game.initial_state().evaluate("(the c in court with lowest c.rank).rank") == "jack"


@pytest.mark.parametrize("ranks", ["[9, 10, J, Q]", '["9", "10", "J", "Q"]', "[9..10, J, Q]"])
def test_ranks_may_mix_numbers_and_words(load, ranks):
    state = load(f"cards: {{plain: {{with: {{rank: {ranks}, suit: [C]}}}}}}").initial_state()
    assert state.evaluate("the c in plain with lowest c.rank").startswith("9")
    assert state.evaluate("the c in plain with highest c.rank").startswith("Q")


def test_a_seat_s_attribute_is_not_hidden_by_a_definition(load):
    game = load(
        "seats: {bonus: [1, 2]}\ndefine: {bonus: 5}",
        "endings: {over: {winner: p in players with highest p.bonus}}",
        "actions: {act: {}}",
        ONE_TURN,
    )
    assert tiny.play(game, "act", "act").outcome.winners == (2,)
    assert any("bonus" in finding.diagnostic.message for finding in checked(game).findings)


def test_an_attribute_in_the_wrong_case_is_pointed_out(load):
    gems = "cards: {gem: {table: {ruby: {Worth: 2}, opal: {worth: 1}}}}"
    game = load(gems, "actions: {act: {}}\nscore: sum(g.worth for g in gem)", ONE_TURN)
    assert any("`Worth`" in finding.diagnostic.message for finding in checked(game).findings)


def test_copies_may_have_a_capital(load):
    game = load("cards: {gem: {table: {ruby: {}, opal: {Copies: 2}}}}")
    assert game.initial_state().evaluate("count(opal)") == 2


@pytest.mark.parametrize("body", ["p.previous", "p.next.next", "p.number + 1"])
def test_a_definition_that_nothing_uses_need_not_say_what_it_takes(load, body):
    assert first_moves(load(f"define: {{before(p): {body}}}")) == ["wait"]
