"""What never changes in a game's scenes: the empty boards, the faces of the cards, the seats' colours."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ribbit import limits
from ribbit.errors import Diagnostic, Place, SpecError, plain, spec_error
from ribbit.resolver import questions
from ribbit.resolver.tracks import column_letter
from ribbit.scene import layout
from ribbit.scene.layout import Spot
from ribbit.scene.looks import SEAT_COLOURS, looks_of
from ribbit.scene.model import (
    Board,
    BoardShape,
    Box,
    Card,
    CardPlace,
    Cell,
    CellShape,
    Colour,
    Feature,
    Id,
    Look,
    Route,
    Value,
    seat_id,
)
from ribbit.seats import with_seats
from ribbit.source.nodes import Node, Scalar
from ribbit.syntax import fields
from ribbit.typed import components as typed
from ribbit.typed.components import Attribute, Thing, Track
from ribbit.typed.rules import Ruleset


def seat_of(player: Thing | None) -> int | None:
    return player.seat if player else None


def id_of(what: str, name: str, owner: int | None = None, member: Look | None = None) -> Id:
    return f"{what}:{name}{f'/{member.name}' if member else ''}{f'@{owner}' if owner else ''}"


class Furniture:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset, self.components, root = ruleset, ruleset.components, ruleset.written.root
        components, self.looks, self.faults = self.components, looks_of(root), list[Diagnostic]()
        self.spots = [
            Spot(
                each.track,
                each.thing.name,
                each.number,
                seat_of(each.owner),
                each.thing in components.tracks[each.track].ends,
            )
            for each in components.spaces
        ]
        # On a board of cards two spaces can share a name, but never both exist.
        self.cell_ids = [id_of("space", spot.name, spot.owner) for spot in self.spots]
        self.spaces = dict(zip(self.cell_ids, components.things["space"], strict=True))
        self.seat_attributes = self._attributes("player", root, "seats")
        self.space_attributes = {
            key.text: self._attributes("space", node, "with") for key, node in fields.entries(root, "tracks")
        }
        self.colours = list(map(self._colour, components.seats))
        self.boards = list(self._boards())
        self.faces = list(map(self._face, components.cards))

    def value(self, value: int | Thing) -> Value:
        if isinstance(value, bool):
            return Value("flag", Look(str(value).lower(), "yes" if value else "no"))
        if isinstance(value, int):
            return Value("number", Look(str(value), str(value)), value)
        if value.kind == "player":
            look = Look(value.name, f"seat {value.name}", colour=self.colours[value.order])
            return Value("player", look, value.seat, seat_id(value.seat))
        target = self.cell_ids[value.order] if value.kind == "space" else None
        return Value(value.kind, self.looks[self.components.notation(value)], target=target)

    def member(self, family: typed.Family, key: typed.Key) -> Look | None:
        """Which of a family this is, apart from whose."""
        looks = [self.value(each).look for each in key[family.owned :]]
        if len(looks) < 2:
            return next(iter(looks), None)
        name, title = "-".join(each.name for each in looks), " ".join(each.title for each in looks)
        return Look(name, title, colour=next((each.colour for each in looks if each.colour), None))

    def feature(self, attribute: Attribute, value: typed.Value) -> Iterator[Feature]:
        each = [value] if isinstance(value, int | Thing) else list(value or ())
        if value is True:
            yield Feature(self.looks[attribute.name], ())
        elif each and value is not False:
            values = (self.value(one) for one in each if isinstance(one, int | Thing))
            yield Feature(self.looks[attribute.name], tuple(values))

    def _attributes(self, of: str, node: Node, key: str) -> list[Attribute]:
        known, names = self.components.attributes, (name.text for name, _ in fields.entries(node, key))
        return [known[of, name] for name in names if (of, name) in known and self.looks.drawn(name)]

    def _colour(self, seat: Thing) -> Colour:
        words = (
            each.values[seat.order] for each in self.components.attributes.values() if each.of == "player"
        )
        own = (
            self.looks[word.name].colour for word in words if isinstance(word, Thing) and word.kind == "word"
        )
        return next(filter(None, own), SEAT_COLOURS[seat.order % len(SEAT_COLOURS)])

    def _face(self, card: typed.Card) -> Card:
        looks, name = self.looks, card.thing.name
        features = (
            feature
            for each in self.components.attributes.values()
            if each.of == "card" and each.name not in ("owner", "copies") and looks.drawn(each.name)
            for feature in self.feature(each, each.values[card.thing.order])
        )
        back, text = (
            looks[card.back] if card.back else None,
            looks.hint(name, "text") or looks.hint(card.kind, "text"),
        )
        return Card("", looks[name], looks[card.kind], seat_of(card.owner), back, tuple(features), text)

    def _boards(self) -> Iterator[Board]:
        tracks, pictured, notes = self.components.tracks, dict[str, layout.Boxes](), dict[str, str]()
        free, players = [spot for spot in self.spots if not tracks[spot.track].columns], len(self.colours)
        for name in tracks:
            if isinstance(picture := self.looks.written(name, "layout"), Scalar):
                try:
                    if not any(spot.track == name for spot in free):
                        message = f"`{name}` is laid from cards, or is part of another layout."
                        raise spec_error("bad-layout", message, picture.place, "Remove this layout.")
                    pictured[name] = layout.pictured(picture, name, free, players, self._work_out)
                    free = [spot for spot in free if spot not in pictured[name]]
                except SpecError as error:
                    self.faults += error.diagnostics
                    notes[name] = plain(f"{error.diagnostics[0].place}: {error.diagnostics[0].message}")
        taken = {spot.track for boxes in pictured.values() for spot in boxes}
        for name, track in tracks.items():
            if name in pictured:
                yield self._board(name, "layout", pictured[name])
            elif name not in taken and self.looks.drawn(name):
                yield replace(self._usual(track), note=notes.get(name, ""))

    def _work_out(self, expression: str, place: Place) -> int:
        try:
            return questions.numbers(self.ruleset, questions.parse(expression), 0, limits.NUMBER)[-1]
        except SpecError as error:
            found = error.diagnostics[0]
            raise spec_error("bad-layout", found.message, place, found.fix) from None

    def _usual(self, track: Track) -> Board:
        spots = [self.spots[space.order] for space in track.spaces]
        if track.columns:
            return self._laid(track, spots)
        if track.width:
            board = self._board(track.name, "grid", layout.grid(spots, track.width))
            rows = tuple(map(str, range(int(board.height), 0, -1)))
            return replace(
                board, column_labels=tuple(map(column_letter, range(track.width))), row_labels=rows
            )
        if len(track.lanes) > 1:
            return self._board(track.name, "lanes", layout.lanes(spots))
        if track.ring:
            return self._board(track.name, "ring", layout.ring(spots))
        return self._board(track.name, "path", layout.path(spots))

    def _laid(self, track: Track, spots: list[Spot]) -> Board:
        """The rows of the cells are settled only once their cards are known."""
        shift, height = 0 if track.ends else 1, max(map(len, track.made.values())) + 1
        boxes = {spot: Box(spot.number - shift, 0, 1, height if spot.end else 1) for spot in spots}
        board, cells = self._board(track.name, "cards", boxes), []
        for cell in board.cells:
            name = cell.look.name.removeprefix(f"{track.name}-")
            word = name.removeprefix(column_letter(cell.number)).removeprefix("-")
            cells.append(cell if cell.end else replace(cell, word=self.looks[word]))
        columns = tuple(
            CardPlace(column_letter(n), Box(n - shift, 0), n, None) for n in range(1, track.columns + 1)
        )
        words = tuple(dict.fromkeys(cell.word for cell in cells if cell.word))
        return replace(board, height=height, cells=tuple(cells), columns=columns, words=words)

    def _shape(self, spot: Spot, box: Box, height: float) -> CellShape:
        wanted = self.looks.hint(spot.name, "shape") or self.looks.hint(spot.track, "shape")
        if wanted == "point" and box.height == 1 and not spot.end:
            return "point-up" if 2 * box.y >= height else "point-down"
        return "round" if wanted == "round" else "square"

    def _board(self, name: str, shape: BoardShape, boxes: layout.Boxes) -> Board:
        width = max(box.x + box.width for box in boxes.values())
        height = max(box.y + box.height for box in boxes.values())
        cells = []
        for cell_id, spot in zip(self.cell_ids, self.spots, strict=True):
            if box := boxes.get(spot):
                look, form = self.looks[spot.name], self._shape(spot, box, height)
                cells.append(Cell(cell_id, look, spot.track, box, spot.number, spot.owner, form, spot.end))
        routes = tuple(
            Route(
                tuple(self.cell_ids[space.order] for space in lane),
                seat if len(track.lanes) > 1 else None,
                track.ring,
            )
            for track in self.components.tracks.values()
            if not track.width and self.spots[track.spaces[0].order] in boxes
            for seat, lane in with_seats(track.lanes)
        )
        return Board(id_of("board", name), self.looks[name], shape, width, height, tuple(cells), routes)


@lru_cache(maxsize=8)
def furniture_of(ruleset: Ruleset) -> Furniture:
    return Furniture(ruleset)
