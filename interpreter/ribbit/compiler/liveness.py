"""Which temporaries may still be read."""

from __future__ import annotations

from ribbit.automaton.expr import NO_VARS, Var
from ribbit.automaton.machine import Automaton, Point, Rest, Routine
from ribbit.automaton.statements import (
    Assign,
    Break,
    Fail,
    ForEach,
    Goto,
    If,
    Judge,
    Loop,
    Pause,
    Return,
    Trial,
)
from ribbit.compiler.blocks import Block, reads_of

Vars = frozenset[Var]


class Liveness:
    """What a routine reads is live wherever play rests; what the score reads, only at the end."""

    def __init__(self, automaton: Automaton) -> None:
        self._points = automaton.points
        self.at_block = [NO_VARS] * len(automaton.blocks)
        asked = NO_VARS.union(*map(self._needs, [automaton.progress, *automaton.routines.values()]))
        scored = self._needs(automaton.score)
        self._listing = {
            point: (self._before(point.offers, NO_VARS, NO_VARS) - {point.seat}).union(
                point.seats.reads if point.seats else (), asked, scored if point.rest is Rest.OVER else ()
            )
            for point in automaton.points
        }
        # A block is gone through again whenever one that it leads to has changed.
        self._leads_here: list[set[int]] = [set() for _ in automaton.blocks]
        pending = dict.fromkeys(range(len(automaton.blocks)))
        while pending:
            self._block, _ = pending.popitem()
            live = self._before(automaton.blocks[self._block], NO_VARS, NO_VARS)
            if live != self.at_block[self._block]:
                self.at_block[self._block] = live
                pending |= dict.fromkeys(self._leads_here[self._block])

    def at_point(self, point: Point) -> Vars:
        return self._listing[point] | (self.at_block[point.resume] if point.resume >= 0 else NO_VARS)

    def _needs(self, routine: Routine | None) -> Vars:
        return self._before(routine.body, NO_VARS, NO_VARS) - {routine.seat} if routine else NO_VARS

    def _before(self, body: Block, live: Vars, after_loop: Vars) -> Vars:
        """What `body` may read before it writes it, given what is live after it."""
        for statement in reversed(body):
            match statement:
                case Assign():
                    live = live - {statement.var} if statement.var in live else live
                case If(_, then, otherwise):
                    live = self._before(then, live, after_loop) | self._before(otherwise, live, after_loop)
                case ForEach():  # one pass is enough: going round again adds nothing new
                    live |= self._before(statement.body, NO_VARS, live) - {statement.var}
                case Loop():
                    live = self._before(statement.body, NO_VARS, live)
                case Judge():
                    live = self._before(statement.body, live, after_loop)
                case Trial():  # what has a slot is put back afterwards
                    live = self._before(statement.body, live, after_loop) | {var for var in live if var.slot}
                case Break():
                    live = after_loop
                case Goto(block):
                    self._leads_here[block].add(self._block)
                    live = self.at_block[block]
                case Pause():
                    point = self._points[statement.point]
                    if point.resume >= 0:
                        self._leads_here[point.resume].add(self._block)
                    live = self.at_point(point)
                case Fail() | Return():
                    live = NO_VARS
            if reads := reads_of(statement):
                live |= reads
        return live
