"""Drop the judging of endings where it is known that none holds.

Sound because a Judge is dropped only if, on every way to it, one with the same code has been passed, and
since then nothing that an ending's `when` reads has been written.
If endings read the phase, each phase has code of its own.
"""

from __future__ import annotations

from dataclasses import replace

from ribbit.automaton.expr import Expr, Op, Var
from ribbit.automaton.machine import Automaton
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
    Statement,
    Store,
)
from ribbit.compiler.blocks import Block, with_bodies
from ribbit.compiler.passes.subject import Subject

Settled = frozenset[int] | None  # the keys of the Judges that would find nothing; None where play cannot be


def drop_ending_checks(automaton: Automaton, subject: Subject) -> Automaton:
    needed = _Tracer(automaton, subject).needed

    def drop(body: Block) -> Block:
        kept = (each for each in body if not isinstance(each, Judge) or each in needed)
        return [each if isinstance(each, Judge) else with_bodies(each, drop) for each in kept]

    return replace(automaton, blocks=[drop(block) for block in automaton.blocks])


def _both(one: Settled, other: Settled) -> Settled:
    return other if one is None else one if other is None else one & other


def _slots(base: int, index: Expr) -> range:
    return range(base + index.low, base + index.high + 1)


class _Tracer:
    def __init__(self, automaton: Automaton, subject: Subject) -> None:
        self.points = automaton.points
        self.needed: set[Statement] = set()
        self.slots: set[int] = set()
        self.vars: set[Var] = set()
        for expr in subject.deciding:
            self.vars |= expr.reads
            self.slots.update(
                *(_slots(part.value, part.args[0]) for part in expr.walk() if part.op is Op.LOAD)
            )
        self.entering: dict[int, Settled] = dict.fromkeys(subject.roots, frozenset())
        self.pending = set(subject.roots)
        while self.pending:
            block = self.pending.pop()
            self.follow(automaton.blocks[block], self.entering[block], [])

    def go_to(self, block: int, settled: Settled) -> None:
        before = self.entering.get(block)
        if (now := _both(before, settled)) != before:
            self.entering[block] = now
            self.pending.add(block)

    def follow(self, body: Block, settled: Settled, breaks: list[Settled]) -> Settled:
        for statement in body:
            if settled is None:
                break
            match statement:
                case Assign(var) if var in self.vars:
                    settled = frozenset()
                case Store(base, index) if not self.slots.isdisjoint(_slots(base, index)):
                    settled = frozenset()
                case Judge(key) if key not in settled:
                    self.needed.add(statement)
                    settled |= {key}
                case If(_, then, otherwise):
                    settled = _both(
                        self.follow(then, settled, breaks), self.follow(otherwise, settled, breaks)
                    )
                case ForEach() | Loop():
                    settled = self.loop(statement, settled)
                case Break():
                    breaks.append(settled)
                case Goto(block):
                    self.go_to(block, settled)
                case Pause(point) if self.points[point].resume >= 0:
                    self.go_to(self.points[point].resume, settled)
            if isinstance(statement, (Break, Fail, Goto, Pause)):
                return None
        return settled

    def loop(self, loop: ForEach | Loop, settled: Settled) -> Settled:
        breaks: list[Settled] = []
        while (again := _both(settled, self.follow(loop.body, settled, breaks))) != settled:
            settled = again
        after = settled if isinstance(loop, ForEach) else None
        for each in breaks:
            after = _both(after, each)
        return after
