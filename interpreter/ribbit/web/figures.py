"""Cards, pieces, dice and marks as SVG, each from the hints of its look."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from ribbit.phrases import capital
from ribbit.scene.model import Card, Colour, Feature, Id, Look, Piece, Scene, Value
from ribbit.seats import of_seat
from ribbit.web.markup import Attribute, Child, Node, el
from ribbit.web.pointing import AT, Highlights

INK, PAPER, PLAIN = "#20262b", "#fffdf6", "#7d8791"
CARD_WIDTH, CARD_HEIGHT = 100, 140
_DISCS = "●○•◯⬤"  # symbols that only say what the drawing shows
_PIPS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}  # squares of a three by three grid


Colours = tuple[Colour, ...]  # of the seats


def seat_colours(scene: Scene) -> Colours:
    return tuple(seat.colour for seat in scene.seats)


def blend(rgb: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(rgb[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(own + (theirs - own) * share) for own, theirs in pairs).hex()


def _brightness(rgb: str) -> float:
    red, green, blue = bytes.fromhex(rgb[1:])
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


def ink_on(rgb: str) -> str:
    return INK if _brightness(rgb) > 0.52 else "#ffffff"


def rgb_of(colour: Colour | None, otherwise: str = PLAIN) -> str:
    return colour.rgb if colour else otherwise


def text(words: str, x: float, y: float, size: float, fill: str, room: float = 1000, style: str = "") -> Node:
    """Centred on a point, and made smaller until it fits the room."""
    size = min(size, room / (0.62 * max(len(words), 1)))
    return el(f"text.{style}", words, x=x, y=y, font_size=size, fill=fill)


def icon(look: Look, x: float, y: float, size: float, fill: str, edge: str | None = None) -> Node:
    place = f"translate({x - size / 2:.1f} {y - size / 2:.1f}) scale({size / 100:.3f})"
    return el("path.rb-icon", d=look.icon, transform=place, fill=fill, stroke=edge)


def emblem(look: Look, x: float, y: float, size: float, otherwise: str = INK) -> Node:
    """A thing's icon or symbol; failing those, its name on its colour."""
    fill = rgb_of(look.colour, otherwise)
    if look.icon:
        return icon(look, x, y, size, fill, blend(fill, "#000000", 0.6))
    if look.symbol or not look.colour:
        dark = blend(fill, "#000000", 0.45) if _brightness(fill) > 0.8 else fill
        return text(look.symbol or look.name, x, y, size, dark, size * 1.7, "rb-halo")
    disc = el("circle", cx=x, cy=y, r=size / 2, fill=fill, stroke=INK, stroke_width=size / 24)
    return el("g", disc, text(capital(look.name[:2]), x, y, size * 0.55, ink_on(fill), size * 0.9))


def inline(look: Look) -> Child:
    """A mark to stand beside a thing's name."""
    if look.icon or look.symbol or look.colour:
        return el("svg.rb-inline", emblem(look, 50, 50, 92), viewBox="0 0 100 100", aria_hidden="true")
    return None


def pointable(target: Id, label: str, marks: Highlights) -> dict[str, Attribute]:
    """The attributes of something that can be pointed at. Only what can be chosen is a stop for Tab."""
    is_open, chosen = target in marks.open, target in marks.chosen
    return {
        "key": target,
        "data_do": AT + target,
        "aria_label": label,
        "role": "button" if is_open or chosen else "img",
        "tabindex": 0 if is_open or chosen else None,
        "aria_pressed": "true" if chosen else None,
        "data_open": "" if is_open else None,
    }


def feature_words(feature: Feature) -> str:
    return " ".join([feature.look.title, ", ".join(value.look.title for value in feature.values)]).strip()


def card_words(card: Card) -> str:
    whose = f"seat {card.owner}'s " if card.owner else ""
    if not card.look:
        return f"{whose}hidden card{f', {card.back.title}' if card.back else ''}"
    facts = [card.kind.title] if card.kind and card.kind != card.look else []
    facts += [*map(feature_words, card.features), card.text, "seen by all" * card.exposed]
    said = "; ".join(filter(None, facts))
    return f"{whose}{card.look.title}" + (f" ({said})" if said else "")


def piece_words(piece: Piece) -> str:
    whose = f"seat {piece.owner}'s " if piece.owner else f"{piece.member.title} " if piece.member else ""
    badges = "".join(f" with the {badge.title}" for badge in piece.badges)
    return f"{whose}{piece.look.title}{badges}"


