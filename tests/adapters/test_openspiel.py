import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ribbit
from adapters import games
from ribbit.adapters import openspiel_game
from ribbit.source.library import bundled_games

pyspiel = pytest.importorskip("pyspiel", reason="the openspiel extra is not installed")

LEDUC = Path(__file__).parents[3] / "shared" / "trials" / "leduc.yaml"


def after(game, *moves):
    state = game.new_initial_state()
    for move in moves:
        state.apply_action(state.string_to_action(move))
    return state


def knowledge(state, player):
    return (
        state.information_state_string(player),
        state.observation_string(player),
        state.observation_tensor(player),
        state.legal_actions(player),
    )


@pytest.mark.parametrize("name", bundled_games())
def test_openspiel_s_own_test(name):
    game = openspiel_game(ribbit.load(name), max_steps=32)
    pyspiel.random_sim_test(game, num_sims=1, serialize=name == "kuhn-poker", verbose=False)


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_games())
def test_openspiel_s_own_test_on_long_games_with_the_most_players(name):
    game = ribbit.load(name)
    game = openspiel_game(game.with_settings(game.player_counts[-1]), max_steps=120)
    pyspiel.random_sim_test(game, num_sims=3, serialize=False, verbose=False)


@pytest.mark.parametrize("spec", ["COPIES", "NOTES", "VAST"])
def test_openspiel_s_own_test_on_odd_games(spec, write):
    game = openspiel_game(ribbit.load(write(getattr(games, spec))))
    pyspiel.random_sim_test(game, num_sims=2, serialize=False, verbose=False)


def test_cfr_finds_the_value_of_kuhn_poker():
    from open_spiel.python.algorithms import cfr, expected_game_score, exploitability

    game = openspiel_game(ribbit.load("kuhn-poker"))
    solver = cfr.CFRPlusSolver(game)
    for _ in range(50):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    assert len(policy.state_lookup) == 12
    value, _ = expected_game_score.policy_value(game.new_initial_state(), [policy, policy])
    assert value == pytest.approx(-1 / 18, abs=0.001)
    assert exploitability.exploitability(game, policy) < 0.005


@pytest.mark.slow
def test_openspiel_s_compiled_cfr_takes_the_same_course_on_both_kuhn_pokers():
    gaps = []
    for game in (openspiel_game(ribbit.load("kuhn-poker")), pyspiel.load_game("kuhn_poker")):
        solver = pyspiel.CFRSolver(game)
        for _ in range(100):
            solver.evaluate_and_update_policy()
        gaps.append(pyspiel.nash_conv(game, solver.average_policy()))
    assert gaps[0] == pytest.approx(gaps[1])


def test_a_game_of_simultaneous_moves_can_be_taken_in_turns_and_solved():
    game = openspiel_game(ribbit.load("goofspiel", options={"cards": 2}))
    assert after(game, "deal prize1").is_simultaneous_node()
    in_turns = pyspiel.convert_to_turn_based(game)
    solver = pyspiel.CFRPlusSolver(in_turns)
    for _ in range(20):
        solver.evaluate_and_update_policy()
    assert pyspiel.nash_conv(in_turns, solver.average_policy()) < 0.02


def test_a_seat_that_is_out_has_no_action_while_the_others_choose_at_once():
    game = openspiel_game(ribbit.load("king-frog", 3, options={"top_card": 1}))
    state = after(game, "place 3", "join back", "join back")
    ribbit_state = state.record().replay().apply("play 1 & play 1 & play 1")
    state.apply_actions([state.legal_actions(player)[0] for player in range(3)])
    assert state.record().replay() == ribbit_state
    assert len(ribbit_state.to_move) == 2
    assert [bool(state.legal_actions(player)) for player in range(3)] == [
        seat in ribbit_state.to_move for seat in (1, 2, 3)
    ]


def test_another_seat_s_cards_are_unknown_even_from_which_copy_one_holds(write):
    game = openspiel_game(ribbit.load(write(games.COPIES)))
    one, other = (after(game, f"deal {card}", "deal 1", f"stow {card}") for card in (1, 2))
    assert knowledge(one, 1) == knowledge(other, 1)
    assert one.information_state_string(0) != other.information_state_string(0)


def test_a_secret_move_is_unknown_to_others_and_never_forgotten_by_its_maker(write):
    game = openspiel_game(ribbit.load(write(games.NOTES)))
    early = [after(game, f"write {n}") for n in (1, 2)]
    assert knowledge(early[0], 1) == knowledge(early[1], 1)
    one, other = (after(game, f"write {n}", "write 1", "wipe", "wipe") for n in (1, 2))
    assert one.record().replay() == other.record().replay()
    assert one.observation_tensor(0) == other.observation_tensor(0)
    assert one.information_state_string(0) != other.information_state_string(0)
    assert one.information_state_string(0).startswith(early[0].information_state_string(0))


