"""Proves that a cycle of locations cannot be gone round for ever, by a list of measures of the state.

The first measure never rises on the cycle. Where it stays level, the second never rises, and so on, until no
way round is left on which all stay level.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ribbit import limits
from ribbit.automaton.machine import POINT
from ribbit.proofs import numbers
from ribbit.proofs.execution import Location
from ribbit.proofs.facts import ALL, Reader
from ribbit.proofs.graphs import components
from ribbit.proofs.induction import Induction
from ribbit.proofs.model import Departure, Model
from ribbit.proofs.numbers import Number, constant, number_in

_MOST_MEASURES, _MOST_SLOTS = 8, 120  # in one list; that are tried


class _Measure(NamedTuple):
    of: Callable[[Reader], Number]
    values: float  # how many it can have


class _Edge(NamedTuple):
    passage: Departure
    target: Location
    guards: tuple[int, ...]

    def change(self, measure: _Measure) -> Number:
        return numbers.minus(
            measure.of(self.passage.after[self.target]), measure.of(self.passage.footings[0][1])
        )


def ticks_are_few(induction: Induction) -> bool:
    """No step counts more automatic steps than are allowed."""
    model = induction.model
    edges = _edges(model, lambda source, target: source.kind == target.kind == "block")
    total: float = sum(passage.ticks for passage in model.all_passages)
    for cycle in _cycles(edges):
        if ticks := max(edge.passage.ticks for edge in cycle):
            total += ticks * _longest(induction, cycle, _measures(model), _MOST_MEASURES)
    return total <= limits.AUTOMATIC_STEPS


def always_ends(induction: Induction) -> bool:
    """No game goes on for ever."""
    model = induction.model
    cycles = _cycles(_edges(model, lambda source, target: True))
    return all(_longest(induction, cycle, _measures(model), _MOST_MEASURES) < math.inf for cycle in cycles)


def _edges(model: Model, wanted: Callable[[Location, Location], bool]) -> list[_Edge]:
    return [
        _Edge(passage, target, (path.guard,))
        for passage in model.all_passages
        for target, path in passage.arrivals.items()
        if wanted(passage.location, target)
    ]


def _cycles(edges: Sequence[_Edge]) -> list[list[_Edge]]:
    def following(location: Location) -> list[Location]:
        return [edge.target for edge in edges if edge.passage.location == location]

    parts = components([edge.passage.location for edge in edges], following)
    inside = (
        [edge for edge in edges if edge.passage.location in part and edge.target in part] for part in parts
    )
    return [cycle for cycle in inside if cycle]


def _longest(induction: Induction, edges: list[_Edge], measures: list[_Measure], depth: int) -> float:
    """The most edges that one stay on this cycle can take; infinite if no measures are found."""
    possible = [edge for edge in edges if induction.rule_out(edge.passage, *edge.guards)]
    total: float = len(possible)
    for cycle in _cycles(possible):
        measure = _never_rising(induction, cycle, measures) if depth else None
        if measure is None:
            return math.inf
        level = [
            edge._replace(guards=(*edge.guards, edge.passage.algebra.is_value(edge.change(measure), 0)))
            for edge in cycle
        ]
        rest = [each for each in measures if each is not measure]
        total += measure.values * (1 + _longest(induction, level, rest, depth - 1))
    return total


def _never_rising(induction: Induction, cycle: list[_Edge], measures: list[_Measure]) -> _Measure | None:
    """One that can also fall."""
    hopeful = list(measures)
    while hopeful:
        measure = hopeful.pop(0)
        changes = [(edge, edge.change(measure)) for edge in cycle]
        if all(change.low >= 0 for _, change in changes):
            continue
        for edge, change in changes:
            passage = edge.passage
            if failed := induction.rule_out(passage, *edge.guards, passage.algebra.less(constant(0), change)):
                if failed.has_model:
                    hopeful = [each for each in hopeful if not _rises(edge, each)]
                break
        else:
            falls = ((edge, edge.passage.algebra.less(change, constant(0))) for edge, change in changes)
            if any(induction.rule_out(edge.passage, *edge.guards, fall) for edge, fall in falls):
                return measure
    return None


def _rises(edge: _Edge, measure: _Measure) -> bool:
    """In the solver's last model, as far as that tells without making new counts."""
    gates = len(edge.passage.algebra.gates)
    change = edge.change(measure)
    return gates == len(edge.passage.algebra.gates) and number_in(change, edge.passage.solver.holds) > 0


def _measures(model: Model) -> list[_Measure]:
    """Each number and each count, falling or rising; totals over the seats; and everyone's `progress`."""
    slots = model.automaton.slots
    names = [name for name, index in model.names.items() if index != POINT][::-1][:_MOST_SLOTS]
    names = [
        name for name in names if slots[model.names[name]].is_set or slots[model.names[name]].kind != "card"
    ]
    families: dict[object, list[str]] = {}
    for name in names:
        if slots[model.names[name]].owner >= 0:
            families.setdefault(name.partition(".")[2], []).append(name)
    groups = [[name] for name in names] + [family for family in families.values() if len(family) > 1]
    found = []
    for sign in 1, -1:
        for group in groups:
            sizes = (slots[model.names[name]] for name in group)

            def total(read: Reader, group: list[str] = group, sign: int = sign) -> Number:
                return numbers.scaled(numbers.plus(*(read.measure(name, ALL) for name in group)), sign)

            found.append(_Measure(total, 1 + sum(slot.high - slot.low + slot.is_set for slot in sizes)))
        if progress := model.automaton.progress:

            def ahead(read: Reader, sign: int = sign) -> Number:
                answers = [
                    read.run.answer(progress, read.state, seat) for seat in range(model.automaton.players)
                ]
                algebra, zero = read.run.algebra, constant(0)
                each = [algebra.either_value(answered, value, zero) for answered, value in answers]
                return numbers.scaled(numbers.plus(*(n for n in each if isinstance(n, Number))), sign)

            found.append(_Measure(ahead, 2.0**64))
    return found
