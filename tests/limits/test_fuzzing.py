import pytest

from limits.fuzzing import CASES, run


@pytest.mark.parametrize("count", [25, pytest.param(600, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", CASES)
def test_any_input_is_used_or_refused_with_an_error(case, count, tmp_path):
    assert {run(case, seed, tmp_path) for seed in range(count)} == {True, False}
