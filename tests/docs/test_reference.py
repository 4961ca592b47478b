"""The reference pages leave nothing out, and describe nothing that is not there."""

import ast
import inspect
import json
import re

import pytest
import yaml

import ribbit
from docs.pages import ROOT, blocks
from ribbit.resources import SPEC
from ribbit.source.spec import read_spec
from ribbit.syntax.fields import entries, scalars
from ribbit.syntax.parser import parse_leg
from ribbit.syntax.reading import read_rules

PAGES = ("language.md", "more-language.md", "secrets.md")
LANGUAGE = [block for page in PAGES for block in blocks(ROOT / "docs" / page) if block.language == "yaml"]
PYTHON = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


def test_the_language_page_uses_every_construct_of_the_grammar(tmp_path):
    used = set()
    for block in LANGUAGE:
        (tmp_path / block.title).write_text(block.text, encoding="utf-8")
        if "\npart:" not in block.text:
            rules = read_rules(read_spec(tmp_path / block.title, ()).root)
            legs = (
                leg for _, route in entries(rules.root, "routes") for leg in scalars(route.get("through"))
            )
            parts = [part for tree in (*rules.trees, *map(parse_leg, legs)) for part in tree.walk()]
            used |= {part.kind for part in parts}
            used |= {word for part in parts for word in re.split("[ :]", part.text)}
    grammar = (SPEC / "ribbit.lark").read_text(encoding="utf-8")
    assert set(re.findall(r"-> (\w+)", grammar)) | set(re.findall(r'"([a-z]+|[<>=!]=?)"', grammar)) <= used


def keys_of(node, under=""):
    if isinstance(node, dict):
        yield from node.get(under, ()) if under else node
        node = list(node.values())
    for inner in node if isinstance(node, list) else ():
        yield from keys_of(inner, under)


def test_the_language_page_uses_every_key_of_the_schema():
    definitions = json.loads((SPEC / "ribbit.schema.json").read_text(encoding="utf-8"))["definitions"]
    del definitions["variant"]
    pages = ("layouts.md", "measures.md")
    specs = [*LANGUAGE, *(block for page in pages for block in blocks(ROOT / "docs" / page))]
    used = keys_of([yaml.load(block.text, yaml.BaseLoader) for block in specs if block.language == "yaml"])
    assert set(keys_of(definitions, "properties")) <= {part for key in used for part in key.split(".")}


def test_the_errors_page_lists_every_code_and_no_other():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "interpreter").rglob("*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    raised = {
        node.args[0].value
        for node in nodes
        if isinstance(node, ast.Call)
        and ast.unparse(node.func) in ("spec_error", "Diagnostic", "self.complain")
        and isinstance(node.args[0], ast.Constant)
    }
    page = (ROOT / "docs" / "errors.md").read_text(encoding="utf-8")
    listed = set(re.findall("`(.+?)`", " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))))
    assert raised <= listed
    texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert {code for code in listed if not code.startswith("unreachable-")} <= texts


def test_every_public_name_is_documented():
    assert [name for name in ribbit.__all__ if not re.search(rf"`{name}[`(]", PYTHON)] == []


@pytest.fixture(scope="module")
def samples():
    game = ribbit.load("kuhn-poker")
    state = game.initial_state()
    diagnostic = ribbit.Diagnostic("code", "message")
    found = [game, state, state.view(), state.chances()[0][0], game.graph(), ribbit.Record(game)]
    found += [ribbit.Outcome((), "ending"), diagnostic, ribbit.RibbitError(diagnostic)]
    return {type(each).__name__: each for each in found}


@pytest.mark.parametrize(
    ("name", "rows"), re.findall(r"^\| `(\w+)` \| \|\n((?:\|.*\n)+)", PYTHON, re.MULTILINE)
)
def test_documented_members_exist_with_their_arguments(samples, name, rows):
    members = re.findall(r"`(\w+)(?:\((.*?)\))?`", " ".join(row.split("|")[1] for row in rows.splitlines()))
    assert members
    for member, arguments in members:
        found = getattr(ribbit if member == name else samples[name], member)
        if arguments:
            actual = [
                "*" * (each.kind is each.VAR_POSITIONAL)
                + each.name
                + ("" if each.default is each.empty else f"={each.default!r}")
                for each in inspect.signature(found).parameters.values()
            ]
            documented = [each for each in arguments.split(", ") if each != "*"]
            assert actual[: len(documented)] == documented
