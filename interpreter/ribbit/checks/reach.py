"""Can this happen, and how soonest?"""

from __future__ import annotations

import math
import time
from dataclasses import replace

from ribbit.checks.budget import Means, Meter
from ribbit.checks.check import given_means
from ribbit.checks.phases import START, ahead_of
from ribbit.checks.proving import LONGEST, Proof, Proving
from ribbit.checks.replaying import ReferenceReplay
from ribbit.checks.results import Reach, Searched
from ribbit.checks.searching import steering
from ribbit.checks.searching.engine_builds import EngineBuilds
from ribbit.checks.searching.explorer import Explorer, search_breadth_first
from ribbit.checks.searching.nearness import is_never_true
from ribbit.checks.searching.sampling import Sampler
from ribbit.checks.searching.shrinking import shrink
from ribbit.engines.interface import Watch
from ribbit.errors import Place, nearest, spec_error
from ribbit.game import arguments
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.phrases import counted
from ribbit.proofs.problem import Case
from ribbit.resolver import questions
from ribbit.syntax.tree import Tree

_FOUND = Case("watch")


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
        return Reach("unreachable", summary, Searched(game.players), method="static")
    clock, proof = Meter(means.seconds), Proof(game, start)
    with EngineBuilds(means, means.seconds) as builds, Proving(means) as proving:
        builds.begin(game, [watch.routine, *steering.guides_of(aims)], start)
        if proving.possible and builds.is_large(game, start):
            proving.ask(proof, proof.problem([_FOUND], [watch], means.seed, "reach"), lambda case: True)
        waiting = Meter(LONGEST / 2) if means.patient else clock.share(1 / 2)
        explorer = Explorer(game, builds.engine(game, waiting), [watch], start, proving.tending(means))
        began = time.monotonic()
        meter = Meter(max(clock.seconds, means.seconds / 2), means.max_states or math.inf)
        complete = search_breadth_first(explorer, meter, cycles=False).complete

        def settled() -> bool:
            for case, walk in proof.take_found():
                explorer.note(case, walk)
            return complete or _FOUND in explorer.found or _FOUND in proof.ruled_out

        Sampler(explorer, aims, pockets=False).run(meter, done=settled)
        proving.wait(clock, lambda: True, done=settled)
    effort = explorer.effort
    shrink(explorer, aims, [_FOUND] if _FOUND in explorer.found else [])
    effort = replace(effort, seconds=time.monotonic() - began)
    if walk := explorer.found.get(_FOUND):
        moves = counted(
            walk.length - explorer.origin.length, "more move" if explorer.origin.length else "move"
        )
        how = (
            "no game gets there in fewer"
            if walk.shortest
            else "found by sampling, so there may be a shorter way"
        )
        record, replay = walk.record(game), ReferenceReplay(means)
        replay.on_game(record)
        if dissent := replay.dissent:
            return Reach(
                "unknown", f"{dissent.diagnostic.message} {dissent.diagnostic.fix}", effort, method="none"
            )
        return Reach("reachable", f"It can happen in {moves}; {how}.", effort, record, walk.shortest, "game")
    hints = _hints(explorer, tree)
    if (complete or _FOUND in proof.ruled_out) and any(case.kind == "fault" for case in explorer.found):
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


def _hints(explorer: Explorer, tree: Tree) -> list[str]:
    game, hints = explorer.game, _restless_phases(explorer.game, tree)
    if walk := explorer.found.get(Case("failed-watch")):
        site = game.automaton.sites[explorer.walker.look(explorer.watches[0], walk.end)[1]]
        why = site.message.replace("{}", "?")
        hints.append(f"Where the condition cannot be worked out, it counts as false: {why}")
    if any(case.kind == "fault" for case in explorer.found):
        hints.append("Some games break down; `ribbit check` shows how.")
    return hints
