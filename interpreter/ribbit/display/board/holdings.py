"""Zones, counters and markers: a table of what each seat has, and a line for each shared thing."""

from __future__ import annotations

from collections import Counter, defaultdict

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ribbit.automaton.expr import NOTHING, members
from ribbit.compiler.things import Piece, Variable
from ribbit.display.board.canvas import flow, labelled
from ribbit.display.board.looks import Looks, capital
from ribbit.display.console import safe
from ribbit.game import secrets
from ribbit.game.state import State


class Holdings:
    """`viewer` is a seat from 0, a spectator, or None to see every secret."""

    def __init__(self, looks: Looks, state: State, viewer: int | None, width: int) -> None:
        self.looks, self.things, self.state, self.width = looks, looks.things, state, width
        self.slots, self.seats = state.slots, range(state.game.players)
        self.hidden = 0 if viewer is None else secrets.hidden_cards(self.things, self.slots, viewer)
        self.hidden_values = [] if viewer is None else secrets.hidden_values(self.things, viewer)
        self.key: dict[str, Text] = {}
        self.badges: dict[int, Text] = defaultdict(Text)
        for marker in self._shared_variables():
            if marker.kind == "player" and looks.hint(marker.name, "symbol"):
                badge = Text(looks.symbol(marker.name), looks.style(marker.name))
                self.key[marker.name] = Text.assemble(badge, f" {looks.title(marker.name)}")
                self.badges[self.slots[marker.cells.base]].append_text(badge)

    def shared(self) -> list[Text]:
        lines, looks = [], self.looks
        for zone in (zone for zone in self.things.zones.values() if not zone.each):
            cards = self._cards(zone.first, NOTHING)
            if cards or zone.seen_by == "all":
                lines += labelled(looks.heading(zone.name), cards or [Text("none", "dim")], self.width)
        for variable in self._shared_variables():
            if variable.name not in self.key and (value := self._value(variable, 0)):
                lines += labelled(looks.heading(variable.name), [value], self.width)
        return lines

    def table(self) -> list[Text]:
        """A column that is empty for every seat is left out, but for the first zone's."""
        looks, things, seats = self.looks, self.things, self.seats
        columns = [
            (name, [looks.value(each.kind, each.values[seat], each.is_set) for seat in seats])
            for name, each in looks.seat_attributes().items()
        ]
        for piece in things.pieces.values():
            if piece.each and piece.count == 1:
                columns.append((piece.name, self._lone_pieces(piece)))
        for variable in things.variables.values():
            if variable.each:
                columns.append((variable.name, [self._value(variable, seat) for seat in seats]))
        columns = [(name, cells) for name, cells in columns if any(cells)]
        for index, zone in enumerate(zone for zone in things.zones.values() if zone.each):
            cells = [Text(" ").join(self._cards(zone.first + seat, seat)) for seat in seats]
            if any(cells) or not index:
                columns.append((zone.name, [cell or Text("none", "dim") for cell in cells]))
        if not columns and not self.badges and not things.still_in:
            return []
        table = Table(box=None, pad_edge=False, header_style="dim")
        table.add_column(no_wrap=True)
        for name, _ in columns:
            table.add_column(
                Text(capital(looks.title(name))) if name in things.pieces else looks.heading(name),
                overflow="fold",
            )
        for seat in seats:
            table.add_row(self._seat(seat), *(cells[seat] for _, cells in columns))
        rendered = Console(width=self.width, height=25).render_lines(table, pad=False)
        lines = [Text.assemble(*((part.text, part.style or "") for part in line)) for line in rendered]
        for line in lines:
            line.rstrip()
        return lines

    def _shared_variables(self) -> list[Variable]:
        shared = (each for each in self.things.variables.values() if not each.each)
        return [each for each in shared if each.cells.base not in self.hidden_values]

    def _seat(self, seat: int) -> Text:
        still_in = self.things.still_in
        return Text.assemble(
            "> " if seat + 1 in self.state.to_move else "  ",
            (f"Seat {seat + 1}", self.looks.seat_style(seat)),
            Text(" ") + self.badges[seat] if self.badges.get(seat) else "",
            (" (out)" if still_in and not self.slots[still_in.base] >> seat & 1 else "", "dim"),
        )

    def _lone_pieces(self, piece: Piece) -> list[Text]:
        """Where each is. A picture of a ring cannot show who leads, so that is added."""
        spaces = {seat: space for seat in self.seats for space in piece.on(self.slots, seat)}
        cells = [Text() for _ in self.seats]
        distances = {}
        for seat, space in spaces.items():
            cells[seat] = safe(f"on {self.things.name('space', space, seat)}")
            if piece.laps:
                route = piece.track.routes[seat % len(piece.track.routes)]
                distances[seat] = self.slots[piece.laps.base + seat] * len(route) + route.index(space)
        for seat, distance in distances.items():
            if behind := max(distances.values()) - distance:
                cells[seat].append(f", {behind} behind")
        return cells

    def _value(self, variable: Variable, owner: int) -> Text:
        """Nothing for a marker that is not in use."""
        index = variable.cells.base + owner
        value = self.slots[index]
        if index in self.hidden_values:
            return Text("hidden", "dim")
        if variable.kind == "flag":
            return Text("yes" if value else "")
        return (
            Text()
            if variable.kind != "number" and value == NOTHING
            else self.looks.value(variable.kind, value)
        )

    def _cards(self, pile: int, owner: int) -> list[Text]:
        cards, things = self.slots[self.things.piles.base + pile], self.things
        by_owner: dict[int, list[int]] = defaultdict(list)
        for card in members(cards & ~self.hidden):
            by_owner[NOTHING if things.cards[card].owner == owner else things.cards[card].owner].append(card)
        items: list[Text] = []
        for whose, seen in sorted(by_owner.items()):
            faces = [self.looks.card(card, things.cards[card].owner, in_full=True) for card in seen]
            if whose != NOTHING:
                label = Text(f"{' ' * bool(items)}seat {whose + 1}'s", self.looks.seat_style(whose))
                faces = flow([label, *faces], self.width // 2)  # so that a line breaks between owners
            items += faces
        backs = Counter(_back(things.cards[card].back, owner) for card in members(cards & self.hidden))
        for back, count in sorted(backs.items()):
            items.append(safe(f"{'+ ' * bool(items)}{count} hidden{back}", "dim"))
        return items


def _back(back: str | int, owner: int) -> str:
    if isinstance(back, str):
        return f" ({back})"
    return "" if back in (NOTHING, owner) else f" (seat {back + 1}'s)"
