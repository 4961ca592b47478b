"""How spaces lie: grids, directions, lines, and so many spaces on. All of it is looked up in tables."""

from __future__ import annotations

from collections.abc import Iterator

from ribbit import limits
from ribbit.errors import SpecError, spec_error
from ribbit.resolver import board
from ribbit.resolver import conversions as to
from ribbit.resolver.scope import Reader, Scope
from ribbit.syntax.tree import Tree
from ribbit.typed import expressions as e
from ribbit.typed.components import One, Thing, Track, Value
from ribbit.typed.expressions import (
    FLAG,
    MAYBE,
    NUMBER,
    ORDERED,
    PIECES,
    SET,
    Expression,
    Extent,
    Local,
    Type,
)

DIRECTIONS = {
    "north": (0, 1),
    "northeast": (1, 1),
    "east": (1, 0),
    "southeast": (1, -1),
    "south": (0, -1),
    "southwest": (-1, -1),
    "west": (-1, 0),
    "northwest": (-1, 1),
}
_SPACE, _SPACES = Type("space", MAYBE), Type("space", SET)


def _ray(grid: Track, index: int, direction: str) -> tuple[Thing, ...]:
    """The spaces beyond one, up to the edge."""
    (row, column), (across, up) = divmod(index, grid.width), DIRECTIONS[direction]
    found = []
    while (
        0 <= (column := column + across) < grid.width
        and 0 <= (row := row + up) < len(grid.spaces) // grid.width
    ):
        found.append(grid.spaces[row * grid.width + column])
    return tuple(found)


