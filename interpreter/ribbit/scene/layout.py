"""Where a board's spaces lie: as in a picture under `display`, or else as the track's shape suggests."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ribbit import limits
from ribbit.errors import Place, nearest, spec_error
from ribbit.scene.model import Box
from ribbit.source.nodes import Scalar

_ROW = 10  # spaces in each row of a long path
_LONGEST_LINE = 14
_LONGEST_CIRCLE = 24
_SIDE = 64  # the most rows, or columns, of a picture
_WORD = re.compile(r"(?:\{[^{}]*\}|\S)+")
_SUM = re.compile(r"\{([^{}]*)\}")
_RUN = re.compile(r"(\D*)(\d{1,9})\.\.\1?(\d{1,9})(@\d+)?")
_GAP = re.compile(r"\.+")


@dataclass(frozen=True)
class Spot:
    """A space, as far as laying it out goes."""

    track: str
    name: str
    number: int
    owner: int | None = None  # a seat, from 1
    end: bool = False

    @property
    def written(self) -> str:
        return self.name if self.owner is None else f"{self.name}@{self.owner}"


Boxes = dict[Spot, Box]


def ring(spots: Sequence[Spot]) -> Boxes:
    """Clockwise from the top: a circle or, where that would leave the spaces small, a rectangle."""
    count = len(spots)
    places: list[tuple[float, float]]
    if count <= _LONGEST_CIRCLE:
        radius = max(0.6 / math.sin(math.pi / max(count, 2)), 0.8)
        angles = (2 * math.pi * index / count for index in range(count))
        places = [(radius * (1 + math.sin(angle)), radius * (1 - math.cos(angle))) for angle in angles]
    else:
        down = count // 5
        across = (count + 1) // 2 - down
        places = [(x, 0) for x in range(across)]
        places += [(across, y) for y in range(down)]
        places += [(x, down) for x in range(across, 0, -1)] + [(0, y) for y in range(down, 0, -1)]
    return {spot: Box(round(x, 3), round(y, 3)) for spot, (x, y) in zip(spots, places, strict=False)}


def path(spots: Sequence[Spot]) -> Boxes:
    """One line, or rows that wind back and forth, so that each space touches the next."""
    across, boxes = len(spots) if len(spots) <= _LONGEST_LINE else _ROW, {}
    for index, spot in enumerate(spots):
        y, x = divmod(index, across)
        boxes[spot] = Box(across - 1 - x if y % 2 else x, y)
    return boxes


def grid(spots: Sequence[Spot], width: int) -> Boxes:
    """Row by row from the bottom left."""
    top = len(spots) // width - 1
    return {spot: Box(index % width, top - index // width) for index, spot in enumerate(spots)}


def lanes(spots: Sequence[Spot]) -> Boxes:
    """A row for each player's own spaces, and one in the middle for those that all share."""
    rows: list[int | None] = [*sorted({spot.owner for spot in spots if spot.owner})]
    if any(spot.owner is None and not spot.end for spot in spots):
        rows.insert(len(rows) // 2, None)
    first = min(spot.number for spot in spots)
    return {
        spot: Box(spot.number - first, 0, 1, len(rows))
        if spot.end
        else Box(spot.number - first, rows.index(spot.owner))
        for spot in spots
    }


def pictured(
    picture: Scalar, track: str, spots: Sequence[Spot], players: int, work_out: Callable[[str, Place], int]
) -> Boxes:
    """Read a layout of `track`. It may name any of `spots`, and must name all of each track that it shows."""
    known = {spot.written: spot for spot in spots}
    known |= {spot.written.removeprefix(track): spot for spot in spots if spot.track == track}
    known |= {f"{spot.track}{spot.written}": spot for spot in spots if spot.name.isdecimal()}
    squares: dict[Spot, list[tuple[int, int]]] = defaultdict(list)
    places: dict[Spot, Place] = {}
    for x, y, name, place in _squares(picture, work_out):
        seat = name.partition("@")[2]
        if name in known:
            squares[known[name]].append((x, y))
            places[known[name]] = place
        elif not (seat.isdecimal() and len(seat) < 3 and int(seat) > players):  # an empty chair's lane
            own = f"Say whose it is, as in `{name}@1`." if f"{name}@1" in known else ""
            fix = own or nearest(name, known, "Name spaces as moves do, and write `.` for a gap.")
            raise spec_error("bad-layout", f"The layout names `{name}`, which is no space.", place, fix)
    boxes = {spot: _rectangle(spot, each, places[spot]) for spot, each in squares.items()}
    shown = {track, *(spot.track for spot in boxes)}
    if missing := [spot.written for spot in spots if spot.track in shown and spot not in boxes]:
        names = ", ".join(missing[:6]) + (f" and {len(missing) - 6} more" if len(missing) > 6 else "")
        fix = "Give every space of the track a place."
        raise spec_error("bad-layout", f"The layout leaves out {names}.", picture.place, fix)
    left, top = min(box.x for box in boxes.values()), min(box.y for box in boxes.values())
    return {spot: Box(box.x - left, box.y - top, box.width, box.height) for spot, box in boxes.items()}


def _squares(picture: Scalar, work_out: Callable[[str, Place], int]) -> Iterator[tuple[int, int, str, Place]]:
    """Each name in a picture, with its column and row."""
    for y, line in enumerate(re.finditer(r"\S.*", picture.text)):
        x = 0
        for word in _WORD.finditer(line[0]):
            place = picture.place_at(line.start() + word.start())
            for name in _names(word[0], place, work_out):
                if max(x, y) >= _SIDE:
                    message = f"A layout can have at most {_SIDE} rows of {_SIDE} spaces."
                    raise spec_error("bad-layout", message, place, "Break the row into several.")
                if name:
                    yield x, y, name, place
                x += 1


def _names(word: str, place: Place, work_out: Callable[[str, Place], int]) -> list[str]:
    """`7..9` is three spaces, and `...` three gaps."""
    if _GAP.fullmatch(word):
        return [""] * len(word)
    word = _SUM.sub(lambda found: str(work_out(found[1], place)), word)
    if not (run := _RUN.fullmatch(word)):
        return [word]
    first, last = int(run[2]), int(run[3])
    step = 1 if first <= last else -1
    return [f"{run[1]}{number}{run[4] or ''}" for number in range(first, last + step, step)[: limits.THINGS]]


def _rectangle(spot: Spot, squares: list[tuple[int, int]], place: Place) -> Box:
    xs, ys = zip(*squares, strict=True)
    box = Box(min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)
    if box.width * box.height != len(squares):
        fix = "To make a space larger, repeat its name so that it fills a rectangle."
        raise spec_error("bad-layout", f"The layout has `{spot.written}` in separate places.", place, fix)
    return box
