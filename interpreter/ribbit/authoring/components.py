"""The part of a rules page that lists what a game is played with."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ribbit.authoring.cards_in_use import cards_in_use
from ribbit.authoring.markdown import bullets, code, in_line, names, table, words, written
from ribbit.game.game import Game
from ribbit.phrases import counted, spelt_alike
from ribbit.source.nodes import Mapping, Node
from ribbit.syntax.fields import entries, field, items, scalars, text

_SEEN_BY = {"all": "seen by all", "owner": "seen only by its owner", "nobody": "seen by nobody"}
_HELD = {"flag": "true or false"}


def components(game: Game) -> Iterator[str]:
    root = game.spec.root
    for section, describe in _DESCRIBERS.items():
        if found := list(entries(root, section)):
            yield f"### {section.capitalize()}"
            yield bullets(
                f"{code(name.text)}: {', '.join(filter(None, describe(game, name.text, node)))}."
                + in_line(text(node, "text"), text(node, "ruling"))
                for name, node in found
            )
        if section == "cards" and (listed := _card_table(game)):
            yield listed


def _given(node: Node, key: str, phrase: str) -> str:
    value = field(node, key)
    return phrase.format(code(written(value))) if value else ""


def _each(node: Node) -> str:
    return f"one for each {_family(node)}" if field(node, "each") else ""


def _family(node: Node) -> str:
    axes = [each.text for each in scalars(field(node, "each"))]
    return " and each ".join(axis if axis == "player" else f"of {code(axis)}" for axis in axes)


def _attributes(node: Node) -> list[str]:
    return [f"with {code(name.text)} from {code(written(value))}" for name, value in entries(node, "with")]


def _track(game: Game, name: str, node: Node) -> list[str]:
    track, ends = game.ruleset.components.tracks[name], [end.text for end in scalars(field(node, "ends"))]
    shape = "a ring" if track.ring else "a line"
    size = (
        f"{shape} laid from {track.columns} cards, each with a space for every " + code(text(node, "spaces"))
        if track.columns
        else f"a grid of {track.width} columns and {len(track.spaces) // track.width} rows"
        if track.width
        else f"{shape} of {len(track.lanes[0]) - len(ends)} spaces"
    )
    return [
        size,
        f"between {names(ends)}" if ends else "",
        "a lane for each player" if field(node, "each") else "",
        _given(node, "shared", "shared at {}"),
        f"at most {track.holds} on a space" if track.holds else "",
        *_attributes(node),
    ]


def _route(game: Game, name: str, node: Node) -> list[str]:
    legs = ", then ".join(code(leg.text) for leg in scalars(field(node, "through")))
    return [_each(node), f"through {legs}", "and round again" * game.ruleset.components.routes[name].ring]


def _piece(game: Game, name: str, node: Node) -> list[str]:
    piece = game.ruleset.components.pieces[name]
    count = f"{piece.count} for each {_family(node)}" if piece.axes else str(piece.count)
    stacking = "stacking and carrying those above" if piece.heights else ""
    return [count, f"on {code(piece.track.name)}", stacking, _given(node, "start", "starting at {}")]


def _cards(game: Game, name: str, node: Node) -> list[str]:
    components = game.ruleset.components
    cards = {
        card.thing
        for card in components.cards
        if card.kind == name and card.owner in (None, components.seats[0])
    }
    used = len(cards & cards_in_use(game.ruleset))
    return [
        f"{counted(len(cards), 'card')}{' for each player' * bool(field(node, 'each'))}",
        f"of which this game uses {used or 'none'}" * (used < len(cards)),
        *_attributes(node),
        _given(node, "copies", "{} of each"),
        _given(node, "start", "starting in {}"),
    ]


def _card_table(game: Game) -> str:
    root, used = game.spec.root, cards_in_use(game.ruleset)
    rows_in_use = {(card.kind, card.row) for card in game.ruleset.components.cards if card.thing in used}
    cards = [
        (name.text, kind.text, card)
        for kind, node in entries(root, "cards")
        for name, card in entries(node, "table")
        if (kind.text, name.text) in rows_in_use
    ]
    keys = list(dict.fromkeys(key for *_, card in cards if isinstance(card, Mapping) for key in card.entries))
    texts = [text(field(field(root, "display"), name), "text") for name, *_ in cards]
    rows = []
    for (name, kind, card), printed in zip(cards, texts, strict=True):
        values = (written(value) if (value := field(card, key)) else "" for key in keys)
        rows.append([name + _called(root, name), kind, *values, *[printed] * any(texts)])
    return table(["card", "kind", *keys, *["text"] * any(texts)], rows) if rows else ""


def _zone(game: Game, name: str, node: Node) -> list[str]:
    zone = game.ruleset.components.zones[name]
    return [
        _each(node),
        "kept in order" * zone.ordered,
        _SEEN_BY[zone.seen_by],
        _given(node, "start", "starting with {}"),
    ]


def _die(game: Game, name: str, node: Node) -> list[str]:
    return [_given(node, "sides", "sides {}"), _given(node, "count", "{} rolled and added up")]


def _variable(game: Game, name: str, node: Node) -> list[str]:
    variable = game.ruleset.components.variables[name]
    bounds, kind = variable.bounds, variable.kind
    return [
        f"from {bounds[0]} to {bounds[-1]}" if bounds else _HELD.get(kind, f"names a {kind}"),
        _each(node),
        _SEEN_BY[variable.seen_by] if variable.seen_by != "all" else "",
        _given(node, "start", "starting at {}"),
    ]


def _listed(game: Game, name: str, node: Node) -> list[str]:
    return [code(written(each)) + _called(game.spec.root, written(each), words) for each in items(node)]


def _called(root: Node, name: str, escape: Callable[[str], str] = str) -> str:
    longer = text(field(field(root, "display"), name), "name")
    return f" ({escape(longer)})" if longer and not spelt_alike(name, longer) else ""


_DESCRIBERS: dict[str, Callable[[Game, str, Node], list[str]]] = {
    "seats": _listed,
    "tracks": _track,
    "routes": _route,
    "pieces": _piece,
    "cards": _cards,
    "zones": _zone,
    "dice": _die,
    "counters": _variable,
    "markers": _variable,
    "words": _listed,
}
