"""Python code that looks at no clock is abandoned when its time is up."""

import contextlib
import time

from ribbit.checks.budget import done_within


def spin(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def test_work_is_stopped_even_if_it_swallows_the_first_interruption():
    def work():
        with contextlib.suppress(BaseException):  # as Python does in a finaliser
            spin(10)
        spin(10)

    assert not done_within(0.01, work)
    spin(0.6)  # in which no further interruption may come


def test_work_that_ends_in_time_is_not_interrupted_later():
    assert done_within(0.3, lambda: None)
    spin(0.4)
