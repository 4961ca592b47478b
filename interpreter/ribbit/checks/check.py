"""Is a ruleset consistent?"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from ribbit.checks.budget import Means, Meter, seconds_allowed
from ribbit.checks.dead_rules import dead_rules
from ribbit.checks.ongoing import Ongoing
from ribbit.checks.proving import LONGEST, Proving
from ribbit.checks.reading import static
from ribbit.checks.replaying import without_verdicts
from ribbit.checks.results import Check, Finding, Report, merged
from ribbit.checks.searching.engine_builds import EngineBuilds
from ribbit.checks.secrets import stated_secrets
from ribbit.engines.choose import known_engine
from ribbit.errors import Diagnostic, SpecError
from ribbit.game import arguments
from ribbit.game.examples import run_examples
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.phrases import counted, for_players

# Of its even share of the time, so much is left to each number of players, however slow compiling is.
_LEAST_SHARE, _LEAST_SAMPLING = 0.5, 0.3
_SPARE, _SPARE_IF_PATIENT = 0.2, 0.45  # of the time
_STATED_SHARE = 0.3  # of the time is added for invariants that state a secret, if there are any


def check(
    game: Game,
    *,
    all_players: bool = False,
    static: bool = False,
    start: Record | None = None,
    timeout: float | None = None,
    max_states: int | None = None,
    seed: int = 0,
    engine: str | None = None,
) -> Report:
    """Look for holes in the rules, for the game's number of players or for all that it allows.

    It takes about `timeout` seconds: by default ten, or up to sixty while a proof is getting on. With
    `max_states` alone there is no clock and no prover: for each number of players it searches that many
    states, and then samples about as many moves.
    """
    means = given_means(game, start, timeout, max_states, seed, engine)
    games = for_each_count(game) if all_players and not start else [game]
    return check_statically(games) if static else check_fully(games, start, means)


def given_means(
    game: Game,
    start: Record | None,
    timeout: float | None,
    max_states: int | None,
    seed: int,
    engine: str | None,
) -> Means:
    """Checks the arguments that `check` and `reach` share."""
    arguments.require("game", game, Game)
    arguments.require("start", start, Record, optional=True)
    budget = arguments.budget(max_states, None, timeout)
    seconds = seconds_allowed(budget.timeout, budget.max_states)
    return Means(
        seconds,
        budget.max_states,
        seed=arguments.integer("seed", seed) or 0,
        engine=known_engine(engine),
        patient=timeout is None and max_states is None,
    )


def for_each_count(game: Game) -> list[Game]:
    """A spec may be unusable with only some numbers of players. Then all their errors come at once."""
    games, errors = [], dict[Diagnostic, list[int]]()
    for count in game.player_counts:
        try:
            games.append(game if count == game.players else game.with_settings(count))
        except SpecError as error:
            for found in error.diagnostics:
                errors.setdefault(found, []).append(count)
    if errors:
        raise SpecError(
            *(
                replace(each, message=f"With {for_players(n, 'or')}: {each.message}")
                for each, n in errors.items()
            )
        )
    return games


def check_statically(games: Sequence[Game]) -> Report:
    checks = static.names_used(games[0]), static.flow(games), static.set_up(games)
    return Report(checks, tuple(game.players for game in games))


def check_fully(games: Sequence[Game], start: Record | None, means: Means) -> Report:
    clock, even_share = Meter(means.seconds), means.seconds / len(games)
    with EngineBuilds(means, even_share) as builds, Proving(means) as proving:
        ongoing = Ongoing(games, start, means, proving, usual=not start and _as_written(games))
        for inquiry in ongoing.inquiries:
            builds.begin(inquiry.game, inquiry.routines, start)
            if proving.possible and builds.is_large(inquiry.game, start):
                ongoing.prove_safety(inquiry)
        means.tell("examples")
        names_used = static.names_used(games[0])
        checks = [names_used, static.flow(games), *_examples(games)]
        ongoing.announce(checks)
        import_module("scipy.sparse.csgraph")  # now, rather than in the first search's share of the time
        known: set[object] = set()
        for done, inquiry in enumerate(ongoing.inquiries):
            told = proving.tending(means, for_players([inquiry.game.players]))
            waiting = Meter(LONGEST / 2 / len(games)) if means.patient else clock.share(1 / 2)
            engine, left = builds.engine(inquiry.game, waiting), len(games) - done
            meter = Meter(max(clock.seconds / left, even_share * _LEAST_SHARE), means.max_states or math.inf)
            # Sampling stops short, and leaves the rest of the time to the provers.
            spare = (
                means.seconds * (_SPARE_IF_PATIENT if means.patient else _SPARE) if proving.possible else 0
            )
            sampling = (
                max((clock.seconds - spare) / left, even_share * _LEAST_SAMPLING) if spare else math.inf
            )
            inquiry.run(engine, start, told, meter, known, sampling, ongoing.look)
            ongoing.prove_the_rest(inquiry)
        ongoing.replay.on_samples(games)
        proving.wait(clock, ongoing.look)
    checks += ongoing.verdicts()
    stated = Meter(means.seconds * _STATED_SHARE, means.max_states or math.inf)
    checks += stated_secrets.check_all(games, start, means.seed, stated)
    if not start:  # what came before the position would count as dead
        checks.append(dead_rules(ongoing.inquiries, names_used))
    if dissent := ongoing.replay.dissent:
        checks = without_verdicts(checks, dissent)
    efforts = tuple(each.effort for each in ongoing.inquiries)
    return Report(tuple(checks), tuple(game.players for game in games), efforts, start)


def _as_written(games: Sequence[Game]) -> bool:
    game = games[0]
    return len(games) == len(game.player_counts) and not game.changed_options


def _examples(games: Sequence[Game]) -> list[Check]:
    results = [result for game in games for result in run_examples(game) if not result.skipped]
    findings = merged(
        Finding(problem, f"examples.{result.name}", players=(result.players,))
        for result in results
        for problem in result.problems
    )
    count, failing = len({result.name for result in results}), len({finding.rule for finding in findings})
    if findings:
        summary = f"{failing} of {count} {'fails' if failing == 1 else 'fail'}"
        return [Check("examples", "refuted", summary, findings, method="examples")]
    summary = f"{counted(count, 'example')} ran as written"
    return [Check("examples", "proved", summary, method="examples")] if count else []
