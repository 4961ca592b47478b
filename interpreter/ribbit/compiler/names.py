"""What a name, an attribute or a call means."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, members
from ribbit.automaton.machine import POINT, WINNERS
from ribbit.compiler import board, repeats, selections
from ribbit.compiler.convert import kept, many, only, plain, read_number, something, wrong_type
from ribbit.compiler.scope import Declared, Scope
from ribbit.compiler.things import Piece
from ribbit.compiler.values import ANY, Listed, Pieces, Pile, Piles, Plain, Route, Span, Value, describe
from ribbit.errors import SpecError, nearest, spec_error
from ribbit.syntax.rules import Sentence
from ribbit.syntax.tree import ABSENT, Tree

_FUNCTIONS = ("count", "sum", "highest", "lowest", "player")
_NEIGHBOURS = ("next", "previous")
_MEANT = {
    "yes": "true",
    "no": "false",
    "none": "nothing",
    "everyone": "players",
    "player": "players",
    "I": "me",
}


def _at_rest(scope: Scope, tree: Tree) -> Value:
    """`phase` and `ending`. Inside the flow both are known; outside it, the state's point tells."""
    kind, points = tree.text, scope.code.points
    if scope.phase is not None:
        return Plain(kind, build.number(scope.phase) if kind == "phase" else build.NONE)
    values = [point.phase if kind == "phase" else point.ending for point in points] or [NOTHING]
    here = build.load(POINT, build.ZERO, 0, len(values) + len(scope.code.sites))
    found = build.look_up([*values, NOTHING], build.least(here, build.number(len(values))))
    return Plain(kind, found)


_BUILT_IN: dict[str, Callable[[Scope, Tree], Value]] = {
    "players": lambda scope, _: Plain("player", scope.still_in()),
    "seats": lambda scope, _: Plain("player", scope.everyone()),
    "me": lambda scope, tree: Plain("player", scope.whose(tree)),
    "my": lambda scope, tree: Plain("player", scope.whose(tree)),
    "free": lambda scope, tree: Plain("space", board.free_spaces(scope, tree)),
    "winners": lambda scope, _: Plain(
        "player", build.load(WINNERS, build.ZERO, 0, scope.things.players - 1, True)
    ),
    "phase": _at_rest,
    "ending": _at_rest,
    "nothing": lambda *_: Plain(ANY, build.NONE),
    "true": lambda *_: Plain("flag", build.TRUE),
    "false": lambda *_: Plain("flag", build.FALSE),
}
RESERVED = frozenset([*_BUILT_IN, *_FUNCTIONS, "all", "can", "not", "spaces", "empty", "old"])


def piece_called(scope: Scope, name: str) -> Piece | None:
    """By its name or its plural."""
    pieces = scope.things.pieces
    forms = (name, name.removesuffix("s"), name.removesuffix("es"), name.removesuffix("ies") + "y")
    return next((pieces[form] for form in forms if form in pieces), None)


def _name(scope: Scope, tree: Tree) -> Value:
    name, unit = tree.text, scope.unit
    if name in scope.names:
        return scope.names[name]
    if name in scope.things.rule_names.get(scope.expects, ()):
        return Plain(scope.expects, build.number(scope.things.rule_names[scope.expects].index(name)))
    if name in _BUILT_IN:
        return _BUILT_IN[name](scope, tree)
    if declared := unit.declared.get(name):
        if declared.section == "define":
            return write_out(scope, unit.rules.define[name], tree, ABSENT)
        scope.use(f"{declared.section}.{name}")
        if declared.value is None:
            named = [key for key, each in scope.names.items() if getattr(each, "kind", "") == "player"]
            fix = f"Say whose, as in `{named[-1] if named else 'p'}.{name}` or `my.{name}`."
            raise spec_error("no-player", f"Each player has their own `{name}`.", tree.place, fix)
        return declared.value
    if name in scope.things.words:
        return Plain("word", build.number(scope.things.words[name]))
    if name in unit.labels:
        return unit.labels[name]
    if piece := piece_called(scope, name):
        scope.use(f"pieces.{piece.name}")
        return board.all_of(piece)
    raise _unknown(scope, tree)


