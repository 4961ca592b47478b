"""Lists of steps: names, branches, loops, counters, chance and endings."""

from __future__ import annotations

import textwrap
from dataclasses import replace

from ribbit.errors import Place, SpecError, spec_error
from ribbit.resolver import board, names
from ribbit.resolver import conversions as to
from ribbit.resolver.scope import Doer, Scope, invalid
from ribbit.resolver.selections import member_of, needs_name, select
from ribbit.source.nodes import Scalar
from ribbit.syntax import rules as written
from ribbit.syntax.parser import parse_steps
from ribbit.syntax.tree import ABSENT, Tree
from ribbit.typed import expressions as e
from ribbit.typed import steps as s
from ribbit.typed.expressions import (
    ANY,
    COPIES,
    MAYBE,
    NUMBER,
    PIECES,
    TRACK,
    UNKNOWN,
    ZONE,
    ZONES,
    Expression,
    Extent,
    Local,
    Type,
)

# ---- Blocks


def block(scope: Scope, tree: Tree) -> s.Block:
    scope.resolver.depth += 1
    steps = _steps(scope, tree.parts if tree.kind in ("steps", "body") else ())
    scope.resolver.depth -= 1
    return s.Block(Extent(tree), tuple(steps))


def _steps(scope: Scope, parts: tuple[Tree, ...]) -> list[s.Step]:
    """A step that has an error is left out, but the name that it gives is still known."""
    steps, resolver = list[s.Step](), scope.resolver
    for index, part in enumerate(parts, 1):
        step = None
        resolver.grow(1, resolver.depth, lambda: parts[0].place)
        if scope.supposing and part.kind in _UNSUPPOSED:
            continue
        with resolver.collecting():
            step = resolver.doers[part.kind](scope, part)
            if isinstance(step, s.Let) and _is_changed(step.local.name, parts[index:]):
                step = _changing(scope, step, parts[index:])
            steps += [*_settling(scope, step), step]
        if isinstance(step, s.Let | s.Pick | s.Ask):
            scope = scope.bind(step.answer if isinstance(step, s.Ask) else step.local)
        elif part.kind in ("let", "pick", "ask"):
            named = {"let": part.parts[0].text, "pick": part.parts[0].bound_name() or ""}
            scope = scope.bind(Local(named.get(part.kind, "answer"), Type(UNKNOWN), Extent(part)))
    return steps


# A look ahead skips these, so none may change the position.
_UNSUPPOSED = ("say", "reveal", "go_again", "check_endings", "finish")


def spelt_out(scope: Scope, tree: Tree, text: str, **given: Local | Expression) -> s.Block:
    """A step that the language defines by others."""
    inner = replace(scope, names=given, implied=True)
    return block(inner, parse_steps(Scalar(textwrap.dedent(text).strip(), tree.place)))


def _is_changed(name: str, later: tuple[Tree, ...]) -> bool:
    steps = (each for tree in later for each in tree.walk() if each.kind in ("set", "add", "subtract"))
    return any(step.parts[step.kind != "set"].text == name for step in steps)


def _changing(scope: Scope, step: s.Let, later: tuple[Tree, ...]) -> s.Let:
    value, resolver = to.lone(step.value), scope.resolver
    if value.type.shape in (PIECES, TRACK) or to.broken(value):
        return step
    value = value if to.is_single(value) else to.as_set(scope, value)
    kind = value.type.kind
    if kind == ANY:  # it is of whatever kind a later step gives it
        trial, problems = replace(step.local, type=value.type, changes=True), dict(resolver.problems)
        made = dict(resolver.made)
        _steps(scope.bind(trial), later)
        resolver.problems, resolver.made = problems, made
        kind = resolver.given.get(trial, value.type).kind
        value = replace(value, type=value.type._replace(kind=kind))
    shape = value.type.shape if kind in ("number", "flag") or not to.is_single(value) else MAYBE
    return replace(step, local=replace(step.local, type=Type(kind, shape), changes=True), value=value)


def _settling(scope: Scope, step: e.Node) -> list[s.Step]:
    """Chance settles the top of a shuffled zone just before the step that speaks of it."""
    found: list[s.Step] = []
    if (
        not scope.playing
        or scope.supposing
        or not any(zone.shuffled for zone in scope.components.zones.values())
    ):
        return found
    pending: list[e.Node] = [part for part in step.parts() if isinstance(part, Expression | e.Message)]
    seen: set[e.Node] = set()
    while pending:
        part = pending.pop()
        if part in seen or isinstance(part, e.As):
            continue
        seen.add(part)
        pending += part.arguments if isinstance(part, e.Use) and part.arguments else part.parts()
        if isinstance(part, e.EndCards) and part.count and getattr(part.zone.type.of, "shuffled", False):
            named = {each.local for each in part.walk() if isinstance(each, e.Read)}
            named -= {local for each in part.walk() for local in _given_by(each)}
            if all(scope.names.get(local.name) is local for local in named):
                found.append(s.Settle(part.at, part.zone, part.count, part.top))
    return found[::-1]


