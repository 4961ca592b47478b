"""Declaring tracks and the pieces on them."""

from __future__ import annotations

import string
from collections import Counter
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, mask_of, members
from ribbit.automaton.machine import Slot
from ribbit.compiler import board
from ribbit.compiler.convert import fixed, fixed_range, many, plain
from ribbit.compiler.decks import count_field, is_each, values_of
from ribbit.compiler.scope import Scope
from ribbit.compiler.things import Laying, Piece, Space, Track
from ribbit.compiler.values import Listed, Pieces, Plain, Route
from ribbit.compiler.vocabulary import Fact, add_attribute, at_most_things, declare, fact, listed
from ribbit.errors import Place, nearest, spec_error
from ribbit.source.nodes import Mapping, Node, Scalar
from ribbit.syntax.fields import entries, field, scalar, scalars, text
from ribbit.syntax.parser import parse_expression

Columns = dict[str, tuple[Place, dict[int, Fact]]]  # attributes of spaces, by name


def declare_tracks(scope: Scope, piles: int) -> int:
    """`piles` is how many the zones make. Returns that with the laid tracks' piles added."""
    things, root = scope.things, scope.unit.rules.root
    columns: Columns = {}
    for key, node in entries(root, "tracks"):
        with scope.unit.collecting():
            track = _track(replace(scope, rule=f"tracks.{key.text}"), key, node, piles, columns)
            piles += track.laying is not None
    numbers = {index: ("number", False, space.number) for index, space in enumerate(things.spaces)}
    owners = {index: ("player", False, space.owner) for index, space in enumerate(things.spaces)}
    for name, facts in (("number", numbers), ("column", numbers), ("owner", owners)):
        add_attribute(scope, "space", name, facts, root.place)
    for name, (place, facts) in columns.items():
        with scope.unit.collecting():
            add_attribute(scope, "space", name, facts, place)
    for _, node in entries(root, "tracks"):
        for key, column in entries(node, "with"):
            with scope.unit.collecting():
                _give_range(scope, key.text, column)
    return piles


def _give_range(scope: Scope, name: str, column: Node) -> None:
    attribute = scope.things.attributes.get(("space", name))
    if (source := scalar(column, "range")) is None or attribute is None:
        return
    bounds = fixed_range(scope, parse_expression(source), -limits.NUMBER, limits.NUMBER, start=0)
    # Spaces that were given no value hold 0.
    if attribute.kind != "number" or attribute.is_set or any(n and n not in bounds for n in attribute.values):
        message = f"`{name}` must start as numbers within {source.text}."
        raise spec_error("out-of-range", message, source.place, "Widen the range, or change the start.")
    scope.things.attributes["space", name] = replace(attribute, bounds=bounds)


def _track(scope: Scope, key: Scalar, node: Node, pile: int, columns: Columns) -> Track:
    things, name, first = scope.things, key.text, len(scope.things.spaces)
    ring, ends = text(node, "shape") == "ring", scalars(field(node, "ends"))
    laid = field(node, "cards") is not None
    for clash, what in (
        (ring and ends, "A ring has no `ends`."),
        (ends and len(ends) != 2, "A track has two `ends`."),
        (laid and is_each(node), "A track that is laid from cards is shared by all players."),
        (
            field(node, "shared") and not is_each(node),
            "Only a track with `each: player` has `shared` spaces.",
        ),
        (field(node, "laps") and not ring, "Only a ring has `laps`."),
    ):
        if clash:
            raise spec_error("unclear-track", what, key.place, "Change one or the other.")
    rows, shapes = _rows(scope, node) if laid else ([], [])
    inner = _laid_spaces(scope, name, node, rows) if laid else _numbered_spaces(scope, name, node)
    spaces = inner
    if ends:
        spaces = [
            Space(ends[0].text, name, inner[0].number - 1),
            *inner,
            Space(ends[1].text, name, inner[-1].number + 1),
        ]
    at_most_things(first + len(spaces), "spaces", key.place)
    things.spaces += spaces
    ids = range(first, len(things.spaces))
    lanes = range(things.players) if is_each(node) else [NOTHING]
    routes = tuple(tuple(i for i in ids if things.spaces[i].owner in (NOTHING, lane)) for lane in lanes)
    end_mask = mask_of([ids[0], ids[-1]]) if ends else 0
    laying = None
    if laid:
        cards = things.allot(Slot(NOTHING, len(things.cards) - 1, kind="card"), [NOTHING] * inner[-1].number)
        existing = things.allot(Slot(0, ids[-1], True, "space"), [end_mask])
        laying = Laying(pile, cards, existing, len(rows), tuple(shapes))
        facts = {first + bool(ends) + i: ("word", False, rows[i % len(rows)]) for i in range(len(inner))}
        row_name = parse_expression(scalar(node, "spaces") or key).bound_name() or ""
        columns.setdefault(row_name, (key.place, {}))[1].update(facts)
    holds = None if text(node, "holds", "any") == "any" else count_field(scope, node, "holds", 1)
    track = Track(
        name, ring, ids, end_mask, holds, routes, count_field(scope, node, "laps", 0) or None, laying
    )
    declare(scope, name, key.place, "tracks", Route(track))
    things.tracks[name] = track
    for end, space in zip(ends, (ids[0], ids[-1]), strict=False):
        declare(scope, end.text, end.place, "ends", Plain("space", build.number(space)))
    for space in ids:
        if things.spaces[space].owner == NOTHING:
            scope.unit.labels.setdefault(things.spaces[space].name, Plain("space", build.number(space)))
    for column, values in entries(node, "with"):
        facts = _column(scope, track, values)
        columns.setdefault(column.text, (column.place, {}))[1].update(facts)
    return track


