"""Facts about a state: what induction guesses, proves and saves.

A fact is plain data, with slots by name, so that it can be saved and tried on rules that have been edited:

    ("from", slot, n)               the number is n or more
    ("is", slot, n)
    ("holds", slot, mask, n)        the set has n or more of the members of `mask`; -1 stands for all
    ("in", slot, set slot)
    ("meets", slot, slot)           the sets share a member
    ("within", slot, slot)
    ("sum", total, term...)         each term is (factor, slot, mask): a number, or a count of members
    ("at-most", total, term...)
    ("among", (slot...), (value...)...)   the slots are as in one of these rows
    ("not", fact)   ("any", fact...)   ("all", fact...)
    ("guarantee", index)   ("invariant", name)

No proof depends on what a fact means, only on its meaning the same before a step and after it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any

from ribbit.automaton import statements as st
from ribbit.automaton.expr import Op, mask_of
from ribbit.automaton.machine import Automaton, Slot, Slots
from ribbit.proofs import numbers
from ribbit.proofs.execution import Execution, State
from ribbit.proofs.numbers import Number, constant
from ribbit.proofs.problem import Problem
from ribbit.proofs.sets import BitSet

Fact = tuple[Any, ...]
Measure = tuple[str, int]  # a slot, and for a set the members that are counted
NEVER: Fact = ("any",)
ALL = -1


def slot_names(automaton: Automaton) -> dict[str, int]:
    """A temporary is called by its kind, and by how many like it come before."""
    seen, names = Counter[str](), {}
    for index, slot in enumerate(automaton.slots):
        name = slot.name or f"#{slot.kind}{'s' * slot.is_set}"
        seen[name] += 1
        names[name if slot.name and seen[name] == 1 else f"{name}#{seen[name]}"] = index
    return names


def negated(fact: Fact) -> Fact:
    return fact[1] if fact[0] == "not" else ("not", fact)


class Reader:
    """Facts as literals, about one symbolic state. One that makes no sense raises ValueError."""

    def __init__(self, names: Mapping[str, int], problem: Problem, run: Execution, state: State) -> None:
        self.names, self.problem, self.run, self.state = names, problem, run, state
        self._literals: dict[Fact, int] = {}

    def __call__(self, fact: Fact) -> int:
        literal = self._literals.get(fact)
        if literal is None:
            literal = self._literals[fact] = self._literal(fact)
        return literal

    def _number(self, name: str) -> Number:
        if name not in self.names or not isinstance(value := self.state[self.names[name]], Number):
            raise ValueError(name)
        return value

    def _set(self, name: str, mask: int = ALL) -> BitSet:
        if name not in self.names or not isinstance(value := self.state[self.names[name]], BitSet):
            raise ValueError(name)
        algebra, whole = self.run.algebra, (1 << self.run.automaton.slots[self.names[name]].high + 1) - 1
        return value if mask == ALL else algebra.inter(value, algebra.fixed(mask & whole))

    def _is(self, name: str, value: int) -> int:
        algebra = self.run.algebra
        if name in self.names and isinstance(self.state[self.names[name]], BitSet):
            return algebra.same(self._set(name), algebra.fixed(value))
        return algebra.is_value(self._number(name), value)

    def measure(self, name: str, mask: int) -> Number:
        if name in self.names and isinstance(self.state[self.names[name]], BitSet):
            return self.run.algebra.count(self._set(name, mask))
        return self._number(name)

    def _literal(self, fact: Fact) -> int:
        algebra, guarantees = self.run.algebra, self.run.automaton.guarantees
        match fact:
            case ("not", tuple(inner)):
                return -self(inner)
            case ("any", *parts):
                return algebra.any(map(self, parts))
            case ("all", *parts):
                return algebra.all(map(self, parts))
            case ("from", str(name), int(least)):
                return -algebra.less(self._number(name), constant(least))
            case ("is", str(name), int(value)):
                return algebra.is_value(self._number(name), value)
            case ("holds", str(name), int(mask), int(least)):
                return algebra.at_least(self._set(name, mask), least)
            case ("in", str(name), str(other)):
                return algebra.has(self._set(other), self._number(name))
            case ("meets", str(name), str(other)):
                return algebra.some(algebra.inter(self._set(name), self._set(other)))
            case ("within", str(name), str(other)):
                return -algebra.some(algebra.without(self._set(name), self._set(other)))
            case ("sum" | "at-most" as kind, int(total), *terms):
                found = numbers.plus(*(numbers.scaled(self.measure(*term), int(k)) for k, *term in terms))
                return (
                    algebra.is_value(found, total) if kind == "sum" else -algebra.less(constant(total), found)
                )
            case ("among", tuple(names), *rows):
                return algebra.any(algebra.all(map(self._is, names, row)) for row in rows)
            case ("guarantee", int(index)) if 0 <= index < len(guarantees):
                flag = self.run.ask(guarantees[index], self.state)
                assert isinstance(flag, Number)
                return algebra.truth(flag)
            case ("invariant", str(name)) if name in self.problem.invariants:
                answered, flag = self.run.answer(self.problem.invariants[name], self.state)
                assert isinstance(flag, Number)
                return algebra.both(answered, algebra.truth(flag))
        raise ValueError(fact)


class Rows:
    """Facts about some actual states, each as the set of those in which it holds."""

    def __init__(self, names: Mapping[str, int], slots: Sequence[Slot], rows: Sequence[Slots]) -> None:
        self.names, self.slots, self.rows = names, slots, rows
        self.everywhere = (1 << len(rows)) - 1
        self._where: dict[Fact, int] = {}
        self._columns: dict[Measure, list[int]] = {}
        self._groups: dict[Measure, dict[int, int]] = {}

    def always(self, fact: Fact) -> bool:
        return self.where(fact) == self.everywhere

    def column(self, name: str, mask: int = ALL) -> list[int]:
        if (name, mask) not in self._columns:
            at = self.names[name]
            counted = self.slots[at].is_set
            self._columns[name, mask] = [
                (row[at] & mask).bit_count() if counted else row[at] for row in self.rows
            ]
        return self._columns[name, mask]

    def values(self, name: str, mask: int = ALL) -> dict[int, int]:
        """The states that have each value."""
        if (name, mask) not in self._groups:
            groups = self._groups[name, mask] = {}
            for index, value in enumerate(self.column(name, mask)):
                groups[value] = groups.get(value, 0) | 1 << index
        return self._groups[name, mask]

    def where(self, fact: Fact) -> int:
        """The rules' own guarantees and invariants are taken to hold."""
        found = self._where.get(fact)
        if found is None:
            found = self._where[fact] = self._worked_out(fact)
        return found

    def _worked_out(self, fact: Fact) -> int:
        match fact:
            case ("not", inner):
                return self.everywhere ^ self.where(inner)
            case ("any", *parts):
                return reduce(or_, map(self.where, parts), 0)
            case ("all", *parts):
                return reduce(and_, map(self.where, parts), self.everywhere)
            case ("is", name, value):
                return self.values(name).get(value, 0)
            case ("from" | "holds", *measure, least):
                return sum(rows for value, rows in self.values(*measure).items() if value >= least)
            case ("in" | "meets" | "within" as kind, name, other):
                a, b, test = self.names[name], self.names[other], _RELATIONS[kind]
                return sum(1 << index for index, row in enumerate(self.rows) if test(row[a], row[b]))
            case ("sum" | "at-most" as kind, total, *terms):
                columns = [[k * value for value in self.column(*term)] for k, *term in terms]
                sums = enumerate(map(sum, zip(*columns, strict=True)))
                return sum(
                    1 << at for at, found in sums if found == total or (kind != "sum" and found < total)
                )
            case ("among", names, *allowed):
                places, known = [self.names[name] for name in names], set(allowed)
                rows = enumerate(tuple(row[at] for at in places) for row in self.rows)
                return sum(1 << index for index, row in rows if row in known)
        return self.everywhere


