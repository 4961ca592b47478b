"""What has gone wrong with the rules in a game: a fault, a dead end or a broken invariant."""

from __future__ import annotations

from dataclasses import replace

from ribbit.display.story import Passage
from ribbit.engines.evaluator import Failure
from ribbit.errors import Diagnostic, RuleFault
from ribbit.game import secrets, words
from ribbit.game.reasons import Inspector
from ribbit.game.state import State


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
    for name, routine in game.program.invariants.items():
        rule = game.rules.invariants[name]
        try:
            if game.evaluator.run(routine, state.slots):
                continue
            reason = Inspector(game, state.slots).why_not(game.program.scope(rule.path), rule.tree)
            why = f"{reason}."
        except Failure as failure:
            why = game.fault(failure).message
        message = f"The invariant `{name}` does not hold" + (f", as {why}" if with_values else ".")
        broken[name] = Diagnostic("invariant", message, rule.place, rule.text)
    return broken


def without_secrets(fault: Diagnostic, state: State) -> Diagnostic:
    """A fault's message quotes values. In a game with secrets, any of them could be one."""
    things, spectator = state.game.things, secrets.SPECTATOR
    if secrets.hidden_piles(things, spectator) or secrets.hidden_values(things, spectator):
        for site in state.game.automaton.sites:
            if site.value_types and (site.kind, site.place) == (fault.code, fault.place):
                return replace(fault, message=words.fault(things, site).message)
    return fault
