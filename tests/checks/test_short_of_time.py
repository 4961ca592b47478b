"""What `check` says of an ending when its search and its samples do not get that far."""

import pytest

import ribbit
from ribbit.checks.searching.sampling import Sampler
from tiny import spec

LOCK = """
    counters: {n: {range: 0..9}, noise: {range: 0..999}}
    actions:
      turn-to:
        choose: k in 1..30
        do: |
          set noise to (31 * noise + k) mod 1000
          if k != 3 * n + 2: set n to 0
          else: add 1 to n
          if n == 6: finish with open
    phases: {turn: {by: players, actions: [turn-to]}}
    endings: {open: {}}
    goals: {nearly: n == 5}
    examples: {opens: {%s, ending: open}}
"""
WHOLE = f"moves: [turn-to 1, {', '.join(f'turn-to {3 * n + 2}' for n in range(6))}]"


@pytest.fixture
def checked(write, monkeypatch):
    monkeypatch.setattr(Sampler, "run", lambda *_: None)
    return lambda example: ribbit.check(
        ribbit.load(write(spec(LOCK % example))), max_states=5, engine="python"
    )


def test_an_example_that_plays_from_the_start_shows_what_it_reaches(checked):
    report = checked(WHOLE)
    assert report["endings.open"].verdict == report["goals.nearly"].verdict == "proved"
    assert report["endings.open"].record.replay().outcome.ending == "open"
    assert not report["no-dead-rules"].findings


def test_an_example_with_a_set_up_proves_nothing_but_is_named(checked):
    check = checked("given: set n to 5, moves: [turn-to 17]")["endings.open"]
    message = check.findings[0].diagnostic.message
    assert check.verdict == "unknown" and "`opens`" in message and "before any game was sampled" in message
