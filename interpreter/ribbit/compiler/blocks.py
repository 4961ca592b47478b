"""Blocks of code: cutting them wherever play can pause, and the means to rewrite them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import NO_VARS, Expr, Var
from ribbit.automaton.machine import Automaton, Point, Rest, Routine
from ribbit.automaton.statements import (
    Assign,
    Break,
    Event,
    Fail,
    ForEach,
    Goto,
    If,
    Judge,
    Label,
    Loop,
    Offer,
    Pause,
    Return,
    Statement,
    Store,
    Trial,
    bodies,
    operands,
    walk,
)

Block = list[Statement]


def cut_into_blocks(body: Block, count: int) -> list[Block]:
    """`count` blocks have labels in the body already."""
    cutter = _Cutter(count)
    cutter.cut(body, cutter.blocks[0], None)
    return cutter.blocks


def pruned(automaton: Automaton, roots: Sequence[int]) -> Automaton:
    """Without the code and the points that cannot be reached from these blocks."""
    reached, pending, paused = set(roots), list(roots), set()
    while pending:
        for statement in walk(automaton.blocks[pending.pop()]):
            target = statement.block if isinstance(statement, Goto) else -1
            if isinstance(statement, Pause):
                paused.add(statement.point)
                target = automaton.points[statement.point].resume
            if target >= 0 and target not in reached:
                reached.add(target)
                pending.append(target)
    # Numbers stay as they are, so what is dropped is left as a stub.
    points = [
        point if index in paused or point.resume < 0 else Point(Rest.STUCK, point.site, point.phase)
        for index, point in enumerate(automaton.points)
    ]
    blocks: list[Block] = [
        block if index in reached else [Pause(0)] for index, block in enumerate(automaton.blocks)
    ]
    return replace(automaton, blocks=blocks, points=points)


def rewritten(automaton: Automaton, change: Callable[[Block], Block]) -> Automaton:
    """With a change made to every block, listing and routine."""

    def routine(old: Routine) -> Routine:
        return replace(old, body=change(old.body))

    return replace(
        automaton,
        blocks=[change(block) for block in automaton.blocks],
        points=[replace(point, offers=change(point.offers)) for point in automaton.points],
        score=automaton.score and routine(automaton.score),
        progress=automaton.progress and routine(automaton.progress),
        routines={name: routine(each) for name, each in automaton.routines.items()},
    )


def all_code(automaton: Automaton) -> list[Block]:
    routines = (automaton.score, automaton.progress, *automaton.routines.values())
    listings = (point.offers for point in automaton.points)
    return [*automaton.blocks, *listings, *(routine.body for routine in routines if routine)]


def with_bodies(statement: Statement, change: Callable[[Block], Block]) -> Statement:
    match statement:
        case If(test, then, otherwise):
            return If(test, change(then), change(otherwise))
        case ForEach(var, over, body):
            return ForEach(var, over, change(body))
        case Loop(body):
            return Loop(change(body))
        case Trial(body):
            return Trial(change(body))
        case Judge(key, body):
            return Judge(key, change(body))
    return statement


def with_operands(statement: Statement, change: Callable[[Expr], Expr]) -> Statement:
    match statement:
        case Assign(var, value):
            return Assign(var, change(value))
        case Store(base, index, value):
            return Store(base, change(index), change(value))
        case If(test, then, otherwise):
            return If(change(test), then, otherwise)
        case Event(what, values):
            return Event(what, tuple(map(change, values)))
        case Fail(site, values):
            return Fail(site, tuple(map(change, values)))
        case ForEach(var, over, body):
            return ForEach(var, change(over), body)
        case Offer(verb, args, weight):
            return Offer(verb, tuple(map(change, args)), change(weight))
        case Return(value):
            return Return(change(value))
    return statement


def reads_of(statement: Statement) -> frozenset[Var]:
    """The temporaries that a statement itself reads."""
    if isinstance(statement, Assign):
        return statement.value.reads
    if isinstance(statement, If):
        return statement.test.reads
    return NO_VARS.union(*[expr.reads for expr in operands(statement)])


def assigned_in(body: Block) -> set[Var]:
    return {each.var for each in walk(body) if isinstance(each, Assign)}


def tidy(body: Block) -> Block:
    """Code that cannot pause, without what follows a way out."""
    out: Block = []
    _Cutter(0).cut(body, out, None)
    return out


class _Cutter:
    def __init__(self, count: int) -> None:
        self.blocks: list[Block] = [[] for _ in range(count)]
        self._pauses: dict[Statement, bool] = {}

    def new_block(self) -> int:
        self.blocks.append([])
        return len(self.blocks) - 1

    def pauses(self, statement: Statement) -> bool:
        """Whether play can come back into it. The end of a game is no such pause."""
        if isinstance(statement, Judge):
            return False
        if statement not in self._pauses:
            inner = [self.pauses(each) for body in bodies(statement) for each in body]
            self._pauses[statement] = isinstance(statement, Label) or any(inner)
        return self._pauses[statement]

    def cut(self, body: Block, out: Block | None, exit_: int | None) -> Block | None:
        """Append `body` to `out`; return the list that comes next, or None if control cannot get there.

        `exit_` is the block that a Break goes to, if its loop has been cut.
        """
        for statement in body:
            if isinstance(statement, Label):
                if out is not None:
                    out.append(Goto(statement.block))
                out = self.blocks[statement.block]
            elif out is None and not self.pauses(statement):
                continue
            else:
                out = self.add(statement, self.blocks[self.new_block()] if out is None else out, exit_)
        return out

    def add(self, statement: Statement, out: Block, exit_: int | None) -> Block | None:
        match statement:
            case If():
                return self.branch(statement, out, exit_)
            case ForEach() | Loop() if self.pauses(statement):
                return self.loop(statement, out)
            case ForEach() | Loop():
                inner: Block = []
                self.cut(statement.body, inner, None)
                if isinstance(statement, Loop):
                    out.append(Loop(inner))
                    return out if _breaks(inner) else None
                out += [ForEach(statement.var, statement.over, inner)] if inner else []
            case Trial():
                out.append(Trial(tidy(statement.body)))
            case Break() if exit_ is not None:
                out.append(Goto(exit_))
            case _:
                out.append(statement)
        return None if isinstance(statement, Break | Fail | Goto | Pause | Return) else out

    def branch(self, statement: If, out: Block, exit_: int | None) -> Block | None:
        if statement.test.is_const:
            return self.cut(statement.then if statement.test.value else statement.otherwise, out, exit_)
        new = If(statement.test, [], [])
        ends = [
            self.cut(statement.then, new.then, exit_),
            self.cut(statement.otherwise, new.otherwise, exit_),
        ]
        open_ends = [end for end in ends if end is not None]
        moved = [end for end in open_ends if end is not new.then and end is not new.otherwise]
        if len(open_ends) == 2 and moved:
            join = self.new_block()
            for end in open_ends:
                end.append(Goto(join))
            moved = [self.blocks[join]]
        if new.then or new.otherwise:
            out.append(new if new.then else If(build.not_(new.test), new.otherwise))
        return moved[0] if moved else out if open_ends else None

    def loop(self, statement: ForEach | Loop, out: Block) -> Block:
        head, exit_, body = self.new_block(), self.new_block(), statement.body
        if isinstance(statement, ForEach):
            var = statement.var
            left = Var(0, statement.over.high, True, var.kind)
            out.append(Assign(left, statement.over))
            body = [
                If(build.is_empty(build.read(left)), [Break()]),
                Assign(var, build.narrow(build.first(build.read(left)), var.low, var.high)),
                Assign(left, build.minus(build.read(left), build.single(build.read(var)))),
                *body,
            ]
        out.append(Goto(head))
        if (end := self.cut(body, self.blocks[head], exit_)) is not None:
            end.append(Goto(head))
        return self.blocks[exit_]


def _breaks(body: Block) -> bool:
    return any(
        isinstance(each, Break) or (isinstance(each, If) and _breaks(each.then + each.otherwise))
        for each in body
    )