_RELATIONS: dict[str, Callable[[int, int], object]] = {
    "in": lambda a, b: a >= 0 and b >> a & 1,
    "meets": and_,
    "within": lambda a, b: not a & ~b,
}


def slots_read(fact: Fact, names: Mapping[str, int], problem: Problem) -> int:
    """As a set."""
    if fact[0] == "guarantee":
        exprs = [problem.automaton.guarantees[fact[1]]]
    elif fact[0] == "invariant":
        body = problem.invariants[fact[1]].body
        exprs = [expr for each in st.walk(body) for expr in st.operands(each)]
    else:
        parts = fact[1] if fact[0] == "among" else fact[1:]
        own = (1 << names[part] for part in parts if isinstance(part, str))
        inner = (slots_read(part, names, problem) for part in parts if isinstance(part, tuple))
        return reduce(or_, (*own, *inner), 0)
    loads = (part for expr in exprs for part in expr.walk() if part.op is Op.LOAD)
    return mask_of(
        [each.value + at for each in loads for at in range(each.args[0].low, each.args[0].high + 1)]
    )


def counts(fact: Fact) -> bool:
    """Whether it may depend on a count beyond 2, which a circuit need not tie to the members."""
    if fact[0] in ("not", "any", "all"):
        return any(map(counts, fact[1:]))
    return fact[0] in ("sum", "at-most", "guarantee", "invariant") or (fact[0] == "holds" and fact[3] > 2)
