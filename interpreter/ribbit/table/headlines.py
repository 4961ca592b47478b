"""A game and its result, each in one line."""

from __future__ import annotations

from pathlib import PureWindowsPath

from ribbit.display.story.narrator import who_wins
from ribbit.game.game import Game
from ribbit.game.state import Outcome
from ribbit.phrases import counted, in_a_row
from ribbit.seats import with_seats


def heading(game: Game) -> str:
    names = [PureWindowsPath(variant).stem for variant in game.variants]
    variants = f", with {in_a_row(names)}" if names else ""
    return f"{game.title} for {counted(game.players, 'player')}{variants}"


def result(outcome: Outcome) -> str:
    scores = [f"seat {seat} scores {score}" for seat, score in with_seats(outcome.scores or ())]
    return "; ".join([f"{who_wins(outcome.winners)} ({outcome.ending})", *scores]) + "."
