"""Cut structured code into blocks wherever play can pause."""

from __future__ import annotations

from ribbit.automaton import build
from ribbit.automaton.expr import Var
from ribbit.automaton.machine import Point, Rest
from ribbit.automaton.statements import (
    Assign,
    Break,
    Fail,
    ForEach,
    Goto,
    If,
    Label,
    Loop,
    Pause,
    Return,
    Statement,
    bodies,
    walk,
)

Block = list[Statement]


def cut_into_blocks(body: Block, count: int, points: list[Point], roots: list[int]) -> list[Block]:
    """`count` blocks have labels in the body already. Code that cannot be reached from `roots` is dropped."""
    cutter = _Cutter(count)
    cutter.cut(body, cutter.blocks[0], None)
    blocks = cutter.blocks
    reached, pending, paused = set(roots), list(roots), set()
    while pending:
        for statement in walk(blocks[pending.pop()]):
            target = statement.block if isinstance(statement, Goto) else -1
            if isinstance(statement, Pause):
                paused.add(statement.point)
                target = points[statement.point].resume
            if target >= 0 and target not in reached:
                reached.add(target)
                pending.append(target)
    for index, point in enumerate(points):
        if index not in paused and point.resume >= 0:
            points[index] = Point(Rest.STUCK, point.site, point.phase)
    # Block numbers stay as they are, so a dropped block is left as a stub.
    return [block if index in reached else [Pause(0)] for index, block in enumerate(blocks)]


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
        if statement not in self._pauses:
            inner = [self.pauses(each) for body in bodies(statement) for each in body]
            self._pauses[statement] = isinstance(statement, Pause | Label) or any(inner)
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
