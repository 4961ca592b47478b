"""Actions: their choices and conditions list the legal moves, and the chosen one is carried out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Op, Var
from ribbit.automaton.machine import Rest, Verb
from ribbit.automaton.statements import Assign, Label, Mark, Offer, Statement, walk
from ribbit.compiler.collections import copies_of, each_distinct, things_of
from ribbit.compiler.components.cards import Cards
from ribbit.compiler.pauses import new_point, rest_at
from ribbit.compiler.scope import Scope, does, reads
from ribbit.compiler.steps import run_groups
from ribbit.compiler.values import Members, Single, Value, union_of
from ribbit.errors import Place
from ribbit.typed.expressions import Can, Local
from ribbit.typed.rules import Action, Choice, Condition, Ruleset
from ribbit.typed.steps import Afterwards, Ask


def verb_of(ruleset: Ruleset, action: Action) -> Verb:
    kinds = tuple(each.local.type.kind for each in action.choices)
    return Verb(
        action.name, kinds, secret=action.secret, nameless=ruleset.written.actions[action.name].wholly_secret
    )


@dataclass
class _Lister:
    """Emits the loops that go through one action's legal moves."""

    action: Action
    found: Callable[[tuple[Expr, ...]], None]
    marks: bool
    soft: Mapping[Condition, Expr] = field(default_factory=dict)  # each with whether it binds just now
    wanted: Expr = build.TRUE  # whether a further move is of any use
    highest: dict[Choice, int] = field(default_factory=dict)  # that each choice can be
    piles: dict[Choice, Expr | None] = field(default_factory=dict)  # where its cards are found

    def descend(
        self, scope: Scope, made: tuple[Expr, ...] = (), omitted: frozenset[Local] = frozenset()
    ) -> None:
        due = [
            each
            for each in self.action.conditions
            if each.after == len(made) and not each.needs & omitted and (not each.soft or each in self.soft)
        ]
        with scope.code.when(self.wanted), scope.code.when(self.all_hold(scope, due)):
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
            binds = self.soft.get(condition, build.TRUE)
            with code.when(build.and_(build.read(passed), binds) if index else binds):
                inner = scope.enter(condition.path)
                site = code.site(inner.site("condition", condition.place))
                refusal: list[Statement] = [Assign(passed, build.FALSE), *[Mark(site)] * self.marks]
                code.branch(inner.one(condition.test), [], refusal)
        return build.read(passed)

    def choose(self, scope: Scope, made: tuple[Expr, ...], omitted: frozenset[Local]) -> None:
        choice = self.action.choices[len(made)]
        if not (choice.optional and choice.needs & omitted):
            things = things_of(scope, choice.things)
            self.piles.setdefault(choice, things.pile if isinstance(things, Members) else None)
            with each_distinct(scope, things, choice.things) as (each, _):
                self.highest[choice] = max(each.high, self.highest.get(choice, 0))
                self.descend(scope.bind(choice.local, Single(each)), (*made, each), omitted)
        if choice.optional:
            left_out = scope.bind(choice.local, Single(build.NONE))
            self.descend(left_out, (*made, build.NONE), omitted | {choice.local})


@reads(Can)
def _can(scope: Scope, node: Can) -> Value:
    return Single(_any_move(scope, scope.unit.ruleset.actions[node.action], {}))


def _any_move(scope: Scope, action: Action, soft: Mapping[Condition, Expr]) -> Expr:
    result = scope.code.variable(build.FALSE, 0, 1, "flag")
    lister = _Lister(action, lambda _: scope.code.assign(result, build.TRUE), False, soft)
    if any(isinstance(part, Afterwards) for each in soft for part in each.test.walk()):
        # To look ahead is dear. Any fault that this passes over is met when the moves are listed.
        lister.wanted = build.not_(build.read(result))
    lister.descend(scope.enter(action.path, {}))
    return build.read(result)


