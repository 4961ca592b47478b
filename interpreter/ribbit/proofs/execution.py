"""Runs an automaton's statements on circuits, and so on every state and every move at once."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Literal, NamedTuple, Protocol

from ribbit import limits
from ribbit.automaton import statements as st
from ribbit.automaton.expr import Expr, Op, Var
from ribbit.automaton.machine import POINT, Automaton, Routine, Slot, Slots
from ribbit.automaton.statements import Statement
from ribbit.proofs import numbers
from ribbit.proofs.circuit import FALSE, TRUE, CircuitTooLarge
from ribbit.proofs.graphs import components
from ribbit.proofs.numbers import Number, constant
from ribbit.proofs.problem import MISFIT, Case
from ribbit.proofs.sets import Algebra, BitSet, Value

State = Sequence[Value]
# How a loop that lists moves is gone through: by any one member, by its first or last, or by all of them.
WhichMoves = Literal["any", "first", "last", "all"]
_SHORT = 8  # possible members, up to which a loop is always written out for each
_PEELED = 6  # members at once, up to which a loop takes the first, then the next, whatever they are
_ALL_MOVES = 1_500  # that a listing by "all" may go through


class Location(NamedTuple):
    """Where induction takes its stand: the start, a point, or a block at the head of a loop."""

    kind: Literal["start", "point", "block"]
    index: int = 0  # type: ignore[assignment]


class Unroller(Protocol):
    """Says how far loops are written out."""

    def goes_on(self, loop: st.Loop | int, turn: int, guard: int, cost: int) -> bool:
        """Whether a loop, or the cycle through a block, needs this turn too. The last took `cost` gates."""

    def peels(self, loop: st.ForEach, more: Iterator[int]) -> int | None:
        """How many members a loop can have, if few. `more` says that it has more than 0, than 1..."""


@dataclass(slots=True)
class Path:
    guard: int  # true when play comes this way
    slots: list[Value]
    names: dict[Var, Value] = field(default_factory=dict)

    def fork(self, guard: int) -> Path:
        return Path(guard, self.slots.copy(), self.names.copy())


class Offered(NamedTuple):
    guard: int
    verb: int
    args: tuple[Number, ...]
    among: tuple[BitSet, ...]  # what the loops round it choose from, where any one member stands for all


class Execution:
    def __init__(self, automaton: Automaton, algebra: Algebra, unroller: Unroller) -> None:
        self.automaton, self.algebra, self.unroller = automaton, algebra, unroller
        self.cases: dict[Case, list[int]] = {}  # each literal is one way for it to come about
        self.ticks = 0  # no step counts more
        self.inputs: Mapping[int, Sequence[Number]] = {}  # by seat; a lone seat's may have any key
        self.picks: dict[tuple[int, int], Number] = {}  # members that stand for all; listings can share them
        self._picked = 0
        self._listing: WhichMoves = "any"
        self._verb: int | None = None
        self._separable: frozenset[Statement] = frozenset()
        self._among: tuple[BitSet, ...] = ()
        self._repeats = 1  # the product of the loops that a listing is in
        self._offers: list[Offered] = []
        self._returns: list[tuple[int, Value]] = []
        self._breaks: list[Path] = []
        self._leaving: list[tuple[Location, Path]] = []
        self._storing: tuple[Number, int] | None = None  # an address, and the slot that it is taken to be

    def any_state(self, location: Location) -> list[Value]:
        slots = slots_at(self.automaton, location, self.algebra.exact)
        state = [self.any_value(index, slot) for index, slot in enumerate(slots) if index != POINT]
        return [constant(location.index if location.kind == "point" else 0), *state]

    def any_value(self, index: int, slot: Slot) -> Value:
        algebra = self.algebra
        value = (
            algebra.any_set(slot.high, True) if slot.is_set else algebra.any_number(slot.low, slot.high, True)
        )
        algebra.label(value.bits if isinstance(value, BitSet) else algebra.bits(value), 1 << index)
        return value

    def fixed_state(self, values: Slots) -> list[Value]:
        pairs = zip(self.automaton.slots, values, strict=True)
        return [self.algebra.fixed(value) if slot.is_set else constant(value) for slot, value in pairs]

    def note(self, case: Case, literal: int) -> None:
        if literal != FALSE:
            self.cases.setdefault(case, []).append(literal)

    def ask(self, expr: Expr, state: State) -> Value:
        return self._value(expr, Path(TRUE, list(state)))

    def answer(self, routine: Routine, state: State, seat: int = 0) -> tuple[int, Value]:
        """Whether the routine gets as far as an answer, and the answer. Its faults are not noted."""
        kept, self.cases, self._returns = (self.cases, self.ticks), {}, []
        self._run(
            routine.body, Path(TRUE, list(state), {routine.seat: constant(seat)} if routine.seat else {})
        )
        misfit, (self.cases, self.ticks) = self.algebra.any(self.cases.get(MISFIT, ())), kept
        value = self._returns[-1][1] if self._returns else constant(0)
        for guard, other in self._returns[:-1]:
            value = self.algebra.either_value(guard, other, value)
        return self.algebra.both(self.algebra.any(guard for guard, _ in self._returns), -misfit), value

    def offers(
        self, point: int, state: State, seat: Number, guard: int, listing: WhichMoves, verb: int | None = None
    ) -> list[Offered]:
        """By "any", each legal move is one of these, for some picks. Otherwise each of these is legal."""
        at = self.automaton.points[point]
        self._listing, self._verb, self._offers, self._picked = listing, verb, [], 0
        self._separable = _separable(tuple(at.offers))
        self._run(at.offers, Path(guard, list(state), {at.seat: seat} if at.seat else {}))
        self._separable = frozenset()
        return [offer for offer in self._offers if verb in (None, offer.verb)]

    def step(self, block: int, state: State, guard: int, cuts: frozenset[int]) -> dict[Location, Path]:
        """Run from a block to the next points, or to the next blocks among `cuts`."""
        places = _block_order(self.automaton, block, cuts)
        first = (places[block][0], 0, places[block][1], block)
        waiting, queue, arrived = {first: [Path(guard, list(state))]}, [first], dict[Location, list[Path]]()
        gates = self.algebra.gates
        began = {(first[0], 0): len(gates)}
        while queue:
            part, turn, place, block = key = heapq.heappop(queue)
            self._leaving, path = [], self.merged(waiting.pop(key))
            began.setdefault((part, turn), len(gates))
            self._run(self.automaton.blocks[block], path)
            for target, leaving in self._leaving:
                if target.kind == "point" or target.index in cuts:
                    arrived.setdefault(target, []).append(leaving)
                    continue
                next_part, next_place = places[target.index]
                back = next_part == part and next_place <= place
                cost = len(gates) - began[part, turn]
                if not back or self.unroller.goes_on(target.index, turn + 1, leaving.guard, cost):
                    key = (next_part, turn + back if next_part == part else 0, next_place, target.index)
                    if key not in waiting:
                        heapq.heappush(queue, key)
                    waiting.setdefault(key, []).append(leaving)
        ends = {target: path for target, paths in arrived.items() if (path := self.merged(paths))}
        for target, end in ends.items():
            slots = slots_at(self.automaton, target, self.algebra.exact)
            if target.kind == "block":  # as in `any_state`, so that a fact reads the same on both sides
                end.slots[POINT] = constant(0)
            end.slots[1:] = map(partial(self._fitted, end.guard), end.slots[1:], slots[1:])
        return ends

    def merged(self, paths: Sequence[Path | None]) -> Path | None:
        """Of paths that exclude one another."""
        result = None
        for path in reversed(paths):
            result = self._joined(path.guard, path, result) if path else result
        return result

    def _joined(self, test: int, yes: Path | None, no: Path | None, guard: int | None = None) -> Path | None:
        if not (yes and no):
            return yes or no
        either = self.algebra.either_value
        slots = [a if a is b else either(test, a, b) for a, b in zip(yes.slots, no.slots, strict=True)]
        names = no.names
        for var, value in yes.names.items():
            other = names.get(var, value)
            names[var] = value if other is value else either(test, value, other)
        return Path(guard or self.algebra.either(yes.guard, no.guard), slots, names)

    def _branch(
        self, test: int, path: Path, then: list[Statement], otherwise: list[Statement]
    ) -> Path | None:
        whole = path.guard
        when, unless = self.algebra.both(whole, test), self.algebra.both(whole, -test)
        if FALSE in (when, unless):
            return self._run(then if unless == FALSE else otherwise, path)
        yes, path.guard = self._run(then, path.fork(when)), unless
        no = self._run(otherwise, path)
        intact = yes and no and (yes.guard, no.guard) == (when, unless)
        return self._joined(test, yes, no, whole if intact else None)

    def _run(self, body: list[Statement], path: Path | None) -> Path | None:
        for each in body:
            if path is None or path.guard == FALSE:
                return None
            if self._verb is not None and each in self._separable and self._verb not in _verbs(each):
                continue
            match each:
                case st.Assign(var, value):
                    path.names[var] = self._value(value, path)
                case st.Store():
                    self._store(each, path)
                case st.If(test, then, otherwise):
                    path = self._branch(self._test(test, path), path, then, otherwise)
                case st.ForEach() if each in self._separable:
                    self._list_by(each, path)
                case st.ForEach() | st.Loop():
                    outer, self._breaks = self._breaks, []
                    path = self._loop(each, path) if isinstance(each, st.Loop) else self._for_each(each, path)
                    path, self._breaks = self.merged([*self._breaks, path]), outer
                case st.Trial(inner):
                    before = path.slots.copy()
                    if path := self._run(inner, path):
                        path.slots = before
                case st.Tick():
                    self.ticks += 1
                    if self.ticks > limits.AUTOMATIC_STEPS:
                        raise CircuitTooLarge
                case st.Mark(site):
                    self.note(Case("mark", site), path.guard)
                case st.Offer(verb, args, _):
                    values = tuple(self._number(arg, path) for arg in args)
                    self._offers.append(Offered(path.guard, verb, values, self._among))
                case st.Event():
                    pass
                case _:
                    self._leave(each, path)
                    return None
        return path

    def _leave(self, how: Statement, path: Path) -> None:
        match how:
            case st.Break():
                self._breaks.append(path)
            case st.Fail(site, _):
                self.note(Case("fault", site), path.guard)
            case st.Return(value):
                self._returns.append((path.guard, self._value(value, path)))
            case st.Goto(block):
                self._leaving.append((Location("block", block), Path(path.guard, path.slots)))
            case st.Pause(point):
                path.slots[POINT] = constant(point)
                self._leaving.append((Location("point", point), Path(path.guard, path.slots)))
            case _:
                raise TypeError(how)

    def _loop(self, loop: st.Loop, path: Path | None) -> Path | None:
        """Only its Breaks lead on."""
        turn, gates = 0, self.algebra.gates
        while path:
            before, turn = len(gates), turn + 1
            path = self._run(loop.body, path)
            if path and not self.unroller.goes_on(loop, turn, path.guard, len(gates) - before):
                break
        return None

    def _for_each(self, loop: st.ForEach, start: Path) -> Path | None:
        over, path = self._set(loop.over, start), start
        for present, member in self._members(loop, over, start.guard):
            path.names[loop.var] = member
            after = self._branch(present, path, loop.body, [])
            if after is None:
                return None
            path = after
        return path

    def _members(self, loop: st.ForEach, over: BitSet, guard: int) -> Iterator[tuple[int, Number]]:
        algebra, possible = self.algebra, over.possible

        def rests() -> Iterator[BitSet]:
            rest = over
            while True:
                yield rest
                rest = algebra.without(rest, algebra.single(algebra.first(rest), possible[-1]))

        def more() -> Iterator[int]:
            for rest in rests():
                algebra.count(rest)  # so that what is known of the set's size tells on the rest
                yield algebra.both(guard, algebra.some(rest))

        turns = None
        if possible and not over.is_const and (over.most == 1 or len(possible) > _SHORT):
            if over.most <= _PEELED and 2 * over.most < len(possible):
                turns = over.most
            elif _stores(loop):
                turns = self.unroller.peels(loop, more())
        if turns is None:
            yield from ((over.bits[member], constant(member)) for member in possible)
        for _, rest in zip(range(turns or 0), rests(), strict=False):
            yield algebra.some(rest), numbers.narrowed(algebra.first(rest), 0, possible[-1])

    def _list_by(self, loop: st.ForEach, path: Path) -> None:
        """The turns of this loop do not affect one another, or what follows."""
        algebra, over = self.algebra, self._set(loop.over, path)
        if not (possible := over.possible):
            return
        ends = [False] if self._listing == "first" else [True] if self._listing == "last" else [False, True]
        among, repeats = self._among, self._repeats
        if self._listing == "all" and repeats == 1:
            algebra.count(over)  # so that the solver can tell by counting that some member is left
        if self._listing == "any":
            self._picked += 1
            key = self._picked, loop.over.high
            if key not in self.picks:
                self.picks[key] = algebra.any_number(0, loop.over.high)
            members = [(algebra.has(over, self.picks[key]), self.picks[key])]
            self._among = (*among, over)
        elif self._listing == "all" and repeats * len(possible) <= _ALL_MOVES:
            members = [(over.bits[member], constant(member)) for member in possible]
        else:
            members = [(algebra.some(over), algebra.first(over, backwards)) for backwards in ends]
        self._repeats = repeats * len(members)
        for present, member in members:
            turn = path.fork(algebra.both(path.guard, present))
            turn.names[loop.var] = numbers.narrowed(member, possible[0], possible[-1])
            self._run(loop.body, turn)
        self._among, self._repeats = among, repeats

    def _store(self, store: st.Store, path: Path) -> None:
        algebra, index = self.algebra, self._number(store.index, path)
        address, changes = numbers.plus(index, constant(store.base)), {}
        for at, here in algebra.cases(address).items():
            # Reading the same address then gives this very slot, so the change in its count is plain.
            self._storing = address, at
            slot = _slots_in_passing(self.automaton)[at]
            value = self._fitted(algebra.both(path.guard, here), self._value(store.value, path), slot)
            changes[at] = algebra.either_value(here, value, path.slots[at])
        self._storing = None
        for at, value in changes.items():
            path.slots[at] = value

    def _fitted(self, guard: int, value: Value, slot: Slot) -> Value:
        """The next state is taken to be within its slots' bounds, so that must be proved like all else."""
        algebra = self.algebra
        if isinstance(value, Number):
            low, high = algebra.less(value, constant(slot.low)), algebra.less(constant(slot.high), value)
            self.note(MISFIT, algebra.both(guard, algebra.either(low, high)))
            return numbers.narrowed(value, slot.low, slot.high)
        if len(value.bits) <= slot.high + 1:
            return value
        self.note(MISFIT, algebra.both(guard, algebra.any(value.bits[slot.high + 1 :])))
        return algebra.inter(value, algebra.fixed((1 << slot.high + 1) - 1))

    def _number(self, expr: Expr, path: Path) -> Number:
        value = self._value(expr, path)
        assert isinstance(value, Number)
        return value

    def _set(self, expr: Expr, path: Path) -> BitSet:
        value = self._value(expr, path)
        assert isinstance(value, BitSet)
        return value

    def _value(self, expr: Expr, path: Path) -> Value:
        if expr.op is Op.CONST:
            return self.algebra.fixed(expr.value) if expr.is_set else constant(expr.value)
        if expr.op in _TESTS:
            return self.algebra.flag(self._test(expr, path))
        value = self._worked_out(expr, path)
        return value if isinstance(value, BitSet) else numbers.narrowed(value, expr.low, expr.high)

    def _worked_out(self, expr: Expr, path: Path) -> Value:
        algebra, op, args = self.algebra, expr.op, expr.args
        if expr.var:
            # A name without a value is read only where an earlier test has made that impossible.
            return path.names.get(expr.var) or (algebra.fixed(0) if expr.is_set else constant(expr.low))
        if op is Op.COND:
            test = self._test(args[0], path)
            if abs(test) == TRUE:
                return self._value(args[1 if test == TRUE else 2], path)
            return algebra.either_value(test, self._value(args[1], path), self._value(args[2], path))
        if op in (Op.UNION, Op.INTER, Op.MINUS):
            join = algebra.union if op is Op.UNION else algebra.inter if op is Op.INTER else algebra.without
            return join(self._set(args[0], path), self._set(args[1], path))
        if op in (Op.COUNT, Op.FIRST, Op.LAST):
            things = self._set(args[0], path)
            return algebra.count(things) if op is Op.COUNT else algebra.first(things, op is Op.LAST)
        a = self._number(args[0], path)
        if expr.table:
            values = expr.table.values
            a = numbers.narrowed(a, 0, len(values) - 1)
            look_up = algebra.looked_up_set if expr.is_set else algebra.looked_up
            return look_up(a, lambda index: values[index] if 0 <= index < len(values) else 0)
        if op is Op.LOAD:
            return self._load(expr, numbers.plus(a, constant(expr.value)), path)
        if op is Op.INPUT:
            return self._input(expr, a)
        if op in (Op.SINGLE, Op.BELOW):
            return algebra.single(a, expr.high) if op is Op.SINGLE else algebra.below(a, expr.high)
        b = self._number(args[1], path)
        if op in (Op.DIV, Op.MOD):
            return algebra.divided(a, b)[op is Op.MOD]
        arithmetic: dict[Op, Callable[[Number, Number], Number]] = {
            Op.ADD: numbers.plus,
            Op.SUB: numbers.minus,
            Op.MUL: algebra.times,
            Op.MIN: algebra.least,
            Op.MAX: algebra.greatest,
        }
        return arithmetic[op](a, b)

    def _load(self, expr: Expr, address: Number, path: Path) -> Value:
        if self._storing and address.terms and address.terms == self._storing[0].terms:
            address = constant(self._storing[1] + address.offset - self._storing[0].offset)
        options = [
            (here, path.slots[at])
            for at, here in self.algebra.cases(address).items()
            if expr.args[0].low <= at - expr.value <= expr.args[0].high and at < len(path.slots)
        ]
        result = options[-1][1] if options else self.algebra.fixed(0) if expr.is_set else constant(expr.low)
        for here, value in reversed(options[:-1]):
            result = self.algebra.either_value(here, value, result)
        return result

    def _input(self, expr: Expr, seat: Number) -> Number:
        if not self.inputs:  # past the head of a loop, the move is forgotten
            return self.algebra.any_number(expr.low, expr.high)
        options = [
            (
                self.algebra.is_value(seat, key),
                fields[expr.value] if expr.value < len(fields) else constant(0),
            )
            for key, fields in self.inputs.items()
        ]
        return self.algebra.select(options)

    def _test(self, expr: Expr, path: Path) -> int:
        algebra, op, args = self.algebra, expr.op, expr.args
        if op is Op.NOT:
            return -self._test(args[0], path)
        if op in (Op.AND, Op.OR):
            sign = 1 if op is Op.AND else -1
            first = sign * self._test(args[0], path)
            return sign * (FALSE if first == FALSE else algebra.both(first, sign * self._test(args[1], path)))
        if op is Op.HAS:
            return algebra.has(self._set(args[0], path), self._number(args[1], path))
        if op is Op.ANY:
            return algebra.some(self._set(args[0], path))
        if op not in _TESTS:
            return algebra.truth(self._number(expr, path))
        for counted, limit in args, args[::-1]:
            if counted.op is Op.COUNT and limit.is_const and limit.value <= 1:  # no need to count
                things = self._set(counted.args[0], path)
                reaches, passes = (algebra.at_least(things, limit.value + more) for more in (0, 1))
                if op is Op.EQ:
                    return algebra.both(reaches, -passes)
                if counted is args[0]:
                    return -reaches if op is Op.LT else -passes
                return passes if op is Op.LT else reaches
        if op is Op.EQ:
            return algebra.same(self._value(args[0], path), self._value(args[1], path))
        a, b = self._number(args[0], path), self._number(args[1], path)
        return algebra.less(a, b) if op is Op.LT else -algebra.less(b, a)


