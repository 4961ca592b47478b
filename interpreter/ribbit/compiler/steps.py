"""Lists of steps: branches, loops, names, counters, and the way to every other kind of step."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import Expr
from ribbit.automaton.statements import Mark
from ribbit.compiler import actions, cards, chance, endings, pieces, repeats
from ribbit.compiler.convert import (
    as_kind,
    bounded,
    kept,
    plain,
    read_flag,
    read_many,
    read_number,
    read_one,
    read_player,
    something,
)
from ribbit.compiler.names import arguments_for
from ribbit.compiler.scope import Saying, Scope, type_name
from ribbit.compiler.selections import binder, needs_name, select, take_next
from ribbit.compiler.things import Cells
from ribbit.compiler.values import Broken, Pieces, Pile, Piles, Plain, Route
from ribbit.errors import nearest, spec_error
from ribbit.syntax.tree import ABSENT, Tree


def _let(scope: Scope, tree: Tree) -> Scope:
    value = scope.value(tree.parts[1])
    if isinstance(value, Pile | Piles):  # its cards as they are now, so that two hands can be swapped
        value = plain(scope, value, tree.parts[1])
    return scope.bind(tree.parts[0].text, kept(scope, value))


# Steps that give a name to the steps after them, and how to tell which name.
_NAMING: dict[str, tuple[Callable[[Scope, Tree], Scope], Callable[[Tree], str | None]]] = {
    "let": (_let, lambda tree: tree.parts[0].text),
    "pick": (chance.pick, lambda tree: tree.parts[0].bound_name()),
    "ask": (actions.ask, lambda _: "answer"),
}


def _steps(scope: Scope, tree: Tree) -> None:
    for step in tree.parts:
        if step.kind not in _NAMING:
            scope.run(step)
            continue
        do, name_of = _NAMING[step.kind]
        before, scope = scope, scope.bind(name_of(step), Broken())
        with scope.unit.collecting():
            scope = do(before, step)


def _branch(scope: Scope, body: Tree, heading: Tree) -> None:
    scope.code.emit(Mark(scope.code.site(scope.site("branch", heading.place))))
    scope.run(body)


def _test(scope: Scope, tree: Tree) -> Expr:
    """A mistake in a condition does not keep the steps under it from being checked."""
    with scope.unit.collecting():
        return read_flag(scope, tree)
    return build.FALSE


def _if(scope: Scope, tree: Tree) -> None:
    condition, body, otherwise = tree.parts
    test = _test(scope, condition)
    with scope.code.aside() as then:
        _branch(scope, body, tree)
    with scope.code.aside() as rest:
        if otherwise.kind == "if_step":
            scope.run(otherwise)
        elif otherwise:
            _branch(scope, otherwise, otherwise.parts[0])
    scope.code.branch(test, then, rest)


def _for(scope: Scope, tree: Tree) -> None:
    selection, keys, body = tree.parts
    code, things = scope.code, select(scope, selection)
    bind = binder(scope, needs_name(selection), things.kind)
    things = replace(things, items=tuple(code.copy(item, things.kind) for item in things.items))

    def visit(member: Expr) -> None:
        if things.items:
            _times(bind(member), repeats.times(things, member), body, tree)
        else:
            _branch(bind(member), body, tree)

    if not keys:
        with code.each(things.expr, things.kind) as each:
            visit(each)
        return
    left = code.variable(things.expr, 0, things.expr.high, things.kind)
    with code.loop():
        code.leave_if(build.is_empty(build.read(left)))
        code.tick(scope.rule, tree.place)
        visit(build.read(take_next(scope, left, [(bind, key) for key in keys.parts])))


def _while(scope: Scope, tree: Tree) -> None:
    with scope.code.loop():
        scope.code.leave_if(build.not_(_test(scope, tree.parts[0])))
        scope.code.tick(scope.rule, tree.place)
        _branch(scope, tree.parts[1], tree)


def _repeat(scope: Scope, tree: Tree) -> None:
    _times(scope, read_number(scope, tree.parts[0]), tree.parts[1], tree)


def _times(scope: Scope, times: Expr, body: Tree, tree: Tree) -> None:
    code = scope.code
    left = code.variable(build.greatest(times, build.ZERO), 0, max(times.high, 0))
    with code.loop():
        code.leave_if(build.equal(build.read(left), build.ZERO))
        code.assign(left, build.sub(build.read(left), build.ONE))
        code.tick(scope.rule, tree.place)
        _branch(scope, body, tree)


def _do(scope: Scope, tree: Tree) -> None:
    call, steps = tree.parts[0], scope.unit.rules.steps
    name, contents = call.parts if call.kind == "call" else (call, ABSENT)
    if name.text not in steps:
        fix = nearest(name.text, steps, "Declare them under `steps`. To offer an action, use `ask`.")
        raise spec_error("unknown-name", f"No steps are called `{name.text}`.", name.place, fix)
    rule = steps[name.text]
    scope.enter(rule.path, call.place, arguments_for(scope, rule, call, contents)).run(rule.tree)


def _move(scope: Scope, tree: Tree) -> None:
    """`move`, and `remove`, which has no destination."""
    what, source, destination, face_up = (*tree.parts, ABSENT, ABSENT)[:4]
    listed = what.parts[0] if what.kind == "collection" and what.parts[0].kind == "expressions" else ABSENT
    value = kept(scope, scope.value(what))
    if isinstance(value, Pieces):
        if face_up:
            raise spec_error(
                "wrong-type", "Only cards can be face up.", face_up.place, "Take these words out."
            )
        pieces.move_pieces(scope, value, source, destination, tree)
        return
    to = cards.read_destination(scope, destination) if destination else None
    # Cards that are listed one by one are laid in that order.
    in_order = [(scope.value(item), item) for item in listed.parts] if isinstance(to, Route) else []
    for item, part in in_order or [(value, what)]:
        cards.move_cards(scope, *cards.read_cards(scope, item, part, source), to, bool(face_up), tree)


def _target(scope: Scope, tree: Tree) -> tuple[Cells, Expr, str]:
    """The slots that `set` names, which of them, and the event that tells of it."""
    things, name = scope.things, (tree.parts[1] if tree.kind == "attribute" else tree).text
    with scope.code.aside():
        scope.value(tree)  # a wrong name gets the same error as when it is read
    if tree.kind == "attribute":
        attribute = things.attributes.get(("space", name))
        if attribute and attribute.cells and name not in things.variables:
            space = as_kind(scope, scope.value(tree.parts[0]), "space", tree.parts[0])
            return attribute.cells, something(scope, space, tree.parts[0]), "attribute"
        if name in things.variables:
            return things.variables[name].cells, read_player(scope, tree.parts[0]), "set"
    elif name in things.variables and name not in scope.names:
        return things.variables[name].cells, build.ZERO, "set"
    fix = "Only counters, markers and attributes of spaces can be set. Cards and pieces take `move`."
    raise spec_error("not-settable", f"`{tree.text}` cannot be changed.", tree.place, fix)


def _change(scope: Scope, tree: Tree) -> None:
    target, amount = tree.parts if tree.kind == "set" else tree.parts[::-1]
    code, die = scope.code, scope.things.dice.get(target.text)
    if die and tree.kind == "set":
        message = "{it} cannot show {}."
        value = bounded(
            scope, read_one(scope, amount, die.kind), die.shows.low, die.shows.high, target, message
        )
        code.assign(die.shows, value)
        return
    cells, index, event = _target(scope, target)
    index, slot = code.keep(index), cells.slot
    if tree.kind == "set":
        value = read_one(scope, amount, slot.kind)
    else:
        before = as_kind(scope, Plain(slot.kind, cells.load(index)), "number", target).expr
        value = (build.add if tree.kind == "add" else build.sub)(before, read_number(scope, amount))
    message = f"{{it}} would become {{}}, but its range is {slot.low}..{slot.high}."
    if event == "attribute":
        message += " To widen it, give the attribute a `range` and a `start`."
    value = code.keep(bounded(scope, value, slot.low, slot.high, target, message), slot.kind)
    code.tell(event, build.number(cells.base), index, value)
    code.store(cells, index, value)


def _eliminate(scope: Scope, tree: Tree) -> None:
    code, things = scope.code, scope.things
    assert things.still_in
    leaving = code.keep(
        build.inter(read_many(scope, tree.parts[0], "player").expr, scope.still_in()), "player"
    )
    code.tell("eliminate", leaving)
    code.store(things.still_in, build.ZERO, build.minus(scope.still_in(), leaving))
    with code.each(leaving, "player") as player:
        for piece in things.pieces.values():
            if piece.each:
                pieces.carry_all(scope, Pieces(piece, player), None, tree)


def _say(scope: Scope, tree: Tree) -> None:
    message = tree.parts[0]
    values = [plain(scope, scope.value(part), part) for part in message.parts[1::2]]
    words = tuple(part.source.text[part.start : part.end] for part in message.parts[::2])
    scope.unit.sayings.append(Saying(words, tuple(map(type_name, values))))
    scope.code.tell("say", build.number(len(scope.unit.sayings) - 1), *(value.expr for value in values))


def _go_again(scope: Scope, tree: Tree) -> None:
    if scope.turn is None:
        fix = "Put it in the phase's `do`, or in one of its actions."
        raise spec_error("not-here", "There is no turn to take again here.", tree.place, fix)
    scope.turn.may_repeat = True
    scope.code.assign(scope.turn.again, build.TRUE)


DOERS: dict[str, Callable[[Scope, Tree], None]] = {
    "steps": _steps,
    "body": _steps,
    "if_step": _if,
    "for_step": _for,
    "while_step": _while,
    "repeat_step": _repeat,
    "do": _do,
    "move": _move,
    "remove": _move,
    "deal": chance.deal,
    "roll": chance.roll,
    "reveal": cards.reveal,
    "place": pieces.place,
    "place_ahead": pieces.place_beside,
    "place_behind": pieces.place_beside,
    "advance": pieces.advance,
    "set": _change,
    "add": _change,
    "subtract": _change,
    "eliminate": _eliminate,
    "say": _say,
    "go_again": _go_again,
    "check_endings": endings.check_now,
    "finish": endings.finish,
}
