"""Drives runtime/playouts.c: worker threads play batches of games, and the caller adds them up in order."""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cached_property, partial
from typing import Any

from ribbit import limits
from ribbit.automaton.machine import Rest, Slots
from ribbit.engines.interface import (
    CUT_OFF_KEPT,
    Plan,
    Played,
    Progress,
    Sighting,
    StatePath,
    Stop,
    Tally,
    Watched,
)
from ribbit.engines.jobs import REPORT_EVERY, Job
from ribbit.engines.native.build import RUNTIME, ffi
from ribbit.engines.native.compiled import CompiledGame, Halt, Struct, side_by_side
from ribbit.engines.rng import WORD, threshold

BATCH_SECONDS = 0.02
BATCH_GAMES = 65_536  # at most
_NEVER = (-1, -1)


def _sighting(c: Any) -> Sighting | None:
    return None if c.step < 0 else Sighting(c.step, c.game)


def _reading(number: int) -> int | None:
    return None if number == -(2**63) else number


def _counted(values: Any) -> dict[int, int]:
    import numpy as np

    distinct, counts = np.unique(values, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


class Playouts:
    """Some games of one plan."""

    def __init__(self, compiled: CompiledGame, plan: Plan, games: range) -> None:
        automaton, policy = compiled.automaton, plan.policy
        plan.check(automaton, games)
        score = automaton.score if plan.scores else None
        routines = [*(watch.routine for watch in plan.watches), policy.guide, score]
        routines += [routine for gauge in plan.gauges for routine in (gauge.routine, gauge.when)]
        (self._unit,) = compiled.load(RUNTIME / "playouts.c", routines=routines)
        self._compiled, self._plan, self._games = compiled, plan, games
        self._scored = automaton.players if score else 0
        self._start_marks: dict[int, int] = {}
        self._halt = Halt()

    @cached_property
    def _struct(self) -> Struct:
        compiled, plan, policy = self._compiled, self._plan, self._plan.policy
        starts = plan.starts
        if starts is None:
            first, self._start_marks = compiled.start()
            starts = [first]
        points = range(len(compiled.automaton.points))
        gauges = [
            (
                *map(compiled.routine, (each.routine, each.when)),
                ffi.new("uint8_t[]", [at in each.points for at in points]),
                each.keep,
            )
            for each in plan.gauges
        ]
        return Struct(
            "RbPlan",
            verb_first=policy.verb_first,
            gauge_count=len(gauges),
            gauges=ffi.gc(ffi.new("RbGauge[]", gauges), lambda _: gauges),
            opening_seat=plan.opening[0] if plan.opening else -1,
            opening_move=plan.opening[1] if plan.opening else 0,
            seed=plan.seed & WORD,
            noise=threshold(policy.noise),
            guide=compiled.routine(policy.guide),
            score=compiled.routine(compiled.automaton.score if self._scored else None),
            halt=self._halt.flag,
            guide_has_seat=bool(policy.guide and policy.guide.seat),
            minimise=policy.minimise,
            steer_chance=policy.steer_chance,
            verb_weights=ffi.new("int32_t[]", policy.verb_weights) if policy.verb_weights else ffi.NULL,
            starts=compiled.states(starts),
            start_count=len(starts),
            max_steps=min(max(plan.max_steps, 0), 2**31 - 1),
            watch_count=len(plan.watches),
            watches=compiled.watches(plan.watches),
        )

    def tally(self, threads: int, job: Job) -> Tally:
        total = self._plan.no_games("native")
        first, end = self._games.start, self._games.stop
        size = 1
        running: deque[Future[Tally]] = deque()

        def report(seconds: float) -> Progress:
            return Progress(seconds, total.steps, games=total.games)

        heeding = partial(self._compiled.heeding, self._halt)
        _, stop = job.supervise(
            partial(heeding, lambda: self._struct), self._halt.set, report
        )  # set-up can be slow
        total.stop = stop or total.stop
        with ThreadPoolExecutor(threads) as pool:
            try:
                while total.stop is Stop.COMPLETE and (running or first < end):
                    while first < end and len(running) < 2 * threads:
                        count = min(size, end - first)
                        running.append(pool.submit(heeding, self._batch, first, count))
                        first += count
                    if stop := job.check(report):
                        total.stop = stop
                    elif wait([running[0]], REPORT_EVERY / 10).done:
                        batch = running.popleft().result()
                        total.add(batch)
                        pace = batch.games / max(batch.seconds, 1e-7)
                        size = max(min(int(pace * BATCH_SECONDS), 8 * size, BATCH_GAMES), 1)
            finally:
                self._halt.set()
        total.seconds = job.seconds
        return total

    def trail(self, steps: int | None) -> StatePath:
        compiled, game = self._compiled, self._games.start
        players, move_size, verbs = compiled.game.players, compiled.game.move_size, compiled.automaton.verbs
        if steps is not None:
            self._struct.c.max_steps = min(steps, self._struct.c.max_steps)
        desk = compiled.desk()
        length = self._play(desk, game, 1).c.steps
        choices = ffi.new("int32_t[]", length * players * move_size)
        self._play(desk, game, 1, Struct("RbRecord", choices=choices))
        moves = list(zip(*[iter(choices)] * move_size, strict=True))
        made = tuple(
            tuple(move[1 : 2 + len(verbs[move[1]].kinds)] for move in moves[at : at + players] if move[0])
            for at in range(0, len(moves), players)
        )
        return StatePath(self._plan.origin(game), made, compiled.slots(desk.c.state))

    def sample(self, every: int) -> Iterator[tuple[Sighting, Slots]]:
        compiled = self._compiled
        desk = compiled.desk()
        for game in self._games:
            length = self._play(desk, game, 1).c.steps
            if count := length // every:
                keys = ffi.new("uint64_t[]", count * compiled.layout.key_words)
                self._play(desk, game, 1, Struct("RbRecord", keys=keys, every=every))
                yield from (
                    (Sighting((at + 1) * every, game), compiled.stored(keys, at)) for at in range(count)
                )
            if length % every or not length:
                yield Sighting(length, game), compiled.slots(desk.c.state)

    def last_keys(self) -> list[bytes]:
        """Each game's last state, packed. It heeds `jobs.halting_when`."""
        compiled, games, size = self._compiled, self._games, 8 * self._compiled.layout.key_words
        keys = ffi.new("uint64_t[]", len(games) * size // 8)
        play = partial(self._play, compiled.desk(), games.start, len(games))
        work = partial(compiled.heeding, self._halt, play)
        side_by_side(work, [Struct("RbRecord", last_keys=keys)], 1, self._halt)
        packed = bytes(ffi.buffer(keys))
        return [packed[at : at + size] for at in range(0, len(packed), size)]

    def _play(self, desk: Struct, first: int, count: int, record: Struct | None = None) -> Struct:
        automaton = self._compiled.automaton
        tally = Struct(
            "RbTally",
            ends=ffi.new("RbSighting[]", [_NEVER] * (len(automaton.points) + len(automaton.sites))),
            seen=ffi.new("RbSeen[]", [(_NEVER, _NEVER, -1, -1)] * len(self._plan.watches)),
            scores=ffi.new("int64_t[]", count * self._scored),
            cut_off_games=ffi.new("int64_t[]", count),
            numbers=ffi.new("int64_t[]", count),
            readings=ffi.new("int64_t[]", count * len(self._plan.gauges)),
            misread=ffi.new("int32_t[]", [-1] * len(self._plan.gauges)),
            by_verb=ffi.new("int32_t[]", len(automaton.verbs)),
            **{
                name: ffi.new("int32_t[]", count) for name in ("points", "winners", "lengths", "step_lengths")
            },
        )
        self._unit.rb_playouts(
            desk.c, self._struct.c, first, count, tally.c, record.c if record else ffi.NULL
        )
        return tally

    def _batch(self, first: int, count: int) -> Tally:
        desk = self._compiled.desk()
        began = time.perf_counter()
        played = self._play(desk, first, count)
        c = played.c
        tally = Tally(stop=Stop.FOUND if c.found else Stop.COMPLETE, seconds=time.perf_counter() - began)
        for name in ("games", "cut_off", "broken", "steps", "moves", "decisions", "forced"):
            setattr(tally, name, getattr(c, name))
        tally.marks.update(self._compiled.take_marks(desk))
        tally.marks.update({site: marks * c.games for site, marks in self._start_marks.items()})
        tally.cut_off_games = ffi.unpack(c.cut_off_games, min(c.cut_off, CUT_OFF_KEPT))
        tally.all_cut_off = ffi.unpack(c.cut_off_games, c.cut_off) if self._plan.lists_games else []
        tally.misread = {which: site for which, site in enumerate(played["misread"]) if site >= 0}
        tally.watched = [
            Watched(_sighting(seen.found), _sighting(seen.failed), seen.site)
            for seen in c.seen[0 : len(self._plan.watches)]
        ]
        self._read_ends(played["ends"], tally)
        self._read_finished(c, tally)
        return tally

    def _read_ends(self, ends: Any, tally: Tally) -> None:
        points = self._compiled.automaton.points
        for at, end in enumerate(ends):
            if (sighting := _sighting(end)) is None:
                continue
            if at >= len(points):
                tally.faults[at - len(points)] = sighting
            elif points[at].rest is Rest.OVER:
                ending = points[at].ending
                tally.endings[ending] = min(sighting, tally.endings.get(ending, sighting))
            else:
                tally.dead_ends[at] = sighting

    def _read_finished(self, c: Any, tally: Tally) -> None:
        import numpy as np

        def column(pointer: Any) -> Any:
            return np.frombuffer(ffi.buffer(pointer, 4 * c.finished), np.int32)

        points = self._compiled.automaton.points
        for both, count in _counted(
            column(c.points).astype(np.int64) << limits.PLAYERS | column(c.winners)
        ).items():
            point, winners = divmod(both, 1 << limits.PLAYERS)
            tally.outcomes[points[point].ending, winners] += count
        tally.lengths = Counter(_counted(column(c.lengths)))
        tally.step_lengths = Counter(_counted(column(c.step_lengths)))
        scores = np.frombuffer(ffi.buffer(c.scores, 8 * c.finished * self._scored), np.int64)
        for seat in range(self._scored):
            for score, count in _counted(scores[seat :: self._scored]).items():
                tally.score_sums[seat] += score * count
                tally.score_squares[seat] += score * score * count
        gauges = len(self._plan.gauges)
        readings = np.frombuffer(ffi.buffer(c.readings, 8 * c.finished * gauges), np.int64)
        for winners in _counted(column(c.winners)) if gauges else ():
            for which, some in enumerate(readings.reshape(-1, gauges)[column(c.winners) == winners].T):
                tally.readings.update(
                    {(which, _reading(each), winners): n for each, n in _counted(some).items()}
                )
        if self._plan.lists_games:
            tally.played = [
                Played(
                    c.numbers[row],
                    points[c.points[row]].ending,
                    c.winners[row],
                    c.lengths[row],
                    tuple(ffi.unpack(c.scores + row * self._scored, self._scored)) if self._scored else (),
                    tuple(_reading(c.readings[row * gauges + which]) for which in range(gauges)),
                )
                for row in range(c.finished)
            ]
