"""Puts a game to the prover, and to a complete search, as one list of cases."""

import contextlib
import signal
from dataclasses import replace

from ribbit.automaton.statements import Mark
from ribbit.checks.dead_rules import compiled_steps
from ribbit.checks.inquiry import Inquiry
from ribbit.checks.verdicts import hazards, leaks_of
from ribbit.engines.interface import Budget
from ribbit.proofs.problem import LOOP, Case, Doubt, Found, RuledOut
from ribbit.proofs.prover import prove


def problem_of(game, everything=False, **changes):
    """The safety checks; with `everything`, also each ending, goal and rule, and that every game ends."""
    inquiry = Inquiry(game)
    cases = [case for each in hazards(inquiry).values() for case in each]
    cases += leaks_of(inquiry) if inquiry.hides_something else []
    if everything:
        cases += [Case("ending", index) for index in range(len(game.automaton.endings))]
        cases += [inquiry.case(goal.path) for goal in game.ruleset.goals.values()]
        cases += [Case("mark", each.site) for each in compiled_steps(game) if isinstance(each, Mark)]
        cases.append(LOOP)
    problem = inquiry.proof.problem(list(dict.fromkeys(cases)), list(inquiry.watches.values()), 0, "test")
    return replace(problem, **{"folder": None, **changes})


@contextlib.contextmanager
def cut_off_after(seconds):
    """Leaves the block after so many processor seconds, or never if None."""

    def leave(*_):
        raise TimeoutError

    with contextlib.suppress(TimeoutError), contextlib.ExitStack() as stack:
        if seconds:
            signal.signal(signal.SIGPROF, leave)
            signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)
            stack.callback(signal.setitimer, signal.ITIMER_PROF, 0)
        yield


class Answers:
    def __init__(self, problem, seconds=None):
        said = []
        with cut_off_after(seconds):
            prove(problem, said.append)
        self.ruled_out = {each.case for each in said if isinstance(each, RuledOut)}
        self.found = {each.case: each.steps for each in said if isinstance(each, Found)}
        self.doubts = {each.case: each for each in said if isinstance(each, Doubt)}
        self.open = set(problem.cases) - self.ruled_out - set(self.found)


def searched(game, problem, most):
    """The graph and all that comes about in it; None if it has more than `most` states."""
    from ribbit.checks.searching.cycles import Cycles

    budget = Budget(max_states=most, timeout=20)
    graph = game.engine("python").explore(budget=budget, watches=problem.watches, edges=True)
    if not graph.complete:
        return None
    cases = {Case("ending", each) for each in graph.endings} | {Case("mark", each) for each in graph.marked}
    cases |= {Case("dead-end", each) for each in graph.dead_ends} | {
        Case("fault", each) for each in graph.faults
    }
    for which, seen in enumerate(graph.watched):
        cases |= {Case("watch", which)} if seen.found is not None else set()
        cases |= {Case("failed-watch", which)} if seen.failed is not None else set()
    if graph.transitions and Cycles(graph).first_looping is not None:
        cases.add(LOOP)
    return graph, cases