def _numbered_spaces(scope: Scope, track: str, node: Node) -> list[Space]:
    numbers = fixed_range(
        scope, parse_expression(scalar(node, "spaces") or Scalar("", node.place)), 0, limits.THINGS, 1
    )
    shared = values_of(scope, source).values if (source := field(node, "shared")) else ()
    # The first numbered track has plain numbers; later ones say which track they mean.
    prefix = track if any(space.name.isdecimal() for space in scope.things.spaces) else ""
    return [
        Space(f"{prefix}{number}", track, number, owner)
        for number in numbers
        for owner in (range(scope.things.players) if is_each(node) and number not in shared else [NOTHING])
    ]


def _rows(scope: Scope, node: Node) -> tuple[list[int], list[int]]:
    """The words that cards turn into spaces, and for each card the set of those that it has."""
    tree = parse_expression(scalar(node, "spaces") or Scalar("", node.place))
    fix = "Say which spaces a card makes, as in `colour in card.colours`."
    if tree.kind != "binary" or not tree.bound_name():
        raise spec_error("unclear-track", "This track is laid from cards.", tree.place, fix)
    words = []
    for card in range(len(scope.things.cards)):
        inner = scope.bind("card", Plain("card", build.number(card)))
        found = many(inner, fixed(inner, tree.parts[2]), tree.parts[2])
        if found.kind != "word":
            raise spec_error("wrong-type", f"`{tree.parts[2].text}` must be words.", tree.parts[2].place, fix)
        words.append(members(found.expr.value))
    rows = sorted({word for each in words for word in each})
    if not rows:
        raise spec_error("impossible", "No card makes any space on this track.", tree.place, fix)
    return rows, [mask_of([rows.index(word) for word in each]) for each in words]


