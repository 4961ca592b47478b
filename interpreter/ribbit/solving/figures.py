"""From a solved graph to the figures that a designer asks for."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from ribbit import limits
from ribbit.engines.evaluator import Evaluator
from ribbit.engines.jobs import heed
from ribbit.game.study import MoveValue, Study
from ribbit.seats import index_of, with_seats
from ribbit.solving.allowance import Allowance, Bounds, CutShort
from ribbit.solving.arrays import Flags, Floats, sums
from ribbit.solving.best import solve
from ribbit.solving.chain import LEAK, Chain, Estimate
from ribbit.solving.measures import chances_after, measure, move_values
from ribbit.solving.result import BestPlay, Odds
from ribbit.solving.state_space import StateSpace, too_large


def under_random_play(study: Study, allowance: Allowance) -> Odds:
    space = StateSpace(study.game, allowance, study.start, study.routines)
    if not space.graph.complete and not allowance.wants_bounds:
        raise too_large(space.graph)
    chain = Chain(space.offsets, space.targets, space.flow, allowance, space.is_native)
    try:
        chain.settle()
    except CutShort as cut:
        raise cut.knowing(_sure_chances(space, chain)) from None
    if not space.graph.complete:
        raise too_large(space.graph).knowing(_sure_chances(space, chain))
    found = _figures("random", study, space, chain, allowance)
    if not (study.start and space.choosing[0]):
        return found
    shares = win_shares(space)
    worth = {seat: chances_after(space, shares[index_of(seat)], allowance) for seat in study.start.to_move}
    return replace(found, move_values=move_values(space, worth, best=False), seconds=allowance.seconds)


def under_best_play(study: Study, allowance: Allowance) -> Odds:
    game, solution = study.game, solve(study.game, allowance, study.start, study.routines)
    space, stake, (floor, ceiling) = solution.space, solution.stake, solution.bounds
    openings = () if study.start else solution.openings()
    moves: tuple[MoveValue, ...] = ()
    if study.start and space.choosing[0]:
        values = np.array([*map(solution.value_at, space.targets[: space.offsets[1]].tolist())])
        moves = move_values(space, {1: values, 2: -values}, best=True)
    del solution  # its values take as much memory as the chain will
    try:
        chain = Chain(space.offsets, space.targets, space.flow, allowance, space.is_native)
        chain.settle()
        found = _figures("best", study, space, chain, allowance)
    except CutShort as cut:
        raise cut.knowing({"the value": (floor, ceiling)}) from None
    first, *second = found.seats if stake == "win" else found.scores or (0,)
    value = (first - sum(second)) * (1 if stake == "win" else sum(found.endings.values()) / game.players)
    gaps = max(ceiling - value, 0.0), max(value - floor, 0.0)
    return replace(
        found,
        move_values=moves,
        best=BestPlay(stake, value, gaps[: game.players], openings, (floor, ceiling)),
    )


def win_shares(space: StateSpace) -> Floats:
    """By seat, for each state that is over. A shared win is split evenly."""
    won = np.array([space.winners >> seat_index & 1 for seat_index in range(space.game.players)])
    shares: Floats = won / np.maximum(won.sum(axis=0), 1)
    return shares


def _sure_chances(space: StateSpace, chain: Chain) -> Bounds:
    """Each seat may still get all the mass that has not come to an end of the game."""
    ends = chain.visits[space.over]
    open_ = 1 - float(ends.sum())
    return {
        f"seat {seat}'s chance": (max(sure - LEAK, 0.0), min(sure + open_ + LEAK, 1.0))
        for seat, sure in with_seats((win_shares(space) @ ends).tolist())
    }


def _figures(play: str, study: Study, space: StateSpace, chain: Chain, allowance: Allowance) -> Odds:
    game, automaton = space.game, space.game.automaton
    ends = chain.visits[space.over]
    actions = [number for number, site in enumerate(automaton.sites) if site.kind == "action"]
    allowance.tell("counting visits")
    marks = _mean_marks(space, chain, list(dict.fromkeys([*automaton.phase_sites, *actions])))
    uses = dict.fromkeys(game.rules.actions, 0.0)
    for number in actions:
        uses[automaton.sites[number].rule.removeprefix("actions.")] += marks[number].value
    decisions, forced = (_decisions(space, chain, asked) for asked in (space.counts > 0, space.counts == 1))
    share = (
        chain.given(forced, decisions.value, decisions.error)
        if 0 < decisions.value < np.inf
        else Estimate(0, 0)
    )
    length = chain.mean_until(space.over, space.choosing)
    scores = []
    if space.scores is not None and length:
        scores = [
            chain.given(
                Estimate(float(each @ ends), chain.error * float(np.abs(each).max())), float(ends.sum())
            )
            for each in space.scores
        ]
    by_ending = sums(space.endings, ends, len(automaton.endings))
    errors = [
        sum(marks[site].error for site in actions),
        *(each.error for each in [*marks.values(), *scores, share]),
    ]
    measured = [measure(study, which, space, chain) for which in range(len(study.measures))]
    errors += [error for _, _, error in measured]
    return Odds(
        game=study.given,
        after=study.after,
        play=play,
        states=space.graph.states,
        transitions=space.graph.transitions,
        engine=space.graph.engine,
        seats=tuple(float((each * ends).sum()) for each in win_shares(space)),
        draws=float(ends[space.winners == 0].sum()),
        endings=dict(zip(automaton.endings, by_ending.tolist(), strict=True)),
        never_ends=float(chain.visits[chain.trapped].sum() + chain.visits[space.endless].sum()),
        broken=float(chain.visits[space.broken].sum()),
        faults=space.breakdowns(),
        scores=tuple(score.value for score in scores) or None,
        mean_length=length and length.value,
        mean_visits={
            name: marks[site].value
            for name, site in zip(automaton.phases, automaton.phase_sites, strict=True)
        },
        mean_uses=uses,
        forced=None if decisions.value == np.inf else share.value,
        best=None,
        measures={each.name: found for each, (found, _, _) in zip(study.measures, measured, strict=True)},
        error=max([chain.error, *(error for _, error, _ in measured)]),
        mean_error=max(*errors, length.error if length else 0),
        seconds=allowance.seconds,
    )


def _decisions(space: StateSpace, chain: Chain, asked: Flags) -> Estimate:
    by_seat = [chain.mean(each & space.choosing) for each in asked.T]
    return Estimate(sum(each.value for each in by_seat), sum(each.error for each in by_seat))


def _mean_marks(space: StateSpace, chain: Chain, sites: list[int]) -> dict[int, Estimate]:
    graph = space.graph
    totals, most = graph.count_marks(sites, space.flow, chain.visits)
    means = {
        site: chain.total(graph.start_marks[site] + total, 2 * at_once)
        for site, total, at_once in zip(sites, totals.tolist(), most.tolist(), strict=True)
    }
    endless = _stalling_marks(
        space, chain, {site for site, at_once in zip(sites, most, strict=True) if at_once > 1}
    )
    if chain.trapped.any():
        in_traps, _ = graph.count_marks(sites, space.flow, chain.trapped.astype(np.float64))
        endless |= {site for site, total in zip(sites, in_traps, strict=True) if total}
    return means | {site: Estimate(np.inf, 0) for site in endless if site in means}


def _stalling_marks(space: StateSpace, chain: Chain, suspects: set[int]) -> set[int]:
    """The sites that endless automatic steps still mark in the later half of those that are allowed."""
    evaluator, found = Evaluator(space.game.automaton), set[int]()

    def look(block: int, state: tuple[int, ...], choices: dict[int, tuple[int, ...]]) -> None:
        heed()
        whole, half = (
            Counter(evaluator.marks_within(steps, block, state, choices))
            for steps in (limits.AUTOMATIC_STEPS, limits.AUTOMATIC_STEPS // 2)
        )
        found.update(whole - half)

    if 0 in space.endless:
        look(0, space.game.automaton.initial, {})
    edges = (
        np.flatnonzero(np.isin(space.targets, space.endless) & (space.flow > 0)) if len(space.endless) else ()
    )
    for edge in edges:
        index = int(np.searchsorted(space.offsets, edge, "right")) - 1
        if suspects <= found:
            break
        if chain.reached[index]:
            slots = space.graph.state(index)
            seats, rest, choices = evaluator.seats(slots), int(edge - space.offsets[index]), {}
            for seat_index in reversed(seats):
                offers = evaluator.offers(slots, seat_index)
                rest, pick = divmod(rest, len(offers))
                choices[seat_index] = offers[pick][0]
            look(space.game.automaton.points[space.points[index]].resume, slots, choices)
    return found
