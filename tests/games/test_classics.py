"""The classic games, held against figures and programs from elsewhere."""

import random
from collections import defaultdict
from fractions import Fraction
from itertools import product

import networkx as nx
import numpy as np
import pytest

import ribbit


def histories(state, chance=Fraction(1), choices=()):
    """Each whole game: its chance if every move is made, the view and move at each choice, and its end."""
    if state.outcome:
        yield chance, choices, state.outcome
    for move, probability in state.chances():
        yield from histories(state.apply(move), chance * probability, choices)
    for seat in state.to_move:
        for move in state.moves():
            yield from histories(state.apply(move), chance, (*choices, (state.view(seat), str(move))))


def test_kuhn_poker_has_30_histories_and_12_information_sets():
    games = list(histories(ribbit.load("kuhn-poker").initial_state()))
    assert len(games) == 30
    assert len({view for _, choices, _ in games for view, _ in choices}) == 12
    assert {outcome.scores for *_, outcome in games} == {(1, -1), (-1, 1), (2, -2), (-2, 2)}


def test_kuhns_equilibrium_costs_the_first_player_an_eighteenth():
    third = Fraction(1, 3)
    # The chance that a seat adds a chip, by its card and by whether it faces a bet.
    bold = {
        (1, False): {"J": 0, "Q": 0, "K": 0},
        (1, True): {"J": 0, "Q": third, "K": 1},
        (2, False): {"J": third, "Q": 0, "K": 1},
        (2, True): {"J": 0, "Q": third, "K": 1},
    }
    value = 0
    for chance, choices, outcome in histories(ribbit.load("kuhn-poker").initial_state()):
        for view, move in choices:
            adds = bold[view.seat, move in ("call", "fold")][view.cards("hand")[0]]
            chance *= adds if move in ("bet", "call") else 1 - adds
        value += chance * outcome.scores[0]
    assert value == Fraction(-1, 18)


@pytest.mark.parametrize(("cards", "games"), [(13, 1000), (3, 100)])
def test_goofspiel_agrees_with_openspiel(cards, games):
    pyspiel = pytest.importorskip("pyspiel", reason="open-spiel is not installed")
    ours = ribbit.load("goofspiel", options={"cards": cards})
    theirs = pyspiel.load_game("goofspiel", {"num_cards": cards, "points_order": "random"})
    rng, results = random.Random(cards), set()
    for _ in range(games):
        state, other = ours.initial_state(), theirs.new_initial_state()
        while not other.is_terminal():
            prizes = {f"deal prize{prize + 1}": odds for prize, odds in other.chance_outcomes()}
            assert {str(move): float(odds) for move, odds in state.chances()} == pytest.approx(prizes)
            prize = rng.choice(other.legal_actions())
            other.apply_action(prize)
            state = state.apply(f"deal prize{prize + 1}")
            for seat in (1, 2):
                legal = [f"bid {bid + 1}" for bid in other.legal_actions(seat - 1)]
                assert [str(move) for move in state.moves(seat)] == legal
            bids = [rng.choice(other.legal_actions(player)) for player in (0, 1)]
            other.apply_actions(bids)
            state = state.apply(*(f"bid {bid + 1}" for bid in bids))
        # OpenSpiel plays the last round by itself, since it holds no choice.
        ((prize, _),) = state.chances()
        state = state.apply(prize)
        (last_bids,) = product(state.moves(1), state.moves(2))
        winners = state.apply(*last_bids).outcome.winners
        assert winners == tuple(seat for seat, gain in enumerate(other.returns(), 1) if gain > 0)
        results.add(winners)
    assert results == {(), (1,), (2,)}


def test_snakes_and_ladders_takes_39_turns_on_average_and_7_at_best():
    game = ribbit.load("snakes-and-ladders")
    graph = game.graph(engine="python").to_networkx()
    (end,) = (state for state in graph if state.outcome)
    assert nx.shortest_path_length(graph, game.initial_state(), end) == 7
    playing = {state: index for index, state in enumerate(each for each in graph if each != end)}
    equations = np.eye(len(playing))
    for before, after, probability in graph.edges(data="probability"):
        if after != end:
            equations[playing[before], playing[after]] -= float(probability)
    turns = np.linalg.solve(equations, np.ones(len(playing)))
    assert turns[playing[game.initial_state()]] == pytest.approx(39.2251223082, abs=1e-9)


def test_pig_has_one_choice_for_each_seat_pair_of_scores_and_total():
    game = ribbit.load("pig", options={"goal": 12})
    found = defaultdict(list)
    for state in game.graph(engine="python").to_networkx():
        if state.to_move:
            view = state.view()
            scores = view.value("points", 1), view.value("points", 2)
            found[state.to_move, scores, view.value("total")].append(state)
    # No score or total is ever 1, and a total that reaches the goal has won.
    sums = [0, *range(2, 12)]
    assert found.keys() == {
        ((seat,), scores, total)
        for seat, scores, total in product((1, 2), product(sums, sums), sums)
        if scores[seat - 1] + total < 12
    }
    assert all(len(states) == 1 for states in found.values())


def test_ur_throws_four_two_sided_dice():
    chances = {str(move): odds * 16 for move, odds in ribbit.load("ur").initial_state().chances()}
    assert chances == {"roll 0": 1, "roll 1": 4, "roll 2": 6, "roll 3": 4, "roll 4": 1}
