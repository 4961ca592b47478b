"""King Frog's graph against the figures of a model that was written apart from Ribbit."""

import json
from pathlib import Path

import numpy as np
import pytest

import ribbit
from engines.agreement import needs_compiler
from ribbit.automaton.machine import POINT, Rest

FIGURES = Path(__file__).parents[3] / "shared" / "king-frog" / "figures.json"


def cases():
    if not FIGURES.is_file():
        reason = "the reference figures, ../shared/king-frog/figures.json, are not here"
        yield pytest.param(None, marks=pytest.mark.skip(reason=reason))
        return
    for case in json.loads(FIGURES.read_text()):
        if "positions" in case:
            marks = [needs_compiler] * (case["positions"] > 10_000)
            marks += [pytest.mark.slow] * (case["positions"] > 100_000)
            yield pytest.param(case, marks=marks, id=f"{case['players']}-players-{case['positions']}")


@pytest.mark.parametrize("case", list(cases()))
def test_the_graph_has_exactly_the_reference_s_positions_moves_and_earliest_rounds(case):
    game = ribbit.load("king-frog", case["players"], options=case["options"])
    graph = game.graph(engine="native" if case["positions"] > 10_000 else "python")
    search, automaton = graph.search, game.automaton
    assert graph.complete

    def resting(wanted):
        return np.isin(search.column(POINT), [n for n, point in enumerate(automaton.points) if wanted(point)])

    def ended(name):
        return resting(lambda point: point.rest is Rest.OVER and automaton.endings[point.ending] == name)

    positions = resting(
        lambda point: point.rest is Rest.CHOICE and automaton.phases[point.phase] == "planning"
    )
    offsets, targets = search.edges
    sources = np.repeat(np.arange(graph.states), np.diff(offsets))
    # A position leaves the crown out. It is the leader's, or else still with a player who has just gone out.
    crown = next(slot for slot, (name, _) in game.secrets.variables.items() if name == "crown")
    rest = [search.column(slot)[positions] for slot in range(len(automaton.slots)) if slot != crown]
    _, distinct = np.unique(np.column_stack(rest), axis=0, return_index=True)
    assert len(distinct) == case["positions"]
    assert np.diff(offsets)[positions][distinct].sum() == case["joint_moves"]
    assert game.players > 2 or positions.sum() == case["positions"]
    assert graph.states < 2 * case["positions"]

    def earliest(transitions):
        # The line-up takes one move for each player, and after that a move is a round.
        return search.depth(sources[transitions].min()) + 1 - game.players if transitions.any() else None

    choosers = (search.move_counts() > 0).sum(axis=1)
    assert case["earliest_round"] == {
        "lap": earliest(ended("lap")[targets]),
        "last-left": earliest(ended("last-left")[targets]),
        "three_or_more_out_together": earliest(ended("crown")[targets] & (choosers[sources] >= 3)),
    }
