"""Proves that a seat learns no secret, from two copies of a state that agree on all that it can tell.

In both it must be offered the same moves, and refused for the same reasons. After steps that it sees alike,
both must ask the same seats for the same things. Nor may what it hears of a move decide a hidden value.
That is enough, but not necessary: failing shows no leak.
"""

from __future__ import annotations

import itertools
from functools import cached_property

from ribbit.automaton.machine import POINT, WINNERS, Rest
from ribbit.proofs.circuit import FALSE, TRUE
from ribbit.proofs.execution import Location, Path, State
from ribbit.proofs.facts import Reader
from ribbit.proofs.graphs import components
from ribbit.proofs.induction import Induction
from ribbit.proofs.model import AnyMove, Frame, Model, any_moves
from ribbit.proofs.numbers import constant
from ribbit.proofs.problem import Outlook
from ribbit.proofs.sets import BitSet


def possible_leak(induction: Induction, seat: int) -> int | None:
    """A point at which the seat might learn a secret; None if there is none."""
    model, outlook = induction.model, induction.model.problem.outlooks[seat]
    points = model.automaton.points
    live = [at.index for at in model.lookouts if points[at.index].rest in (Rest.CHOICE, Rest.CHANCE)]
    veiled = [point for point in live if point not in outlook.open_points]
    pairs = [*((point, point) for point in live), *itertools.combinations(veiled, 2)]
    alike = [(one, other) for one, other in pairs if outlook.asked[one] == outlook.asked[other]]
    told = len(alike) == len(pairs)  # who is asked for what follows from the state, as far as it can be told
    for one, other in alike:
        if points[one].rest is Rest.CHOICE:
            pair = _Lookalikes(model, seat, one, other)
            asking = pair.same_seats(one, pair.state, other, pair.second)
            if induction.rule_out(pair, pair.alike, asking, pair.moves_differ()):
                return one
            if induction.rule_out(pair, pair.alike, -asking):
                if one in outlook.open_points:
                    return one
                told = False
    ended = [at.index for at in model.lookouts if points[at.index].ending in outlook.foregone]
    ended = [point for point in ended if points[point].rest is Rest.OVER]
    hinging = [point for point in live if point in outlook.hinging]
    sides = [(ended, live), (live, ended), (hinging, live), (live, hinging)]
    sides += [] if told else [(veiled, veiled)]
    for one, other in alike:
        if any(_leads_to(model, one, a) and _leads_to(model, other, b) for a, b in sides):
            pair = _Lookalikes(model, seat, one, other)
            asking = pair.same_seats(one, pair.state, other, pair.second)
            if outlook.copies or induction.rule_out(pair, pair.alike, asking, pair.next_asked_differ(sides)):
                return one
    for point in live if outlook.hidden else ():
        pair = _Lookalikes(model, seat, point, point)
        if induction.rule_out(pair, pair.overhears(live)):
            return point
    return None


def _leads_to(model: Model, start: int | Location, points: list[int]) -> bool:
    """Within the step."""
    first = start if isinstance(start, Location) else Location("point", start)

    def following(at: Location) -> list[Location]:
        passages = model.passages.get(at, ()) if at == first or at.kind == "block" else ()
        return [target for passage in passages for target in passage.arrivals]

    reached = {target for part in components([first], following) for at in part for target in following(at)}
    return any(Location("point", point) in reached for point in points)


