"""Candidate facts: every instance of a few templates that holds in all the sampled states of a location.

Each has a tier. Induction leans on a higher tier only where the lower ones are not enough, because those
facts are likelier to be accidents of the sample, or cost more to prove.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, reduce
from operator import and_, or_

from ribbit.automaton import statements as st
from ribbit.automaton.expr import Expr, Op
from ribbit.automaton.machine import POINT, Automaton, Slot
from ribbit.proofs.facts import ALL, NEVER, Fact, Measure, Rows, negated
from ribbit.proofs.problem import Problem

KNOWN, PLAIN, LIKELY, COUNTING, DOUBTFUL, INTRICATE = range(6)
Guess = tuple[Fact, int]

_SMALL = 8  # values or members, up to which each has an atom of its own
_WIDE = 64  # values, beyond which samples leave many out
_MOST_SLOTS, _MOST_ATOMS, _MOST_MEASURES = 400, 220, 90
_MOST_TERMS, _MOST_FACTOR = 24, 64
_MOST_WIDE_CLAUSES, _MOST_LISTED = 600, 300
_SUPPORT = 2  # states in which a part of a wide clause is the only one that holds


class Clues:
    """What the rules' code suggests: the numbers that it compares with, the sets that it counts within."""

    def __init__(self, problem: Problem, automaton: Automaton) -> None:
        code = [*automaton.blocks, *(point.offers for point in automaton.points)]
        code += [routine.body for routine in problem.invariants.values()]
        roots = [operand for body in code for each in st.walk(body) for operand in st.operands(each)]
        self.limits: set[int] = set()
        self.masks: dict[int, set[int]] = {}
        partitions: set[tuple[int, ...]] = set()
        for expr in (part for root in (*roots, *automaton.guarantees) for part in root.walk()):
            if expr.op in (Op.EQ, Op.LT, Op.LE):
                self.limits.update(arg.value for arg in expr.args if arg.is_const and not arg.is_set)
            elif expr.op is Op.COUNT and expr.args[0].op in (Op.INTER, Op.MINUS):
                self._note_mask(expr.args[0])
            elif expr.table and expr.is_set:
                parts = tuple(sorted({mask for mask in expr.table.values if mask.bit_count() > 1}))
                if 1 < len(parts) <= 64 and sum(parts) == reduce(or_, parts):
                    partitions.add(parts)
        self.partitions = sorted(partitions)

    def _note_mask(self, counted: Expr) -> None:
        for load, mask in counted.args, counted.args[::-1]:
            if load.op is Op.LOAD and mask.is_const and (counted.op is Op.INTER or load is counted.args[0]):
                kept = (mask.value if counted.op is Op.INTER else ~mask.value) & (1 << load.high + 1) - 1
                for index in range(load.args[0].low, load.args[0].high + 1):
                    self.masks.setdefault(load.value + index, set()).add(kept)


