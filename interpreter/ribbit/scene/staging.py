"""Builds the scene from one seat's view."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from ribbit.errors import Diagnostic, plain
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.state import State
from ribbit.game.view import View
from ribbit.scene.furniture import furniture_of, id_of, seat_of
from ribbit.scene.model import (
    Board,
    Box,
    Card,
    Cell,
    Choice,
    Counter,
    Die,
    Feature,
    Id,
    Look,
    MovePart,
    Offer,
    Piece,
    Route,
    Scene,
    Seat,
    Zone,
    seat_id,
)
from ribbit.seats import index_of, of_seat
from ribbit.typed import components as typed
from ribbit.typed.components import One, Position, Thing


def scene_of(view: View, offers: bool = True, rolls: Mapping[str, One] | None = None) -> Scene:
    """With a state's `rolls`, dice go on showing them after the rules have done with them."""
    return _Stage(view, view.position, secrets=False).scene(offers, rolls or {})


def whole_scene(state: State) -> Scene:
    """With every secret in sight, and no moves."""
    return _Stage(state.view(), state.position, secrets=True).scene(False, state.rolls)


def layout_faults(game: Game) -> list[Diagnostic]:
    """Why each layout that cannot be used with these players and options is passed over."""
    return furniture_of(game.ruleset).faults


