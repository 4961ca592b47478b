import json
import os
import textwrap
import threading

import pytest

import ribbit
from checks.toys import DUEL, RACE

QUICK = ("--max-states", 5000, "--engine", "python")
HEAD = "ribbit: 1\nvariant: {}\nof: {}\n"
STUCK = "replace: {phases.turn.actions: [dash]}\n"


@pytest.fixture
def race(write):
    write(HEAD.format("stuck", "game.yaml") + STUCK, "stuck.yaml")
    return write(RACE)


def test_a_sound_game_gets_a_table_and_exit_0(cli, race):
    ran = cli("check", race, *QUICK)
    assert (ran.status, ran.err) == (0, "")
    assert ran.out.startswith("Race, 2 or 3 players\n")
    assert ["no-dead-end", "proved"] in [line.split()[:2] for line in ran.out.splitlines()]
    assert ran.out.endswith("No fault found, and the search was complete.\n")


def test_a_fault_is_told_as_a_story(cli, race):
    ran = cli("check", "stuck.yaml", *QUICK)
    assert ran.status == 1
    for part in (
        "fault[dead-end]: Seat 1 must move in `turn`, but has no legal move.",
        "`dash` is refused by `fit`",
        "With 2 players (and with 3), a shortest game that shows it, in 2 moves:\n    dash, dash\n",
        "Seat 2's runner moves from 0 to 2",
    ):
        assert part in ran.out


def test_json_follows_the_contract(cli, race):
    ran = cli("check", race, "--variant", "stuck.yaml", "--players", 3, "--json", *QUICK)
    data = json.loads(ran.out)
    checks = {check["name"]: check for check in data["checks"]}
    assert (ran.status, data["ok"], data["players"]) == (1, False, [3])
    assert {"no-dead-end", "can-finish", "always-ends"} <= checks.keys()
    assert {check["verdict"] for check in checks.values()} <= {"proved", "refuted", "unknown"}
    assert ribbit.Record.parse(checks["no-dead-end"]["record"]).replay().dead_end
    assert checks["flow"]["record"] is None


def test_saved_records_load_in_replay_and_as_a_start(cli, race, write):
    write(HEAD.format("far", "game.yaml") + "remove: [actions.dash.require.room]", "far.yaml")
    for _ in range(2):
        assert (
            cli("check", "far.yaml", "--players", 3, "--set", "length=4", "--out", "a/b", *QUICK).status == 1
        )
    assert os.listdir("a/b") == ["range.yaml"]
    assert cli("replay", "a/b/range.yaml").status == 0
    again = json.loads(cli("check", race, "--from", "a/b/range.yaml", "--json", *QUICK).out)
    (finding,) = next(check for check in again["checks"] if check["name"] == "no-breakdown")["findings"]
    assert finding["record"] == (race.parent / "a/b/range.yaml").read_text()
    assert finding["breaks_on"] == "dash"
    assert (
        "a shortest way on from the saved game" in cli("check", race, "--from", "a/b/range.yaml", *QUICK).out
    )


def test_no_file_is_ever_replaced(cli, race, write):
    mine = write("ribbit-record: 1", "dead-end.yaml")
    ran = cli("check", "stuck.yaml", "--out", ".", *QUICK)
    assert (ran.status, mine.read_text()) == (1, "ribbit-record: 1") and "dead-end-2.yaml" in ran.out
    assert cli("check", "stuck.yaml", "--out", mine, *QUICK).status == 2


def test_a_leak_shows_and_saves_both_games(cli, write):
    write(DUEL.replace("taunt: {}", "taunt: {require: {weak: my.next.hand has 1}}"))
    ran = cli("check", "game.yaml", "--out", "found", *QUICK)
    assert "the first game" in ran.out and "the second game:" in ran.out
    assert sorted(os.listdir("found")) == ["secret-in-moves-twin.yaml", "secret-in-moves.yaml"]


def test_an_example_of_a_fault_fails_until_the_rules_are_mended(cli, write):
    sound = RACE[: RACE.index("examples:")]
    broken = sound.replace("subtract 1 from", "add 1 to")
    out = cli("check", write(broken), "--example", *QUICK).out
    example = out[out.index("examples:\n  invariant:") :].split("\n\n")[0]
    for rules, verdict in ((broken, "refuted"), (sound, "proved")):
        checks = json.loads(cli("check", write(rules + example), "--json", *QUICK).out)["checks"]
        assert {check["name"]: check["verdict"] for check in checks}["examples"] == verdict


