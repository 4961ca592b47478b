"""Pictures of tracks: a ring, a line, lanes that merge, or a row of cards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from rich.style import Style
from rich.text import Text

from ribbit.automaton.expr import NOTHING, members
from ribbit.automaton.machine import Slots
from ribbit.compiler.things import Laying, Track
from ribbit.compiler.tracks import column_letter
from ribbit.display.board.canvas import Canvas, flow, labelled
from ribbit.display.board.looks import Looks
from ribbit.display.console import safe

Item = TypeVar("Item")
_LONGEST_RING = 40  # spaces; a longer one would be taller than a screen, so it is drawn in rows
_ROW = 10  # spaces in each row of a long line
_WIDEST = 12  # columns inside one box


class TrackPicture:
    """`badges` are the signs of markers, by the seat whose lone piece wears them."""

    def __init__(self, looks: Looks, slots: Slots, track: Track, badges: dict[int, Text], width: int) -> None:
        self.looks, self.things, self.slots, self.track, self.width = looks, looks.things, slots, track, width
        self.canvas = Canvas(looks.ascii)
        self.key: dict[str, Text] = {}  # what each sign in the picture stands for
        self.inner = [space for space in track.spaces if not track.ends >> space & 1]
        self.tokens: dict[int, list[Text]] = defaultdict(list)
        self.reserve: list[Text] = []
        self.token_width = 2
        for piece in (piece for piece in self.things.pieces.values() if piece.track is track):
            title, sample = looks.title(piece.name), looks.token(piece, 0)
            self.key[piece.name] = sample + (f" seat 1's {title}" if piece.each else f" {title}")
            for owner in piece.owners:
                badge = badges.get(owner, Text()) if piece.each and piece.count == 1 else Text()
                placed = piece.on(slots, owner)
                if piece.each and piece.count > 1 and (left := piece.count - sum(placed.values())):
                    self.reserve.append(looks.token(piece, owner, left))
                for space, count in placed.items():
                    token = looks.token(piece, owner, count) + badge
                    self.tokens[space].append(token)
                    if space in self.inner:
                        self.token_width = max(self.token_width, token.cell_len)

    def lines(self) -> list[Text]:
        track, after, round_ = self.track, [], False
        if track.laying:
            self._cards(track.laying)
        elif len(track.routes) > 1:
            self._lanes()
        elif not (round_ := track.ring and self._ring()):
            self._rows()
        if track.ring and not round_:
            after.append(safe(f"After {self._name(self.inner[-1])} comes {self._name(self.inner[0])} again."))
        if self.reserve:
            after += labelled(Text(f"Off the {self.looks.title(track.name)}"), self.reserve, self.width)
        first, last = [self._end(space) for space in members(track.ends)] or ([], [])
        return [*first, *self.canvas.lines(), *last, *after]

    def _name(self, space: int) -> str:
        return self.things.spaces[space].name

    def _end(self, space: int) -> list[Text]:
        tokens = self.tokens[space] or [Text("nobody", "dim")]
        return labelled(self.looks.heading(self._name(space)), tokens, self.width)

    def _features(self, space: int) -> list[Text]:
        looks, marks = self.looks, []
        for name, attribute, value in looks.features(self.slots, space):
            if attribute.kind == "word" and not attribute.is_set:
                word = self.things.name("word", value)
                if looks.hint(word, "symbol"):
                    self.key[word] = Text(looks.symbol(word), looks.style(word)) + f" {looks.title(word)}"
                mark = looks.symbol(word) if looks.hint(word, "symbol") else looks.title(word)
                marks.append(Text(mark, looks.style(word)))
                continue
            symbol = Text(looks.symbol(name, letter=attribute.kind != "flag"), looks.style(name))
            self.key[name] = Text.assemble(symbol, f" {looks.title(name)}")
            shown = "" if attribute.kind == "flag" else looks.value(attribute.kind, value, attribute.is_set)
            marks.append(symbol + shown)
        return marks

    def _needed(self) -> int:
        """The width that shows any one thing on a space whole."""
        marks = (mark.cell_len for space in self.inner for mark in self._features(space))
        return min(_WIDEST, max([self.token_width, len(self._name(self.inner[-1])), *marks]))

    def _contents(self, space: int, width: int) -> list[Text]:
        return flow([*self._features(space), *self.tokens[space]], width)

    def _tile(self, space: int, width: int) -> list[Text]:
        """A band in the space's colour, with its pieces below."""
        bands = self._features(space)
        for band in bands:
            if band.style:
                band.align("center", width)
                band.stylize(Style(reverse=True))
        return [*bands, *(flow(self.tokens[space], width) or [Text()])]

    def _box(self, space: int, left: int, top: int, right: int, bottom: int, lines: list[Text]) -> None:
        self.canvas.box(left, top, right, bottom, safe(self._name(space)), lines)

    def _ring(self) -> bool:
        """Clockwise round the edge of a rectangle, if there is room for one."""
        count = len(self.inner)
        across = min((self.width - 1) // (max(self._needed() + 2, 7) + 1), (count - 1) // 2, 7 + count // 20)
        if across < 3 or count > _LONGEST_RING:
            return False
        step, down = min((self.width - 1) // across, _WIDEST), (count - 2 * across + 1) // 2
        top, rest = self.inner[:across], self.inner[across:]
        right, bottom, left = rest[:down], rest[down:-down][::-1], rest[-down:][::-1]
        tiles = {space: self._tile(space, step - 1) for space in self.inner}
        height, span = max(map(len, tiles.values())) + 1, across * step
        for row, y in ((top, 0), (bottom, (down + 1) * height)):
            walls = [span * index // len(row) for index in range(len(row) + 1)]
            for space, (x, next_x) in zip(row, pairwise(walls), strict=True):
                self._box(space, x, y, next_x, y + height, self._tile(space, next_x - x - 1))
        for column, x in ((left, 0), (right, span - step)):
            for index, space in enumerate(column, 1):
                self._box(space, x, index * height, x + step, (index + 1) * height, tiles[space])
        caption = Text("clockwise", "dim")
        if span - 2 * step > caption.cell_len:
            self.canvas.write((span - caption.cell_len + 1) // 2, (down + 2) * height // 2, caption)
        return True

    def _rows(self) -> None:
        spaces, room = self.inner, max(1, (self.width - 1) // (self._needed() + 2))
        across = len(spaces) if len(spaces) <= room else min(room, _ROW)
        step = min((self.width - 1) // across, _WIDEST)
        # A space 0 stands alone, so that each row begins at 1, 11, 21 and so on.
        alone = int(len(spaces) > across and self.things.spaces[spaces[0]].number == 0)
        y = 0
        for row in [spaces[:1]] * alone + _in_rows(spaces[alone:], across):
            contents = [self._contents(space, step - 1) for space in row]
            height = max(1, *map(len, contents)) + 1
            for index, (space, lines) in enumerate(zip(row, contents, strict=True)):
                self._box(space, index * step, y, (index + 1) * step, y + height, lines)
            y += height

    def _lanes(self) -> None:
        """A row for each player's own spaces, and one in the middle for those that all share."""
        spaces, seats = self.things.spaces, list(range(len(self.track.routes)))
        lanes = [*seats[: len(seats) // 2], NOTHING, *seats[len(seats) // 2 :]]
        margin, y = len(f"Seat {len(seats)} "), 0
        numbers = sorted({spaces[space].number for space in self.inner})
        across = _even_rows(len(numbers), (self.width - margin - 1) // (max(self._needed(), 4) + 1))
        step = min((self.width - margin - 1) // across, _WIDEST)
        for stretch in _in_rows(numbers, across):
            for lane in lanes:
                row = [s for s in self.inner if spaces[s].owner == lane and spaces[s].number in stretch]
                if not row:
                    continue
                contents = [self._contents(space, step - 1) for space in row]
                height = max(1, *map(len, contents)) + 1
                label = (
                    Text("Shared")
                    if lane == NOTHING
                    else Text(f"Seat {lane + 1}", self.looks.seat_style(lane))
                )
                self.canvas.write(0, y + 1, label)
                for space, lines in zip(row, contents, strict=True):
                    x = margin + stretch.index(spaces[space].number) * step
                    self._box(space, x, y, x + step, y + height, lines)
                y += height
            y += 1

    def _cards(self, laying: Laying) -> None:
        """Each card is a column of the spaces that it makes."""
        laid = self.slots[laying.cards.base : laying.cards.base + laying.cards.size]
        faces = [Text() if card == NOTHING else self.looks.card(card) for card in laid]
        columns: list[list[Text]] = [[] for _ in laid]
        for space in members(self.slots[laying.spaces.base] & ~self.track.ends):
            columns[self.things.spaces[space].number - 1] += self._card_space(space)
        needed = max(4, *(line.cell_len for lines in (faces, *columns) for line in lines))
        across = _even_rows(len(laid), (self.width - 1) // (min(needed, 2 * _WIDEST) + 1))
        step, y = min((self.width - 1) // across, needed + 3), 0
        for row in _in_rows(range(len(laid)), across):
            height = max(1, *(len(columns[column]) for column in row)) + 1
            for x, column in zip(range(0, self.width, step), row, strict=False):
                for line in columns[column]:
                    line.align("left", needed)
                self.canvas.box(
                    x, y, x + step, y + 2, Text(column_letter(column + 1), "bold"), [faces[column]]
                )
                self.canvas.box(x, y + 2, x + step, y + 2 + height, Text(), columns[column])
            y += height + 3

    def _card_space(self, space: int) -> list[Text]:
        column = column_letter(self.things.spaces[space].number)
        word = self._name(space).removeprefix(f"{self.track.name}-").removeprefix(column).removeprefix("-")
        label, longer = safe(word), self.looks.hint(word, "name")
        label.stylize(self.looks.style(word))
        if longer:
            self.key[f"~{self.things.words[word]:04}"] = label + f" {longer}"
        first, *more = [*self._features(space), *self.tokens[space]] or [Text(".", "dim")]
        return [label + " " + first, *(Text(" " * (label.cell_len + 1)) + each for each in more)]


def _in_rows(items: Sequence[Item], length: int) -> list[list[Item]]:
    return [list(items[start : start + length]) for start in range(0, len(items), length)]


def _even_rows(count: int, room: int) -> int:
    """How many to put in a row, so that the fewest rows are about equally long."""
    rows = -(-count // max(room, 1))
    return -(-count // rows)