@lru_cache(maxsize=512)
def card_figure(card: Card, colours: Colours) -> list[Child]:
    """In a box of CARD_WIDTH by CARD_HEIGHT."""
    owner = of_seat(colours, card.owner) if card.owner else None
    if not card.look:
        fill = rgb_of((card.back and card.back.colour) or owner, "#38507a")
        lattice = "M50 22 82 70 50 118 18 70ZM50 42 69 70 50 98 31 70Z"
        return [
            _card_outline(PAPER),
            el("rect", x=8, y=8, width=84, height=124, rx=6, fill=fill),
            el("path", d=lattice, fill=blend(fill, "#ffffff", 0.25), fill_rule="evenodd"),
            text(card.back.title, 50, 70, 22, ink_on(fill), 80) if card.back else None,
        ]
    values = [value for feature in card.features for value in feature.values]
    marked = [v.look for v in values if v.kind == "word" and (v.look.icon or v.look.symbol or v.look.colour)]
    colour = card.look.colour or owner or (card.kind.colour if card.kind else None)
    face = blend(colour.rgb, PAPER, 0.84) if colour else PAPER
    single = marked[0].colour if len(marked) == 1 and marked[0].symbol else None
    ink = blend(rgb_of(colour or single, INK), "#000000", 0.3)
    headline = card.look.symbol or _without(card.look.name, marked) or card.look.name
    kind_name = card.kind.name if card.kind and card.kind != card.look else ""
    numbered = bool(kind_name) and headline.startswith(kind_name) and headline != kind_name
    headline = headline.removeprefix(kind_name).strip("-_") if numbered else headline
    if kind := next((each for each in (card.look, card.kind) if each and each.icon), None):
        marked = [*marked, kind]
    titled = (each.title for each in (card.look, card.kind) if each and each.titled)
    others = (
        feature_words(feature)
        for feature in card.features
        if not any(value.look in marked or value.look.name in headline for value in feature.values)
    )
    footer = next(titled, "") or kind_name * numbered or next(others, "")
    return [
        _card_outline(face),
        el("rect.rb-line", x=7, y=7, width=86, height=126, rx=6, stroke=colour.rgb) if colour else None,
        text(headline.replace("_", " "), 50, 36 if marked else 66, 46 if marked else 62, ink, 82),
        *_in_a_row(marked, 88 if footer else 94),
        text(footer, 50, 123, 17, INK, 84, "rb-light") if footer else None,
    ]


def _card_outline(fill: str) -> Node:
    return el("rect.rb-edge", x=2, y=2, width=CARD_WIDTH - 4, height=CARD_HEIGHT - 4, rx=10, fill=fill)


def _without(name: str, marks: Sequence[Look]) -> str:
    """A name less the letters that only repeat the marks: `7AB` with marks A and B is a 7."""
    whole = "".join(mark.name for mark in marks)
    for letters in (whole, "".join(mark.name[0] for mark in marks).upper()):
        if name.endswith(letters):
            return name.removesuffix(letters).strip("-_")
    return name.removeprefix(whole).strip("-_")


def _in_a_row(looks: Sequence[Look], y: float) -> Iterator[Node]:
    size = min(50, 86 / max(len(looks), 1))
    for index, look in enumerate(looks):
        yield emblem(look, 50 + (index - (len(looks) - 1) / 2) * size, y, size * 0.94)


@lru_cache(maxsize=256)
def piece_figure(piece: Piece, count: int) -> list[Child]:
    """Round the origin, 100 across. It bears its seat's number, so that colour is never all there is."""
    fill = rgb_of(piece.colour, "#e9e2d0")
    ink, edge = ink_on(fill), blend(fill, "#000000", 0.6)
    who = str(piece.owner) if piece.owner else capital(piece.member.title[:2]) if piece.member else ""
    figure: list[Child]
    if piece.look.icon:
        rim = icon(piece.look, 0, 0, 104, "#ffffff", "#ffffff")
        figure = [el("g.rb-rim", rim), icon(piece.look, 0, 0, 104, fill, edge), text(who, 0, 14, 38, ink, 50)]
    else:
        symbol = piece.look.symbol.strip(_DISCS)
        label = symbol + who if piece.owner else symbol or who
        figure = [
            el("circle", cy=5, r=47, fill=edge),
            el("circle", r=46, fill=fill, stroke="#ffffff", stroke_width=4),
            el("circle.rb-line", r=35, stroke=blend(fill, "#000000", 0.18)),
            text(label or capital(piece.look.title[:1]), 0, 0, 44, ink, 64),
        ]
    figure += [emblem(badge, 34 * index, -56, 52) for index, badge in enumerate(piece.badges)]
    if count > 1:
        figure += [el("rect", x=2, y=18, width=60, height=40, rx=20, fill=INK, stroke="#fff", stroke_width=3)]
        figure += [text(f"\N{MULTIPLICATION SIGN}{count}", 32, 38, 32, "#ffffff", 54)]
    return figure


def die_figure(value: Value | None) -> Node:
    fill = rgb_of(value.look.colour if value else None, PAPER)
    if value and value.number in _PIPS:
        squares = (divmod(int(square), 3) for square in _PIPS[value.number])
        face = [el("circle", cx=26 + 24 * x, cy=26 + 24 * y, r=9, fill=INK) for y, x in squares]
    else:
        face = [text(value.look.symbol or value.look.title if value else "?", 50, 50, 56, ink_on(fill), 80)]
    outline = el("rect.rb-edge", x=3, y=3, width=94, height=94, rx=18, fill=fill)
    return el("svg", outline, *face, viewBox="0 0 100 100", aria_hidden="true")