def test_a_spec_text_cannot_steer_the_terminal(cli, write):
    spec = RACE.replace("game: Race", 'game: "[red]Race\\e[2J"').replace("[walk, dash]", "[dash]")
    out = cli("check", write(spec), *QUICK).out
    assert "\x1b" not in out and out.startswith("[red]Race")


def test_static_and_unusable(cli, write):
    assert cli("check", write(DUEL), "--static").status == 0
    assert cli("check", write(DUEL), "--static", "--set", "held=3").status == 1
    ran = cli("check", write(DUEL.replace("my.table", "my.tabel")), "--static", "--json")
    assert (ran.status, json.loads(ran.out)["ok"]) == (2, False)


@pytest.mark.parametrize(
    "arguments",
    [
        ("--watch", "--json"),
        ("--all-variants", "--from", "x"),
        ("--players", 7),
        ("--timeout", "inf"),
        ("--from", "x"),
    ],
)
def test_bad_arguments_exit_2(cli, race, arguments):
    ran = cli("check", race, *arguments)
    assert ran.status == 2 and ran.err.startswith("error[")


def test_no_time_at_all_proves_nothing(cli, race):
    data = json.loads(cli("check", race, "--timeout", 0, "--json").out)
    assert {check["name"]: check["verdict"] for check in data["checks"]}["no-dead-end"] == "unknown"


def test_all_variants_finds_a_fault_that_only_a_combination_has(cli, race, write):
    changes = {
        "costly": "add: {actions.walk.require.fresh: my.energy > 0 or length == 5}",
        "long": "set: {length: 6}",
        "short": "set: {length: 4}\nexcludes: [costly]",
    }
    for name, text in changes.items():
        write(HEAD.format(name, "../game.yaml") + text, f"variants/{name}.yaml")
    ran = cli("check", race, "--all-variants", *QUICK)
    rows = {line[2:17].strip(): line[17:].strip() for line in ran.out.splitlines() if line.startswith("  ")}
    assert ran.status == 1 and len(rows) == 7
    assert rows["costly"].startswith("no fault") and rows["long"].startswith("no fault")
    assert rows["costly + long"].startswith("fault     dead-end in phases.turn")
    assert rows["costly + short"].startswith("skipped") and rows["long + short"].startswith("skipped")
    data = json.loads(cli("check", race, "--all-variants", "--combine", 1, "--json", *QUICK).out)
    assert data["ok"] and [row["variants"] for row in data["combinations"]] == [
        [],
        ["costly"],
        ["long"],
        ["short"],
    ]


def test_watch_checks_again_on_each_save_and_outlives_a_mistake(cli, race, write, monkeypatch):
    with_cards = textwrap.dedent(RACE) + "cards: {gem: {table: gems.csv}}\n"
    saves = [
        (lambda: write(RACE.replace("[walk, dash]", "[walk, dsah]")), "error[unknown-name]"),
        (lambda: write(with_cards), "error[missing-file]"),
        (lambda: write("Name,Worth\nruby,3\n", "gems.csv"), "No fault found"),
        (lambda: write("Name,Worth\nruby,2.5\n", "gems.csv"), "gems.csv, row 2, column B"),
        (lambda: write(RACE), "No fault found"),
        (lambda: write(HEAD.format("mine", "game.yaml") + STUCK, "mine.yaml"), "1 fault"),
    ]
    waiting, wait = [save for save, _ in saves], threading.Event.wait

    def save_and_wait(event, seconds=None):
        if seconds != 0.5:
            return wait(event, seconds)
        if not waiting:
            raise KeyboardInterrupt
        write("not part of the game", "notes.md")
        waiting.pop(0)()
        assert wait(event, 60)
        return True

    write(HEAD.format("mine", "game.yaml"), "mine.yaml")
    monkeypatch.setattr(threading.Event, "wait", save_and_wait)
    ran = cli("check", "mine.yaml", "--watch", *QUICK)
    *runs, _ = ran.out.split("Watching for changes")
    assert ran.status == 130
    for run, words in zip(runs, ["No fault found", *(words for _, words in saves)], strict=True):
        assert words in run