def _given_by(node: e.Node) -> tuple[Local, ...]:
    if isinstance(node, e.Definition):
        return node.parameters
    return (node.local,) if isinstance(node, e.Filter | e.Best | e.Each | e.Total) else ()


def groups(scope: Scope, rules: tuple[written.Sentence, ...]) -> tuple[s.Group, ...]:
    return tuple(s.Group(rule.path, (), block(replace(scope, rule=rule.path), rule.tree)) for rule in rules)


def named_group(scope: Scope, rule: written.Sentence, types: tuple[Type, ...], place: Place) -> s.Group:
    def make(scope: Scope) -> s.Group:
        scope, parameters = names.with_parameters(scope, rule, types)
        return s.Group(rule.path, parameters, block(scope, rule.tree))

    return scope.once(rule.path, place, (types, scope.me, scope.playing, scope.turn, scope.supposing), make)


def pinned(value: Expression) -> Expression:
    if value.type.narrowed and not (isinstance(value, e.Read) and value.type.pinned):
        return e.Pin(value.type._replace(pinned=True), value.at, value)
    return value


def _do(scope: Scope, tree: Tree) -> s.Step:
    call, known = tree.parts[0], scope.written.steps
    name, contents = call.parts if call.kind == "call" else (call, ABSENT)
    if name.text not in known:
        fix = "Declare them under `steps`. To offer an action, use `ask`."
        raise names.unknown(scope, "No steps are", name.text, name.place, known, fix)
    arguments = tuple(map(pinned, names.arguments_for(scope, known[name.text], call, contents)))
    group = named_group(scope, known[name.text], tuple(each.type for each in arguments), call.place)
    return s.Do(Extent(tree), group, arguments)


def _let(scope: Scope, tree: Tree) -> s.Step:
    value = pinned(scope.value(tree.parts[1]))
    if value.type.shape in (ZONE, ZONES):  # its cards as they are now, so that two hands can be swapped
        value = to.plain(scope, value)
    return s.Let(Extent(tree), Local(tree.parts[0].text, value.type, Extent(tree.parts[0])), value)


def _if(scope: Scope, tree: Tree) -> s.If:
    test, then, rest = tree.parts
    head = Extent(tree), scope.read(test, to.flag), block(scope, then)
    if rest.kind != "if_step":
        return s.If(*head, block(scope, rest) if rest else None)
    first = _settling(scope, other := _if(scope, rest))
    return s.If(*head, s.Block(other.at, (*first, other)) if first else other)


def _while(scope: Scope, tree: Tree) -> s.Step:
    step = s.While(Extent(tree), scope.read(tree.parts[0], to.flag), block(scope, tree.parts[1]))
    return replace(step, body=replace(step.body, steps=(*step.body.steps, *_settling(scope, step))))


def _for(scope: Scope, tree: Tree) -> s.Step:
    selection, keys, body = tree.parts
    needs_name(selection)
    things = invalid(selection)
    with scope.resolver.collecting():
        things = select(scope, selection)
    inner = scope.bind(local := member_of(things, selection))
    return s.For(
        Extent(tree), local, things, tuple(inner.read(key, to.rank) for key in keys.parts), block(inner, body)
    )


# ---- Counters and chance


def _refuse_whole_family(scope: Scope, what: Tree) -> None:
    """Without `all`, it is as likely that `my.` was forgotten."""
    if (family := scope.components.variables.get(what.text)) and family.axes:
        scope.use(f"{scope.resolver.names[family.name].section}.{family.name}")
        (slip,) = board.say_which(family, Extent(what), names.player_at_hand(scope)).diagnostics
        raise SpecError(replace(slip, fix=f"{slip.fix} For every one, write `set all {family.name} to ...`."))


def _change(scope: Scope, tree: Tree) -> s.Step:
    what, amount = tree.parts if tree.kind == "set" else tree.parts[::-1]
    if tree.kind == "set" and what.text not in scope.names:
        _refuse_whole_family(scope, what)
    target, value, at = scope.value(what), scope.value(amount), Extent(tree)
    if to.broken(target):
        raise SpecError
    if tree.kind == "add" and isinstance(target, e.TrackOf) and target.track.changing:
        return s.ChangeSpaces(at, target.track, board.spaces_in(scope, value, target.track), True)
    local = target.local if isinstance(target, e.Read) and target.local.changes else None
    if not local and not settable(scope, target):
        fix = "Only counters, markers, attributes of spaces and names from `let` can be set."
        raise spec_error(
            "not-settable",
            f"`{what.text}` cannot be changed.",
            what.place,
            fix + " Cards and pieces take `move`.",
        )
    kind = target.type.kind
    if local and kind == ANY:
        if value.type.kind not in (ANY, UNKNOWN):
            scope.resolver.given.setdefault(local, value.type)
        return s.Block(at, ())
    if not to.is_single(target):
        value = to.as_set(scope, to.as_kind(scope, value, kind))
        if tree.kind != "set":
            more = tree.kind == "add"
            value = (
                e.Gather(value.type, at, (target, value))
                if more
                else e.Sift(value.type, at, target, value, False)
            )
    elif tree.kind != "set":
        operands = to.number(scope, target), to.number(scope, value)
        value = e.Arithmetic(NUMBER, target.at, "+-"[tree.kind != "add"], *operands)
    elif target.type == Type("number", MAYBE):
        value = to.single(scope, to.as_kind(scope, value, kind))
    else:
        value = to.one_of_kind(scope, value, kind)
    if local:
        return s.Change(at, local, value)
    assert isinstance(target, e.ValueOf | e.Rolled | e.AttributeOf)
    return s.Set(at, target, value)


