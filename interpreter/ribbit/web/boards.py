"""A board of the scene as SVG. One cell is 100 units across."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ribbit.phrases import capital
from ribbit.scene.model import Board, Box, CardPlace, Cell, Look, Piece, Scene
from ribbit.seats import of_seat
from ribbit.web import figures
from ribbit.web.figures import INK, Colours, blend, emblem, ink_on, pointable, rgb_of, text
from ribbit.web.markup import Child, Node, el
from ribbit.web.pointing import NO_MARKS, Highlights

_CELL = 100
_MARGIN = 26
_TILE, _GROUND = "#f3ead3", "#b98d5a"
_CARD_ROW, _POINT_ROW = 1.36, 4.4  # their heights, in cells
_POINTS = ("point-up", "point-down")
_NARROW = 8  # the most cells that fit across a phone
_SMALLEST_PIECE = 44
_TALLEST_POINT = 5  # pieces; the top one bears the number of the rest

PieceSpot = tuple[Piece, int, float, float, float]  # a piece, how many it stands for, its centre and its size


class _Style(NamedTuple):
    """What a cell takes from its board."""

    look: Look
    shape: str
    colours: Colours


def board_figure(board: Board, scene: Scene, marks: Highlights = NO_MARKS, narrow: bool = False) -> Node:
    """With `narrow`, a long board is folded or stood on end."""
    ids = [cell.id for cell in board.cells] + [piece.id for cell in board.cells for piece in cell.pieces]
    ids += [column.card.id for column in board.columns if column.card]
    return _board(board, figures.seat_colours(scene), marks.among(ids), narrow)


# Most seats see one board, and a move leaves most of its cells as they were.
@lru_cache(maxsize=16)
def _board(board: Board, colours: Colours, marks: Highlights, narrow: bool) -> Node:
    board = _with_tall_rows(board)
    board = _for_a_phone(board) if narrow and board.width > _NARROW else board
    width, height = board.width * _CELL + 2 * _MARGIN, board.height * _CELL + 2 * _MARGIN
    ground = rgb_of(board.look.colour, _GROUND)
    is_round = board.shape == "ring" and any(cell.box.x % 1 for cell in board.cells)
    style = _Style(board.look, "circle" if is_round else board.shape, colours)
    cells = {cell.id: cell for cell in board.cells}
    frame = {"x": 4 - _MARGIN, "y": 4 - _MARGIN, "width": width - 8, "height": height - 8}
    return el(
        f"svg.rb-board.{'rb-square' * (width < 1.5 * height)}",
        el(
            "rect",
            rx=width / 2 if is_round else 34,
            fill=ground,
            stroke=blend(ground, "#000000", 0.35),
            stroke_width=8,
            **frame,
        ),
        el("g", *_direction(board, ground), aria_hidden="true"),
        el("g", *(_column(column, colours, marks, ground) for column in board.columns)),
        el("g", *(_cell(cell, style, marks.among([cell.id])) for cell in board.cells)),
        el("g.rb-over", *_arrows(cells), aria_hidden="true"),
        el("g", *(piece for cell in board.cells for piece in _pieces(cell, marks))),
        el("g.rb-over", *(note for cell in board.cells for note in _beneath(cell)), aria_hidden="true"),
        viewBox=f"{-_MARGIN} {-_MARGIN} {width:.0f} {height:.0f}",
        style=f"--across:{width / _CELL:.2f};--down:{height / _CELL:.2f}",
        role="group",
        aria_label=capital(board.look.title),
        key=board.id,
    )


def _with_tall_rows(board: Board) -> Board:
    """Cards and points are taller than they are wide."""
    rows = {cell.box.y: _POINT_ROW for cell in board.cells if cell.shape in _POINTS}
    rows |= {column.box.y: _CARD_ROW for column in board.columns}
    if not rows:
        return board

    def lowered(y: float) -> float:
        return y + sum(height - 1 for row, height in rows.items() if row < y)

    def stretched(box: Box) -> Box:
        return Box(box.x, lowered(box.y), box.width, lowered(box.y + box.height) - lowered(box.y))

    cells = tuple(replace(cell, box=stretched(cell.box)) for cell in board.cells)
    return replace(board, cells=cells, height=lowered(board.height))


def _for_a_phone(board: Board) -> Board:
    if board.shape == "cards":
        bands = math.ceil(board.width / _NARROW)
        across, band = math.ceil(board.width / bands), board.height + 0.2
        width, height = float(across), bands * band - 0.2

        def moved(box: Box) -> Box:
            return replace(box, x=box.x % across, y=box.y + box.x // across * band)

    elif (
        board.width > 1.25 * _NARROW
        and board.height <= board.width / 2.5
        and not any(cell.shape in _POINTS for cell in board.cells)
    ):
        width, height = board.height, board.width

        def moved(box: Box) -> Box:
            return Box(board.height - box.y - box.height, box.x, box.height, box.width)

    else:
        return board
    cells = tuple(replace(cell, box=moved(cell.box)) for cell in board.cells)
    columns = tuple(replace(column, box=moved(column.box)) for column in board.columns)
    return replace(board, width=width, height=height, cells=cells, columns=columns)


def _centre(box: Box) -> tuple[float, float]:
    return (box.x + box.width / 2) * _CELL, (box.y + box.height / 2) * _CELL


def _direction(board: Board, ground: str) -> Iterator[Node]:
    """Inside a ring, an arrow shows which way play goes."""
    if board.shape != "ring" or min(board.width, board.height) < 4:
        return
    x, y, pale = board.width * _CELL / 2, board.height * _CELL / 2, blend(ground, "#ffffff", 0.22)
    radius = min(x, y) - 1.55 * _CELL
    for share in (0.25, 0.5, 0.75):
        yield el("circle.rb-line", cx=x, cy=y, r=radius * share, stroke=pale, opacity=1 - share)
    for turn in (0, 120, 240):
        tip = f"{x + radius * 0.5:.0f} {y - radius * 0.866:.0f}"
        arc = f"M{x - radius * 0.5:.0f} {y - radius * 0.866:.0f}A{radius:.0f} {radius:.0f} 0 0 1 {tip}"
        path = f"{arc}m-9 -21l9 21l-23 3"
        yield el("path.rb-way", d=path, stroke=pale, transform=f"rotate({turn} {x:.0f} {y:.0f})")


def _column(column: CardPlace, colours: Colours, marks: Highlights, ground: str) -> Node:
    place = f"translate({column.box.x * _CELL + 4:.0f} {column.box.y * _CELL + 1:.0f}) scale(.92)"
    if not (card := column.card):
        edge = blend(ground, "#ffffff", 0.3)
        return el("rect.rb-line", transform=place, width=100, height=140, rx=10, stroke=edge)
    label = f"Column {column.label}: {figures.card_words(card)}"
    return el(
        "g.rb-spot", *figures.card_figure(card, colours), transform=place, **pointable(card.id, label, marks)
    )


def _looks(cell: Cell) -> list[Look]:
    """What a cell shows besides its name: its word, its flags and the words of its other features."""
    plain = (feature for feature in cell.features if not feature.shape)
    found = (
        look
        for feature in plain
        for look in [each.look for each in feature.values if each.kind != "number"]
        or ([] if feature.values else [feature.look])
    )
    return [*([cell.word] if cell.word else []), *found]


def _words(cell: Cell) -> str:
    whose = f"seat {cell.owner}'s " if cell.owner else ""
    counts = Counter(map(figures.piece_words, cell.pieces))
    pieces = [*map(figures.piece_words, cell.pieces)] if cell.stacked else counts
    facts = [
        *([cell.word.title] if cell.word else []),
        *map(figures.feature_words, cell.features),
        *(marker.title for marker in cell.markers),
        *(each if cell.stacked or counts[each] == 1 else f"{counts[each]} of {each}" for each in pieces),
        *["out of play"] * cell.removed,
    ]
    return "; ".join([capital(f"{whose}space {cell.look.title}"), *facts])


def _outline(cell: Cell, board: _Style, style: str, fill: str | None) -> Node:
    width, height = cell.box.width * _CELL, cell.box.height * _CELL
    shape = cell.look if cell.look.icon else board.look
    if shape.icon and width == height:
        return el(f"path.{style}", d=shape.icon, transform=f"scale({width / 100:.2f})", fill=fill)
    if cell.shape in _POINTS:
        base, tip = (height - 2, 4) if cell.shape == "point-up" else (2, height - 4)
        return el(f"path.{style}", d=f"M3 {base:.0f}H{width - 3:.0f}L{width / 2:.0f} {tip:.0f}Z", fill=fill)
    corner = min(width, height) / 2 if cell.shape == "round" or board.shape == "circle" else 12
    return el(f"rect.{style}", x=4, y=4, width=width - 8, height=height - 8, rx=corner, fill=fill)


@lru_cache(maxsize=1024)
def _cell(cell: Cell, board: _Style, marks: Highlights) -> Node:
    width, height, looks = cell.box.width * _CELL, cell.box.height * _CELL, _looks(cell)
    owner = of_seat(board.colours, cell.owner) if cell.owner else None
    colour = next(filter(None, [*(look.colour for look in looks), cell.look.colour]), None)
    if colour:
        fill = blend(colour.rgb, "#ffffff", 0.5 if looks and (looks[0].icon or looks[0].symbol) else 0.3)
    elif cell.shape in _POINTS:
        fill = blend(_TILE, "#5b2f1c", 0.75 * (cell.number % 2))
    elif owner:
        fill = blend(owner.rgb, "#ffffff", 0.62)
    else:
        fill = blend(_TILE, _GROUND, 0.3 * (cell.end or (board.shape != "grid" and cell.number % 2 == 0)))
    marked = cell.id in marks.open or cell.id in marks.chosen
    parts: list[Child] = [
        el("rect", width=width, height=height, fill="transparent"),
        _outline(cell, board, "rb-ring", None) if marked else None,
        _outline(cell, board, "rb-edge", fill),
    ]
    if not cell.removed:
        parts += _markings(cell, board, looks, ink_on(fill))
    return el(
        f"g.rb-spot.{'rb-gone' * cell.removed}",
        *parts,
        transform=f"translate({cell.box.x * _CELL:.0f} {cell.box.y * _CELL:.0f})",
        **pointable(cell.id, _words(cell), marks),
    )


def _markings(cell: Cell, board: _Style, looks: Sequence[Look], ink: str) -> Iterator[Node]:
    width, height = cell.box.width * _CELL, cell.box.height * _CELL
    name = cell.look.symbol or cell.look.title
    if cell.shape in _POINTS:
        y = height + 9 if cell.shape == "point-up" else -9
        yield text(name, width / 2, y, 20, ink_on(rgb_of(board.look.colour, _GROUND)), width, "rb-light")
    elif cell.end:
        yield text(capital(name), width / 2, 24, 24, ink, width - 16)
    elif not (cell.pieces and cell.box.height == 1):
        yield text(name, width / 2, 19 + 3 * (cell.shape == "round"), 17, ink, width - 40, "rb-light")
    numbers = [
        each for each in cell.features if not each.shape and each.values and each.values[0].kind == "number"
    ]
    said = [*(look.title for look in looks if not look.icon and look.title != look.symbol)]
    said += [f"{each.look.symbol or each.look.title} {each.values[0].look.title}" for each in numbers]
    drawn = [look for look in looks if look.icon or look.symbol]
    for index, look in enumerate(() if cell.pieces else drawn):
        size = (42 if said else 50) / math.sqrt(len(drawn))
        yield emblem(
            look, width / 2 + (index - (len(drawn) - 1) / 2) * size, height / 2 + (0 if said else 7), size
        )
    if said and not cell.pieces:
        yield text(" ".join(said), width / 2, height - 17 if drawn else height / 2 + 18, 18, ink, width - 30)
    if cell.owner:
        colour = of_seat(board.colours, cell.owner).rgb
        yield el("circle", cx=17, cy=height - 17, r=12, fill=colour, stroke="#ffffff", stroke_width=2)
        yield text(str(cell.owner), 17, height - 17, 16, ink_on(colour))
    for index, marker in enumerate(cell.markers):
        yield emblem(marker, width - 20, 24 + 30 * index, 30)
    for feature in cell.features:
        if feature.shape == "heap":
            yield from _heap(feature.values[0].number or 0, rgb_of(feature.look.colour, "#8d5c30"), cell)


def _beneath(cell: Cell) -> Iterator[Node]:
    """What pieces cover is shown again at the edge, or only its colour would be left to go by."""
    x, y = cell.box.x * _CELL, (cell.box.y + cell.box.height) * _CELL
    if cell.pieces and cell.box.height == 1 and not cell.end:
        yield text(cell.look.symbol or cell.look.title, x + 82, y - 88, 16, INK, 44, "rb-label")
    for index, look in enumerate(_looks(cell)[:2] if cell.pieces else ()):
        if look.icon or look.symbol:
            yield emblem(look, x + 17 + 66 * index, y - 17, 28)
        else:
            yield text(
                look.title, x + cell.box.width * _CELL / 2, y - 5 - 16 * index, 17, INK, 90, "rb-label"
            )


def _heap(count: int, fill: str, cell: Cell) -> Iterator[Node]:
    """Laid out as a sunflower's seeds are, which looks like a handful."""
    width, height, shown = cell.box.width * _CELL, cell.box.height * _CELL, min(count, 30)
    spread = min(7.5, 27 / math.sqrt(max(shown, 1)))
    for index in range(shown):
        far, angle = spread * math.sqrt(index + 0.4), index * 2.4
        x, y = width / 2 + far * math.cos(angle), height / 2 + far * math.sin(angle) * height / width
        yield el("circle", cx=x, cy=y, r=6.5, fill=blend(fill, "#ffffff", index % 3 / 6), stroke=INK)
    yield text(str(count), width / 2, height - 18, 26, INK, width, "rb-label")


