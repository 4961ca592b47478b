import io
import json

import ribbit
from repl.sitting import LADDER
from ribbit import Record
from ribbit.game.examples import run_examples


class Editing(io.StringIO):
    """Input during which the spec is edited, just before `reload`."""

    def __init__(self, lines, edit):
        super().__init__("\n".join(lines))
        self.edit = edit

    def readline(self, size=-1):
        line = super().readline(size)
        if line.startswith("reload"):
            self.edit()
        return line


def test_every_secret_is_seen_and_an_expression_is_worked_out(play):
    ran = play(
        ["eval count(my.hand) + 1", "eval my.stake > 1", "eval my.hnad", "eval"], "kuhn-poker", "--debug"
    )
    assert all(name in ran.out for name in ("Jack", "Queen", "King"))
    assert "\n2\n" in ran.out and "false, as `my.stake > 1` is false: my.stake is 1" in ran.out
    assert "Did you mean 'hand'?" in ran.out and "Something must follow" in ran.out


def test_chance_can_be_chosen_from_the_first_deal_on(play):
    ran = play(["chance", "undo all", "deal K", "deal K", "j", "bet"], "kuhn-poker", "--debug", "--json")
    assert Record.parse(json.loads(ran.out)["record"]).moves == ("deal K", "deal J", "bet")
    assert "deal J (1/3)" in ran.err and "They are: deal J, deal Q." in ran.err


def test_the_trace_names_rules_and_branches(play):
    ran = play(["place 1", "trace", "join back"], "king-frog", "--debug")
    assert (
        "[actions.place" not in ran.out and "[actions.join, line" in ran.out and "[phases.planning" in ran.out
    )


def test_reach_looks_from_here_and_redo_goes_there(play, write):
    lines = ["up", "reach saved", "redo", "undo", "up", "reach height == 0"]
    ran = play(lines, write(LADDER), "--debug", "--engine", "python")
    assert "reachable: It can happen in 1 more move" in ran.out and "Game over" in ran.out
    assert "unknown: " in ran.out and "a breakdown hides" in " ".join(ran.out.split())


def test_the_example_passes_when_pasted_into_the_spec(play, write):
    ran = play(["up", "save", "example climb"], write(LADDER), "--debug", "--set", "top=4")
    example = ran.out[ran.out.index("examples:") : ran.out.index("The record is in")]
    path = write(LADDER)
    path.write_text(path.read_text() + example)
    assert [(each.name, each.problems) for each in run_examples(ribbit.load(path))] == [("climb", ())]
    assert "ending: saved" in example and "top: 4" in example


def test_reload_replays_to_the_same_point_or_to_the_first_misfit(play, cli, write, monkeypatch):
    def after(edited):
        path = write(LADDER)
        monkeypatch.setattr(
            "sys.stdin", Editing(["wait", "up", "wait", "reload", "eval top"], lambda: write(edited))
        )
        ran = cli("play", path, "--debug", "--json")
        return json.loads(ran.out)["record"].count("\n  - "), " ".join(ran.err.split())

    count, said = after(LADDER.replace("default: 2", "default: 7"))
    assert count == 3 and "every move so far still fits" in said and "eval top 7" in said
    count, said = after(
        LADDER.replace("wait: {require: {fresh: not tired}}", "wait: {require: {low: height == 0}}")
    )
    assert count == 2 and "Move 3, `wait`, does not fit" in said and "The whole game is in" in said
    count, said = after(LADDER.replace("add 1 to height", "add 1 to hieght"))
    assert count == 3 and "Did you mean 'height'?" in said and "eval top 2" in said
