"""Drives runtime/search.c: worker threads expand batches of states, and the caller commits them in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ribbit import limits
from ribbit.automaton.machine import Slots
from ribbit.engines.interface import Budget, Progress, Stop, Watch
from ribbit.engines.jobs import memory_limit
from ribbit.engines.native.build import RUNTIME, ffi
from ribbit.engines.native.compiled import CompiledGame, Halt, Struct

BATCH_WORDS = (
    65_536  # of successors' keys in a batch: enough to hide Python's share, and within a core's cache
)
BATCH_SECONDS = 0.01
_UNLIMITED = 2**63 - 1
_STOPS = (
    None,
    Stop.FOUND,
    Stop.STATES,
    Stop.DEPTH,
    Stop.MEMORY,
    Stop.WIDTH,
    Stop.TIME,
)  # by the runtime's codes


def _unset(count: int) -> Any:
    return ffi.new("int32_t[]", [-1] * count)


def _limit(limit: int | None) -> int:
    return _UNLIMITED if limit is None else min(int(limit), _UNLIMITED)


class _Batch:
    def __init__(self, compiled: CompiledGame, unit: Any) -> None:
        self._desk = compiled.desk()
        self.c = ffi.gc(ffi.new("RbBatch *", {"desk": self._desk.c}), unit.rb_batch_free)


class Frontier:
    """The states that one search has found. `c` is its RbSearch, whose memory lasts as long as `c` does."""

    def __init__(self, compiled: CompiledGame, budget: Budget, watches: Sequence[Watch], edges: bool) -> None:
        (self.unit,) = compiled.load(RUNTIME / "search.c", routines=[watch.routine for watch in watches])
        self._compiled = compiled
        self._desk = compiled.desk()
        self.halt = Halt()
        layout = compiled.layout
        self._struct = Struct(
            "RbSearch",
            desk=self._desk.c,
            max_states=_limit(budget.max_states),
            max_depth=_limit(budget.max_depth),
            max_memory=_limit(memory_limit(budget)),
            max_width=limits.JOINT_MOVES,
            halt=self.halt.flag,
            keeps_edges=edges,
            watch_count=len(watches),
            watches=compiled.watches(watches),
            watched=ffi.new("RbWatched[]", [(-1, -1, -1)] * len(watches)),
            first_at=_unset(layout.point_values),
            first_without_move=_unset(len(compiled.automaton.points)),
            first_unlisted=_unset(layout.site_count),
            first_marking=_unset(layout.site_count),
        )
        self.c = ffi.gc(self._struct.c, self.unit.rb_search_free)
        self._enough = max(BATCH_WORDS // (layout.key_words + 1), 1)  # transitions in a batch
        self._batch_size = 1  # states in a batch, as the last one suggests
        self._loaded = 0
        self._idle: list[_Batch] = []

    def add_start(self, state: Slots) -> bool:
        """Whether it is new."""
        before = self.c.states
        if _STOPS[self.unit.rb_search_start(self.c, self._compiled.key(state))] is Stop.MEMORY:
            raise MemoryError
        return bool(self.c.states > before)

    @property
    def memory(self) -> int:
        return int(self.unit.rb_search_memory(self.c))

    def search(self, threads: int) -> Stop:
        """TIME stands for any reason why it was halted."""
        stop = Stop.FOUND if self.c.found else None
        running: deque[tuple[_Batch, Future[int]]] = deque()
        ahead = 2 * threads if threads > 1 else 0
        with ThreadPoolExecutor(threads) as pool:
            while not stop and not self.halt and self.c.expanded < self.c.states:
                # A frontier of less than a batch is not worth handing over.
                while len(running) < ahead and self.c.states - self._loaded > self._batch_size:
                    running.append(
                        (
                            batch := self._load(),
                            pool.submit(self._compiled.heeding, self.halt, self._expand, batch),
                        )
                    )
                if running:
                    batch, expansion = running.popleft()
                    stop = self._commit(batch, expansion.result())
                else:
                    batch = self._load()
                    stop = self._commit(batch, self._expand(batch))
            stop = stop or (Stop.TIME if self.halt else Stop.COMPLETE)
            self.halt.set()
            pool.shutdown(cancel_futures=True)
        self._idle.clear()
        return stop

    def progress(self, seconds: float) -> Progress:
        return Progress(
            seconds, self.c.transitions, self.c.states, self.c.expanded, self.c.depth, self.memory
        )

    def _load(self) -> _Batch:
        batch = self._idle.pop() if self._idle else _Batch(self._compiled, self.unit)
        count = min(self._batch_size, self.c.states - self._loaded)
        self.unit.rb_batch_load(batch.c, self.c, self._loaded, count)
        self._loaded += count
        return batch

    def _expand(self, batch: _Batch) -> int:
        return int(self.unit.rb_batch_expand(batch.c, 4 * self._enough))

    def _commit(self, batch: _Batch, code: int) -> Stop | None:
        """Store what a batch has found, and finish it here if it stopped early."""
        c = batch.c
        while not (stop := _STOPS[code or self.unit.rb_search_commit(self.c, c)]):
            growth = min(self._enough / (c.transitions + 1), BATCH_SECONDS / max(c.seconds, 1e-7))
            self._batch_size = max(min(int((c.end - c.begin) * growth), self._enough), 1)
            if c.end == c.count:
                break
            code = self._expand(batch)
        self._idle.append(batch)
        return stop
