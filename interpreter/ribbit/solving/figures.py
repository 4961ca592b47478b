"""From a solved graph to the figures that a designer asks for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ribbit.game.game import Game
from ribbit.solving.arena import Arena
from ribbit.solving.arrays import Floats, sums
from ribbit.solving.best import solve
from ribbit.solving.chain import Chain
from ribbit.solving.effort import Effort
from ribbit.solving.openings import list_openings
from ribbit.solving.result import BestPlay, Odds

TABLE = 2**26  # numbers held at once while counting marks


def under_random_play(game: Game, effort: Effort) -> Odds:
    arena = Arena(game, effort)
    return _figures("random", arena, arena.random_play(), effort)


def under_best_play(game: Game, effort: Effort) -> Odds:
    solution = solve(game, effort)
    found = _figures("best", solution.arena, solution.flow, effort)
    first, second = found.seats if solution.stake == "win" else found.scores or (0, 0)
    value = first - second if solution.stake == "win" else (first - second) / 2 * sum(found.endings.values())
    floor, ceiling = solution.bounds
    gaps = max(ceiling - value, 0.0), max(value - floor, 0.0)
    return replace(found, best=BestPlay(solution.stake, value, gaps, list_openings(solution)))


def _figures(play: str, arena: Arena, flow: Floats, effort: Effort) -> Odds:
    game, automaton = arena.game, arena.game.automaton
    chain = Chain(arena.offsets, arena.targets, flow, effort)
    ends = chain.visits[arena.over]
    won = [arena.winners >> seat & 1 for seat in range(game.players)]
    shares = ends / np.maximum(np.sum(won, axis=0), 1)
    actions = [number for number, site in enumerate(automaton.sites) if site.kind == "action"]
    marks = _mean_marks(arena, flow, chain, [*automaton.phase_sites, *actions], effort)
    uses = dict.fromkeys(game.rules.actions, 0.0)
    for number in actions:
        uses[automaton.sites[number].rule.removeprefix("actions.")] += marks[number]
    decisions = chain.mean((arena.counts > 0).sum(axis=1) * arena.choosing)
    forced = chain.mean((arena.counts == 1).sum(axis=1) * arena.choosing)
    by_ending = sums(arena.endings, ends, len(automaton.endings))
    scores = None if arena.scores is None or not ends.any() else arena.scores @ ends / ends.sum()
    return Odds(
        game=game,
        play=play,
        states=arena.graph.states,
        transitions=arena.graph.transitions,
        engine=arena.graph.engine,
        seats=tuple(float(shares @ each) for each in won),
        draws=float(ends[arena.winners == 0].sum()),
        endings=dict(zip(automaton.endings, by_ending.tolist(), strict=True)),
        never_ends=float(chain.visits[chain.trapped].sum()),
        broken=float(chain.visits[arena.broken].sum()),
        faults=arena.troubles(),
        scores=None if scores is None else tuple(scores.tolist()),
        mean_length=chain.mean_until(arena.over, arena.choosing),
        mean_visits={
            name: marks[site] for name, site in zip(automaton.phases, automaton.phase_sites, strict=True)
        },
        mean_uses=uses,
        forced=None if decisions == np.inf else forced / (decisions or 1),
        best=None,
        seconds=effort.seconds,
    )


def _mean_marks(
    arena: Arena, flow: Floats, chain: Chain, sites: list[int], effort: Effort
) -> dict[int, float]:
    graph, means = arena.graph, {}
    at_once = max(TABLE // graph.states, 4)
    for first in range(0, len(sites), at_once):
        effort.check()
        effort.tell("counting visits")
        some = sites[first : first + at_once]
        for site, each_visit in zip(some, graph.expected_marks(some, flow).T, strict=True):
            means[site] = graph.start_marks[site] + chain.mean(each_visit)
    return means
