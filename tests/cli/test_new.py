import json
import shlex
import sys
from pathlib import Path

import pytest

import ribbit
from ribbit.authoring.scaffold import file_for


def test_a_new_game_passes_every_check(cli):
    assert "ribbit check my-race.yaml" in cli("new", "my-race").out
    assert ribbit.load("my-race.yaml").title == "My Race"
    ran = cli("check", "my-race.yaml", "--players", 2, "--json")
    assert ran.status == 0
    assert {check["verdict"] for check in json.loads(ran.out)["checks"]} == {"proved"}


def test_a_new_variant_passes_check(cli):
    assert json.loads(cli("new", "mine", "--of", "kuhn-poker", "--json").out) == {"out": "mine.yaml"}
    assert cli("check", "mine.yaml").status == 0


@pytest.mark.parametrize("of", [[], ["--of", "pig"]])
def test_no_file_is_overwritten(cli, write, of):
    mine = write("precious", "mine.yaml")
    ran = cli("new", "mine", *of)
    assert (ran.status, mine.read_text()) == (2, "precious")
    assert "already exists" in ran.err


@pytest.mark.parametrize(
    "name",
    [
        "My Rule",
        "rule.yml",
        "a/b/c",
        "règle",
        "2024",
        "v1.2",
        "top-3",
        "no",
        "a b #c" if sys.platform == "win32" else "a: b #c",
        "$of 'x'",
        "pig",
        "-x",
    ],
)
@pytest.mark.parametrize("of", [[], ["--of", "pig"]])
def test_any_name_gives_a_file_that_the_printed_command_finds(cli, name, of):
    ran = cli("new", *of, "--", name)
    assert ran.status == 0, ran.err
    typed = ran.out.splitlines()[-1].removeprefix("  ribbit play ")
    if sys.platform == "win32":  # as PowerShell reads it
        file = typed[1:-1].replace("''", "'") if typed[0] == "'" else typed.strip('"')
    else:
        (file,) = shlex.split(typed)
    assert Path(file).is_file()
    assert cli("rules", file).status == 0


@pytest.mark.parametrize("name", ["", ".", "..", "folder/", ".yaml", "a\nb", "\x1b[2J"])
def test_what_is_no_name_is_refused(cli, tmp_path, name):
    ran = cli("new", name)
    assert (ran.status, list(tmp_path.iterdir())) == (2, [])
    assert "\x1b" not in ran.err


def test_an_unknown_base_leaves_no_file(cli, tmp_path):
    ran = cli("new", "rules/mine", "--of", "king-forg")
    assert (ran.status, list(tmp_path.iterdir())) == (2, [])
    assert "king-frog" in ran.err


def test_a_folder_that_cannot_be_made_is_explained(cli, write):
    write("", "taken")
    ran = cli("new", "taken/mine")
    assert ran.status == 2
    assert "cannot be written" in ran.err


def test_variants_of_files_move_with_them(cli, tmp_path):
    cli("new", "my games/race")
    cli("new", "my games/variants/long", "--of", "my games/race.yaml")
    cli("new", "my games/long", "--of", "my games/variants/long.yaml")
    (tmp_path / "my games").rename(tmp_path / "moved")
    assert len(ribbit.load(tmp_path / "moved" / "long.yaml").variants) == 2


@pytest.mark.parametrize("name", ["rule: two", "why?", "Con", "games/nul.yml"])
def test_names_that_windows_cannot_hold_are_refused_there(monkeypatch, name):
    monkeypatch.setattr(sys, "platform", "win32")
    assert file_for("contest").name == "contest.yaml"
    with pytest.raises(ribbit.SpecError, match="Windows"):
        file_for(name)
