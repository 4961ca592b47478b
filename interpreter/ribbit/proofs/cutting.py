"""Turns a loop that is too long to write out into blocks, so that induction can take a stand at its head."""

from __future__ import annotations

from dataclasses import fields, replace

from ribbit.automaton import build
from ribbit.automaton import statements as st
from ribbit.automaton.expr import Expr, Op, Var
from ribbit.automaton.machine import Automaton, Slot
from ribbit.automaton.statements import Statement
from ribbit.proofs.execution import names_carried


def can_be_cut(automaton: Automaton, loop: st.Loop | st.ForEach) -> bool:
    """Not in a listing or a routine, and not in a block that tries something and then takes it back."""
    homes = [steps for body in automaton.blocks if loop in (steps := list(st.walk(body)))]
    return bool(homes) and not any(isinstance(each, st.Trial) for each in homes[0])


def with_loop_as_blocks(automaton: Automaton, loop: st.Loop | st.ForEach) -> tuple[Automaton, int]:
    """An automaton that plays alike, with further slots for the loop's temporaries; and the loop's head."""
    blocks = list(automaton.blocks)
    home = next(index for index, body in enumerate(blocks) if loop in st.walk(body))
    splitter = _Splitter(blocks, loop)
    blocks[home] = splitter.split(blocks[home], [], None)
    pieces = [home, *range(len(automaton.blocks), len(blocks))]
    lasting = set[Var]().union(*(names_carried(blocks[index], set()) for index in pieces))
    used = (expr.var for index in pieces for expr in _expressions(blocks[index]) if expr.var in lasting)
    kept = [var for var in dict.fromkeys(used) if var]
    homes = {var: len(automaton.slots) + index for index, var in enumerate(kept)}
    for index in pieces:
        blocks[index] = _stored(blocks[index], homes)
    slots = [*automaton.slots, *(Slot(var.low, var.high, var.is_set, var.kind) for var in kept)]
    initial = (*automaton.initial, *(var.low for var in kept))
    return replace(automaton, blocks=blocks, slots=slots, initial=initial), splitter.head


def _expressions(body: list[Statement]) -> list[Expr]:
    return [expr for each in st.walk(body) for operand in st.operands(each) for expr in operand.walk()]


class _Splitter:
    def __init__(self, blocks: list[list[Statement]], loop: st.Loop | st.ForEach) -> None:
        self.blocks, self.loop, self.head = blocks, loop, -1

    def _block(self) -> st.Goto:
        self.blocks.append([])
        return st.Goto(len(self.blocks) - 1)

    def split(self, body: list[Statement], after: list[Statement], out: st.Goto | None) -> list[Statement]:
        """`after` follows the body, and `out` stands for its Breaks."""
        done: list[Statement] = []
        for index, each in enumerate(body):
            if self.loop in st.walk([each]):
                rest = self._block()
                self.blocks[rest.block] = self.split(body[index + 1 :], after, out)
                return [*done, *self._opened(each, rest, out)]
            if isinstance(each, st.If):
                each = st.If(each.test, self.split(each.then, [], out), self.split(each.otherwise, [], out))
            done.append(out if out and isinstance(each, st.Break) else each)
        return [*done, *after]

    def _opened(self, each: Statement, rest: st.Goto, out: st.Goto | None) -> list[Statement]:
        if isinstance(each, st.If):
            return [
                st.If(each.test, self.split(each.then, [rest], out), self.split(each.otherwise, [rest], out))
            ]
        assert isinstance(each, st.Loop | st.ForEach)
        again = self._block()
        self.head = again.block if each is self.loop else self.head
        body = self.split(each.body, [again], rest)
        if isinstance(each, st.Loop):
            self.blocks[again.block] = body
            return [again]
        left = Var(0, each.over.high, True, each.var.kind)
        self.blocks[again.block] = [
            st.If(build.is_empty(build.read(left)), [rest]),
            st.Assign(each.var, build.first(build.read(left))),
            st.Assign(left, build.minus(build.read(left), build.single(build.read(each.var)))),
            *body,
        ]
        return [st.Assign(left, each.over), again]


def _stored(body: list[Statement], homes: dict[Var, int]) -> list[Statement]:
    """With some temporaries in slots."""

    def changed(part: object) -> object:
        if isinstance(part, Expr):
            if part.var in homes and part.var:
                return Expr(Op.LOAD, part.low, part.high, part.is_set, (build.ZERO,), homes[part.var])
            return replace(part, args=tuple(map(changed, part.args)))  # type: ignore[arg-type]
        if isinstance(part, list):
            return _stored(part, homes)
        return tuple(map(changed, part)) if isinstance(part, tuple) else part

    def store(var: Var, value: Expr) -> st.Store:
        return st.Store(homes[var], build.ZERO, build.narrow(value, var.low, var.high))

    done: list[Statement] = []
    for each in body:
        each = type(each)(*(changed(getattr(each, part.name)) for part in fields(each)))  # type: ignore[arg-type]
        if isinstance(each, st.Assign) and each.var in homes:
            each = store(each.var, each.value)
        elif isinstance(each, st.ForEach) and each.var in homes:
            member = replace(each.var)
            each = st.ForEach(member, each.over, [store(each.var, build.read(member)), *each.body])
        done.append(each)
    return done
