"""Rules that the project keeps about itself."""

import ast
import re
import tomllib

import pytest

from docs.pages import ROOT, blocks

PACKAGE = ROOT / "interpreter" / "ribbit"
# The pipeline. A module may import from its own package and from those before it.
ORDER = [
    *[
        "errors",
        "limits",
        "phrases",
        "resources",
        "seats",
        "source",
        "syntax",
        "typed",
        "reference",
        "resolver",
        "automaton",
        "compiler",
        "engines",
        "proofs",
        "game",
    ],
    *["checks", "solving", "bots", "simulation", "comparison"],
    *[
        "scene",
        "display",
        "exports",
        "authoring",
        "reports",
        "adapters",
        "table",
        "repl",
        "web",
        "workshop",
        "cli",
        "__main__",
        "__init__",
    ],
]


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "ribbit":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("ribbit."):
            yield node.module.split(".")[1]


@pytest.mark.parametrize(
    "name", sorted(path.stem for path in PACKAGE.iterdir() if path.name != "__pycache__")
)
def test_imports_run_one_way_along_the_pipeline(name):
    for path in [*PACKAGE.glob(f"{name}.py"), *PACKAGE.glob(f"{name}/**/*.py")]:
        assert set(imported_packages(path)) <= set(ORDER[: ORDER.index(name) + 1]), path


# Each is a way to take a seat for an index, or an index for a seat, without ribbit.seats.
MISCOUNTS = [
    r"\b(seat|seat_index|viewer|owner|player|order)(\[0\])? [-+] 1\b",
    r"range\(1, [\w.]*players \+ 1\)",
    r"for seat in (range|members|[\w.]*evaluator\.seats)\(",
    r"for seat, \w+ in enumerate\(",
    r"for seat_index in (all_seats\(|seats_in\(|[\w.]*to_move\b)",
    r"(<<|>>) seat\b",
    r"\bseat_at\([\w.]*\bseat\)|\bindex_of\([\w.]*seat_index\)",
]
ONLY_INDEXES = {"automaton", "compiler", "engines", "proofs"}


def miscounts(text):
    return [line.strip() for line in text.splitlines() if re.search("|".join(MISCOUNTS), line)]


def test_seats_and_their_indexes_are_converted_in_one_place():
    assert len(miscounts("moves(seat + 1)\nfor seat in range(2):\nwinners >> seat & 1\nindex_of(seat)")) == 3
    for path in PACKAGE.rglob("*.py"):
        package = path.relative_to(PACKAGE).parts[0]
        if package in ONLY_INDEXES:
            assert "seats" not in imported_packages(path), path
        elif package != "seats.py":
            assert miscounts(path.read_text(encoding="utf-8")) == [], path


def test_the_interpreter_knows_no_game():
    files = [path for path in PACKAGE.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    found = [
        line
        for path in files
        for line in path.read_text(encoding="utf-8").splitlines()
        if re.search("frog|lily|decktet|suit|crown", line, re.IGNORECASE)
    ]
    assert found, "the examples in --help should have been seen"
    assert [line for line in found if not re.match(r" +(.*\| )?ribbit ", line)] == []


def test_ci_runs_the_readme_s_test_command():
    lines = [line for block in blocks(ROOT / "README.md") for line in block.text.splitlines()]
    (command,) = [line for line in lines if "pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8").splitlines()


def test_every_package_that_users_install_has_a_floor():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [
        each for name, listed in project["optional-dependencies"].items() if name != "dev" for each in listed
    ]
    assert [
        each for each in project["dependencies"] + extras if not re.match(r"ribbit\[|[^;]*>=", each)
    ] == []
