"""Plays the same moves on a compiled game and on the reference interpreter, and compares all that follows."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from ribbit.automaton.machine import Routine
from ribbit.errors import Diagnostic, RuleFault
from ribbit.game.game import Game
from ribbit.game.state import State
from ribbit.reference.faults import Fault
from ribbit.reference.play import Play
from ribbit.typed.components import Components, Position, Thing
from ribbit.typed.expressions import Expression

Account = dict[str, Any]  # all that can be said of one position, in plain names and numbers
BREAKS = "the breakdown"  # the only key of an account where the rules break down
_LIMITS = ("too-large", "too-many")  # of the compiled game, and no part of what a spec means


def disagreement(
    game: Game, moves: Iterable[str], out_of_time: Callable[[], bool] = lambda: False
) -> Diagnostic | None:
    """Where the two first differ, if they do. The moves are as in a record, and the last may break down.

    Once `out_of_time` is true, the rest of the moves go unchecked.
    """
    play, pending = Play(game.ruleset), iter(moves)
    state, compiled = compiled_account(game, game.initial_state)
    for made in itertools.count():
        if found := difference(compiled, reference_account(game, play)):
            return Diagnostic(
                "ribbit-fault",
                f"Ribbit disagrees with itself after {made} moves: {found}",
                fix="The fault is in Ribbit, not in your rules. Please report it, with the spec.",
            )
        if state is None or (move := next(pending, None)) is None or out_of_time():
            break
        texts = [str(each) for each in state.read(move)]  # a record may not write them as they are listed
        play.play(*texts)
        state, compiled = compiled_account(game, partial(state.apply, *texts))
    return None


def difference(compiled: Account, reference: Account, exactly: bool = False) -> str | None:
    """`exactly` is for a game without passes, which may clear a die or drop laps that nothing will read.

    One sentence can break down in two ways at once, and either may be reported.
    """
    if compiled.get(BREAKS) in _LIMITS or (BREAKS in compiled and BREAKS in reference):
        return None
    forgotten = ["the dice", "the laps"]
    if compiled.get("the laps") != reference.get("the laps"):  # it only guides, so it may read shifted laps
        forgotten += [what for what in reference if what.startswith("`progress`")]
    for what in dict.fromkeys([BREAKS, *reference, *compiled]):
        ours, theirs = compiled.get(what), reference.get(what)
        if ours != theirs and (exactly or what not in forgotten):
            if isinstance(ours, dict) and isinstance(theirs, dict):
                keys = [key for key in {**ours, **theirs} if ours.get(key) != theirs.get(key)]
                ours, theirs = ({key: side.get(key) for key in keys} for side in (ours, theirs))
            return f"for {what}, the compiled game has {ours} and the reference interpreter {theirs}."
    return None


def compiled_account(game: Game, reach: Callable[[], State]) -> tuple[State | None, Account]:
    """The state that `reach` gives, unless the rules break down, and its account."""
    try:
        state = reach()
        outcome = state.outcome
        account: Account = {
            "the moves": {seat: [str(move) for move in state.moves(seat)] for seat in state.to_move},
            "the chances": [(str(move), chance) for move, chance in state.chances()],
            "the scores": outcome and outcome.scores,
        }
    except RuleFault as fault:
        return None, {BREAKS: fault.diagnostics[0].code}
    for what, _, routine, player in _questions(game):
        try:
            account[what] = int(state.answer(routine, player and player.seat))
        except RuleFault:
            account[what] = "a breakdown"
    return state, account | _table(game.ruleset.components, state.position)


def reference_account(game: Game, play: Play) -> Account:
    try:
        if play.fault:
            raise play.fault
        account: Account = {
            "the moves": {player.seat: play.moves(player) for player in play.to_move},
            "the chances": play.chances(),
            "the scores": play.scores() if play.position.ending else None,
        }
    except Fault as fault:
        return {BREAKS: fault.kind}
    for what, expression, _, player in _questions(game):
        try:
            account[what] = int(play.value(expression, player))
        except Fault:
            account[what] = "a breakdown"
    return account | _table(play.components, play.position)


def _questions(game: Game) -> Iterator[tuple[str, Expression, Routine, Thing | None]]:
    rules = game.ruleset
    for sentences, routines in ((rules.invariants, game.invariants), (rules.goals, game.goals)):
        yield from ((f"`{one.path}`", one.value, routines[name], None) for name, one in sentences.items())
    for expression, routine in zip(game.asked, game.questions, strict=True):
        yield f"`{expression.at.quote}`", expression, routine, None
    if rules.progress and game.progress:
        yield from (
            (f"`progress` of seat {player}", rules.progress, game.progress, player)
            for player in rules.components.seats
        )


def _table(components: Components, position: Position) -> Account:
    """Cards go by their names, since it cannot matter which copy is where."""

    def plain(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(plain, value))
        return components.notation(value) if isinstance(value, Thing) else value

    def filled(table: Mapping[Any, Any]) -> dict[Any, Any]:
        return {plain(key): plain(value) for key, value in table.items() if value not in (None, ())}

    return {
        "the phase": plain(position.phase),
        "the ending": plain(position.ending),
        "the winners": plain(position.winners),
        "the players": plain(position.players),
        "the values": filled(position.values),
        "the zones": filled(position.zones),
        "the order of cards": filled(position.orders),
        "the laid cards": filled(position.laid),
        "the pieces": filled(position.pieces),
        "the removed spaces": filled(position.removed),
        "the attributes": filled(position.changed),
        "the dice": filled({name: value or None for name, value in position.dice.items()}),
        "the laps": filled({key: lap or None for key, lap in position.laps.items()}),
    }
