"""A position as short named facts, secrets included."""

from __future__ import annotations

from collections.abc import Iterator

from ribbit.automaton.expr import NOTHING, members
from ribbit.automaton.machine import Slots
from ribbit.compiler.things import Things
from ribbit.game.words import say

_OWNERS = " | "  # between the seats' own things, in seat order
_NONE = "-"


def facts(things: Things, slots: Slots) -> dict[str, str]:
    """By the path of each component, such as `zones.hand`. Every position of a game has the same keys."""
    return {path: _OWNERS.join(each or _NONE for each in values) for path, values in _facts(things, slots)}


def _facts(things: Things, slots: Slots) -> Iterator[tuple[str, list[str]]]:
    def names(kind: str, values: list[int], owner: int = NOTHING) -> str:
        return " ".join(things.name(kind, value, owner) for value in values if value != NOTHING)

    for track in things.tracks.values():
        if laying := track.laying:
            laid = slots[laying.cards.base : laying.cards.base + laying.cards.size]
            yield f"tracks.{track.name}", [names("card", list(laid))]
    for piece in things.pieces.values():
        places = []
        for owner in piece.owners:
            spaces = piece.on(slots, owner).items()
            laps = slots[piece.laps.base + owner] if piece.laps else 0
            stacks = (things.name("space", space, owner) + f"*{n}" * (n > 1) for space, n in spaces)
            places.append(" ".join(stacks) + f" (lap {laps:+})" * bool(laps and spaces))
        yield f"pieces.{piece.name}", places
    for zone in things.zones.values():
        owners = range(things.players) if zone.each else [NOTHING]
        piles = slots[things.piles.base + zone.first :]
        yield f"zones.{zone.name}", [names("card", members(piles[max(each, 0)]), each) for each in owners]
    for variable in things.variables.values():
        cells, section = variable.cells, "counters" if variable.kind == "number" else "markers"
        values = slots[cells.base : cells.base + cells.size]
        yield f"{section}.{variable.name}", [say(things, variable.kind, value) for value in values]
    for (kind, name), attribute in things.attributes.items():
        if changing := attribute.cells:
            type_name = attribute.kind + "s" * attribute.is_set
            values = slots[changing.base : changing.base + changing.size]
            yield f"{kind}s.{name}", [" ".join(say(things, type_name, value) for value in values)]
    if things.still_in:
        yield "players.still-in", [names("player", members(slots[things.still_in.base]))]
