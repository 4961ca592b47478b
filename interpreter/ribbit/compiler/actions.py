"""Actions: the same choices and conditions list the legal moves, and the chosen one is carried out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Op, Var
from ribbit.automaton.machine import Rest, Verb
from ribbit.automaton.statements import Assign, Label, Mark, Offer, Statement, walk
from ribbit.compiler.convert import read_flag, read_player, wrong_type
from ribbit.compiler.pauses import each_distinct, new_point, rest_at
from ribbit.compiler.scope import Scope
from ribbit.compiler.selections import select
from ribbit.compiler.values import ANY, Broken, Plain, Value
from ribbit.errors import Place, SpecError, nearest, spec_error
from ribbit.syntax.rules import Action, Condition
from ribbit.syntax.tree import Tree


def find_action(scope: Scope, name: str, place: Place) -> Action:
    actions = scope.unit.rules.actions
    if name not in actions:
        fix = nearest(name, actions, "Declare it under `actions`.")
        raise spec_error("unknown-name", f"No action is called `{name}`.", place, fix)
    return actions[name]


def conditions_by_depth(action: Action) -> list[list[Condition]]:
    """The conditions to test after each number of choices: as soon as they can be, but in written order."""
    found: list[list[Condition]] = [[] for _ in range(len(action.choices) + 1)]
    depth = 0
    for condition in action.conditions:
        names = condition.tree.names()
        depth = max([depth, *(n for n, choice in enumerate(action.choices, 1) if choice.name in names)])
        found[depth].append(condition)
    return found


@dataclass
class _Lister:
    """Emits the loops that go through one action's legal moves."""

    action: Action
    found: Callable[[tuple[Expr, ...]], None]
    marks: bool
    offered: dict[str, Plain] = field(default_factory=dict)  # by choice: all that it can be

    def descend(
        self, scope: Scope, made: tuple[Expr, ...] = (), omitted: frozenset[str] = frozenset()
    ) -> None:
        conditions = conditions_by_depth(self.action)[len(made)]
        with scope.code.when(self.all_hold(scope, [each for each in conditions if each.applies(omitted)])):
            if len(made) == len(self.action.choices):
                self.found(made)
            else:
                self.choose(scope, made, omitted)

    def all_hold(self, scope: Scope, conditions: list[Condition]) -> Expr:
        code = scope.code
        if not conditions:
            return build.TRUE
        passed = code.variable(build.TRUE, 0, 1, "flag")
        for index, condition in enumerate(conditions):
            with scope.unit.collecting(), code.when(build.read(passed) if index else build.TRUE):
                inner = replace(scope, rule=condition.path)
                site = code.site(inner.site("condition", condition.place))
                refusal: list[Statement] = [Assign(passed, build.FALSE), *[Mark(site)] * self.marks]
                code.branch(read_flag(inner, condition.tree), [], refusal)
                with code.aside():  # only to check its names: it is worked out when a move is refused
                    for part in condition.refusal.parts[1::2]:
                        inner.value(part)
        return build.read(passed)

    def choose(self, scope: Scope, made: tuple[Expr, ...], omitted: frozenset[str]) -> None:
        choice = self.action.choices[len(made)]
        if choice.optional and choice.tree.names() & omitted:
            kind = self.offered[choice.name].kind if choice.name in self.offered else ANY
        else:
            things = select(scope, choice.tree)
            kind = things.kind
            if kind == ANY:
                raise wrong_type(choice.tree, things, "something to choose from", "List the choices.")
            earlier = self.offered.get(choice.name, things)
            self.offered[choice.name] = max(things, earlier, key=lambda each: each.expr.high)
            with each_distinct(scope, things) as (each, _):
                self.descend(scope.bind(choice.name, Plain(kind, each)), (*made, each), omitted)
        if choice.optional:
            left_out = scope.bind(choice.name, Plain(kind, build.NONE))
            self.descend(left_out, (*made, build.NONE), omitted | {choice.name})


def can(scope: Scope, tree: Tree) -> Value:
    action = find_action(scope, tree.parts[0].text, tree.parts[0].place)
    scope.whose(tree)
    result = scope.code.variable(build.FALSE, 0, 1, "flag")
    lister = _Lister(action, lambda _: scope.code.assign(result, build.TRUE), marks=False)
    lister.descend(replace(scope.enter(f"{action.path}.require", tree.place), rule=action.path))
    return Plain("flag", build.read(result))


@dataclass(frozen=True)
class _Entry:
    """One action on offer at a point."""

    action: Action
    verb: int
    offered: dict[str, Plain]


