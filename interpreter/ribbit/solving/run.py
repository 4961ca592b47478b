"""`odds`."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ribbit.engines.jobs import halting_when
from ribbit.errors import nearest, spec_error
from ribbit.game import arguments
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.game.study import Study
from ribbit.solving.allowance import Allowance
from ribbit.solving.result import Odds

PLAYS = ("random", "best")


def odds(
    game: Game,
    *,
    play: str = "random",
    measures: Iterable[str] = (),
    start: Record | None = None,
    max_states: int | None = None,
    max_memory: int | None = None,
    timeout: float | None = None,
    engine: str | None = None,
    threads: int | None = None,
    progress: Callable[[str], object] | None = None,
) -> Odds:
    """Exact results from the complete graph, when every seat plays at "random", or at its "best".

    `measures` are added to the spec's own. With `start`, figures are for the rest of that game.

    Raises Undecided if the game does not fit the budget (states, bytes, seconds). Where there is no best
    play, raises SpecError, or RuleFault if a hole in the rules is why. `progress` is told what is being done.
    """
    budget = arguments.budget(max_states, max_memory, timeout)
    allowance = Allowance(budget, engine, arguments.threads(threads), progress)
    return work_out(Study(game, measures, start), play, allowance)


def work_out(study: Study, play: str, allowance: Allowance) -> Odds:
    if play not in PLAYS:
        fix = nearest(str(play), PLAYS, "Use random or best.")
        raise spec_error("bad-argument", f"There is no way to play called `{play}`.", None, fix)
    from ribbit.solving.figures import under_best_play, under_random_play

    with halting_when(allowance.check):
        return (under_best_play if play == "best" else under_random_play)(study, allowance)
