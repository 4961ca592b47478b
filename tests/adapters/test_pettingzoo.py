import pytest

import ribbit
from adapters import games
from ribbit.adapters import pettingzoo_env
from ribbit.source.library import bundled_games, bundled_variants

zoo = pytest.importorskip("pettingzoo.test", reason="the pettingzoo extra is not installed")
# PettingZoo warns of an empty mask, which is what an agent has once its game is over.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Action mask (numpy array is all zeros|is a single)",
    "ignore:Observation (space for each agent probably|is not a NumPy)",
)
EACH_VARIANT = [
    pytest.param(f"{game}/{variant}", marks=pytest.mark.slow)
    for game in bundled_games()
    for variant in bundled_variants(game)
    if variant != "as-printed"
]


def play(env, *moves):
    for move in moves:
        numbers = {text: number for number, text in env.moves(env.agent_selection).items()}
        env.step(numbers[move])


@pytest.mark.parametrize("name", [*bundled_games(), *EACH_VARIANT])
def test_pettingzoo_s_own_api_test(name):
    game = ribbit.load(name)
    zoo.api_test(pettingzoo_env(game.with_settings(game.player_counts[-1]), max_steps=150), num_cycles=100)


@pytest.mark.parametrize("spec", ["COPIES", "NOTES", "VAST"])
def test_the_api_test_on_odd_games(spec, write):
    zoo.api_test(pettingzoo_env(ribbit.load(write(getattr(games, spec)))), num_cycles=10)


def test_a_seed_repeats_the_game():
    game = ribbit.load("goofspiel")
    zoo.seed_test(lambda: pettingzoo_env(game), num_cycles=20)


def test_a_choice_made_at_once_does_not_show_until_all_have_chosen():
    env, seen = pettingzoo_env(ribbit.load("king-frog")), []
    for card in ("play 1", "play 5"):
        env.reset()
        play(env, "place 1", "join front", card)
        assert env.agent_selection == "player_1"
        seen.append(([part.tolist() for part in env.observe("player_1").values()], env.render()))
    assert seen[0] == seen[1]
    play(env, "play 2")
    assert env.record().moves[-1] == "play 5 & play 2"


def test_rewards_are_the_scores_and_the_record_replays():
    env = pettingzoo_env(ribbit.load("kuhn-poker"))
    play(env, "bet", "call")
    assert all(env.terminations.values())
    assert tuple(env.rewards.values()) == env.record().replay().outcome.scores in ((2, -2), (-2, 2))


def test_a_game_without_choices_has_one_action_and_chance_falls_fairly():
    env = pettingzoo_env(ribbit.load("snakes-and-ladders"), max_steps=1)
    rolls = set()
    for seed in range(60):
        env.reset(seed)
        play(env, "wait")
        assert (env.truncations, env.terminations) == ({"player_0": True}, {"player_0": False})
        rolls |= set(env.record().moves)
    assert len(rolls) == 6


def test_an_illegal_action_is_refused_and_changes_nothing():
    env = pettingzoo_env(ribbit.load("pig"))
    for action in (1, 2, -1, 99, None):
        with pytest.raises(ribbit.IllegalMove):
            env.step(action)
    assert (env.moves("player_0"), env.moves("player_1"), env.record().moves) == ({0: "roll"}, {}, ())


def test_a_dead_end_is_a_fault_and_no_result(write):
    with pytest.raises(ribbit.RuleFault):
        play(pettingzoo_env(ribbit.load(write(games.STUCK))), "go")
