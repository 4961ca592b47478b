"""An automaton, or some of its Routines, as a C file. Nothing but numbers and made-up names goes into it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ribbit import limits
from ribbit.automaton.expr import Expr, Op
from ribbit.automaton.machine import Automaton, Point, Rest, Routine
from ribbit.automaton.statements import Assign, ForEach, Goto, If, Loop, Offer, Statement, walk
from ribbit.engines.loops import turns
from ribbit.engines.native.c_expressions import Declarations, initializer
from ribbit.engines.native.c_statements import Function, move_size
from ribbit.engines.native.layout import Layout
from ribbit.engines.native.shortcuts import with_shortcuts

_MOST_FACES = 256  # of a roll that is drawn from a table
_STEPPING = """\
static __attribute__((noinline)) void step(RbState *s, const int32_t *const *choices, uint64_t *marks) {{
    int32_t site = run(s, choices, marks);
    if (UNLIKELY(site != RB_FINE)) {{
        *s = initial;
        s->a0[0] = {points} + (site == RB_HALTED ? 0 : site);
    }}
}}
static void start(RbState *s, uint64_t *marks) {{
    *s = initial;
    step(s, 0, marks);
}}"""


def routines_source(layout: Layout, routines: Sequence[Routine]) -> str:
    """Defines `rb_routine`."""
    source = Declarations(layout)
    functions = []
    for number, routine in enumerate(routines):
        function = Function(source, counts_marks=False)
        if routine.seat:
            function.line(f"{function.expressions.name(routine.seat)} = seat;")
        function.body(with_shortcuts(routine.body))
        function.line("return RB_FINE;")
        functions.append(
            function.text(f"static int32_t r{number}(const RbState *s, int32_t seat, int64_t *value)")
        )
    names = ", ".join(f"r{number}" for number in range(len(routines)))
    functions.append(f"static const RbRoutine routines[] = {{{names}}};")
    return source.text([*functions, "RbRoutine rb_routine(int32_t number) { return routines[number]; }"])


def game_source(automaton: Automaton, layout: Layout) -> str:
    """Defines `rb_game`."""
    source = Declarations(layout)
    points = automaton.points
    asking = {
        number: point for number, point in enumerate(points) if point.rest in (Rest.CHOICE, Rest.CHANCE)
    }
    most_moves = [
        min(_most_offers(point.offers), limits.MOVES) * _most_seats(point) for point in asking.values()
    ]
    draws = {
        number: draw for number, point in asking.items() if (draw := _draw(source, automaton, number, point))
    }
    point_rows = ", ".join(
        f"{{RB_{point.rest.name}, {point.site}, {point.ending}, {f'draw{number}' if number in draws else 0}}}"
        for number, point in enumerate(points)
    )
    slot_rows = ", ".join(
        f"{{{at}, {run.words}}}" for at, run in zip(layout.offsets, layout.run_of, strict=True)
    )
    facts = {
        "players": automaton.players,
        "point_count": len(points),
        "site_count": layout.site_count,
        "slot_count": len(automaton.slots),
        "verb_count": len(automaton.verbs),
        "state_size": layout.state_size,
        "key_words": layout.key_words,
        "move_size": move_size(automaton),
        "max_moves": max(most_moves, default=0),
        "point_mask": (1 << layout.fields[0].bits) - 1,
        **{name: name for name in ("points", "slots", "start", "list", "step", "pack", "unpack")},
    }
    return source.text(
        [
            _initial(layout),
            *draws.values(),
            f"static const RbPoint points[] = {{{point_rows or '{0}'}}};",
            f"static const RbSlot slots[] = {{{slot_rows}}};",
            *(_offers(source, automaton, number, point) for number, point in asking.items()),
            _list(asking),
            _run(source, automaton, asking),
            _STEPPING.format(points=len(points)),
            _pack(layout),
            _unpack(layout),
            "static const RbGame game = {",
            *(f"    .{name} = {value}," for name, value in facts.items()),
            "};",
            "const RbGame *rb_game(void) { return &game; }",
        ]
    )


def _initial(layout: Layout) -> str:
    arrays = (
        "{"
        + ", ".join(initializer(value, run.words) for value in layout.initial[run.first :][: run.count])
        + "}"
        for run in layout.runs
    )
    return f"static const RbState initial = {{{', '.join(arrays)}}};"


def _most_seats(point: Point) -> int:
    return point.seats.high + 1 if point.seats else 1


def _most_offers(body: list[Statement]) -> int:
    most = 0
    for statement in body:
        match statement:
            case Offer():
                most += 1
            case If(_, then, otherwise):
                most += max(_most_offers(then), _most_offers(otherwise))
            case ForEach(_, _, inner):
                most += turns(statement) * _most_offers(inner)
            case Loop(inner):
                most += (limits.MOVES + 1) * _most_offers(inner)
    return most


def _offers(source: Declarations, automaton: Automaton, number: int, point: Point) -> str:
    function = Function(source, move_size=move_size(automaton))
    line, expressions = function.line, function.expressions
    most = _most_offers(point.offers)
    function.too_many = point.site if most > limits.MOVES else None
    line("int32_t *restrict move = moves->room, asked = 0;")
    seats = expressions.value(point.seats, 1) if point.seats else "1"
    with function.braces(f"for (uint64_t seats = {seats}; seats; seats &= seats - 1, asked++)"):
        line("int32_t count = ticks = 0, seat = moves->seats[asked] = __builtin_ctzll(seats);")
        line("moves->first[asked] = move;")
        if point.seat:
            line(f"{expressions.name(point.seat)} = seat;")
        function.body(with_shortcuts(point.offers))
        line("moves->counts[asked] = count;")
    line("moves->asked = asked;")
    line("return RB_FINE;")
    parameters = "const RbState *restrict s, RbMoves *restrict moves, uint64_t *restrict marks"
    return function.text(f"static int32_t list{number}({parameters})")


def _draw(source: Declarations, automaton: Automaton, number: int, point: Point) -> str:
    """Where chance picks evenly from a set, or among outcomes that are written out: see RbPoint."""
    function = Function(source, move_size=move_size(automaton))
    line, expressions = function.line, function.expressions
    line("int32_t *restrict move = moves->room, count = 0;")
    weights = [each.weight.value for each in point.offers if isinstance(each, Offer) and each.weight.is_const]
    match point.offers:
        case _ if point.rest is not Rest.CHANCE or point.seat:
            return ""
        case [*before, ForEach(var, over, [Offer(weight=Expr(op=Op.CONST, value=1)) as offer])] if (
            over.high < 64 and all(isinstance(each, Assign) for each in before)
        ):
            function.body(before)
            line(f"uint64_t among = {expressions.value(over, 1)};")
            line(f"{expressions.name(var)} = set1_nth(among, scaled(drawn, set1_count(among)));")
            function.body([offer])
        case [_, *_] if len(weights) == len(point.offers) and sum(weights) <= _MOST_FACES:
            offers = [each for each in point.offers if isinstance(each, Offer)]
            if not all(arg.is_const for each in offers for arg in each.args):
                return ""
            size = move_size(automaton)
            faces = [
                [1, each.verb, *(arg.value for arg in each.args)]
                for each in offers
                for _ in range(each.weight.value)
            ]
            rows = ", ".join("{" + ", ".join(map(str, face)) + "}" for face in faces)
            line(f"static const int32_t faces[][{size}] = {{{rows}}};")
            line(f"return faces[scaled(drawn, {len(faces)})];")
        case _:
            return ""
    line("return moves->room;")
    return function.text(
        f"static const int32_t *draw{number}(const RbState *s, RbMoves *moves, uint64_t drawn)"
    )


def _list(asking: dict[int, Point]) -> str:
    return "\n".join(
        [
            "static int32_t list(const RbState *s, RbMoves *moves, uint64_t *marks) {",
            "    moves->asked = 0;",
            "    switch (s->a0[0]) {",
            *(f"    case {number}: return list{number}(s, moves, marks);" for number in asking),
            "    }",
            "    return RB_FINE;",
            "}",
        ]
    )


def _run(source: Declarations, automaton: Automaton, asking: dict[int, Point]) -> str:
    """Runs blocks until a Pause: from where the state's point resumes or, without choices, from block 0."""
    function = Function(source)
    function.line("if (UNLIKELY(!choices)) goto block0;")
    with function.braces("switch (s->a0[0])"):
        for number, point in asking.items():
            function.line(f"case {number}: goto block{point.resume};")
    function.line("return RB_FINE;")
    for block in sorted(_reached(automaton, [0, *(point.resume for point in asking.values())])):
        function.line(f"block{block}:;")
        function.body(with_shortcuts(automaton.blocks[block]))
    parameters = "RbState *restrict s, const int32_t *const *choices, uint64_t *restrict marks"
    return function.text(f"static inline int32_t run({parameters})")