def _list(scope: Scope, action: Action, place: Place) -> _Entry:
    code = scope.code
    offers: list[Offer] = []

    def offer(arguments: tuple[Expr, ...]) -> None:
        offers.append(Offer(NOTHING, arguments, build.ONE))
        code.emit(offers[-1])

    code.place = action.place
    scope.use(action.path)
    lister = _Lister(action, offer, marks=True)
    with scope.unit.collecting():
        lister.descend(replace(scope.enter(f"{action.path}.require", place), rule=action.path))
    kinds = tuple(things.kind for things in lister.offered.values())
    verb = code.verb(Verb(action.name, kinds, secret=action.secret))
    for each in offers:
        each.verb = verb
    return _Entry(action, verb, lister.offered)


def _same_pile(pile: Expr | None, seat: Var, me: Expr) -> Expr | None:
    """A pile that was worked out while listing moves, restated for carrying one out."""
    if pile is None or pile.is_const:
        return pile
    if pile.op is Op.ADD and pile.args[0].is_const and pile.args[1].var is seat:
        return build.add(pile.args[0], me)
    return me if pile.var is seat else None


@dataclass
class _Performer:
    """Emits what follows from one seat's choice."""

    scope: Scope
    me: Expr
    seat: Var
    place: Place
    answer: Var | None = None
    reads: list[tuple[Assign, Expr]] = field(
        default_factory=list
    )  # of the choice, each with when it is valid

    def read(self, field: int, low: int, high: int, kind: str, valid: Expr) -> Expr:
        var = Var(low, high, kind=kind)
        self.reads.append((Assign(var, build.chosen(self.me, field, low, high)), valid))
        self.scope.code.emit(self.reads[-1][0])
        return build.read(var)

    def run(self, entries: list[_Entry]) -> None:
        entries = sorted(entries, key=lambda entry: entry.verb)
        self.dispatch(self.read(0, entries[0].verb, entries[-1].verb, "number", build.TRUE), entries)

    def dispatch(self, verb: Expr, entries: list[_Entry]) -> None:
        code, half = self.scope.code, len(entries) // 2
        if not half:
            self.perform(entries[0], build.equal(verb, build.number(entries[0].verb)))
            return
        with code.aside() as earlier:
            self.dispatch(verb, entries[:half])
        with code.aside() as later:
            self.dispatch(verb, entries[half:])
        code.branch(build.less(verb, build.number(entries[half].verb)), earlier, later)

    def perform(self, entry: _Entry, chosen: Expr) -> None:
        action, code = entry.action, self.scope.code
        names: dict[str, Value] = {choice.name: Broken() for choice in action.choices}
        for index, choice in enumerate(action.choices, 1):
            if things := entry.offered.get(choice.name):
                value = self.read(index, -choice.optional, max(things.expr.high, 0), things.kind, chosen)
                names[choice.name] = Plain(things.kind, value, _same_pile(things.pile, self.seat, self.me))
        with self.scope.unit.collecting():
            scope = replace(self.scope.enter(action.path, self.place, names), me=self.me)
            code.emit(Mark(code.site(scope.site("action", action.place))))
            for step in action.do:
                scope.within(step).run(step.tree)
        if self.answer:
            code.assign(self.answer, build.number(list(self.scope.unit.rules.actions).index(action.name)))


def choose(
    scope: Scope, who: Expr, actions: Sequence[Action], place: Place, answer: Var | None = None
) -> None:
    """Ask one player, or a set of players at once, and carry out their moves in seat order."""
    code = scope.code
    point = new_point(scope, Rest.CHOICE, place)
    point.seats = who if who.is_set else build.single(who)
    point.seat = Var(0, scope.things.players - 1, kind="player")
    with code.aside() as point.offers:
        entries = [
            _list(replace(scope, me=build.read(point.seat)), action, place)
            for action in dict.fromkeys(actions)
        ]
    point.verbs = tuple(entry.verb for entry in entries)
    rest_at(scope, code.point(point))
    if not who.is_set:
        _Performer(scope, who, point.seat, place, answer).run(entries)
        return
    asked = code.copy(who, "player")
    performers = [_Performer(scope, build.number(seat), point.seat, place) for seat in range(who.high + 1)]
    with code.aside() as moves:
        for performer in performers:
            with code.when(build.has(asked, performer.me)):
                performer.run(entries)
    if any(isinstance(statement, Label) for statement in walk(moves)):
        # One move may pause before the next begins, so all are noted first.
        for performer in performers:
            for assign, valid in performer.reads:
                valid = build.and_(build.has(asked, performer.me), valid)
                code.assign(assign.var, build.cond(valid, assign.value, build.number(assign.var.low)))
                assign.value = build.read(assign.var)
    code.emit(*moves)


def ask(scope: Scope, tree: Tree) -> Scope:
    who, *names = tree.parts
    actions = []
    for name in names:
        with scope.unit.collecting():
            actions.append(find_action(scope, name.text, name.place))
    player = scope.code.keep(read_player(scope, who), "player")
    if len(actions) < len(names):
        raise SpecError
    answer = Var(0, len(scope.unit.rules.actions) - 1, kind="action")
    choose(scope, player, actions, tree.place, answer)
    return scope.bind("answer", Plain("action", build.read(answer)))
