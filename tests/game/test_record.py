import contextlib
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ribbit
from repl.sitting import LADDER, random_passages
from ribbit import Record, RecordError
from ribbit.game.move import write_joint
from ribbit.game.record import Remark, read_under

FROZEN = Path(__file__).parents[1] / "repl" / "fixtures"
SHORT = (
    "ribbit-record: 1\ngame: king-frog\nplayers: 2\nmoves:\n  - place 1\n  - join back\n  - play 2 & play 5\n"
)
PIG = "ribbit-record: 1\ngame: pig\nplayers: 2\noptions:\n  goal: 9\nmoves:\n  - roll\n  - roll 4\n  - hold\n"
TALLER = "ribbit: 1\nvariant: taller\nof: game.yaml\nset: {top: 5}\n"


@pytest.mark.parametrize(
    ("name", "winners", "ending"),
    [("king-frog-v1.yaml", (2,), "last-left"), ("frogger-v1.yaml", (1,), "all-home")],
)
def test_records_of_version_1_still_open(name, winners, ending):
    """These files stand for games that people have saved. Never write them again."""
    outcome = Record.read(FROZEN / name).replay().outcome
    assert (outcome.winners, outcome.ending) == (winners, ending)


def test_a_record_holds_its_settings_and_what_chance_did(tmp_path):
    game = ribbit.load("frogger", 3, ["crocodiles"], {"frogs": 2})
    passages = random_passages(game, 0, 60)
    record = Record(game, tuple(write_joint(each.moves) for each in passages[1:]))
    record.save(tmp_path / "a b é.yml")
    read = Record.read(tmp_path / "a b é.yml")
    assert read == record and read.replay() == passages[-1].after and str(read) == str(record)
    assert f"rules: {game.fingerprint}\nmoves:\n  - deal " in str(record)


def test_a_save_never_replaces_a_file_unasked_and_leaves_no_litter(tmp_path):
    path, record = tmp_path / "game.yaml", Record.parse(SHORT)
    path.write_text("precious")
    with pytest.raises(RecordError, match="already exists"):
        record.save(path)
    assert path.read_text() == "precious"
    record.save(path, overwrite=True)
    assert Record.read(path) == record and os.listdir(tmp_path) == ["game.yaml"]
    with pytest.raises(RecordError, match="cannot be written"):
        record.save(tmp_path / "no" / "folder.yaml")


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "game.yaml").write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(RecordError, match="No space left"):
        Record.parse(SHORT).save(tmp_path / "game.yaml", overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_record_of_a_variant_file_opens_from_elsewhere_and_after_a_move(write, tmp_path, monkeypatch):
    write(LADDER, "home/game.yaml"), write(TALLER, "home/taller.yaml")
    monkeypatch.chdir(tmp_path / "home")
    Record(ribbit.load("taller.yaml"), ("up",) * 4).save("saved.yaml")
    monkeypatch.chdir(tmp_path)
    assert Record.read("home/saved.yaml").replay().evaluate("height") == 4
    shutil.move("home", "sent")
    assert Record.read("sent/saved.yaml").replay().evaluate("height") == 4
    shutil.move("sent/saved.yaml", "saved.yaml")
    with pytest.raises(RecordError, match=r"saved\.yaml:2:1: There is no game or file"):
        Record.read("saved.yaml")
    assert read_under(Path("saved.yaml"), "sent/taller.yaml", None, [], {}).replay().evaluate("height") == 4


def test_other_rules_are_named_with_the_first_move_that_no_longer_fits(write, tmp_path):
    Record(ribbit.load(write(LADDER)), ("wait", "up", "wait")).save(tmp_path / "saved.yaml")
    write(LADDER.replace("Climb one rung", "Go up"))
    assert not Record.read(tmp_path / "saved.yaml").rules
    write(LADDER.replace("wait: {require: {fresh: not tired}}", "wait: {require: {low: height == 0}}"))
    with pytest.raises(
        RecordError, match=r"saved.yaml:10:5: This game was saved under other rules. Move 3, `wait`"
    ):
        Record.read(tmp_path / "saved.yaml").replay()


@pytest.mark.parametrize(
    "data",
    [
        SHORT.encode("utf-8-sig"),
        SHORT.encode("utf-16"),
        SHORT.encode("utf-16-be"),
        SHORT.replace("\n", "\r\n").encode(),
        SHORT.replace("\n", " \t\n\n").encode(),
        SHORT.rstrip().encode(),
        f"# Zoë's game\n---\n{SHORT}".encode("cp1252"),
        SHORT.replace("place 1", "PLACE\u00a0 1").encode(),
        b"{moves: [place 1, 'join back', play 2&play 5], game: king-frog, ribbit-record: '1'}",
        b"<<: &head {ribbit-record: 1, game: king-frog}\nmoves:\n- place 1\n- join back\n- play 2 & play 5",
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    (tmp_path / "saved.yml").write_bytes(data)
    assert Record.read(tmp_path / "saved.yml").replay() == Record.parse(SHORT).replay()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "not a saved game"),
        ("ribbit: 1\ngame: Pig\n", "not a saved game"),
        (SHORT.replace("record: 1", "record: 2"), "Upgrade Ribbit"),
        (SHORT.replace("moves", "movs"), "Did you mean 'moves'?"),
        (SHORT[: SHORT.index("moves")], "cut short"),
        (SHORT.replace("players: 2", "players: two"), "no number of players"),
        (SHORT.replace("players: 2", "players: 9"), "9"),
        (SHORT.replace("  - ", "  "), "one to a line"),
        (SHORT.replace("- join back", "-"), "record:6:"),
        (SHORT.replace("- join back", "- join: back"), "not one of the `moves`"),
        (SHORT + "options: [top_card]\n", "`options` of this saved game"),
        (SHORT + "options: {top_crad: 3}\n", "top_card"),
    ],
)
def test_a_damaged_record_gets_a_message(text, said):
    with pytest.raises(RecordError) as raised:
        Record.parse(text)
    assert said in str(raised.value)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(PIG)), st.integers(0, 6), st.text("-:&[]{}#*!'\"\n\t 19a", max_size=4))
def test_no_edit_of_a_record_gives_anything_but_a_game_or_a_record_error(at, cut, text):
    with contextlib.suppress(RecordError):
        assert Record.parse(PIG[:at] + text + PIG[at + cut :]).replay().game.title == "Pig"


def test_remarks_are_kept_and_a_record_without_them_does_not_mention_them():
    plain = Record.parse(SHORT)
    remarks = (Remark(0, None, 'a: "b" \\ #c, é 🐸'), Remark(3, 2, "- no"))
    assert Record.parse(str(Record(plain.game, plain.moves, remarks=remarks))).remarks == remarks
    assert "remarks" not in str(plain)


@pytest.mark.parametrize("remark", ["words", "{after: soon, text: a}", "{after: 1}", "{after: [1], text: a}"])
def test_a_remark_that_cannot_be_read_is_refused(remark):
    with pytest.raises(RecordError) as error:
        Record.parse(f"{SHORT}remarks:\n  - {remark}\n")
    assert error.value.diagnostics[0].place.line == 9


def test_replay_tells_each_remark_after_its_move(cli, write):
    record = write(f"{SHORT}remarks:\n  - {{after: 1, seat: 2, text: Why there}}\n", "said.yaml")
    told = cli("replay", record).out
    assert told.index("place 1") < told.index("Seat 2 remarks: Why there") < told.index("join back")
    assert "Why there" not in cli("replay", record, "--seat", 1).out
