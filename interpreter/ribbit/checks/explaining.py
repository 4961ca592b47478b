"""From a way that a search has found, to a finding: which rule is to blame, and with what values."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from ribbit.automaton.machine import POINT, Rest, Routine, Slots
from ribbit.checks.phases import ahead_of
from ribbit.checks.results import Finding
from ribbit.checks.searching.cycles import Cycles
from ribbit.checks.searching.walks import Walk, states_along
from ribbit.engines.evaluator import Failure
from ribbit.engines.interface import Budget, Plan
from ribbit.engines.walker import Walker
from ribbit.errors import Diagnostic, Place, RibbitError
from ribbit.game.game import Game
from ribbit.game.reasons import Inspector
from ribbit.phrases import counted, in_a_row
from ribbit.syntax.rules import Sentence

Related = tuple[str, Place]
_MOST_RELATED = 6
_TRAP_STEPS, _TRAP_STATES = 300, 1_000  # played and then searched, to say what is left to do in a trap


def _finding(game: Game, diagnostic: Diagnostic, rule: str, walk: Walk) -> Finding:
    diagnostic = replace(diagnostic, related=diagnostic.related[:_MOST_RELATED])
    return Finding(
        diagnostic, rule, players=(game.players,), record=walk.record(game), shortest=walk.shortest
    )


def dead_end(game: Game, walk: Walk) -> Finding:
    state = game.state_of(walk.end)
    why, point = state.dead_end, state.point
    assert why and point
    related = _open_endings(game, walk.end) if point.rest is Rest.STUCK else _refusals(game, walk.end)
    found = replace(why, related=tuple(related))
    return _finding(game, found, game.automaton.sites[point.site].rule, walk)


def _refusals(game: Game, slots: Slots) -> Iterator[Related]:
    """Why each action on offer gives the first seat that is stuck no move."""
    automaton, evaluator = game.automaton, game.evaluator
    marks: list[int] = []
    evaluator.offers(
        slots,
        next(seat_index for seat_index in evaluator.seats(slots) if not evaluator.offers(slots, seat_index)),
        marks,
    )
    refusing = {automaton.sites[site].rule for site in marks}
    for verb in automaton.points[slots[POINT]].verbs:
        action = game.rules.actions[automaton.verbs[verb].name]
        conditions = [each for each in action.conditions if each.path in refusing]
        for condition in conditions:
            yield f"`{action.name}` is refused by `{condition.name}`", condition.tree.place
        if not conditions and action.choices:
            yield f"`{action.name}` has nothing to choose from", action.choices[0].tree.place


def _open_endings(game: Game, slots: Slots) -> Iterator[Related]:
    inspector = Inspector(game.state_of(slots))
    for ending in game.ruleset.endings.values():
        with contextlib.suppress(RibbitError):
            if ending.when and not inspector.value(ending.when):
                reason = inspector.why_not(ending.when)
                yield f"the ending `{ending.name}` does not hold, as {reason}", reason.place


def breakdown(game: Game, site: int, walk: Walk) -> Finding:
    """Its record stops short of the move that breaks down, so that it can still be loaded."""
    evaluator, where = game.evaluator, game.automaton.sites[site]
    in_a_step = walk.end[POINT] >= len(game.automaton.points)
    why = game.fault_at(where)
    try:
        state = evaluator.start()
        for step in walk.steps:
            state = evaluator.step(state, step)
        for seat_index in evaluator.seats(state):
            evaluator.offers(state, seat_index)
    except Failure as failure:
        why = game.fault(failure)
    finding = _finding(game, why, where.rule, walk)
    if not (in_a_step and finding.record):
        return finding
    moves = finding.record.moves
    if not moves:  # there is no first state
        return replace(finding, record=None, shortest=False)
    return replace(finding, record=replace(finding.record, moves=moves[:-1]), breaks_on=moves[-1])


def failed_routine(game: Game, routine: Routine, rule: str, walk: Walk) -> Finding:
    """An invariant or a score that cannot be worked out at the end of the way."""
    try:
        game.evaluator.run(routine, walk.end)
    except Failure as failure:
        why = game.fault(failure)
        return _finding(
            game, replace(why, message=f"`{rule}` cannot be worked out. {why.message}"), rule, walk
        )
    raise AssertionError("the search saw a failure that the evaluator does not make")


def broken_invariant(game: Game, invariant: Sentence, walk: Walk) -> Finding:
    reason = Inspector(game.state_of(walk.end)).why_not(game.ruleset.invariants[invariant.name].value)
    message = f"The invariant `{invariant.name}` does not hold, as {reason}."
    fix = "Mend the rule that led here, or the invariant if this position is as you meant it."
    return _finding(game, Diagnostic("invariant", message, reason.place, fix), invariant.path, walk)


def trap(game: Game, walk: Walk) -> Finding:
    automaton, engine, budget = game.automaton, game.engine("python"), Budget(max_states=_TRAP_STATES)
    # The way may end on the slope into the trap. Where play comes to rest says more about the cause.
    lower = engine.trail(Plan(starts=[walk.end], max_steps=_TRAP_STEPS), 0).end
    slope = engine.explore([lower], budget=budget, edges=True)
    bottom = Cycles(slope).first_closed_in if slope.transitions else None
    point = automaton.points[slope.state(bottom or 0)[POINT]]
    message, related = (
        "From here the game can never end, whatever is played.",
        [*_open_endings(game, walk.end)],
    )
    if bottom is not None:
        pit = engine.explore([slope.state(bottom)])
        fired = [automaton.sites[each] for each in sorted(pit.marked)]
        actions = [f"`{each.rule.partition('.')[2]}`" for each in fired if each.kind == "action"]
        left = f", with no moves but {in_a_row(actions)}" if actions else ""
        message += f" Play can end up going round {counted(pit.states, 'position')}{left}."
        related[:0] = _closed_phases(game, automaton.phases[point.phase], pit.marked)
    fix = "Keep play from getting here, give it a way on, or add an ending for this case."
    site = automaton.sites[point.site]
    return _finding(
        game, Diagnostic("cannot-finish", message, site.place, fix, tuple(related)), site.rule, walk
    )


def _closed_phases(game: Game, here: str, marked: frozenset[int]) -> Iterator[Related]:
    """Those that the flow still comes by, but whose `when` no longer holds."""
    ahead = ahead_of(game, f"phases.{here}")
    for phase, site in zip(game.rules.phases.values(), game.automaton.phase_sites, strict=True):
        if phase.when and phase.path in ahead and site not in marked:
            yield f"from then on, the phase `{phase.name}` never begins", phase.when.place


def loop(game: Game, walk: Walk) -> Finding:
    states = states_along(Walker(game.automaton), walk.steps)
    start = max(index for index, state in enumerate(states[:-1]) if state == walk.end)
    site = game.automaton.sites[game.automaton.points[walk.end[POINT]].site]
    message = f"Play can come back to the same position in {counted(walk.length - start, 'move')}."
    found = Diagnostic("loop", f"{message} So a game need not end.", site.place)
    return replace(_finding(game, found, site.rule, walk), fault=False, loop_from=start)
