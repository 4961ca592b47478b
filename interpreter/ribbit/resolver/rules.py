"""A whole spec: its components in the order in which they can depend on each other, then its flow."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from types import MappingProxyType

from ribbit import limits
from ribbit.errors import Place, nearest, spec_error
from ribbit.phrases import counted
from ribbit.resolver import (
    actions,
    components,
    geometry,
    moving,
    names,
    operators,
    secrets,
    selections,
    steps,
    tracks,
    vocabulary,
)
from ribbit.resolver import conversions as to
from ribbit.resolver.scope import Resolver, Scope, TooLarge
from ribbit.seats import seat_at
from ribbit.source.nodes import Node, Scalar
from ribbit.syntax import rules as written
from ribbit.syntax.tree import Tree
from ribbit.typed import expressions as e
from ribbit.typed.components import Setting, Thing
from ribbit.typed.expressions import MAYBE, UNKNOWN, Expression, Extent, Type
from ribbit.typed.rules import Ending, Flow, Measure, Phase, Rounds, Ruleset, Sentence

READERS = {**names.READERS, **operators.READERS, **selections.READERS, **geometry.READERS, **actions.READERS}
READERS["hidden"] = secrets.hidden_from
DOERS = {**steps.DOERS, **moving.DOERS, **actions.DOERS}


def resolve(
    rules: written.Rules, players: int | None = None, options: Mapping[str, Node] | None = None
) -> Ruleset:
    """Never raises for a mistake in the spec: see the result's `problems`. By default, the fewest players."""
    resolver = Resolver(rules, READERS, DOERS, problems=dict.fromkeys(rules.problems))
    scope, place = Scope(resolver, ""), rules.root.keys["flow"].place
    counts, settings = range(1, 2), dict[str, Setting]()
    phases: dict[str, Phase] = {}
    endings: dict[str, Ending] = {}
    tests: dict[str, dict[str, Sentence]] = {"invariants": {}, "goals": {}}
    of_a_seat: dict[str, Expression] = {}
    measures: dict[str, Measure] = {}
    flow: Flow = ()
    stated, discloses = dict[str, Sentence](), dict[str, frozenset[str]]()
    with within_limits(resolver, place):
        counts, settings = _settings(scope, players, options or {})
        _components(scope)
        flow = _flow(replace(scope, rule="flow", playing=True), rules.flow, phases)
        for ending in rules.endings.values():
            endings[ending.name] = _ending(replace(scope, rule=ending.path, playing=True), ending)
        for name, tree in (("score", rules.score), ("progress", rules.progress)):
            if tree:
                of_a_seat[name] = replace(scope, rule=name, me=True).read(tree, to.number)
        for section, found in tests.items():
            for rule in getattr(rules, section).values():
                value = replace(scope, rule=rule.path).read(rule.tree, to.flag)
                found[rule.name] = Sentence(rule.name, rule.path, rule.place, value)
        for each in rules.measures.values():
            if each.value:
                measures[each.name] = measure(replace(scope, rule=each.path), each)
        stated, discloses = secrets.stated(scope), secrets.disclosures(scope)
        _unused(replace(scope, me=True, playing=True, turn=True), phases)
    return Ruleset(
        *(rules, counts, MappingProxyType(settings), resolver.components, resolver.names, resolver.labels),
        {name: resolver.actions[name] for name in rules.actions if name in resolver.actions},
        *(flow, place, {name: phases[name] for name in rules.phases if name in phases}, endings),
        *(of_a_seat.get("score"), of_a_seat.get("progress"), tests["invariants"], tests["goals"]),
        *(measures, frozenset(resolver.uses), tuple(resolver.notes), tuple(resolver.problems)),
        *(stated, discloses),
    )


@contextmanager
def within_limits(resolver: Resolver, place: Place) -> Iterator[None]:
    try:
        with resolver.collecting():
            yield
    except TooLarge as stop:
        resolver.problems[stop.diagnostic] = None
    except RecursionError:
        resolver.problems[TooLarge("These rules nest too deeply.", place).diagnostic] = None


