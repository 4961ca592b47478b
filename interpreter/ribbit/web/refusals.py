"""Why the thing that was pointed at cannot be chosen. The rules give the reason, as for a typed move."""

from __future__ import annotations

from ribbit.errors import Diagnostic, IllegalMove, MoveError
from ribbit.game.move import LEFT_OUT
from ribbit.game.state import State
from ribbit.scene.model import Id, Scene
from ribbit.web.pointing import Pointer

_MOST_REASONS = 2


def for_players(error: MoveError) -> list[Diagnostic]:
    """With the formula only where the spec gives no reason in words."""
    return [error.brief] if error.brief and error.worded else [*error.diagnostics]


def why_not(state: State, seat: int, scene: Scene, pointer: Pointer, target: Id) -> list[Diagnostic]:
    """Tries the target as the next word of each action that could take such a thing."""
    kind, word = _named(scene, target)
    offers = {offer.action.name: offer for offer in pointer.remaining}
    kinds = {verb.name: verb.kinds for verb in state.game.automaton.verbs if not verb.chance}
    reasons = []
    for action in offers if pointer.begun else kinds:
        choices = offers[action].choices if action in offers else ()
        if kinds[action][pointer.depth :][:1] != (kind,) or any(choice.is_set for choice in choices):
            continue
        words = (each.picks[0].text if each.picks else LEFT_OUT for each in choices[: pointer.depth])
        try:
            state.find(seat, " ".join([action, *words, word]))
        except IllegalMove as error:
            reasons += [found for found in for_players(error) if found.place]
        except MoveError:
            continue
    if reasons:
        return reasons[:_MOST_REASONS]
    rule = " ".join(dict.fromkeys(offer.help for offer in offers.values())) if len(offers) == 1 else ""
    return [Diagnostic("illegal-move", "That cannot be chosen now. What can be is marked.", None, rule)]


def _named(scene: Scene, target: Id) -> tuple[str, str]:
    """Its kind, and what a move calls it."""
    things = [("space", cell.id, cell.look, cell.owner) for board in scene.boards for cell in board.cells]
    cards = [card for zone in scene.zones for card in zone.cards]
    cards += [column.card for board in scene.boards for column in board.columns if column.card]
    things += [("card", card.id, card.look, card.owner) for card in cards if card.look]
    for kind, thing, look, owner in things:
        if thing == target:
            return kind, look.name if owner in (None, scene.viewer) else f"{look.name}@{owner}"
    return next((("player", str(seat.number)) for seat in scene.seats if seat.id == target), ("", ""))
