"""Numbers and lists, as a sentence has them."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def in_a_row(words: Iterable[object], last: str = "and") -> str:
    """2, 3 and 4."""
    *others, final = map(str, words)
    return f"{', '.join(others)} {last} {final}" if others else final


def with_copies(names: Iterable[str]) -> list[str]:
    """A run of one name is counted: Guard (x3)."""
    runs = ((name, len(list(run))) for name, run in groupby(names))
    return [name + f" (x{length})" * (length > 1) for name, length in runs]


def plural(noun: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "ie", noun) + "e" * noun.endswith(("s", "x", "ch", "sh")) + "s"


def spelt_alike(name: str, title: str) -> bool:
    """`Maki_2` and `Maki (2)`: one says no more than the other."""
    return [*filter(str.isalnum, name.casefold())] == [*filter(str.isalnum, title.casefold())]


def for_players(counts: Iterable[int], last: str = "and") -> str:
    counts = list(counts)
    return f"{in_a_row(counts, last)} player{'s' * (counts != [1])}"


def a_value_of(kind: str) -> str:
    return "true or false" if kind == "flag" else f"{'an' if kind[0] in 'ae' else 'a'} {kind}"


def seats_named(seats: Collection[int]) -> str:
    return f"seat{'s' * (len(seats) > 1)} {in_a_row(seats)}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
