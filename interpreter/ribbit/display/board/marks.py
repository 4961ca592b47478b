"""How a scene's things are written and coloured, and the key that explains the signs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

from rich.style import Style
from rich.text import Text

from ribbit.phrases import capital, spelt_alike
from ribbit.scene.model import Card, Feature, Look, Piece, Scene, Value
from ribbit.seats import of_seat

_SPARE_SYMBOLS = "*+^~!$%"
_BOLD = Style(bold=True)


def style_of(look: Look | None) -> Style:
    return Style(color=look.colour.name) if look and look.colour else Style()


def pieces_in(scene: Scene) -> list[Piece]:
    """In an order that does not depend on where they are, so that each keeps its sign."""
    found = (
        piece
        for board in scene.boards
        for piece in chain(board.reserve, *(cell.pieces for cell in board.cells))
    )
    return sorted(found, key=lambda piece: piece.id)


class Marks:
    def __init__(self, scene: Scene, ascii: bool) -> None:
        self.scene, self.ascii = scene, ascii
        self.key: dict[str, Text] = {}
        self._spare = chain(_SPARE_SYMBOLS, repeat("*"))
        self._symbols: dict[str, str] = {}
        pieces = pieces_in(scene)
        self.sizes = Counter((piece.look.name, piece.owner) for piece in pieces)
        self._families = {piece.look.name for piece in pieces if piece.member}
        for piece in pieces:
            name = f"{piece.look.name} {piece.member.name}" if piece.member else piece.look.name
            if name not in self.key:
                whose = f"seat {piece.owner}'s " * bool(piece.owner)
                which = f"{piece.member.title} " if piece.member else ""
                self.key[name] = self.token(piece, badges=False) + f" {whose}{which}{piece.look.title}"

    def symbol(self, look: Look, letter: bool = False) -> str:
        """Where the hints give none that can be shown: the name's first `letter`, or else a spare sign."""
        if look.name not in self._symbols:
            symbol = look.symbol
            if not symbol or (self.ascii and not symbol.isascii()):
                starts = (look.name[:length].capitalize() for length in range(1, len(look.name) + 1))
                unused = (start for start in starts if start not in self._symbols.values())
                symbol = next(unused, look.name) if letter else next(self._spare)
            self._symbols[look.name] = symbol
        return self._symbols[look.name]

    def sign(self, look: Look, letter: bool = False) -> Text:
        """A symbol that the key explains."""
        sign = Text(self.symbol(look, letter), style_of(look))
        self.key[look.name] = Text.assemble(sign, f" {look.title}")
        return sign

    def heading(self, look: Look) -> Text:
        """Over a column, or before a line."""
        return Text((f"{self.symbol(look)} " if look.symbol else "") + capital(look.title), style_of(look))

    def seat_style(self, seat: int) -> Style:
        return Style(color=of_seat(self.scene.seats, seat).colour.name, bold=True)

    def value(self, value: Value) -> Text:
        if value.kind == "player" and value.number:
            return Text(value.look.title, self.seat_style(value.number))
        if value.kind == "flag":
            return Text(value.look.title)
        return Text(value.look.name, style_of(value.look) if value.kind == "word" else "")

    def values(self, feature: Feature) -> list[Text]:
        return [self.value(value) for value in feature.values] or [Text("yes")]

    def feature(self, feature: Feature, widest: int) -> Text:
        """Of a space. A word that is longer than `widest` goes by a letter."""
        if not feature.values:
            return self.sign(feature.look)
        if all(value.kind == "word" for value in feature.values):
            words = [value.look for value in feature.values]
            whole = sum(len(word.title) + 1 for word in words) - 1 <= widest
            marks = [
                Text(word.title, style_of(word)) if whole and not word.symbol else self.sign(word, True)
                for word in words
            ]
            return marks[0] if len(marks) == 1 else Text(" ").join(marks)
        shown = Text(",").join(map(self.value, feature.values))
        if feature.shape == "heap" and not feature.look.symbol:
            self.key[feature.look.name] = Text(f"(n) {feature.look.title}")
            return Text.assemble((f"({shown.plain})", style_of(feature.look) + _BOLD))
        return self.sign(feature.look, letter=True) + shown

    def token(self, piece: Piece, count: int = 1, badges: bool = True) -> Text:
        """Such as P2, for a pawn of seat 2. One of a family goes by its member, such as its colour."""
        alone = piece.member and len(self._families) == 1 and not piece.look.symbol
        mark = "" if alone else self.symbol(piece.look, letter=True)
        mark += self.symbol(piece.member, letter=True) if piece.member else ""
        mark += f"{'.' * mark[-1].isdigit()}{piece.owner}" if piece.owner else ""
        style = Style(color=piece.colour.name if piece.colour else None, bold=True)
        signs = map(self.sign, piece.badges if badges else ())
        return Text.assemble((mark, style), f"x{count}" if count > 1 else "", *signs)

    def tokens(self, pieces: Iterable[Piece]) -> list[Text]:
        """Like pieces are counted."""
        alike: dict[object, list[Piece]] = {}
        for piece in pieces:
            alike.setdefault((piece.look, piece.owner, piece.member), []).append(piece)
        return [self.token(each[0], len(each)) for each in alike.values()]

    def card(self, card: Card, whose: Sequence[int | None] = (None,), in_full: bool = False) -> Text:
        """Where a card's name spells out its attributes, as `7H` may, each takes its colour."""
        if not card.look:
            return Text("hidden", "dim")
        name = card.look.name if card.owner in whose else f"{card.look.name}@{card.owner}"
        text = Text.assemble((name, style_of(card.look) or style_of(card.kind)))
        for value in (value for each in card.features for value in each.values if value.kind == "word"):
            text.highlight_words([value.look.name], style_of(value.look))
        looks = [look for look in (card.look, card.kind) if look]
        named = (look.title for look in looks if look.titled and not spelt_alike(card.look.name, look.title))
        longer = next(chain(named, (self.symbol(look) for look in looks if look.symbol)), "")
        return text.append(f"({longer})", "dim") if in_full and longer else text
