"""From an engine's tally to a Simulation."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from ribbit.automaton.machine import Rest
from ribbit.engines.interface import Sighting, Stop, Tally
from ribbit.errors import Diagnostic, Place, RuleFault
from ribbit.game.game import Game
from ribbit.game.study import Measured, Study
from ribbit.game.words import NO_MOVE_FIX
from ribbit.seats import seats_in
from ribbit.simulation.result import (
    PlayedGame,
    RuleUse,
    Simulation,
    mean_interval,
    percentiles,
    share_interval,
)
from ribbit.simulation.series import Series

_USES = ("action", "branch", "condition")


def summarise(series: Series, tally: Tally) -> Simulation:
    game, automaton = series.game, series.game.automaton
    finished, seats = tally.finished, range(game.players)
    by_ending: Counter[int] = Counter()
    for (ending, _), count in tally.outcomes.items():
        by_ending[ending] += count
    drawn = sum(count for (_, winners), count in tally.outcomes.items() if not winners)
    wins = tuple(float(tally.wins(seat_index) / (finished or 1)) for seat_index in seats)
    endings = {name: by_ending[at] / (finished or 1) for at, name in enumerate(automaton.endings)}
    length, squares = (sum(moves**power * n for moves, n in tally.lengths.items()) for power in (1, 2))
    scored = seats if automaton.score and finished > 1 else ()
    return Simulation(
        game=series.study.given,
        after=series.study.after,
        bots=tuple(bot.name for bot in series.ready),
        seed=series.seed,
        max_moves=series.max_moves,
        engine=tally.engine or series.engine or "python",  # none has run if Ctrl-C came first
        seconds=tally.seconds,
        interrupted=tally.stop is Stop.INTERRUPTED,
        games=tally.games,
        finished=finished,
        cut_off=tally.cut_off,
        broken=tally.broken,
        faults=_faults(series, tally),
        seats=wins,
        seat_intervals=tuple(share_interval(share, finished) for share in wins),
        draws=drawn / (finished or 1),
        draw_interval=share_interval(drawn / (finished or 1), finished),
        endings=endings,
        ending_intervals={name: share_interval(share, finished) for name, share in endings.items()},
        scores=tuple(tally.score_sums[seat_index] / finished for seat_index in scored) or None,
        score_intervals=tuple(
            mean_interval(tally.score_sums[seat_index], tally.score_squares[seat_index], finished)
            for seat_index in scored
        )
        or None,
        mean_length=length / (finished or 1),
        length_interval=mean_interval(length, squares, finished) if finished > 1 else None,
        percentiles=percentiles(tally.lengths),
        lengths=dict(sorted(tally.lengths.items())),
        measures=sampled_measures(series.study, tally),
        played=_played(series.study, tally) if series.lists_games else (),
        moves=tally.moves,
        forced=tally.forced / (tally.decisions or 1),
        mean_visits={
            name: tally.marks[site] / (tally.games or 1)
            for name, site in zip(automaton.phases, automaton.phase_sites, strict=True)
        },
        rule_use=_rule_use(game, tally),
    )


def sampled_measures(study: Study, tally: Tally) -> dict[str, Measured]:
    for which, site in sorted(tally.misread.items()):
        raise study.misread(which, site)
    found = {}
    for which, measure in enumerate(study.measures):
        ends = {
            (value, winners): count
            for (gauge, value, winners), count in tally.readings.items()
            if gauge == which
        }
        bare = study.measured(which, ends)
        games = {value: round(count) for value, (count, _) in study.by_value(which, ends).items()}
        taken, interval = tally.finished - games.get(None, 0), None
        if bare.mean is not None and bare.kind != "number":
            interval = share_interval(bare.mean, taken)
        elif bare.mean is not None and taken > 1:
            total, squares = (
                sum(value**power * count for value, count in games.items() if isinstance(value, int))
                for power in (1, 2)
            )
            interval = mean_interval(total, squares, taken)
        values = tuple(
            replace(
                each,
                interval=share_interval(each.share, tally.finished),
                seat_intervals=tuple(share_interval(share, games[each.value]) for share in each.seats or ()),
            )
            for each in bare.values
        )
        found[measure.name] = replace(bare, interval=interval, values=values)
    return found


def _played(study: Study, tally: Tally) -> tuple[PlayedGame, ...]:
    games = [PlayedGame(number + 1, "broken") for number in range(tally.games)]
    for number in tally.all_cut_off:
        games[number] = PlayedGame(number + 1, "cut off")
    for each in tally.played:
        ending, winners = (
            study.game.automaton.endings[each.ending],
            seats_in(each.winners),
        )
        values = tuple(study.value(which, reading) for which, reading in enumerate(each.readings))
        games[each.game] = PlayedGame(
            each.game + 1, "finished", ending, winners, each.moves, each.scores, values
        )
    return tuple(games)


def _rule_use(game: Game, tally: Tally) -> tuple[RuleUse, ...]:
    counts: Counter[tuple[str, str, Place]] = Counter()
    for number, site in enumerate(game.automaton.sites):
        if site.kind in _USES:
            counts[site.kind, site.rule, site.place] += tally.marks[number]
    ordered = sorted(counts, key=lambda use: (_USES.index(use[0]), use[2].file, use[2].line, use[2].column))
    return tuple(RuleUse(*use, counts[use] / (tally.games or 1)) for use in ordered)


def _with_values(series: Series, site: int, sighting: Sighting) -> Diagnostic:
    """A tally keeps only where the rules broke down. The game is played again for the values."""
    game = series.game
    bare = game.fault_at(game.automaton.sites[site])
    if game.automaton.sites[site].value_types:
        try:
            state = series.study.start or game.initial_state()
            for step in series.steps_to(sighting):
                state = state.step(step)
            _ = state.chances(), state.outcome, [*map(state.moves, state.to_move)]  # each can break down
        except RuleFault as error:
            again = error.diagnostics[0]
            if (again.code, again.place) == (bare.code, bare.place):  # a user's bot may not repeat itself
                return again
    return bare


def _faults(series: Series, tally: Tally) -> tuple[Diagnostic, ...]:
    game, automaton = series.game, series.game.automaton
    # One rule can be compiled at several sites, such as one for each seat.
    sites = {game.fault_at(automaton.sites[site]): site for site in sorted(tally.faults)}
    found = [_with_values(series, site, tally.faults[site]) for site in sites.values()]
    for point in (automaton.points[at] for at in sorted(tally.dead_ends)):
        site = automaton.sites[point.site]
        if point.rest is Rest.STUCK:
            found.append(game.fault_at(site))
        else:
            message = f"A seat must move in `{automaton.phases[point.phase]}`, but has no legal move."
            found.append(Diagnostic("dead-end", message, site.place, NO_MOVE_FIX))
    return tuple(dict.fromkeys(found))