class _Lookalikes(Frame):
    """Two states that share every value that the seat can tell."""

    def __init__(self, model: Model, seat: int, one: int, other: int) -> None:
        super().__init__(model, Location("point", one))
        self.seat, self.one, self.other = seat, one, other
        self.outlook: Outlook = model.problem.outlooks[seat]
        shared = {
            *self.outlook.plain,
            *(self.outlook.temporaries[one] if one in self.outlook.open_points else ()),
        }
        self.second = [
            value if at in shared else self.run.any_value(at, model.automaton.slots[at])
            for at, value in enumerate(self.state)
        ]
        self.second[POINT] = constant(other)
        self.alike = self._same_sizes(self.state, self.second)
        if self.outlook.copies:
            # The second is a real state only up to which copy is where, and only the guarantees ignore that.
            read = self.reader(self.second)
            given = [read(("guarantee", index)) for index in range(len(model.automaton.guarantees))]
            self.alike = self.algebra.all([self.alike, *given])

    @cached_property
    def footings(self) -> list[tuple[Location, Reader]]:
        both = [
            (self.location, self.reader(self.state)),
            (Location("point", self.other), self.reader(self.second)),
        ]
        return both[:1] if self.outlook.copies else both

    def _same_sizes(self, a: State, b: State) -> int:
        algebra, equal = self.algebra, []
        for pile in self.outlook.piles:
            x, y = a[pile], b[pile]
            assert isinstance(x, BitSet) and isinstance(y, BitSet)
            for back in (*self.outlook.backs, sum(self.outlook.backs)):
                sizes = (algebra.count(algebra.inter(each, algebra.fixed(back))) for each in (x, y))
                equal.append(algebra.same(*sizes))
        return algebra.all(equal)

    def same_seats(self, one: int, a: State, other: int, b: State) -> int:
        x, y = (self.model.automaton.points[point].seats for point in (one, other))
        if x is None or y is None:
            return TRUE if x is y else FALSE
        return self.algebra.same(self.run.ask(x, a), self.run.ask(y, b))

    def moves_differ(self) -> int:
        """Both listings go by the same picks, so if they never differ they list the same moves."""
        run, algebra, automaton = self.run, self.algebra, self.model.automaton
        seats = automaton.points[self.one].seats
        asked = seats and run.ask(seats, self.state)
        assert isinstance(asked, BitSet)
        seat, listings, refusals = constant(self.seat), [], []
        guard = algebra.has(asked, seat)
        for point, state in (self.one, self.state), (self.other, self.second):
            run.cases = {}
            listings.append(run.offers(point, state, seat, guard, "any"))
            marks = [
                (case.which, conditions) for case, conditions in run.cases.items() if case.kind == "mark"
            ]
            refusals.append({automaton.sites[site]: algebra.any(conditions) for site, conditions in marks})
        if [offer.verb for offer in listings[0]] != [offer.verb for offer in listings[1]]:
            return guard
        differences = [
            algebra.differ(*(each.get(site, FALSE) for each in refusals))
            for site in refusals[0] | refusals[1]
        ]
        for a, b in zip(*listings, strict=True):
            other_args = -algebra.all(map(algebra.equal, a.args, b.args))
            differences += [algebra.differ(a.guard, b.guard), algebra.both(a.guard, other_args)]
        return algebra.any(differences)

    def next_asked_differ(self, sides: list[tuple[list[int], list[int]]]) -> int:
        """`sides` pairs the points at which the two might come to rest without the seat's knowing which."""

        def gets_to(at: Location, points: list[int]) -> bool:
            return at.index in points if at.kind == "point" else _leads_to(self.model, at, points)

        algebra, model, outlook = self.algebra, self.model, self.outlook
        moves, ends = self._step(self.one, self.state)
        other_moves, other_ends = self._step(self.other, self.second)
        differences = []
        for (one, a), (other, b) in itertools.product(ends.items(), other_ends.items()):
            if not any(gets_to(one, left) and gets_to(other, right) for left, right in sides):
                continue
            apart = [a.guard, b.guard]
            if (
                one.kind == other.kind == "point"
            ):  # else it is lost sight of in a loop, and anything may follow
                if not outlook.hinging & {one.index, other.index}:
                    apart += [algebra.same(a.slots[at], b.slots[at]) for at in outlook.plain if at != WINNERS]
                    apart.append(self._same_sizes(a.slots, b.slots))
                rests = {model.automaton.points[at.index].rest for at in (one, other)}
                if outlook.asked[one.index] == outlook.asked[other.index] and Rest.OVER not in rests:
                    apart.append(-self.same_seats(one.index, a.slots, other.index, b.slots))
            differences.append(algebra.all(apart))
        comparable = [move.seat for move in moves] == [move.seat for move in other_moves] or (
            len(moves) == len(other_moves) == 1
        )
        heard = map(self._heard_alike, moves, other_moves) if comparable else ()
        return algebra.all([algebra.any(differences), *heard])

    def overhears(self, live: list[int]) -> int:
        """Two steps from the first state look alike but for what is heard, and hide different values."""
        algebra, model, outlook = self.algebra, self.model, self.outlook
        moves, ends = self._step(self.one, self.state)
        other_moves, other_ends = self._step(self.one, self.state)
        slots, differences = model.automaton.slots, []
        seen = [at for at in outlook.plain if not (outlook.copies and slots[at].kind == "card")]
        for (one, a), (other, b) in itertools.product(ends.items(), other_ends.items()):
            apart = [a.guard, b.guard]
            if one.kind == other.kind == "point":  # else anything may follow
                both_live = one.index in live and other.index in live
                if not both_live or outlook.asked[one.index] != outlook.asked[other.index]:
                    continue
                apart += [algebra.same(a.slots[at], b.slots[at]) for at in seen]
                apart.append(self._same_sizes(a.slots, b.slots))
                apart.append(-algebra.all(algebra.same(a.slots[at], b.slots[at]) for at in outlook.hidden))
            differences.append(algebra.all(apart))
        own = [
            algebra.either(-self._is_own(a), algebra.all(map(algebra.equal, a.fields, b.fields)))
            for a, b in zip(moves, other_moves, strict=True)
        ]
        heard_alike = algebra.all(map(self._heard_alike, moves, other_moves))
        return algebra.all([algebra.any(differences), *own, -heard_alike])

    def _step(self, point: int, state: State) -> tuple[list[AnyMove], dict[Location, Path]]:
        moves, model = any_moves(self.run, point, state, TRUE), self.model
        legal = self.algebra.all(move.legal for move in moves)
        return moves, self.run.step(model.automaton.points[point].resume, state, legal, model.cuts)

    def _is_own(self, move: AnyMove) -> int:
        if self.model.automaton.points[self.one].rest is not Rest.CHOICE:
            return FALSE
        return self.algebra.both(move.asked, self.algebra.is_value(move.seat, self.seat))

    def _heard_alike(self, a: AnyMove, b: AnyMove) -> int:
        algebra = self.algebra
        equal = list(map(algebra.equal, a.fields, b.fields))
        if not equal:
            return TRUE
        rules = [algebra.either(-self._is_own(a), algebra.all(equal))]
        for verb, fields in enumerate(self.outlook.heard):
            made = [algebra.is_value(move.fields[0], verb) for move in (a, b)]
            told = algebra.all(equal[field] for field in fields if field < len(equal))
            rules.append(algebra.either(-(algebra.any(made) if 0 in fields else algebra.all(made)), told))
        return algebra.either(-a.asked, algebra.all(rules))
