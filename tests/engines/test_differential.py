"""The two engines agree on automata made at random."""

import pytest

from engines.agreement import assert_engines_agree, needs_compiler
from engines.random_automata import random_automaton

pytestmark = needs_compiler


def seeds(quick, all_):
    return [pytest.param(seed, marks=[pytest.mark.slow] * (seed >= quick)) for seed in range(all_)]


@pytest.mark.parametrize("seed", seeds(4, 40))
def test_random_automata(seed):
    assert_engines_agree(random_automaton(seed), states=60, games=5, max_steps=20)
