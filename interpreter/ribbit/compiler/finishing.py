"""What every automaton needs before it can run, whichever passes it has been through."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NO_VARS, NOTHING, Expr, Op, Var
from ribbit.automaton.machine import Automaton, Slot
from ribbit.automaton.statements import (
    Assign,
    Event,
    Fail,
    ForEach,
    If,
    Judge,
    Loop,
    Mark,
    Store,
    bodies,
    walk,
)
from ribbit.compiler.blocks import Block, all_code, rewritten, with_bodies, with_operands
from ribbit.compiler.liveness import Liveness
from ribbit.compiler.storage import check_room

_TOLD_TURN = 20  # what a turn counts if an engine may have to note what happens in it


def count_turns(automaton: Automaton, long_loops: Mapping[Var, int]) -> Automaton:
    """Each nest of loops that could take very long counts its turns, and gives up at a limit."""

    def most_turns(body: Block) -> int:
        """That would be counted. Within a loop, a set is often known to be small from how it was made."""
        most = 0
        for each in body:
            inner = max(map(most_turns, bodies(each)), default=0)
            if isinstance(each, ForEach):
                most += most_members(each.over) * (inner + _turn_cost(each) * (each.var in long_loops))
            else:
                most += inner * (limits.NESTED_TURNS + 1 if isinstance(each, Loop) else 1)
        return most

    def most_members(things: Expr) -> int:
        if things.is_const or things.op is Op.SINGLE:
            return things.value.bit_count() if things.is_const else 1
        if things.var and len(values := made.get(things.var, [])) == 1 and things.var.slot is None:
            made[things.var] = []  # in case it is made from itself
            most = most_members(values[0])
            made[things.var] = values
            return most
        if things.op in (Op.INTER, Op.UNION, Op.MINUS, Op.COND):
            one, other = map(most_members, things.args[-2:])
            sizes = {
                Op.INTER: min(one, other),
                Op.UNION: one + other,
                Op.MINUS: one,
                Op.COND: max(one, other),
            }
            return min(sizes[things.op], things.high + 1)
        return things.high + 1

    made: dict[Var, list[Expr]] = {}
    for body in all_code(automaton) if long_loops else ():
        for each in walk(body):
            if isinstance(each, Assign):
                made.setdefault(each.var, []).append(each.value)

    def count(body: Block, turns: Var | None = None) -> Block:
        out: Block = []
        for statement in body:
            counter = turns
            if isinstance(statement, ForEach):
                if not turns and most_turns([statement]) > limits.NESTED_TURNS:
                    counter = Var(0, limits.NESTED_TURNS + limits.NUMBER)
                    out.append(Assign(counter, build.ZERO))
                if counter and statement.var in long_loops:
                    cost = build.mul(build.count(statement.over), build.number(_turn_cost(statement)))
                    more = build.add(build.read(counter), cost)
                    too_many = build.less(build.number(limits.NESTED_TURNS), build.read(counter))
                    out.append(Assign(counter, build.narrow(more, counter.low, counter.high)))
                    out.append(If(too_many, [Fail(long_loops[statement.var])]))
            out.append(with_bodies(statement, lambda inner, counter=counter: count(inner, counter)))  # type: ignore[misc]
        return out

    return rewritten(automaton, count) if long_loops else automaton


def _turn_cost(loop: ForEach) -> int:
    return _TOLD_TURN if any(isinstance(each, Mark | Event) for each in walk(loop.body)) else 1


def at_rest(var: Var) -> int:
    """What its slot holds while it has no value."""
    if var.is_set or var.kind == "flag":
        return 0
    return min(max(0, var.low), var.high) if var.kind == "number" else NOTHING


def give_slots(automaton: Automaton) -> Automaton:
    """To the temporaries that outlive their block."""
    liveness = Liveness(automaton)
    crossing = NO_VARS.union(*map(liveness.at_point, automaton.points), *liveness.at_block)
    slots, initial = list(automaton.slots), list(automaton.initial)
    # In order of first use, so that a spec always compiles to the same automaton.
    for block in automaton.blocks:
        for statement in walk(block):
            if isinstance(statement, Assign) and (var := statement.var) in crossing and var.slot is None:
                var.slot, rest = len(slots), at_rest(var)
                slots.append(Slot(min(var.low, rest), max(var.high, rest), var.is_set, var.kind))
                initial.append(rest)
    check_room(len(slots))
    return replace(automaton, slots=slots, initial=tuple(initial))


def use_slots(automaton: Automaton) -> Automaton:
    """The same code, reading and writing the slots of those temporaries that have one."""
    automaton = rewritten(automaton, _with_slots)
    for point in automaton.points:
        point.seats = point.seats and _loads(point.seats)
    return automaton


def _with_slots(body: Block) -> Block:
    out: Block = []
    for statement in body:
        if isinstance(statement, Judge):
            out += _with_slots(statement.body)
        elif isinstance(statement, Assign) and statement.var.slot:
            out.append(Store(statement.var.slot, build.ZERO, _loads(statement.value)))
        else:
            out.append(with_bodies(with_operands(statement, _loads), _with_slots))
    return out


def _loads(expr: Expr) -> Expr:
    for var in expr.reads:
        if var.slot:
            break
    else:
        return expr
    if expr.var and expr.var.slot:
        return Expr(Op.LOAD, expr.low, expr.high, expr.is_set, (build.ZERO,), expr.var.slot)
    args = tuple(map(_loads, expr.args))
    return Expr(expr.op, expr.low, expr.high, expr.is_set, args, expr.value, None, expr.table)
