"""Zones, counters, markers and dice: a table of what each seat has, and a line for each shared thing."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import TypeVar

from rich.text import Text

from ribbit.display.board.canvas import flow, labelled, words_of
from ribbit.display.board.marks import Marks, style_of
from ribbit.phrases import capital
from ribbit.scene.model import Card, Counter, Look, Seat, Zone
from ribbit.seats import of_seat

Held = TypeVar("Held", Zone, Counter)
Holding = list[list[Text]]  # lines of items, each of which may flow on
SeatColumn = tuple[Text, list[Holding]]  # a heading, and an entry for each seat
_GAP = 2
_NARROW = 20  # rather than squeeze a column below this, start another table
_NONE = Text("none", "dim")


class Holdings:
    def __init__(self, marks: Marks, width: int) -> None:
        self.marks, self.scene, self.width = marks, marks.scene, width

    def lines(self) -> list[Text]:
        return [*self._table(), *self._shared()]

    def _shared(self) -> Iterator[Text]:
        marks, scene = self.marks, self.scene
        for zones in _by_name(zone for zone in scene.zones if zone.owner is None):
            entry = self._zones(zones) or [[_NONE]] * (zones[0].seen_by == "all")
            yield from self._labelled(self._zone_heading(zones), entry)
        for counters in _by_name(each for each in scene.counters if each.owner is None and not each.hidden):
            first = counters[0]
            if first.kind == "player" and first.look.symbol and not first.member:
                marks.sign(first.look)  # it is shown beside its seat
            else:
                yield from self._labelled(marks.heading(first.look), self._counters(counters))
        dice = [
            Text.assemble((f"{capital(die.look.title)}:", "bold"), " ", marks.value(die.value))
            for die in scene.dice
            if die.value and die.needed
        ]
        yield from flow(dice, self.width, "  ")

    def _labelled(self, heading: Text, entry: Holding) -> list[Text]:
        if len(entry) < 2:
            return labelled(heading, entry[0], self.width) if entry else []
        below = (Text("  ") + line for items in entry for line in flow(items, self.width - 2, indent=2))
        return [*labelled(heading, [], self.width), *below]

    def _columns(self) -> list[SeatColumn]:
        """A column that is empty for every seat is left out, but for the first zone's."""
        marks, scene, seats = self.marks, self.scene, self.scene.seats
        columns: list[SeatColumn] = []
        for look in dict.fromkeys(feature.look for seat in seats for feature in seat.features):
            entries = [[marks.values(each) for each in seat.features if each.look == look] for seat in seats]
            columns.append((marks.heading(look), entries))
        columns += self._lone_pieces()
        for counters in _by_name(each for each in scene.counters if each.owner):
            entries = [self._counters(_owned(counters, seat)) for seat in seats]
            columns += [(marks.heading(counters[0].look), entries)] * any(entries)
        for index, zones in enumerate(_by_name(zone for zone in scene.zones if zone.owner)):
            entries = [self._zones(_owned(zones, seat)) for seat in seats]
            if any(entries) or not index:
                columns.append((self._zone_heading(zones), [entry or [[_NONE]] for entry in entries]))
        return columns

    def _table(self) -> Iterator[Text]:
        """Columns that do not fit go into a further table below."""
        columns, seats = self._columns(), self.scene.seats
        if not columns and not any(seat.badges or seat.out for seat in seats):
            return
        names = [Text(), *map(self._seat, seats)]
        margin = max(name.cell_len for name in names)
        tables: list[list[SeatColumn]] = [[]]
        for column in columns:
            if (
                tables[-1]
                and margin + sum(_GAP + _least(each) for each in (*tables[-1], column)) > self.width
            ):
                tables.append([])
            tables[-1].append(column)
        for table in tables:
            yield from [Text()] * (table is not tables[0])
            widths = _widths(table, self.width - margin - _GAP * len(table))
            headings = [[[Text.assemble(heading, style="dim")]] for heading, _ in table]
            rows = [headings, *([entries[index] for _, entries in table] for index in range(len(seats)))]
            for name, row in zip(names, rows, strict=True):
                blocks = [
                    [line for items in entry for line in flow(items, width)]
                    for entry, width in zip(row, widths, strict=True)
                ]
                for parts in zip_longest([name], *blocks, fillvalue=Text()):
                    line = Text()
                    for part, width in zip(parts, (margin, *widths), strict=True):
                        line.append_text(part).append(" " * (width + _GAP - part.cell_len))
                    line.rstrip()
                    yield from [line] * bool(line)

    def _seat(self, seat: Seat) -> Text:
        return Text.assemble(
            "> " if seat.to_move else "  ",
            (f"Seat {seat.number}", self.marks.seat_style(seat.number)),
            " " * bool(seat.badges),
            *map(self.marks.sign, seat.badges),
            (" (out)" * seat.out, "dim"),
        )

    def _lone_pieces(self) -> Iterator[SeatColumn]:
        """Where each is. A picture of a ring cannot show who leads, so that is added."""
        columns: dict[Look, list[Holding]] = collections.defaultdict(lambda: [[] for _ in self.scene.seats])
        for cell in (cell for board in self.scene.boards for cell in board.cells):
            for piece in cell.pieces:
                if piece.owner and self.marks.sizes[piece.look.name, piece.owner] == 1:
                    name = cell.look.name + f"@{cell.owner}" * (cell.owner not in (None, piece.owner))
                    behind = f", {piece.behind} behind" * bool(piece.behind)
                    of_seat(columns[piece.look], piece.owner).append([Text(f"on {name}{behind}")])
        for look in sorted(columns, key=lambda look: look.name):
            yield Text(capital(look.title)), columns[look]

    def _counters(self, counters: Sequence[Counter]) -> Holding:
        """Nothing for a marker that is not in use."""
        if counters and all(each.hidden for each in counters):
            return [[Text("hidden", "dim")]]
        items = [
            Text(" ").join([*_member(each.member), self.marks.value(each.value)])
            for each in counters
            if each.value
        ]
        return [[*(item + "," for item in items[:-1]), items[-1]]] if items else []

    def _zone_heading(self, zones: Sequence[Zone]) -> Text:
        in_order = any(zone.ordered and len(zone.cards) > 1 and any(map(_seen, zone.cards)) for zone in zones)
        return self.marks.heading(zones[0].look) + " (top last)" * in_order

    def _zones(self, zones: Sequence[Zone]) -> Holding:
        return [
            [*_member(zone.member), *(self._run(zone) if zone.ordered else self._bag(zone))]
            for zone in zones
            if zone.cards
        ]

    def _run(self, zone: Zone) -> Iterator[Text]:
        for back, alike in groupby(zone.cards, lambda card: None if card.look else _back(card, zone)):
            if back is None:
                yield from (self.marks.card(card, (None, zone.owner), in_full=True) for card in alike)
            else:
                count = f"{len(list(alike))} hidden{back}"
                yield Text(f"[{count}]" if any(map(_seen, zone.cards)) else count, "dim")

    def _bag(self, zone: Zone) -> list[Text]:
        by_owner: dict[int, list[Text]] = collections.defaultdict(list)
        copies: dict[object, list[Card]] = collections.defaultdict(list)
        for card in filter(_seen, zone.cards):
            copies[card.look, card.owner].append(card)
        for card, *others in copies.values():
            whose = card.owner if card.owner and card.owner != zone.owner else 0
            times = f" (x{len(others) + 1})" * bool(others)
            by_owner[whose].append(self.marks.card(card, [card.owner], in_full=True) + times)
        items: list[Text] = []
        for whose, faces in sorted(by_owner.items()):
            if whose:
                label = Text(f"{' ' * bool(items)}seat {whose}'s", self.marks.seat_style(whose))
                faces = flow([label, *faces], self.width // 2)  # so that a line breaks between owners
            items += faces
        backs = collections.Counter(_back(card, zone) for card in zone.cards if not card.look)
        for back, count in sorted(backs.items()):
            items.append(Text(f"{'+ ' * bool(items)}{count} hidden{back}", "dim"))
        return items


def _by_name(things: Iterable[Held]) -> list[list[Held]]:
    return [list(family) for _, family in groupby(things, lambda thing: thing.look.name)]


def _owned(things: Iterable[Held], seat: Seat) -> list[Held]:
    return [thing for thing in things if thing.owner == seat.number]


def _member(member: Look | None) -> list[Text]:
    return [Text.assemble((member.title, style_of(member)), ":")] if member else []


def _seen(card: Card) -> bool:
    return card.look is not None


def _back(card: Card, zone: Zone) -> str:
    if card.back:
        return f" ({card.back.title})"
    return "" if card.owner in (None, zone.owner) else f" (seat {card.owner}'s)"


def _lines(column: SeatColumn) -> list[list[Text]]:
    return [[column[0]], *(items for entry in column[1] for items in entry)]


def _whole(column: SeatColumn) -> int:
    return max(sum(item.cell_len + 1 for item in items) - 1 for items in _lines(column))


def _least(column: SeatColumn) -> int:
    longest = max(word.cell_len for items in _lines(column) for item in items for word in words_of(item))
    return max(longest, min(_whole(column), _NARROW))


def _widths(table: Sequence[SeatColumn], room: int) -> list[int]:
    """The widest columns give way first."""
    widths, least = (
        [min(_whole(column), room) for column in table],
        [min(_least(each), room) for each in table],
    )
    while sum(widths) > room and (loose := [i for i, width in enumerate(widths) if width > least[i]]):
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths
