"""The bundled games, with counted effort so that a busy machine changes no result."""

import pytest

import ribbit
from checks.toys import REFILL_ONCE, faults, pointed_at, reloaded
from ribbit.checks.check import check
from ribbit.checks.reach import reach
from ribbit.engines.native.compilers import compilers
from ribbit.source.library import bundled_games, bundled_variants

needs_c = pytest.mark.skipif(not compilers(), reason="too slow without a C compiler")
EVERY = [(game, variant) for game in bundled_games() for variant in ["", *bundled_variants(game)]]

LEAKY_SHIELD = """
ribbit: 1
variant: leaky-shield
of: frogger
add:
  actions.shield: {choose: card in my.hand within ace, do: move card to discards}
  actions.yield: {}
amend:
  steps.bounce: |
    if p.hand has ace:
      ask p to shield or yield
      if answer is yield: old
    else: old
"""


@needs_c
def test_king_frog_for_two_can_always_finish_but_need_not():
    report = check(ribbit.load("king-frog"), max_states=1_000_000)
    assert report.ok
    assert {each.name for each in report.checks if each.verdict != "proved"} == {"always-ends"}
    (loop,) = report.findings
    states = list(reloaded(loop.record).states())
    assert states[-1] == states[loop.loop_from] and loop.loop_from < len(loop.record.moves)


@needs_c
def test_the_printed_rules_fail_in_three_rounds_at_the_soonest():
    game = ribbit.load("king-frog", 3, ["as-printed"], {"top_card": 3})
    (hole,) = faults(check(game, max_states=1_000_000))
    assert hole.shortest and sum(move.startswith("play") for move in hole.record.moves) == 3
    assert reloaded(hole.record).replay().dead_end
    assert any(pointed_at(place) == "starters == 2" for _, place in hole.diagnostic.related)


def test_sampling_finds_the_hole_in_the_printed_rules_at_full_size():
    game = ribbit.load("king-frog", 3, ["as-printed"])
    (hole,) = faults(check(game, max_states=3_000, engine="python"))
    assert not hole.shortest and reloaded(hole.record).replay().dead_end


def is_stuck_for_good(finding):
    state = reloaded(finding.record).replay()
    onward = state.game.engine("python").explore([state.slots])
    return onward.complete and not onward.endings and state.evaluate("pool is empty")


@needs_c
def test_refilling_only_once_is_caught_by_complete_search_of_pocket(write):
    report = check(ribbit.load(write(REFILL_ONCE), variants=["pocket"]), max_states=100_000)
    (trap,) = faults(report)
    assert report.efforts[0].complete and report["can-finish"].findings == (trap,)
    assert trap.shortest and is_stuck_for_good(trap)
    assert "`restock` never begins" in trap.diagnostic.related[0][0]
    assert check(ribbit.load("frogger/pocket"), max_states=100_000)["can-finish"].verdict == "proved"


@pytest.mark.slow
@needs_c
@pytest.mark.parametrize("seed", range(3))
def test_refilling_only_once_is_caught_by_steering_in_the_full_game(write, seed):
    (trap,) = faults(check(ribbit.load(write(REFILL_ONCE)), max_states=600_000, seed=seed))
    assert trap.diagnostic.code == "cannot-finish" and is_stuck_for_good(trap)


@pytest.mark.slow
@needs_c
def test_the_same_steering_finds_no_fault_in_frogger():
    report = check(ribbit.load("frogger"), max_states=600_000)
    assert report.ok and report["can-finish"].verdict == "unknown"


@pytest.mark.slow
@needs_c
def test_asking_only_those_who_hold_an_ace_is_a_leak(write):
    (leak,) = faults(check(ribbit.load(write(LEAKY_SHIELD)), max_states=300_000))
    assert pointed_at(leak.diagnostic.place) == "if p.hand has ace:"


@pytest.mark.slow
@needs_c
@pytest.mark.parametrize(("name", "variant"), EVERY)
def test_only_the_printed_and_the_old_rules_have_a_fault(name, variant):
    game = ribbit.load(name, variants=[variant] if variant else [])
    # Each number of players costs a build, so the variants get only the most.
    # Goose can stall only with two.
    game = game.with_settings(game.player_counts[-1]) if variant not in ("", "old-rules") else game
    report = check(game, all_players=not variant, max_states=100_000)
    holes = {"as-printed": ["dead-end"], "old-rules": ["cannot-finish"]}
    assert [finding.diagnostic.code for finding in faults(report)] == holes.get(variant, [])
    assert report["names-used"].verdict == "proved"


@pytest.mark.slow
@needs_c
@pytest.mark.parametrize("variant", ["", *bundled_variants("frogger")])
def test_every_frogger_can_be_won(variant):
    game = ribbit.load("frogger", variants=[variant] if variant else [])
    result = reach(game.with_settings(game.player_counts[-1]), ending="all-home", max_states=20_000)
    assert reloaded(result.record).replay().outcome.ending == "all-home"


ALWAYS_RECLAIMING = """
ribbit: 1
variant: always-reclaiming
of: king-frog/sinking
replace:
  define.safe: my.frog.space.lily in [wild, my.colour]
retire: [eight-left]
"""


@pytest.mark.slow
@needs_c
def test_without_its_last_rule_sinking_can_force_two_frogs_round_for_ever(write):
    game = ribbit.load(write(ALWAYS_RECLAIMING), options={"top_card": 2})
    (trap,) = faults(check(game, max_states=500_000))
    assert trap.diagnostic.code == "cannot-finish" and is_stuck_in_a_round(reloaded(trap.record).replay())


def is_stuck_in_a_round(state):
    seen = []
    while state not in seen and not state.outcome:
        seen.append(state)
        state = state.apply(*(only for (only,) in map(state.moves, state.to_move)))
    return state.evaluate("count(players) == 2 and count(ring) == 8") and not state.outcome


@pytest.mark.slow
@needs_c
def test_with_its_last_rule_sinking_always_ends():
    game = ribbit.load("king-frog/sinking", options={"top_card": 2})
    assert check(game, max_states=500_000)["always-ends"].verdict == "proved"
