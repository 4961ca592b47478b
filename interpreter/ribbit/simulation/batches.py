"""Hands batches of games to workers, and adds up what comes back in the order of the games."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass

from ribbit.engines.interface import OnProgress, Progress, Stop, Tally
from ribbit.engines.jobs import REPORT_EVERY, Job
from ribbit.errors import SpecError

_BATCHES_EACH = 4  # in hand for each worker, so that one long game holds nobody up


class WorkersLost(SpecError):
    """No more games will come back."""


@dataclass(frozen=True)
class Workers:
    count: int
    submit: Callable[[range], Future[Tally]]
    batch_seconds: float  # long enough to be worth the trip
    heed: Callable[[], None] = lambda: None  # raises WorkersLost if waiting is of no use


def play_in_batches(workers: Workers, games: int, progress: OnProgress | None, total: Tally) -> None:
    """Add the games to `total`, where they remain if the workers are lost.

    Only an unbroken run of games from the first counts, or a run that is cut short would favour short games.
    """
    first, size = 0, 1
    running: deque[Future[Tally]] = deque()
    in_hand = _BATCHES_EACH * workers.count

    def report(seconds: float) -> Progress:
        return Progress(seconds, total.steps, games=total.games)

    with Job(None, progress) as job:
        try:
            while total.stop is Stop.COMPLETE and (running or first < games):
                while first < games and len(running) < in_hand:
                    count = min(size, -(-(games - first) // workers.count))
                    running.append(workers.submit(range(first, first + count)))
                    first += count
                if stop := job.check(report):
                    total.stop = stop
                elif wait([running[0]], REPORT_EVERY / 2).done:
                    batch = running.popleft().result()
                    total.add(batch)
                    pace = batch.games / max(batch.seconds, 1e-7)
                    size = max(min(int(pace * workers.batch_seconds), 8 * batch.games), 1)
                else:
                    workers.heed()
        finally:
            total.seconds = job.seconds
            for future in running:
                future.cancel()
