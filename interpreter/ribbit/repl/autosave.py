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
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from ribbit.errors import Diagnostic, RecordError
from ribbit.game.game import Game
from ribbit.game.record import Record, move_line, write_whole
from ribbit.source.files import file_text

_FINISHED_KEPT = 50
_SETTING = "# table: "
_CHOSEN = "# chosen: "
_CLOCK_SLACK = 2.0  # seconds by which a process's start and a file's time can disagree


@dataclass(frozen=True)
class Setting:
    game: str = ""
    seed: int | None = None
    bots: list[str] = field(default_factory=list)  # as `--bot` takes them


def state_folder() -> Path:
    return Path(os.environ.get("RIBBIT_STATE") or platformdirs.user_state_dir("ribbit"))


class Autosave:
    def __init__(self, name: str) -> None:
        self._name = name
        self.path = state_folder() / "playing" / f"{os.getpid()}-{name}"

    @staticmethod
    def new(game: Game) -> Autosave:
        title = re.sub("[^a-z0-9]+", "-", game.title.lower())[:40].strip("-")
        return Autosave(f"{time.strftime('%Y%m%d-%H%M%S')}-{title}-{uuid.uuid4().hex[:6]}.yaml")

    @staticmethod
    def latest(game: str | None) -> Autosave:
        """Takes over the last unfinished game that nobody is playing; with `game`, the last of that game."""
        for path in waiting_games():
            if game in (None, _setting(path).game):
                autosave = Autosave(
                    path.name.partition("-")[2] if path.parent.name == "playing" else path.name
                )
                with contextlib.suppress(OSError):  # another process was quicker
                    autosave.path.parent.mkdir(exist_ok=True)
                    os.utime(path)  # or it would look as if it had been left behind
                    path.rename(autosave.path)
                    return autosave
        message = f"There is no unfinished game{f' of {game}' if game else ''} to resume."
        raise RecordError(
            Diagnostic("nothing-to-resume", message, None, "Start one with `ribbit play GAME`.")
        )

    @property
    def setting(self) -> Setting:
        return _setting(self.path)

    @property
    def chosen(self) -> list[str]:
        """The choices made since the last move, in seat order."""
        since = file_text(self.path).rpartition("\n  - ")[2].splitlines()
        return [line.removeprefix(_CHOSEN) for line in since if line.startswith(_CHOSEN)]

    def write(self, record: Record, setting: Setting) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        text = str(record).removesuffix(" []\n").rstrip("\n")
        write_whole(self.path, f"{_SETTING}{json.dumps(asdict(setting))}\n{text}\n", overwrite=True)

    def add_move(self, move: str) -> None:
        self._append(move_line(move))

    def add_choice(self, move: str) -> None:
        self._append(f"{_CHOSEN}{move}\n")

    def close(self, finished: bool) -> Path | None:
        """Where it has been put, unless it could not be kept."""
        folder = self.path.parent.with_name("finished" if finished else "unfinished")
        try:
            folder.mkdir(exist_ok=True, mode=0o700)
            kept = self.path.replace(folder / self._name)
        except OSError:
            return None
        for old in _newest_first(list(folder.glob("*.yaml")))[_FINISHED_KEPT:] if finished else ():
            with contextlib.suppress(OSError):
                old.unlink()
        return kept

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


def _setting(path: Path) -> Setting:
    with (
        contextlib.suppress(OSError, ValueError, TypeError, KeyError),
        path.open(encoding="utf-8-sig") as file,
    ):
        saved = json.loads(file.readline().removeprefix(_SETTING))
        return Setting(str(saved["game"]), int(saved["seed"]), [str(bot) for bot in saved["bots"]])
    return Setting()
