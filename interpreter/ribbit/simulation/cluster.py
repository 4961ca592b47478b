"""Workers on a Dask cluster. They are sent the merged spec as text, so they need none of the user's files."""

from __future__ import annotations

import json
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.metadata import version
from typing import Any

from ribbit.bots import Bot, NamedBot, make_bot
from ribbit.engines.choose import AutomaticEngine
from ribbit.engines.interface import Tally
from ribbit.errors import SpecError, install, spec_error
from ribbit.game.game import Game
from ribbit.simulation.batches import Workers
from ribbit.simulation.series import Series
from ribbit.source.nodes import Mapping
from ribbit.source.reader import read_text
from ribbit.source.spec import Spec
from ribbit.source.writer import write_spec
from ribbit.syntax.reading import read_rules

PATIENCE = 15.0  # seconds, for the scheduler to answer and for a first worker to join
_BATCH_SECONDS = 1.0
_KEPT = 4  # games and bots on a worker


@dataclass(frozen=True)
class Parcel:
    """A Series in a form that can travel."""

    spec: str
    players: int
    options: str  # JSON
    bots: tuple[str | Bot, ...]
    seed: int
    max_moves: int
    engine: str | None

    @staticmethod
    def of(series: Series) -> Parcel:
        game = series.game
        bots = tuple(
            ready.name if isinstance(bot, NamedBot) else bot
            for bot, ready in zip(series.bots, series.ready, strict=True)
        )
        spec, options = write_spec(game.spec.root), json.dumps(dict(game.options))
        return Parcel(spec, game.players, options, bots, series.seed, series.max_moves, series.engine)

    def play(self, games: range) -> Tally:
        game = _game(self.spec, self.players, self.options)
        if isinstance(engine := game.engine(self.engine), AutomaticEngine):
            engine.native()  # a job that is worth a cluster is worth a compiler
        bots = tuple(_bot(bot, game, self.engine) if isinstance(bot, str) else bot for bot in self.bots)
        return Series(game, bots, self.seed, self.max_moves, self.engine).play(games)


@lru_cache(_KEPT)
def _game(spec: str, players: int, options: str) -> Game:
    root = read_text(spec, "merged spec")
    assert isinstance(root, Mapping)
    return Game(Spec(root, "", (), (), ()), read_rules(root), players, json.loads(options))


_bot = lru_cache(_KEPT)(make_bot)


@contextmanager
def cluster_workers(series: Series, address: str) -> Iterator[Workers]:
    parcel = Parcel.of(series)
    with _connect(address) as client:
        from distributed import KilledWorker

        try:
            threads = _ready_workers(client, parcel)
            submit = partial(client.get_executor(pure=False).submit, parcel.play)
            yield Workers(sum(threads.values()), submit, _BATCH_SECONDS)
        except (KilledWorker, CancelledError) as error:
            fix = "The logs of its scheduler and workers should say why."
            raise _trouble(
                f"The cluster gave up on a batch of games ({type(error).__name__}).", fix
            ) from None


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise spec_error("missing-extra", "A cluster needs Dask.", None, install("cluster")) from None
    fix = "Give the address that `dask scheduler` printed, like tcp://HOST:8786."
    if not address.strip():  # Dask would start a cluster of its own
        raise _trouble("The cluster's address is empty.", fix)
    connect: Any = Client
    try:
        return connect(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise _trouble(f"No Dask scheduler answers at `{address}`: {error}.", fix) from None


def _ready_workers(client: Any, parcel: Parcel) -> dict[str, int]:
    """Each worker's number of threads, once it has compiled and solved what it needs."""
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise _trouble("The cluster has no workers.", "Start some with `dask worker ADDRESS`.") from None
    ours = version("ribbit")
    for worker, theirs in client.run(version, "ribbit", on_error="return").items():
        if theirs != ours:
            has = f"Ribbit {theirs}" if isinstance(theirs, str) else "no Ribbit"
            raise _trouble(f"The worker at {worker} has {has}.", f"Install Ribbit {ours} there.")
    threads: dict[str, int] = client.nthreads()
    client.gather(
        [
            client.submit(parcel.play, range(0), workers=[worker], allow_other_workers=True, pure=False)
            for worker in threads
        ]
    )
    return threads


def _trouble(message: str, fix: str) -> SpecError:
    return spec_error("no-cluster", message, None, fix)
