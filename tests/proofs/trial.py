"""Holds the prover against complete searches of generated games: `python tests/proofs/trial.py FIRST LAST`.

Its samples are cut to almost nothing, so that it tries to prove what is false and has to fail by itself.
"""

import contextlib
import random
import sys
import time
import traceback
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest import mock

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from crosscheck import specs
from proofs.asking import Answers, cut_off_after, problem_of, searched
from ribbit import SpecError
from ribbit.automaton.machine import POINT, Routine
from ribbit.automaton.statements import Return
from ribbit.checks.check import check
from ribbit.engines.evaluator import Evaluator, Failure
from ribbit.engines.interface import Watch
from ribbit.engines.walker import Walker
from ribbit.game.crosscheck import disagreement
from ribbit.game.record import Record
from ribbit.proofs import prover, samples
from ribbit.proofs.circuit import FALSE, CircuitTooLarge, Solver
from ribbit.proofs.execution import Location
from ribbit.proofs.model import Frame, Model, any_moves
from ribbit.proofs.numbers import constant
from ribbit.proofs.problem import Case
from ribbit.proofs.sets import value_in

MOST_STATES = 1_500
MOST_SECONDS = 1.5  # for each half of a game's trial in a long run: a few would take minutes
BLIND = (prover._Attempt(12, 3_000), prover._Attempt(150, 3_000, True, 10, True))


def hold_to_the_search(spec, game, tally, seconds=None):
    with contextlib.suppress(SpecError):
        game = game.asking(spec.questions)
    problem = problem_of(game, everything=True)
    asked = [Case("watch", len(problem.watches) + at) for at in range(len(game.questions))]
    watches = [*problem.watches, *map(Watch, game.questions)]
    problem = replace(problem, watches=watches, cases=[*problem.cases, *asked])
    if not (whole := searched(game, problem, MOST_STATES)):
        return
    graph, happen = whole
    hold_the_guarantees(problem.automaton, map(graph.state, range(graph.states)))
    with (
        mock.patch.multiple(prover, _ATTEMPTS=BLIND, _FIRST_SEARCHES=range(0), _LATER_SEARCHES=range(0)),
        mock.patch.object(samples, "_OPENING", 0),
        mock.patch.object(samples.Samples, "_look", lambda *_: None),
    ):
        answers = Answers(problem, seconds)
    assert not answers.ruled_out & happen, f"false proofs: {answers.ruled_out & happen}"
    leaks = {case for case in problem.cases if case.kind == "leak"}
    if leaks and leaks <= answers.ruled_out:
        assert check(game, max_states=MOST_STATES, engine="python")["secrets-kept"].verdict != "refuted"
        tally["secrets proved"] += 1
    tally.update(games=1, proved=len(answers.ruled_out), reachable=len(happen & set(problem.cases)))
    tally["true but unproved"] += len(answers.open - happen - leaks)
    return answers, happen


def hold_the_guarantees(automaton, states):
    evaluator, routines = (
        Evaluator(automaton),
        [Routine([Return(each)]) for each in automaton.guarantees][:250],
    )
    for state in states:
        if state[POINT] < len(automaton.points):
            assert all(evaluator.run(routine, state) for routine in routines), state


def hold_to_real_steps(game, tally, seed=0, length=12, every=1):
    """Along a random game: the circuit allows the listed moves and no other, and each leads where it should.

    The reference interpreter then replays that game, and compares every position and list of moves in it.
    """
    problem, walker, rng = problem_of(game), Walker(game.automaton), random.Random(seed)
    try:
        model = Model(problem, patience=12, exact=True)
    except CircuitTooLarge:
        return
    state, steps, frames = walker.start(), [], {}
    for made in range(length):
        listing = walker.listing(state)
        if not listing.offers or listing.dead_end:
            break
        steps.append(tuple(rng.choice(offers)[0] for offers in listing.offers))
        if not made % every:
            if state[POINT] not in frames:
                frames[state[POINT]] = _Step(model, state[POINT])
            frames[state[POINT]].hold(state, listing, steps[-1], walker)
            tally["steps"] += 1
        state = walker.follow(state, steps[-1])
    if state[POINT] < len(game.automaton.points):
        assert disagreement(game, Record(game).extended(steps).moves) is None


class _Step:
    def __init__(self, model, point):
        frame = self.frame = Frame(model, Location("point", point))
        self.moves = any_moves(frame.run, point, frame.state, 1)
        self.legal = frame.algebra.all(move.legal for move in self.moves)
        frame.run.cases = {}
        self.ends = frame.run.step(model.automaton.points[point].resume, frame.state, self.legal, model.cuts)
        self.solver = Solver(frame.algebra)

    def hold(self, state, listing, step, walker):
        algebra, run, solver = self.frame.algebra, self.frame.run, self.solver
        padded = state + run.automaton.initial[len(state) :]  # the model has slots of its own
        here = algebra.all(map(algebra.same, self.frame.state, run.fixed_state(padded)))
        moves = (
            self.moves if len(self.moves) == 1 else [m for m in self.moves if m.seat.offset in listing.seats]
        )

        def is_(move, choice):
            return algebra.all(map(algebra.equal, move.fields, map(constant, choice)))

        for move, offers in zip(moves, listing.offers, strict=True):
            listed = [is_(move, choice) for choice, _ in offers]
            assert solver.solve([here, self.legal, -algebra.any(listed)], 10**6) is False, "a move too many"
            assert all(solver.solve([here, self.legal, each], 10**6) for each in listed[:8]), "a move too few"
        taken = [here, self.legal, *map(is_, moves, step)]
        assert solver.solve(taken, 10**6), "a move too few"
        ended = [(at, end) for at, end in self.ends.items() if solver.holds(end.guard)]
        if any(at.kind == "block" for at, _ in ended):
            return
        try:
            after = Evaluator(walker.automaton).step(state, step)
        except Failure as failure:
            assert not ended and solver.holds(
                algebra.any(run.cases.get(Case("fault", failure.site), [FALSE]))
            )
        else:
            ((_, end),) = ended
            assert tuple(value_in(value, solver.holds) for value in end.slots)[: len(after)] == after


def main(first, last):
    sys.setrecursionlimit(50_000)
    sys.unraisablehook = lambda _: None  # a cut-off that lands in a finalizer is made again
    tally, failed = Counter(), []
    for seed in range(first, last + 1):
        for spec, game in specs.games([seed]):
            try:
                hold_to_the_search(spec, game, tally, MOST_SECONDS)
                with cut_off_after(MOST_SECONDS):
                    hold_to_real_steps(game, tally, seed)
            except Exception as error:
                failed.append(seed)
                print(f"seed {seed}: {error!r:.300}\n{traceback.format_exc(-2)[:900]}", flush=True)
        if seed % 25 == 0 or seed == last:
            print(
                f"to seed {seed}, {time.process_time():.0f} CPU s: {dict(tally)}; failed: {failed}",
                flush=True,
            )
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
