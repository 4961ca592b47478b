"""What a finished game is worth to each seat: its `score` if the spec has one, or else by who won."""

from __future__ import annotations

from dataclasses import dataclass

from ribbit.automaton.statements import Return, walk
from ribbit.engines.interface import Budget
from ribbit.game.game import Game
from ribbit.game.state import State
from ribbit.seats import all_seats

SEARCHED_STATES = 50_000  # in finding out whether scores always add up to nothing


@dataclass(frozen=True)
class Stakes:
    least: float
    most: float
    zero_sum: bool


def payoffs(state: State) -> list[float]:
    """A lone winner gets 1 and the losers pay it evenly. A draw is worth 0, and so is an unfinished game."""
    outcome, players = state.outcome, state.game.players
    if outcome and outcome.scores:
        return [float(score) for score in outcome.scores]
    if not outcome or not outcome.winners:
        return [0.0] * players
    if players == 1:
        return [1.0]
    shares = (1 / len(outcome.winners) if seat in outcome.winners else 0 for seat in all_seats(players))
    return [(share * players - 1) / (players - 1) for share in shares]


def stakes(game: Game) -> Stakes:
    """Scores are called zero-sum only where a complete search shows it."""
    score = game.automaton.score
    if score is None:
        return Stakes(-1 / (game.players - 1), 1, True) if game.players > 1 else Stakes(0, 1, False)
    search = game.engine().explore(budget=Budget(max_states=SEARCHED_STATES))
    if search.complete:
        results = {tuple(payoffs(game.state_of(search.state(index)))) for index in range(search.states)}
        values = [0.0, *(value for result in results for value in result)]
        return Stakes(min(values), max(values), not any(map(sum, results)))
    bounds = [step.value for step in walk(score.body) if isinstance(step, Return)]
    return Stakes(min([0, *(each.low for each in bounds)]), max([0, *(each.high for each in bounds)]), False)
