"""How long the loops of an automaton can run, so that the slow ones can look out for the end of their job."""

from __future__ import annotations

from ribbit.automaton.statements import ForEach, Loop, Statement, bodies

QUIET_TICKS = 16  # automatic steps in one transition, after which each further one looks out
_SLOW = 200_000  # statements in one run of a loop
_OPEN_TURNS = 1024  # of a Loop. One that can take more has a Tick.


def turns(loop: ForEach | Loop) -> int:
    """At most."""
    if isinstance(loop, Loop):
        return _OPEN_TURNS
    return loop.over.value.bit_count() if loop.over.is_const else loop.over.high + 1


def is_slow(loop: ForEach | Loop) -> bool:
    return _statements([loop]) > _SLOW


def _statements(body: list[Statement]) -> int:
    return sum(
        1
        + (turns(each) if isinstance(each, ForEach | Loop) else 1)
        * max(map(_statements, bodies(each)), default=0)
        for each in body
    )
