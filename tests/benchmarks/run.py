"""Time Ribbit beside its peers, and print the table in docs/benchmarks.md.

    python tests/benchmarks/run.py                  all but the long benchmarks
    python tests/benchmarks/run.py spin pig         only these

Every bench_*.py in this folder may have BENCHMARKS and LONG_BENCHMARKS: lists of functions that take
nothing and yield measure.Row.
"""

import argparse
import importlib
import os
import platform
import re
import sys
from pathlib import Path

from measure import Unavailable


def gather(listing):
    modules = [
        importlib.import_module(path.stem) for path in sorted(Path(__file__).parent.glob("bench_*.py"))
    ]
    return {
        each.__name__.replace("_", "-"): each for module in modules for each in getattr(module, listing, [])
    }


def machine():
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    processor = named[1] if named else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    usual, long = gather("BENCHMARKS"), gather("LONG_BENCHMARKS")
    known = usual | long
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help=f"{', '.join(usual)}; and only if named: {', '.join(long)}")
    names = parser.parse_args().names or usual
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark called {unknown[0]}; choose from {', '.join(known)}")
    print(f"Measured on {machine()}.\n")
    print_row(["work", "Ribbit", "peer", "ratio", "target", "met"])
    print_row(["---"] * 6)
    for name in names:
        try:
            for row in known[name]():
                print_row(row.cells())
        except Unavailable as reason:
            print(f"{name} is skipped: {reason}", file=sys.stderr)


if __name__ == "__main__":
    main()
