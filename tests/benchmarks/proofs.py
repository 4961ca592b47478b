"""What `ribbit check` proves, and how soon: the tables in docs/proofs.md.

python tests/benchmarks/proofs.py times            Frogger and King Frog, cold, warm and after an edit
python tests/benchmarks/proofs.py games [GAME...]  each bundled game and variant, or these
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil
from bench_engines import RIBBIT
from run import machine, table_line

from ribbit.source.library import bundled_games, bundled_variants

SAFETY = ("no-dead-end", "no-endless-loop", "no-breakdown", "clear-winner", "invariants.", "secrets-kept")
LONGEST = 150  # seconds, for a game that the usual check leaves unproved
EDITS = {
    "frogger": "replace: {define.rivals: players}\nretire: [no-own-bounce]",
    "king-frog": "replace: {phases.hopping.do.hop: advance my.frog by my.chosen.value + 1 free spaces}",
}


class Checked(NamedTuple):
    report: dict
    seconds: float
    megabytes: float  # of all its processes together, at the peak

    def named(self, verdict):
        checks = self.report["checks"]
        return [c["name"] for c in checks if c["name"].startswith(SAFETY) and c["verdict"] == verdict]

    @property
    def safety(self):
        if refuted := self.named("refuted"):
            return f"a fault: {', '.join(f'`{name}`' for name in refuted)}"
        unknown = self.named("unknown")
        return f"all but {', '.join(f'`{name}`' for name in unknown)}" if unknown else "all"

    def verdict(self, name):
        (check,) = [each for each in self.report["checks"] if each["name"] == name]
        return check["verdict"]


def check(cache, *arguments):
    command = [*RIBBIT, "check", *map(str, arguments), "--json"]
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as printed:
        settings = {
            "stdout": printed,
            "stderr": subprocess.DEVNULL,
            "env": os.environ | {"RIBBIT_CACHE": cache},
        }
        child = psutil.Popen(command, **settings)
        while child.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [child, *child.children(True)]))
            time.sleep(0.1)
        printed.seek(0)
        return Checked(json.load(printed), time.perf_counter() - began, peak / 1e6)


def times():
    yield "`ribbit check`", "safety checks proved", "time", "memory"
    yield ["---"] * 4
    for game, edit in EDITS.items():
        with tempfile.TemporaryDirectory() as cache:
            edited = Path(cache, "edited.yaml")
            edited.write_text(f"ribbit: 1\nvariant: edited\nof: {game}\n{edit}\n")
            for label, arguments in [
                (f"`{game}`, from an empty cache", [game]),
                ("again", [game]),
                ("after an edit to one rule, `--players 3`", [edited, "--players", 3]),
            ]:
                ran = check(cache, *arguments)
                yield label, ran.safety, f"{ran.seconds:.0f} s", f"{ran.megabytes:,.0f} MB"


def games(*names):
    yield "game", "players", "safety checks proved", "`can-finish`", "`always-ends`"
    yield ["---"] * 5
    every = [
        each for game in bundled_games() for each in (game, *(f"{game}/{v}" for v in bundled_variants(game)))
    ]
    for name in names or every:
        with tempfile.TemporaryDirectory() as cache:
            ran, note = check(cache, name), ""
            if name.startswith(tuple(EDITS)) and ran.named("unknown") and not ran.named("refuted"):
                ran, note = check(cache, name, "--timeout", LONGEST), f", with `--timeout {LONGEST}`"
        fewest, most = min(ran.report["players"]), max(ran.report["players"])
        players = f"{fewest} to {most}" if most > fewest else str(most)
        ends = map(ran.verdict, ("can-finish", "always-ends"))
        yield f"`{name}`", players, ran.safety + note, *ends


if __name__ == "__main__":
    table = {"times": times, "games": games}.get(next(iter(sys.argv[1:]), "")) or sys.exit(__doc__)
    print(machine(), end="\n\n")
    for row in table(*sys.argv[2:]):
        print(table_line(row), flush=True)
