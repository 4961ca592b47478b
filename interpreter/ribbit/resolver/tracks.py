"""Declaring tracks and the pieces on them."""

from __future__ import annotations

import string
from collections import Counter
from dataclasses import replace
from typing import cast

from ribbit import limits
from ribbit.errors import Place, nearest, spec_error
from ribbit.resolver import board, geometry, names
from ribbit.resolver import conversions as to
from ribbit.resolver.components import axes_of, count_field, for_each_key, is_each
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
    words_of_the_language,
)
from ribbit.source.nodes import Mapping, Node, Scalar
from ribbit.syntax.fields import entries, field, scalar, scalars, text
from ribbit.syntax.parser import parse_expression, parse_leg
from ribbit.syntax.tree import Tree
from ribbit.typed import expressions as e
from ribbit.typed.components import Piece, Space, Thing, Track, Variable
from ribbit.typed.expressions import MAYBE, NUMBER, SET, Extent, Local, Type

Columns = dict[str, tuple[Place, dict[int, Fact]]]  # attributes of spaces, by name
PlannedSpace = tuple[str, int, Thing | None]  # a space's name, number and owner


def declare_tracks(scope: Scope) -> None:
    spaces, root = scope.components.spaces, scope.written.root
    columns: Columns = {}
    for key, node in entries(root, "tracks"):
        with declaring(scope, "tracks", key, node) as inner:
            _track(inner, key, node, columns)
    built_in: dict[str, dict[int, Fact]] = {
        name: {space.thing.order: space.number for space in spaces} for name in ("number", "column")
    }
    for grid in scope.components.tracks.values():
        for name, space, value in geometry.grid_attributes(grid):
            given = Listed("space", tuple(value)) if isinstance(value, list) else value
            built_in.setdefault(name, {})[space.order] = given
    for name, facts in built_in.items():
        own = columns.pop(name)[1] if name == "row" and name in columns else {}
        add_attribute(scope, "space", name, facts | own, root.place)
    if "row" in built_in:
        directions = Listed("word", words_of_the_language(scope, geometry.DIRECTIONS))
        scope.resolver.labels["directions"] = constant(directions, extent_of(root.keys["tracks"]))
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


_SHAPING = ("spaces", "columns", "rows", "cards", "ends", "each")