def _unknown(scope: Scope, tree: Tree) -> SpecError:
    name, unit = tree.text, scope.unit
    known = [*scope.names, *_BUILT_IN, *unit.declared, *scope.things.words, *unit.labels]
    known += scope.things.rule_names.get(scope.expects, ())
    if "-" in name and name.split("-")[0] in known:
        fix = f"To subtract, put spaces round the minus: `{name.replace('-', ' - ')}`."
    elif name in unit.rules.actions:
        fix = f"That is an action. To ask whether it is possible, write `can {name}`."
    elif name in unit.rules.endings or name in unit.rules.phases:
        kind = "ending" if name in unit.rules.endings else "phase"
        fix = f"That names the {kind}. To ask about it, write `{kind} is {name}`."
    elif name == "answer" or name in _named_by_steps(scope):
        step = "`ask`" if name == "answer" else "`let` or `pick`"
        fix = f"It is known only below its {step}, up to the end of that `if`, loop or named group of steps."
    elif name in _MEANT:
        fix = f"Write `{_MEANT[name]}`."
    elif name == "old":
        fix = "`old` has a meaning only under a variant's `amend`."
    else:
        fix = nearest(name, known, "Declare it, or if it is a plain word, list it under `words`.")
    return spec_error("unknown-name", f"Nothing is called `{name}`.", tree.place, fix)


def _named_by_steps(scope: Scope) -> set[str | None]:
    steps = [each for each in scope.unit.rules.walk() if each.kind in ("let", "pick")]
    return {each.parts[0].text if each.kind == "let" else each.parts[0].bound_name() for each in steps}


def arguments_for(scope: Scope, rule: Sentence, tree: Tree, contents: Tree) -> dict[str, Value]:
    if contents.kind == "each" or len(contents.parts) != len(rule.parameters):
        form = f"{rule.name}({', '.join(rule.parameters)})" if rule.parameters else rule.name
        message = (
            f"`{rule.name}` takes {len(rule.parameters) or 'no'} value{'s' * (len(rule.parameters) != 1)}."
        )
        raise spec_error("wrong-count", message, tree.place, f"Write it as `{form}`.")
    given = zip(rule.parameters, contents.parts, strict=True)
    return {name: kept(scope, scope.value(part)) for name, part in given}


def write_out(scope: Scope, rule: Sentence, tree: Tree, contents: Tree) -> Value:
    return scope.enter(rule.path, tree.place, arguments_for(scope, rule, tree, contents)).value(rule.tree)


def _count(scope: Scope, contents: Tree) -> Expr:
    if contents.kind == "each" or len(contents.parts) > 1:
        return repeats.size(scope, selections.gather(scope, contents))
    tree = contents.parts[0]
    match value := selections.select(scope, tree) if tree.bound_name() else scope.value(tree):
        case Pieces():
            return board.count_pieces(scope, value)
        case Listed():
            return build.number(len(value.values))
        case Span():
            return build.greatest(build.add(build.sub(value.high, value.low), build.ONE), build.ZERO)
        case Plain("number" | "flag", expr) if not expr.is_set:
            raise wrong_type(
                tree, value, "a collection", "Leave out `count`, or write `count(x in ... where ...)`."
            )
    return repeats.size(scope, many(scope, value, tree))


def _call(scope: Scope, tree: Tree) -> Value:
    head, contents = tree.parts
    name = head.text
    if name in scope.unit.rules.define and name not in scope.names:
        return write_out(scope, scope.unit.rules.define[name], tree, contents)
    if name == "count":
        return Plain("number", _count(scope, contents))
    if name in ("sum", "highest", "lowest"):
        return selections.total(scope, tree)
    if name == "player":
        target: Value = Listed("player", tuple(range(scope.things.players)))
    elif name in scope.names or name in scope.unit.declared:
        target = _name(scope, head)
    else:
        fix = nearest(name, [*_FUNCTIONS, *scope.unit.rules.define], f"Built in: {', '.join(_FUNCTIONS)}.")
        raise spec_error("unknown-name", f"No definition is called `{name}`.", head.place, fix)
    if not isinstance(target, Listed | Route):
        raise wrong_type(head, target, "a definition, a track or a list", "Leave out the brackets.")
    if contents.kind == "each" or len(contents.parts) != 1:
        raise spec_error("wrong-count", f"`{name}` takes one number.", tree.place, f"Write `{name}(1)`.")
    number = scope.code.keep(read_number(scope, contents.parts[0]))
    if isinstance(target, Route):
        return Plain("space", board.numbered_space(scope, target, number, tree))
    inside = build.and_(
        build.less(build.ZERO, number), build.at_most(number, build.number(len(target.values)))
    )
    item = build.look_up([0, *target.values], build.narrow(number, 1, max(len(target.values), 1)))
    if target.kind in ("number", "flag"):
        scope.fault(build.not_(inside), "range", tree, f"`{name}` has no item {{}}.", Plain("number", number))
        return Plain(target.kind, item)
    return Plain(target.kind, build.cond(inside, item, build.NONE))


