"""How a game stands, in words: its heading, its result, and any fault, dead end or broken invariant."""

from __future__ import annotations

from dataclasses import replace
from pathlib import PureWindowsPath

from ribbit.automaton.machine import Rest
from ribbit.checks.secrets.stated_secrets import broken_secrets
from ribbit.display.story import Passage
from ribbit.display.story.narrator import who_wins
from ribbit.engines.evaluator import Failure
from ribbit.errors import Diagnostic, RuleFault
from ribbit.game.events import Began, Fired, TurnOf
from ribbit.game.game import Game
from ribbit.game.reasons import Inspector
from ribbit.game.secrets import SPECTATOR
from ribbit.game.state import Outcome, State
from ribbit.phrases import counted, in_a_row
from ribbit.seats import with_seats


def heading(game: Game) -> str:
    names = [PureWindowsPath(variant).stem for variant in game.variants]
    variants = f", with {in_a_row(names)}" if names else ""
    return f"{game.title} for {counted(game.players, 'player')}{variants}"


def result(outcome: Outcome) -> str:
    return "; ".join([f"{who_wins(outcome.winners)} ({outcome.ending})", *scores_told(outcome)]) + "."


def scores_told(outcome: Outcome) -> list[str]:
    return [f"seat {seat} scores {score}" for seat, score in with_seats(outcome.scores or ())]


def breakdown(passage: Passage) -> Diagnostic | None:
    """Why play cannot go on after this passage although the game is not over."""
    state = passage.after
    try:
        _ = state.chances(), state.outcome  # working either out can break down
        return passage.fault or state.dead_end
    except RuleFault as error:
        return error.diagnostics[0]


def broken_invariants(state: State, with_values: bool) -> dict[str, Diagnostic]:
    game, broken = state.game, {}
    for name, routine in game.invariants.items():
        rule = game.rules.invariants[name]
        try:
            if game.evaluator.run(routine, state.slots):
                continue
            reason = Inspector(state).why_not(game.ruleset.invariants[name].value)
            why = f"{reason}."
        except Failure as failure:
            why = game.fault(failure).message
        message = f"The invariant `{name}` does not hold" + (f", as {why}" if with_values else ".")
        broken[name] = Diagnostic("invariant", message, rule.place, rule.text)
    return broken | broken_secrets(state, with_values)


def _holds_secrets(passage: Passage) -> bool:
    """Something is hidden there, or was about to be."""
    if not passage.after.game.secrets.any:
        return False
    point = passage.after.point
    if point is None or point.rest is Rest.OVER or passage.after.view().hides_anything:
        return True
    facts = [fact for fact in passage.told(None) if not isinstance(fact, Began | TurnOf | Fired)]
    told = passage.told(SPECTATOR)
    verbs = passage.after.game.automaton.verbs
    names_a_card = any("card" in verbs[move.choice[0]].kinds for move in passage.moves)
    return any(fact not in told for fact in facts) or (
        names_a_card and passage.after.game.secrets.hides_cards
    )


def without_secrets(fault: Diagnostic, passage: Passage) -> Diagnostic:
    """A fault's message quotes values. Where there are secrets, any of them could be one."""
    game = passage.after.game
    if _holds_secrets(passage):
        for site in game.automaton.sites:
            if site.value_types and (site.kind, site.place) == (fault.code, fault.place):
                return replace(fault, message=game.fault_at(site).message)
    return fault
