"""A game's state-transition graph."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from ribbit.engines import interface
from ribbit.game.move import Move
from ribbit.game.observe import Trail
from ribbit.game.state import State

if TYPE_CHECKING:
    import networkx as nx

    from ribbit.game.game import Game


class Graph:
    """Its nodes are the states where a player chooses, chance falls or the game has ended."""

    def __init__(self, game: Game, search: interface.SearchedGraph) -> None:
        self.game = game
        self.search = search
        self.states: int = search.states
        self.transitions: int = search.transitions
        self.complete: bool = search.complete  # false if a budget ended the search
        self.seconds: float = search.seconds

    def to_networkx(self) -> nx.MultiDiGraph[State]:
        """Nodes are States. An edge has `moves`, one for each mover, and at chance a `probability`."""
        import networkx as nx

        graph: nx.MultiDiGraph[State] = nx.MultiDiGraph()
        states = [self.game.state_of(self.search.state(index)) for index in range(self.states)]
        if states and states[0].point:
            states[0] = self.game.start()
        graph.add_nodes_from(states)
        for index, state in enumerate(states):
            for target, moves, probability in self.edges_from(index):
                if state.trail and not states[target].trail:  # its seats remember a shortest way there
                    states[target].trail = Trail(state.trail, [m.choice for m in moves], states[target].slots)
                odds = {} if probability is None else {"probability": probability}
                graph.add_edge(state, states[target], moves=moves, **odds)
        return graph

    def edges_from(self, index: int) -> Iterator[tuple[int, tuple[Move, ...], Fraction | None]]:
        """The transitions that were followed from a state, by its number: target, moves and probability."""
        offsets, targets = self._edges
        if followed := targets[offsets[index] : offsets[index + 1]].tolist():
            state = self.game.state_of(self.search.state(index))
            for target, way in zip(followed, steps_from(state), strict=True):
                yield target, *way

    @cached_property
    def _edges(self) -> interface.Edges:
        return self.search.edges

    def __repr__(self) -> str:
        extent = "complete" if self.complete else "incomplete"
        return f"<Graph of {self.game.title}: {self.states:,} states, {extent}>"


def steps_from(state: State) -> Iterator[tuple[tuple[Move, ...], Fraction | None]]:
    """Each transition from a state, in the engines' order, with its probability if chance decides."""
    for move, probability in state.chances():
        yield (move,), probability
    if state.to_move:
        for moves in itertools.product(*map(state.moves, state.to_move)):
            yield moves, None
