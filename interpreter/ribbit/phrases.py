"""Numbers and lists, as a sentence has them."""

from collections.abc import Collection, Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def in_a_row(words: Iterable[object], last: str = "and") -> str:
    """2, 3 and 4."""
    *others, final = map(str, words)
    return f"{', '.join(others)} {last} {final}" if others else final


def for_players(counts: Iterable[int], last: str = "and") -> str:
    counts = list(counts)
    return f"{in_a_row(counts, last)} player{'s' * (counts != [1])}"


def seats_named(seats: Collection[int]) -> str:
    """`seats` count from 1."""
    return f"seat{'s' * (len(seats) > 1)} {in_a_row(seats)}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
