"""Can this happen, and how soonest?"""

from __future__ import annotations

import math
import time
from dataclasses import replace

from ribbit.checks import steering
from ribbit.checks.check import given_means
from ribbit.checks.meter import Meter
from ribbit.checks.nearness import is_never_true
from ribbit.checks.phases import START, ahead_of
from ribbit.checks.proving import LONGEST, Proof, Proving
from ribbit.checks.results import Effort, Reach
from ribbit.checks.sampling import Sampler
from ribbit.checks.scout import Means, Scout, Sight
from ribbit.checks.second_opinion import SecondOpinion
from ribbit.checks.shrinking import shrink
from ribbit.checks.survey import survey
from ribbit.checks.warming import Warmer
from ribbit.engines.interface import Watch
from ribbit.errors import Place, nearest, spec_error
from ribbit.game import arguments
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.phrases import counted
from ribbit.resolver import questions
from ribbit.syntax.tree import Tree

_FOUND = Sight("watch")


def reach(
    game: Game,
    condition: str | None = None,
    *,
    ending: str | None = None,
    start: Record | None = None,
    timeout: float | None = None,
    max_states: int | None = None,
    seed: int = 0,
    engine: str | None = None,
) -> Reach:
    """Look for a game in which a condition comes true, or which has this ending; with both, for both at once.

    It takes up to `timeout` seconds, by default ten. With `max_states` alone there is no clock: it searches
    that many states, and then samples about as many moves. A record begins with the moves of `start`.
    """
    arguments.require("condition", condition, str, optional=True)
    arguments.require("ending", ending, str, optional=True)
    means = given_means(game, start, timeout, max_states, seed, engine)
    return reach_with(game, condition, ending, start, means)


def reach_with(
    game: Game, condition: str | None, ending: str | None, start: Record | None, means: Means
) -> Reach:
    tree = game.parse("true" if condition is None else condition, "condition")
    asked = game.asking([questions.condition(game.ruleset, tree)])
    found = _search(asked, tree, condition is not None, ending, start and replace(start, game=asked), means)
    return replace(found, record=found.record and replace(found.record, game=game))


def _search(
    game: Game, tree: Tree, has_condition: bool, ending: str | None, start: Record | None, means: Means
) -> Reach:
    """The condition is the game's one question."""
    watch, aims = _target(game, has_condition, ending)
    if why := _impossible(game, watch, ending):
        summary = " ".join([why, *_restless_phases(game, tree)])
        return Reach("unreachable", summary, Effort(game.players), method="static")
    clock, proof = Meter(means.seconds), Proof(game, start)
    with Warmer(means, means.seconds) as warmer, Proving(means) as proving:
        warmer.warm(game, [watch.routine, *steering.guides_of(aims)], start)
        if proving.possible and warmer.is_large(game, start):
            proving.ask(proof, proof.problem([_FOUND], [watch], means.seed, "reach"), lambda case: True)
        waiting = Meter(LONGEST / 2) if means.patient else clock.share(1 / 2)
        scout = Scout(game, warmer.engine(game, waiting), [watch], start, proving.tending(means))
        began = time.monotonic()
        meter = Meter(max(clock.seconds, means.seconds / 2), means.max_states or math.inf)
        complete = survey(scout, meter, cycles=False).complete

        def settled() -> bool:
            for sight, way in proof.take_found():
                scout.note(sight, way)
            return complete or _FOUND in scout.found or _FOUND in proof.ruled_out

        Sampler(scout, aims, pockets=False).run(meter, done=settled)
        proving.wait(clock, lambda: True, done=settled)
    effort = scout.effort
    shrink(scout, aims, [_FOUND] if _FOUND in scout.found else [])
    effort = replace(effort, seconds=time.monotonic() - began)
    if way := scout.found.get(_FOUND):
        moves = counted(way.length - scout.origin.length, "more move" if scout.origin.length else "move")
        how = (
            "no game gets there in fewer"
            if way.shortest
            else "found by sampling, so there may be a shorter way"
        )
        record, second_opinion = way.record(game), SecondOpinion(means)
        second_opinion.on_game(record)
        if dissent := second_opinion.dissent:
            return Reach(
                "unknown", f"{dissent.diagnostic.message} {dissent.diagnostic.fix}", effort, method="none"
            )
        return Reach("reachable", f"It can happen in {moves}; {how}.", effort, record, way.shortest, "game")
    hints = _hints(scout, tree)
    if (complete or _FOUND in proof.ruled_out) and any(sight.kind == "fault" for sight in scout.found):
        summary = f"It did not happen in {effort}, but a breakdown hides part of the game."
        return Reach("unknown", " ".join([summary, *hints]), effort)
    if complete:
        summary = f"It cannot happen: Ribbit searched {effort}."
        return Reach("unreachable", " ".join([summary, *hints]), effort, method="complete-search")
    if _FOUND in proof.ruled_out:
        summary = "It cannot happen: Ribbit proved that by induction, for every game."
        return Reach("unreachable", " ".join([summary, *hints]), effort, method="induction")
    return Reach("unknown", " ".join([f"It did not happen in {effort}, but it still may.", *hints]), effort)


def _target(game: Game, has_condition: bool, ending: str | None) -> tuple[Watch, list[steering.Aim]]:
    if not has_condition and ending is None:
        fix = 'Give a condition, such as "count(players) == 1", or the name of an ending.'
        raise spec_error("bad-argument", "There is nothing to reach.", None, fix)
    watch = Watch(game.questions[0], stop=True)
    aims = steering.toward(game, game.asked[0]) if has_condition else []
    if ending is not None:
        if (rule := game.ruleset.endings.get(ending)) is None:
            fix = nearest(ending, game.ruleset.endings, "Declare it under `endings`.")
            raise spec_error(
                "unknown-name", f"No ending is called `{ending}`.", Place("ending", 1, 1, ending), fix
            )
        number, points = game.automaton.endings.index(ending), game.automaton.points
        watch = replace(
            watch, points=frozenset(at for at, point in enumerate(points) if point.ending == number)
        )
        aims += reversed(steering.toward(game, rule.when)) if rule.when else []
    return watch, [*aims, *steering.to_win(game), *steering.to_extremes(game)]


def _impossible(game: Game, watch: Watch, ending: str | None) -> str:
    """Why no search is needed, if none is."""
    if is_never_true(watch.routine):
        return "It cannot happen: with these players and options, the condition is false in any position."
    if ending is not None and f"endings.{ending}" not in ahead_of(game, START):
        return f"It cannot happen: with these players and options, no rule leads to `{ending}`."
    return ""


def _restless_phases(game: Game, tree: Tree) -> list[str]:
    resting = {point.phase for point in game.automaton.points}
    return [
        f"Play never rests in `{phase}`, so no position is in that phase."
        for index, phase in enumerate(game.automaton.phases)
        if index not in resting and {"phase", phase} <= tree.names()
    ]


def _hints(scout: Scout, tree: Tree) -> list[str]:
    game, hints = scout.game, _restless_phases(scout.game, tree)
    if way := scout.found.get(Sight("failed-watch")):
        site = game.automaton.sites[scout.walker.look(scout.watches[0], way.end)[1]]
        why = site.message.replace("{}", "?")
        hints.append(f"Where the condition cannot be worked out, it counts as false: {why}")
    if any(sight.kind == "fault" for sight in scout.found):
        hints.append("Some games break down; `ribbit check` shows how.")
    return hints
