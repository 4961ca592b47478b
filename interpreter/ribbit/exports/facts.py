"""A position as short named facts, secrets included."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from ribbit.game.state import State
from ribbit.game.words import spoken
from ribbit.typed.components import Thing

_OWNERS = " | "  # between the members of a family, such as the seats' own things, in order
_NONE = "-"


def facts(state: State) -> dict[str, str]:
    """By the path of each component, such as `zones.hand`. Every position of a game has the same keys."""
    return {path: _OWNERS.join(each or _NONE for each in values) for path, values in _facts(state)}


def _facts(state: State) -> Iterator[tuple[str, list[str]]]:
    components, position, program = state.game.ruleset.components, state.position, state.game.program

    def names(things: Iterable[Thing | None], owner: Thing | None = None) -> str:
        return " ".join(components.notation(thing, owner) if thing else "?" for thing in things)

    for track in components.tracks.values():
        if track.columns:
            yield f"tracks.{track.name}", [names(position.laid[track.name])]
        elif track.changing:
            yield (
                f"tracks.{track.name}",
                [names(one for one in track.spaces if one not in position.removed[track.name])],
            )
    for piece in components.pieces.values():
        places = []
        for key in piece.keys:
            spaces, laps = Counter(position.pieces[piece.name, key]), position.laps.get((piece.name, key))
            stacks = (names([space], piece.owner(key)) + f"*{n}" * (n > 1) for space, n in spaces.items())
            places.append(" ".join(stacks) + (f" (lap {laps:+})" if laps and spaces else ""))
        yield f"pieces.{piece.name}", places
    for zone in components.zones.values():
        cards = position.orders if zone.ordered else position.zones
        yield f"zones.{zone.name}", [names(cards[zone.name, key], zone.owner(key)) for key in zone.keys]
    for variable in components.variables.values():
        section = "counters" if variable.kind == "number" else "markers"
        values = (position.values[variable.name, key] for key in variable.keys)
        yield f"{section}.{variable.name}", [spoken(components, value) for value in values]
    for attribute in program.changing_attributes.values():
        things = components.things[attribute.of]
        now = (
            position.changed.get((attribute.name, thing), attribute.values[thing.order]) for thing in things
        )
        yield f"{attribute.of}s.{attribute.name}", [" ".join(spoken(components, value) for value in now)]
    if program.eliminates:
        yield "players.still-in", [names(position.players)]
