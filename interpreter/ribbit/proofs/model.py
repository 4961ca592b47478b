"""The automaton as passages: circuits that lead from any state at one location to the next locations."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from ribbit import limits
from ribbit.automaton import statements as st
from ribbit.automaton.machine import POINT, Automaton, Rest, Slots
from ribbit.proofs import numbers
from ribbit.proofs.circuit import TRUE, CircuitTooLarge, Solver
from ribbit.proofs.cutting import can_be_cut, with_loop_as_blocks
from ribbit.proofs.execution import Execution, Location, Offered, Path, State
from ribbit.proofs.facts import Fact, Reader, slot_names, slots_read
from ribbit.proofs.numbers import Number, constant
from ribbit.proofs.problem import Case, Problem
from ribbit.proofs.sets import Algebra, BitSet

START = Location("start")
_QUICK = 30_000  # conflicts, to tell whether a loop can go on
_DEAR_TURN = 2_000  # gates: a cycle of blocks that takes more for each turn is better cut
_MOST_TURNS, _MOST_PEELED = 80, 8


class _Cut(CircuitTooLarge):
    """A loop goes on too long to be written out."""

    def __init__(self, loop: st.Loop | st.ForEach | int) -> None:
        self.loop = loop


class AnyMove(NamedTuple):
    """Any one legal move of a seat."""

    seat: Number
    asked: int
    legal: int
    fields: list[Number]  # the verb, then its arguments


def seats_asked(run: Execution, point: int, state: State) -> list[tuple[Number, int]]:
    """Each seat that may be asked, and whether it is. Where only one can be, it is not said which."""
    at, algebra = run.automaton.points[point], run.algebra
    if at.seats is None:
        return [(constant(0), TRUE)] if at.rest is Rest.CHANCE else []
    seats = run.ask(at.seats, state)
    assert isinstance(seats, BitSet)
    if seats.most > 1:
        return [(constant(seat), seats.bits[seat]) for seat in seats.possible]
    return [(numbers.narrowed(algebra.first(seats), 0, run.automaton.players - 1), TRUE)]


def any_moves(run: Execution, point: int, state: State, guard: int, verb: int | None = None) -> list[AnyMove]:
    """Leaves them as the inputs of the next step."""
    algebra, moves = run.algebra, []
    for seat, asked in seats_asked(run, point, state):
        run.picks = {}
        offers = run.offers(point, state, seat, algebra.both(guard, asked), "any", verb)
        which = algebra.any_number(0, len(offers) - 1)
        taken = [algebra.is_value(which, index) for index in range(len(offers))]
        rows = [(constant(offer.verb), *offer.args) for offer in offers]
        columns = itertools.zip_longest(*rows, fillvalue=constant(0))
        fields = [algebra.select(list(zip(taken, column, strict=True))) for column in columns]
        legal = algebra.any(map(algebra.both, taken, [offer.guard for offer in offers]))
        moves.append(AnyMove(seat, asked, algebra.either(-asked, legal), fields))
    run.inputs = {move.seat.low: move.fields for move in moves}
    return moves


def note_watches(run: Execution, problem: Problem, point: int, state: State, guard: int, which: int) -> None:
    watch, algebra = problem.watches[which], run.algebra
    if watch.points is None or point in watch.points:
        answered, value = run.answer(watch.routine, state, watch.seat)
        true = algebra.some(value) if isinstance(value, BitSet) else algebra.truth(value)
        run.note(Case("watch", which), algebra.all((guard, answered, true if watch.wanted else -true)))
        if any(isinstance(each, st.Fail | st.Store) for each in st.walk(watch.routine.body)):
            run.note(Case("failed-watch", which), algebra.both(guard, -answered))
        if any(isinstance(each, st.Store) for each in st.walk(watch.routine.body)):
            run.note(Case("watch", which), algebra.both(guard, -answered))  # it may have been a misfit


def dead_end(run: Execution, point: int, state: State, closely: bool) -> int:
    """True in every dead end at the point. Since it tries only some moves, it may be true elsewhere too."""
    algebra, kept, stuck = run.algebra, run.cases, []
    run.cases = {}
    for seat, asked in seats_asked(run, point, state):
        offers = run.offers(point, state, seat, asked, "all" if closely else "first")
        stuck.append(algebra.both(asked, -algebra.any(offer.guard for offer in offers)))
    run.cases = kept
    return algebra.any(stuck)


class Depths:
    """How far loops go. As an Unroller it cuts them off there, which is good enough for a search."""

    def __init__(self) -> None:
        self.turns: dict[st.Loop | int, int] = {}
        self.members: dict[st.ForEach, int | None] = {}

    def goes_on(self, loop: st.Loop | int, turn: int, guard: int, cost: int) -> bool:
        return turn <= self.turns.get(loop, 0)

    def peels(self, loop: st.ForEach, more: Iterator[int]) -> int | None:
        return self.members.get(loop)


class Frame:
    """Any state at a location, with a solver for questions about it. It finds out how far loops go."""

    def __init__(self, model: Model, location: Location) -> None:
        self.model, self.location = model, location
        self.algebra = Algebra(model.exact)
        self.run = Execution(model.automaton, self.algebra, self)
        self.arrivals: dict[Location, Path] = {}
        if location == START:
            self.state = self.run.fixed_state(model.first)
        else:
            self.state = self.run.any_state(location)
        self._guards: dict[st.Loop | int, int] = {}
        self._oracle: Solver | None = None

    @cached_property
    def footings(self) -> list[tuple[Location, Reader]]:
        """The states that questions start from, of which the facts at their locations may be assumed."""
        return [(self.location, self.reader(self.state))]

    def reader(self, state: State) -> Reader:
        return Reader(self.model.names, self.model.problem, self.run, state)

    @cached_property
    def solver(self) -> Solver:
        return Solver(self.algebra)

    def can_be(self, literal: int, conflicts: int = _QUICK) -> bool:
        """As far as the language's guarantees tell."""
        if abs(literal) == TRUE:
            return literal == TRUE
        self._oracle = self._oracle or Solver(self.algebra)
        sources, guarantees = self.algebra.sources([literal]), self.model.automaton.guarantees
        for fact in [("guarantee", n) for n in range(len(guarantees)) if self.location.kind == "point"]:
            if not self.model.slots_read(fact) & ~sources:
                self._oracle.require(self.footings[0][1](fact))
        return self._oracle.solve([literal], conflicts) is not False

    def goes_on(self, loop: st.Loop | int, turn: int, guard: int, cost: int) -> bool:
        model, surely = self.model, self._guards.get(loop) == guard
        self._guards[loop] = guard
        changes = isinstance(loop, int) or any(
            isinstance(each, st.Store | st.Tick) for each in st.walk(loop.body)
        )
        if not changes or not (isinstance(loop, int) or can_be_cut(model.automaton, loop)):
            patience = _MOST_TURNS
        elif cost >= _DEAR_TURN and model.patience <= 2:
            patience = 0
        else:
            patience = model.patience + (0 if isinstance(loop, int) else model.automaton.players + 1)
        unasked = isinstance(loop, int) and turn <= min(patience, 2)
        if not (surely or unasked or self.can_be(guard, _QUICK if patience else _QUICK // 100)):
            return False
        if turn > (_MOST_TURNS if surely and cost < _DEAR_TURN else patience):
            raise _Cut(loop)
        model.depths.turns[loop] = max(turn, model.depths.turns.get(loop, 0))
        return True

    def peels(self, loop: st.ForEach, more: Iterator[int]) -> int | None:
        nested = any(isinstance(each, st.ForEach | st.Loop) for each in st.walk(loop.body))
        if nested and self.model.patience <= 2 and can_be_cut(self.model.automaton, loop):
            raise _Cut(loop)
        members, counts = self.model.depths.members, zip(range(_MOST_PEELED + 1), more, strict=False)
        known = members.get(loop, 0)
        most = None if known is None else next((n for n, beyond in counts if not self.can_be(beyond)), None)
        members[loop] = None if most is None or known is None else max(most, known)
        return most


class Departure(Frame):
    """One step from a location: at a point, by any legal move, or by any with this verb."""

    def __init__(self, model: Model, location: Location, verb: int | None = None) -> None:
        super().__init__(model, location)
        self.verb, run, points = verb, self.run, model.automaton.points
        if location.kind == "point":
            moves = any_moves(run, location.index, self.state, TRUE, verb)
            run.cases = {}  # what comes of listing moves is the Lookout's to find
            legal = self.algebra.all(move.legal for move in moves)
            self.arrivals = run.step(points[location.index].resume, self.state, legal, model.cuts)
        elif location == START and model.problem.start:
            self.arrivals = {Location("point", model.first[POINT]): Path(TRUE, self.state)}
        else:
            self.arrivals = run.step(location.index, self.state, TRUE, model.cuts)
        self.cases, self.ticks = run.cases, run.ticks
        run.cases = {}

    @cached_property
    def after(self) -> dict[Location, Reader]:
        return {target: self.reader(path.slots) for target, path in self.arrivals.items()}


class Lookout(Frame):
    """What can be told from a state at a point, with no step taken."""

    def descriptions_of(self, case: Case) -> Iterator[list[Callable[[], int]]]:
        """Each way for the case to come about, as ever closer descriptions of it."""
        point, run = self.location.index, self.run
        at = run.automaton.points[point]
        if case == ("dead-end", point) and at.rest is not Rest.STUCK:
            yield [
                lambda: dead_end(run, point, self.state, False),
                lambda: dead_end(run, point, self.state, True),
            ]
        elif case == ("dead-end", point) or (case == ("ending", at.ending) and at.rest is Rest.OVER):
            yield [lambda: TRUE]
        elif case.kind in ("watch", "failed-watch"):
            run.cases = {}
            note_watches(run, self.model.problem, point, self.state, TRUE, case.which)
            yield from ([lambda each=each: each] for each in run.cases.get(case, []))  # type: ignore[misc]
        else:
            yield from ([lambda each=each: each] for each in self._listed.get(case, []))  # type: ignore[misc]

    @cached_property
    def _listed(self) -> dict[Case, list[int]]:
        point, run = self.location.index, self.run
        run.cases, run.ticks = {}, 0
        for seat, asked in seats_asked(run, point, self.state):
            run.picks = {}
            offers = run.offers(point, self.state, seat, asked, "any")
            if sum(map(_most_moves, offers)) > limits.MOVES:
                self._note_too_many(offers, limits.MOVES)
        found, run.cases = run.cases, {}
        return found

    def _note_too_many(self, offers: Sequence[Offered], most: int) -> None:
        """A tree has no more leaves than the greatest product of the branchings on the way to one."""
        algebra, site = self.algebra, self.run.automaton.points[self.location.index].site
        few = [offer for offer in offers if _most_moves(offer) * 4 * len(offers) <= most]
        many = [offer for offer in offers if _most_moves(offer) * 4 * len(offers) > most]
        share = (most - sum(map(_most_moves, few))) // max(len(many), 1)
        for offer in many:
            if _most_moves(offer) > share:
                product = constant(1)
                for things in offer.among:
                    product = algebra.times(product, algebra.count(things))
                self.run.note(
                    Case("fault", site), algebra.both(offer.guard, algebra.less(constant(share), product))
                )


def _most_moves(offer: Offered) -> int:
    return math.prod(things.most for things in offer.among)


class Model:
    def __init__(
        self,
        problem: Problem,
        patience: int = 2,
        exact: bool = False,
        tell: Callable[[], None] = lambda: None,
    ) -> None:
        """A cycle of blocks that takes more than `patience` turns gets a location. `exact` counts truly."""
        self.problem, self.patience, self.exact = problem, patience, exact
        self.automaton: Automaton = problem.automaton
        self.cuts: frozenset[int] = frozenset()
        self.passages: dict[Location, list[Departure]] = {}
        self.depths = Depths()
        self.names = slot_names(self.automaton)
        self.slots_read: Callable[[Fact], int] = cache(lambda fact: slots_read(fact, self.names, problem))
        while not self._built(tell):
            pass
        self.lookouts = {at: Lookout(self, at) for at in self.passages if at.kind == "point"}
        self.into: dict[Location, list[Departure]] = {at: [] for at in self.passages}
        for passage in self.all_passages:
            for target in passage.arrivals:
                self.into[target].append(passage)

    @property
    def first(self) -> Slots:
        start = self.problem.start or ()
        return (*start, *self.automaton.initial[len(start) :])

    @property
    def all_passages(self) -> list[Departure]:
        return [passage for passages in self.passages.values() for passage in passages]

    def changing(self, location: Location) -> set[int]:
        """The slots that a step from a location back to itself can change."""
        return {
            index
            for passage in self.passages[location]
            if location in passage.arrivals
            for index, value in enumerate(passage.arrivals[location].slots)
            if value != passage.state[index]
        }

    def _built(self, tell: Callable[[], None]) -> bool:
        """False if a loop had to be cut, so that some passages must be made again."""
        pending, seen = [START], {START}
        try:
            while pending:
                location = pending.pop(0)
                if location not in self.passages:
                    self.passages[location] = [
                        Departure(self, location, verb) for verb in self._verbs(location)
                    ]
                    tell()
                targets = [at for passage in self.passages[location] for at in passage.arrivals]
                pending += [at for at in dict.fromkeys(targets) if at not in seen]
                seen.update(targets)
        except _Cut as cut:
            head = cut.loop
            if not isinstance(head, int):
                if not can_be_cut(self.automaton, head):
                    raise CircuitTooLarge from None
                self.automaton, head = with_loop_as_blocks(self.automaton, head)
                self.names = slot_names(self.automaton)
            # The order of blocks, and so the count of turns, depends on the cuts.
            self.cuts, self.passages, self.depths = self.cuts | {head}, {}, Depths()
            return False
        return True

    def _verbs(self, location: Location) -> Sequence[int | None]:
        """Where one seat chooses, each verb has a passage of its own, since small circuits are quick."""
        if location.kind != "point":
            return [None]
        point = self.automaton.points[location.index]
        if point.rest not in (Rest.CHOICE, Rest.CHANCE):
            return []
        frame = Frame(self, location)
        verbs = sorted({each.verb for each in st.walk(point.offers) if isinstance(each, st.Offer)})
        return verbs if len(seats_asked(frame.run, location.index, frame.state)) == 1 else [None]
