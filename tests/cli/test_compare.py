import json

import pytest
from pytest import approx

import ribbit
from ribbit.comparison import compare
from ribbit.display.results import present, words
from ribbit.display.results.presentation import as_lines
from solving.small_games import GAMBLE, PIT

PYTHON = "--engine", "python"


def rows(ran):
    return [" ".join(line.split()) for line in ran.out.splitlines()]


def test_a_sweep_side_by_side(cli, write):
    ran = cli("compare", write(GAMBLE), "--sweep", "luck=3,6", *PYTHON)
    assert ran.status == 0
    assert {"Winner luck=3 luck=6 change", "seat 1 50.00% 100.00% +50.00"} <= {*rows(ran)}
    assert "noise" not in ran.out


def test_noise_is_marked(cli, write):
    sampled = "--max-states", 0, "--games", 40, "--seed", 1
    ran = cli("compare", write(GAMBLE), "--sweep", "luck=3,4,0", *sampled, *PYTHON)
    assert "luck=3: sampled, 40 games with the random bot in every seat, seed 1." in rows(ran)
    assert next(row for row in rows(ran) if row.startswith("seat 1")).count("noise") == 1


def test_a_variant_file_is_compared_with_its_base(cli, write):
    write(PIT)
    write(
        "{ribbit: 1, variant: rope, of: game.yaml, replace: {actions.wait: {do: set fallen to 0}}}",
        "rope.yaml",
    )
    found = json.loads(cli("compare", "rope.yaml", "--json", *PYTHON).out)
    figures = {(row["group"], row["name"]): row["figures"] for row in found["rows"]}
    assert [column["label"] for column in found["columns"]] == ["base", "rope"]
    assert figures["outcomes", "unfinished"][1]["change"] == approx(-0.5)
    assert [figure["value"] for figure in figures["mean_uses", "wait"]] == [None, approx(1)]
    assert {"never ends 50.00% 0.00% -50.00", "wait infinite 1.0000"} <= {
        *rows(cli("compare", "rope.yaml", *PYTHON))
    }


def test_a_hole_in_a_variant_exits_1(cli):
    small = "--players", 3, "--set", "top_card=1"
    ran = cli("compare", "king-frog", "--variant", "as-printed", *small, *PYTHON)
    assert ran.status == 1
    assert "dead end or fault" in ran.out


def test_bots(cli, write):
    bots = "--bot", "1=perfect", "--games", 20, "--threads", 1
    found = json.loads(cli("compare", write(GAMBLE), "--sweep", "luck=5..6", *bots, "--json", *PYTHON).out)
    assert [column["bots"] for column in found["columns"]] == [["perfect", "random"]] * 2


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "nothing to compare"),
        (["--sweep", "goal"], "from 2 to"),
        (["--sweep", "goal=2..1000000000"], "from 2 to"),
        (["--sweep", "gaol=2..3"], "goal"),
        (["--sweep", "goal=2..3", "--set", "goal=4"], "both set and swept"),
        (["--sweep", "players=two,three"], "whole number"),
        (["--variant", "nope"], "no variant"),
        (["mine.yaml"], "Put --variant before"),
    ],
)
def test_refusals(cli, arguments, reason):
    ran = cli("compare", "pig", *arguments)
    assert ran.status == 2
    assert reason in ran.err


def test_columns_that_do_not_fit_go_on_below(write):
    game = ribbit.load(write(GAMBLE))
    found = compare(*(game.with_settings(options={"luck": luck}) for luck in range(7)), engine="python")
    tables = "\n".join(line.plain for line in as_lines(present(found), 60)).splitlines()
    assert max(map(len, tables)) <= 60
    assert ["Winner", "luck=6", "change"] in [line.split()[:1] + line.split()[-2:] for line in tables]


def test_rounding_never_makes_a_chance_look_certain_or_impossible():
    shown = [words.share(chance, 2) for chance in (0, 1e-9, 0.5, 1 - 1e-7, 1 - 1e-15, 1)]
    assert shown == ["0.00%", "<0.01%", "50.00%", ">99.99%", "100.00%", "100.00%"]
