"""The random numbers of playouts: SplitMix64, exactly as in native/runtime/rng.h."""

from __future__ import annotations

from collections.abc import Sequence

WORD = (1 << 64) - 1
_GOLDEN = 0x9E3779B97F4A7C15


def _mix(value: int) -> int:
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & WORD
    value = (value ^ value >> 27) * 0x94D049BB133111EB & WORD
    return value ^ value >> 31


def threshold(share: float) -> int:
    """A share of 1, as `Rng.happens` takes it."""
    return round(min(max(share, 0.0), 1.0) * (1 << 32))


class Rng:
    """The stream of one game of one seed."""

    def __init__(self, seed: int, game: int) -> None:
        self._state = _mix(_mix(seed + _GOLDEN & WORD) + game * _GOLDEN & WORD)

    def next(self) -> int:
        self._state = self._state + _GOLDEN & WORD
        return _mix(self._state)

    def below(self, bound: int) -> int:
        drawn = self.next()
        return drawn % bound if bound >> 16 else (drawn >> 16) * bound >> 48

    def happens(self, threshold: int) -> bool:
        return self.next() >> 32 < threshold

    def weighted(self, weights: Sequence[int]) -> int:
        left = self.below(sum(weights))
        index = 0
        while left >= weights[index]:
            left -= weights[index]
            index += 1
        return index