def measure(scope: Scope, rule: written.Measure) -> Measure:
    def one(scope: Scope, value: Expression) -> Expression:
        value = to.to_tell(scope, value)
        if value.type.shape not in (e.ONE, MAYBE):
            raise to.wrong_type(value, "one value", "Count it, take `the` one, or ask whether it `is empty`.")
        return {"number": to.number, "flag": to.flag}.get(value.type.kind, to.to_tell)(scope, value)

    kinds = {"largest": to.number, "smallest": to.number, "times": to.flag, "ever": to.flag}
    value = scope.read(rule.value, kinds.get(rule.take, one))
    when = scope.read(rule.when, to.flag) if rule.when else None
    with scope.resolver.collecting():
        if rule.at and rule.at.text not in scope.written.phases:
            fix = nearest(rule.at.text, scope.written.phases, "`at` takes the name of a phase.")
            raise spec_error(
                "unknown-name", f"There is no phase called `{rule.at.text}`.", rule.at.place, fix
            )
    at = rule.at.text if rule.at else ""
    return Measure(rule.name, rule.path, rule.place, rule.take, value, when, at, rule.text)


def default_settings(rules: written.Rules) -> dict[str, Setting]:
    return _settings(Scope(Resolver(rules, READERS, DOERS), ""), None, {})[1]


def _settings(
    scope: Scope, players: int | None, options: Mapping[str, Node]
) -> tuple[range, dict[str, Setting]]:
    """The numbers of players that the game allows, and its options' values."""
    resolver, rules, things = scope.resolver, scope.written, scope.components.things
    for kind, named in (("phase", rules.phases), ("action", rules.actions), ("ending", rules.endings)):
        things[kind] = [Thing(kind, order, name) for order, name in enumerate(named)]
    things |= {"card": [], "space": [], "word": []}
    _seat(scope, 1)
    for tree in rules.trees:
        if tree.kind == "broken":
            resolver.doubt(tree.text)
    for rule in rules.define.values():
        with resolver.collecting():
            vocabulary.declare(scope, rule.name, rule.place, "define")
    vocabulary.rank_words(scope)
    vocabulary.declare_words(scope)
    settings = vocabulary.declare_options(scope, options)
    allowed = range(1, limits.PLAYERS + 1)
    with resolver.collecting():
        allowed = to.fixed_range(replace(scope, rule="options"), rules.players, 1, limits.PLAYERS)
        if players is not None and players not in allowed:
            counts = f"{allowed[0]} to " * (len(allowed) > 1) + counted(allowed[-1], "player")
            raise spec_error(
                "bad-players", f"This game is for {counts}, not {players}.", None, "Choose another number."
            )
    _seat(scope, players if players is not None and players in allowed else allowed[0])
    return allowed, settings


def _seat(scope: Scope, players: int) -> None:
    scope.components.things["player"] = [
        Thing("player", seat_index, str(seat_at(seat_index))) for seat_index in range(players)
    ]
    scope.components.start.players = tuple(scope.components.seats)


def _components(scope: Scope) -> None:
    for declare in (
        vocabulary.declare_seats,
        components.declare_cards,
        components.declare_zones,
        tracks.declare_tracks,
        tracks.declare_routes,
        components.fill_zones,
        tracks.declare_pieces,
        components.declare_values,
    ):
        declare(scope)
        scope.resolver.made.clear()
    scope.resolver.size = 0


def _unused(scope: Scope, phases: dict[str, Phase]) -> None:
    """Rules that nothing uses have their mistakes too. What their parameters are is not known."""
    rules, resolver = scope.written, scope.resolver
    _flow(
        scope,
        tuple(Scalar(each.name, each.place) for each in rules.phases.values() if each.name not in phases),
        phases,
    )
    for action in rules.actions.values():
        if action.name not in resolver.actions:
            actions.offer(scope, [(action.name, action.place)], action.place)
    used = {path for _, path in resolver.uses}
    for resolve_one, section in ((names.definition, rules.define), (steps.named_group, rules.steps)):
        for rule in section.values():
            if rule.path not in used:
                resolve_one(scope, rule, (Type(UNKNOWN),) * len(rule.parameters), rule.place)


# ---- The flow


def _flow(scope: Scope, flow: written.Flow, phases: dict[str, Phase]) -> Flow:
    found: list[Phase | Rounds] = []
    for item in flow:
        with scope.resolver.collecting():
            if isinstance(item, written.FlowRepeat):
                times = scope.read(item.times, to.number) if item.times else None
                inner = _flow(scope, item.flow, phases)
                found.append(Rounds(item.place, inner, times, _condition(scope, item.until)))
            else:
                found.append(_phase_called(scope, item, phases))
    return tuple(found)


def _phase_called(scope: Scope, name: Scalar, phases: dict[str, Phase]) -> Phase:
    known = scope.written.phases
    if (rule := known.get(name.text)) is None:
        raise names.unknown(scope, "No phase is", name.text, name.place, known, "Declare it under `phases`.")
    phase = scope.once(rule.path, name.place, scope.me, lambda scope: _phase(scope, rule, phases))
    phases.setdefault(rule.name, phase)
    return phase


