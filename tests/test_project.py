"""Rules that the project keeps about itself."""

import ast
import re
import tomllib
from collections import Counter
from functools import cache
from itertools import islice

import networkx as nx

from docs.pages import ROOT, blocks

PACKAGE = ROOT / "interpreter" / "ribbit"
# The pipeline. A module may import from its own package and from those before it.
ORDER = [
    *["errors", "limits", "phrases", "resources", "seats"],
    *["source", "syntax", "typed", "reference", "resolver", "automaton", "compiler", "engines", "proofs"],
    *["game", "checks", "solving", "bots", "simulation", "comparison"],
    *["scene", "display", "exports", "authoring", "reports", "adapters"],
    *["table", "repl", "web", "workshop", "cli", "__main__", "__init__"],
]
# The API's classes name one another in their signatures, as a state has its `game`. At run time, they do not.
MUTUAL = {"ribbit.game.game", "ribbit.game.graph", "ribbit.game.state", "ribbit.game.view"}
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imported(node, for_types=False):
    """Each module of the package that is imported at any depth, and whether only for a type checker."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, for_types) for alias in node.names if alias.name in MODULES)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        for alias in node.names if node.module in MODULES else ():
            inner = f"{node.module}.{alias.name}"
            yield inner if inner in MODULES else node.module, for_types
    checking = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from imported(child, for_types or (checking and child in node.body))


@cache
def imports():
    return [
        (name, *each)
        for name, path in MODULES.items()
        for each in imported(ast.parse(path.read_text(encoding="utf-8")))
    ]


def package_of(module):
    return [*module.split("."), "__init__"][1]


def test_every_form_of_import_is_seen():
    text = (
        "import os, ribbit.errors\n"
        "if TYPE_CHECKING:\n  from ribbit.game import state\nelse:\n  from ribbit import load\n"
        "def later():\n  from ribbit.limits import PLAYERS"
    )
    assert dict(imported(ast.parse(text))) == {
        "ribbit.errors": False,
        "ribbit.game.state": True,
        "ribbit": False,
        "ribbit.limits": False,
    }


def test_imports_run_one_way_along_the_pipeline():
    assert set(map(package_of, MODULES)) == set(ORDER)
    stage = {module: ORDER.index(package_of(module)) for module in MODULES}
    assert [(name, other) for name, other, _ in imports() if stage[other] > stage[name]] == []


def test_imports_run_one_way_inside_a_package():
    graph = nx.DiGraph(
        (name, other) for name, other, for_types in imports() if not (for_types and {name, other} <= MUTUAL)
    )
    assert list(islice(nx.simple_cycles(graph), 3)) == []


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
    assert not ONLY_INDEXES & {package_of(name) for name, other, _ in imports() if other == "ribbit.seats"}
    for name, path in MODULES.items():
        if package_of(name) not in {*ONLY_INDEXES, "seats"}:
            assert miscounts(path.read_text(encoding="utf-8")) == [], path


# Each is one thing at several stages of the pipeline, such as a card in the typed rules and in the scene.
AT_SEVERAL_STAGES = {
    *["Action", "Card", "Choice", "Condition", "Die", "Ending", "Event", "If", "Measure", "Offer", "Pause"],
    *["Phase", "Piece", "Pieces", "Rule", "Scope", "Sentence", "Zone"],
}


def test_no_two_classes_share_a_name_and_mean_different_things():
    texts = (path.read_text(encoding="utf-8") for path in MODULES.values())
    classes = Counter(name for text in texts for name in re.findall(r"^class ([A-Z]\w*)", text, re.MULTILINE))
    assert {name for name, times in classes.items() if times > 1} == AT_SEVERAL_STAGES


def test_the_architecture_page_names_what_is_there():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([\w./]+(?:/|\.(?:py|md|txt|lark|json)))`", page)
    assert len(paths) > 20
    folders = ROOT, PACKAGE
    assert [each for each in paths if not any((folder / each).exists() for folder in folders)] == []
    rows = re.findall(r"^\| (`.*?) \|", page.split("\n## ")[0], re.MULTILINE)
    assert re.findall(r"\w+", " ".join(rows)) == [name for name in ORDER if not name.startswith("_")]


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
