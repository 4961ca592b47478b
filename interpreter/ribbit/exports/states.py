"""The state graph as a diagram, with each position as short named facts, secrets included."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from ribbit.automaton.machine import WINNERS, Rest
from ribbit.errors import RuleFault
from ribbit.exports.diagram import Diagram, Edge, Kind, Value, Vertex
from ribbit.game.graph import Graph
from ribbit.game.move import write_joint
from ribbit.game.state import State
from ribbit.game.words import spoken
from ribbit.phrases import seats_named
from ribbit.seats import seats_in
from ribbit.typed.components import Thing

_COMPARED = 2_000  # in a graph no larger, labels leave out what is the same in every state
_LINE = 44  # characters of a label
_OWNERS = " | "  # between the members of a family, such as the seats' own things, in order
_NONE = "-"


def state_diagram(graph: Graph, on_state: Callable[[], None] = lambda: None) -> Diagram:
    """The graph must have its edges. `on_state` is called twice for each state, as the diagram is read."""
    game, search = graph.game, graph.search
    first = facts(game.state_of(search.state(0)))
    telling: Collection[str] = first
    if 1 < graph.states <= _COMPARED:
        others = (facts(game.state_of(search.state(index))) for index in range(graph.states))
        telling = {path for other in others for path in first if other[path] != first[path]}

    def nodes() -> Iterator[Vertex]:
        offsets = search.edges.offsets
        for index in range(graph.states):
            on_state()
            goes_on = offsets[index] < offsets[index + 1]
            yield _node(graph.game.state_of(search.state(index)), index, bool(goes_on), telling)

    def edges() -> Iterator[Edge]:
        for index in range(graph.states):
            on_state()
            for target, moves, probability in graph.edges_from(index):
                text = write_joint(moves)
                if probability is None:
                    yield Edge(index, target, text, {"move": text})
                else:
                    data: dict[str, Value] = {"move": text, "probability": float(probability)}
                    yield Edge(index, target, f"{text} ({probability})", data)

    title = graph.game.title + ("" if graph.complete else " (part of the graph)")
    names = ("phase", "to_move", "ending", "winners", "problem", *first)
    node_data: dict[str, type[Value]] = dict.fromkeys(names, str)
    return Diagram(title, nodes(), edges(), node_data, {"move": str, "probability": float}, across=True)


def _node(state: State, index: int, goes_on: bool, telling: Collection[str]) -> Vertex:
    kind, heading, data = _standing(state, goes_on)
    # A fault state keeps nothing of the position in which the rules broke down.
    known = facts(state) if state.point else {}
    lines = [heading, *textwrap.wrap(data.get("problem", ""), _LINE)]
    for path, fact in known.items():
        if path in telling:
            line = f"{path.partition('.')[2]}: {fact}"
            lines += textwrap.wrap(line, _LINE, subsequent_indent="  ") if len(line) > _LINE else [line]
    cut_off = not goes_on and kind in (Kind.CHOICE, Kind.CHANCE)
    return Vertex(kind, tuple(lines), {**data, **known}, first=index == 0, cut_off=cut_off)


def _standing(state: State, goes_on: bool) -> tuple[Kind, str, dict[str, str]]:
    point = state.point
    if point and point.rest is Rest.OVER:
        ending = state.game.automaton.endings[point.ending]
        winners = seats_in(state.slots[WINNERS])
        result = f"won by {seats_named(winners)}" if winners else "a draw"
        return Kind.ENDING, f"{ending}: {result}", {"ending": ending, "winners": _listed(winners)}
    data = {"phase": state.phase} if state.phase else {}
    try:
        if problem := not goes_on and state.dead_end:
            kind = Kind.DEAD_END if point else Kind.FAULT
            return kind, kind.value.replace("-", " "), {**data, "problem": problem.message}
    except RuleFault as fault:
        return Kind.FAULT, "fault", {**data, "problem": fault.diagnostics[0].message}
    if seats := state.to_move:
        return Kind.CHOICE, f"{state.phase}: {seats_named(seats)}", {**data, "to_move": _listed(seats)}
    return Kind.CHANCE, f"{state.phase}: chance", data


def _listed(seats: Collection[int]) -> str:
    return " ".join(map(str, seats))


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