_TESTS = frozenset((Op.EQ, Op.LT, Op.LE, Op.AND, Op.OR, Op.NOT, Op.HAS, Op.ANY))


@cache
def _slots_in_passing(automaton: Automaton) -> list[Slot]:
    """A slot's bounds hold where play rests. In mid-step it can hold whatever the code is ready to read."""
    slots = list(automaton.slots)
    routines = filter(None, (automaton.score, automaton.progress, *automaton.routines.values()))
    code = [
        *automaton.blocks,
        *(point.offers for point in automaton.points),
        *(each.body for each in routines),
    ]
    operands = (expr for body in code for each in st.walk(body) for expr in st.operands(each))
    for load in (part for expr in operands for part in expr.walk() if part.op is Op.LOAD):
        for at in range(load.value + load.args[0].low, min(load.value + load.args[0].high + 1, len(slots))):
            if load.low < slots[at].low or load.high > slots[at].high:
                slots[at] = replace(
                    slots[at], low=min(slots[at].low, load.low), high=max(slots[at].high, load.high)
                )
    return slots


def slots_at(automaton: Automaton, location: Location, exact: bool) -> list[Slot]:
    """At the head of a loop, narrow bounds are tried before the true ones: they make for smaller circuits."""
    if location.kind != "block":
        return automaton.slots
    slots = _slots_in_passing(automaton)
    return slots if exact else list(map(_somewhat_wider, automaton.slots, slots))


