"""What an expression means while it is being compiled."""

from __future__ import annotations

from dataclasses import dataclass

from ribbit.automaton.expr import Expr
from ribbit.compiler.things import Piece, Track, Zone

ANY = "nothing"  # the kind of `nothing` and of `[]`, which go with every other kind


@dataclass(frozen=True)
class Plain:
    """One thing or a collection: a number, flag, player, card, space, word, phase, action or ending."""

    kind: str
    expr: Expr
    pile: Expr | None = None  # where these cards were found, which is where a move looks first
    items: tuple[Expr, ...] = ()  # the list that these numbers or words are from, if it can have repeats


@dataclass(frozen=True)
class Pile:
    """The cards of one zone and owner."""

    index: Expr


@dataclass(frozen=True)
class Piles:
    """The cards of one zone, for a set of owners."""

    zone: Zone
    owners: Expr


@dataclass(frozen=True)
class Pieces:
    piece: Piece
    owners: Expr  # one owner, or a set of them
    on: Expr | None = None  # narrows them to a set of spaces


@dataclass(frozen=True)
class Route:
    """A track, or one player's way along it."""

    track: Track
    owner: Expr | None = None


@dataclass(frozen=True)
class Span:
    low: Expr
    high: Expr


@dataclass(frozen=True)
class Listed:
    """An option that is a list. It keeps its order and its repeats."""

    kind: str
    values: tuple[int, ...]


@dataclass(frozen=True)
class Broken:
    """Stands for something whose error has been reported, so that it is not reported again."""


Value = Plain | Pile | Piles | Pieces | Route | Span | Listed | Broken


def is_number(value: Value) -> bool:
    return isinstance(value, Plain) and value.kind == "number" and not value.expr.is_set


def a_kind(kind: str, many: bool = False) -> str:
    if kind == ANY:
        return "an empty collection" if many else "nothing"
    if many:
        return f"a collection of {kind}s"
    return "true or false" if kind == "flag" else f"{'an' if kind[0] in 'ae' else 'a'} {kind}"


def describe(value: Value) -> str:
    match value:
        case Plain():
            return a_kind(value.kind, value.expr.is_set)
        case Pile():
            return "a zone"
        case Piles():
            return f"several players' {value.zone.name}"
        case Pieces():
            return "a piece"
        case Route():
            return "a track"
        case Span():
            return "a range"
    return "a list"
