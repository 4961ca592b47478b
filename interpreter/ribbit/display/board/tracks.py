"""Pictures of boards. A grid or a layout keeps its shape; the others are folded to fit."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from rich.style import Style
from rich.text import Text

from ribbit.display.board.canvas import Canvas, flow, labelled
from ribbit.display.board.marks import Marks, style_of
from ribbit.scene.model import Board, Cell, Feature

Item = TypeVar("Item")
_LONGEST_RING = 40  # spaces; a longer one would be taller than a screen, so it is drawn in rows
_ROW = 10  # spaces in each row of a long line
_WIDEST = 12  # columns inside one box, unless one word needs more
_POINT = 5  # pieces that are drawn on a point; the last place counts the rest


class BoardPicture:
    def __init__(self, marks: Marks, board: Board, width: int) -> None:
        self.marks, self.board, self.width = marks, board, width
        self.canvas = Canvas(marks.ascii)
        self.placed = board.shape in ("grid", "layout")
        self.inner = [cell for cell in board.cells if (self.placed or not cell.end) and not cell.removed]
        widest = min(_WIDEST, int((width - 1) // board.width) - 1) if self.placed else _WIDEST
        self.chequer, self.shade = _chequer(board), ":" if marks.ascii else "░"
        if self.chequer:
            marks.key[self.chequer.look.name] = Text.assemble(
                (self.shade, "dim"), f" {self.chequer.look.title}"
            )
        self.features = {
            cell.id: [
                *(marks.feature(each, widest) for each in cell.features if each != self.chequer),
                *self._markers(cell),
            ]
            for cell in self.inner
        }
        self.tokens = {cell.id: self._tokens(cell) for cell in board.cells}

    def lines(self) -> list[Text]:
        board, inner, after = self.board, self.inner, []
        if board.shape == "cards":
            self._cards()
        elif not inner:
            after.append(Text("No space is left.", "dim"))
        elif self.placed:
            self._placed()
        elif board.shape == "lanes":
            self._lanes()
        elif not (board.shape == "ring" and self._ring()):
            self._rows()
            if board.shape == "ring":
                after.append(Text(f"After {inner[-1].look.name} comes {inner[0].look.name} again."))
        sizes = self.marks.sizes
        if reserve := [
            each for each in board.reserve if each.owner and sizes[each.look.name, each.owner] > 1
        ]:
            after += labelled(Text(f"Off the {board.look.title}"), self.marks.tokens(reserve), self.width)
        if board.note:
            after += flow([Text(f"The layout is not used. {board.note}", "yellow")], self.width)
        ends = [self._end(cell) for cell in board.cells if cell.end and not self.placed]
        first, last = ends or ([], [])
        return [*first, *self.canvas.lines(), *last, *after]

    def _markers(self, cell: Cell) -> list[Text]:
        return [self.marks.sign(look) for look in cell.markers if look.symbol]

    def _tokens(self, cell: Cell) -> list[Text]:
        """A stack is listed from the top."""
        if not cell.stacked:
            return self.marks.tokens(cell.pieces)
        if len(cell.pieces) > 1:
            self.marks.key["~"] = Text("the top of a stack comes first")
        return [self.marks.token(piece) for piece in reversed(cell.pieces)]

    def _end(self, cell: Cell) -> list[Text]:
        tokens = self.tokens[cell.id] or [Text("nobody", "dim")]
        return labelled(self.marks.heading(cell.look), tokens, self.width)

    def _label(self, cell: Cell) -> Text:
        if self.board.column_labels:
            return Text()
        if self.placed and cell.owner:
            return Text(f"{cell.look.name}@{cell.owner}", self.marks.seat_style(cell.owner))
        return Text(cell.look.name, style_of(cell.look))

    def _need(self, cell: Cell) -> int:
        """The width that shows any one thing on a space whole."""
        tokens = self._point(cell) if cell.shape.startswith("point") else self.tokens[cell.id]
        return max(2, *(each.cell_len for each in (self._label(cell), *self.features[cell.id], *tokens)))

    def _needed(self) -> int:
        return max(map(self._need, self.inner))

    def _standing(self, cell: Cell, width: int) -> list[Text]:
        return self.tokens[cell.id] if cell.stacked else flow(self.tokens[cell.id], width)

    def _contents(self, cell: Cell, width: int) -> list[Text]:
        if cell.stacked:
            return [*flow(self.features[cell.id], width), *self.tokens[cell.id]]
        return flow([*self.features[cell.id], *self.tokens[cell.id]], width)

    def _tile(self, cell: Cell, width: int) -> list[Text]:
        """A band in the space's colour, with its pieces below."""
        bands = [band.copy() for band in self.features[cell.id]]
        for band in bands:
            if band.style:
                band.align("center", width)
                band.stylize(Style(reverse=True))
        return [*bands, *(self._standing(cell, width) or [Text()])]

    def _point(self, cell: Cell) -> list[Text]:
        """From its base, a line for each piece."""
        pieces = cell.pieces
        if len(pieces) <= _POINT:
            return [self.marks.token(piece) for piece in pieces]
        if len(self.marks.tokens(pieces)) > 1:
            return self.tokens[cell.id]
        return [*[self.marks.token(pieces[0])] * (_POINT - 1), Text(f"+{len(pieces) - _POINT + 1}", "bold")]

    def _box(self, cell: Cell, left: int, top: int, right: int, bottom: int, lines: list[Text]) -> None:
        self.canvas.box(left, top, right, bottom, self._label(cell), lines)

    def _placed(self) -> None:
        """Each cell where its box says. A board that is too wide is cut into strips, one below another."""
        board = self.board
        margin = max((len(label) + 1 for label in board.row_labels), default=0)
        room, steps = self.width - margin - 1, [3] * int(board.width)
        for cell in sorted(self.inner, key=lambda cell: cell.box.width):
            columns = _columns(cell)
            for turn in range(self._need(cell) + 1 - sum(steps[x] for x in columns)):
                steps[columns[turn % len(columns)]] += 1
        if max(steps) <= (even := room // len(steps)):
            steps = [min(even, max(*steps, 5 if board.column_labels else 7))] * len(steps)
        elif sum(steps) < room:  # so that the walls seldom move from one position to the next
            usual = max(step for step in range(even + 1) if sum(max(step, each) for each in steps) <= room)
            steps = [max(usual, step) for step in steps]
        start = y = 0
        while start < len(steps):
            stop = start + max(1, sum(total <= room for total in accumulate(steps[start:])))
            walls = dict(enumerate(accumulate(steps[start:stop], initial=margin), start))
            start, y = stop, self._strip(walls, y) + 1

    def _strip(self, walls: dict[int, int], top: int) -> int:
        """Draws the columns between these walls, and gives the last line used."""
        board, heights, drawn = self.board, [2] * int(self.board.height), []
        for cell in sorted(self.inner, key=lambda cell: cell.box.height):
            if columns := [x for x in _columns(cell) if x in walls and x + 1 in walls]:
                left, right = walls[columns[0]], walls[columns[-1] + 1]
                rows = range(int(cell.box.y), int(cell.box.y + cell.box.height))
                lines = self._contents(cell, right - left - 1)
                if cell.shape.startswith("point"):
                    lines = [*self._point(cell), *[Text()] * _POINT][: max(_POINT, len(self._point(cell)))]
                    lines += self.features[cell.id]
                heights[rows[-1]] += max(0, len(lines) + 1 - sum(heights[y] for y in rows))
                drawn.append((cell, left, right, rows, lines))
        floors = list(accumulate(heights, initial=top))
        for cell, left, right, rows, lines in drawn:
            above, below = floors[rows.start], floors[rows.stop]
            spare = [Text()] * (below - above - 1 - len(lines))
            if cell.shape == "point-up":
                self.canvas.box(left, above, right, below, Text(), [*spare, *lines[::-1], self._label(cell)])
            else:
                if self.chequer in cell.features:
                    lines = [self._shaded(line, right - left - 1) for line in (*lines, *spare)]
                self._box(cell, left, above, right, below, spare[: len(spare) // 2 * (len(rows) > 1)] + lines)
        for label, floor in zip(board.row_labels, floors, strict=False):
            self.canvas.write(min(walls.values()) - 1 - len(label), floor + 1, Text(label, "bold"))
        for x, label in enumerate(board.column_labels):
            if x in walls and x + 1 in walls:
                self.canvas.centre(walls[x], walls[x + 1], floors[-1] + 1, Text(label, "bold"))
        return floors[-1] + bool(board.column_labels)

    def _shaded(self, line: Text, width: int) -> Text:
        room = width - line.cell_len
        return Text.assemble(
            (self.shade * (room // 2), "dim"), line, (self.shade * (room - room // 2), "dim")
        )

    def _ring(self) -> bool:
        """Clockwise round the edge of a rectangle, if there is room for one."""
        count, needed = len(self.inner), self._needed()
        across = min((self.width - 1) // (max(needed + 2, 7) + 1), (count - 1) // 2, 7 + count // 20)
        if across < 3 or count > _LONGEST_RING:
            return False
        step, down = self._step(self.width, across), (count - 2 * across + 1) // 2
        top, rest = self.inner[:across], self.inner[across:]
        right, bottom, left = rest[:down], rest[down:-down][::-1], rest[-down:][::-1]
        height, span = max(len(self._tile(cell, step - 1)) for cell in self.inner) + 1, across * step
        for row, y in ((top, 0), (bottom, (down + 1) * height)):
            walls = [span * index // len(row) for index in range(len(row) + 1)]
            for cell, (x, next_x) in zip(row, pairwise(walls), strict=True):
                self._box(cell, x, y, next_x, y + height, self._tile(cell, next_x - x - 1))
        for column, x in ((left, 0), (right, span - step)):
            for index, cell in enumerate(column, 1):
                self._box(cell, x, index * height, x + step, (index + 1) * height, self._tile(cell, step - 1))
        caption = Text("clockwise", "dim")
        if span - 2 * step > caption.cell_len:
            self.canvas.write((span - caption.cell_len + 1) // 2, (down + 2) * height // 2, caption)
        return True

    def _step(self, width: int, across: int) -> int:
        """From one wall to the next."""
        return max(min((width - 1) // across, _WIDEST), self._needed() + 1)

    def _row(self, cells: Sequence[Cell], lefts: Sequence[int], step: int, y: int) -> int:
        contents = [self._contents(cell, step - 1) for cell in cells]
        bottom = y + max(1, *map(len, contents)) + 1
        for cell, x, lines in zip(cells, lefts, contents, strict=False):
            self._box(cell, x, y, x + step, bottom, lines)
        return bottom

    def _rows(self) -> None:
        cells, room = self.inner, max(1, (self.width - 1) // (self._needed() + 2))
        across = len(cells) if len(cells) <= room else min(room, _ROW)
        step, y = self._step(self.width, across), 0
        # A space 0 stands alone, so that each row begins at 1, 11, 21 and so on.
        alone = int(len(cells) > across and cells[0].number == 0)
        for row in [cells[:1]] * alone + _in_rows(cells[alone:], across):
            y = self._row(row, range(0, step * across, step), step, y)

    def _lanes(self) -> None:
        """The scene gives each lane a row. A long one is continued below."""
        margin, y = len(f"Seat {len(self.marks.scene.seats)} "), 0
        numbers = sorted({cell.number for cell in self.inner})
        across = _even_rows(len(numbers), (self.width - margin - 1) // (max(self._needed(), 4) + 1))
        step = self._step(self.width - margin, across)
        for stretch in _in_rows(numbers, across):
            for lane in range(int(self.board.height)):
                if row := [cell for cell in self.inner if cell.box.y == lane and cell.number in stretch]:
                    seat = row[0].owner
                    label = Text(f"Seat {seat}", self.marks.seat_style(seat)) if seat else Text("Shared")
                    self.canvas.write(0, y + 1, label)
                    y = self._row(row, [margin + stretch.index(cell.number) * step for cell in row], step, y)
            y += 1

    def _cards(self) -> None:
        """Each card is a column of the spaces that it makes."""
        places = self.board.columns
        faces = [self.marks.card(place.card) if place.card else Text() for place in places]
        columns = [
            [line for cell in self.inner if cell.number == place.number for line in self._card_space(cell)]
            for place in places
        ]
        needed = max(4, *(line.cell_len for lines in (faces, *columns) for line in lines))
        across = _even_rows(len(places), (self.width - 1) // (needed + 1))
        step, y = max(min((self.width - 1) // across, needed + 3), needed + 1), 0
        for row in _in_rows(range(len(places)), across):
            height = max(1, *(len(columns[column]) for column in row)) + 1
            for x, column in zip(range(0, self.width, step), row, strict=False):
                for line in columns[column]:
                    line.align("left", needed)
                self.canvas.box(x, y, x + step, y + 2, Text(places[column].label, "bold"), [faces[column]])
                self.canvas.box(x, y + 2, x + step, y + 2 + height, Text(), columns[column])
            y += height + 3

    def _card_space(self, cell: Cell) -> list[Text]:
        word = cell.word or cell.look
        label = Text.assemble((word.name, style_of(word)))
        if word.titled:
            self.marks.key[f"~{self.board.words.index(word):04}"] = label + f" {word.title}"
        first, *more = [*self.features[cell.id], *self.tokens[cell.id]] or [Text(".", "dim")]
        return [label + " " + first, *(Text(" " * (label.cell_len + 1)) + each for each in more)]


def _chequer(board: Board) -> Feature | None:
    """A flag that every other space of a grid has. It is shaded, as so many signs would hide the pieces."""
    cells = [cell for cell in board.cells if not cell.removed and board.shape == "grid"]
    for flag in dict.fromkeys(each for cell in cells for each in cell.features if not each.values):
        if len({(cell.box.x + cell.box.y + (flag in cell.features)) % 2 for cell in cells}) == 1:
            return flag
    return None


def _columns(cell: Cell) -> range:
    return range(int(cell.box.x), int(cell.box.x + cell.box.width))


def _in_rows(items: Sequence[Item], length: int) -> list[list[Item]]:
    return [list(items[start : start + length]) for start in range(0, len(items), length)]


def _even_rows(count: int, room: int) -> int:
    """How many to put in a row, so that the fewest rows are about equally long."""
    rows = -(-count // max(room, 1))
    return -(-count // rows)
