"""The shape check, and the schema that drives it."""

import json
import re

import jsonschema
import pytest
import yaml

from ribbit import resources
from ribbit.source.reader import read_file, read_text
from ribbit.source.schema import NAME
from ribbit.source.shape import check_file
from source.specs import GAME, data, problems

SCHEMA = json.loads((resources.SPEC / "ribbit.schema.json").read_text(encoding="utf-8"))
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)


def checked(text):
    return check_file(read_text(text, "game.yaml"))[1]


def as_an_editor_reads(text):
    return json.loads(json.dumps(yaml.safe_load(text)))


def test_the_schema_is_valid_and_describes_every_key():
    jsonschema.Draft7Validator.check_schema(SCHEMA)

    def keys(schema):
        if isinstance(schema, dict):
            yield from schema.get("properties", {}).items()
            for inner in schema.values():
                yield from keys(inner)

    def described(schema):
        return (
            "description" in schema or "description" in SCHEMA["definitions"][schema["$ref"].split("/")[-1]]
        )

    found = list(keys(SCHEMA))
    assert len(found) > 100
    assert [key for key, schema in found if not described(schema)] == []


def test_names_are_those_of_the_grammar():
    grammar = (resources.SPEC / "ribbit.lark").read_text(encoding="utf-8")
    assert re.search(r"^NAME: /(.*)/$", grammar, re.MULTILINE)[1] == NAME.replace("?:", "")


@pytest.mark.parametrize(
    "path", sorted(resources.GAMES.rglob("*.yaml")), ids=lambda path: str(path.relative_to(resources.GAMES))
)
def test_bundled_files_pass_both_checks(path):
    VALIDATOR.validate(as_an_editor_reads(path.read_text(encoding="utf-8")))
    kind, body = check_file(read_file(path))
    assert kind == {"variants": "variant", "parts": "part"}.get(path.parent.name, "game")
    assert kind != "variant" or body.entries["variant"].text == path.stem


@pytest.mark.parametrize(
    ("old", "new", "code", "fix"),
    [
        ("players: 2", "player: 2", "unknown-key", "Did you mean 'players'?"),
        ("players: 2", "Players: 2", "unknown-key", "Did you mean 'players'?"),
        ("players: 2", "", "missing-key", "Add 'players:'"),
        ("players: 2", "players:", "missing-value", "after the colon"),
        ("each: player", "each: player, seen_by: ownr", "bad-value", "Did you mean 'owner'?"),
        ("range: 0..20", "start: 1", "missing-key", "Add 'range:'"),
        ("  steps: {each", "  my steps: {each", "bad-name", "one word"),
        ("[walk, rest]", "[walk rest]", "bad-name", "one word"),
        ("do: add n to my.steps", "do: [roll die]", "wrong-shape", "no dashes"),
        ("do: add n to my.steps", "do:\n      if near: roll die", "unquoted-colon", "put |"),
        ("fresh: near", "fresh: {that: near, else: {n}}", "wrong-shape", "quotes"),
        ("  length: {default: 9}", "  - length: {default: 9}", "wrong-shape", "no dashes"),
        ("  length: {default: 9}", "  length: 9", "wrong-shape", "length: {default: 9}"),
        ("  length: {default: 9}", "  length 9", "missing-colon", "length: ..."),
        ("ribbit: 1", "ribbit: 2\nnew_thing: 1", "newer-format", "Upgrade"),
        ("ribbit: 1", "ribbit: one", "bad-value", ""),
    ],
)
def test_the_loader_and_the_schema_refuse_the_same_slips(old, new, code, fix):
    text = GAME.replace(old, new)
    (found,) = problems(checked, text)
    assert found.code == code
    assert fix in found.fix
    assert not VALIDATOR.is_valid(as_an_editor_reads(text))


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("choose: n in 1..3", "choose: [n in f(1, 3)]", "split-by-comma"),
        ("fresh: near", "fresh: \u201cnear\u201d", "curly-quotes"),
        ("  near: {", "  far: {", "duplicate-key"),
        ("  start: {}", "  start-1: {}", "bad-name"),
        ("do: add n to my.steps", "do:\n      roll die\n      add n to my.steps", "joined-steps"),
        ("do: add n to my.steps", "do: >\n      roll die\n      add n to my.steps", "joined-steps"),
        (GAME, "", "not-a-spec"),
        (GAME, "Some prose.", "not-a-spec"),
    ],
)
def test_slips_that_a_schema_cannot_see(old, new, code):
    assert [found.code for found in problems(checked, GAME.replace(old, new))] == [code]


def test_every_problem_is_reported_at_once():
    text = GAME.replace("by:", "bye:").replace("range:", "rnage:").replace("each: player", "seen_by: one")
    assert [found.place.line for found in problems(checked, text)] == [7, 7, 23]


def test_lone_values_and_empty_ones_are_evened_out():
    text = GAME.replace("[walk, rest]", "walk").replace("start: {}", "start:").replace("[turn]", "turn")
    assert VALIDATOR.is_valid(as_an_editor_reads(text))
    game = data(checked(text))
    assert game["phases"]["start"] == {}
    assert game["phases"]["turn"]["actions"] == ["walk"]
    assert game["flow"] == ["start", {"repeat": ["turn"]}]
    assert game["options"]["length"]["default"] == "9"


def test_a_bracketed_list_is_an_expression_where_one_is_due():
    game = checked(GAME.replace("p.steps > length", "[f(x,  # why\n y) for x in z]"))
    rule = game.entries["define"].entries["far(p)"]
    assert " ".join(rule.text.split()) == "[f(x, y) for x in z]"
    place = rule.place_at(rule.text.index("for"))
    assert (place.line, place.column) == (10, 5)
