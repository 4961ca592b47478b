"""Lists of steps, and the actions that phases offer and that steps ask for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from ribbit.errors import Place, SpecError, spec_error
from ribbit.resolver import board, names
from ribbit.resolver import conversions as to
from ribbit.resolver.scope import Scope, invalid
from ribbit.resolver.selections import member_of, needs_name, select
from ribbit.syntax import rules as written
from ribbit.syntax.tree import ABSENT, Tree
from ribbit.typed import expressions as e
from ribbit.typed import steps as s
from ribbit.typed.components import Track
from ribbit.typed.expressions import (
    ANY,
    COPIES,
    FLAG,
    MAYBE,
    NAMES,
    NUMBER,
    PIECES,
    UNKNOWN,
    ZONE,
    ZONES,
    Expression,
    Extent,
    Local,
    Type,
)
from ribbit.typed.rules import Action, Choice, Condition

# ---- Blocks


def block(scope: Scope, tree: Tree) -> s.Block:
    """A step that has an error is left out, but the name that it gives is still known."""
    steps, resolver = [], scope.resolver
    resolver.depth += 1
    for part in tree.parts if tree.kind in ("steps", "body") else ():
        step = None
        resolver.grow(1, resolver.depth, lambda: tree.place)
        with resolver.collecting():
            steps.append(step := STEPS[part.kind](scope, part))
        if isinstance(step, s.Let | s.Pick | s.Ask):
            scope = scope.bind(step.answer if isinstance(step, s.Ask) else step.local)
        elif part.kind in ("let", "pick", "ask"):
            name = {"let": part.parts[0].text, "pick": part.parts[0].bound_name() or ""}.get(
                part.kind, "answer"
            )
            scope = scope.bind(Local(name, Type(UNKNOWN), Extent(part)))
    resolver.depth -= 1
    return s.Block(Extent(tree), tuple(steps))


def groups(scope: Scope, rules: tuple[written.Sentence, ...]) -> tuple[s.Group, ...]:
    return tuple(s.Group(rule.path, (), block(replace(scope, rule=rule.path), rule.tree)) for rule in rules)


def named_group(scope: Scope, rule: written.Sentence, types: tuple[Type, ...], place: Place) -> s.Group:
    def make(scope: Scope) -> s.Group:
        scope, parameters = names.with_parameters(scope, rule, types)
        return s.Group(rule.path, parameters, block(scope, rule.tree))

    return scope.once(rule.path, place, (types, scope.me, scope.playing, scope.turn), make)


def _pinned(value: Expression) -> Expression:
    if value.type.narrowed and not (isinstance(value, e.Read) and value.type.pinned):
        return e.Pin(value.type._replace(pinned=True), value.at, value)
    return value


def _do(scope: Scope, tree: Tree) -> s.Step:
    call, known = tree.parts[0], scope.written.steps
    name, contents = call.parts if call.kind == "call" else (call, ABSENT)
    if name.text not in known:
        fix = "Declare them under `steps`. To offer an action, use `ask`."
        raise names.unknown(scope, "No steps are", name.text, name.place, known, fix)
    arguments = tuple(map(_pinned, names.arguments_for(scope, known[name.text], call, contents)))
    group = named_group(scope, known[name.text], tuple(each.type for each in arguments), call.place)
    return s.Do(Extent(tree), group, arguments)


def _let(scope: Scope, tree: Tree) -> s.Step:
    value = _pinned(scope.value(tree.parts[1]))
    if value.type.shape in (ZONE, ZONES):  # its cards as they are now, so that two hands can be swapped
        value = to.plain(scope, value)
    return s.Let(Extent(tree), Local(tree.parts[0].text, value.type, Extent(tree.parts[0])), value)


def _if(scope: Scope, tree: Tree) -> s.If:
    test, then, rest = tree.parts
    head = Extent(tree), scope.read(test, to.flag), block(scope, then)
    return s.If(*head, _if(scope, rest) if rest.kind == "if_step" else block(scope, rest) if rest else None)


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


def _change(scope: Scope, tree: Tree) -> s.Step:
    what, amount = tree.parts if tree.kind == "set" else tree.parts[::-1]
    target, value = scope.value(what), scope.value(amount)
    if to.broken(target):
        raise SpecError
    if not isinstance(target, e.ValueOf | e.Rolled | e.AttributeOf) or (
        isinstance(target, e.AttributeOf)
        and (target.attribute.of != "space" or target.attribute.name in _FIXED or not to.is_single(target))
    ):
        fix = "Only counters, markers and attributes of spaces can be set. Cards and pieces take `move`."
        raise spec_error("not-settable", f"`{what.text}` cannot be changed.", what.place, fix)
    if tree.kind == "set":
        return s.Set(Extent(tree), target, to.one_of_kind(scope, value, target.type.kind))
    operands = to.number(scope, target), to.number(scope, value)
    return s.Set(Extent(tree), target, e.Arithmetic(NUMBER, target.at, "+-"[tree.kind != "add"], *operands))


_FIXED = ("number", "column", "owner")


def _in_play(scope: Scope, tree: Tree) -> Extent:
    if not scope.playing:
        fix = "Set things up directly with `move`, `place` and `set`. Draws and choices go under `moves`."
        raise spec_error("not-here", "This step can only happen during play.", tree.place, fix)
    return Extent(tree)


def _roll(scope: Scope, tree: Tree) -> s.Step:
    name, dice = tree.parts[0], scope.components.dice
    if name.text not in dice:
        raise names.unknown(scope, "No die is", name.text, name.place, dice, "Declare it under `dice`.")
    scope.use(f"dice.{name.text}")
    return s.Roll(_in_play(scope, tree), dice[name.text])


def _pick(scope: Scope, tree: Tree) -> s.Step:
    needs_name(tree.parts[0])
    things = select(scope, tree.parts[0])
    if things.type.kind == ANY:
        raise to.wrong_type(things, "something to pick from", "List the things.")
    return s.Pick(_in_play(scope, tree), member_of(things, tree.parts[0]), things)


# ---- Cards


def _destination(scope: Scope, value: Expression) -> Expression:
    if isinstance(value, e.ZoneOf) and value.type.shape == ZONES:
        if not any(isinstance(key, e.Constant) and key.type.shape == e.SET for key in value.keys):
            return names.zone_of(value.zone, tuple(to.something(scope, key) for key in value.keys), value.at)
        raise to.wrong_type(value, "one zone", f"Say whose, as in `my.{value.zone.name}`.")
    if value.type.shape == ZONE or (isinstance(value.type.of, Track) and value.type.of.columns):
        return value
    fix = "Cards go to a zone, or to a track that is laid from `cards`."
    if isinstance(value, e.Read) and value.type.kind == "card":
        fix = "`let` names a zone's cards, not the zone. Write the zone itself here."
    raise to.wrong_type(value, "a zone", fix)


def _supply(scope: Scope, value: Expression) -> Expression:
    return value if value.type.shape == ZONE else to.things(scope, to.as_kind(scope, value, "card", "a zone"))


def _move(scope: Scope, tree: Tree) -> s.Step:
    """`move`, and `remove`, which has no destination."""
    what, source, destination, face_up = (*tree.parts, ABSENT, ABSENT)[:4]
    value, at = scope.value(what), Extent(tree)
    if to.broken(value):
        for part in filter(None, (source, destination)):
            scope.value(part)
        raise SpecError
    if value.type.shape == PIECES:
        if face_up:
            raise spec_error(
                "wrong-type", "Only cards can be face up.", face_up.place, "Take these words out."
            )
        here, there = (_space(scope, part, value) if part else None for part in (source, destination))
        return s.MovePieces(at, value, here, there)
    here = scope.read(source, _supply) if source else None
    there = scope.read(destination, _destination) if destination else None
    cards = to.as_kind(scope, value, "card", "a card or a piece")
    if source and (to.is_single(cards) or cards.type.shape == COPIES):
        cards = to.names_of([cards], cards.at)
    elif not source or cards.type.shape != NAMES:
        cards = to.things(scope, cards)
    return s.MoveCards(at, cards, here, there, bool(face_up))


def _deal(scope: Scope, tree: Tree) -> s.Step:
    amount, source, destination, face_up = tree.parts
    up_to, most = amount.kind == "up_to", len(scope.components.cards)
    count = scope.read(amount.parts[0] if up_to else amount, to.number)
    places = scope.read(source, _supply), scope.read(destination, _destination)
    if not up_to and not scope.resolver.unsure and isinstance(n := to.known(scope, count), int) and n > most:
        message = f"This deals {n} cards, but the game has only {most}."
        raise spec_error("impossible", message, amount.place, "Deal fewer, or add cards.")
    return s.Deal(_in_play(scope, tree), count, up_to, *places, bool(face_up))


def _reveal(scope: Scope, tree: Tree) -> s.Step:
    what, audience = tree.parts
    value, seats = scope.value(what), scope.read(audience, to.players) if audience else None
    if not (cards := to.of_kind(scope, value, "card")):
        raise to.wrong_type(value, "a card", f'To tell everyone a value, write `say "{{{what.text}}}"`.')
    return s.Reveal(Extent(tree), to.as_set(scope, cards), seats)


# ---- Pieces


def _space(scope: Scope, tree: Tree, pieces: Expression) -> Expression:
    return to.something(scope, board.spaces_for(scope, tree, pieces))


def _place(scope: Scope, tree: Tree) -> s.Step:
    pieces = scope.read(tree.parts[0], lambda _, value: board.of_one_key(value))
    if tree.kind == "place":
        return s.Place(Extent(tree), pieces, _space(scope, tree.parts[1], pieces))
    other = board.of_one_key(scope.value(tree.parts[1]))
    if board.kind_of(other).track is not (track := board.kind_of(pieces).track):
        raise to.wrong_type(other, f"a piece on `{track.name}`", "Use `place ... on`.")
    return s.PlaceBeside(Extent(tree), pieces, other, tree.kind == "place_ahead")


def _advance(scope: Scope, tree: Tree) -> s.Step:
    what, distance, only_free = tree.parts
    steps = scope.read(distance, to.number)
    return s.Advance(Extent(tree), board.of_one_key(scope.value(what)), steps, bool(only_free))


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
    name, endings, at = tree.parts[0], scope.written.endings, _in_play(scope, tree)
    if (ending := endings.get(name.text)) is None:
        raise names.unknown(
            scope, "No ending is", name.text, name.place, endings, "Declare it under `endings`."
        )
    scope.use(ending.path)
    if ending.winner and not ending.when and not scope.me:  # its winner may not speak of `me`, then
        replace(scope, rule=ending.path, names={}).read(ending.winner, to.players)
    return s.Finish(at, ending.name)


def _ask(scope: Scope, tree: Tree) -> s.Step:
    who, *offered = tree.parts
    at, player = _in_play(scope, tree), scope.read(who, to.player)
    actions = offer(scope, [(name.text, name.place) for name in offered], tree.place)
    return s.Ask(at, player, actions, Local("answer", Type("action"), at))


STEPS: dict[str, Callable[[Scope, Tree], s.Step]] = {
    "let": _let,
    "if_step": _if,
    "for_step": _for,
    "while_step": lambda scope, tree: s.While(
        Extent(tree), scope.read(tree.parts[0], to.flag), block(scope, tree.parts[1])
    ),
    "repeat_step": lambda scope, tree: s.Repeat(
        Extent(tree), scope.read(tree.parts[0], to.number), block(scope, tree.parts[1])
    ),
    "do": _do,
    "set": _change,
    "add": _change,
    "subtract": _change,
    "roll": _roll,
    "pick": _pick,
    "move": _move,
    "remove": _move,
    "deal": _deal,
    "reveal": _reveal,
    "place": _place,
    "place_ahead": _place,
    "place_behind": _place,
    "advance": _advance,
    "ask": _ask,
    "eliminate": lambda scope, tree: s.Eliminate(Extent(tree), scope.read(tree.parts[0], to.players)),
    "say": lambda scope, tree: s.Say(Extent(tree), message(scope, tree.parts[0])),
    "go_again": _go_again,
    "check_endings": lambda scope, tree: s.CheckEndings(_in_play(scope, tree)),
    "finish": _finish,
}

# ---- Actions


def _find_action(scope: Scope, name: str, place: Place) -> written.Action:
    actions = scope.written.actions
    if name not in actions:
        raise names.unknown(scope, "No action is", name, place, actions, "Declare it under `actions`.")
    return actions[name]


def offer(scope: Scope, offered: list[tuple[str, Place]], place: Place) -> tuple[str, ...]:
    """The actions that a phase or an `ask` offers."""
    for name, named_at in offered:
        with scope.resolver.collecting():
            action = _action(scope, _find_action(scope, name, named_at), place)
            scope.resolver.actions.setdefault(name, action)
    return tuple(dict.fromkeys(name for name, _ in offered if name in scope.written.actions))


def can(scope: Scope, tree: Tree) -> Expression:
    action = _find_action(scope, tree.parts[0].text, tree.parts[0].place)
    scope.whose(tree)
    _moves(scope, action, tree.place)
    return e.Can(FLAG, Extent(tree), action.name)


def _action(scope: Scope, action: written.Action, place: Place) -> Action:
    choices, conditions = _moves(scope, action, place)

    def make(scope: Scope) -> Action:
        do = groups(
            replace(scope, me=True, names={each.local.name: each.local for each in choices}), action.do
        )
        thing = next(each for each in scope.components.things["action"] if each.name == action.name)
        return Action(action.name, action.path, action.place, thing, choices, conditions, do, action.secret)

    return scope.once(action.path, place, scope.turn, make)


def _moves(
    scope: Scope, action: written.Action, place: Place
) -> tuple[tuple[Choice, ...], tuple[Condition, ...]]:
    def make(scope: Scope) -> tuple[tuple[Choice, ...], tuple[Condition, ...]]:
        scope, choices = replace(scope, rule=action.path, me=True), list[Choice]()
        for choosing in action.choices:
            choices.append(_choice(scope, choosing, choices))
            scope = scope.bind(choices[-1].local)
        conditions, after = [], 0
        for rule in action.conditions:
            inner = replace(scope, rule=rule.path)
            test = inner.read(rule.tree, to.flag)
            read = _read_by(test)
            after = max([after, *(n for n, choice in enumerate(choices, 1) if choice.local in read)])
            optional = (choice.local for choice in choices if choice.optional and choice.local in read)
            needs = frozenset(local for local in optional if _needs(scope, test, local))
            refusal = message(inner, rule.refusal) if rule.refusal else None
            conditions.append(Condition(rule.name, rule.path, rule.place, test, refusal, after, needs))
        return tuple(choices), tuple(conditions)

    return scope.once(f"{action.path}.require", place, None, make)


def _choice(scope: Scope, choosing: written.Choosing, earlier: list[Choice]) -> Choice:
    things = invalid(choosing.tree)
    with scope.resolver.collecting():
        found = select(scope, choosing.tree)
        if found.type.kind == ANY:
            raise to.wrong_type(found, "something to choose from", "List the choices.")
        things = found
    local = member_of(things, choosing.tree)
    if not choosing.optional:
        return Choice(local, things, False, frozenset())
    needs = frozenset(each.local for each in earlier if each.optional) & _read_by(things)
    return Choice(replace(local, type=Type(local.type.kind, MAYBE)), things, True, needs)


def _read_by(value: Expression) -> set[Local]:
    return {part.local for part in value.walk() if isinstance(part, e.Read)}


def _needs(scope: Scope, test: Expression, local: Local) -> bool:
    """Whether a condition has no meaning once this choice is left out."""
    ways = set(_mentions(scope, test, local, "plainly"))
    return "asks" not in ways and "plainly" in ways


def _mentions(scope: Scope, node: e.Node, local: Local, way: str) -> Iterator[str]:
    """Each mention asks whether the choice was made, lists it among others, or uses it plainly."""
    if isinstance(node, e.Read) and node.local is local:
        yield way
    elif isinstance(node, e.Use):
        for parameter, argument in zip(node.definition.parameters, node.arguments, strict=True):
            if isinstance(argument, e.Read) and argument.local is local:
                yield from _mentions(scope, node.definition.body, parameter, way)
            else:
                yield from _mentions(scope, argument, local, "plainly")
        return
    for part in node.parts():
        if node in scope.resolver.listed:
            inner = "lists"
        elif isinstance(node, e.Gather) and len(node.items) == 1:
            inner = way
        else:
            asks = (
                isinstance(node, e.IsEmpty | e.Count)
                or (isinstance(node, e.Otherwise) and part is node.value)
                or (isinstance(node, e.Equal) and (to.is_nothing(node.left) or to.is_nothing(node.right)))
            )
            inner = "asks" if asks else "plainly"
        yield from _mentions(scope, part, local, inner)
