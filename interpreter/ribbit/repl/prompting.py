"""What a player is shown when it is their move, and when a move is refused."""

from __future__ import annotations

from rich.text import Text

from ribbit.display.board.canvas import flow
from ribbit.display.console import safe
from ribbit.display.story import Passage
from ribbit.errors import IllegalMove, MoveError
from ribbit.game.events import Began, PiecesMoved, TurnOf
from ribbit.game.move import Move
from ribbit.game.state import State
from ribbit.repl.menu import Menu
from ribbit.repl.screen import Screen
from ribbit.seats import index_of


def show_menu(screen: Screen, state: State, menu: Menu) -> None:
    if menu.too_long and state.to_move:
        for action, words in menu.words_by_action().items():
            screen.define(action, " ".join(words))
        screen.say(
            f"Type your move, such as `{menu.moves[0]}`. `moves` lists all {len(menu.moves):,}.", "dim"
        )
        return
    odds = dict(state.chances())
    digits, items = len(str(max(menu.numbers))), []
    for number, entry in zip(menu.numbers, menu.entries, strict=True):
        move = entry.moves[0]
        note = "" if len(entry.moves) > 1 else str(odds[move]) if odds else _destination(state, move)
        items.append(
            Text.assemble(
                (f"  {number:>{digits}}) ", "bold"), safe(str(entry)), safe(note and f" ({note})", "dim")
            )
        )
    widest = max(item.cell_len for item in items)
    for item in items:
        item.align("left", widest)
    for line in flow(items, screen.width):
        line.rstrip()
        screen.show(line)
    if menu.narrowed:
        screen.say("Choose one, or press Enter for all your moves.", "dim")


def show_refusal(screen: Screen, error: MoveError, with_place: bool) -> None:
    refusal = error.diagnostics[0]
    if with_place:
        screen.report(refusal)
        return
    screen.say(f"{error.brief.message} Type `why` to see how." if error.brief else refusal.message, "red")
    if refusal.fix:
        is_rule = isinstance(error, IllegalMove) and refusal.place
        screen.say(f"{'The rule: ' if is_rule else ''}{' '.join(refusal.fix.split())}", indent=2)


def _destination(state: State, move: Move) -> str:
    """Where the mover's piece would land, if the move does not say and no secret could bear on it."""
    if len(state.to_move) > 1 or not state.game.ruleset.components.pieces or state.view().hides_anything:
        return ""
    assert move.seat
    for fact in Passage.at(state).then([move]).told(index_of(move.seat)):
        if isinstance(fact, TurnOf | Began):
            break
        if isinstance(fact, PiecesMoved) and fact.key == index_of(move.seat) and fact.target >= 0:
            name = state.game.name_of("space", fact.target, index_of(move.seat))
            return "" if name == move.text.split()[-1] else f"to {name}"
    return ""