class _Stage:
    def __init__(self, view: View, position: Position, secrets: bool) -> None:
        self.view, self.position, self.secrets = view, position, secrets
        self.furniture = furniture_of(view.game.ruleset)
        self.components, self.looks = self.furniture.components, self.furniture.looks
        self.counters = tuple(self._counters())
        self.zones = tuple(self._zones())
        self.standing: dict[Id, list[tuple[int, Piece]]] = collections.defaultdict(list)  # with their heights
        self.reserve: dict[str, list[Piece]] = collections.defaultdict(list)  # by track
        for kind in self.components.pieces.values():
            if self.looks.drawn(kind.name):
                self._place(kind)

    def scene(self, offers: bool, rolls: Mapping[str, One]) -> Scene:
        view = self.view
        return Scene(
            plain(view.game.title),
            view.seat,
            self.looks[view.phase] if view.phase else None,
            tuple(map(self._seat, self.components.seats)),
            tuple(map(self._board, self.furniture.boards)),
            self.zones,
            self.counters,
            tuple(self._dice(rolls)),
            tuple(map(self._offer, view.moves())) if offers else (),
            view.outcome.winners if view.outcome else None,
        )

    def _members(self, family: typed.Family) -> Iterator[tuple[typed.Key, int | None, Look | None]]:
        """Each one's key, owner and member."""
        for key in family.keys if self.looks.drawn(family.name) else ():
            yield key, seat_of(family.owner(key)), self.furniture.member(family, key)

    def _markers(self, target: Id) -> tuple[Look, ...]:
        shared = (each for each in self.counters if each.owner is None and each.member is None)
        return tuple(each.look for each in shared if each.value and each.value.target == target)

    def _badges(self, seat: int) -> tuple[Look, ...]:
        return tuple(look for look in self._markers(seat_id(seat)) if look.symbol)

    def _seat(self, player: Thing) -> Seat:
        furniture, seat = self.furniture, player.seat
        features = (
            feature
            for each in furniture.seat_attributes
            for feature in furniture.feature(each, self._attribute(each, player))
        )
        colour, to_move, out = (
            furniture.colours[player.order],
            seat in self.view.to_move,
            seat not in self.view.players,
        )
        return Seat(seat_id(seat), seat, colour, to_move, out, tuple(features), self._badges(seat))

    def _attribute(self, attribute: typed.Attribute, thing: Thing) -> typed.Value:
        return self.position.changed.get((attribute.name, thing), attribute.values[thing.order])

    def _counters(self) -> Iterator[Counter]:
        for name, each in self.components.variables.items():
            for key, owner, member in () if each.implied else self._members(each):
                held, hidden = (
                    self.position.values[name, key],
                    not self.secrets and self.view.hides(name, key),
                )
                value = None if held is None or held is False else self.furniture.value(held)
                yield Counter(
                    id_of("counter", name, owner, member),
                    self.looks[name],
                    owner,
                    each.kind,
                    value,
                    hidden,
                    member,
                )

    def _dice(self, rolls: Mapping[str, One]) -> Iterator[Die]:
        for name, die in self.components.dice.items():
            if self.looks.drawn(name):
                held = self.position.dice.get(name)
                needed = bool(held) and held in die.weights
                shows = held if needed else rolls.get(name)
                yield Die(
                    id_of("die", name),
                    self.looks[name],
                    None if shows is None else self.furniture.value(shows),
                    needed,
                )

    def _zones(self) -> Iterator[Zone]:
        for name, zone in self.components.zones.items():
            for key, owner, member in self._members(zone):
                exposed = self.view.exposed if zone.seen_by != "all" else frozenset()
                held = self.position.zones[name, key]
                if zone.ordered:
                    # Where chance has yet to say which card lies, even one who sees all is shown a back.
                    order = self.position.orders[name, key]
                    cards = [self._card(card, exposed) if card else Card("") for card in order]
                else:
                    cards = [self._card(card, exposed) for card in sorted(held, key=self._first_copy)]
                    cards.sort(key=_backs_last)
                zone_id = id_of("zone", name, owner, member)
                yield Zone(
                    zone_id,
                    self.looks[name],
                    owner,
                    zone.seen_by,
                    _numbered(zone_id, cards),
                    zone.ordered,
                    member,
                )

    def _first_copy(self, card: Thing) -> tuple[int, bool]:
        """Which copy this is could tell where the others have been."""
        return self.components.cards[card.order].copies[
            0
        ].order if card.order >= 0 else -1, card in self.view.exposed

    def _card(self, card: Thing, exposed: frozenset[Thing]) -> Card:
        if card.order >= 0:
            face = self.furniture.faces[card.order]
            return replace(face, exposed=True) if card in exposed else face
        if card.name.isdecimal():
            return Card("", owner=int(card.name))
        return Card("", back=self.looks[card.name] if card.name else None)

    def _place(self, kind: typed.Piece) -> None:
        look, position, furniture = self.looks[kind.name], self.position, self.furniture
        lone = kind.owned and kind.count == 1 and len(kind.axes) == 1
        distances = {}
        for key, owner, _ in self._members(kind):
            if lone and owner and kind.counts_laps and (spaces := position.pieces[kind.name, key]):
                lane, gone = (
                    kind.track.lanes[index_of(owner) % len(kind.track.lanes)],
                    position.removed.get(kind.track.name, ()),
                )
                lane = tuple(space for space in lane if space not in gone)
                distances[key] = position.laps[kind.name, key] * len(lane) + lane.index(spaces[0])
        for key, owner, member in self._members(kind):
            colour = of_seat(furniture.colours, owner) if owner else (member and member.colour) or look.colour
            behind = max(distances.values()) - distances[key] if key in distances else None
            height = position.values[kind.heights.name, key] if kind.heights else None
            badges, spaces = self._badges(owner) if lone and owner else (), position.pieces[kind.name, key]
            for number in range(kind.count):
                piece = Piece(
                    f"{id_of('piece', kind.name, owner, member)}:{number}",
                    look,
                    owner,
                    colour,
                    member,
                    badges,
                    behind,
                )
                if number < len(spaces):
                    self.standing[furniture.cell_ids[spaces[number].order]].append(
                        (height if isinstance(height, int) else -1, piece)
                    )
                else:
                    self.reserve[furniture.spots[kind.track.spaces[0].order].track].append(piece)

    def _board(self, board: Board) -> Board:
        tracks = [self.components.tracks[name] for name in dict.fromkeys(cell.track for cell in board.cells)]
        if tracks[0].columns:
            board = self._laid(board, tracks[0])
        gone = {
            self.furniture.cell_ids[space.order]
            for each in tracks
            for space in self.position.removed.get(each.name, ())
        }
        cells = tuple(
            replace(cell, removed=True) if cell.id in gone else self._cell(cell) for cell in board.cells
        )
        routes = (
            replace(each, cells=tuple(cell for cell in each.cells if cell not in gone))
            for each in board.routes
        )
        reserve = tuple(piece for track in tracks for piece in self.reserve[track.name])
        return replace(board, cells=cells, routes=tuple(routes), reserve=reserve)

    def _laid(self, board: Board, track: typed.Track) -> Board:
        columns, by_id = list(board.columns), {cell.id: cell for cell in board.cells}
        cells = [by_id[self.furniture.cell_ids[end.order]] for end in track.ends]
        for index, card in enumerate(self.position.laid[track.name]):
            face = replace(self.furniture.faces[card.order], id=f"{board.id}/{columns[index].label}")
            columns[index] = replace(columns[index], card=face)
            for row, space in enumerate(track.made[index + 1, card], 1):
                cell = by_id[self.furniture.cell_ids[space.order]]
                cells.append(replace(cell, box=Box(cell.box.x, row)))
        cells.sort(key=lambda cell: cell.number)
        return replace(
            board,
            cells=tuple(cells),
            columns=tuple(columns),
            routes=(Route(tuple(cell.id for cell in cells)),),
        )

    def _cell(self, cell: Cell) -> Cell:
        space, features = self.furniture.spaces[cell.id], []
        for each in self.furniture.space_attributes[cell.track]:
            value = self._attribute(each, space)
            shape = self.looks.hint(each.name, "shape") if type(value) is int else ""
            for feature in self.furniture.feature(each, value):
                if shape == "heap":
                    features.append(replace(feature, shape="heap"))
                elif shape == "arrow" and value:
                    to = replace(feature.values[0], target=self._numbered_cell(cell, value))
                    features.append(Feature(feature.look, (to,), "arrow" if to.target else ""))
                elif value != 0:
                    features.append(feature)
        standing, markers = (
            sorted(self.standing.get(cell.id, ()), key=lambda each: each[0]),
            self._markers(cell.id),
        )
        if not (features or standing or markers):
            return cell
        pieces, stacked = tuple(piece for _, piece in standing), any(height >= 0 for height, _ in standing)
        return replace(cell, features=tuple(features), pieces=pieces, stacked=stacked, markers=markers)

    def _numbered_cell(self, near: Cell, number: object) -> Id | None:
        found = (
            cell_id
            for cell_id, spot in zip(self.furniture.cell_ids, self.furniture.spots, strict=True)
            if spot.track == near.track and spot.number == number and spot.owner in (None, near.owner)
        )
        return next(found, None)

    def _offer(self, move: Move) -> Offer:
        game, name = self.view.game, move.text.partition(" ")[0]
        written, choices = game.rules.actions[name], []
        mentioned = {each.name: each.tree.names() for each in written.choices}
        made = zip(game.ruleset.actions[name].choices, game.arguments_of(move), strict=True)
        for (called, is_set), run in groupby(
            made, lambda each: (each[0].set or each[0].local.name, bool(each[0].set))
        ):
            picks = (
                self._pick(value, called, mentioned.get(called, set()))
                for _, value in run
                if value is not None
            )
            choices.append(Choice(called, tuple(picks), is_set))
        return Offer(move.text, self.looks[name], tuple(choices), plain(written.text))

    def _pick(self, chosen: int | Thing, choice: str, mentioned: set[str]) -> MovePart:
        value, seat = self.furniture.value(chosen), of_seat(self.components.seats, self.view.seat or 1)
        text, targets = self.components.notation(chosen, seat), (value.target,) if value.target else ()
        if isinstance(chosen, Thing) and chosen.kind in ("card", "space"):
            value = replace(value, look=self.looks[text])
        if isinstance(chosen, Thing) and chosen.kind == "card":
            return MovePart(text, value, self._alike(chosen, mentioned))
        return MovePart(text, value, targets or self._in_line(choice, chosen))

    def _in_line(self, choice: str, number: object) -> tuple[Id, ...]:
        """A number that is called `column` or `row` is picked on the grid, if there is just one."""
        grids = [
            track for track in self.components.tracks.values() if track.width and self.looks.drawn(track.name)
        ]
        if len(grids) != 1 or choice not in ("column", "row"):
            return ()
        places = ((divmod(index, grids[0].width), space) for index, space in enumerate(grids[0].spaces))
        return tuple(
            self.furniture.cell_ids[space.order]
            for at, space in places
            if at[choice == "column"] + 1 == number
        )

    def _alike(self, chosen: Thing, mentioned: set[str]) -> tuple[Id, ...]:
        """All the like cards in sight: which copy this is would tell where the others have been."""
        face = self.furniture.faces[chosen.order]
        found = [
            (zone, card.id)
            for zone in self.zones
            for card in zone.cards
            if card.look is face.look and card.owner == face.owner
        ]
        found = [each for each in found if each[0].look.name in mentioned] or found
        found = [each for each in found if each[0].owner in (None, self.view.seat)] or found
        return tuple(card_id for _, card_id in found)


def _backs_last(card: Card) -> tuple[bool, str, int]:
    return (False, "", 0) if card.look else (True, card.back.name if card.back else "", card.owner or 0)


def _numbered(zone_id: Id, cards: Iterable[Card]) -> tuple[Card, ...]:
    """A card's id says only what is in sight: its zone, its face and how many like it come before."""
    before, numbered = collections.Counter[str](), []
    for card in cards:
        name = id_of("card", card.look.name if card.look else "", card.owner)
        numbered.append(replace(card, id=f"{zone_id}/{name}:{before[name]}"))
        before[name] += 1
    return tuple(numbered)
