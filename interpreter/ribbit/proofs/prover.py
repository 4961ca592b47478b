"""Takes a Problem through ever costlier attempts, and gives each answer as soon as it has it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ribbit.automaton import statements as st
from ribbit.automaton.machine import Rest
from ribbit.proofs import ranking, secrecy
from ribbit.proofs.bounded import BoundedSearch
from ribbit.proofs.circuit import CircuitTooLarge
from ribbit.proofs.doubts import doubt
from ribbit.proofs.execution import Location, slots_at
from ribbit.proofs.facts import Fact, Rows
from ribbit.proofs.guessing import KNOWN, LIKELY, PLAIN, Clues, FactGuesser
from ribbit.proofs.induction import Induction
from ribbit.proofs.model import START, Departure, Frame, Model, dead_end
from ribbit.proofs.problem import (
    LOOP,
    MISFIT,
    Answer,
    Case,
    Doubt,
    Found,
    Problem,
    RuledOut,
    Speculating,
    Working,
)
from ribbit.proofs.samples import Samples
from ribbit.proofs.saved import ProofCache, Saved


class _Attempt(NamedTuple):
    steps: int  # of sampled play; with none, only saved facts are tried
    conflicts: int  # for one question
    intricate: bool = False  # further templates
    patience: int = 2  # turns of a cycle of blocks that are written out
    exact: bool = False  # true counts


_ATTEMPTS = (
    _Attempt(4_000, 40_000),
    _Attempt(24_000, 100_000, intricate=True),
    _Attempt(24_000, 200_000, intricate=True, patience=10, exact=True),
)
_FIRST_SEARCHES, _LATER_SEARCHES, _AFRESH = range(4), range(4, 60), 8
_SEARCH_GATES, _SEARCH_CONFLICTS = 20_000, 2_000
_FEW_ROWS, _ENTRY_CONFLICTS = 200, 5_000


def prove(problem: Problem, answer: Callable[[Answer], None]) -> None:
    _Prover(problem, answer).run()


class _Prover:
    def __init__(self, problem: Problem, answer: Callable[[Answer], None]) -> None:
        self.problem, self.answer = problem, answer
        self.open = dict.fromkeys(problem.cases)
        self.doubts: dict[Case, Doubt] = {}
        self._model: Model | None = None  # the last that could be made
        self.cache = ProofCache(problem)
        self._inductions: dict[tuple[int, bool], Induction] = {}
        self._failed: set[Fact] = set()
        self._fits = self._speculating = False
        self._few_ticks = False

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.problem)

    def _forward(self) -> None:
        self.answer(Working())

    def run(self) -> None:
        """The likely things first. That every game ends is seldom true, and searches seldom find anything."""
        saved, thorough = self.cache.load(), self.problem.thorough
        self._failed = set(saved.failed if saved else ())
        for case in [case for case in self.open if case in self._failed and not thorough]:
            self._note(Doubt(case))
        if saved and 0 <= saved.attempt < len(_ATTEMPTS):
            self._attempt(saved.attempt, _ATTEMPTS[saved.attempt]._replace(steps=0), saved)
        self._attempt(0, _ATTEMPTS[0], saved)
        if thorough:
            self._search(_FIRST_SEARCHES, self._forward)
            for number in range(1, len(_ATTEMPTS)):
                self._attempt(number, _ATTEMPTS[number], saved)
        self._speculating = True
        self.answer(Speculating())
        self._attempt(0, _ATTEMPTS[0], saved)
        self._search(_LATER_SEARCHES if thorough else _FIRST_SEARCHES, lambda: None)

    @property
    def _due(self) -> list[Case]:
        if self._speculating:
            return [LOOP] if LOOP in self.open else []
        return [
            case for case in self.open if case != LOOP and (self.problem.thorough or case not in self.doubts)
        ]

    def _search(self, rounds: range, tell: Callable[[], None]) -> None:
        """From the start now and then, each time further; otherwise from a sampled position."""
        for number in rounds:
            cases = [case for case in self.open if case.kind not in ("loop", "leak")]
            if not (cases and self._model):
                return
            afresh = not number % _AFRESH
            origin = (
                self.samples.first
                if afresh
                else self.samples.like(self.doubts.get(cases[number % len(cases)]))
            )
            conflicts = _SEARCH_CONFLICTS * (1 + number)
            gates = _SEARCH_GATES * (2 + 2 * number if afresh else 1)
            for found in BoundedSearch(self._model, origin, self.samples.walker).run(
                cases, gates, conflicts, tell
            ):
                self._settle(found)

    def _note(self, found: Doubt) -> None:
        if found.position or found.case not in self.doubts:
            self.doubts[found.case] = found
            self.answer(found)

    def _settle(self, answer: RuledOut | Found) -> None:
        del self.open[answer.case]
        self.answer(answer)

    def _attempt(self, number: int, attempt: _Attempt, saved: Saved | None) -> None:
        if self._due and attempt.steps:
            self.samples.play_up_to(attempt.steps, self._forward)
            for case in [case for case in self.open if case in self.samples.found]:
                self._settle(Found(case, self.samples.found[case].steps))
        if not self._due:
            return
        try:
            induction = self._induction(attempt)
            self._model = induction.model
            self._suppose(induction, attempt, saved)
            self._fits = self._fits or self._rules_out(induction, MISFIT)
            before = len(self.open)
            for case in self._due if self._fits else ():
                if self._rules_out(induction, case):
                    self._settle(RuledOut(case))
            if attempt.steps and (len(self.open) < before or not self.problem.thorough):
                self.cache.save(number, induction.model, induction.proved, self._failed.union(self.doubts))
        except (CircuitTooLarge, RecursionError):
            for case in self.open:
                self._note(Doubt(case, too_large=True))

    def _induction(self, attempt: _Attempt) -> Induction:
        key = attempt.patience, attempt.exact
        if key not in self._inductions:
            self._inductions = {}  # frees the last one's solvers first
            self._inductions[key] = Induction(Model(self.problem, *key, self._forward), self._forward)
        return self._inductions[key]

    def _suppose(self, induction: Induction, attempt: _Attempt, saved: Saved | None) -> None:
        model = induction.model
        known = saved.at(model) if saved else {}
        guesses: dict[Location, list[tuple[Fact, int]]] = {}
        rows: dict[Location, Rows] = {}
        if attempt.steps:
            rows = {
                at: Rows(model.names, slots_at(model.automaton, at, model.exact), each)
                for at, each in self.samples.rows(model).items()
            }
            clues = Clues(self.problem, model.automaton)
        for at in model.passages if rows else ():
            hints = [fact for fact in known.get(at, ()) if rows[at].always(fact)]
            guesses[at] = [(fact, KNOWN) for fact in hints]
            if at != START:
                guesses[at] += [(("guarantee", n), PLAIN) for n in range(len(model.automaton.guarantees))]
                guesses[at] += [(("invariant", name), LIKELY) for name in self.problem.invariants]
                guesses[at] += FactGuesser(rows[at], clues, model.changing(at), attempt.intricate).guesses()
        induction.suppose(guesses, rows, attempt.conflicts)
        if not rows:
            induction.recheck(known)

    def _rules_out(self, induction: Induction, case: Case) -> bool:
        failed = self._failure(induction, case)
        if failed and induction.rows:
            for each in list(self.open) if case == MISFIT else [case]:
                self._note(replace(failed, case=each))
        return not failed

    def _failure(self, induction: Induction, case: Case) -> Doubt | None:
        if case == LOOP:
            return None if ranking.always_ends(induction) else Doubt(case)
        if case.kind == "leak":
            point = secrecy.possible_leak(induction, case.which)
            return None if point is None else Doubt(case, point)
        if case.kind == "dead-end":
            return self._dead_end(induction, case)
        return self._by_facts(induction, case)

    def _dead_end(self, induction: Induction, case: Case) -> Doubt | None:
        """Where play seldom gets to, guesses are mostly accidents, so the ways in are looked at first."""
        rows = induction.rows.get(Location("point", case.which))
        if rows and len(rows.rows) < _FEW_ROWS and _entered_with_a_move(induction, case.which, False):
            return None
        failed = self._by_facts(induction, case)
        return None if failed and _entered_with_a_move(induction, case.which, True) else failed

    def _by_facts(self, induction: Induction, case: Case) -> Doubt | None:
        for frame, descriptions in _descriptions_of(induction.model, case):
            for describe in descriptions:
                if not (failed := induction.rule_out(frame, literal := describe())):
                    break
            else:
                assert failed
                rows = induction.rows.get(frame.location)
                return doubt(case, frame, literal, rows) if failed.has_model else Doubt(case, too_large=True)
        if case.kind == "fault" and case.which in self._tick_sites:
            self._few_ticks = self._few_ticks or ranking.ticks_are_few(induction)
            return None if self._few_ticks else Doubt(case)
        return None

    @cached_property
    def _tick_sites(self) -> set[int]:
        steps = (each for body in self.problem.automaton.blocks for each in st.walk(body))
        return {each.site for each in steps if isinstance(each, st.Tick)}


def _entered_with_a_move(induction: Induction, point: int, by_facts: bool) -> bool:
    """Whether each step that gets to the point makes sure of a move there, as `when: can move` does."""
    model, at = induction.model, Location("point", point)

    def makes_sure(passage: Departure) -> bool:
        path = passage.arrivals[at]
        for closely in False, True:
            feared = path.guard, dead_end(passage.run, point, path.slots, closely)
            if passage.solver.solve([*feared], _ENTRY_CONFLICTS) is False:
                return True
        return by_facts and not induction.rule_out(passage, *feared)

    with contextlib.suppress(CircuitTooLarge):
        return model.automaton.points[point].rest is Rest.CHOICE and all(
            map(makes_sure, model.into.get(at, ()))
        )
    return False


def _descriptions_of(model: Model, case: Case) -> Iterator[tuple[Frame, list[Callable[[], int]]]]:
    for lookout in model.lookouts.values():
        yield from ((lookout, descriptions) for descriptions in lookout.descriptions_of(case))
    for passage in model.all_passages:
        if case in passage.cases:
            literal = passage.algebra.any(passage.cases[case])
            yield passage, [lambda literal=literal: literal]  # type: ignore[misc]
