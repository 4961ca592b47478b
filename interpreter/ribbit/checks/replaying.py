"""Plays games again on the reference interpreter, which shares no code with the compiler or the engines."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ribbit.checks.budget import Means, done_within
from ribbit.checks.results import Check, Finding
from ribbit.engines.interface import Plan
from ribbit.game.crosscheck import disagreement
from ribbit.game.game import Game
from ribbit.game.record import Record

_LEAST_SECONDS, _MOST_SECONDS = 2.0, 30.0  # for all the games that show faults
_SAMPLES_SHARE, _SAMPLES_SECONDS = 0.05, 1.0  # of the time, and at most, for sampled games
_GAMES, _STEPS = 2, 60  # sampled for each number of players


class ReferenceReplay:
    def __init__(self, means: Means) -> None:
        self.means = means
        self.dissent: Finding | None = None  # the first disagreement
        self._replayed: dict[tuple[int, tuple[str, ...]], bool] = {}  # whether that was done in time
        share = math.inf if means.patient else means.seconds / 4
        self._seconds = min(max(share, _LEAST_SECONDS), _MOST_SECONDS)

    def on_fault(self, check: Check) -> Check:
        """Replays the games that show a check's faults. One that is too slow for that is said to be."""
        faults = [finding for finding in check.findings if finding.fault and finding.record]
        games = [
            finding.played_out(record)
            for finding in faults
            for record in filter(None, (finding.record, finding.twin))
        ]
        if all([self.on_game(record) for record in games]):  # noqa: C419 - each must be replayed
            return check
        return replace(check, summary=f"{check.summary}; too slow to confirm on the reference interpreter")

    def on_game(self, record: Record) -> bool:
        """Whether it could be replayed in time."""
        key = record.game.players, tuple(record.moves)
        if key not in self._replayed:
            began = time.monotonic()
            self._replayed[key] = done_within(self._seconds, lambda: self._replay(record))
            self._seconds -= time.monotonic() - began
        return self._replayed[key]

    def on_samples(self, games: Sequence[Game]) -> None:
        """As many random games as there is time for."""

        def replay() -> None:
            for number in range(_GAMES):
                for game in games:
                    trail = game.engine("python").trail(Plan(self.means.seed, max_steps=_STEPS), number)
                    self._replay(Record(game).extended(trail.steps))

        done_within(min(self.means.seconds * _SAMPLES_SHARE, _SAMPLES_SECONDS), replay)

    def _replay(self, record: Record) -> None:
        def heed() -> bool:
            self.means.tell("replaying")
            return False

        found = disagreement(record.game, record.moves, heed)
        if found and not self.dissent:
            self.dissent = Finding(found, "", players=(record.game.players,), record=record)


def without_verdicts(checks: Iterable[Check], dissent: Finding) -> list[Check]:
    """If Ribbit disagrees with itself, nothing that it found by playing can be relied on."""
    summary = "no verdict, since Ribbit disagrees with itself"
    return [
        Check(
            "ribbit",
            "refuted",
            "the fault is in Ribbit, not in these rules",
            (dissent,),
            dissent.record,
            "game",
        ),
        *(Check(check.name, "unknown", summary, method="none") for check in checks),
    ]
