"""The two countings of seats, and the only code that goes from one to the other.

A `seat` counts from 1, as people, files and the API do. A `seat_index` counts from 0, as slots, bit sets and
lists do; so does a `viewer`, which may also be the spectator. The automaton, the compiler, the engines and
the proofs know only indexes, and so they never import this.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def all_seats(players: int) -> range:
    return range(1, players + 1)


def seat_at(seat_index: int) -> int:
    return seat_index + 1


def index_of(seat: int) -> int:
    return seat - 1


def seats_in(bit_set: int) -> tuple[int, ...]:
    """Of a set of indexes, such as the winners."""
    return tuple([seat for seat in all_seats(bit_set.bit_length()) if bit_set >> index_of(seat) & 1])


def of_seat(items: Sequence[Item], seat: int) -> Item:
    """From a list in seat order."""
    return items[index_of(seat)]


def with_seats(items: Iterable[Item]) -> Iterator[tuple[int, Item]]:
    """A list in seat order, with the seat of each."""
    return enumerate(items, 1)
