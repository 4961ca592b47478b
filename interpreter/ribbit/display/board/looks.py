"""How things are named, marked and coloured: by the spec's `display` hints, or else by plain defaults."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, repeat

from rich.color import Color, ColorParseError
from rich.style import Style
from rich.text import Text

from ribbit.automaton.expr import NOTHING, members
from ribbit.automaton.machine import Slots
from ribbit.compiler.things import Attribute, Piece, Track
from ribbit.errors import plain
from ribbit.game import words
from ribbit.game.game import Game
from ribbit.source.nodes import Mapping
from ribbit.syntax import fields

_SEAT_COLOURS = ("cyan", "magenta", "yellow", "green", "red", "blue")
# Everyday names that a terminal lacks, and two that would vanish against its background.
_COLOURS = {
    "orange": "dark_orange",
    "brown": "orange4",
    "pink": "hot_pink",
    "gold": "gold3",
    "grey": "grey54",
    "gray": "grey54",
    "white": "grey66",
    "black": "grey42",
}
_SPARE_SYMBOLS = "*+^~!$%"


class Looks:
    """Seats count from 0 here. Every text that comes out is safe to print."""

    def __init__(self, game: Game, ascii: bool = False) -> None:
        self.game, self.things, self.ascii = game, game.things, ascii
        self._hints = _hints(game.spec.root)
        self._spare = chain(_SPARE_SYMBOLS, repeat("*"))
        self._symbols: dict[str, str] = {}

    def hint(self, name: str, key: str) -> str:
        return self._hints.get((name, key), "")

    def title(self, name: str) -> str:
        """What to call a zone, a piece, a counter or the like."""
        return self.hint(name, "name") or plain(name.replace("_", " "))

    def symbol(self, name: str, letter: bool = False) -> str:
        """Where the hints give none that can be shown: the name's first `letter`, or else a spare sign."""
        if name not in self._symbols:
            symbol = self.hint(name, "symbol")[:4]
            if not symbol or (self.ascii and not symbol.isascii()):
                starts = (plain(name[:length].capitalize()) for length in range(1, len(name) + 1))
                unused = (start for start in starts if start not in self._symbols.values())
                symbol = next(unused, plain(name)) if letter else next(self._spare)
            self._symbols[name] = symbol
        return self._symbols[name]

    def style(self, name: str) -> Style:
        """A word that names a colour needs no hint."""
        return _coloured((self.hint(name, "colour") or name).lower())

    def heading(self, name: str) -> Text:
        """Over a column, or before a line."""
        symbol = f"{self.symbol(name)} " if self.hint(name, "symbol") else ""
        return Text(symbol + capital(self.title(name)), self.style(name))

    def seat_style(self, seat: int) -> Style:
        own = (
            self.style(self.things.name("word", attribute.values[seat]))
            for attribute in self.seat_attributes().values()
            if attribute.kind == "word" and not attribute.is_set
        )
        usual = Style(color=_SEAT_COLOURS[seat % len(_SEAT_COLOURS)])
        return next(filter(None, own), usual) + Style(bold=True)

    def seat_attributes(self) -> dict[str, Attribute]:
        return self._attributes(
            "player", (key.text for key, _ in fields.entries(self.game.spec.root, "seats"))
        )

    def space_attributes(self, track: Track) -> dict[str, Attribute]:
        declared = fields.field(fields.field(self.game.spec.root, "tracks"), track.name)
        return self._attributes("space", (key.text for key, _ in fields.entries(declared, "with")))

    def features(self, slots: Slots, space: int) -> list[tuple[str, Attribute, int]]:
        """What is special about a space: each attribute that is not 0, false or nothing there."""
        found = []
        for name, each in self.space_attributes(self.things.tracks[self.things.spaces[space].track]).items():
            value = slots[each.cells.base + space] if each.cells else each.values[space]
            if value != (0 if each.is_set or each.kind in ("number", "flag") else NOTHING):
                found.append((name, each, value))
        return found

    def value(self, kind: str, value: int, is_set: bool = False) -> Text:
        if is_set:
            return Text(" ").join(self.value(kind, each) for each in members(value))
        said = words.say(self.things, kind, value)
        if kind == "player" and value != NOTHING:
            return Text(said, self.seat_style(value))
        return Text(plain(said), self.style(said) if kind == "word" else "")

    def token(self, piece: Piece, owner: int, count: int = 1) -> Text:
        """Such as P2, for a pawn of seat 2."""
        mark = self.symbol(piece.name, letter=True) + (str(owner + 1) if piece.each else "")
        style = self.seat_style(owner) if piece.each else self.style(piece.name) + Style(bold=True)
        return Text.assemble((mark, style), f"x{count}" if count > 1 else "")

    def card(self, card: int, owner: int = NOTHING, in_full: bool = False) -> Text:
        """Where a card's name spells out its attributes, as `7H` may, each takes its colour."""
        face = self.things.cards[card]
        style = self.style(face.name) or self.style(face.kind)
        text = Text.assemble((plain(self.things.name("card", card, owner)), style))
        for (whose, _), attribute in self.things.attributes.items():
            if whose == "card" and attribute.kind == "word":
                value = attribute.values[card]
                for word in members(value) if attribute.is_set else [value] * (value != NOTHING):
                    name = self.things.name("word", word)
                    text.highlight_words([name], self.style(name))
        named = (self.hint(each, "name") for each in (face.name, face.kind))
        signs = (self.symbol(each) for each in (face.name, face.kind) if self.hint(each, "symbol"))
        longer = next(filter(None, chain(named, signs)), "")
        return text.append(f"({longer})", "dim") if in_full and longer else text

    def _attributes(self, whose: str, names: Iterable[str]) -> dict[str, Attribute]:
        known = self.things.attributes
        return {name: known[whose, name] for name in names if (whose, name) in known}


@lru_cache(maxsize=4)
def _hints(root: Mapping) -> dict[tuple[str, str], str]:
    return {
        (name.text, key): plain(" ".join(fields.text(hints, key).split()))
        for name, hints in fields.entries(root, "display")
        for key in ("name", "colour", "symbol")
    }


@lru_cache(maxsize=1024)
def _coloured(colour: str) -> Style:
    try:
        return Style(color=Color.parse(_COLOURS.get(colour, colour)))
    except ColorParseError:
        return Style()


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
