"""Asks the solver for a game that brings a case about within so many steps of a real position.

It finds what is too rare to sample. Whatever it finds is played again on the evaluator before it counts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from ribbit.automaton.machine import POINT, Rest
from ribbit.engines.interface import Step
from ribbit.engines.walker import Walker
from ribbit.proofs.circuit import FALSE, TRUE, CircuitTooLarge, Solver
from ribbit.proofs.execution import Execution, Location, Path
from ribbit.proofs.model import AnyMove, Model, any_moves, dead_end, note_watches
from ribbit.proofs.numbers import number_in
from ribbit.proofs.problem import Case, Found
from ribbit.proofs.samples import SampledState, cases_at
from ribbit.proofs.sets import Algebra

_DEEPEST = 2_000  # steps


class BoundedSearch:
    def __init__(self, model: Model, origin: SampledState, walker: Walker) -> None:
        self.model, self.origin, self.walker = model, origin, walker
        self.algebra = Algebra(exact=True)
        self.execution = Execution(model.automaton, self.algebra, model.depths)
        self._moves: list[
            list[tuple[int, list[AnyMove]]]
        ] = []  # by depth: for each point, its guard and moves

    def run(
        self, cases: Sequence[Case], gates: int, conflicts: int, tell: Callable[[], None]
    ) -> Iterator[Found]:
        """Goes a step deeper at a time, until it has so many gates or a depth takes so many conflicts."""
        automaton, algebra, run = self.model.automaton, self.algebra, self.execution
        first, wanted, solver = self.origin.state, list(cases), Solver(algebra)
        if first[POINT] >= len(automaton.points):
            return
        state = run.fixed_state(first + automaton.initial[len(first) :])
        front = {Location("point", first[POINT]): Path(TRUE, state)}
        while wanted and front and len(algebra.gates) < gates and len(self._moves) < _DEEPEST:
            run.cases, run.ticks = {}, 0
            try:
                front = self._stepped(front, wanted)
            except (CircuitTooLarge, RecursionError):
                return
            while (goal := algebra.any(way for case in wanted for way in run.cases.get(case, ()))) != FALSE:
                answer = solver.solve([goal], conflicts)
                if answer is None:
                    return
                found = self._replayed(solver, wanted) if answer else []
                if not found:
                    solver.require(*([TRUE] if answer else [-goal]))
                    break
                yield from found
                wanted = [case for case in wanted if all(case != each.case for each in found)]
            tell()

    def _stepped(self, front: dict[Location, Path], wanted: list[Case]) -> dict[Location, Path]:
        run, arrived = self.execution, dict[Location, list[Path]]()
        self._moves.append([])
        for location, path in front.items():
            block, guard, run.inputs = location.index, path.guard, {}
            if location.kind == "point":
                self._look(location.index, path, wanted)
                if (block := run.automaton.points[location.index].resume) < 0:
                    continue
                moves = any_moves(run, location.index, path.slots, guard)
                self._moves[-1].append((guard, moves))
                guard = self.algebra.all([guard, *(move.legal for move in moves)])
            for target, after in run.step(block, path.slots, guard, self.model.cuts).items():
                arrived.setdefault(target, []).append(after)
        return {target: merged for target, paths in arrived.items() if (merged := run.merged(paths))}

    def _look(self, point: int, path: Path, wanted: list[Case]) -> None:
        run, at = self.execution, self.execution.automaton.points[point]
        if at.rest is Rest.OVER:
            run.note(Case("ending", at.ending), path.guard)
        elif (case := Case("dead-end", point)) in wanted:
            stuck = TRUE if at.rest is Rest.STUCK else dead_end(run, point, path.slots, True)
            run.note(case, self.algebra.both(path.guard, stuck))
        for which in {case.which for case in wanted if case.kind in ("watch", "failed-watch")}:
            note_watches(run, self.model.problem, point, path.slots, path.guard, which)

    def _steps(self, holds: Callable[[int], bool]) -> Iterator[Step]:
        verbs = self.model.automaton.verbs
        for guard, moves in (each for layer in self._moves for each in layer):
            if holds(guard):
                rows = [
                    [number_in(part, holds) for part in move.fields] for move in moves if holds(move.asked)
                ]
                if not all(row and 0 <= row[0] < len(verbs) for row in rows):
                    return
                yield tuple(tuple(row[: 1 + len(verbs[row[0]].kinds)]) for row in rows)

    def _replayed(self, solver: Solver, wanted: list[Case]) -> list[Found]:
        walker, state, steps = self.walker, self.origin.state, list(self.origin.steps)
        marks: list[int] = []
        for step in (*self._steps(solver.holds), None):
            seen = cases_at(self.model.problem, walker, state, marks)
            if found := [Found(case, tuple(steps)) for case in wanted if case in seen]:
                return found
            if step is None or not walker.listing(state).allows(step):
                break
            state = walker.follow(state, step, marks)
            steps.append(step)
        return []