def _reached(automaton: Automaton, entries: list[int]) -> set[int]:
    reached: set[int] = set()
    while entries:
        block = entries.pop()
        if block not in reached:
            reached.add(block)
            entries += [each.block for each in walk(automaton.blocks[block]) if isinstance(each, Goto)]
    return reached


def _pieces(layout: Layout) -> Iterator[tuple[str, int, int, int, int]]:
    """Each number and each word of a set: its C name, least value, bits, and word and shift in a key."""
    for field in layout.fields:
        run = layout.run_of[field.slot]
        place = f"s->{run.name}[{field.slot - run.first}]"
        for k in range(run.words or 1):
            name = f"{place}.w[{k}]" if run.words > 1 else place
            yield name, field.low, min(field.bits - 64 * k, 64), *divmod(field.shift + 64 * k, 64)


def _pack(layout: Layout) -> str:
    terms: list[list[str]] = [[] for _ in range(layout.key_words)]
    for name, low, bits, word, shift in _pieces(layout):
        value = f"(uint64_t)((int64_t){name} - ({low}))" if low else f"(uint64_t){name}"
        terms[word].append(f"{value} << {shift}")
        if shift + bits > 64:
            terms[word + 1].append(f"{value} >> {64 - shift}")
    lines = [f"    key[{word}] = {' | '.join(each)};" for word, each in enumerate(terms)]
    return "\n".join(["static void pack(const RbState *restrict s, uint64_t *restrict key) {", *lines, "}"])


def _unpack(layout: Layout) -> str:
    lines = ["    *s = initial;"]
    for name, low, bits, word, shift in _pieces(layout):
        spill = f" | key[{word + 1}] << {64 - shift}" if shift + bits > 64 else ""
        value = f"(key[{word}] >> {shift}{spill}) & {(1 << bits) - 1:#x}u"
        lines.append(f"    {name} = (int64_t)({value}) + ({low});" if low else f"    {name} = {value};")
    return "\n".join(["static void unpack(const uint64_t *restrict key, RbState *restrict s) {", *lines, "}"])
