import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

import ribbit
from exports import hostile
from ribbit.authoring.scaffold import new_game, new_variant
from ribbit.game.examples import run_examples
from ribbit.source.library import bundled_games, bundled_variants

QUICK = ["king-frog/teams", "kuhn-poker", "snakes-and-ladders", "ur"]
EVERY = [*bundled_games(), *(f"{game}/{each}" for game in bundled_games() for each in bundled_variants(game))]
BASES = [pytest.param(base, marks=[] if base in QUICK else pytest.mark.slow) for base in EVERY]


def uncommented(draft):
    """With every suggestion taken up."""
    head, _, ideas = draft.partition("\n## ")
    return head + re.sub("^# ", "", f"\n## {ideas}", flags=re.MULTILINE)


@pytest.mark.parametrize("base", BASES)
def test_a_new_variant_changes_nothing_and_each_of_its_suggestions_works(base, tmp_path):
    path, usual = tmp_path / "mine.yaml", ribbit.load(base)
    draft = new_variant(path, base)
    assert f"\nof: {base}\n" in draft
    path.write_text(draft, encoding="utf-8")
    assert ribbit.load(path).fingerprint == usual.fingerprint
    path.write_text(uncommented(draft), encoding="utf-8")
    changed = ribbit.load(path)
    assert changed.fingerprint != usual.fingerprint
    assert changed.options == usual.options


def test_suggestions_work_on_a_base_with_awkward_rules(write, tmp_path):
    awkward = hostile.game("\x1b\n").replace(
        "winner: players", 'winner: "p in players # all: yes\\nwhere done"'
    )
    path = tmp_path / "mine.yaml"
    path.write_text(uncommented(new_variant(path, str(write(awkward)))), encoding="utf-8")
    assert ribbit.load(path).rules.endings["over"].winner.kind == "select"


@pytest.mark.parametrize("players", [2, 3])
def test_a_new_game_s_examples_hold(players, write):
    results = run_examples(ribbit.load(write(new_game(Path("game.yaml"))), players))
    assert results
    assert not any(example.problems for example in results)


@pytest.mark.parametrize("of", [[], ["--of", "king-frog"]])
def test_the_first_line_finds_the_schema_in_a_folder_that_was_sent_on(cli, tmp_path, of):
    cli("new", "mine/draft", *of)
    sent = (tmp_path / "mine").rename(tmp_path / "a friend's")
    text = (sent / "draft.yaml").read_text(encoding="utf-8")
    schema = sent / re.match(r"# yaml-language-server: \$schema=([\w.]+)\n", text)[1]
    jsonschema.validate(yaml.safe_load(uncommented(text) if of else text), json.loads(schema.read_bytes()))
    schema.unlink()
    assert cli("check", sent / "draft.yaml", "--static").status == 0


def test_only_ribbit_s_own_schema_is_brought_up_to_date(cli, tmp_path):
    cli("new", "a")
    copy = tmp_path / "ribbit.schema.json"
    current = json.loads(copy.read_bytes())
    for name, before, after in [("b", {"title": current["title"]}, current), ("c", ["mine"], ["mine"])]:
        copy.write_text(json.dumps(before))
        assert cli("new", name).status == 0
        assert json.loads(copy.read_bytes()) == after