def _list(scope: Scope, action: Action) -> tuple[int, _Lister]:
    code, verb = scope.code, scope.code.verb(verb_of(scope.unit.ruleset, action))
    code.place = action.place
    soft: dict[Condition, Expr] = {}
    for condition in action.conditions:
        if condition.soft:  # it binds if some move meets it, along with those before it that bind
            soft[condition] = _any_move(scope, action, {**soft, condition: build.TRUE})
    lister = _Lister(action, lambda made: code.emit(Offer(verb, made, build.ONE)), True, soft)
    lister.descend(scope.enter(action.path, {}))
    return verb, lister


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
    answer: Var | None = None
    follows_others: bool = False  # who chose at the same time
    reads: list[tuple[Assign, Expr]] = field(
        default_factory=list
    )  # of the choice, each with when it is valid
    notes: list[tuple[Assign, Expr]] = field(default_factory=list)  # of the state as it was when all chose

    def read(self, field: int, low: int, high: int, kind: str, valid: Expr) -> Expr:
        var = Var(low, high, kind=kind)
        self.reads.append((Assign(var, build.chosen(self.me, field, low, high)), valid))
        self.scope.code.emit(self.reads[-1][0])
        return build.read(var)

    def run(self, entries: dict[int, _Lister]) -> None:
        verbs = sorted(entries)
        self.dispatch(self.read(0, verbs[0], verbs[-1], "number", build.TRUE), verbs, entries)

    def dispatch(self, verb: Expr, verbs: list[int], entries: dict[int, _Lister]) -> None:
        code, half = self.scope.code, len(verbs) // 2
        if not half:
            self.perform(entries[verbs[0]], verb, verbs[0])
            return
        with code.aside() as earlier:
            self.dispatch(verb, verbs[:half], entries)
        with code.aside() as later:
            self.dispatch(verb, verbs[half:], entries)
        code.branch(build.less(verb, build.number(verbs[half])), earlier, later)

    def perform(self, lister: _Lister, verb: Expr, number: int) -> None:
        action, code = lister.action, self.scope.code
        chosen = build.equal(build.chosen(self.me, 0, verb.low, verb.high), build.number(number))
        made = {
            choice: self.read(
                index, -choice.optional, lister.highest.get(choice, 0), choice.local.type.kind, chosen
            )
            for index, choice in enumerate(action.choices, 1)
        }
        if self.follows_others:
            self.find_copies(made, chosen)
        names: dict[Local, Value] = {
            choice.local: Single(value, pile=_same_pile(lister.piles.get(choice), self.seat, self.me))
            for choice, value in made.items()
        }
        scope = self.scope.enter(action.path, names).acting(self.me)
        code.emit(Mark(code.site(scope.site("action", action.place))))
        run_groups(scope, action.do)
        if self.answer:
            code.assign(self.answer, build.number(action.thing.order))

    def find_copies(self, made: dict[Choice, Expr], chosen: Expr) -> None:
        """A card that an earlier move has taken from its zone stands for the first like it that is left."""
        code, store = self.scope.code, self.scope.storage[Cards]
        cards = [choice for choice in made if choice.local.type.kind == "card"]
        for index, choice in enumerate(made, 1):
            card = made[choice]
            if copies := copies_of(self.scope, card, choice.local.type.kind):
                pile = Var(-1, len(store.zones) - 1)
                first = store.zone_holding(build.chosen(self.me, index, card.low, card.high))
                self.notes.append((Assign(pile, first), chosen))
                was = build.read(pile)
                there = store.piles.load(build.narrow(was, 0, max(pile.high, 0)))
                there = code.keep(build.cond(build.is_nothing(was), build.EMPTY, there), "card")
                others = union_of([build.single(made[each]) for each in cards])
                spare = code.keep(build.minus(build.inter(there, copies), others), "card")
                gone = build.and_(build.not_(build.has(there, card)), build.any_(spare))
                instead = build.narrow(build.first(spare), 0, max(spare.high, 0))
                made[choice] = code.keep(build.cond(gone, instead, card), "card")


def choose(scope: Scope, who: Expr, names: Sequence[str], place: Place, answer: Var | None = None) -> None:
    """Ask one player, or a set of players at once, and carry out their moves in seat order."""
    code, actions = scope.code, scope.unit.ruleset.actions
    point = new_point(scope, Rest.CHOICE, place)
    point.seats = who if who.is_set else build.single(who)
    point.seat = Var(0, scope.storage.players - 1, kind="player")
    with code.aside() as point.offers:
        entries = dict(
            _list(scope.acting(build.read(point.seat)), actions[name]) for name in dict.fromkeys(names)
        )
    point.verbs = tuple(entries)
    rest_at(scope, code.point(point))
    if not who.is_set:
        _Performer(scope, who, point.seat, answer).run(entries)
        return
    asked = code.copy(who, "player")
    performers = [
        _Performer(scope, build.number(seat), point.seat, follows_others=seat > 0)
        for seat in range(who.high + 1)
    ]
    with code.aside() as moves:
        for performer in performers:
            with code.when(build.has(asked, performer.me)):
                performer.run(entries)
    # One move may pause before the next begins, and then all are noted first.
    pauses = any(isinstance(statement, Label) for statement in walk(moves))
    for performer in performers:
        for assign, valid in [*performer.notes, *(performer.reads if pauses else ())]:
            valid = build.and_(build.has(asked, performer.me), valid)
            code.assign(assign.var, build.cond(valid, assign.value, build.number(assign.var.low)))
            assign.value = build.read(assign.var)
    code.emit(*moves)


@does(Ask)
def _ask(scope: Scope, step: Ask) -> Scope:
    player = scope.code.keep(scope.one(step.player), "player")
    answer = Var(0, len(scope.unit.ruleset.actions) - 1, kind="action")
    choose(scope, player, step.actions, step.at.start, answer)
    return scope.bind(step.answer, Single(build.read(answer)))
