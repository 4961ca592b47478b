"""Shut the Box, Goose and Leduc Poker, held to figures from elsewhere."""

from collections import Counter, defaultdict

import pytest
from scipy import optimize, sparse

import ribbit
from ribbit.checks.check import check
from ribbit.engines.native.compilers import compilers

needs_c = pytest.mark.skipif(not compilers(), reason="too slow without a C compiler")


@pytest.mark.parametrize(
    ("variants", "chance"), [([], 0.071432), pytest.param(["one-die"], 0.097614, marks=pytest.mark.slow)]
)
def test_best_play_shuts_the_box_as_often_as_durango_bill_found(variants, chance):
    found = ribbit.odds(ribbit.load("shut-the-box", variants=variants), play="best", engine="python")
    assert found.seats == pytest.approx([chance], abs=5e-7)


@pytest.mark.slow
@needs_c
def test_the_old_rules_of_goose_have_the_odds_of_mcrl2s_model():
    found = ribbit.odds(ribbit.load("goose/old-rules"))
    assert [*found.seats, 1 - sum(found.seats)] == pytest.approx([0.393625, 0.379985, 0.226390], abs=5e-7)


@pytest.mark.slow
@needs_c
def test_check_finds_the_stall_in_goose_and_proves_it_mended():
    (stall,) = [finding for finding in check(ribbit.load("goose/old-rules")).findings if finding.fault]
    assert stall.record.replay().evaluate("spaces of tokens == [board(31), board(52)]")
    assert check(ribbit.load("goose"))["can-finish"].verdict == "proved"


@pytest.mark.slow
def test_leduc_poker_has_openspiels_size_and_value():
    """By the sequence form. A seat's knowledge is all the views that it has had."""
    histories, payoffs = Counter(), defaultdict(float)
    sequences = {1: {None: 0}, 2: {None: 0}}
    choices = {1: {}, 2: {}}  # by what the seat knows: its last sequence, and those that go on from there

    def walk(state, chance, known, last):
        known = {seat: (*known[seat], state.view(seat)) for seat in known}
        histories["terminal" if state.outcome else "decision" if state.to_move else "chance"] += 1
        if state.outcome:
            payoffs[last[1], last[2]] += chance * state.outcome.scores[0]
        for move, odds in state.chances():
            walk(state.apply(move), chance * float(odds), known, last)
        for seat in state.to_move:
            own = sequences[seat]
            onward = [own.setdefault((known[seat], str(move)), len(own)) for move in state.moves()]
            assert choices[seat].setdefault(known[seat], (last[seat], onward)) == (last[seat], onward)
            for move, sequence in zip(state.moves(), onward, strict=True):
                walk(state.apply(move), chance, known, last | {seat: sequence})

    def flows(seat):
        matrix = sparse.lil_array((len(choices[seat]) + 1, len(sequences[seat])))
        matrix[0, 0] = 1
        for row, (before, onward) in enumerate(choices[seat].values(), 1):
            matrix[row, [before, *onward]] = [-1] + [1] * len(onward)
        return matrix

    walk(ribbit.load("leduc-poker").initial_state(), 1.0, {1: (), 2: ()}, {1: 0, 2: 0})
    assert histories == {"chance": 157, "decision": 3780, "terminal": 5520}
    assert len(choices[1]) + len(choices[2]) == 936

    mine, theirs = flows(1), flows(2)
    (rows, plans), replies = mine.shape, theirs.shape[0]
    gains = sparse.coo_array((list(payoffs.values()), tuple(zip(*payoffs, strict=True))))
    best = optimize.linprog(
        [0] * plans + [-1] + [0] * (replies - 1),
        A_ub=sparse.hstack([-gains.T, theirs.T]),
        b_ub=[0] * theirs.shape[1],
        A_eq=sparse.hstack([mine, sparse.coo_array((rows, replies))]),
        b_eq=[1] + [0] * (rows - 1),
        bounds=[(0, None)] * plans + [(None, None)] * replies,
    )
    assert -best.fun == pytest.approx(-0.085606424, abs=1e-9)
