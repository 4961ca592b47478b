"""Drives tree.c."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ribbit.automaton.machine import Slots
from ribbit.bots.tree import BRANCHES, NODES, SeenSlots, Tuning
from ribbit.engines.native.build import ffi
from ribbit.engines.native.compiled import CompiledGame, Struct

UNIT = Path(__file__).resolve().with_name("tree.c")


class NativeForest:
    """What all the trees of one game share."""

    def __init__(self, compiled: CompiledGame, outlooks: Sequence[SeenSlots], tuning: Tuning) -> None:
        automaton = compiled.automaton
        (self.unit,) = compiled.load(UNIT, routines=[automaton.progress, automaton.score])
        self.compiled, self.tuning = compiled, tuning
        self._lists = [
            [(len(at), ffi.new("int32_t[]", at)) for at in vars(each).values()] for each in outlooks
        ]
        self.fields = {
            **vars(tuning),
            "progress": compiled.routine(automaton.progress),
            "score": compiled.routine(automaton.score),
            "outlooks": ffi.new("RbOutlook[]", self._lists),
        }


class NativeTree:
    """It can grow for `iterations` in all."""

    def __init__(self, forest: NativeForest, guesses: Sequence[Slots], seed: int, iterations: int) -> None:
        compiled = forest.compiled
        game = compiled.game
        nodes = min(iterations * game.players, NODES)
        branches, places = min(nodes * game.max_moves, BRANCHES), 2 << (nodes - 1).bit_length()
        self._forest, self._desk = forest, compiled.desk()
        self._struct = Struct(
            "RbTree",
            **forest.fields,
            guesses=compiled.states(guesses),
            guess_count=len(guesses),
            nodes=ffi.new("RbNode[]", places),
            places=places,
            branches=ffi.new("RbBranch[]", branches),
            max_nodes=nodes,
            max_branches=branches,
            path=ffi.new("RbVisit[]", forest.tuning.depth * game.players),
            seed=seed,
        )

    def grow(self, iterations: int) -> None:
        self._forest.unit.rb_tree_grow(self._desk.c, self._struct.c, iterations)

    def visits(self, seat_index: int) -> list[int]:
        root = self._forest.unit.rb_tree_root(self._desk.c, self._struct.c, seat_index)
        moves = self._desk.c.moves
        return [root[pick].visits for pick in range(moves.counts[list(moves.seats).index(seat_index)])]