def _attribute(scope: Scope, tree: Tree) -> Value:
    base, name = tree.parts[0], tree.parts[1].text
    value = scope.value(base)
    known: list[str] = []
    if isinstance(value, Pieces):
        known = ["space", "distance", "owner"]
        if name == "space":
            return Plain("space", board.space_of(scope, value, base))
        if name == "distance":
            return Plain("number", board.distance_of(scope, value, base))
        if name == "owner" and value.piece.each:
            return Plain(
                "player", board.present_owners(scope, value) if value.owners.is_set else value.owners
            )
    elif isinstance(value, Route) and value.track.laying and name == "cards":
        return Plain("card", scope.things.piles.load(build.number(value.track.laying.pile)))
    else:
        thing = plain(scope, value, base)
        if found := (thing.kind == "player" and _owned(scope, thing, tree)) or _fact(scope, thing, tree):
            return found
        known = [attribute for kind, attribute in scope.things.attributes if kind == thing.kind]
        known += _NEIGHBOURS if thing.kind in ("player", "space") else []
        if thing.kind == "player":
            known += [name for name, each in scope.unit.declared.items() if _is_a_player_s(each)]
    listed = (
        f"It has: {', '.join(sorted(known)[:12])}." if known else "Only players, cards, spaces and pieces do."
    )
    message = f"`{base.text}` is {describe(value)}, which has no `{name}`."
    raise spec_error("unknown-name", message, tree.parts[1].place, nearest(name, known, listed))


def _is_a_player_s(declared: Declared) -> bool:
    value = declared.value
    return value is None or isinstance(value, Piles) or (isinstance(value, Pieces) and value.piece.each)


def _fact(scope: Scope, thing: Plain, tree: Tree) -> Value | None:
    name, things = tree.parts[1].text, scope.things
    if (thing.kind, name) == ("space", "card"):
        return _laid_card(scope, scope.code.keep(something(scope, thing, tree.parts[0]), "space"))
    if (attribute := things.attributes.get((thing.kind, name))) is None:
        if thing.kind != "space" or name not in _NEIGHBOURS:
            return None
        space = scope.code.keep(something(scope, thing, tree.parts[0]), "space")
        return Plain("space", board.beside(scope, space, name == "next", tree))
    scope.use(f"attributes.{name}")
    if thing.expr.is_const and thing.expr.is_set and not attribute.cells:
        each = members(thing.expr.value)
        if len({attribute.values[one] for one in each}) == 1:  # as with the copies of a card
            thing = Plain(thing.kind, build.number(each[0]))
    index = something(scope, thing, tree.parts[0])
    if attribute.cells:
        return Plain(attribute.kind, attribute.cells.load(index))
    return Plain(attribute.kind, build.look_up(attribute.values, index, attribute.is_set))


def _laid_card(scope: Scope, space: Expr) -> Value:
    card = build.NONE
    for track in scope.things.tracks.values():
        if track.laying:
            last = track.laying.cards.size - 1
            columns = [min(max(each.number - 1, 0), last) for each in scope.things.spaces]
            on_card = build.has(build.fixed_set(track.mask & ~track.ends), space)
            card = build.cond(on_card, track.laying.cards.load(build.look_up(columns, space)), card)
    return Plain("card", card)


def _owned(scope: Scope, owner: Plain, tree: Tree) -> Value | None:
    """What a player has: a zone, pieces, a counter, a lane, or a definition as it stands for them."""
    name, things = tree.parts[1].text, scope.things

    def one() -> Expr:
        return something(scope, only(scope, owner, tree.parts[0]), tree.parts[0])

    def owners() -> Expr:
        return scope.code.keep(owner.expr, "player") if owner.expr.is_set else one()

    if name in _NEIGHBOURS:
        return Plain(
            "player", board.neighbour(scope, Plain("player", scope.still_in()), one(), name == "next")
        )
    if name in scope.unit.rules.define:
        acting = replace(scope, me=scope.code.keep(one(), "player"))
        return write_out(acting, scope.unit.rules.define[name], tree, ABSENT)
    found = (
        things.zones.get(name)
        or things.variables.get(name)
        or things.tracks.get(name)
        or piece_called(scope, name)
    )
    if found is None:
        return None
    scope.use(f"{scope.unit.declared[found.name].section}.{found.name}")
    if name in things.tracks:
        return Route(things.tracks[name], one())
    if not getattr(found, "each", False):
        fix = f"Write plain `{name}`, or declare it with `each: player`."
        raise spec_error(
            "wrong-type", f"There is one `{name}` for all, not one for each player.", tree.place, fix
        )
    if isinstance(found, Piece):
        return Pieces(found, owners())
    if zone := things.zones.get(name):
        return (
            Piles(zone, owners()) if owner.expr.is_set else Pile(build.add(build.number(zone.first), one()))
        )
    return Plain(things.variables[name].kind, things.variables[name].cells.load(one()))


READERS: dict[str, Callable[[Scope, Tree], Value]] = {"name": _name, "attribute": _attribute, "call": _call}
