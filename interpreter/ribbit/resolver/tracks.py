"""Declaring tracks and the pieces on them."""

from __future__ import annotations

import string
from collections import Counter
from dataclasses import replace

from ribbit import limits
from ribbit.errors import Place, nearest, spec_error
from ribbit.resolver import board, names
from ribbit.resolver import conversions as to
from ribbit.resolver.components import axes_of, count_field, is_each
from ribbit.resolver.scope import Scope, extent_of
from ribbit.resolver.vocabulary import (
    Fact,
    Listed,
    add_attribute,
    as_fact,
    at_most_things,
    constant,
    declare,
    declaring,
    fact,
    listed,
    values_of,
)
from ribbit.source.nodes import Mapping, Node, Scalar
from ribbit.syntax.fields import entries, field, scalar, scalars, text
from ribbit.syntax.parser import parse_expression
from ribbit.typed import expressions as e
from ribbit.typed.components import Piece, Space, Thing, Track
from ribbit.typed.expressions import MAYBE, NUMBER, SET, Extent, Local, Type

Columns = dict[str, tuple[Place, dict[int, Fact]]]  # attributes of spaces, by name
Plan = tuple[str, int, Thing | None]  # a space's name, number and owner


def declare_tracks(scope: Scope) -> None:
    spaces, root = scope.components.spaces, scope.written.root
    columns: Columns = {}
    for key, node in entries(root, "tracks"):
        with declaring(scope, "tracks", key, node) as inner:
            _track(inner, key, node, columns)
    for name in ("number", "column"):
        add_attribute(scope, "space", name, {space.thing.order: space.number for space in spaces}, root.place)
    add_attribute(scope, "space", "owner", {space.thing.order: space.owner for space in spaces}, root.place)
    for name, (place, facts) in columns.items():
        with scope.resolver.collecting():
            add_attribute(scope, "space", name, facts, place)
    for _, node in entries(root, "tracks"):
        for key, column in entries(node, "with"):
            with scope.resolver.collecting():
                _give_range(scope, key.text, column)


def _give_range(scope: Scope, name: str, column: Node) -> None:
    attribute = scope.components.attributes.get(("space", name))
    if (source := scalar(column, "range")) is None or attribute is None or scope.resolver.in_doubt(name):
        return
    bounds = to.fixed_range(scope, parse_expression(source), -limits.NUMBER, limits.NUMBER, start=0)
    # Spaces that were given no value hold 0.
    if not attribute.bounds or any(n and n not in bounds for n in attribute.values):
        message = f"`{name}` must start as numbers within {source.text}."
        raise spec_error("out-of-range", message, source.place, "Widen the range, or change the start.")
    both = range(min(bounds.start, attribute.bounds.start), max(bounds.stop, attribute.bounds.stop))
    scope.components.attributes["space", name] = replace(attribute, bounds=both)


def _check_keys(key: Scalar, node: Node) -> None:
    ring, ends = text(node, "shape") == "ring", scalars(field(node, "ends"))
    for clash, what in (
        (ring and ends, "A ring has no `ends`."),
        (ends and len(ends) != 2, "A track has two `ends`."),
        (field(node, "cards") and is_each(node), "A track that is laid from cards is shared by all players."),
        (
            field(node, "shared") and not is_each(node),
            "Only a track with `each: player` has `shared` spaces.",
        ),
        (field(node, "laps") and not ring, "Only a ring has `laps`."),
    ):
        if clash:
            raise spec_error("unclear-track", what, key.place, "Change one or the other.")


def _track(scope: Scope, key: Scalar, node: Node, columns: Columns) -> None:
    _check_keys(key, node)
    components, name, first = scope.components, key.text, len(scope.components.spaces)
    ends, cards = scalars(field(node, "ends")), count_field(scope, node, "cards", 0)
    rows, makes = _rows(scope, node) if cards else ([], {})
    plans = _laid_spaces(scope, name, node, cards, rows) if cards else _numbered_spaces(scope, name, node)
    if ends:
        plans = [(ends[0].text, plans[0][1] - 1, None), *plans, (ends[1].text, plans[-1][1] + 1, None)]
    at_most_things(first + len(plans), "spaces", key.place)
    holds = None if text(node, "holds", "any") == "any" else count_field(scope, node, "holds", 1)
    spaces = [
        Space(Thing("space", order, called), name, *rest)
        for order, (called, *rest) in enumerate(plans, first)
    ]  # type: ignore[arg-type]
    things = tuple(space.thing for space in spaces)
    owners: list[Thing | None] = [*components.seats] if is_each(node) else [None]
    lanes = tuple(tuple(space.thing for space in spaces if space.owner in (None, owner)) for owner in owners)
    inner = things[1:-1] if ends else things
    made = {
        (column + 1, card): tuple(inner[column * len(rows) + row] for row in own)
        for column in range(cards)
        for card, own in makes.items()
    }
    track = Track(
        *(name, key.place, text(node, "shape") == "ring", things, (things[0], things[-1]) if ends else ()),
        *(holds, lanes, count_field(scope, node, "laps", 0) or None, cards, made),
    )
    components.spaces += spaces
    components.things["space"] += things
    components.tracks[name] = track
    if track.ring:
        components.start.entry_laps[name] = 0
    if cards:
        components.start.laid[name] = ()
        word = parse_expression(scalar(node, "spaces") or key).bound_name() or ""
        words = {space.order: rows[index % len(rows)] for index, space in enumerate(inner)}
        columns.setdefault(word, (key.place, {}))[1].update(words)
    at = extent_of(key)
    declare(scope, name, key.place, "tracks", board.track_of(track, None, at))
    for end, space in zip(ends, track.ends, strict=True):
        declare(scope, end.text, end.place, "ends", constant(space, at))
    _label(scope, track, [space.thing for space in spaces if space.owner is None], at)
    for column, values in entries(node, "with"):
        columns.setdefault(column.text, (column.place, {}))[1].update(_column(scope, track, values))


