"""Proves that something cannot be, from candidate facts that are proved in turn: Houdini, from the goal back.

A fact is proved at a location when every passage that leads there keeps it, given facts at the passage's own
location that are proved likewise. That is induction on the length of a game. Only the facts that some
answer leans on are ever looked at, and a candidate that fails is dropped.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ribbit.proofs.circuit import FALSE, TRUE, Solver
from ribbit.proofs.execution import Location
from ribbit.proofs.facts import NEVER, Fact, Rows, counts
from ribbit.proofs.guessing import COUNTING, KNOWN, LIKELY, PLAIN
from ribbit.proofs.model import START, Departure, Frame, Model
from ribbit.proofs.sets import value_in

Claim = tuple[Location, Fact]
_HASTE = 10  # times fewer conflicts go to a question while there are facts left to add
_IMPLIED_CONFLICTS = 2_000
_MOST_TRIMS, _TRIM_CONFLICTS = 12, 200


class Failed(NamedTuple):
    """With `has_model`, the frame's solver holds a state that meets every candidate, and is as feared."""

    has_model: bool


class Induction:
    def __init__(self, model: Model, tell: Callable[[], None]) -> None:
        """`tell` is called at each step forward."""
        self.model, self.tell = model, tell
        self.conflicts = 0  # for one question
        self.proved: dict[Location, dict[Fact, None]] = {at: {} for at in model.passages}
        self.rows: Mapping[Location, Rows] = {}
        self._candidates: dict[Location, dict[Fact, int]] = {}  # with their tiers
        self._dropped: set[Claim] = set()
        self._leaned_on: dict[Location, dict[Fact, None]] = {}  # by some answer, but not yet proved
        self._implied: dict[Claim, bool] = {}
        self._support: dict[tuple[Departure, Claim], list[Claim]] = {}
        self._required: set[tuple[Frame, int, Fact]] = set()  # proved facts that a footing's solver has

    def suppose(
        self,
        guesses: Mapping[Location, Iterable[tuple[Fact, int]]],
        rows: Mapping[Location, Rows],
        conflicts: int,
    ) -> None:
        """Begin again with these candidates. What has been proved stays so."""
        self.rows, self.conflicts, self._dropped = rows, conflicts, set()
        self._candidates = {at: {} for at in self.model.passages}
        self._leaned_on = {at: {} for at in self.model.passages}
        for location, facts in guesses.items():
            for fact, tier in sorted(facts, key=lambda guess: guess[1]) if location != START else ():
                if fact not in self.proved[location]:
                    self._candidates[location].setdefault(fact, tier)

    def recheck(self, facts: Mapping[Location, Sequence[Fact]]) -> bool:
        """Proves these all together, or none of them. That is quicker than finding what leans on what."""
        self.proved = {
            at: dict.fromkeys(() if at == START else facts.get(at, ())) for at in self.model.passages
        }
        kept = False
        try:
            kept = self._keeps_all()
        finally:
            if not kept:  # also if a circuit grew too large
                self._forget()
        return kept

    def _keeps_all(self) -> bool:
        for passage in self.model.all_passages:
            source, read = passage.footings[0]
            before = {read(fact) for fact in self.proved[source]} | {TRUE}
            for target, path in passage.arrivals.items():
                # All are made before any is asked: what ties a count to its set comes with the count.
                afters = [
                    passage.after[target](fact)
                    for fact in self.proved[target]
                    if not self._is_given(target, fact)
                ]
                for after in (each for each in afters if each not in before):
                    for each in self.proved[source]:
                        self._require(passage, 0, each)
                    if passage.solver.solve([path.guard, -after], self.conflicts) is not False:
                        return False
                    passage.solver.require(-path.guard, after)
                    self.tell()
        return True

    def _forget(self) -> None:
        self.proved, self._required = {at: {} for at in self.model.passages}, set()
        for passage in self.model.all_passages:
            passage.solver = Solver(passage.algebra)

    def _require(self, frame: Frame, footing: int, fact: Fact) -> None:
        if (frame, footing, fact) not in self._required:
            self._required.add((frame, footing, fact))
            frame.solver.require(frame.footings[footing][1](fact))

    def rule_out(self, frame: Frame, *literals: int) -> Failed | None:
        """None if these are never all true in a state that play gets to."""
        while True:
            support = self._ask(frame, literals)
            if isinstance(support, Failed):
                return support
            if self._establish(support):
                return None

    def _stands(self, claim: Claim) -> bool:
        return claim[1] in self._candidates[claim[0]] or claim[1] in self.proved[claim[0]]

    def _establish(self, roots: list[Claim]) -> bool:
        while all(map(self._stands, roots)):
            if (closed := self._closure(roots)) is not None:
                for location, fact in closed:
                    self.proved[location][fact] = None
                    self._candidates[location].pop(fact)
                    self._leaned_on[location].pop(fact, None)
                return True
        return False

    def _closure(self, roots: list[Claim]) -> list[Claim] | None:
        """The roots with all that they lean on; None if some candidate failed on the way."""
        closed: dict[Claim, None] = {}
        queue: list[tuple[bool, int, Departure, Claim]] = []
        order = itertools.count()

        def need(claims: list[Claim]) -> None:
            for location, fact in claims:
                if (location, fact) not in closed and fact not in self.proved[location]:
                    closed[location, fact] = self._leaned_on[location][fact] = None
                    dear = counts(fact)
                    for passage in () if self._is_given(location, fact) else self.model.into[location]:
                        heapq.heappush(queue, (dear, next(order), passage, (location, fact)))

        need(roots)
        while queue:
            *_, passage, claim = heapq.heappop(queue)
            support = self._support.get((passage, claim))
            if support is None or not all(map(self._stands, support)):
                found = self._keeps(passage, claim)
                if isinstance(found, Failed):
                    self._drop(passage, claim, found)
                    return None
                support = self._support[passage, claim] = found
            need(support)
        return list(closed)

    def _keeps(self, passage: Departure, claim: Claim) -> list[Claim] | Failed:
        (target, fact), source = claim, passage.location
        after = passage.after[target](fact)
        if after == TRUE:
            return []
        earlier = source, fact
        untried = source != START and not self._stands(earlier) and earlier not in self._dropped
        if untried and (source not in self.rows or self.rows[source].always(fact)):
            self._candidates[source][fact] = max(self._candidates[target][fact], PLAIN)
        if source != START and self._stands(earlier) and passage.footings[0][1](fact) == after:
            return [earlier]
        return self._ask(passage, (passage.arrivals[target].guard, -after), fact)

    def _drop(self, passage: Departure, claim: Claim, failed: Failed) -> None:
        target, dropped = claim[0], [claim[1]]
        if failed.has_model:
            state = tuple(value_in(value, passage.solver.holds) for value in passage.arrivals[target].slots)
            row = Rows(self.model.names, self.model.automaton.slots, [state])
            read = self.model.slots_read
            alike = (fact for fact in self._candidates[target] if not read(fact) & ~read(claim[1]))
            dropped += [fact for fact in alike if not counts(fact) and not row.always(fact)]
        for fact in dropped:
            self._candidates[target].pop(fact, None)
            self._leaned_on[target].pop(fact, None)
            self._dropped.add((target, fact))

    def _ask(self, frame: Frame, feared: Sequence[int], likely: Fact | None = None) -> list[Claim] | Failed:
        """Candidates that, with what is proved, rule it out. It assumes them a tier at a time."""
        if FALSE in feared:
            return []
        solver, assumed = frame.solver, dict[int, Claim]()
        tiers = self._tiers(frame, frame.algebra.sources(feared), likely)
        answer: bool | None = None
        for tier in tiers:
            last = tier is tiers[-1]
            if answer and all(self._in_last_model(frame, *each) for each in tier):
                continue
            for index, fact in tier:
                location, read = frame.footings[index]
                if fact in self.proved[location]:
                    self._require(frame, index, fact)
                else:
                    assumed.setdefault(read(fact), (location, fact))
            answer = solver.solve([*feared, *assumed], self.conflicts // (1 if last else _HASTE))
            if answer is False:
                core = solver.core()
                support = self._trimmed(frame, feared, {lit: assumed[lit] for lit in assumed if lit in core})
                solver.require(*(-literal for literal in (*feared, *support)), FALSE)
                self.tell()
                return list(support.values())
        return Failed(bool(answer))

    def _tiers(self, frame: Frame, sources: int, likely: Fact | None) -> list[list[tuple[int, Fact]]]:
        """Facts by footing. Those about the slots in question come before all others."""
        tiers: dict[tuple[bool, int], list[tuple[int, Fact]]] = {(False, KNOWN): []}
        for index, (location, _) in enumerate(frame.footings):
            proved = [fact for fact in self.proved[location] if (frame, index, fact) not in self._required]
            for fact, tier in (*((fact, KNOWN) for fact in proved), *self._candidates[location].items()):
                read = self.model.slots_read(fact)
                far = bool(read & ~sources if fact[0] == "guarantee" else read and not read & sources)
                tier = KNOWN if fact == likely or fact in self._leaned_on[location] else tier
                # The spec's invariants are often about counts, where a plainer fact would do.
                tier = COUNTING if fact[0] == "invariant" and fact != likely else tier
                tiers.setdefault((far, tier > LIKELY if far else tier), []).append((index, fact))
        return [tiers[key] for key in sorted(tiers)]

    def _in_last_model(self, frame: Frame, index: int, fact: Fact) -> bool:
        return not counts(fact) and frame.solver.holds(frame.footings[index][1](fact))

    def _trimmed(self, frame: Frame, feared: Sequence[int], core: dict[int, Claim]) -> dict[int, Claim]:
        """Without what is quickly seen to be needless: each fact that is kept must be proved."""
        for literal in list(core)[: -_MOST_TRIMS - 1 : -1]:
            location, fact = core.get(literal, (START, NEVER))
            if location != START and fact not in self._leaned_on[location] and fact[0] != "guarantee":
                rest = [each for each in core if each != literal]
                if frame.solver.solve([*feared, *rest], _TRIM_CONFLICTS) is False:
                    needed = frame.solver.core()
                    core = {each: core[each] for each in rest if each in needed}
        return core

    def _is_given(self, location: Location, fact: Fact) -> bool:
        """The language's guarantees are assumed where play rests, and so is an invariant that they imply.

        In mid-step they must be proved like any other fact.
        """
        if location.kind != "point" or fact[0] != "invariant":
            return location.kind == "point" and fact[0] == "guarantee"
        if (location, fact) not in self._implied:
            frame = Frame(self.model, location)
            feared = -frame.footings[0][1](fact)
            self._implied[location, fact] = not frame.can_be(feared, _IMPLIED_CONFLICTS)
        return self._implied[location, fact]
