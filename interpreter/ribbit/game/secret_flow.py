"""Follows secrets through the automaton, to find which temporaries and points a seat can work out.

A temporary is hidden unless all that went into it was seen: its value, and the branches taken on the way.
The end of the game is seen by all, so a branch that only leads there hides nothing from then on. Any other
branch on a secret that can change where play next rests makes every later point *uncertain*.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ribbit.automaton.expr import Expr, Op, Var, mask_of, members
from ribbit.automaton.machine import Automaton, Point, Rest
from ribbit.automaton.statements import (
    Assign,
    Break,
    Event,
    Fail,
    ForEach,
    Goto,
    If,
    Loop,
    Pause,
    Statement,
    Store,
    Trial,
    operands,
    walk,
)

# What a value may depend on, as bits.
CHOSEN = 1  # what a player chose, where not all heard it
UNSEEN = 2  # a hidden card, counter or marker, or a pick

Heard = Callable[[int, int], bool]  # whether all hear this field of a move with this verb


class Secrecy(NamedTuple):
    """Of one point."""

    uncertain: int = 0  # why a seat may not know that play rests just here
    public: tuple[int, ...] = ()  # the temporaries that are in use here, by what they may depend on
    chosen: tuple[int, ...] = ()
    unseen: tuple[int, ...] = ()
    face_down: tuple[
        int, ...
    ] = ()  # the slots of the piles that may hold a card which some seat does not know


class _Facts(NamedTuple):
    """What may be so at some place in the code. The first three are sets of variables."""

    used: int
    chosen: int
    unseen: int
    uncertain: int
    resumed: int  # the set of points that this transition may have begun at

    def joined(self, other: _Facts | None) -> _Facts:
        return self if other is None else _Facts(*(a | b for a, b in zip(self, other, strict=True)))

    def given(self, variables: int, label: int) -> _Facts:
        chosen, unseen = self.chosen & ~variables, self.unseen & ~variables
        return self._replace(
            chosen=chosen | variables * bool(label & CHOSEN), unseen=unseen | variables * bool(label & UNSEEN)
        )


def _join(one: _Facts | None, other: _Facts | None) -> _Facts | None:
    return one.joined(other) if one else other


@dataclass(frozen=True)
class Hiding:
    """Slots, by what they hold."""

    piles: range
    hidden_piles: frozenset[int]
    hidden_values: frozenset[int]
    temporaries: frozenset[int]


class SecretFlow:
    def __init__(self, automaton: Automaton, hiding: Hiding, heard: Heard) -> None:
        self._automaton, self._hiding, self._heard = automaton, hiding, heard
        self._face_down = mask_of(list(hiding.hidden_piles))
        self._bits: dict[object, int] = {}  # of variables that are no slots, and of the sizes of sets
        self._reads: dict[tuple[Expr, bool], tuple[int, frozenset[int]]] = {}
        self._values: dict[Var, list[Expr]] = {}
        for statement in (each for block in automaton.blocks for each in walk(block)):
            if isinstance(statement, Assign):
                self._values.setdefault(statement.var, []).append(statement.value)
        # A set that was worked out before some card moved no longer stands for the piles that it came from.
        self._outdated = sum(self._bit((var, "outdated")) for var in self._values if var.is_set)
        self._going_on = self._blocks_that_go_on()
        self._exits: dict[Statement, tuple[bool, bool]] = {}
        self._breaks: list[_Facts | None] = []
        self._at_block: dict[int, _Facts] = {}
        self._at_point: dict[int, _Facts] = {}
        self._pending: set[int] = set()
        self.unsure_phases: set[int] = set()  # whether these begin can depend on a secret
        self.unsure_turns = False  # and so can whose turn it is
        self._enter(0, _Facts(0, 0, mask_of(list(hiding.hidden_values)), 0, 0))
        while self._pending:
            self._pending.remove(block := min(self._pending))
            self._run(automaton.blocks[block], self._at_block[block], 0)
        self.points = [self._secrecy(index) for index in range(len(automaton.points))]

    def _secrecy(self, point: int) -> Secrecy:
        if (facts := self._at_point.get(point)) is None:  # only an example can get here
            return Secrecy(
                UNSEEN, (), (), tuple(sorted(self._hiding.temporaries)), tuple(members(self._face_down))
            )
        by_label: list[list[int]] = [[], [], []]
        for slot in members(facts.used):
            label = facts.uncertain | (facts.chosen >> slot & 1) | (facts.unseen >> slot & 1) * UNSEEN
            by_label[min(label, UNSEEN)].append(slot)
        return Secrecy(facts.uncertain, *map(tuple, [*by_label, members(facts.unseen & self._face_down)]))

    def _rests(self, point: Point) -> bool:
        return point.rest in (Rest.CHOICE, Rest.CHANCE)

    def _blocks_that_go_on(self) -> set[int]:
        """Those from which play can rest again before it ends."""
        automaton, comers, found = self._automaton, dict[int, list[int]](), []
        for index, block in enumerate(automaton.blocks):
            for statement in walk(block):
                if isinstance(statement, Goto):
                    comers.setdefault(statement.block, []).append(index)
                elif isinstance(statement, Pause) and self._rests(automaton.points[statement.point]):
                    found.append(index)
        going_on = set(found)
        while found:
            fresh = set(comers.get(found.pop(), ())) - going_on
            going_on |= fresh
            found += fresh
        return going_on

    def _ends_play(self, body: list[Statement]) -> bool:
        if self._leaves(body) != (False, False):
            return False
        match body[-1:]:
            case [If() as last]:
                return self._ends_play(last.then) and self._ends_play(last.otherwise)
            case [Fail() | Pause() | Goto()]:
                return True
        return False

    def _leaves(self, body: Iterable[Statement]) -> tuple[bool, bool]:
        """Whether it can go on with play elsewhere, and whether it can leave the loop around it."""
        exits = [self._exit(statement) for statement in body]
        return any(jumps for jumps, _ in exits), any(breaks for _, breaks in exits)

    def _exit(self, statement: Statement) -> tuple[bool, bool]:
        match statement:
            case Goto():
                return statement.block in self._going_on, False
            case Pause():
                return self._rests(self._automaton.points[statement.point]), False
            case If() if statement not in self._exits:
                self._exits[statement] = self._leaves([*statement.then, *statement.otherwise])
            case ForEach() | Loop() if statement not in self._exits:
                self._exits[statement] = self._leaves(statement.body)[0], False
        return self._exits.get(statement, (False, isinstance(statement, Break)))

    def _enter(self, block: int, facts: _Facts) -> None:
        joined = facts.joined(self._at_block.get(block))
        if joined != self._at_block.get(block):
            self._at_block[block] = joined
            self._pending.add(block)

    def _run(self, body: list[Statement], start: _Facts, control: int) -> _Facts | None:
        """`control` is what it may depend on that the body runs at all. None if it never gets to its end."""
        facts: _Facts | None = start
        for statement in body:
            facts = facts and self._step(statement, facts, control)
        return facts

    def _step(self, statement: Statement, facts: _Facts, control: int) -> _Facts | None:
        match statement:
            case Assign(var, value):
                facts = facts.given(self._bit((var, "outdated")), 0) if var.is_set else facts
                return self._assigned(var, self._bit(var), value, facts, control)
            case Store(base, index, value) if base in self._hiding.temporaries:
                return self._stored(base, index, value, facts, control)
            case If():
                return self._branch(statement, facts, control)
            case ForEach() | Loop():
                return self._loop(statement, facts, control)
            case Trial():
                # A secret can pass through anything here, since nobody sees what it changes.
                for expr in (expr for each in walk(statement.body) for expr in operands(each)):
                    control |= self._label(expr, facts)
                return facts.joined(self._run(statement.body, facts, control))
            case Break():
                self._breaks[-1] = facts.joined(self._breaks[-1])
                self._breaks[-1] = self._marked(self._breaks[-1], control)
            case Goto(block):
                self._enter(block, facts)
            case Pause(point):
                self._pause(point, facts, control)
            case Event():
                return self._event(statement, facts, control)
            case _ if not isinstance(statement, Fail):
                return facts
        return None

    def _marked(self, facts: _Facts | None, control: int) -> _Facts | None:
        """Notes what it depends on whether the loop is left here."""
        return facts and facts.given(self._bit(Break), control | self._label_of(self._bit(Break), facts))

    def _assigned(self, name: object, bit: int, value: Expr, facts: _Facts, control: int) -> _Facts:
        label = self._label(value, facts) | control
        if value.is_set:
            facts = facts.given(self._bit((name, "size")), self._label(value, facts, True) | control)
        return facts.given(bit, label)

    def _stored(self, base: int, index: Expr, value: Expr, facts: _Facts, control: int) -> _Facts:
        if not index.is_const:
            slots = mask_of(range(base + index.low, base + index.high + 1))
            label = self._label(value, facts) | self._label(index, facts) | self._label_of(slots, facts)
            return facts.given(slots, label | control)._replace(used=facts.used | slots)
        slot = base + index.value
        facts = self._assigned(slot, 1 << slot, value, facts, control)
        at_rest = value.is_const and value.value == self._automaton.initial[slot]
        return facts._replace(used=facts.used & ~(1 << slot) if at_rest else facts.used | 1 << slot)

    def _branch(self, branch: If, facts: _Facts, control: int) -> _Facts | None:
        sides, label = (branch.then, branch.otherwise), self._label(branch.test, facts)
        if label and any(map(self._ends_play, sides)):
            controls = [control | label * self._ends_play(side) for side in sides]
        else:
            controls = [control | label] * 2
            if label and self._exit(branch)[0]:
                facts = facts._replace(uncertain=facts.uncertain | label)
        return _join(*(self._run(side, facts, inner) for side, inner in zip(sides, controls, strict=True)))

    def _loop(self, loop: ForEach | Loop, facts: _Facts, control: int) -> _Facts | None:
        leaving, jumps = self._bit(Break), self._exit(loop)[0]
        outer, members_label = self._label_of(leaving, facts), 0
        if isinstance(loop, ForEach):
            members_label = self._label(loop.over, facts)
            control |= members_label
        facts = facts.given(leaving, 0)
        while True:
            if control and jumps:
                facts = facts._replace(uncertain=facts.uncertain | control)
            start = facts.given(self._bit(loop.var), control) if isinstance(loop, ForEach) else facts
            self._breaks.append(None)
            again = facts.joined(self._run(loop.body, start, control))
            left = self._breaks.pop()
            wider = control | (self._label_of(leaving, left) if left else 0)
            if (again, wider) == (facts, control):
                after = facts.joined(left) if isinstance(loop, ForEach) else left
                return after and after.given(leaving, outer)
            facts, control = again, wider

    def _pause(self, index: int, facts: _Facts, control: int) -> None:
        point = self._automaton.points[index]
        here = facts._replace(uncertain=facts.uncertain | control)
        self._at_point[index] = here.joined(self._at_point.get(index))
        if self._rests(point):
            self._enter(point.resume, here._replace(resumed=1 << index))

    def _event(self, event: Event, facts: _Facts, control: int) -> _Facts:
        """Hidden piles count as seen from when they are shown to all until a card next moves unseen."""
        unsure, values = control | facts.uncertain, event.values
        if event.what == "phase" and unsure:
            self.unsure_phases.add(values[0].value)
        elif event.what == "turn":
            self.unsure_turns |= bool(unsure or self._label(values[0], facts))
        elif event.what == "reveal":
            everyone = values[1].is_const and values[1].value.bit_count() == self._automaton.players
            if everyone and not control:
                return facts.given(self._whole_piles(values[0], facts), 0)
        elif event.what == "cards":
            facts = facts.given(self._outdated, UNSEEN)
            first = self._hiding.piles.start
            targets = {first + pile for pile in self._possible(values[1]) if pile >= 0}
            face_up = values[2].is_const and values[2].value
            if not face_up and not targets.isdisjoint(self._hiding.hidden_piles):
                return facts.given(self._face_down, UNSEEN)
        return facts

    def _only_value(self, expr: Expr) -> Expr:
        while expr.var and len(self._values.get(expr.var, ())) == 1:
            expr = self._values[expr.var][0]
        return expr

    def _possible(self, expr: Expr) -> Iterable[int]:
        expr = self._only_value(expr)
        if expr.op is Op.COND:
            return {*self._possible(expr.args[1]), *self._possible(expr.args[2])}
        return range(expr.low, expr.high + 1)

    def _whole_piles(self, cards: Expr, facts: _Facts) -> int:
        """The slots of the piles that a set is sure to hold."""
        if cards.var and len(values := self._values.get(cards.var, [])) == 1:
            outdated = self._bit((cards.var, "outdated")) & facts.unseen
            return 0 if outdated else self._whole_piles(values[0], facts)
        if cards.op is Op.UNION:
            return self._whole_piles(cards.args[0], facts) | self._whole_piles(cards.args[1], facts)
        if cards.op is Op.LOAD and cards.args[0].is_const and cards.value in self._hiding.piles:
            return 1 << (cards.value + cards.args[0].value)
        return 0

    def _bit(self, name: object) -> int:
        return self._bits.setdefault(name, 1 << (len(self._automaton.slots) + len(self._bits)))

    def _label_of(self, variables: int, facts: _Facts) -> int:
        return bool(variables & facts.chosen) * CHOSEN | bool(variables & facts.unseen) * UNSEEN

    def _label(self, expr: Expr, facts: _Facts, only_size: bool = False) -> int:
        variables, fields = self._read(expr, only_size)
        label = self._label_of(variables, facts)
        for point in members(facts.resumed) if fields else ():
            for verb in self._automaton.points[point].verbs:
                if not all(self._heard(verb, field) for field in fields):
                    label |= UNSEEN if self._automaton.verbs[verb].chance else CHOSEN
        return label

    def _read(self, expr: Expr, only_size: bool) -> tuple[int, frozenset[int]]:
        """The variables, and the fields of a move, that a value or a set's size depends on."""
        if (expr, only_size) not in self._reads:
            variables = self._own_variables(expr, only_size)
            fields = {expr.value} if expr.op is Op.INPUT else set()
            # Piles share no card, so the size of their union tells no more than their own sizes do.
            sized = expr.op in (Op.COUNT, Op.ANY) or (
                only_size and (expr.op is Op.COND or self._is_piles(expr))
            )
            for arg in expr.args:
                more, more_fields = self._read(arg, sized and arg.is_set)
                variables, fields = variables | more, fields | more_fields
            self._reads[expr, only_size] = variables, frozenset(fields)
        return self._reads[expr, only_size]

    def _is_piles(self, expr: Expr) -> bool:
        if expr.op is Op.UNION:
            return all(map(self._is_piles, expr.args))
        return expr.op is Op.LOAD and expr.value in self._hiding.piles

    def _own_variables(self, expr: Expr, only_size: bool) -> int:
        if expr.var:
            return self._bit((expr.var, "size") if only_size else expr.var)
        if expr.op is not Op.LOAD or (only_size and expr.value in self._hiding.piles):
            return 0
        index = expr.args[0]
        if only_size and index.is_const and expr.value in self._hiding.temporaries:
            return self._bit((expr.value + index.value, "size"))
        return mask_of([expr.value + each for each in self._possible(index) if each >= 0])
