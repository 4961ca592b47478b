"""Moves and their notation: a verb, then its choices, such as `bid 3`."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ribbit.automaton.machine import Choice, Verb
from ribbit.seats import seat_at
from ribbit.typed.rules import Action

JOINT = " & "  # between the moves that seats make at once
LEFT_OUT = "-"  # an optional choice that is skipped, where a later one is made


@dataclass(frozen=True, slots=True)
class Move:
    """`str(move)` is what the REPL, records and `State.apply` accept."""

    text: str
    seat: int | None  # from 1; None for chance
    choice: Choice = field(compare=False)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Move {self.text}>"


def write_move(name: Callable[[str, int, int], str], verb: Verb, choice: Choice, seat_index: int) -> Move:
    words = [
        LEFT_OUT if value < 0 and not verb.chance else name(kind, value, -1 if verb.chance else seat_index)
        for kind, value in zip(verb.kinds, choice[1:], strict=False)
    ]
    while words and words[-1] == LEFT_OUT:
        words.pop()
    return Move(" ".join([verb.name, *words]), None if verb.chance else seat_at(seat_index), choice)


def write_joint(moves: Iterable[Move | str]) -> str:
    return JOINT.join(map(str, moves))


def split_joint(text: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split(JOINT.strip())]


def chosen_sets(action: Action) -> list[slice]:
    """Where the members of each set lie among the action's choices."""
    runs = itertools.groupby(range(len(action.choices)), lambda at: action.choices[at].set)
    return [slice(first, first + len(rest) + 1) for name, (first, *rest) in runs if name]


def in_order(action: Action, words: Sequence[str], rank: Callable[[str], Any]) -> list[str]:
    """The words after a verb, with the members of each chosen set sorted."""
    found = list(words)
    for members in chosen_sets(action):
        found[members] = sorted(found[members], key=rank)
    return found
