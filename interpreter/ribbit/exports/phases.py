"""The phase diagram: which phase can follow which."""

from __future__ import annotations

import textwrap

from ribbit.automaton.machine import Rest
from ribbit.checks.phases import phase_graph
from ribbit.exports.diagram import Diagram, Edge, Kind, Vertex
from ribbit.game.game import Game

_LINE = 30  # characters of a label


def phase_diagram(game: Game) -> Diagram:
    graph, at_rest = phase_graph(game), _resting(game)
    number = {path: index for index, path in enumerate(graph)}
    nodes = []
    for path, about in graph.nodes(data=True):
        name, data = about["name"], {"path": path, "text": about["text"]}
        if about["kind"] != "phase":
            nodes.append(Vertex(Kind(about["kind"]), (name,), data))
        elif actions := at_rest.get((name, Rest.CHOICE)):
            moves = f"{'together' if about['who'] == 'together' else 'choose'}: {', '.join(actions)}"
            nodes.append(Vertex(Kind.CHOICE, (name, *textwrap.wrap(moves, _LINE)), data))
        else:
            nodes.append(
                Vertex(Kind.CHANCE if (name, Rest.CHANCE) in at_rest else Kind.AUTOMATIC, (name,), data)
            )
    edges = [Edge(number[source], number[target]) for source, target in graph.edges]
    return Diagram(game.title, nodes, edges, {"path": str, "text": str})


def phase_table(game: Game) -> str:
    """The same in plain text: a line for each phase, with what can come next."""
    graph = phase_graph(game)

    def following(path: str, kind: str) -> str:
        nodes = graph.nodes(data=True)
        return ", ".join(
            each["name"] for other, each in nodes if each["kind"] == kind and other in graph[path]
        )

    rows = []
    for path, about in graph.nodes(data=True):
        if about["kind"] != "ending":
            endings = following(path, "ending")
            onward = [following(path, "phase"), endings and f"the end ({endings})"]
            rows.append((about["name"], " or ".join(filter(None, onward)) or "nothing"))
    width = max(len(name) for name, _ in rows)
    return "\n".join(f"{name:{width}} -> {onward}" for name, onward in rows)


def _resting(game: Game) -> dict[tuple[str, Rest], dict[str, None]]:
    """The verbs on offer, by the phase in which play rests and why. Some come from an `ask`."""
    automaton = game.automaton
    found: dict[tuple[str, Rest], dict[str, None]] = {}
    for point in automaton.points:
        for verb in point.verbs:
            found.setdefault((automaton.phases[point.phase], point.rest), {})[automaton.verbs[verb].name] = (
                None
            )
    return found