def _set_all(scope: Scope, tree: Tree) -> s.Step:
    """Each of a family that is named, to a value that is worked out once."""
    what, at = tree.parts[0], Extent(tree)
    family, keys = names.variables_named(scope, what)
    value = to.one_of_kind(scope, scope.value(tree.parts[1]), family.kind)
    held = [Local("", each.type, each.at) for each in (value, *keys)]
    members = [Local("", Type(key.type.kind), at) for key in keys]
    target = names.value_of(family, tuple(e.Read(each.type, at, each) for each in members), Extent(what))
    step: s.Step = s.Set(at, target, e.Read(value.type, value.at, held[0]))
    for member, key in reversed([*zip(members, held[1:], strict=True)]):
        step = s.For(at, member, to.things(scope, e.Read(key.type, at, key)), (), s.Block(at, (step,)))
    return s.Block(at, (*(s.Let(at, *pair) for pair in zip(held, (value, *keys), strict=True)), step))


def settable(scope: Scope, target: Expression) -> bool:
    if isinstance(target, e.AttributeOf):
        built_in = target.attribute.place is scope.written.root.place
        return target.attribute.of == "space" and to.is_single(target) and not built_in
    if isinstance(target, e.ValueOf):
        return scope.implied or not target.variable.implied
    return isinstance(target, e.Rolled)


def in_play(scope: Scope, tree: Tree) -> Extent:
    if scope.supposing:
        message = "`afterwards` cannot look past this step, which waits for chance or for a player."
        raise spec_error("not-here", message, tree.place, "Put the step in the phase that follows the move.")
    if not scope.playing:
        fix = "Set things up directly with `move`, `place` and `set`. Draws and choices go under `moves`."
        raise spec_error("not-here", "This step can only happen during play.", tree.place, fix)
    return Extent(tree)


def _roll(scope: Scope, tree: Tree) -> s.Step:
    name, dice = tree.parts[0], scope.components.dice
    if name.text not in dice:
        raise names.unknown(scope, "No die is", name.text, name.place, dice, "Declare it under `dice`.")
    scope.use(f"dice.{name.text}")
    return s.Roll(in_play(scope, tree), dice[name.text])


def _pick(scope: Scope, tree: Tree) -> s.Step:
    needs_name(tree.parts[0])
    things = select(scope, tree.parts[0])
    if things.type.kind == ANY:
        raise to.wrong_type(things, "something to pick from", "List the things.")
    return s.Pick(in_play(scope, tree), member_of(things, tree.parts[0]), things)


# ---- Turns and endings


def message(scope: Scope, tree: Tree) -> e.Message:
    words = tuple(part.source.text[part.start : part.end] for part in tree.parts[::2])
    return e.Message(words or ("",), tuple(scope.read(part, _spoken) for part in tree.parts[1::2]))


def _spoken(scope: Scope, value: Expression) -> Expression:
    """A card's name is said once, however many copies it has."""
    if value.type.shape == COPIES and value.type.several:
        return e.End(Type("card", MAYBE), value.at, to.things(scope, value), False)
    return to.to_tell(scope, value)


def _go_again(scope: Scope, tree: Tree) -> s.Step:
    if not scope.turn:
        fix = "Put it in the phase's `do`, or in one of its actions."
        raise spec_error("not-here", "There is no turn to take again here.", tree.place, fix)
    return s.GoAgain(Extent(tree))


def _finish(scope: Scope, tree: Tree) -> s.Step:
    name, endings, at = tree.parts[0], scope.written.endings, in_play(scope, tree)
    if (ending := endings.get(name.text)) is None:
        raise names.unknown(
            scope, "No ending is", name.text, name.place, endings, "Declare it under `endings`."
        )
    scope.use(ending.path)
    if ending.winner and not ending.when and not scope.me:  # its winner may not speak of `me`, then
        replace(scope, rule=ending.path, names={}).read(ending.winner, to.players)
    return s.Finish(at, ending.name)


DOERS: dict[str, Doer] = {
    "let": _let,
    "if_step": _if,
    "for_step": _for,
    "while_step": _while,
    "repeat_step": lambda scope, tree: s.Repeat(
        Extent(tree), scope.read(tree.parts[0], to.number), block(scope, tree.parts[1])
    ),
    "do": _do,
    "set": _change,
    "set_all": _set_all,
    "add": _change,
    "subtract": _change,
    "roll": _roll,
    "pick": _pick,
    "say": lambda scope, tree: s.Say(Extent(tree), message(scope, tree.parts[0])),
    "go_again": _go_again,
    "check_endings": lambda scope, tree: s.CheckEndings(in_play(scope, tree)),
    "finish": _finish,
}