def _check_keys(key: Scalar, node: Node) -> None:
    ring, ends = text(node, "shape") == "ring", scalars(field(node, "ends"))
    grid, has = text(node, "shape") == "grid", {name for name in _SHAPING if field(node, name)}
    if not (has >= {"columns", "rows"} if grid else "spaces" in has or has & {"columns", "rows"}):
        needs = "`columns` and `rows`" if grid else "`spaces`"
        raise spec_error("missing-key", f"'{key.text}' needs {needs}.", key.place, "Say how large it is.")
    for clash, what in (
        (
            grid and has - {"columns", "rows"},
            "A grid has `columns` and `rows`, and no `spaces`, `ends` or lanes.",
        ),
        (not grid and has & {"columns", "rows"}, "Only a track with `shape: grid` has `columns` and `rows`."),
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
    if width := count_field(scope, node, "columns", 0):
        plans = _grid_spaces(scope, name, width, count_field(scope, node, "rows", 1), node)
    else:
        plans = _laid_spaces(scope, name, node, cards, rows) if cards else _numbered_spaces(scope, name, node)
    if ends:
        plans = [(ends[0].text, plans[0][1] - 1, None), *plans, (ends[1].text, plans[-1][1] + 1, None)]
    at_most_things(first + len(plans), "spaces", key.place)
    holds = None if text(node, "holds", "any") == "any" else count_field(scope, node, "holds", 1)
    spaces = [
        Space(Thing("space", order, called), name, number, owner)
        for order, (called, number, owner) in enumerate(plans, first)
    ]
    things = tuple(space.thing for space in spaces)
    owners: list[Thing | None] = [*components.seats] if is_each(node) else [None]
    lanes = tuple(tuple(space.thing for space in spaces if space.owner in (None, owner)) for owner in owners)
    inner = things[1:-1] if ends else things
    made = {
        (column + 1, card): tuple(inner[column * len(rows) + row] for row in own)
        for column in range(cards)
        for card, own in makes.items()
    }
    ring, both_ends = text(node, "shape") == "ring", (things[0], things[-1]) if ends else ()
    laps, changing = count_field(scope, node, "laps", 0) or None, not cards and _changes(scope, name)
    track = Track(name, key.place, ring, things, both_ends, holds, lanes, laps, cards, made, width, changing)
    components.spaces += spaces
    components.things["space"] += things
    components.tracks[name] = track
    if track.changing:
        components.start.removed[name] = ()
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


def _changes(scope: Scope, track: str) -> bool:
    return any(
        tree.kind in ("remove", "add") and tree.parts[1].text == track for tree in scope.written.walk()
    )


def _grid_spaces(scope: Scope, track: str, width: int, height: int, node: Node) -> list[PlannedSpace]:
    at_most_things(width * height, "spaces", node.place)
    prefix = f"{track}-" if any(each.width for each in scope.components.tracks.values()) else ""
    return [
        (f"{prefix}{column_letter(index % width)}{index // width + 1}", index + 1, None)
        for index in range(width * height)
    ]


def _label(scope: Scope, track: Track, spaces: list[Thing], at: Extent) -> None:
    """Where cards disagree on the order of their words, a name is that of whichever space gets laid."""
    called: dict[str, list[Thing]] = {}
    for space in spaces:
        called.setdefault(space.name, []).append(space)
    for name, namesakes in called.items():
        label = constant(namesakes[0], at)
        if len(namesakes) > 1:
            laid, type_ = to.plain(scope, board.track_of(track, None, at)), Type("space", SET)
            label = e.End(
                Type("space", MAYBE),
                at,
                e.Sift(type_, at, laid, e.Constant(type_, at, (*namesakes,)), True),
                False,
            )
        scope.resolver.labels.setdefault(name, label)


def _numbered_spaces(scope: Scope, track: str, node: Node) -> list[PlannedSpace]:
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


def _laid_spaces(scope: Scope, track: str, node: Node, cards: int, rows: list[Thing]) -> list[PlannedSpace]:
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
        given = {
            name: Local(name, NUMBER, Extent(tree))
            for name in _whereabouts(track, 1)
            if name == "number" or name not in scope.resolver.names  # an option may be called `row`
        }
        value = to.to_tell(scope, replace(scope, names=given).value(tree))
        if not _is_one_for_each(scope, value, [*given.values()], len(set(inner.values()))):

            def fact_at(number: int) -> Fact:
                here = _whereabouts(track, number)
                return as_fact(value, to.work_out(scope, value, None, {given[it]: here[it] for it in given}))

            return {order: fact_at(number) for order, number in inner.items()}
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


def _whereabouts(track: Track, number: int) -> dict[str, int]:
    """The names that an expression under `with` can use."""
    if not track.width:
        return {"number": number}
    row, column = divmod(number - 1, track.width)
    return {"number": number, "column": column + 1, "row": row + 1}


def _is_one_for_each(scope: Scope, value: e.Expression, own: list[Local], spaces: int) -> bool:
    """An option's list, or any collection of just the track's length. Any other is every space's own."""
    if to.is_single(value) or any(isinstance(each, e.Read) and each.local in own for each in value.walk()):
        return False
    return (
        _is_a_listed_option(scope, value) or len(cast(tuple[Thing], to.work_out(scope, value))) == spaces > 1
    )


def _is_a_listed_option(scope: Scope, value: e.Expression) -> bool:
    if isinstance(value, e.Use):
        return _is_a_listed_option(scope, value.definition.body)
    declared = scope.resolver.names.get(value.at.quote)
    return declared is not None and declared.section == "options" and not to.is_single(value)


# ---- Routes


def declare_routes(scope: Scope) -> None:
    components = scope.components
    for key, node in entries(scope.written.root, "routes"):
        with declaring(scope, "routes", key, node) as inner:
            inner, legs = replace(inner, me=is_each(node)), [*map(parse_leg, scalars(field(node, "through")))]
            owners: list[Thing | None] = [*components.seats] if is_each(node) else [None]
            lanes = tuple(
                tuple(space for leg in legs for space in _leg(inner, leg, owner)) for owner in owners
            )
            spaces = tuple(sorted({space for lane in lanes for space in lane}))
            tracks = {space: components.tracks[components.spaces[space.order].track] for space in spaces}
            for clash, what in (
                (not spaces, "goes through no space"),
                (any(len(set(lane)) < len(lane) for lane in lanes), "goes through a space twice"),
                (len(set(map(len, lanes))) > 1, "is longer for one player than for another"),
                (any(track.changing for track in tracks.values()), "is on a track whose spaces are removed"),
            ):
                if clash:
                    raise spec_error(
                        "unclear-route", f"`{key.text}` {what}.", key.place, "Change its `through`."
                    )
            ends = tuple(space for space, track in tracks.items() if not track.holds or space in track.ends)
            holds = {track.holds for space, track in tracks.items() if space not in ends}
            if len(holds) > 1:
                message = (
                    f"The tracks on `{key.text}` have different limits on the pieces that a space holds."
                )
                raise spec_error("unclear-route", message, key.place, "Give them the same `holds`, or none.")
            ring, most = text(node, "shape") == "ring", next(iter(holds), None)
            components.routes[key.text] = Track(
                key.text, key.place, ring, spaces, ends if most else (), most, lanes, None
            )
            shared = None if is_each(node) else constant(Listed("space", lanes[0]), extent_of(key))
            declare(scope, key.text, key.place, "routes", shared)


def _leg(scope: Scope, leg: Tree, owner: Thing | None) -> list[Thing]:
    what, start, how, end = leg.parts
    value, about = scope.value(what), scope.components.spaces
    named = cast(tuple[Thing], to.work_out(scope, to.things(scope, to.as_kind(scope, value, "space")), owner))
    spaces = [
        space
        for space in named
        if not owner or not value.type.several or about[space.order].owner in (None, owner)
    ]

    def index_of(tree: Tree) -> int:
        sought = to.work_out(scope, to.single(scope, scope.value(tree)), owner)
        for index, space in enumerate(spaces):
            if sought in (space, about[space.order].number):
                return index
        raise spec_error(
            "impossible", f"`{tree.text}` is not on `{what.text}`.", tree.place, "Name one of its spaces."
        )

    if not start:
        return spaces
    first, ring = index_of(start), isinstance(value.type.of, Track) and value.type.of.ring
    if how.text == "to" and not ring and (last := index_of(end)) < first:
        return spaces[last : first + 1][::-1]
    spaces = spaces[first:] + spaces[:first] * ring
    if how.text == "to":
        return spaces[: index_of(end) + 1]
    length = to.work_out(scope, to.number(scope, scope.value(end)), owner) if end else len(spaces)
    if not isinstance(length, int) or not 1 <= length <= len(spaces):
        message = f"`{what.text}` has {len(spaces)} spaces from there, not {length}."
        raise spec_error("impossible", message, end.place, "Give a smaller number.")
    return spaces[:length]


# ---- Pieces


def declare_pieces(scope: Scope) -> None:
    components, crowds = scope.components, Counter[Thing]()
    for key, node in entries(scope.written.root, "pieces"):
        with declaring(scope, "pieces", key, node) as inner:
            track, axes, at = (
                _track_of(inner, field(node, "track") or key),
                axes_of(inner, node),
                extent_of(key),
            )
            piece = Piece(
                key.text, key.place, axes, track, count_field(inner, node, "count", 1), text(node, "plural")
            )
            if len(track.lanes) > 1 and not piece.owned:
                message = f"`{track.name}` has a lane for each player."
                raise spec_error(
                    "no-player", message, (field(node, "track") or key).place, "Add `each: player`."
                )
            if text(node, "stacks") == "true":
                piece = replace(piece, heights=_heights(scope, piece))
            declare(
                scope, key.text, key.place, "pieces", board.pieces_of(piece, board.every_key(piece, at), at)
            )
            components.pieces[key.text] = piece
            components.start.pieces |= {(piece.name, each): () for each in piece.keys}
            components.start.laps |= {(piece.name, each): 0 for each in piece.keys if piece.counts_laps}
            if start := scalar(node, "start"):
                _start(inner, piece, parse_expression(start), crowds)


def _track_of(scope: Scope, node: Node) -> Track:
    name, *others = scalars(node) or [Scalar("", node.place)]
    if others:
        through = ", ".join(each.text for each in (name, *others))
        fix = (
            f"Under `routes`, write `way: {{each: player, through: [{through}]}}`. Then give it `track: way`."
        )
        raise spec_error(
            "unclear-track", "A piece that goes over several tracks follows a route.", node.place, fix
        )
    known = scope.components.tracks | scope.components.routes
    if (track := known.get(name.text)) is None:
        raise names.unknown(scope, "No track is", name.text, name.place, known, "Declare it under `tracks`.")
    if track.ring and track.name in scope.components.routes:
        fix = f"Put the piece on the track, and move it to `2 spaces after here along my.{track.name}`."
        raise spec_error("unclear-route", "A route that a piece follows cannot be a ring.", name.place, fix)
    scope.use(f"{scope.resolver.names[track.name].section}.{track.name}")
    return track


def _heights(scope: Scope, piece: Piece) -> Variable:
    if piece.count > 1 or len(piece.axes) != 1 or piece.track.holds:
        fix = "Give them `each` with one collection and no `count`, on a track without `holds`."
        message = "Pieces that stack are one for each of something, and any number fit on a space."
        raise spec_error("unclear-track", message, piece.place, fix)
    name, bounds = f"{piece.name}.height", range(len(piece.keys))
    heights = scope.components.variables[name] = Variable(
        name, piece.place, piece.axes, "number", "all", bounds, True
    )
    scope.components.start.values |= {(name, key): 0 for key in piece.keys}
    return heights


def _start(scope: Scope, piece: Piece, tree: Tree, crowds: Counter[Thing]) -> None:
    """All of an owner's pieces on one space, or one on each of several."""
    track, start, at = piece.track, scope.components.start, Extent(tree)

    def read(scope: Scope) -> e.Expression:
        keys = [constant(each, at) for each in piece.keys[0]]
        keys[: piece.owned] = [scope.whose(tree)] if piece.owned else []
        return to.as_set(scope, board.spaces_for(scope, tree, board.pieces_of(piece, (*keys,), at)))

    for key, named in for_each_key(scope, piece, read):
        owner = piece.owner(key)
        lane = (
            track.ends if track.columns else track.lanes[owner.order if owner and len(track.lanes) > 1 else 0]
        )
        spaces = [space for space in lane if space in cast(tuple[Thing], named)]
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
        if piece.heights:
            under = sum(start.pieces[piece.name, each] == (*spaces,) for each in piece.keys)
            start.values[piece.heights.name, key] = under
        start.pieces[piece.name, key] = tuple(sorted(spaces))
