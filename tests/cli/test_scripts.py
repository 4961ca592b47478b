"""What a script that runs `ribbit` can count on."""

import io
import json
import os
import subprocess
import sys

import pytest

import ribbit

BREAKS = """
    ribbit: 1
    game: B
    players: 2
    counters:
      c: {range: 0..1}
    actions:
      up: {do: add 1 to c}
      more: {do: add 1 to c}
    phases:
      a: {by: players, actions: [up, more]}
      b: {do: finish with e}
    flow: [a, b]
    endings:
      e: {winner: player(1)}
"""
RUNS_OUT = BREAKS.replace("0..1", "0..2").replace("do: finish with e", "do: set c to 0")
RUNS_OUT = RUNS_OUT.replace("e: {winner", "e: {when: c == 1 and phase == b, winner")
PYTHON = ("--engine", "python")


def started(*arguments, env=None, **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | settings
    return subprocess.run(
        [sys.executable, "-m", "ribbit", *arguments], env=os.environ | (env or {}), **settings
    )


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("simulate kuhn-poker --games 0", "bad-argument", "--games"),
        ("odds kuhn-poker --players two", "bad-argument", "--players"),
        ("check kuhn-poker --timeout nan", "bad-argument", "timeout"),
        ("odds kuhn-poker --nonsense", "bad-argument", "--nonsense"),
        ("nonsense", "bad-argument", "nonsense"),
        ("compare pig --sweep players=2..3 --sweep players=3..4", "bad-argument", "only once"),
        ("check pig --combine 1", "bad-argument", "--all-variants"),
        ("check pig --static --engine fast", "unknown-engine", "fast"),
        ("check saved.yaml", "not-a-game", "play --load"),
        ("check .", "not-a-game", "folder"),
        ("check king-frog --set pond=[", "unclosed-bracket", "End it with ]"),
        ("check king-frog --set pond=[{a:b},", "unclosed-bracket", "End it with ]"),
    ],
)
def test_a_mistake_is_one_json_object(cli, line, code, words):
    ribbit.Record(ribbit.load("kuhn-poker")).save("saved.yaml")
    ran = cli(*line.split(), "--json")
    data = json.loads(ran.out)
    (error,) = data["errors"]
    assert (ran.status, data["ok"], error["code"]) == (2, False, code)
    assert words in error["message"] + error["fix"]


@pytest.mark.parametrize("line", ["check", "odds", "play", "compare --sweep players=2..3"])
def test_ctrl_c_is_one_json_object(cli, monkeypatch, line):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("ribbit.game.game.compile_rules", interrupt)
    ran = cli(*line.split(), "king-frog", "--json")
    assert (ran.status, json.loads(ran.out)["errors"][0]["code"]) == (130, "interrupted")


def test_a_breakdown_leaves_reach_undecided_and_shows_in_the_graph(cli, write):
    ran = cli("reach", write(BREAKS), "--ending", "e", "--json", *PYTHON)
    assert (ran.status, json.loads(ran.out)["verdict"]) == (3, "unknown")
    data = json.loads(cli("graph", "game.yaml", "--json", *PYTHON).out)
    assert data["breakdowns"] > 0 == data["dead_ends"]


@pytest.mark.parametrize(
    ("spec", "code", "words"), [(BREAKS, "range", "become 2"), (RUNS_OUT, "dead-end", "")]
)
@pytest.mark.parametrize(
    "line",
    ["odds", "simulate --games 20", "simulate --games 2 --bot search:5 --threads 1", "play --bot random"],
)
def test_faults_are_alike_in_every_command(cli, write, monkeypatch, line, spec, code, words):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    ran = cli(*line.split(), write(spec), "--json", *PYTHON)
    faults = json.loads(ran.out)["faults"]
    assert ran.status == 1
    assert {fault["code"] for fault in faults} == {code}
    assert all(words in fault["message"] and fault["line"] for fault in faults)


def test_play_shows_values_while_nothing_is_hidden(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    ran = cli("play", "king-frog", "--set", "pond=[wild]", "--bot", "random", "--seed", 1)
    assert "Space 1 has no room" in ran.out


def test_a_static_check_lists_what_it_did_not_search(cli):
    checks = json.loads(cli("check", "kuhn-poker", "--static", "--json").out)["checks"]
    unknown = {check["name"] for check in checks if check["verdict"] == "unknown"}
    assert unknown >= {"no-dead-end", "can-finish", "always-ends"}


def test_a_width_of_nothing(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "0")
    assert "kuhn-poker" in cli("games").out


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no device that is always full")
def test_a_failed_write_is_one_line():
    with open("/dev/full", "w") as full:
        ran = started("games", "--json", stdout=full)
    assert ran.returncode == 2
    assert ran.stderr.startswith("error[cannot-write]") and ran.stderr.count("\n") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="there a pipe is UTF-8 in any locale")
def test_an_ascii_locale_in_a_folder_with_an_accent(write):
    folder = write(BREAKS, "gämes/game.yaml").parent
    there = {"cwd": folder, "env": {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}}
    started("reach", "game.yaml", "c == 1", "--out", "../saved.yaml", *PYTHON, **there)
    assert "gämes" in (folder.parent / "saved.yaml").read_text(encoding="utf-8")
    assert started("replay", "../saved.yaml", **there).returncode == 0
    sampled = "compare king-frog --sweep top_card=2..3 --max-states 0 --games 20"
    out = started(*sampled.split(), *PYTHON, **there).stdout
    assert "+/-" in out and "?" not in out


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("reach kuhn-poker --ending fold --out game.yaml", "game.yaml"),
        ("check pig --players 2 --set goal=4 --max-states 5000 --out found", "found/loop.yaml"),
        ("odds kuhn-poker --report page.html", "page.html"),
    ],
)
def test_a_file_is_written_although_the_reader_has_gone(tmp_path, line, written):
    reading, writing = os.pipe()
    os.close(reading)
    ran = started(*line.split(), *PYTHON, stdout=writing, cwd=tmp_path)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (141, "")
    assert (tmp_path / written).stat().st_size
