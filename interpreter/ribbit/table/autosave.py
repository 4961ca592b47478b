"""Every game is kept, move by move, in the user's state folder.

An autosave is an ordinary record. Comments in it hold what a record does not: who the bots are, the seed,
and the choices of seats that are waiting for others. It lies in `playing`, under the id of its process,
and moves to `unfinished` or `finished` when that stops. If the process is killed, it is left behind.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path, PureWindowsPath

import platformdirs

from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.record import Record, move_line, write_whole
from ribbit.source.files import file_text

_FINISHED_KEPT = 50
_SEATING = "# table: "
_CHOSEN = re.compile("# chosen(?: by seat ([0-9]{1,3}))?: (.*)")
_CLOCK_SLACK = 2.0  # seconds by which a process's start and a file's time can disagree


@dataclass(frozen=True)
class Seating:
    game: str = ""
    seed: int | None = None
    bots: list[str] = field(default_factory=list)  # as `--bot` takes them
    secret: str = ""  # from which the keys of a browser's links are made


def state_folder() -> Path:
    return Path(os.environ.get("RIBBIT_STATE") or platformdirs.user_state_dir("ribbit"))


def file_stem(game: Game) -> str:
    """A name for a game's records that every system allows."""
    return re.sub(r"[^\w-]+", "-", PureWindowsPath(game.name).stem)[:60].strip("-") or "game"


class Autosave:
    def __init__(self, name: str) -> None:
        self._name = name
        self.path = state_folder() / "playing" / f"{os.getpid()}-{name}"

    @staticmethod
    def new(game: Game) -> Autosave:
        title = re.sub("[^a-z0-9]+", "-", game.title.lower())[:40].strip("-")
        return Autosave(f"{time.strftime('%Y%m%d-%H%M%S')}-{title}-{uuid.uuid4().hex[:6]}.yaml")

    @staticmethod
    def unfinished(game: str | None) -> Iterator[Autosave]:
        """Takes over each game that nobody is playing, the latest first; with `game`, those of that game."""
        for path in waiting_games():
            if game in (None, _seating(path).game):
                autosave = Autosave(
                    path.name.partition("-")[2] if path.parent.name == "playing" else path.name
                )
                try:
                    autosave.path.parent.mkdir(exist_ok=True)
                    os.utime(path)  # or it would look as if it had been left behind
                    path.rename(autosave.path)
                except OSError:  # another process was quicker
                    continue
                yield autosave

    @property
    def seating(self) -> Seating:
        return _seating(self.path)

    @property
    def chosen(self) -> list[tuple[int | None, str]]:
        """The choices made since the last move. Those without a seat are in seat order."""
        since = file_text(self.path).rpartition("\n  - ")[2].splitlines()
        found = filter(None, map(_CHOSEN.fullmatch, since))
        return [(int(each[1]) if each[1] else None, each[2]) for each in found]

    def write(self, record: Record, seating: Seating) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        text = str(record).removesuffix(" []\n").rstrip("\n")
        write_whole(self.path, f"{_SEATING}{json.dumps(asdict(seating))}\n{text}\n", overwrite=True)

    def add_move(self, move: str) -> None:
        self._append(move_line(move))

    def add_choice(self, move: Move) -> None:
        self._append(f"# chosen by seat {move.seat}: {move}\n")

    def close(self, finished: bool) -> Path | None:
        """Where it has been put, unless it could not be kept."""
        kept = self._move_to("finished" if finished else "unfinished")
        for old in _newest_first([*kept.parent.glob("*.yaml")])[_FINISHED_KEPT:] if kept and finished else ():
            with contextlib.suppress(OSError):
                old.unlink()
        return kept

    def set_aside(self) -> Path:
        """A damaged file goes where it is neither resumed nor cleared away."""
        return self._move_to("damaged") or self.path

    def _move_to(self, name: str) -> Path | None:
        folder = self.path.parent.with_name(name)
        try:
            folder.mkdir(exist_ok=True, mode=0o700)
            return self.path.replace(folder / self._name)
        except OSError:
            return None

    def _append(self, line: str) -> None:
        """One short write, which a kill cannot cut in two. A file that has gone is not begun afresh."""
        with os.fdopen(os.open(self.path, os.O_WRONLY | os.O_APPEND), "wb") as file:
            file.write(line.encode())


def waiting_games() -> list[Path]:
    folder = state_folder()
    left_behind = [path for path in folder.glob("playing/*.yaml") if not _in_use(path)]
    return _newest_first([*folder.glob("unfinished/*.yaml"), *left_behind])


def _changed(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0


def _newest_first(paths: list[Path]) -> list[Path]:
    return sorted(paths, key=_changed, reverse=True)


def _in_use(path: Path) -> bool:
    import psutil

    try:
        process = psutil.Process(int(path.name.partition("-")[0]))
        # A process that began after the file was last written has only been given the same id.
        is_owner = process.create_time() <= _changed(path) + _CLOCK_SLACK
        return is_owner and process.status() != psutil.STATUS_ZOMBIE
    except (psutil.Error, ValueError):
        return False


def _seating(path: Path) -> Seating:
    with (
        contextlib.suppress(OSError, ValueError, TypeError, KeyError),
        path.open(encoding="utf-8-sig") as file,
    ):
        saved = json.loads(file.readline().removeprefix(_SEATING))
        bots = [str(bot) for bot in saved["bots"]]
        return Seating(str(saved["game"]), int(saved["seed"]), bots, str(saved.get("secret", "")))
    return Seating()
