"""Python code that looks at no clock is abandoned when its time is up."""

import sys
import time

from ribbit.checks.budget import done_within


def spin(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def test_work_is_stopped_in_silence_even_if_a_finaliser_swallows_an_interruption(monkeypatch):
    class Slow:
        def __del__(self):
            spin(10)

    def work():
        Slow()
        spin(10)

    reported = []
    monkeypatch.setattr(sys, "unraisablehook", reported.append)
    assert not done_within(0.01, work)
    assert not reported
    spin(0.6)  # in which no further interruption may come


def test_work_that_ends_in_time_is_not_interrupted_later():
    assert done_within(0.3, lambda: None)
    spin(0.4)
