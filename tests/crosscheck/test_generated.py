"""A seeded share of the generated specs. docs/testing.md has the command for many more."""

from collections import Counter
from itertools import islice

import pytest

from crosscheck import old_faults, run
from crosscheck.rewrites import REWRITES
from crosscheck.shrinking import shrink
from crosscheck.specs import forms, generate
from engines.agreement import needs_compiler
from ribbit import limits
from ribbit.game.crosscheck import disagreement
from ribbit.game.game import load_text
from tiny import spec


@pytest.fixture(autouse=True)
def short_loops(monkeypatch):
    monkeypatch.setattr(limits, "AUTOMATIC_STEPS", run.LOOPS)


@pytest.mark.parametrize(
    "first", [0, *(pytest.param(first, marks=pytest.mark.slow) for first in range(16, 160, 16))]
)
def test_the_compiler_agrees_with_the_reference(first):
    tally = Counter()
    for seed in range(first, first + 16):
        run.hold_seed(seed, tally, rewrite=REWRITES[seed // 2 % 4] if seed % 2 else None)
    assert tally["specs agree"] >= 12
    assert tally["positions"] > 100


RARE = {
    "progress-reads-laps-that-are-dropped": """
        tracks: {road: {spaces: 5, shape: ring}}
        pieces: {pawn: {each: player, track: road, start: my.number}}
        actions: {go: {do: advance my.pawn by 5}}
        progress: my.pawn.distance""",
    "out-twice": """
        tracks: {road: {spaces: 3}}
        pieces: {pawn: {each: player, track: road}}
        actions: {go: {do: "eliminate me\\nplace my.pawn on 1\\neliminate me"}}""",
    "no-first-word-of-lists-of-unequal-length": """
        seats: {tastes: [[], [green, green]]}
        markers: {wager: {holds: word}}
        actions: {go: {do: set wager to first w in my.tastes}}""",
}


@pytest.mark.parametrize("name", RARE)
def test_what_only_one_spec_in_thousands_shows(name):
    game = load_text(spec(RARE[name] + "\n        phases: {turn: {by: players, actions: [go]}}"), 2, {})
    assert disagreement(game, ["go", "go"]) is None


@needs_compiler
@pytest.mark.parametrize(
    "first", [0, *(pytest.param(first, marks=pytest.mark.slow) for first in range(2, 22, 2))]
)
def test_so_does_the_native_engine(first):
    tally = Counter()
    for seed in (first, first + 1):
        run.hold_seed(seed, tally, native=True)
    assert tally["in C too"]


@pytest.mark.slow
def test_faults_that_are_put_back_are_found():
    found = old_faults.finds(old_faults.FAULTS, range(200))
    assert len(list(islice(found, 3))) == 3


def test_specs_can_be_picked_by_a_word():
    seeds = list(islice(run.seeds_from(3, "roll"), 2))
    assert seeds == [seed for seed in range(3, seeds[-1] + 1) if "roll " in generate(seed).text]
    with pytest.raises(SystemExit, match="No line of"):
        run.seeds_from(0, "shuff")


def test_a_seed_always_gives_the_same_spec():
    assert generate(5) == generate(5) != generate(6)


@pytest.mark.parametrize("rewrite", REWRITES)
def test_each_rewrite_changes_the_text(rewrite):
    assert rewrite(3)[0].text != generate(3).text


@pytest.mark.slow
def test_every_sentence_of_the_table_turns_up():
    used = Counter()
    lines = {form.line for some in forms().values() for form in some}
    for seed in range(10_000):
        if lines - set(used):
            generate(seed, used=used)
    assert lines - set(used) == set()


def test_a_spec_is_cut_down_to_what_matters():
    small = shrink(generate(1), lambda spec: "pick v0" in spec.text)
    assert small.text.splitlines()[3:] == [
        "phases:",
        "  breather:",
        "    do: |",
        "      pick v0 in 1..3 at random",
    ]