def _somewhat_wider(slot: Slot, widest: Slot) -> Slot:
    span = slot.high - slot.low
    if slot is widest or slot.is_set:
        return widest
    return replace(slot, low=max(widest.low, slot.low - span - 1), high=min(widest.high, slot.high + span))


@cache
def _verbs(statement: Statement) -> frozenset[int]:
    return frozenset(each.verb for each in st.walk([statement]) if isinstance(each, st.Offer))


@cache
def _stores(loop: Statement) -> bool:
    return any(isinstance(each, st.Store) for each in st.walk([loop]))


def names_read(body: Iterable[Statement]) -> Counter[Var]:
    exprs = (expr for each in st.walk(list(body)) for operand in st.operands(each) for expr in operand.walk())
    return Counter(expr.var for expr in exprs if expr.var)


def names_carried(body: list[Statement], assigned: set[Var]) -> set[Var]:
    """Those that may be read before they are assigned. Adds to `assigned` those that surely are."""
    carried: set[Var] = set()
    for each in body:
        read = {expr.var for operand in st.operands(each) for expr in operand.walk() if expr.var}
        carried |= read - assigned
        own = {each.var} if isinstance(each, st.ForEach) else set()
        ends = [assigned | own for _ in st.bodies(each)]
        for inner, names in zip(st.bodies(each), ends, strict=True):
            carried |= names_carried(inner, names)
        if isinstance(each, st.Assign):
            assigned.add(each.var)
        elif isinstance(each, st.If | st.Trial):
            assigned |= ends[0] & ends[-1]
    return carried