def _arrows(cells: dict[str, Cell]) -> Iterator[Node]:
    for cell in cells.values():
        for feature in cell.features:
            if feature.shape == "arrow" and (target := cells.get(feature.values[0].target or "")):
                (x, y), (to_x, to_y) = _centre(cell.box), _centre(target.box)
                far, fill = math.hypot(to_x - x, to_y - y) - 8, rgb_of(feature.look.colour)
                angle = math.degrees(math.atan2(to_y - y, to_x - x))
                bend = min(far / 5, 50)
                path = f"M0 0C{far / 3:.0f} {bend:.0f} {far / 2:.0f} {-bend / 2:.0f} {far - 24:.0f} 0"
                yield el(
                    "g",
                    el("path.rb-way", d=path, stroke="#ffffff", stroke_width=15),
                    el("path.rb-way", d=path, stroke=fill, stroke_width=10),
                    el("path", d=f"M{far:.0f} 0l-30 -16v32z", fill=fill, stroke="#ffffff", stroke_width=2),
                    el("circle", r=11, fill=fill, stroke="#ffffff", stroke_width=2),
                    transform=f"translate({x:.0f} {y + 8:.0f}) rotate({angle:.1f})",
                )


def kind_of(piece: Piece) -> str:
    """Pieces of one kind cannot be told apart."""
    return f"{piece.look.name}/{piece.owner or ''}/{piece.member.name if piece.member else ''}"


