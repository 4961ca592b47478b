"""Builds the scene from one seat's view."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from ribbit.automaton.expr import NOTHING, members
from ribbit.automaton.machine import Slots
from ribbit.compiler import things as kit
from ribbit.errors import Diagnostic, Place, RibbitError, SpecError, plain, spec_error
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.state import State
from ribbit.game.view import View
from ribbit.resolver.tracks import column_letter
from ribbit.scene import layout
from ribbit.scene.layout import Spot
from ribbit.scene.looks import SEAT_COLOURS, looks_of
from ribbit.scene.model import (
    Board,
    BoardShape,
    Box,
    Card,
    Cell,
    CellShape,
    Choice,
    Colour,
    Column,
    Counter,
    Die,
    Feature,
    Look,
    Offer,
    Pick,
    Piece,
    Route,
    Scene,
    Seat,
    Value,
    Zone,
    seat_id,
)
from ribbit.source.nodes import Mapping, Scalar
from ribbit.syntax import fields


def scene_of(view: View, offers: bool = True) -> Scene:
    return _Stage(view, view.slots, view.hidden, view.blanks).scene(offers)


def whole_scene(state: State) -> Scene:
    """With every secret in sight, and no moves."""
    return _Stage(state.view(), state.slots, 0, []).scene(False)


def layout_faults(game: Game) -> list[Diagnostic]:
    """Why each layout that cannot be used with these players and options is passed over."""
    return _bare(game.spec.root, game).faults


def _seat(owner: int) -> int | None:
    return None if owner == NOTHING else owner + 1


def _id(what: str, name: str, owner: int | None = None) -> str:
    return f"{what}:{name}" if owner is None else f"{what}:{name}@{owner}"


class _Bare:
    """What never changes in a game: the empty boards, and the faces of the cards."""

    def __init__(self, game: Game) -> None:
        self.game, self.things, self.looks = game, game.things, looks_of(game.spec.root)
        things, self.faults = self.things, list[Diagnostic]()
        self.spots = [
            Spot(
                each.track,
                each.name,
                each.number,
                _seat(each.owner),
                bool(things.tracks[each.track].ends >> i & 1),
            )
            for i, each in enumerate(things.spaces)
        ]
        self.cell_ids = [_id("space", spot.name, spot.owner) for spot in self.spots]
        self.spaces = {name: index for index, name in enumerate(self.cell_ids)}
        self.seat_attributes = self._attributes("player", game.spec.root, "seats")
        self.space_attributes = {
            key.text: self._attributes("space", node, "with")
            for key, node in fields.entries(game.spec.root, "tracks")
        }
        self.colours = [self._colour(seat) for seat in range(game.players)]
        self.boards = list(self._boards())
        self.faces = [self._face(card) for card in range(len(things.cards))]

    def value(self, kind: str, value: int) -> Value:
        name = self.things.name(kind, value)
        if kind == "player":
            look = Look(name, f"seat {name}", colour=self.colours[value])
            return Value(kind, look, value + 1, seat_id(value + 1))
        if kind in ("number", "flag"):
            title = name if kind == "number" else "yes" if value else "no"
            return Value(kind, Look(name, title), value if kind == "number" else None)
        return Value(kind, self.looks[name], target=self.cell_ids[value] if kind == "space" else None)

    def feature(self, name: str, attribute: kit.Attribute, value: int) -> Iterator[Feature]:
        if attribute.kind == "flag" and not attribute.is_set:
            yield from [Feature(self.looks[name], ())] * value
        elif value if attribute.is_set else attribute.kind == "number" or value != NOTHING:
            each = members(value) if attribute.is_set else [value]
            yield Feature(self.looks[name], tuple(self.value(attribute.kind, one) for one in each))

    def _attributes(self, whose: str, node: object, key: str) -> dict[str, kit.Attribute]:
        names = (name.text for name, _ in fields.entries(node if isinstance(node, Mapping) else None, key))
        known = self.things.attributes
        return {
            name: known[whose, name] for name in names if (whose, name) in known and self.looks.drawn(name)
        }

    def _colour(self, seat: int) -> Colour:
        own = (
            self.looks[self.things.name("word", each.values[seat])].colour
            for (whose, _), each in self.things.attributes.items()
            if whose == "player" and each.kind == "word" and not each.is_set
        )
        return next(filter(None, own), SEAT_COLOURS[seat % len(SEAT_COLOURS)])

    def _face(self, index: int) -> Card:
        card, looks = self.things.cards[index], self.looks
        features = (
            feature
            for (whose, name), each in self.things.attributes.items()
            if whose == "card" and name not in ("owner", "copies") and looks.drawn(name)
            for feature in self.feature(name, each, each.values[index])
        )
        back = looks[card.back] if isinstance(card.back, str) else None
        text = looks.hint(card.name, "text") or looks.hint(card.kind, "text")
        return Card("", looks[card.name], looks[card.kind], _seat(card.owner), back, tuple(features), text)

    def _boards(self) -> Iterator[Board]:
        tracks, pictured, notes = self.things.tracks, dict[str, layout.Boxes](), dict[str, str]()
        free = [spot for spot in self.spots if not tracks[spot.track].laying]
        for name in tracks:
            if isinstance(picture := self.looks.written(name, "layout"), Scalar):
                try:
                    if not any(spot.track == name for spot in free):
                        message = f"`{name}` is laid from cards, or is part of another layout."
                        raise spec_error("bad-layout", message, picture.place, "Remove this layout.")
                    pictured[name] = layout.pictured(picture, name, free, self.game.players, self._work_out)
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
            value = self.game.initial_state().evaluate(expression)
        except RibbitError as error:
            raise spec_error(
                "bad-layout", error.diagnostics[0].message, place, error.diagnostics[0].fix
            ) from None
        if type(value) is not int:
            raise spec_error("bad-layout", f"`{expression}` is no number.", place, "Use numbers and options.")
        return value

    def _usual(self, track: kit.Track) -> Board:
        spots = [self.spots[space] for space in track.spaces]
        if track.laying:
            return self._laid(track, track.laying, spots)
        if len(track.routes) > 1:
            return self._board(track.name, "lanes", layout.lanes(spots))
        if track.ring:
            return self._board(track.name, "ring", layout.ring(spots))
        return self._board(track.name, "path", layout.path(spots))

    def _laid(self, track: kit.Track, laying: kit.Laying, spots: list[Spot]) -> Board:
        """The rows of the cells are settled only once their cards are known."""
        shift, height = 0 if track.ends else 1, max(shape.bit_count() for shape in laying.shapes) + 1
        boxes = {spot: Box(spot.number - shift, 0, 1, height if spot.end else 1) for spot in spots}
        board = self._board(track.name, "cards", boxes)
        cells = []
        for cell in board.cells:
            name = self.spots[self.spaces[cell.id]].name.removeprefix(f"{track.name}-")
            word = name.removeprefix(column_letter(cell.number)).removeprefix("-")
            cells.append(cell if cell.end else replace(cell, word=self.looks[word]))
        numbers = range(1, laying.cards.size + 1)
        columns = tuple(Column(column_letter(n), Box(n - shift, 0), n, None) for n in numbers)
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
                tuple(self.cell_ids[space] for space in route),
                seat if len(track.routes) > 1 else None,
                track.ring,
            )
            for track in self.things.tracks.values()
            if self.spots[track.spaces[0]] in boxes
            for seat, route in enumerate(track.routes, 1)
        )
        return Board(_id("board", name), self.looks[name], shape, width, height, tuple(cells), routes)


@lru_cache(maxsize=8)
def _bare(root: Mapping, game: Game) -> _Bare:
    """`root` is part of the key, since games that differ only in `display` are equal."""
    return _Bare(game)


class _Stage:
    def __init__(self, view: View, slots: Slots, hidden: int, hidden_values: Sequence[int]) -> None:
        self.view, self.slots, self.hidden, self.hidden_values = view, slots, hidden, hidden_values
        self.bare = _bare(view.game.spec.root, view.game)
        self.things, self.looks = self.bare.things, self.bare.looks
        self.counters = tuple(self._counters())
        self.zones = tuple(self._zones())
        self.pieces: dict[int | str, list[Piece]] = collections.defaultdict(
            list
        )  # by space, or by track if off it
        for kind in self.things.pieces.values():
            if self.looks.drawn(kind.name):
                self._place(kind)

    def scene(self, offers: bool) -> Scene:
        view = self.view
        return Scene(
            plain(view.game.title),
            view.seat,
            self.looks[view.phase] if view.phase else None,
            tuple(map(self._seat, range(1, view.game.players + 1))),
            tuple(map(self._board, self.bare.boards)),
            self.zones,
            self.counters,
            tuple(self._dice()),
            tuple(map(self._offer, view.moves())) if offers else (),
            view.outcome.winners if view.outcome else None,
        )

    def _markers(self, target: str) -> tuple[Look, ...]:
        shared = (each for each in self.counters if each.owner is None)
        return tuple(each.look for each in shared if each.value and each.value.target == target)

    def _badges(self, seat: int) -> tuple[Look, ...]:
        return tuple(look for look in self._markers(seat_id(seat)) if look.symbol)

    def _seat(self, seat: int) -> Seat:
        features = (
            feature
            for name, each in self.bare.seat_attributes.items()
            for feature in self.bare.feature(name, each, each.values[seat - 1])
        )
        to_move, out = seat in self.view.to_move, seat not in self.view.players
        return Seat(
            seat_id(seat),
            seat,
            self.bare.colours[seat - 1],
            to_move,
            out,
            tuple(features),
            self._badges(seat),
        )

    def _counters(self) -> Iterator[Counter]:
        for name, each in self.things.variables.items():
            for index in range(each.cells.size * self.looks.drawn(name)):
                owner, held = index + 1 if each.each else None, self.slots[each.cells.base + index]
                hidden = each.cells.base + index in self.hidden_values
                unset = each.kind != "number" and held == (0 if each.kind == "flag" else NOTHING)
                value = None if hidden or unset else self.bare.value(each.kind, held)
                yield Counter(_id("counter", name, owner), self.looks[name], owner, each.kind, value, hidden)

    def _dice(self) -> Iterator[Die]:
        for name, die in self.things.dice.items():
            if self.looks.drawn(name):
                shows = self.slots[die.shows.slot or 0]
                rolled = shows != (0 if die.kind == "number" else NOTHING) and shows in die.weights
                yield Die(
                    _id("die", name), self.looks[name], self.bare.value(die.kind, shows) if rolled else None
                )

    def _zones(self) -> Iterator[Zone]:
        things, faces = self.things, self.bare.faces
        shown = self.view.public
        for name, zone in things.zones.items():
            for index in range((things.players if zone.each else 1) * self.looks.drawn(name)):
                owner, pile = (
                    index + 1 if zone.each else None,
                    self.slots[things.piles.base + zone.first + index],
                )
                exposed = shown if zone.seen_by != "all" else 0
                seen = sorted(
                    (things.first_copies[card], exposed >> card & 1) for card in members(pile & ~self.hidden)
                )
                backs = (
                    Card("", owner=None if face.back else face.owner, back=face.back)
                    for face in (faces[card] for card in members(pile & self.hidden))
                )
                cards = [
                    *(replace(faces[card], exposed=bool(known)) for card, known in seen),
                    *sorted(backs, key=lambda card: (card.back.name if card.back else "", card.owner or 0)),
                ]
                zone_id = _id("zone", name, owner)
                yield Zone(zone_id, self.looks[name], owner, zone.seen_by, _numbered(zone_id, cards))

    def _place(self, kind: kit.Piece) -> None:
        look, lone = self.looks[kind.name], kind.each and kind.count == 1
        placed = [kind.on(self.slots, index) for index in kind.owners]
        distances = {}
        for index, spaces in enumerate(placed):
            if kind.laps and kind.each and spaces:
                route = kind.track.routes[index % len(kind.track.routes)]
                distances[index] = self.slots[kind.laps.base + index] * len(route) + route.index(min(spaces))
        for index, spaces in enumerate(placed):
            owner = index + 1 if kind.each else None
            colour = self.bare.colours[index] if kind.each else look.colour
            behind = max(distances.values()) - distances[index] if index in distances else None
            places: list[int | str] = [space for space, count in spaces.items() for _ in range(count)]
            for number, place in enumerate(places + [kind.track.name] * (kind.count - len(places))):
                piece_id, badges = (
                    f"{_id('piece', kind.name, owner)}:{number}",
                    self._badges(index + 1) * lone,
                )
                self.pieces[place].append(Piece(piece_id, look, owner, colour, None, badges, behind))

    def _board(self, board: Board) -> Board:
        tracks = dict.fromkeys(cell.track for cell in board.cells)
        cells, columns = board.cells, board.columns
        if laying := self.things.tracks[cells[0].track].laying:
            laid = self.slots[laying.cards.base : laying.cards.base + laying.cards.size]
            columns = tuple(
                column
                if card == NOTHING
                else replace(column, card=replace(self.bare.faces[card], id=f"{board.id}/{column.label}"))
                for column, card in zip(columns, laid, strict=True)
            )
            rows, made = collections.Counter[int](), []
            for cell in cells:
                if self.slots[laying.spaces.base] >> self.bare.spaces[cell.id] & 1:
                    rows[cell.number] += 1
                    made.append(cell if cell.end else replace(cell, box=Box(cell.box.x, rows[cell.number])))
            cells = tuple(made)
            board = replace(board, routes=(Route(tuple(cell.id for cell in cells)),))
        reserve = tuple(piece for track in tracks for piece in self.pieces[track])
        return replace(board, cells=tuple(map(self._cell, cells)), columns=columns, reserve=reserve)

    def _cell(self, cell: Cell) -> Cell:
        space, features = self.bare.spaces[cell.id], []
        for name, each in self.bare.space_attributes[cell.track].items():
            value = self.slots[each.cells.base + space] if each.cells else each.values[space]
            shape = self.looks.hint(name, "shape") if each.kind == "number" and not each.is_set else ""
            for feature in self.bare.feature(name, each, value):
                if shape == "heap":
                    features.append(replace(feature, shape="heap"))
                elif shape == "arrow" and value:
                    to = replace(feature.values[0], target=self._numbered_cell(cell, value))
                    features.append(Feature(feature.look, (to,), "arrow" if to.target else ""))
                elif value or each.kind != "number":
                    features.append(feature)
        pieces, markers = tuple(self.pieces[space]), self._markers(cell.id)
        return (
            replace(cell, features=tuple(features), pieces=pieces, markers=markers)
            if features or pieces or markers
            else cell
        )

    def _numbered_cell(self, near: Cell, number: int) -> str | None:
        found = (
            cell_id
            for cell_id, spot in zip(self.bare.cell_ids, self.bare.spots, strict=True)
            if spot.track == near.track and spot.number == number and spot.owner in (None, near.owner)
        )
        return next(found, None)

    def _offer(self, move: Move) -> Offer:
        game = self.view.game
        verb = game.automaton.verbs[move.choice[0]]
        action, seat = game.rules.actions[verb.name], (move.seat or 0) - 1
        choices = []
        for choosing, kind, chosen in zip(action.choices, verb.kinds, move.choice[1:], strict=False):
            picks = []
            if chosen >= 0:
                value = self.bare.value(kind, chosen)
                targets = self._alike(chosen, choosing.tree.names()) if kind == "card" else (value.target,)
                picks.append(Pick(self.things.name(kind, chosen, seat), value, tuple(filter(None, targets))))
            choices.append(Choice(choosing.name, tuple(picks)))
        return Offer(move.text, self.looks[verb.name], tuple(choices), plain(action.text))

    def _alike(self, chosen: int, mentioned: set[str]) -> tuple[str, ...]:
        """All the like cards in sight: which copy this is would tell where the others have been."""
        face = self.bare.faces[chosen]
        found = [
            (zone, card.id)
            for zone in self.zones
            for card in zone.cards
            if (card.look, card.owner) == (face.look, face.owner)
        ]
        found = [each for each in found if each[0].look.name in mentioned] or found
        found = [each for each in found if each[0].owner in (None, self.view.seat)] or found
        return tuple(card_id for _, card_id in found)


def _numbered(zone_id: str, cards: Iterable[Card]) -> tuple[Card, ...]:
    """A card's id says only what is in sight: its zone, its face and how many like it come before."""
    before, numbered = collections.Counter[str](), []
    for card in cards:
        name = _id("card", card.look.name if card.look else "", card.owner)
        numbered.append(replace(card, id=f"{zone_id}/{name}:{before[name]}"))
        before[name] += 1
    return tuple(numbered)