def _condition(scope: Scope, tree: Tree) -> Expression | None:
    return scope.read(tree, to.flag) if tree else None


def _phase(scope: Scope, phase: written.Phase, phases: dict[str, Phase]) -> Phase:
    scope, when = replace(scope, turn=False), None
    with scope.resolver.collecting():
        _check_keys(scope, phase)
        when = _condition(scope, phase.when)
    by, together = (scope.read(tree, to.players) if tree else None for tree in (phase.by, phase.together))
    first = (
        scope.read(phase.first, lambda scope, who: to.one_of_kind(scope, who, "player"))
        if phase.first
        else None
    )
    order = tuple(
        Sentence(
            key.name, key.path, key.place, replace(scope, rule=key.path, me=True).read(key.tree, to.rank)
        )
        for key in phase.order
    )
    turn = replace(scope, me=scope.me or bool(by), turn=True)
    thing = next(each for each in scope.components.things["phase"] if each.name == phase.name)
    do = steps.groups(turn, phase.do)
    offered = actions.offer(turn, [(name.text, name.place) for name in phase.actions], phase.place)
    return Phase(
        *(phase.name, phase.path, phase.place, thing, when, by, together, first, order, do, offered),
        while_=_condition(turn, phase.while_),
        phases=_flow(turn, phase.phases, phases),
        then=steps.groups(scope, phase.then),
        next=_whose_turn(replace(scope, me=True), phase),
    )


def _whose_turn(scope: Scope, phase: written.Phase) -> Expression | None:
    if not phase.next and not phase.until:
        return None
    at, type_ = Extent(phase.next or phase.until), Type("player", MAYBE)
    found: Expression = e.NextPlayer(type_, at, scope.whose(phase.until), True)
    if phase.next:
        found = scope.read(phase.next, lambda scope, who: to.one_of_kind(scope, who, "player"))
    until = _condition(scope, phase.until)
    return e.Conditional(type_, at, until, e.Constant(type_, at, None), found) if until else found


def _check_keys(scope: Scope, phase: written.Phase) -> None:
    mistakes = [
        (
            phase.by and phase.together,
            "has both `by` and `together`",
            "Players go in turn or at once: keep one.",
        ),
        (
            (phase.next or phase.until) and (not phase.by or phase.order),
            "has `next` or `until`, which need `by` and no `order`",
            "Write `by: players`. To repeat whole phases, use `repeat` in the flow.",
        ),
        (phase.order and not phase.by, "has an `order` but no `by`", "Add `by: players`."),
        (phase.first and not phase.by, "has a `first` but no `by`", "Add `by: players`."),
        (
            (phase.by or phase.together) and not scope.me and phase.when.names() & {"me", "my"},
            "has `me` in its `when`, which is judged once, before anyone's turn",
            "To leave some players out, write `by: p in players where ...`.",
        ),
        (
            phase.together and not phase.actions,
            "has `together` but no `actions`",
            "List what the players choose from.",
        ),
        (
            phase.actions and not (phase.by or phase.together or scope.me),
            "has `actions`, but nobody to take them",
            "Add `by: players` or `together: players`.",
        ),
        (
            phase.while_ and not (phase.actions or phase.phases),
            "has `while`, but no `actions` or `phases` to repeat",
            "To repeat steps, write `while ...:` inside `do`.",
        ),
    ]
    for found, what, fix in mistakes:
        if found:
            raise spec_error("unclear-phase", f"The phase `{phase.name}` {what}.", phase.place, fix)


def _ending(scope: Scope, ending: written.Ending) -> Ending:
    """An ending that is judged by its `when` belongs to nobody; `finish with` keeps `me`."""
    known, beats, pending = scope.written.endings, set[str](), [ending]
    while pending:
        for beaten in pending.pop().beats:
            with scope.resolver.collecting():
                if beaten.text not in known:
                    raise names.unknown(
                        scope, "No ending is", beaten.text, beaten.place, known, "Declare it under `endings`."
                    )
                if beaten.text not in beats:
                    beats.add(beaten.text)
                    pending.append(known[beaten.text])
    with scope.resolver.collecting():
        if ending.name in beats:
            message = f"`{ending.name}` beats an ending that beats it in turn."
            raise spec_error("circular", message, ending.place, "Take one of them out of `beats`.")
    scope = replace(scope, me=not ending.when)
    thing = next(each for each in scope.components.things["ending"] if each.name == ending.name)
    when, winners = (
        _condition(scope, ending.when),
        scope.read(ending.winner, to.players) if ending.winner else None,
    )
    return Ending(ending.name, ending.path, ending.place, thing, when, winners, frozenset(beats))
