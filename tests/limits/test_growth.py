import cProfile
import pstats

import pytest

from limits.growing import SIZES, tiles


def calls(job, folder, n):
    """Counted rather than timed, so that a busy machine changes nothing."""
    with cProfile.Profile() as profile:
        job(folder, n)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("job", SIZES)
def test_ten_times_the_size_is_about_ten_times_the_work(job, tmp_path):
    tiles(tmp_path, 10)  # reads the grammar and the schema
    n = SIZES[job] // 4
    small = calls(job, tmp_path, n)
    assert small < calls(job, tmp_path, 10 * n) < 15 * small