def breaks_out(body: list[Statement]) -> bool:
    return any(
        isinstance(each, st.Break) or (isinstance(each, st.If) and any(map(breaks_out, st.bodies(each))))
        for each in body
    )


@cache
def _separable(listing: tuple[Statement, ...]) -> frozenset[Statement]:
    """The loops and branches that list moves, and do nothing else that a later turn or step can tell."""
    everywhere, found = names_read(listing), set()
    for each in st.walk(list(listing)):
        if isinstance(each, st.ForEach | st.If) and _verbs(each):
            inside = [statement for body in st.bodies(each) for statement in body]
            written = {s.var for s in st.walk([each]) if isinstance(s, st.Assign | st.ForEach)}
            read, carried = names_read(inside), names_carried([each], set())
            private = all(everywhere[var] == read[var] and var not in carried for var in written)
            if (
                private
                and not breaks_out(inside)
                and not any(isinstance(s, st.Return) for s in st.walk(inside))
            ):
                found.add(each)
    return frozenset(found)


@cache
def _block_order(automaton: Automaton, entry: int, cuts: frozenset[int]) -> dict[int, tuple[int, int]]:
    """For each block that can follow, its cycle and its place in that. Only a loop leads back."""

    def following(block: int) -> list[int]:
        jumps = (each.block for each in st.walk(automaton.blocks[block]) if isinstance(each, st.Goto))
        return [target for target in jumps if target not in cuts]

    return {
        block: (part, place)
        for part, blocks in enumerate(components([entry], following))
        for place, block in enumerate(blocks)
    }
