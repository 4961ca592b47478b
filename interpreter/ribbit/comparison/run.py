"""`compare`."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ribbit.bots import Bots, seat_bots
from ribbit.comparison.contenders import label_games
from ribbit.comparison.figures import (
    LADDER,
    Figures,
    all_lengths,
    changing_effects,
    changing_leaders,
    exact_figures,
    line_up,
    own_figures,
    sampled_figures,
)
from ribbit.comparison.result import Column, Comparison, Figure
from ribbit.engines.interface import Budget, Tally
from ribbit.errors import Undecided, spec_error
from ribbit.game import arguments
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.game.study import Study
from ribbit.seats import seat_at
from ribbit.simulation.result import share_interval
from ribbit.simulation.run import make_series, move_values, play_all, usual_games
from ribbit.simulation.series import all_random
from ribbit.simulation.summary import sampled_measures, summarise
from ribbit.solving.allowance import Allowance
from ribbit.solving.run import work_out

MAX_STATES = 3_000_000  # a larger game is sampled, unless a budget is given
BATCHES = 10
FEWEST_GAMES = 2 * BATCHES

Found = tuple[Column, Figures]


def compare(
    base: Game,
    *others: Game,
    play: str = "random",
    bots: Bots = "random",
    measures: Iterable[str] = (),
    start: Record | None = None,
    ladder: bool | Sequence[str] = False,
    games: int | None = None,
    seed: int | None = None,
    max_moves: int | None = None,
    max_states: int | None = None,
    engine: str | None = None,
    threads: int | None = None,
    progress: Callable[[str], object] | None = None,
) -> Comparison:
    """Measure each game, and how it differs from `base`.

    A game is solved exactly if it and `base` have at most `max_states` states; give 0 to sample them all.
    With `bots` other than random every game is sampled, and with `play="best"` every game must be solved.
    `measures` are added to each spec's own. With `start`, every game goes on from that record's moves.

    A `ladder` is True or some bots' names, weakest first. The comparison is made again with each, and has
    `warnings` where a conclusion changes. With one game, the columns are those bots.
    """
    every = base, *others
    if not (others or ladder) or not all(isinstance(game, Game) for game in every):
        fix = "Load each with `ribbit.load`, and call `compare(base, other)`."
        raise spec_error("bad-argument", "A comparison needs two games or more, or a ladder.", None, fix)
    rungs = LADDER if ladder is True else () if ladder is False else ladder
    if (
        not isinstance(rungs, tuple | list)
        or not all(isinstance(each, str) for each in rungs)
        or len(set(rungs)) == 1
    ):
        raise arguments.refusal("ladder", ladder, "Give True, or a list of two or more bots' names.")
    rungs = tuple(dict.fromkeys(rungs))
    games, seed = arguments.integer("games", games), arguments.integer("seed", seed)
    max_states = arguments.count("max_states", max_states, 0)
    if games is not None and games < FEWEST_GAMES:
        fix = f"Give a whole number, {FEWEST_GAMES} or more."
        raise spec_error("bad-argument", f"Noise cannot be judged from {games!r} games.", None, fix)
    at_random = all_random([bot for game in every for bot in seat_bots(bots, game, engine)])
    if play != "random" and not at_random:
        fix = "Give either --play or --bot."
        raise spec_error("bad-argument", f"`--play {play}` leaves bots nothing to do.", None, fix)
    if not others and (play != "random" or not at_random):
        fix = "Leave out --play and --bot, or give a variant to compare."
        raise spec_error("bad-argument", "A ladder for one game has its own bots.", None, fix)
    for rung in rungs:
        seat_bots(rung, base, engine)  # refuses a wrong name before the work begins
    measures = tuple(measures) if isinstance(measures, Iterator) else measures
    studies = dict(zip(label_games(every), [Study(game, measures, start) for game in every], strict=True))
    seed = random.randrange(10**6) if seed is None else seed
    meter = _Meter(
        games, seed, max_moves, max_states, engine, arguments.threads(threads), progress or (lambda _: None)
    )
    found = meter.columns(studies, play, bots) if others else []
    again = {
        rung: found if others and (rung, play) == (bots, "random") else meter.columns(studies, "random", rung)
        for rung in rungs
    }
    by_bot = [{rung: again[rung][at][1] for rung in rungs} for at in range(len(every))]
    warnings = [*changing_leaders(by_bot[0], next(iter(studies)) if others else "")]
    for label, figures in list(zip(studies, by_bot, strict=True))[1:]:
        warnings += changing_effects(by_bot[0], figures, label)
    if not others:
        (study,) = studies.values()
        found = [
            (replace(again[rung][0][0], label=rung), again[rung][0][1] | meter.skill(study, rungs, at))
            for at, rung in enumerate(rungs)
        ]
    columns = tuple(column for column, _ in found)
    sampled = bool(rungs) or any(column.method == "sampled" for column in columns)
    rows = line_up([figures for _, figures in found])
    return Comparison(
        columns,
        rows,
        seed if sampled else None,
        None if start is None else len(start.moves),
        rungs,
        tuple(warnings),
    )


@dataclass(frozen=True)
class _Meter:
    """Takes each game's figures, all on the same terms."""

    games: int | None
    seed: int
    max_moves: int | None
    max_states: int | None
    engine: str | None
    threads: int | None
    tell: Callable[[str], object]

    def columns(self, studies: dict[str, Study], play: str, bots: Bots) -> list[Found]:
        seated = [bot for study in studies.values() for bot in seat_bots(bots, study.given, self.engine)]
        may_sample = play == "random"
        may_solve = not may_sample or (all_random(seated) and self.max_states != 0)
        max_states = MAX_STATES if may_sample and self.max_states is None else self.max_states
        found: list[Found] = []
        for label, study in studies.items():
            if may_solve:
                try:
                    found.append(self._solve(label, study, play, max_states))
                    continue
                except Undecided:
                    if not may_sample:
                        raise
                    may_solve = bool(found)  # beside a sampled base, an exact figure would add little
            found.append(self._sample(label, study, bots, self.games or usual_games(seated)))
        return found

    def skill(self, study: Study, rungs: Sequence[str], at: int) -> Figures:
        """How often one seat with this rung's bot wins, taking each seat in turn, if the rest are weaker."""
        players, figures = study.game.players, {}
        rivals = {"the bot before": rungs[at - 1], rungs[0]: rungs[0]} if at and players > 1 else {}
        shares: dict[str, Figure] = {}
        for name, rival in rivals.items():
            wins, played = 0.0, 0
            for seat_index in range(players if rival not in shares else 0):
                self.tell(f"{rungs[at]} in seat {seat_at(seat_index)} against {rival}")
                bots = [rungs[at] if each == seat_index else rival for each in range(players)]
                series = make_series(
                    study, bots, self.seed * BATCHES + seat_index, self.max_moves, self.engine
                )
                games = -(-(self.games or usual_games(series.bots)) // players)
                wins += float(play_all(series, games, self.threads).wins(seat_index))
                played += games
            if played:
                shares[rival] = Figure(wins / played, share_interval(wins / played, played))
            figures["skill", f"against {name}"] = shares[rival]
        return figures

    def _solve(self, label: str, study: Study, play: str, max_states: int | None) -> Found:
        budget = Budget(arguments.count("max_states", max_states))
        allowance = Allowance(budget, self.engine, self.threads, lambda doing: self.tell(f"{label}: {doing}"))
        allowance.wants_bounds = False
        found, game = work_out(study, play, allowance), study.given
        bots = (play,) * game.players
        column = Column(
            label=label, game=game, method="exact", bots=bots, faults=found.faults, states=found.states
        )
        return column, exact_figures(found)

    def _sample(self, label: str, study: Study, bots: Bots, games: int) -> Found:
        """Every column gets the same seeds, so a variant that changes nothing shows no change."""
        whole, total, batches = make_series(study, bots, self.seed, self.max_moves, self.engine), Tally(), []

        def report(done: int) -> None:
            self.tell(f"{label}: {total.games + done:,} of {games:,} games")

        for number in range(BATCHES):
            report(0)
            series = replace(whole, seed=self.seed * BATCHES + number)
            tally = play_all(series, len(range(number, games, BATCHES)), self.threads, None, report)
            batches.append(batch := summarise(series, tally))
            total.add(tally)
        # Each batch may quote other values for the same fault.
        faults = {(fault.code, fault.place): fault for batch in batches for fault in batch.faults}
        column = Column(
            label=label,
            game=study.given,
            method="sampled",
            bots=batch.bots,
            faults=tuple(faults.values()),
            games=games,
            max_moves=batch.max_moves,
            lengths=all_lengths(batches),
        )
        own = own_figures(sampled_measures(study, total), move_values(whole, games, self.threads))
        return column, sampled_figures(batches) | own
