"""A check under way, for all the numbers of players: what is left for the provers, and what can be said."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence

from ribbit.automaton.statements import Mark
from ribbit.checks.budget import Means
from ribbit.checks.dead_rules import compiled_steps
from ribbit.checks.inquiry import Inquiry
from ribbit.checks.proving import Proving
from ribbit.checks.replaying import ReferenceReplay
from ribbit.checks.results import Check, Finding
from ribbit.checks.verdicts import Assessor
from ribbit.errors import Diagnostic
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.proofs.problem import LOOP, TRAP, Case

_LOOK_EVERY = 0.25  # seconds


class Ongoing:
    def __init__(
        self, games: Sequence[Game], start: Record | None, means: Means, proving: Proving, usual: bool
    ) -> None:
        self.inquiries = [Inquiry(game, start) for game in games]
        self.start, self.means, self.proving = start, means, proving
        self.judge = Assessor(self.inquiries, usual)
        self.replay = ReferenceReplay(means)
        self._told: dict[str, tuple[object, ...]] = {}
        self._known: object = None
        self._next_look = 0.0

    def prove_safety(self, inquiry: Inquiry) -> None:
        checks = {case: name for name, cases in self.judge.hazards[inquiry].items() for case in cases}
        if self.start:  # the games that an earlier deal would have made are out of reach
            checks = {case: name for case, name in checks.items() if case.kind != "leak"}

        def wanted(case: Case) -> bool:
            return not (self.judge.proof(inquiry, checks[case]) or self._is_refuted(checks[case]))

        self._ask(inquiry, list(filter(wanted, checks)), wanted, "safety", thorough=True)

    def prove_the_rest(self, inquiry: Inquiry) -> None:
        """After the search: that what it did not see cannot happen, and that every game ends."""
        if not self.proving.possible or inquiry.whole:
            return
        if not inquiry.proof.asked:
            self.prove_safety(inquiry)
        game, sites = inquiry.game, inquiry.game.automaton.sites
        cases = [Case("ending", index) for index in range(len(game.automaton.endings))]
        cases += [inquiry.case(goal.path) for goal in game.rules.goals.values()]
        marks = {each.site for each in compiled_steps(game) if isinstance(each, Mark)}
        cases += [
            Case("mark", site) for site in sorted(marks) if sites[site].kind != "ending" and not self.start
        ]

        def alike(other: Inquiry, case: Case, cases: Iterable[Case]) -> bool:
            if case.kind != "mark":
                return case in cases
            theirs = other.game.automaton.sites
            return any(each.kind == "mark" and theirs[each.which] == sites[case.which] for each in cases)

        def wanted(case: Case) -> bool:
            # With little time, one number of players that cannot be settled is enough to give up on all.
            return not any(
                alike(other, case, [Case("mark", site) for site in other.marked.copy()])
                or (case.kind != "mark" and case in other.found)
                or (self.means.patient and alike(other, case, other.proof.doubts.copy()))
                for other in self.inquiries
            )

        self._ask(
            inquiry,
            [case for case in (*cases, LOOP) if wanted(case)],
            wanted,
            "the rest",
            not self.means.patient,
        )

    def _ask(
        self,
        inquiry: Inquiry,
        cases: list[Case],
        wanted: Callable[[Case], bool],
        purpose: str,
        thorough: bool,
    ) -> None:
        problem = inquiry.proof.problem(
            cases, list(inquiry.watches.values()), self.means.seed, purpose, thorough
        )

        def hopeful(case: Case) -> bool:
            return not any(seen.kind == "fault" for seen in list(inquiry.found)) and wanted(case)

        if cases:
            self.proving.ask(inquiry.proof, problem, hopeful)

    @property
    def _is_watched(self) -> bool:
        """A game that needs no prover is checked in a moment, and its report is soon enough."""
        return bool(self.means.reached) and any(each.proof.asked for each in self.inquiries)

    def _is_refuted(self, name: str) -> bool:
        return any(
            (name == "secrets-kept" and any(leak.fault for leak in each.leaks))
            or any(case in each.found for case in self.judge.hazards[each][name])
            for each in self.inquiries
        )

    def look(self) -> bool:
        """Passes on any new verdict. False once there is a fault, which is worth more than further proofs."""
        if time.monotonic() > self._next_look:
            self._next_look = time.monotonic() + _LOOK_EVERY
            for each in self.inquiries:
                each.take_solved_games()
            known = [
                (
                    set(each.found),
                    len(each.leaks),
                    [self.judge.proof(each, name) for name in self.judge.hazards[each]],
                )
                for each in self.inquiries
            ]
            if self._is_watched and known != self._known:
                self._known = known
                reached = [check for check in self.verdicts() if check.verdict != "unknown"]
                self.announce([] if self.replay.dissent else reached)
        faulty = any(TRAP in each.found for each in self.inquiries)
        return not (faulty or any(map(self._is_refuted, self.judge.hazards[self.inquiries[0]])))

    def verdicts(self) -> list[Check]:
        for each in self.inquiries:
            each.take_solved_games()
            seen = {*each.found, *(Case("mark", site) for site in each.marked)}
            if wrong := seen & each.proof.ruled_out.copy():
                kind = min(wrong).kind
                message = f"Ribbit disagrees with itself: a game shows a case that was ruled out ({kind})."
                found = Diagnostic("ribbit-fault", message, fix="Please report it, with the spec.")
                self.replay.dissent = Finding(found, "", players=(each.game.players,))
        return list(map(self.replay.on_fault, self.judge.checks()))

    def announce(self, checks: Iterable[Check]) -> None:
        for check in checks if self._is_watched else ():
            said = check.verdict, check.summary, check.method, len(check.findings)
            if self.means.reached and self._told.get(check.name) != said:
                self._told[check.name] = said
                self.means.reached(check)
