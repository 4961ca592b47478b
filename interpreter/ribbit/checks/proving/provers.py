"""Puts a game's open questions to the prover while the search goes on, and keeps its answers."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from types import TracebackType

from ribbit.automaton.machine import Automaton
from ribbit.checks.budget import Means, Meter
from ribbit.checks.searching.walks import Walk, states_along, walk_of
from ribbit.checks.secrets import disclosures
from ribbit.compiler.guarantees import described
from ribbit.engines.interface import Budget, Step, Watch
from ribbit.engines.jobs import memory_limit, thread_count
from ribbit.engines.walker import Walker
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.game.sight import Sight
from ribbit.proofs.problem import Answer, Case, Doubt, Found, Outlook, Problem, RuledOut
from ribbit.proofs.processes import Provers
from ribbit.resources import cache_folder

LONGEST = 60.0  # seconds that a patient check may take while a proof is getting on
_LEAST_SECONDS = 1.0  # that are worth starting a prover for
_MOST_MEMORY = 1_600_000_000  # bytes for each two provers, unless a limit is given
_LOOK_EVERY = 0.05  # seconds
_WINDING_UP = 2.0  # seconds that are kept for loading the game and reporting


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
    return Outlook(**vars(sight), foregone=disclosures.intent(game).foregone, copies=copies)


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