def _grouped(pieces: Sequence[Piece]) -> list[tuple[Piece, int]]:
    groups = [list(group) for _, group in itertools.groupby(sorted(pieces, key=kind_of), kind_of)]
    return [(group[0], len(group)) for group in groups]


def _spots(cell: Cell) -> Iterator[PieceSpot]:
    width, height, pieces = cell.box.width * _CELL, cell.box.height * _CELL, cell.pieces
    each = [(piece, 1) for piece in pieces]
    if cell.stacked:
        rise = min(30, 90 / len(pieces))
        for index, piece in enumerate(pieces):
            yield piece, 1, width / 2, height / 2 + 14 - index * rise, 60
    elif cell.shape in _POINTS:
        size = min(width * 0.84, height)
        room = max(1, min(_TALLEST_POINT, int(height / size * 1.4)))
        if len(each) > room:
            alike = len(_grouped(pieces)) == 1
            each = [*each[: room - 1], (pieces[-1], len(pieces) - room + 1)] if alike else _grouped(pieces)
        for index, (piece, count) in enumerate(each):
            y = size / 2 + 4 + index * min(size, (height - size - 8) / max(len(each) - 1, 1))
            yield piece, count, width / 2, height - y if cell.shape == "point-up" else y, size
    else:
        top = 36 if cell.end and height > _CELL else 0  # below its name
        if _packing(len(each), width - 8, height - top - 8)[0] < _SMALLEST_PIECE * (1 + cell.end / 2):
            each = _grouped(pieces)
        size, across = _packing(len(each), width - 8, height - top - 8)
        size, down = min(size, 76), math.ceil(len(each) / across)
        step = min(1.25 * size, (height - top) / down)
        for index, (piece, count) in enumerate(each):
            row, column = divmod(index, across)
            in_row = min(across, len(each) - row * across)
            x, y = (column - (in_row - 1) / 2) * size, (row - (down - 1) / 2) * step
            yield piece, count, width / 2 + x, (height + top) / 2 + y, size * 0.94


