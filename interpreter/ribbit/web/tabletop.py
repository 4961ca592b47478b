"""A whole scene as elements: the boards, what lies beside them, and what each seat holds."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence

from ribbit.phrases import capital
from ribbit.scene.model import Card, Counter, Die, Piece, Scene, Seat, Zone
from ribbit.web import figures
from ribbit.web.boards import board_figure, kind_of
from ribbit.web.figures import inline, pointable
from ribbit.web.markup import Child, Node, el
from ribbit.web.pointing import NO_MARKS, Highlights

_FANNED = 7  # hidden cards that are drawn one by one; more make a pile
_SPREAD = 6  # cards that lie side by side; more are drawn small


def scene_figure(
    scene: Scene, marks: Highlights = NO_MARKS, narrow: bool = False, every_zone: bool = False
) -> Node:
    """All of a scene in one element."""
    shared = middle(scene, marks, every_zone)
    parts = boards(scene, marks, narrow), shared, own(scene, marks), seats(scene, marks, {})
    return el("div.rb-scene", *parts)


def boards(scene: Scene, marks: Highlights, narrow: bool) -> Node:
    return el("div.rb-boards", *(board_figure(board, scene, marks, narrow) for board in scene.boards))


def middle(scene: Scene, marks: Highlights, every_zone: bool = False) -> Node:
    """What belongs to nobody. A face-down zone that is empty is drawn only with `every_zone`."""
    return el("div.rb-things", *map(_die, scene.dice), *_holdings(scene, None, marks, every_zone))


def own(scene: Scene, marks: Highlights) -> Node:
    """The viewer's cards, drawn large."""
    zones = (zone for zone in scene.zones if scene.viewer and zone.owner == scene.viewer)
    return el("div.rb-things.rb-own", *(_zone(zone, scene, marks, "Your ") for zone in zones if zone.cards))


def seats(scene: Scene, marks: Highlights, notes: Mapping[int, str]) -> Node:
    """`notes` says of a seat who plays it, or what it is doing."""
    each = (_seat(seat, scene, marks, notes.get(seat.number, "")) for seat in scene.seats)
    return el("section.rb-seats", *each, aria_label="Seats")


def seat_chip(seat: Seat) -> Node:
    style = f"background:{seat.colour.rgb};color:{figures.ink_on(seat.colour.rgb)}"
    return el("span.rb-chip", str(seat.number), style=style, aria_hidden="true")


def _seat(seat: Seat, scene: Scene, marks: Highlights, note: str) -> Node:
    name = f"Seat {seat.number}{' (you)' * (seat.number == scene.viewer)}"
    won = seat.number in (scene.winners or ())
    note = "winner" if won else "out" if seat.out else note
    badges = (
        el("span", inline(badge), role="img", aria_label=badge.title, title=badge.title)
        for badge in seat.badges
    )
    facts = [
        each.values[0].look.title
        if each.values and each.values[0].look.colour
        else figures.feature_words(each)
        for each in seat.features
    ]
    lone = (piece for board in scene.boards for cell in board.cells for piece in cell.pieces)
    if behind := next((piece.behind for piece in lone if piece.owner == seat.number), None):
        facts.append(f"{behind} behind")
    return el(
        f"div.rb-seat.{'rb-active' * (seat.to_move or won)}.{'rb-out' * seat.out}",
        el(
            "div.rb-who",
            el("span.rb-name", seat_chip(seat), name, **pointable(seat.id, name, marks)),
            *badges,
            el("span.rb-facts", ", ".join(facts)),
            el("span.rb-note", note),
        ),
        el("div.rb-things", *_holdings(scene, seat.number, marks)),
        style=f"--seat:{seat.colour.rgb}",
        key=seat.id,
    )