def test_a_public_observer_sees_no_hand():
    from open_spiel.python.observation import make_observation

    game = openspiel_game(ribbit.load("kuhn-poker"))
    kind = pyspiel.IIGObservationType(perfect_recall=True, private_info=pyspiel.PrivateInfoType.NONE)
    public = make_observation(game, kind)
    assert len({public.string_from(after(game, f"deal {card}", "deal K"), 0) for card in "JQ"}) == 1


def test_the_game_s_type_follows_from_the_spec(write):
    kind = pyspiel.GameType
    poker, pig = (openspiel_game(ribbit.load(name)) for name in ("kuhn-poker", "pig"))
    notes = openspiel_game(ribbit.load(write(games.NOTES)))
    assert (poker.min_utility(), poker.max_utility(), poker.get_type().utility) == (
        -2,
        2,
        kind.Utility.ZERO_SUM,
    )
    assert (notes.min_utility(), notes.max_utility(), notes.get_type().utility) == (
        0,
        3,
        kind.Utility.GENERAL_SUM,
    )
    assert notes.get_type().chance_mode == kind.ChanceMode.DETERMINISTIC
    assert pig.get_type().information == kind.Information.PERFECT_INFORMATION
    assert poker.get_type().information == kind.Information.IMPERFECT_INFORMATION


def test_a_game_is_found_again_by_its_name_and_can_be_pickled(write):
    variant = write("{ribbit: 1, variant: v, of: king-frog}", "odd (name), a=b+c.yaml")
    rules = ribbit.load("king-frog", 3, ["cancel", variant], {"pond": ["red", "wild", "blue", "red"]})
    game = openspiel_game(rules, max_steps=9)
    for again in (pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game))):
        assert (again.new_initial_state().record().game, again.max_game_length()) == (rules, 9)
    assert pyspiel.load_game("ribbit(game=pig)").num_players() == 2


def test_python_exits_cleanly_with_the_game_registered():
    subprocess.run([sys.executable, "-c", "import ribbit.adapters.openspiel"], check=True)


def test_an_illegal_action_is_refused():
    state = openspiel_game(ribbit.load("pig")).new_initial_state()
    with pytest.raises(ribbit.IllegalMove):
        state.apply_action(1)


def information_sets(game):
    found, waiting = set(), [game.new_initial_state()]
    while waiting:
        state = waiting.pop()
        if not (state.is_terminal() or state.is_chance_node()):
            found.add(state.information_state_string())
        waiting += [state.child(action) for action in state.legal_actions()]
    return len(found)


@pytest.mark.slow
@pytest.mark.skipif(not LEDUC.exists(), reason="the trial games in ../shared are absent")
def test_leduc_has_as_many_information_sets_as_openspiel_s_own():
    assert information_sets(openspiel_game(ribbit.load(LEDUC))) == 936


def test_a_resampled_game_looks_the_same_to_the_player_and_has_each_hand_that_it_could():
    state = after(openspiel_game(ribbit.load("kuhn-poker")), "deal Q", "deal K", "check", "bet")
    sampler = pyspiel.UniformProbabilitySampler(1, 0, 1)
    others = [state.resample_from_infostate(0, sampler) for _ in range(20)]
    assert {each.information_state_string(0) for each in others} == {state.information_state_string(0)}
    assert {each.record().moves[1] for each in others} == {"deal J", "deal K"}
    assert all(each.history()[2:] == state.history()[2:] for each in others)


def test_the_ismcts_bot_plays_and_never_folds_the_king():
    from open_spiel.python.algorithms import ismcts, mcts

    game, rng = openspiel_game(ribbit.load("kuhn-poker")), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2.0, 40, random_state=rng)
    state = after(game, "deal J", "deal K", "bet")
    assert state.action_to_string(bot.step(state)) == "call"


def test_a_simultaneous_node_has_joint_actions_as_openspiel_s_own_goofspiel_does():
    ours = after(openspiel_game(ribbit.load("goofspiel", options={"cards": 3})), "deal prize1")
    theirs = pyspiel.load_game("goofspiel(num_cards=3)").new_initial_state().child(0)
    assert ours.legal_actions() == theirs.legal_actions() == list(range(9))
    assert ours.action_to_string(pyspiel.PlayerId.SIMULTANEOUS, 5) == "bid 3 & bid 2"
    assert ours.child(5).record().moves[-1] == "bid 3 & bid 2"
    for wrong in (
        lambda: ours.apply_action(9),
        lambda: ours.apply_action(-1),
        lambda: ours.apply_actions([0]),
    ):
        with pytest.raises(ribbit.IllegalMove):
            wrong()
    for state in (ours, theirs):
        state.apply_action(5)
    assert [each.player for each in ours.full_history()] == [each.player for each in theirs.full_history()]
