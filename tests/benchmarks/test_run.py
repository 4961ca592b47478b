"""The benchmark runs, and its peers count what Ribbit counts. No test here looks at a time."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engines.agreement import needs_compiler

RUN = Path(__file__).with_name("run.py")
PAGE = RUN.parents[2] / "docs" / "benchmarks.md"


def run(*arguments):
    return subprocess.run([sys.executable, RUN, *arguments], capture_output=True, text=True)


def rows(text):
    return {line.split(" | ")[0]: line for line in text.splitlines() if line.startswith("| ")}


@needs_compiler
def test_the_long_search_keeps_to_its_budget_and_changes_only_its_own_row(tmp_path):
    page = Path(shutil.copy(PAGE, tmp_path))
    before = rows(page.read_text())
    done = run("--five-cards", "--max-memory", "2M", "--write", page)
    work = "| King Frog, 3 players, five cards"
    assert "stopped by max-memory" in rows(done.stdout)[work], done.stderr
    assert rows(page.read_text()) == {**before, work: rows(done.stdout)[work]}
    assert done.stdout.splitlines()[0] in page.read_text().splitlines()  # the machine


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("spin") and shutil.which("cc")), reason="it needs spin and cc")
def test_the_short_benchmarks_give_rows_that_the_docs_have():
    names = ["spin", "cold-cache", "too-large", "openspiel", "king-frog-games", "frogger", "prompt"]
    done = run(*names, "--repeats", "1")
    assert done.returncode == 0, done.stderr
    assert len(rows(done.stdout)) > len(names)
    assert set(rows(done.stdout)) <= set(rows(PAGE.read_text()))
