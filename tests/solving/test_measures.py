"""Measures and moves' values: exact against every game played out on paper, and sampled against exact."""

import csv
import functools
from collections import Counter
from fractions import Fraction

import pytest
from pytest import approx

import ribbit
from engines.agreement import needs_compiler
from ribbit.errors import RecordError, SpecError
from ribbit.game.graph import steps_from
from ribbit.solving import state_space
from solving.small_games import GAMBLE, PIT

# Three turns of adding or taking away a roll. Positions repeat by many ways, with different pasts.
WALK = """
ribbit: 1
game: Walk
players: 2
dice: {die: {sides: 2}}
counters: {at: {range: -9..9}}
actions:
  up: {do: "roll die\\nadd die to at"}
  down: {do: "add -1 to at"}
phases:
  turn: {by: players, actions: [up, down]}
  last: {by: player(1), actions: [up, down], then: finish with done}
flow: [turn, last]
endings: {done: {winner: p in players where (at >= 1 if p is player(1) else at <= 1)}}
"""
BY_HAND = {
    "final: at": lambda seen: seen[-1]["at"],
    "largest: at": lambda seen: max(each["at"] for each in seen),
    "smallest: at; at: turn": lambda seen: min(each["at"] for each in seen if each["phase"] == "turn"),
    "first: at; when: at != 0": lambda seen: next((each["at"] for each in seen if each["at"]), None),
    "last: at; when: at < 0": lambda seen: next((each["at"] for each in seen[::-1] if each["at"] < 0), None),
    "ever: at == 2": lambda seen: any(each["at"] == 2 for each in seen),
    "times: at > 0": lambda seen: sum(each["at"] > 0 for each in seen),
}


def every_game(state, seen=(), chance=Fraction(1)):
    seen = (*seen, {"at": state.evaluate("at"), "phase": state.phase})
    ways = list(steps_from(state))
    if not ways:
        yield seen, state.outcome.winners, chance
    for moves, odds in ways:
        yield from every_game(state.apply(*moves), seen, chance * (odds or Fraction(1, len(ways))))


@pytest.mark.parametrize("engine", ["python", pytest.param("native", marks=needs_compiler)])
def test_exact_measures_are_those_of_every_game_played_out(write, monkeypatch, engine):
    monkeypatch.setattr(state_space, "SMALL", 0)
    game = ribbit.load(write(WALK))
    found = ribbit.odds(game, measures=list(BY_HAND), engine=engine).measures
    games = list(every_game(game.initial_state()))
    for text, by_hand in BY_HAND.items():
        shares, wins = Counter(), Counter()
        for seen, winners, chance in games:
            shares[by_hand(seen)] += chance
            wins[by_hand(seen)] += chance * (1 in winners) / len(winners)
        taken = 1 - shares.get(None, 0)
        assert found[text].mean == approx(
            sum((value or 0) * share for value, share in shares.items()) / taken
        )
        if not text.startswith("times"):
            assert {each.value: each.share for each in found[text].values} == approx(dict(shares))
            assert all(
                each.seats[0] == approx(wins[each.value] / shares[each.value]) for each in found[text].values
            )


