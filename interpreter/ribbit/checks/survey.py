"""Breadth-first search, given as much of the budget as it can put to use."""

from __future__ import annotations

from ribbit.checks.meter import Meter
from ribbit.checks.scout import Scout
from ribbit.engines.interface import Plan, SearchedGraph, Stop

_FIRST_LOOK = 50_000  # states
_SHARE = 0.6  # of the time; the rest is for sampled games
_TRIAL_GAMES, _TRIAL_STEPS = 8, 200
_FAR_OFF = 4  # times the depth of the first look


def survey(scout: Scout, meter: Meter, cycles: bool) -> SearchedGraph:
    """With `cycles`, it looks for loops and traps too."""
    asked_for, mine = scout.means.max_states, meter.share(_SHARE)
    graph = first = scout.survey(min(asked_for or _FIRST_LOOK, _FIRST_LOOK), mine.share(1 / 3), cycles)
    if graph.stop is Stop.STATES and asked_for:
        further = asked_for > _FIRST_LOOK
    else:
        further = graph.stop in (Stop.STATES, Stop.TIME) and not _hopeless(scout, graph, mine)
    if further:
        graph = scout.survey(asked_for, mine, cycles)
    if cycles:
        # Going through a large graph takes as long as searching it, which only a proof is worth.
        scout.look_for_cycles(graph if graph.complete else first, scout.origin)
    return graph


def _hopeless(scout: Scout, graph: SearchedGraph, meter: Meter) -> bool:
    """The graph is still fanning out, and games go on far beyond the depth that it has come to."""
    if graph.expanded * 4 > graph.states:
        return False
    tally, _ = scout.play(Plan(scout.means.seed, max_steps=_TRIAL_STEPS), [scout.origin], _TRIAL_GAMES, meter)
    return tally.steps > tally.games * _FAR_OFF * graph.depth(graph.states - 1)
