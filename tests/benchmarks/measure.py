"""What benchmarks share: a row of the table, and ways to time things."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import NamedTuple

REPEATS = 5
CPU_TIME = False  # whether `run_command` counts the time of all threads, and not the clock's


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


def best(*jobs, most=None):
    """The least seconds that each job reports. They take turns, so that a busy spell hits them alike."""
    rounds = [[job() for job in jobs] for _ in range(min(REPEATS, most or REPEATS))]
    return [min(times) for times in zip(*rounds, strict=True)]


def timed(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


class Ran(NamedTuple):
    seconds: float
    megabytes: float  # at the peak
    printed: str


def run_command(*command, status=0, **settings):
    """A whole command, from start to exit. With a `status` of None, any will do."""
    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, **settings
    ) as child:
        printed = child.stdout.read()
        _, code, usage = os.wait4(child.pid, 0)
    assert status in (None, os.waitstatus_to_exitcode(code)), printed
    taken = usage.ru_utime + usage.ru_stime if CPU_TIME else time.perf_counter() - began
    return Ran(taken, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, printed)


def seconds(taken):
    return f"{taken:.1f} s{' CPU' if CPU_TIME else ''}"


def output_of(*command, **settings):
    try:
        return subprocess.run(
            list(map(str, command)), check=True, capture_output=True, text=True, **settings
        ).stdout
    except FileNotFoundError:
        raise Unavailable(f"{command[0]} is not on the PATH") from None