def _label(scope: Scope, track: Track, spaces: list[Thing], at: Extent) -> None:
    """Where cards disagree on the order of their words, a name is that of whichever space gets laid."""
    called: dict[str, list[Thing]] = {}
    for space in spaces:
        called.setdefault(space.name, []).append(space)
    for name, twins in called.items():
        label = constant(twins[0], at)
        if len(twins) > 1:
            laid, type_ = to.plain(scope, board.track_of(track, None, at)), Type("space", SET)
            label = e.End(
                Type("space", MAYBE),
                at,
                e.Sift(type_, at, laid, e.Constant(type_, at, (*twins,)), True),
                False,
            )
        scope.resolver.labels.setdefault(name, label)


def _numbered_spaces(scope: Scope, track: str, node: Node) -> list[Plan]:
    numbers = to.fixed_range(
        scope, parse_expression(scalar(node, "spaces") or Scalar("", node.place)), 0, limits.THINGS, 1
    )
    shared = values_of(scope, source).values if (source := field(node, "shared")) else ()
    # The first numbered track has plain numbers; later ones say which track they mean.
    prefix = track if any(space.name.isdecimal() for space in scope.components.things["space"]) else ""
    seats: list[Thing | None] = [*scope.components.seats]
    return [
        (f"{prefix}{number}", number, owner)
        for number in numbers
        for owner in (seats if is_each(node) and number not in shared else [None])
    ]


def _rows(scope: Scope, node: Node) -> tuple[list[Thing], dict[Thing, list[int]]]:
    """The words of a column, in an order that has every card's own; and the rows that each card makes."""
    tree = parse_expression(scalar(node, "spaces") or Scalar("", node.place))
    fix = "Say which spaces a card makes, as in `colour in card.colours`."
    if tree.kind != "binary" or not tree.bound_name():
        raise spec_error("unclear-track", "This track is laid from cards.", tree.place, fix)
    local = Local("card", Type("card"), Extent(tree))
    value = to.things(scope, scope.bind(local).value(tree.parts[2]))
    words: dict[Thing, tuple[Thing, ...]] = {
        card: tuple(dict.fromkeys(to.work_out(scope, value, None, {local: card})))  # type: ignore[arg-type]
        for card in scope.components.things["card"]
    }
    if value.type.kind != "word":
        raise spec_error("wrong-type", f"`{tree.parts[2].text}` must be words.", tree.parts[2].place, fix)
    rows: list[Thing] = []
    left = set(filter(None, words.values()))
    while left:
        later = {word for each in left for word in each[1:]}
        rows.append(min((each[0] for each in left), key=lambda word: (word in later, word)))
        at_most_things(len(rows), "spaces", tree.place)
        left = {rest for each in left if (rest := each[each[0] == rows[-1] :])}
    if not rows:
        raise spec_error("impossible", "No card makes any space on this track.", tree.place, fix)
    makes: dict[Thing, list[int]] = {card: [] for card in words}
    for card, own in words.items():
        for word in own:
            makes[card].append(rows.index(word, makes[card][-1] + 1 if makes[card] else 0))
    return rows, makes


