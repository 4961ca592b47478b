"""What benchmarks share: a row of the table, and ways to time things."""

import subprocess
import time
from dataclasses import dataclass

REPEATS = 5


class Unavailable(Exception):
    """A benchmark cannot run here. The message says what is missing."""


@dataclass(frozen=True)
class Row:
    work: str
    ribbit: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None

    def cells(self):
        met = {True: "yes", False: "**no**", None: ""}[self.met]
        return self.work, self.ribbit, self.peer, self.ratio, self.target, met


def best(*jobs):
    """The least seconds that each job reports. They take turns, so that a busy spell hits them alike."""
    rounds = [[job() for job in jobs] for _ in range(REPEATS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def timed(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def output_of(*command, **settings):
    try:
        return subprocess.run(
            list(map(str, command)), check=True, capture_output=True, text=True, **settings
        ).stdout
    except FileNotFoundError:
        raise Unavailable(f"{command[0]} is not on the PATH") from None