def _packing(count: int, width: float, height: float) -> tuple[float, int]:
    """The largest size at which so many fit, and how many then lie side by side."""
    return max((min(width / n, height / math.ceil(count / n)), n) for n in range(1, min(count, 12) + 1))


def _pieces(cell: Cell, marks: Highlights) -> Iterator[Node]:
    """`data-thing`, `data-at` and `data-count` let the browser slide a piece from where it was."""
    before = Counter[str]()
    for piece, count, x, y, size in _spots(cell) if cell.pieces else ():
        kind = kind_of(piece)
        before[kind] += 1
        figure = el(
            "g", *figures.piece_figure(piece, count), data_thing=kind, data_at=cell.id, data_count=count
        )
        place = (
            f"translate({cell.box.x * _CELL + x:.0f} {cell.box.y * _CELL + y:.0f}) scale({size / 100:.2f})"
        )
        if piece.id in marks.open | marks.chosen:
            ring = el("circle.rb-ring", r=56), el("circle.rb-edge", r=56, fill="transparent")
            yield el(
                "g.rb-spot",
                *ring,
                figure,
                transform=place,
                **pointable(piece.id, figures.piece_words(piece), marks),
            )
        else:
            key = f"{kind}@{cell.id}#{before[kind]}"
            yield el("g.rb-piece", figure, transform=place, key=key, aria_hidden="true")
