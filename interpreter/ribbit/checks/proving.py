"""Puts a game's open questions to the prover while the search goes on, and keeps its answers.

What a proof could not rule out is put in the game's words, with the invariant that would help.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from types import TracebackType

from ribbit.automaton.machine import Automaton, Rest
from ribbit.checks.budget import Means, Meter
from ribbit.checks.results import Finding
from ribbit.checks.searching.walks import Walk, states_along, walk_of
from ribbit.checks.secrets import disclosures
from ribbit.compiler.guarantees import described
from ribbit.engines.interface import Budget, Step, Watch
from ribbit.engines.jobs import memory_limit, thread_count
from ribbit.engines.walker import Walker
from ribbit.errors import Diagnostic, Place
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.game.sight import Sight
from ribbit.phrases import for_players
from ribbit.proofs.problem import Answer, Case, Doubt, Found, Outlook, Problem, RuledOut
from ribbit.proofs.processes import Provers
from ribbit.resources import cache_folder
from ribbit.seats import seat_at

LONGEST = 60.0  # seconds that a patient check may take while a proof is getting on
_LEAST_SECONDS = 1.0  # that are worth starting a prover for
_MOST_MEMORY = 1_600_000_000  # bytes for each two provers, unless a limit is given
_LOOK_EVERY = 0.05  # seconds
_WINDING_UP = 2.0  # seconds that are kept for loading the game and reporting
_MOST_CONDITIONS = 6


class Proof:
    """What the prover has said of one game so far. It is written to from other threads."""

    def __init__(self, game: Game, start: Record | None = None) -> None:
        self.game, self.start = game, start
        self.asked: set[Case] = set()
        self.ruled_out: set[Case] = set()
        self.doubts: dict[Case, Doubt] = {}
        self._found: list[Found] = []

    @cached_property
    def automaton(self) -> Automaton:
        return described(self.game.program)

    def hear(self, answer: Answer) -> None:
        if isinstance(answer, RuledOut):
            self.ruled_out.add(answer.case)
        elif isinstance(answer, Found):
            self._found.append(answer)
        elif isinstance(answer, Doubt) and not (answer.too_large and answer.case in self.doubts):
            self.doubts[answer.case] = answer

    def take_found(self) -> Iterable[tuple[Case, Walk]]:
        """The games that it has come up with since it was last asked."""
        while self._found:
            found, walker = self._found.pop(0), Walker(self.game.automaton)
            steps: tuple[Step, ...] = (*walk_of(self.game, walker, self.start).steps, *found.steps)
            yield found.case, Walk.of(steps, states_along(walker, steps)[-1])

    def problem(
        self, cases: Sequence[Case], watches: Sequence[Watch], seed: int, purpose: str, thorough: bool = True
    ) -> Problem:
        game, start = self.game, self.start
        secret = any(case.kind == "leak" for case in cases)
        return Problem(
            self.automaton,
            cases,
            watches,
            dict(game.invariants),
            [_outlook(game, seat_index) for seat_index in range(game.players)] if secret else (),
            start.replay().slots if start and start.moves else None,
            seed,
            f"{game.title}: {purpose}",
            cache_folder().absolute() / "proofs",
            thorough,
        )


def _outlook(game: Game, seat_index: int) -> Outlook:
    sight, copies = (
        Sight.of(game, seat_index),
        any(len(card.copies) > 1 for card in game.ruleset.components.cards),
    )
    intent, hidden = disclosures.intent(game), game.secrets.hidden_values(seat_index)
    return Outlook(
        **vars(sight), hidden=hidden, foregone=intent.foregone, hinging=intent.hinging, copies=copies
    )


class Proving:
    """The provers of one `check` or `reach`. Without a clock there are none, so that a seed fixes all."""

    def __init__(self, means: Means) -> None:
        self.means, self._began = means, time.monotonic()
        self.possible = means.proving and _LEAST_SECONDS <= means.seconds < math.inf
        at_once = thread_count(means.threads)
        free = memory_limit(Budget(max_memory=means.max_memory)) if self.possible else 0
        self._provers = Provers(at_once, means.max_memory or min(free, _MOST_MEMORY * max(at_once // 2, 1)))
        self._left: list[Callable[[], Sequence[Case]]] = []  # for each prover, the cases still wanted of it
        self._next_look = 0.0

    def __enter__(self) -> Proving:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._provers.close()

    def ask(self, proof: Proof, problem: Problem, wanted: Callable[[Case], bool]) -> None:
        """The prover is stopped once no case that it has left is `wanted`."""

        def left() -> list[Case]:
            return [case for case in problem.cases if case not in proof.ruled_out and wanted(case)]

        proof.asked.update(problem.cases)
        self._left.append(left)
        self._provers.submit(left, lambda: replace(problem, cases=left()), proof.hear)

    def tending(self, means: Means, who: str = "") -> Means:
        """With which a search looks after the provers whenever it says how it is getting on."""

        def tell(note: str) -> None:
            means.tell(f"{who}: {note}" if who else note)
            self._tend()

        return replace(means, tell=tell)

    def _tend(self) -> None:
        if self._left and time.monotonic() > self._next_look:
            self._next_look = time.monotonic() + 4 * _LOOK_EVERY
            self._provers.hold_memory()
            for left in self._left:
                if not left():
                    self._provers.give_up(left)

    def wait(self, clock: Meter, look: Callable[[], bool], done: Callable[[], bool] = lambda: False) -> None:
        """Until the provers are done, or the time is up. `look` says whether waiting longer is worth it."""
        while not done() and self._provers.busy:
            self.means.tell("proving")
            self._tend()
            worth_it = look() and self.means.patient and self._provers.advancing
            if not clock.seconds:
                if not worth_it or time.monotonic() > self._began + LONGEST - _WINDING_UP:
                    break
                self._provers.stop_speculating()
            time.sleep(_LOOK_EVERY)
        self._provers.close()


def unproved_note(proof: Proof, doubt: Doubt, invariant: tuple[str, Place] | None = None) -> Finding:
    """`invariant` is the path and place of the one that is in doubt, if one is."""
    game, automaton, case = proof.game, proof.automaton, doubt.case
    if invariant:
        (rule, place), feared = invariant, f"`{invariant[0]}` fails"
    elif case.kind == "fault":
        site = automaton.sites[case.which]
        rule, place = site.rule, site.place
        why = site.message.replace("{}", "...").rstrip(".") or "there are too many moves"
        feared = f"this rule breaks down ({why[0].lower()}{why[1:]})"
    else:
        point = automaton.points[case.which if case.kind == "dead-end" else max(doubt.point, 0)]
        rule, place = automaton.sites[point.site].rule, automaton.sites[point.site].place
        stuck = "play stops with no ending" if point.rest is Rest.STUCK else "a player has no move"
        feared = f"seat {seat_at(case.which)} learns a secret here" if case.kind == "leak" else stuck
    message, fix = f"With {for_players([game.players])}, Ribbit could not rule out that {feared}", ""
    conditions = [text for slot, value in doubt.position if (text := _condition(proof, slot, value))]
    if doubt.too_large:
        message += ": the rules are too large or too hard for the solver"
    elif conditions:
        phase = automaton.points[doubt.point].phase if doubt.point >= 0 else -1
        whole = len(conditions) <= _MOST_CONDITIONS
        stated = [f"phase is {automaton.phases[phase]}"] * (phase >= 0) + conditions[:_MOST_CONDITIONS]
        message += (
            f", from a position where `{' and '.join(stated)}`{'' if whole else ', among other things'}"
        )
        if doubt.unseen and whole:
            fix = f"If that cannot be, add an invariant that says why, or try `not ({' and '.join(stated)})`."
        else:
            fix = "An invariant that ties these values to the rest of the position would help."
    found = Diagnostic("unproved", f"{message}. It found no game that does so.", place, fix)
    return Finding(found, rule, fault=False, players=(game.players,))


def _condition(proof: Proof, index: int, value: int) -> str:
    slot = proof.automaton.slots[index] if index < len(proof.automaton.slots) else None
    if not (slot and slot.name):
        return ""
    if slot.is_set:
        return f"count({slot.name}) == {value.bit_count()}" if value else f"{slot.name} is empty"
    if slot.kind == "number":
        return f"{slot.name} == {value}"
    if slot.kind == "flag":
        return slot.name if value else f"not {slot.name}"
    if slot.kind == "player" and value >= 0:
        return f"{slot.name} is player({value + 1})"
    if value < 0 or slot.kind == "word":
        return f"{slot.name} is {proof.game.name_of(slot.kind, value)}"
    return f"{slot.name} is not nothing"