def column_letter(column: int) -> str:
    """a is the column before the first card."""
    return (column_letter(column // 26 - 1) if column >= 26 else "") + string.ascii_lowercase[column % 26]


def _laid_spaces(scope: Scope, track: str, node: Node, cards: int, rows: list[Thing]) -> list[Plan]:
    at_most_things(cards * len(rows), "spaces", node.place)
    prefix = f"{track}-" if any(each.columns for each in scope.components.tracks.values()) else ""
    return [
        (f"{prefix}{column_letter(column)}{'-' * (len(word.name) > 1)}{word.name}", column, None)
        for column in range(1, cards + 1)
        for word in rows
    ]


def _column(scope: Scope, track: Track, node: Node) -> dict[int, Fact]:
    """One attribute of a track's spaces: by name, as a list in order, or worked out from each `number`."""
    if isinstance(node, Mapping) and "range" in node.entries:
        for name in node.entries.keys() - {"range", "start"}:
            message, fix = f"`range` cannot stand beside `{name}`.", "Give the first values under `start`."
            raise spec_error("unclear-track", message, node.keys[name].place, fix)
        node = node.get("start") or Scalar("0", node.place)
    if isinstance(node, Mapping):
        by_name: dict[str, list[int]] = {}
        for space in track.spaces:
            by_name.setdefault(space.name.removeprefix(track.name), []).append(space.order)
        for name, key in node.keys.items():
            if name not in by_name:
                fix = nearest(name, by_name, "Use the number of one of its spaces.")
                raise spec_error("unknown-name", f"`{track.name}` has no space `{name}`.", key.place, fix)
        return {order: fact(scope, cell) for name, cell in node.entries.items() for order in by_name[name]}
    inner = {
        each.order: scope.components.spaces[each.order].number
        for each in track.spaces
        if each not in track.ends
    }
    if isinstance(node, Scalar):
        tree = parse_expression(node)
        local = Local("number", NUMBER, Extent(tree))
        value = to.to_tell(scope, scope.bind(local).value(tree))
        if not _is_a_listed_option(scope, value):
            return {
                order: as_fact(value, to.work_out(scope, value, None, {local: n}))
                for order, n in inner.items()
            }
        values = values_of(scope, node)
    else:
        values = listed(scope, node)
    assert isinstance(values, Listed)
    numbers = sorted(set(inner.values()))
    if len(values.values) > len(numbers):
        message = f"This lists {len(values.values)} values, but `{track.name}` has {len(numbers)} spaces."
        raise spec_error("impossible", message, node.place, "Give at most one value for each space.")
    by_number = dict(zip(numbers, values.values, strict=False))
    return {order: by_number[number] for order, number in inner.items() if number in by_number}


def _is_a_listed_option(scope: Scope, value: e.Expression) -> bool:
    """Such a list gives one value to each space; any other collection is every space's own."""
    if isinstance(value, e.Use):
        return _is_a_listed_option(scope, value.definition.body)
    declared = scope.resolver.names.get(value.at.quote)
    return declared is not None and declared.section == "options" and not to.is_single(value)


def declare_pieces(scope: Scope) -> None:
    components, crowds = scope.components, Counter[Thing]()
    for key, node in entries(scope.written.root, "pieces"):
        with declaring(scope, "pieces", key, node) as inner:
            name, at = scalar(node, "track") or key, extent_of(key)
            if (track := components.tracks.get(name.text)) is None:
                raise names.unknown(
                    scope,
                    "No track is",
                    name.text,
                    name.place,
                    components.tracks,
                    "Declare it under `tracks`.",
                )
            inner.use(f"tracks.{track.name}")
            piece = Piece(
                key.text, key.place, axes_of(inner, node), track, count_field(inner, node, "count", 1)
            )
            if len(track.lanes) > 1 and not piece.owned:
                raise spec_error(
                    "no-player",
                    f"`{track.name}` has a lane for each player.",
                    name.place,
                    "Add `each: player`.",
                )
            declare(
                scope, key.text, key.place, "pieces", board.pieces_of(piece, board.every_key(piece, at), at)
            )
            components.pieces[key.text] = piece
            components.start.pieces |= {(piece.name, each): () for each in piece.keys}
            components.start.laps |= {(piece.name, each): 0 for each in piece.keys if piece.counts_laps}
            if start := scalar(node, "start"):
                _start(replace(inner, me=piece.owned), piece, start, crowds)


def _start(scope: Scope, piece: Piece, start: Scalar, crowds: Counter[Thing]) -> None:
    """All of an owner's pieces on one space, or one on each of several."""
    track, tree = piece.track, parse_expression(start)
    keys = (scope.whose(tree),) if piece.owned else ()
    value = to.as_set(scope, board.spaces_for(scope, tree, board.pieces_of(piece, keys, Extent(tree))))
    for key in piece.keys:
        owner = piece.owner(key)
        named = to.work_out(scope, value, owner)
        lane = (
            track.ends if track.columns else track.lanes[owner.order if owner and len(track.lanes) > 1 else 0]
        )
        spaces = [space for space in lane if space in named]  # type: ignore[operator]
        if not spaces or len(spaces) > piece.count:
            what = (
                f"{len(spaces)} spaces for {piece.count}"
                if spaces
                else f"no space of `{track.name}` at the start"
            )
            raise spec_error(
                "impossible", f"`{tree.text}` is {what}.", tree.place, "Name one space on its track."
            )
        spaces *= piece.count if len(spaces) == 1 else 1
        crowds.update(spaces)
        for space in spaces:
            if track.holds and crowds[space] > track.holds and space not in track.ends:
                where = f"space {scope.components.notation(space)}, which holds {track.holds}"
                fix = "Start them on one of the track's `ends`."
                raise spec_error("impossible", f"{crowds[space]} pieces start on {where}.", tree.place, fix)
        scope.components.start.pieces[piece.name, key] = tuple(sorted(spaces))