def column_letter(column: int) -> str:
    """a is the column before the first card."""
    letters = string.ascii_lowercase
    return (column_letter(column // 26 - 1) if column >= 26 else "") + letters[column % 26]


def _laid_spaces(scope: Scope, track: str, node: Node, rows: list[int]) -> list[Space]:
    cards = count_field(scope, node, "cards", 1)
    at_most_things(cards * len(rows), "spaces", node.place)
    prefix = f"{track}-" if any(each.laying for each in scope.things.tracks.values()) else ""
    names = [scope.things.name("word", word) for word in rows]
    return [
        Space(f"{prefix}{column_letter(column)}{'-' * (len(name) > 1)}{name}", track, column)
        for column in range(1, cards + 1)
        for name in names
    ]


def _column(scope: Scope, track: Track, node: Node) -> dict[int, Fact]:
    """One attribute of a track's spaces: by name, as a list in order, or worked out from each `number`."""
    spaces = {index: scope.things.spaces[index] for index in track.spaces}
    if isinstance(node, Mapping) and "range" in node.entries:
        for name in node.entries.keys() - {"range", "start"}:
            message, fix = f"`range` cannot stand beside `{name}`.", "Give the first values under `start`."
            raise spec_error("unclear-track", message, node.keys[name].place, fix)
        node = node.get("start") or Scalar("0", node.place)
    if isinstance(node, Mapping):
        by_name: dict[str, list[int]] = {}
        for index, space in spaces.items():
            by_name.setdefault(space.name.removeprefix(track.name), []).append(index)
        for name, key in node.keys.items():
            if name not in by_name:
                fix = nearest(name, by_name, "Use the number of one of its spaces.")
                raise spec_error("unknown-name", f"`{track.name}` has no space `{name}`.", key.place, fix)
        return {index: fact(scope, cell) for name, cell in node.entries.items() for index in by_name[name]}
    inner = {index: space.number for index, space in spaces.items() if not track.ends >> index & 1}
    if isinstance(node, Scalar):
        tree = parse_expression(node)
        facts = {}
        for index, number in inner.items():
            here = scope.bind("number", Plain("number", build.number(number)))
            if isinstance(values := fixed(here, tree), Listed):
                break
            value = plain(here, values, tree)
            facts[index] = value.kind, value.expr.is_set, value.expr.value
        else:
            return facts
    else:
        values = listed(scope, node)
    assert isinstance(values, Listed)
    numbers = sorted(set(inner.values()))
    if len(values.values) > len(numbers):
        message = f"This lists {len(values.values)} values, but `{track.name}` has {len(numbers)} spaces."
        raise spec_error("impossible", message, node.place, "Give at most one value for each space.")
    by_number = dict(zip(numbers, values.values, strict=False))
    return {
        index: (values.kind, False, by_number[number])
        for index, number in inner.items()
        if number in by_number
    }


def declare_pieces(scope: Scope, count_laps: bool) -> None:
    crowds: Counter[int] = Counter()
    for key, node in entries(scope.unit.rules.root, "pieces"):
        with scope.unit.collecting():
            inner = replace(scope, rule=f"pieces.{key.text}")
            piece = _piece(inner, key, node, count_laps)
            if start := scalar(node, "start"):
                _start(inner, piece, start, crowds)


def _piece(scope: Scope, key: Scalar, node: Node, count_laps: bool) -> Piece:
    things, name = scope.things, scalar(node, "track") or key
    if (track := things.tracks.get(name.text)) is None:
        fix = nearest(name.text, things.tracks, "Declare it under `tracks`.")
        raise spec_error("unknown-name", f"No track is called `{name.text}`.", name.place, fix)
    scope.use(f"tracks.{track.name}")
    if len(track.routes) > 1 and not is_each(node):
        raise spec_error(
            "no-player", f"`{track.name}` has a lane for each player.", name.place, "Add `each: player`."
        )
    count, owners = count_field(scope, node, "count", 1), things.players if is_each(node) else 1
    stacks = laps = None
    if count == 1:
        where = things.allot(Slot(NOTHING, track.spaces[-1], kind="space"), [NOTHING] * owners, key.place)
        if track.ring and (count_laps or track.laps):
            most = track.laps or limits.LAP_GAP
            laps = things.allot(Slot(-most - 1, most), [0] * owners, key.place)
    else:
        where = things.allot(Slot(0, track.spaces[-1], True, "space"), [0] * owners, key.place)
        if track.roomy:
            stacks = things.allot(Slot(0, count), [0] * owners * track.roomy.bit_count(), key.place)
    piece = Piece(key.text, len(things.pieces), track, is_each(node), count, where, stacks, laps)
    declare(scope, key.text, key.place, "pieces", board.all_of(piece))
    things.pieces[key.text] = piece
    return piece


def _start(scope: Scope, piece: Piece, start: Scalar, crowds: Counter[int]) -> None:
    """All of an owner's pieces on one space, or one on each of several."""
    things, track, tree = scope.things, piece.track, parse_expression(start)
    for owner in piece.owners:
        inner = replace(scope, me=build.number(owner) if piece.each else None)
        fixed(inner, tree)
        found = board.read_spaces(inner, tree, Pieces(piece, build.number(owner)))
        route = track.ends if track.laying else mask_of(track.routes[owner if len(track.routes) > 1 else 0])
        spaces = members(many(inner, found, tree).expr.value & route)
        if not spaces or len(spaces) > piece.count:
            what = (
                f"{len(spaces)} spaces for {piece.count}"
                if spaces
                else f"no space of `{track.name}` at the start"
            )
            raise spec_error(
                "impossible", f"`{tree.text}` is {what}.", tree.place, "Name one space on its track."
            )
        for space in spaces:
            count = piece.count if len(spaces) == 1 else 1
            crowds[space] += count
            if track.holds and crowds[space] > track.holds and not track.ends >> space & 1:
                where = f"space {things.name('space', space)}, which holds {track.holds}"
                message = f"{crowds[space]} pieces start on {where}."
                raise spec_error(
                    "impossible", message, tree.place, "Start them on one of the track's `ends`."
                )
            if piece.stacks and track.roomy >> space & 1:
                index = board.stack_index(piece, build.number(owner), build.number(space))
                things.initial[piece.stacks.base + index.value] = count
        things.initial[piece.where.base + owner] = spaces[0] if piece.count == 1 else mask_of(spaces)