@needs_compiler
@pytest.mark.parametrize(
    ("name", "options", "measures"),
    [
        (
            "king-frog",
            {"top_card": 3},
            ["first: crown; when: count(lost) >= 3; at: planning", "largest: lead; at: planning"],
        ),
        ("pig", {"goal": 15}, ["largest: total", "times: total >= 8", "last: die; when: total > 0"]),
        pytest.param(
            "ur",
            {"pieces": 2},
            ["ever: count(stones on home) == 2 and finished is empty", "smallest: count(stones on start)"],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_sampled_measures_agree_with_exact_ones_within_their_intervals(name, options, measures):
    game = ribbit.load(name, options=options)
    exact = ribbit.odds(game, measures=measures, engine="native").measures
    sampled = ribbit.simulate(game, 20_000, measures=measures, seed=1, engine="native").measures
    inside = []
    for text in measures:
        low, high = sampled[text].interval
        assert abs(exact[text].mean - sampled[text].mean) <= high - low  # twice its reach
        shares = {each.value: each.share for each in exact[text].values}
        inside += [
            each.interval[0] <= shares[each.value] <= each.interval[1]
            for each in sampled[text].values
            if shares
        ]
    assert sum(inside) >= 0.8 * len(inside) > 0


def test_games_that_never_end_are_left_out(write):
    found = ribbit.odds(
        ribbit.load(write(PIT)), measures=["ever: fallen == 1", "final: die"], engine="python"
    )
    assert [each.mean for each in found.measures.values()] == approx([0, 6])


def test_a_spec_s_measures_change_neither_its_fingerprint_nor_its_odds(write):
    plain = ribbit.load(write(WALK))
    game = ribbit.load(write(WALK + "measures: {end: at, peak: {largest: at, text: How far.}}", "more.yaml"))
    found = ribbit.odds(game, measures="name: low; smallest: at", engine="python")
    assert (game.fingerprint, found.game) == (plain.fingerprint, game)
    assert found.seats == approx(ribbit.odds(plain, engine="python").seats)
    assert (list(found.measures), found.measures["peak"].text) == (["end", "peak", "low"], "How far.")


@pytest.mark.parametrize(
    ("text", "message", "column"),
    [
        ("largets: at", "no `largets`", 1),
        ("largest: att", "att", 10),
        ("largest: at; smallest: at", "what to measure, once", 1),
        ("when: at > 0", "what to measure, once", 1),
        ("ever: at > 0; at: tun", "no phase called `tun`", 19),
        ("final: at; at: turn", "in no phase", 16),
        ("first: players", "one value", 8),
        ("first: the p in players where at > 9", "cannot be taken in some positions", 8),
        ("", "what to measure", 1),
    ],
)
def test_a_measure_that_cannot_be_taken(write, text, message, column):
    game = ribbit.load(write(WALK))
    for run in (ribbit.odds, functools.partial(ribbit.simulate, games=5)):
        with pytest.raises(SpecError, match=message) as caught:
            run(game, measures=[text], engine="python")
        assert caught.value.diagnostics[0].place.column == column


def test_each_move_s_value_where_a_record_stands(write):
    game = ribbit.load(write(WALK))
    start = ribbit.Record(game, ["down"])
    by_hand = {
        move: sum(
            chance * (2 in winners) / len(winners)
            for _, winners, chance in every_game(start.replay().apply(move))
        )
        for move in ("up", "down")
    }
    exact = ribbit.odds(game, start=start, engine="python")
    assert (exact.after, exact.seats[1]) == (1, approx(sum(by_hand.values()) / 2))
    assert {each.move: each.value for each in exact.move_values} == approx(by_hand)
    for bots in ("random", lambda view, rng: rng.choice(view.moves())):
        sampled = ribbit.simulate(game, 600, bots=bots, start=start, seed=3, engine="python", threads=1)
        assert {each.move: each.value for each in sampled.move_values} == approx(by_hand, abs=0.07)
    best = ribbit.odds(game, play="best", start=start, engine="python")
    assert [(each.seat, each.move, each.value, each.played) for each in best.move_values] == [
        (2, "up", approx(-1 / 2 - 1 / 4), 0),
        (2, "down", approx(1), 1),
    ]
    with pytest.raises(RecordError, match="Move 1"):
        ribbit.odds(game, start=ribbit.Record(game, ["sideways"]))


def read_csv(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_row_for_each_game(cli, write, tmp_path):
    name = '=HYPERLINK("x"), é'
    ran = cli(
        "simulate",
        write(PIT),
        "--games",
        40,
        "--max-moves",
        30,
        "--seed",
        1,
        "--csv",
        "games.csv",
        "--measure",
        f"name: {name}; final: 0 - die",
    )
    rows = read_csv(tmp_path / "games.csv")
    assert (ran.status, [row["game"] for row in rows]) == (0, [str(number) for number in range(1, 41)])
    assert {(row["status"], row["seat 1 wins"], row[f"'{name}"]) for row in rows} == {
        ("finished", "1", "-6"),
        ("cut off", "", ""),
    }
    assert cli("odds", write(PIT), "--csv", "game.yaml").status == 2


def test_a_row_for_each_setting(cli, write, tmp_path):
    (tmp_path / "saved.yaml").write_text(
        f"ribbit-record: 1\ngame: {write(GAMBLE).name}\nplayers: 2\nmoves: [wait]\n"
    )
    ran = cli(
        "compare",
        "game.yaml",
        "--sweep",
        "luck=2,3",
        "--csv",
        "luck.csv",
        "--from",
        "saved.yaml",
        "--measure",
        "name: roll; final: die",
    )
    assert "after 1 move" in ran.out
    rows = read_csv(tmp_path / "luck.csv")
    assert [(row["luck"], row["moves: seat 1: gamble"][:5], row["measures: roll"]) for row in rows] == [
        ("2", "0.333", "3.5"),
        ("3", "0.5", "3.5"),
    ]