def grid_attributes(grid: Track) -> Iterator[tuple[str, Thing, One | list[Thing]]]:
    for index, space in enumerate(grid.spaces if grid.width else ()):
        beside = {name: next(iter(_ray(grid, index, name)), None) for name in DIRECTIONS}
        sides, corners = (sorted(filter(None, [*beside.values()][odd::2])) for odd in (0, 1))
        yield from (("column", space, index % grid.width + 1), ("row", space, index // grid.width + 1))
        yield from (("neighbours", space, sides), ("corners", space, corners))
        yield from ((name, space, other) for name, other in beside.items())


def _numbered(value: Expression, table: dict[One, Value], default: int) -> Expression:
    return e.Lookup(NUMBER, value.at, value, table, default)


def _sum(one: Expression, other: Expression, operator: str = "+") -> Expression:
    return e.Arithmetic(NUMBER, one.at, operator, one, other)


def in_direction(scope: Scope, space: Expression, tree: Tree) -> Expression:
    _, head, contents = tree.parts
    grids = [track for track in scope.components.tracks.values() if track.width]
    if not grids or contents.kind == "each" or len(contents.parts) != 1:
        message = f"`{head.text}` takes one direction, from a space of a grid."
        raise spec_error("wrong-count", message, head.place, f"Write `{head.text}(north)`.")
    word = to.something(scope, to.as_kind(scope, scope.value(contents.parts[0]), "word", "a direction"))
    if isinstance(word, e.Constant) and str(word.value) not in DIRECTIONS:
        raise to.wrong_type(word, "a direction", f"They are: {', '.join(DIRECTIONS)}.")
    stride, rays = len(DIRECTIONS) + 1, dict[One, Value]()
    for grid in grids:
        for index, each in enumerate(grid.spaces):
            for turn, name in enumerate(DIRECTIONS):
                if ray := _ray(grid, index, name):
                    rays[each.order * stride + turn] = ray if head.text == "beyond" else ray[0]
    starts: dict[One, Value] = {each: each.order * stride for each in scope.components.things["space"]}
    turns: dict[One, Value] = {scope.resolver.words[name]: turn for turn, name in enumerate(DIRECTIONS)}
    key = _sum(_numbered(to.something(scope, space), starts, 0), _numbered(word, turns, stride - 1))
    if head.text == "beyond":
        return e.Lookup(Type("space", ORDERED), Extent(tree), key, rays, ())
    return e.Lookup(_SPACE, Extent(tree), key, rays, None)


def between(scope: Scope, space: Expression, tree: Tree) -> Expression:
    """What lies beyond one space in some direction, and beyond the other in the opposite one."""
    (_, head, contents), at = tree.parts, Extent(tree)
    grids = [track for track in scope.components.tracks.values() if track.width]
    if not grids or contents.kind == "each" or len(contents.parts) != 1:
        message = "`between` takes one space, from another space of a grid."
        raise spec_error("wrong-count", message, head.place, "Write `here.between(there)`.")
    other = to.as_kind(scope, scope.value(contents.parts[0]), "space")
    ends = to.something(scope, space), to.something(scope, other)
    given, ways = (Local("", Type("space"), at), Local("", Type("space"), at)), list(DIRECTIONS)

    def beyond(end: Local, direction: str) -> Expression:
        rays: dict[One, Value] = {
            each: tuple(sorted(_ray(grid, index, direction)))
            for grid in grids
            for index, each in enumerate(grid.spaces)
        }
        return e.Lookup(_SPACES, at, e.Read(end.type, at, end), rays, ())

    lines = (
        e.Sift(_SPACES, at, beyond(given[0], way), beyond(given[1], ways[turn - 4]), True)
        for turn, way in enumerate(ways)
    )
    return e.Use(_SPACES, at, e.Definition("", scope.rule, given, e.Gather(_SPACES, at, (*lines,))), ends)


def at_column_and_row(scope: Scope, whole: Expression, grid: Track, tree: Tree) -> Expression:
    column, row = (scope.read(part, to.number) for part in tree.parts[-1].parts)
    size = len(grid.spaces)
    across = _numbered(column, {n: n for n in range(1, grid.width + 1)}, size + 1)
    up = _numbered(row, {n + 1: n * grid.width for n in range(size // grid.width)}, size + 1)
    return board.numbered_space(scope, whole, _sum(across, up), tree)


def _in_a_line(scope: Scope, tree: Tree) -> Expression:
    length, at = to.fixed_number(scope, tree.parts[0], 2, limits.THINGS), Extent(tree)
    value, tracks = board.whereabouts(scope, tree.parts[1]), list(scope.components.tracks.values())
    if value.type.shape == PIECES:
        tracks, value = [board.kind_of(value).track], to.to_tell(scope, value)
    value = to.as_set(scope, to.as_kind(scope, value, "space", "some pieces or spaces"))
    lines: list[dict[One, Value]] = [{}, {}, {}, {}]  # by direction, then by first space
    if not (tracks := [track for track in tracks if not track.columns and len(track.lanes) == 1]):
        raise spec_error(
            "wrong-type", "Only a grid, or a track that all share, has lines.", tree.place, "Use one."
        )
    for track in tracks:
        way = track.lanes[0]
        for index, space in enumerate(way):
            if track.width:
                rays = [_ray(track, index, name) for name in list(DIRECTIONS)[:4]]
            else:
                rays = [way[index + 1 :] + way[:index] * track.ring]
            for table, ray in zip(lines, rays, strict=False):
                if len(ray) >= length - 1:
                    table[space] = tuple(sorted((space, *ray[: length - 1])))
    given, first = Local("", _SPACES, at), Local("", Type("space"), at)
    spaces, wanted = e.Read(_SPACES, at, given), e.Constant(NUMBER, at, length)
    whole = (
        e.Equal(FLAG, at, e.Count(NUMBER, at, e.Sift(_SPACES, at, line, spaces, True)), wanted)
        for table in filter(None, lines)
        for line in [e.Lookup(_SPACES, at, e.Read(first.type, at, first), table, ())]
    )
    starts = e.Filter(_SPACES, at, first, spaces, e.Or(FLAG, at, (*whole, e.Constant(FLAG, at, False))))
    body = e.Not(FLAG, at, e.IsEmpty(FLAG, at, starts))
    return e.Use(FLAG, at, e.Definition("", scope.rule, (given,), body), (value,))


def _way(scope: Scope, tree: Tree) -> tuple[Track, Expression | None]:
    """The track or route of `along`, and whose lane of it."""
    along, tracks = tree.parts[3], scope.components.tracks | scope.components.routes
    name = (along.parts[1] if along.kind == "attribute" else along).text
    way = tracks.get(name) if along or len(tracks) > 1 else next(iter(tracks.values()), None)
    if way is None:
        if scope.resolver.in_doubt(name):
            raise SpecError
        fix = f"Name a track or a route, as in `along {next(reversed(tracks), 'road')}`."
        raise spec_error("unclear-track", "It is not clear which way this goes.", (along or tree).place, fix)
    if way.changing or way.columns:
        message = f"The spaces of `{way.name}` change during play, so they cannot be counted off in advance."
        raise spec_error("unclear-track", message, tree.place, "Use `advance`, `.next` or `.previous`.")
    scope.use(f"{scope.resolver.names[way.name].section}.{way.name}")
    if len(way.lanes) == 1:
        return way, None
    return way, scope.read(along.parts[0], to.player) if along.kind == "attribute" else scope.whose(
        along or tree
    )


def _away(scope: Scope, tree: Tree) -> Expression:
    """`3 spaces after here` is nothing past the end of a line, or if `here` is not on the way."""
    amount, word, origin, _ = tree.parts
    (way, player), at, seats = _way(scope, tree), Extent(tree), scope.components.seats
    steps = scope.read(amount, to.number)
    space = to.something(scope, to.as_kind(scope, scope.value(origin), "space"))
    everywhere, length = scope.components.things["space"], len(way.lanes[0])

    def in_lane(number: Expression, stride: int) -> Expression:
        return (
            _sum(number, _numbered(player, {seat: seat.order * stride for seat in seats}, 0))
            if player
            else number
        )

    def number(n: int) -> Expression:
        return e.Constant(NUMBER, at, n)

    lanes = [(lane, step, each) for lane, spaces in enumerate(way.lanes) for step, each in enumerate(spaces)]
    key = in_lane(_numbered(space, {each: each.order for each in everywhere}, 0), len(everywhere))
    if isinstance(steps, e.Constant) and isinstance(steps.value, int):  # then one table says it all
        onward = -steps.value if word.text.endswith("before") else steps.value
        reached: dict[One, Value] = {
            lane * len(everywhere) + each.order: way.lanes[lane][(step + onward) % length]
            for lane, step, each in lanes
            if way.ring or 0 <= step + onward < length
        }
        return e.Lookup(_SPACE, at, key, reached, None)
    start = _numbered(key, {lane * len(everywhere) + each.order: step for lane, step, each in lanes}, -1)
    here, far = Local("", NUMBER, at), Local("", NUMBER, at)
    there = _sum(
        e.Read(NUMBER, at, here),
        e.Read(NUMBER, at, far),
        "+-"[word.text.endswith("before")],
    )
    if way.ring:
        there = _sum(there, number(length), "mod")
    else:  # the step past either end of a lane has no space
        there = e.Combine(
            NUMBER, at, "lowest", (e.Combine(NUMBER, at, "highest", (there, number(-1))), number(length))
        )
    spaces: dict[One, Value] = {lane * (length + 1) + step: each for lane, step, each in lanes}
    given: dict[Local, Expression] = {here: start, far: steps}
    if player:
        who = Local("", player.type, at)
        given[who], player = player, e.Read(player.type, at, who)
    found = e.Lookup(_SPACE, at, in_lane(there, length + 1), spaces, None)
    off = e.Compare(FLAG, at, "<", e.Read(NUMBER, at, here), number(0))
    body = e.Conditional(_SPACE, at, off, e.Constant(_SPACE, at, None), found)
    return e.Use(_SPACE, at, e.Definition("", scope.rule, (*given,), body), (*given.values(),))


READERS: dict[str, Reader] = {"in_a_line": _in_a_line, "away": _away}