def _holdings(
    scene: Scene, owner: int | None, marks: Highlights, every_zone: bool = False
) -> Iterator[Child]:
    for counter in scene.counters:
        if counter.owner == owner:
            yield _counter(counter)
    reserve = [piece for board in scene.boards for piece in board.reserve if piece.owner == owner]
    for _, alike in itertools.groupby(reserve, kind_of):
        yield _reserve(list(alike), marks)
    for zone in scene.zones:
        has_a_place = zone.cards or (owner is None and (every_zone or zone.seen_by == "all"))
        if zone.owner == owner and has_a_place and (owner is None or owner != scene.viewer):
            yield _zone(zone, scene, marks)


def _counter(counter: Counter) -> Child:
    title = " ".join(each.title for each in (counter.member, counter.look) if each)
    on_a_seat = counter.kind == "player" and counter.owner is None and counter.look.symbol
    if on_a_seat or not (counter.value or counter.hidden):
        return None
    value = "hidden" if not counter.value else "" if counter.kind == "flag" else counter.value.look.title
    mark = inline(counter.value.look) if counter.value and counter.kind == "word" else None
    return el(
        "span.rb-counter", inline(counter.look), f"{capital(title)} ", mark, el("b", value), key=counter.id
    )


def _die(die: Die) -> Node:
    label = f"{capital(die.look.title)}: {die.value.look.title if die.value else 'not rolled'}"
    return el(
        "div.rb-die", figures.die_figure(die.value), role="img", aria_label=label, title=label, key=die.id
    )


def _reserve(pieces: Sequence[Piece], marks: Highlights) -> Node:
    piece = next((each for each in pieces if each.id in marks.open), pieces[0])
    label = f"{len(pieces)} of {figures.piece_words(piece)} off the board"
    drawn = el("svg", *figures.piece_figure(piece, len(pieces)), viewBox="-66 -66 132 132")
    moving = el("div", drawn, data_thing=kind_of(piece), data_at="reserve", data_count=len(pieces))
    return el("div.rb-reserve", moving, title=label, **pointable(piece.id, label, marks))


def _zone(zone: Zone, scene: Scene, marks: Highlights, whose: str = "") -> Node:
    title = capital(whose + " ".join(each.title for each in (zone.member, zone.look) if each))
    cards: list[Node] = []
    for _, run in itertools.groupby(
        zone.cards, lambda card: card.id if card.look else (card.back, card.owner)
    ):
        alike = list(run)
        in_play = any(card.id in marks.open or card.id in marks.chosen for card in alike)
        if (len(alike) > _FANNED or zone.owner is None) and not in_play:
            cards.append(_card(alike[-1], zone, scene, marks, len(alike)))
        else:
            cards += (_card(card, zone, scene, marks, 1) for card in alike)
    marked = any(card.id in marks.open for card in zone.cards)
    crowded = len(cards) > _SPREAD and not (marked or whose)
    order = ", top on the right" if zone.ordered and len(cards) > 1 else ""
    return el(
        f"div.rb-zone.{'rb-crowded' * crowded}.{'rb-marked' * marked}.{'rb-ordered' * zone.ordered}",
        el("div.rb-caption", f"{title} ", el("span", f"{len(zone.cards)}{order}")),
        el("div.rb-cards", *cards or [el("div.rb-card.rb-empty")]),
        role="group",
        aria_label=title,
        key=zone.id,
    )


def _card(card: Card, zone: Zone, scene: Scene, marks: Highlights, count: int) -> Node:
    label = figures.card_words(card) + (f", {count} of them" if count > 1 else "")
    box = f"0 0 {figures.CARD_WIDTH} {figures.CARD_HEIGHT}"
    face = el("svg", *figures.card_figure(card, figures.seat_colours(scene)), viewBox=box, aria_hidden="true")
    thing = f"card/{card.look.name}/{card.owner or ''}" if card.look else "card"
    return el(
        f"div.rb-card.{'rb-pile' * (count > 1)}.{'rb-back' * (not card.look)}",
        el("div", face, data_thing=thing, data_at=zone.id, data_count=count),
        el("span.rb-exposed", "seen", aria_hidden="true") if card.exposed else None,
        title=label,
        **pointable(card.id, capital(label), marks),
    )
