import random
import sys

import pytest

import ribbit
from ribbit import adapters
from ribbit.adapters.history import Arena
from ribbit.adapters.payoffs import payoffs
from ribbit.source.library import bundled_games


def random_game(table, rng):
    history = table.start
    while not history.over:
        yield history
        moves = [rng.choice([*history.legal(seat).values()]) for seat in history.state.to_move]
        history = history.after(moves or [rng.choice([*history.chances().values()])[0]])
    yield history


@pytest.mark.parametrize("name", bundled_games())
def test_numbers_and_observations_are_as_fine_as_moves_and_views_and_no_finer(name):
    table, rng, seen = Arena(ribbit.load(name), 80), random.Random(3), {}
    for history in random_game(table, rng):
        state = history.state
        assert len(history.chances()) == len(state.chances()) or history.over
        for seat in () if history.over else state.to_move:
            legal = history.legal(seat)
            assert sorted(map(str, legal.values())) == sorted(map(str, state.moves(seat)))
            if table.moves.fixed:
                assert all(table.moves.choice(number) == move.choice for number, move in legal.items())
        view = state.view(1)
        tensor = table.encoding.tensor(view)
        assert 0 <= tensor.min() <= tensor.max() <= 1
        assert (table.encoding.tensor(view.guess(rng).view(1)) == tensor).all()
        assert seen.setdefault(tensor.tobytes(), view) == view


@pytest.mark.parametrize(
    ("players", "winners", "expected"),
    [
        (1, "me", [1]),
        (2, "me", [1, -1]),
        (3, "me", [1, -0.5, -0.5]),
        (3, "players except me", [-0.5, 0.25, 0.25]),
        (2, "players", [0, 0]),
        (2, "p in players where false", [0, 0]),
    ],
)
def test_the_losers_pay_the_winners(write, players, winners, expected):
    spec = f"""
        {{ribbit: 1, game: G, players: {players}, flow: [turn], endings: {{over: {{winner: {winners}}}}},
        phases: {{turn: {{by: players, do: finish with over}}}}}}
    """
    assert payoffs(ribbit.load(write(spec)).initial_state()) == expected


@pytest.mark.parametrize(
    ("adapter", "module", "extra"),
    [
        (adapters.pettingzoo_env, "pettingzoo", "pettingzoo"),
        (adapters.openspiel_game, "pyspiel", "openspiel"),
    ],
)
def test_a_missing_extra_is_named(monkeypatch, adapter, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ribbit.RibbitError, match=extra):
        adapter(ribbit.load("pig"))


def test_bad_arguments_are_explained():
    with pytest.raises(ribbit.SpecError, match=r"ribbit\.load"):
        Arena("pig", 10)
    with pytest.raises(ribbit.SpecError, match="max_steps"):
        Arena(ribbit.load("pig"), 0)
