"""Clear temporaries and dice once they are dead, so that equal positions are equal states.

Sound because a value is cleared only at a point from which nothing reads it before it is written again:
no step, no listing of moves, no score, and no routine, which is what a question or an invariant is.
"""

from __future__ import annotations

from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import NO_VARS
from ribbit.automaton.machine import Automaton
from ribbit.automaton.statements import Assign, Break, Fail, ForEach, Goto, If, Judge, Loop, Pause, Statement
from ribbit.compiler.blocks import Block, assigned_in, with_bodies
from ribbit.compiler.finishing import at_rest
from ribbit.compiler.liveness import Liveness, Vars
from ribbit.compiler.passes.subject import Subject


def clear_dead_values(automaton: Automaton, subject: Subject) -> Automaton:
    liveness = Liveness(automaton)
    clearer = _Clearer(automaton, [liveness.at_point(point) for point in automaton.points])
    lasting = NO_VARS.union(*clearer.live)
    scratch = {var.slot for block in automaton.blocks for var in assigned_in(block) if var not in lasting}
    slots = [
        replace(slot, scratch=True) if at in scratch else slot for at, slot in enumerate(automaton.slots)
    ]
    return replace(automaton, slots=slots, blocks=[clearer.insert(block) for block in automaton.blocks])


class _Clearer:
    """Works out which slots may have been written by each Pause."""

    def __init__(self, automaton: Automaton, live: list[Vars]) -> None:
        self.live = live
        self.dirty = [NO_VARS] * len(automaton.blocks)
        for point, kept in zip(automaton.points, live, strict=True):
            if point.resume >= 0:
                self.dirty[point.resume] = kept
        self.dead: dict[Statement, Vars] = {}
        self.pending = set(range(len(automaton.blocks)))
        while self.pending:
            index = self.pending.pop()
            self.follow(automaton.blocks[index], self.dirty[index])

    def follow(self, body: Block, dirty: Vars) -> Vars:
        for statement in body:
            match statement:
                case Assign(var) if var.slot:
                    dirty |= {var}
                case If(_, then, otherwise):
                    dirty = self.follow(then, dirty) | self.follow(otherwise, dirty)
                case Judge():
                    dirty = self.follow(statement.body, dirty)
                case ForEach() | Loop():
                    dirty |= {var for var in assigned_in(statement.body) if var.slot}
                    self.follow(statement.body, dirty)
                case Pause(point):
                    self.dead[statement] = self.dead.get(statement, NO_VARS) | dirty - self.live[point]
                    return NO_VARS
                case Goto(block):
                    if not dirty <= self.dirty[block]:
                        self.dirty[block] |= dirty
                        self.pending.add(block)
                    return NO_VARS
                case Break() | Fail():
                    return NO_VARS
        return dirty

    def insert(self, body: Block) -> Block:
        out: Block = []
        for statement in body:
            for var in sorted(self.dead.get(statement, ()), key=lambda var: var.slot or 0):
                out.append(Assign(var, build.EMPTY if var.is_set else build.number(at_rest(var))))
            out.append(with_bodies(statement, self.insert))
        return out
