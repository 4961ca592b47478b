"""The reference interpreter against games and figures from outside Ribbit, and on every bundled game."""

import json
import random
from collections import Counter
from itertools import product
from pathlib import Path

import pytest

import ribbit
from conformance import frogger_games
from ribbit.game.crosscheck import disagreement
from ribbit.reference.play import Play
from ribbit.source.library import bundled_games, bundled_variants

SHARED = Path(__file__).parents[3] / "shared"


def needs(folder):
    return pytest.mark.skipif(not (SHARED / folder).is_dir(), reason=f"../shared/{folder} is not here")


def random_moves(game, most):
    chooser, state, moves = random.Random(1), game.initial_state(), []
    while len(moves) < most and not (state.outcome or state.dead_end):
        step = [chooser.choice(state.moves(seat)) for seat in state.to_move] or [
            chooser.choice(state.chances())[0]
        ]
        moves.append(" & ".join(map(str, step)))
        state = state.apply(*step)
    return moves


@pytest.mark.parametrize("name", bundled_games())
def test_the_opening_of_each_bundled_game(name):
    game = ribbit.load(name)
    assert disagreement(game, random_moves(game, 12)) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "variants"),
    [
        (name, variants)
        for name in bundled_games()
        for variants in [[], *([one] for one in bundled_variants(name))]
    ],
)
def test_a_game_of_each_bundled_game_and_variant(name, variants):
    game = ribbit.load(name, variants=variants)
    assert disagreement(game, random_moves(game, 100)) is None


class Noted:
    """A state that notes the moves that are made from it."""

    def __init__(self, state, moves):
        self.state, self.made = state, moves

    def __getattr__(self, name):
        return getattr(self.state, name)

    def apply(self, move):
        self.made.append(move)
        return Noted(self.state.apply(move), self.made)


class NotedReplay(frogger_games.Replay):
    def set_up(self):
        self.state = Noted(self.state, [])
        super().set_up()


def frogger_disagreement(record):
    """The compiled game is held to the outside engine, and the reference to that, at every move."""
    replay = NotedReplay(record, Counter())
    replay.run()
    return disagreement(replay.game, replay.state.made)


@pytest.mark.slow
@needs("frogger")
@pytest.mark.parametrize("name", ["abstract-play.jsonl.gz", "default-rules.jsonl.gz"])
def test_a_share_of_another_engine_s_frogger_games(name):
    for _, record in frogger_games.read_games(SHARED / "frogger" / name)[::37]:
        assert frogger_disagreement(record) is None


def king_frog_rounds(game):
    """Where each joint move leads from each position of the planning phase; and the first of those."""

    def known_as(play):
        where = play.position
        if where.ending:
            return where.ending.name, where.winners[0].order
        laps = [
            where.laps[frog] - where.entry_laps["ring"] for frog, spaces in where.pieces.items() if spaces
        ]
        hands = [cards for (zone, _), cards in where.zones.items() if zone == "hand"]
        return *where.pieces.values(), *laps, *hands

    def after(play):
        for step in product(*map(play.moves, play.to_move)):
            later = play.copy()
            later.play(*step)
            yield later

    lined_up = [Play(game.ruleset)]
    for _ in range(game.players):
        lined_up = [later for play in lined_up for later in after(play)]
    rounds, pending = {}, list(lined_up)
    while pending:
        play = pending.pop()
        if play.to_move and known_as(play) not in rounds:
            pending += (following := list(after(play)))
            rounds[known_as(play)] = [known_as(later) for later in following]
    return rounds, [known_as(play) for play in lined_up]


@pytest.mark.slow
@needs("king-frog")
@pytest.mark.parametrize("positions", [1193, 1575, 2532])
def test_king_frog_s_figures(positions):
    cases = json.loads((SHARED / "king-frog" / "figures.json").read_text())
    [case] = [case for case in cases if case.get("positions") == positions]
    rounds, first = king_frog_rounds(ribbit.load("king-frog", case["players"], options=case["options"]))
    assert (len(rounds), sum(map(len, rounds.values()))) == (positions, case["joint_moves"])
    playing, seats, endings, length = Counter(), Counter(), Counter(), 0
    for position in first:
        playing[position] += 1 / len(first)
    while playing.total() > 1e-11:
        length += playing.total()
        before, playing = playing, Counter()
        for position, chance in before.items():
            for later in rounds[position]:
                share = chance / len(rounds[position])
                if later in rounds:
                    playing[later] += share
                else:
                    endings[later[0]] += share
                    seats[later[1]] += share
    assert [seats[seat] for seat in range(case["players"])] == pytest.approx(case["seats"], abs=1e-8)
    assert {name: endings[name] for name in case["endings"]} == pytest.approx(case["endings"], abs=1e-8)
    assert length == pytest.approx(case["mean_rounds"], abs=1e-8)
