"""Give slots to the temporaries that outlive their block, and clear them once they are dead.

Clearing is what makes equal positions equal states.
"""

from __future__ import annotations

from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Op, Var
from ribbit.automaton.machine import Point, Slot
from ribbit.automaton.statements import (
    Assign,
    Break,
    Event,
    Fail,
    ForEach,
    Goto,
    If,
    Loop,
    Offer,
    Pause,
    Return,
    Statement,
    Store,
    operands,
    walk,
)
from ribbit.compiler.things import Things

Block = list[Statement]
Vars = frozenset[Var]
_NONE: Vars = frozenset()


def settle(things: Things, blocks: list[Block], points: list[Point]) -> None:
    flow = _Liveness(blocks, points)
    dice = [die.shows for die in things.dice.values()]
    at_points = [flow.at_point(point) for point in points]
    lasting = _NONE.union(*at_points, dice)
    crossing = lasting.union(*flow.at_block)
    # In order of first use, so that a spec always compiles to the same automaton.
    assigned = [each.var for block in blocks for each in walk(block) if isinstance(each, Assign)]
    for var in dict.fromkeys([*dice, *assigned]):
        if var in crossing:
            rest = _at_rest(var)
            slot = Slot(
                min(var.low, rest), max(var.high, rest), var.is_set, var.kind, scratch=var not in lasting
            )
            var.slot = things.allot(slot, [rest]).base
    _Clearer(blocks, points, at_points, frozenset(dice)).run()
    blocks[:] = map(use_slots, blocks)
    for point in points:
        point.offers = use_slots(point.offers)
        point.seats = point.seats and _loads(point.seats)


def _at_rest(var: Var) -> int:
    if var.is_set or var.kind == "flag":
        return 0
    return min(max(0, var.low), var.high) if var.kind == "number" else NOTHING


def _reads(*exprs: Expr) -> Vars:
    return frozenset(part.var for expr in exprs for part in expr.walk() if part.var)


class _Liveness:
    def __init__(self, blocks: list[Block], points: list[Point]) -> None:
        self.points = points
        self.at_block = [_NONE] * len(blocks)
        self._reads: dict[Statement, Vars] = {}
        self._listing = {
            point: (self.before(point.offers, _NONE, _NONE) - {point.seat})
            | _reads(point.seats or build.EMPTY)
            for point in points
        }
        changed = True
        while changed:
            changed = False
            for index in reversed(range(len(blocks))):
                live = self.before(blocks[index], _NONE, _NONE)
                changed |= live != self.at_block[index]
                self.at_block[index] = live

    def at_point(self, point: Point) -> Vars:
        return self._listing[point] | (self.at_block[point.resume] if point.resume >= 0 else _NONE)

    def before(self, body: Block, live: Vars, after_loop: Vars) -> Vars:
        """What `body` may read before it writes it, given what is live after it."""
        for statement in reversed(body):
            match statement:
                case Assign():
                    live -= {statement.var}
                case If():
                    live = self.before(statement.then, live, after_loop) | self.before(
                        statement.otherwise, live, after_loop
                    )
                case ForEach():  # one pass is enough: going round again adds nothing new
                    live |= self.before(statement.body, _NONE, live) - {statement.var}
                case Loop():
                    live = self.before(statement.body, _NONE, live)
                case Break():
                    live = after_loop
                case Goto():
                    live = self.at_block[statement.block]
                case Pause():
                    live = self.at_point(self.points[statement.point])
                case Fail():
                    live = _NONE
            if statement not in self._reads:
                self._reads[statement] = _reads(*operands(statement))
            live |= self._reads[statement]
        return live


class _Clearer:
    """Works out which slots may have been written by each Pause, and clears the dead ones there."""

    def __init__(self, blocks: list[Block], points: list[Point], live: list[Vars], dice: Vars) -> None:
        self.blocks, self.live = blocks, live
        self.dirty = [dice] * len(blocks)  # an example may have set a die
        for point, kept in zip(points, live, strict=True):
            if point.resume >= 0:
                self.dirty[point.resume] = kept
        self.pending = set(range(len(blocks)))
        self.dead: dict[Statement, Vars] = {}

    def run(self) -> None:
        while self.pending:
            index = self.pending.pop()
            self.follow(self.blocks[index], self.dirty[index])
        for block in self.blocks:
            self.insert(block)

    def follow(self, body: Block, dirty: Vars) -> Vars:
        for statement in body:
            if isinstance(statement, If):
                dirty = self.follow(statement.then, dirty) | self.follow(statement.otherwise, dirty)
            elif isinstance(statement, Pause):
                self.dead[statement] = dirty - self.live[statement.point]
                return _NONE
            elif isinstance(statement, Goto):
                if not dirty <= self.dirty[statement.block]:
                    self.dirty[statement.block] |= dirty
                    self.pending.add(statement.block)
                return _NONE
            else:
                dirty |= {
                    each.var for each in walk([statement]) if isinstance(each, Assign) and each.var.slot
                }
        return dirty

    def insert(self, body: Block) -> None:
        for statement in body:
            if isinstance(statement, If):
                self.insert(statement.then)
                self.insert(statement.otherwise)
        if body and body[-1] in self.dead:
            dead = sorted(self.dead[body[-1]], key=lambda var: var.slot or 0)
            body[-1:-1] = [
                Assign(var, build.EMPTY if var.is_set else build.number(_at_rest(var))) for var in dead
            ]


def _loads(expr: Expr) -> Expr:
    if expr.var and expr.var.slot:
        return Expr(Op.LOAD, expr.low, expr.high, expr.is_set, (build.ZERO,), expr.var.slot)
    args = tuple(map(_loads, expr.args))
    return (
        expr
        if all(new is old for new, old in zip(args, expr.args, strict=True))
        else replace(expr, args=args)
    )


def use_slots(body: Block) -> Block:
    """The same code, reading and writing the slots of those temporaries that have one."""
    return [_use_slots(statement) for statement in body]


def _use_slots(statement: Statement) -> Statement:
    match statement:
        case Assign(var, value):
            return Store(var.slot, build.ZERO, _loads(value)) if var.slot else Assign(var, _loads(value))
        case Store(base, index, value):
            return Store(base, _loads(index), _loads(value))
        case If(test, then, otherwise):
            return If(_loads(test), use_slots(then), use_slots(otherwise))
        case ForEach(var, over, body):
            return ForEach(var, _loads(over), use_slots(body))
        case Loop(body):
            return Loop(use_slots(body))
        case Fail() | Event():
            return replace(statement, values=tuple(map(_loads, statement.values)))
        case Offer(verb, args, weight):
            return Offer(verb, tuple(map(_loads, args)), _loads(weight))
        case Return(value):
            return Return(_loads(value))
    return statement
