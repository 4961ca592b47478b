"""One seat's legal moves: listed, narrowed one choice at a time, and matched to what is typed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ribbit.game.move import Move

Words = tuple[str, ...]

_FEW = 16  # entries; more than this are grouped
_MANY = 60  # entries that cannot be grouped; more than this are summed up


@dataclass(frozen=True)
class Entry:
    words: Words  # that all its moves begin with
    moves: tuple[Move, ...]

    def __str__(self) -> str:
        return (
            self.moves[0].text if len(self.moves) == 1 else f"{' '.join(self.words)} ... ({len(self.moves)})"
        )


class Menu:
    """Numbers refer to `entries`, which is always the list that was shown last. 1 always picks something."""

    def __init__(self, moves: Sequence[Move], names: set[str], flat: bool = False) -> None:
        """A word in `names` is whole, and never the beginning of another."""
        self.legal, self._names, self._flat = tuple(moves), names, flat
        self.widen()

    def widen(self, flat: bool = False) -> None:
        self.narrow(self.legal, flat)

    def narrow(self, moves: Sequence[Move], flat: bool = False) -> None:
        self.moves = tuple(moves)
        self.begun: Words = _common(moves) if self.narrowed else ()
        depths = range(len(_common(moves)) + 1, max(len(_words(move)) for move in moves) + 1)
        groupings = [_grouped(moves, depth) for depth in depths]
        few = [entries for entries in groupings if len(entries) <= _FEW] or groupings[:1]
        self.entries = few[-1] if few and not (flat or self._flat) else [Entry((), (move,)) for move in moves]
        self.numbers = _numbers(self.entries)
        self.too_long = len(self.entries) > _MANY and not flat

    def words_by_action(self) -> dict[str, list[str]]:
        """All that can follow each action's name: the short form of a list that is `too_long`."""
        words: dict[str, dict[str, None]] = {}
        for action, *choices in map(_words, self.moves):
            words.setdefault(action, {}).update(dict.fromkeys(choices))
        return {action: list(each) for action, each in words.items()}

    @property
    def narrowed(self) -> bool:
        return len(self.moves) < len(self.legal)

    def exactly(self, text: str) -> list[Move]:
        """The moves that are written just so; or failing that, so but for capitals."""
        text = " ".join(text.split())
        same = [move for move in self.legal if move.text == text]
        return same or [move for move in self.legal if move.text.casefold() == text.casefold()]

    def fitting(self, text: str) -> list[Move]:
        """The moves that a text could mean: word by word, as a beginning, with or without its first words."""
        typed = text.split()
        if text.isdecimal() and text.isascii():
            numbered = {1: self.entries[0]} | dict(zip(self.numbers, self.entries, strict=True))
            return list(entry.moves) if (entry := numbered.get(int(text[:12]))) else []
        if found := self.exactly(text) or (self.begun and self.exactly(" ".join([*self.begun, *typed]))):
            return found
        return (
            (self._matching(self.moves, typed, len(self.begun)) if self.narrowed else [])
            or self._matching(self.legal, typed, 0)
            or self._matching(self.legal, typed, 1)
        )

    def spelt_out(self, text: str) -> str:
        """A text that fits no move, with the words that did fit written in full, for an explanation."""
        typed = text.split()
        if self.begun and not self._matching(self.legal, typed[:1], 0):
            typed = [*self.begun, *typed]
        for length in range(len(typed), 0, -1):
            common = _common(self._matching(self.legal, typed[:length], 0))
            if len(common) >= length:
                return " ".join([*common[:length], *typed[length:]])
        return " ".join(typed)

    def next_words(self, line: str) -> list[str]:
        """What the last word of a line could become."""
        *done, last = line.lstrip().split(" ")
        done = [word for word in done if word]
        for moves, skipped in ((self.moves, len(self.begun)), (self.legal, 0)):
            at = skipped + len(done)
            following = (_words(move)[at : at + 1] for move in self._matching(moves, done, skipped))
            found = [
                word for each in following for word in each if word.casefold().startswith(last.casefold())
            ]
            if found:
                return list(dict.fromkeys(found))
        return []

    def _matching(self, moves: Sequence[Move], typed: list[str], skipped: int) -> list[Move]:
        found = list(moves)
        for at, word in enumerate(map(str.casefold, typed), skipped):
            there = [(move, _words(move)[at].casefold()) for move in found if at < len(_words(move))]
            # `bid 1` must not become `bid 10` because the 1 has been played.
            whole = at > 0 and word in self._names
            found = [move for move, its in there if its == word] or [
                move for move, its in there if its.startswith(word) and not (whole or its.isdecimal())
            ]
        return found


def _words(move: Move) -> Words:
    return tuple(move.text.split(" "))


def _common(moves: Sequence[Move]) -> Words:
    columns = zip(*map(_words, moves), strict=False)
    common: list[str] = []
    while len(column := set(next(columns, ()))) == 1:
        common += column
    return tuple(common)


def _numbers(entries: list[Entry]) -> list[int]:
    """Moves that differ only in a number go by that number. Otherwise 3 could pick `bid 4`."""
    moves = [move for entry in entries for move in entry.moves]
    stems, _, lasts = zip(*(move.text.rpartition(" ") for move in moves), strict=True)
    if len(moves) == len(entries) and len(set(stems)) == 1 and all(last.isdecimal() for last in lasts):
        return [int(last) for last in lasts]
    return list(range(1, len(entries) + 1))


def _grouped(moves: Sequence[Move], depth: int) -> list[Entry]:
    groups: dict[Words, list[Move]] = {}
    for move in moves:
        groups.setdefault(_words(move)[:depth], []).append(move)
    return [Entry(_common(group), tuple(group)) for group in groups.values()]