class FactGuesser:
    def __init__(self, rows: Rows, clues: Clues, changing: Collection[int], intricate: bool) -> None:
        """`changing` are the slots that a step from the location back to itself can change."""
        self.rows, self.clues, self.changing, self.intricate = rows, clues, changing, intricate
        named = [(name, rows.slots[index]) for name, index in rows.names.items() if index != POINT]
        self.slots = dict(named if len(named) <= _MOST_SLOTS else named[:100] + named[100 - _MOST_SLOTS :])

    def guesses(self) -> Iterator[Guess]:
        if not self.rows.rows:
            yield NEVER, DOUBTFUL
            return
        for name, slot in self.slots.items():
            yield from self._about_set(name, slot) if slot.is_set else self._about_number(name, slot)
        yield from self._relations()
        yield from self._pairs()
        yield from self._sums()
        yield from self._listed()
        if self.intricate:
            for facts in self._wide_clauses(), self._differences(), self._by_parts():
                yield from ((fact, INTRICATE) for fact in facts)

    def _thresholds(self, least: int, most: int, low: int, high: int) -> tuple[list[int], list[int]]:
        """Lower and upper bounds that may hold of a number seen in least..most, the weakest first."""
        limits = {limit + step for limit in self.clues.limits for step in (-1, 0, 1)}
        above, below = sorted(n for n in limits if n > most)[:3], sorted(n for n in limits if n < least)[-3:]
        lows = sorted(n for n in {low + 1, 0, 1, least - 1, least, *below} if low < n <= least)
        highs = sorted(n for n in {high - 1, most + 2, most + 1, most, *above} if most <= n < high)
        return lows, highs[::-1]

    def _about_number(self, name: str, slot: Slot) -> Iterator[Guess]:
        seen = self.rows.values(name)
        least, most = min(seen), max(seen)
        lows, highs = self._thresholds(least, most, slot.low, slot.high)
        if slot.kind in ("card", "space") and slot.high > _SMALL:
            lows, highs = [n for n in lows if n == 0], [most] if least == most < slot.high else []
            yield from [(("is", name, least), LIKELY)] if least == most else []
            if least < most < slot.high and slot.kind == "space":  # to get to the last often ends the game
                highs = [slot.high - 1]
        for n in lows:
            yield ("from", name, n), PLAIN if n in (slot.low + 1, 0) else LIKELY
        for n in highs:
            yield ("not", ("from", name, n + 1)), PLAIN if n == slot.high - 1 else LIKELY
        if self.intricate and most - least <= _WIDE and slot.kind in ("number", "word", "space"):
            # Spaces get no bounds, so for them the ends of the track count as gaps too.
            spans = [range(least, most), *[range(slot.high + 1)] * (slot.kind == "space")]
            for gaps in ([("not", ("is", name, n)) for n in span if n not in seen] for span in spans):
                yield from [(("all", *gaps), INTRICATE)] if gaps else []

    def _about_set(self, name: str, slot: Slot) -> Iterator[Guess]:
        whole, at = (1 << slot.high + 1) - 1, self.rows.names[name]
        masks = {row[at] for row in self.rows.rows}
        if never := whole & ~reduce(or_, masks):
            yield (
                ("not", ("holds", name, ALL if never == whole else never, 1)),
                LIKELY if never == whole or slot.high < _SMALL else DOUBTFUL,
            )
        if always := reduce(and_, masks):
            members = (1 << n for n in range(always.bit_length()) if always >> n & 1)
            yield (
                ("all", *(("holds", name, member, 1) for member in members)),
                LIKELY if slot.high < _SMALL else DOUBTFUL,
            )
        for mask in (ALL, *sorted(self.clues.masks.get(at, ()))[:4]):
            seen = self.rows.values(name, mask)
            lows, highs = self._thresholds(min(seen), max(seen), 0, (whole & mask).bit_count())
            for n in lows:
                yield ("holds", name, mask, n), PLAIN if n == 1 else LIKELY if n == 2 else DOUBTFUL
            for n in highs:
                yield (
                    ("not", ("holds", name, mask, n + 1)),
                    LIKELY if n < 2 or slot.high < _SMALL else DOUBTFUL,
                )

    @cached_property
    def _related(self) -> list[Fact]:
        """Atoms about two slots of one kind."""
        found: list[Fact] = []
        things = [(name, slot) for name, slot in self.slots.items() if slot.kind not in ("number", "flag")]
        live = [(name, slot) for name, slot in things if max(self.rows.values(name)) >= slot.is_set]
        for (a, one), (b, other) in itertools.permutations(live, 2):
            if one.kind == other.kind and other.is_set:
                temporary = a.startswith("#") or b.startswith("#")
                if one.is_set and (temporary or one.kind != "card"):
                    found += [("within", a, b), *[("meets", a, b)] * (a < b)]
                elif not one.is_set and (temporary or one.kind == "player" or self.intricate):
                    found.append(("in", a, b))
        return found[:_MOST_ATOMS]

    def _relations(self) -> Iterator[Guess]:
        for atom in self._related:
            yield from ((fact, LIKELY) for fact in (atom, negated(atom)) if self.rows.always(fact))

    @cached_property
    def _atoms(self) -> dict[Fact, int]:
        """Simple facts that hold in some states but not all, each with the seat that it is about."""
        found: dict[Fact, int] = {}
        for name, slot in self.slots.items():
            seen = self.rows.values(name)
            if slot.is_set and slot.kind == "player":
                found |= {("holds", name, 1 << seat, 1): seat for seat in range(slot.high + 1)}
            if slot.is_set:
                sizes = (1, 2) if slot.kind == "player" or max(seen) <= _SMALL else (1,)
                found |= {("holds", name, ALL, n): slot.owner for n in sizes}
            elif slot.kind == "player":
                found |= {("is", name, seat): seat for seat in range(slot.low, slot.high + 1)}
            elif slot.kind in ("card", "space"):
                found["from", name, 0] = slot.owner
            elif slot.kind != "number" and len(seen) <= _SMALL:
                found |= {("is", name, n): slot.owner for n in sorted(seen)[slot.kind == "flag" :]}
            else:
                steps = range(min(seen) + 1, max(seen) + 1)
                near = {n + step for n in self.clues.limits for step in (0, 1)} if self.intricate else set()
                kept = (
                    steps
                    if len(steps) < 4
                    else [n for n in sorted({1, slot.low + 1, slot.high, *near}) if n in steps]
                )
                found |= {("from", name, n): slot.owner for n in kept}
        if self.intricate:
            found |= dict.fromkeys(self._related, -1)
        varied = [atom for atom in found if 0 < self.rows.where(atom) < self.rows.everywhere]
        return {atom: found[atom] for atom in varied[:_MOST_ATOMS]}

    def _literals(self, atoms: Sequence[Fact]) -> list[tuple[Fact, int]]:
        """Each atom and its negation, with the states in which it fails."""
        return [(fact, self.rows.where(negated(fact))) for atom in atoms for fact in (atom, negated(atom))]

    def _pairs(self) -> Iterator[Guess]:
        literals = self._literals(list(self._atoms))
        for (a, a_fails), (b, b_fails) in itertools.combinations(literals, 2):
            if not a_fails & b_fails and not _same_slot(a, b):
                yield ("any", a, b), LIKELY
        # A bound that is short of the truth may still hold until a seat has had its turn.
        for name, slot in self.slots.items():
            seen = self.rows.values(name)
            if slot.kind == "number" and not slot.is_set and 0 < max(seen) - min(seen) < 4:
                for atom, seat in self._atoms.items():
                    if seat == slot.owner >= 0 and atom[0] == "holds" and atom[2] != ALL:
                        yield ("any", negated(atom), ("not", ("from", name, max(seen) + 1))), COUNTING

    def _wide_clauses(self) -> Iterator[Fact]:
        """Three or four atoms about one seat, or three about no seat."""
        for seat in sorted(set(self._atoms.values())):
            own = [atom for atom, about in self._atoms.items() if about == seat][:24]
            common = [atom for atom, about in self._atoms.items() if about == -1][: 0 if seat == -1 else 20]
            for atoms, width in (own, 4 if seat >= 0 and len(own) <= 16 else 3), (own + common, 3):
                found = self._clauses(self._literals(atoms), width, [], self.rows.everywhere)
                yield from itertools.islice(found, _MOST_WIDE_CLAUSES // 4)

    def _clauses(
        self, literals: list[tuple[Fact, int]], width: int, chosen: list[tuple[Fact, int]], left: int
    ) -> Iterator[Fact]:
        for index, (fact, fails) in enumerate(literals):
            if (rest := left & fails) == left:
                continue
            parts = [*chosen, (fact, fails)]
            if rest and len(parts) < width:
                yield from self._clauses(literals[index + 1 :], width, parts, rest)
            elif not rest and len(parts) > 2:
                others = itertools.combinations([fails for _, fails in parts], len(parts) - 1)
                if all(reduce(and_, each).bit_count() >= _SUPPORT for each in others):
                    yield ("any", *(fact for fact, _ in parts))

    @cached_property
    def _measures(self) -> list[Measure]:
        """The numbers and counts that vary; the cheapest to reason about come first."""
        found = [
            (slot.is_set and slot.high >= _SMALL, -self.rows.names[name], (name, mask))
            for name, slot in self.slots.items()
            if slot.is_set or slot.kind in ("number", "player", "flag")
            for mask in (*sorted(self.clues.masks.get(self.rows.names[name], ()))[:2], ALL)
            if len(self.rows.values(name, mask)) > 1
        ]
        return [measure for *_, measure in sorted(found)][:_MOST_MEASURES]

    def _sums(self) -> Iterator[Guess]:
        measures = self._measures
        points = list(dict.fromkeys(zip(*(self.rows.column(*each) for each in measures), strict=True)))
        for equation in _equations(points):
            total = -equation.pop(-1, 0)
            if len(equation) <= _MOST_TERMS and max(map(abs, equation.values())) <= _MOST_FACTOR:
                yield (
                    ("sum", total, *((k, *measures[index]) for index, k in sorted(equation.items()))),
                    COUNTING,
                )

    def _listed(self) -> Iterator[Guess]:
        """Where a phase has few positions, as in setting up, the list of them."""
        names = tuple(name for name in self.slots if self.rows.names[name] in self.changing)
        seen = {tuple(row[self.rows.names[name]] for name in names) for row in self.rows.rows}
        if names and len(seen) <= _MOST_LISTED:
            yield ("among", names, *sorted(seen)), INTRICATE

    def _differences(self) -> Iterator[Fact]:
        """Bounds on x + y and x - y that are tighter than their own bounds give."""
        measures = [each for each in self._measures if self.slots[each[0]].kind not in ("flag", "space")][:30]
        for a, b in itertools.combinations(measures, 2):
            pairs = set(zip(self.rows.column(*a), self.rows.column(*b), strict=True))
            # Samples seldom reach the very top of a wide range, so that is tried too.
            slots = self.slots[a[0]], self.slots[b[0]]
            tops = {slot.high for slot in slots if not slot.is_set and slot.high > _WIDE}
            for j, k in (1, 1), (1, -1), (-1, 1), (-1, -1):
                sums = [j * x + k * y for x, y in pairs]
                loose = max(j * x for x, _ in pairs) + max(k * y for _, y in pairs)
                most = max(sums)
                for bound in sorted(tops | ({most} if sums.count(most) > 2 else set())):
                    if most <= bound < loose:
                        yield ("at-most", bound, (j, *a), (k, *b))

    def _by_parts(self) -> Iterator[Fact]:
        """The same of every part, where the rules divide spaces or cards into parts such as columns."""
        for parts in self.clues.partitions:
            top = max(parts).bit_length() - 1
            fitting = [
                name for name, slot in self.slots.items() if slot.is_set and top <= slot.high < 2 * top
            ]
            sets = [name for name in fitting if self.rows.where(("holds", name, sum(parts), 1))][:16]
            for name in sets:
                facts: list[Fact] = [("all", *(("not", ("holds", name, part, 2)) for part in parts))]
                for other, size in itertools.product(sets, (2, 3)):
                    if other != name and self.slots[name].kind == self.slots[other].kind:
                        each = (
                            ("any", ("not", ("holds", name, p, 1)), ("holds", other, p, size)) for p in parts
                        )
                        facts.append(("all", *each))
                yield from (fact for fact in facts if all(map(self.rows.always, fact[1:])))


def _same_slot(a: Fact, b: Fact) -> bool:
    a, b = (fact[1] if fact[0] == "not" else fact for fact in (a, b))
    return bool(a[:2] == b[:2] and (a[0] != "holds" or a[2] == b[2] or ALL in (a[2], b[2])))


def _equations(points: Sequence[tuple[int, ...]]) -> list[dict[int, int]]:
    """All that is linear about the points: factors by place, with the constant at -1, that add up to 0.

    Each gives its last place in terms of earlier ones, and no other mentions that place.
    """
    equations = [{place: 1, -1: -value} for place, value in enumerate(points[0])] if points else []
    for point in points[1:]:
        row = (*point, 1)
        errors = [sum(k * row[place] for place, k in each.items()) for each in equations]
        if any(errors):
            first = next(index for index, error in enumerate(errors) if error)
            pivot, by = equations.pop(first), errors.pop(first)
            equations = [
                _mixed(each, by, pivot, -error) if error else each
                for each, error in zip(equations, errors, strict=True)
            ]
    return equations


def _mixed(a: dict[int, int], j: int, b: dict[int, int], k: int) -> dict[int, int]:
    mixed = {place: j * a.get(place, 0) + k * b.get(place, 0) for place in a.keys() | b.keys()}
    divisor = math.gcd(*mixed.values()) * (1 if mixed[max(mixed)] > 0 else -1)
    return {place: factor // divisor for place, factor in mixed.items() if factor}
