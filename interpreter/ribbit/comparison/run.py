"""`compare`."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass

from ribbit.bots import Bots, seat_bots
from ribbit.comparison.labels import label_games
from ribbit.comparison.measures import Figures, all_lengths, exact_figures, sampled_figures
from ribbit.comparison.result import Column, Comparison
from ribbit.comparison.rows import line_up
from ribbit.errors import SpecError, Undecided, spec_error
from ribbit.game import arguments
from ribbit.game.game import Game
from ribbit.simulation import Simulation, simulate
from ribbit.simulation.run import usual_games
from ribbit.simulation.series import all_random
from ribbit.solving import odds

MAX_STATES = 3_000_000  # a larger game is sampled, unless a budget is given
BATCHES = 10
FEWEST_GAMES = 2 * BATCHES


def compare(
    base: Game,
    *others: Game,
    play: str = "random",
    bots: Bots = "random",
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
    """
    every = base, *others
    if not others or not all(isinstance(game, Game) for game in every):
        fix = "Load each with `ribbit.load`, and call `compare(base, other)`."
        raise spec_error("bad-argument", "A comparison needs two games or more.", None, fix)
    games, seed = arguments.integer("games", games), arguments.integer("seed", seed)
    max_states = arguments.count("max_states", max_states, 0)
    if games is not None and games < FEWEST_GAMES:
        fix = f"Give a whole number, {FEWEST_GAMES} or more."
        raise spec_error("bad-argument", f"Noise cannot be judged from {games!r} games.", None, fix)
    seated = tuple(bot for game in every for bot in seat_bots(bots, game, engine))
    at_random = all_random(seated)
    if play != "random" and not at_random:
        fix = "Give either --play or --bot."
        raise spec_error("bad-argument", f"`--play {play}` leaves bots nothing to do.", None, fix)
    seed = random.randrange(10**6) if seed is None else seed
    games = games or usual_games(seated)
    measurer = _Measurer(engine, threads, progress or (lambda doing: None))
    may_sample = play == "random"
    may_solve = not may_sample or (at_random and max_states != 0)
    if may_sample and max_states is None:
        max_states = MAX_STATES
    found: list[tuple[Column, Figures]] = []
    for label, game in zip(label_games(every), every, strict=True):
        if may_solve:
            try:
                found.append(measurer.solve(label, game, play, max_states))
                continue
            except Undecided:
                if not may_sample:
                    raise
                may_solve = bool(found)  # beside a sampled base, an exact figure would add little
        found.append(measurer.sample(label, game, bots, games, seed, max_moves))
    columns = tuple(column for column, _ in found)
    sampled = any(column.method == "sampled" for column in columns)
    return Comparison(columns, line_up([figures for _, figures in found]), seed if sampled else None)


@dataclass(frozen=True)
class _Measurer:
    engine: str | None
    threads: int | None
    tell: Callable[[str], object]

    def solve(self, label: str, game: Game, play: str, max_states: int | None) -> tuple[Column, Figures]:
        found = odds(
            game,
            play=play,
            max_states=max_states,
            engine=self.engine,
            threads=self.threads,
            progress=lambda doing: self.tell(f"{label}: {doing}"),
        )
        bots = (play,) * game.players
        column = Column(
            label=label, game=game, method="exact", bots=bots, faults=found.faults, states=found.states
        )
        return column, exact_figures(found)

    def sample(
        self, label: str, game: Game, bots: Bots, games: int, seed: int, max_moves: int | None
    ) -> tuple[Column, Figures]:
        """Every column gets the same seeds, so a variant that changes nothing shows no change."""
        seated = seat_bots(bots, game, self.engine)
        batches: list[Simulation] = []

        def report(done: int) -> None:
            self.tell(f"{label}: {sum(batch.games for batch in batches) + done:,} of {games:,} games")

        for number in range(BATCHES):
            report(0)
            batch = simulate(
                game,
                len(range(number, games, BATCHES)),
                bots=seated,
                seed=seed * BATCHES + number,
                max_moves=max_moves,
                engine=self.engine,
                threads=self.threads,
                progress=report,
            )
            if batch.lost:
                raise SpecError(batch.lost)
            if batch.interrupted:
                raise KeyboardInterrupt
            batches.append(batch)
        # Each batch may quote other values for the same fault.
        faults = {(fault.code, fault.place): fault for batch in batches for fault in batch.faults}
        column = Column(
            label=label,
            game=game,
            method="sampled",
            bots=batch.bots,
            faults=tuple(faults.values()),
            games=games,
            max_moves=batch.max_moves,
            lengths=all_lengths(batches),
        )
        return column, sampled_figures(batches)
