"""Every spec, command and line of Python in the docs runs, and gives what the page shows."""

import doctest
import os
import subprocess
import sys
from pathlib import Path

import pytest

import ribbit
from docs.pages import PAGES, ROOT, blocks, commands, matches
from ribbit.engines.native.compilers import compilers
from ribbit.game.examples import run_examples

SHOWN_ONLY = {"sh", "text"}
# These search or play too much for the Python engine.
NEED_A_COMPILER = {
    "README",
    "house-rule",
    "bots",
    "checks",
    "compare",
    "graph",
    "index",
    "new-game",
    "odds",
    "simulate",
}


def run_command(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "COLUMNS": "80", "PYTHONUTF8": "1"}
    ran = subprocess.run(
        command.line,
        shell=True,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=280,
    )
    assert ran.returncode == command.status, f"$ {command.line}\n{ran.stdout}"
    assert matches(command.output, ran.stdout), f"$ {command.line}\n{ran.stdout}"


def run_spec(block, meant_to_fail):
    Path(block.title).parent.mkdir(parents=True, exist_ok=True)
    Path(block.title).write_text(block.text, encoding="utf-8")
    if block.text.startswith("ribbit-record:"):
        ribbit.Record.read(block.title).replay()
    elif "\npart:" not in block.text and not meant_to_fail:
        for example in run_examples(ribbit.load(block.title)):
            assert not example.problems, "\n".join(map(str, example.problems))


def run_python(block, names, page):
    if "openspiel" in block.text:
        pytest.importorskip("pyspiel", reason="the openspiel extra is not installed")
    test = doctest.DocTestParser().get_doctest(block.text, names, page.name, str(page), block.line)
    report = []
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(
        test, out=report.append, clear_globs=False
    )
    assert result.attempted and not result.failed, "".join(report)
    names.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_s_examples_run(page, tmp_path, monkeypatch):
    if page.stem in NEED_A_COMPILER and not compilers():
        pytest.skip("this page's examples need a C compiler")
    monkeypatch.chdir(tmp_path)
    found, names = list(blocks(page)), {"__name__": "__main__"}
    for index, block in enumerate(found):
        if block.language == "console":
            for command in commands(block):
                run_command(command, tmp_path)
        elif block.language == "pycon":
            run_python(block, names, page)
        elif block.language == "csv":
            Path(block.title).write_text(block.text, encoding="utf-8")
        elif block.language == "yaml":
            assert block.title, f"the YAML at line {block.line} needs a title"
            later = [
                each for block in found[index:] if block.language == "console" for each in commands(block)
            ]
            first_use = next((each for each in later if block.title in each.line), None)
            run_spec(block, meant_to_fail=first_use is not None and first_use.status in (1, 2))
        else:
            assert block.language in SHOWN_ONLY, f"nothing runs the block at line {block.line}"


@pytest.mark.parametrize(
    ("shown", "printed", "expected"),
    [
        ("a\nb\n", "a  \nb\n", True),
        ("a\n", "a\nb\n", False),
        ("", "a\n", False),
        ("a\n...\nd\n", "a\nb\nc\nd\n", True),
        ("a\n...\nd\n", "a\nd\n", True),
        ("a ... c\n...\n", "a b\n", False),
        ("...\nb\n...\na\n", "a\nb\n", False),
    ],
)
def test_shown_output_is_compared(shown, printed, expected):
    assert matches(shown, printed) is expected
