"""The Python contract."""

import pickle
from fractions import Fraction

import networkx as nx
import pytest

import ribbit
from tiny import play, texts


@pytest.fixture(scope="module")
def game():
    return ribbit.load("king-frog", options={"top_card": 2})


def test_a_game_tells_its_settings():
    game = ribbit.load("frogger", players=3, variants=["crocodiles"], options={"frogs": 4})
    assert (game.title, game.players, game.variants) == ("Frogger", 3, ("crocodiles",))
    assert (game.options["frogs"], game.options["hand_size"], game.player_counts) == (4, 4, range(2, 6))


def test_states_are_values(game):
    start = game.initial_state()
    after = start.apply("place 3")
    assert start == game.initial_state() != after
    assert len({after, start.apply("PLACE  3"), start.apply(start.moves(1)[2])}) == 1
    assert pickle.loads(pickle.dumps(after)) == after
    assert after != ribbit.load("king-frog", options={"top_card": 3}).initial_state().apply("place 3")


def test_a_joint_move_takes_one_argument_for_each_seat_or_one_text(game):
    state = play(game, "place 1", "join front")
    assert (state.to_move, texts(state.moves(2))) == ((1, 2), ["play 1", "play 2"])
    assert (
        state.apply("play 1", "play 2") == state.apply("play 1 & play 2") != state.apply("play 2", "play 1")
    )


def test_a_seat_that_is_not_to_move_has_no_moves(game):
    assert game.initial_state().moves(2) == []


def test_chance_has_exact_probabilities_and_no_mover():
    state = ribbit.load("frogger").initial_state()
    assert state.to_move == ()
    assert [chance for _, chance in state.chances()] == [Fraction(1, 36)] * 36


@pytest.mark.parametrize(
    ("moves", "error"),
    [
        (["dance"], ribbit.InvalidMove),
        ([""], ribbit.InvalidMove),
        (["join front"], ribbit.IllegalMove),
        (["place 1", "place 2"], ribbit.IllegalMove),
        ([], ribbit.IllegalMove),
        ([None], ribbit.InvalidMove),
    ],
)
def test_bad_moves_are_told_apart(game, moves, error):
    with pytest.raises(error):
        game.initial_state().apply(*moves)


@pytest.mark.parametrize("seat", [0, 3, -1, "1"])
def test_a_seat_that_does_not_exist_is_an_error(game, seat):
    for method in (game.initial_state().moves, game.initial_state().view):
        with pytest.raises(ribbit.SpecError, match="no seat"):
            method(seat)


def test_every_edge_of_the_networkx_graph_is_a_move_that_applies():
    game = ribbit.load("kuhn-poker")
    found = game.graph(max_states=100_000)
    graph = found.to_networkx()
    assert found.complete
    assert (len(graph), graph.number_of_edges()) == (found.states, found.transitions)
    assert nx.descendants(graph, game.initial_state()) == set(graph) - {game.initial_state()}
    for before, after, edge in graph.edges(data=True):
        assert before.apply(*edge["moves"]) == after
        assert ("probability" in edge) == (not before.to_move)


def test_a_graph_that_is_cut_off_says_so(game):
    graph = game.graph(max_states=50)
    assert not graph.complete
    assert len(graph.to_networkx()) == graph.states <= 50


def test_the_rule_graph_links_rules_to_what_they_name(game):
    assert nx.has_path(game.rule_graph(), "endings.lap", "pieces.frog")
    assert not nx.has_path(game.rule_graph(), "endings.lap", "zones.lost")
