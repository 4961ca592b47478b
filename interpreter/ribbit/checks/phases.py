"""Which phase can follow which, and where the game can end, as far as can be told without playing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ribbit.automaton.machine import Rest
from ribbit.automaton.statements import Break, Fail, ForEach, Goto, If, Loop, Mark, Pause, Statement
from ribbit.game.game import Game
from ribbit.source.nodes import Scalar
from ribbit.syntax.rules import Flow, Rules

if TYPE_CHECKING:
    import networkx as nx

START = "start"

Lately = frozenset[str]  # the phases that can have been entered last


def phase_graph(game: Game) -> nx.DiGraph[str]:
    """Nodes are `start`, `phases.NAME` and `endings.NAME`. An edge says that play may go straight on there.

    Each node has `kind` (start, phase or ending), `name` and `text`. A phase also has `who` (in turn,
    together or automatic) and `within`, the node of the phase that lists it, or "". What play cannot get
    to, with this game's players and options, has no edges.
    """
    import networkx as nx

    rules = game.rules
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_node(START, kind="start", name=START, text="")
    outer_of = {name.text: phase.path for phase in rules.phases.values() for name in listed(phase.phases)}
    for phase in rules.phases.values():
        who = "together" if phase.together else "in turn" if phase.by or phase.actions else "automatic"
        outer = outer_of.get(phase.name, "")
        graph.add_node(phase.path, kind="phase", name=phase.name, text=phase.text, who=who, within=outer)
    for ending in rules.endings.values():
        graph.add_node(ending.path, kind="ending", name=ending.name, text=ending.text)
    # A phase made of others follows itself only if it has no players, which is not worth an edge.
    outers = set(outer_of.values())
    graph.add_edges_from(sorted((a, b) for a, b in _Tracer(game).edges if a != b or a not in outers))
    return graph


def ahead_of(game: Game, node: str) -> set[str]:
    """This node of the phase graph and all that can follow it. Importing networkx would take far longer."""
    edges, found = _Tracer(game).edges, {node}
    while more := {after for before, after in edges if before in found} - found:
        found |= more
    return found


def listed(flow: Flow) -> list[Scalar]:
    """The phases that a flow names, however deep in its repeats."""
    return [name for item in flow for name in ([item] if isinstance(item, Scalar) else listed(item.flow))]


def within(rules: Rules, flow: Flow) -> set[str]:
    """The phases that a flow names, and all those within them."""
    found, pending = set(), listed(flow)
    while pending:
        if (name := pending.pop().text) not in found:
            found.add(name)
            pending += listed(rules.phases[name].phases)
    return found


class _Tracer:
    """Goes both ways at every branch of the automaton."""

    def __init__(self, game: Game) -> None:
        self.automaton = game.automaton
        self.edges: set[tuple[str, str]] = set()
        self.entering: dict[int, Lately] = {}
        self.pending: set[int] = set()
        self.go_to(0, frozenset([START]))
        while self.pending:
            block = self.pending.pop()
            self.follow(self.automaton.blocks[block], self.entering[block], set())

    def go_to(self, block: int, lately: Lately) -> None:
        before = self.entering.get(block, frozenset())
        if not lately <= before:
            self.entering[block] = before | lately
            self.pending.add(block)

    def arrive(self, site: int, lately: Lately) -> Lately:
        node = self.automaton.sites[site].rule
        self.edges |= {(last, node) for last in lately}
        return frozenset([node] if lately else [])

    def follow(self, body: list[Statement], lately: Lately, broken_off: set[str]) -> Lately:
        for statement in body:
            match statement:
                case Mark(site) if self.automaton.sites[site].kind == "phase":
                    lately = self.arrive(site, lately)
                case If(_, then, otherwise):
                    lately = self.follow(then, lately, broken_off) | self.follow(
                        otherwise, lately, broken_off
                    )
                case Loop() | ForEach():
                    lately = self.loop(statement, lately)
                case Break():
                    broken_off |= lately
                case Goto(block):
                    self.go_to(block, lately)
                case Pause(index):
                    point = self.automaton.points[index]
                    if point.rest is Rest.OVER:
                        self.arrive(point.site, lately)
                    elif point.resume >= 0:
                        self.go_to(point.resume, lately)
            if isinstance(statement, Break | Goto | Pause | Fail):
                return frozenset()
        return lately

    def loop(self, loop: Loop | ForEach, lately: Lately) -> Lately:
        broken_off: set[str] = set()
        while more := self.follow(loop.body, lately, broken_off) - lately:
            lately |= more
        return frozenset(broken_off) | (lately if isinstance(loop, ForEach) else frozenset())
