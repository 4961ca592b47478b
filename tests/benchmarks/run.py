"""Time Ribbit beside its peers, and print the table in docs/benchmarks.md.

python tests/benchmarks/run.py                 every benchmark
python tests/benchmarks/run.py spin storm      only these
python tests/benchmarks/run.py --write         and put the figures in the docs
python tests/benchmarks/run.py --five-cards --max-memory 16G --timeout 1800
"""

import argparse
import os
import platform
import re
import sys
from functools import partial
from pathlib import Path

import bench_engines
import bench_solving
import measure

from ribbit.cli.arguments import read_budget
from ribbit.errors import RibbitError

PAGE = Path(__file__).parents[2] / "docs" / "benchmarks.md"
BENCHMARKS = [*bench_engines.BENCHMARKS, *bench_solving.BENCHMARKS]
KNOWN = {each.__name__.replace("_", "-"): each for each in BENCHMARKS}
HEADINGS = ["work", "Ribbit", "peer", "ratio", "target", "met"]


def machine():
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    processor = named[1] if named else platform.machine()
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"Measured on {processor}, {os.cpu_count()} cores, {system}."


def table_line(cells):
    return f"| {' | '.join(cells)} |"


def write_row(page, row):
    """Replace the page's row for the same work, or else add one to the end of its table."""
    lines = page.read_text(encoding="utf-8").splitlines()
    at = lines.index(table_line(HEADINGS))
    while at < len(lines) and lines[at].startswith("|") and not lines[at].startswith(table_line([row.work])):
        at += 1
    replaced = at < len(lines) and lines[at].startswith("|")
    lines[at : at + replaced] = [table_line(row.cells())]
    lines = [machine() if line.startswith("Measured on ") else line for line in lines]
    page.write_text("\n".join(lines) + "\n", encoding="utf-8")


def read_command_line():
    """The benchmarks to run, by name, and the page to write."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    option = parser.add_argument
    option("names", nargs="*", help=", ".join(KNOWN))
    option("--repeats", type=int, default=measure.REPEATS, metavar="N", help="take the best of N short runs")
    option("--write", nargs="?", type=Path, const=PAGE, metavar="PAGE", help="update the table on this page")
    option(
        "--cpu-time", action="store_true", help="time `odds` and its peers by CPU, as a busy machine needs"
    )
    option("--five-cards", action="store_true", help="search three-player King Frog with all five cards")
    option("--max-memory", metavar="SIZE", help="for --five-cards; by default, most of what is free")
    option("--timeout", type=float, default=1800, metavar="SECONDS", help="for --five-cards; default 1800")
    asked = parser.parse_args()
    if unknown := [name for name in asked.names if name not in KNOWN]:
        parser.error(f"there is no benchmark called {unknown[0]}; choose from {', '.join(KNOWN)}")
    if asked.write and not asked.write.is_file():
        parser.error(f"there is no page at {asked.write}; put the names of benchmarks before --write")
    measure.REPEATS, measure.CPU_TIME = max(asked.repeats, 1), asked.cpu_time
    chosen = {name: KNOWN[name] for name in asked.names}
    if asked.five_cards:
        try:
            chosen["five-cards"] = partial(
                bench_engines.five_cards, read_budget(None, asked.max_memory, asked.timeout)
            )
        except RibbitError as error:
            parser.error(error.diagnostics[0].message)
    return chosen or KNOWN, asked.write


def main():
    benchmarks, page = read_command_line()
    print(machine(), "", table_line(HEADINGS), table_line(["---"] * len(HEADINGS)), sep="\n")
    for name, benchmark in benchmarks.items():
        try:
            for row in benchmark():
                print(table_line(row.cells()), flush=True)
                if page:
                    write_row(page, row)
        except measure.Unavailable as reason:
            print(f"{name} is skipped: {reason}", file=sys.stderr)


if __name__ == "__main__":
    main()
