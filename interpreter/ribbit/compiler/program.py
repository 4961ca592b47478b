"""From typed rules to a finished automaton: lowering, then the passes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ribbit.automaton import build
from ribbit.automaton.expr import Var, members
from ribbit.automaton.machine import POINT, WINNERS, Automaton, Routine, Site, Slots
from ribbit.automaton.statements import Return
from ribbit.compiler.actions import verb_of
from ribbit.compiler.blocks import cut_into_blocks, pruned, tidy
from ribbit.compiler.code import Code
from ribbit.compiler.components import KINDS
from ribbit.compiler.components.attributes import Attributes
from ribbit.compiler.components.players import Players
from ribbit.compiler.finishing import count_turns, give_slots, use_slots
from ribbit.compiler.flow import Entrances, FlowLowerer, phase_site
from ribbit.compiler.passes import NEED_SLOTS, PASSES
from ribbit.compiler.passes.subject import Subject
from ribbit.compiler.scope import Saying, Scope, Unit
from ribbit.compiler.storage import Storage
from ribbit.compiler.values import ItemList, Members, Single
from ribbit.errors import Place
from ribbit.typed.components import Attribute, Position, Value
from ribbit.typed.expressions import Expression
from ribbit.typed.rules import Ruleset
from ribbit.typed.steps import Block


@dataclass(frozen=True, eq=False)
class Program:
    """An automaton, and what it takes to read its states and events. Nothing changes it."""

    ruleset: Ruleset
    automaton: Automaton
    storage: Storage
    sayings: tuple[Saying, ...]
    entrances: Entrances | None

    @property
    def changing_attributes(self) -> dict[int, Attribute]:
        """Those that some step sets, each by the number that its events have."""
        return {cells.base: attribute for attribute, cells in self.storage[Attributes].cells.items()}

    @property
    def eliminates(self) -> bool:
        return self.storage[Players].cells is not None

    def position(self, slots: Slots) -> Position:
        storage, points = self.storage, self.automaton.points
        position = storage.decode(slots)
        position.winners = storage.things("player", slots[WINNERS])
        if slots[POINT] < len(points):
            point, things = points[slots[POINT]], storage.components.things
            position.phase = things["phase"][point.phase] if point.phase >= 0 else None
            position.ending = things["ending"][point.ending] if point.ending >= 0 else None
        return position

    def said(self, saying: int, told: Sequence[int]) -> list[Value]:
        """The values in a message, from those of its event."""
        values: list[Value] = []
        found, rest = self.sayings[saying], list(told)
        for node, form in zip(found.message.values, found.forms, strict=True):
            items = [rest.pop(0) for _ in form.items] if isinstance(form, ItemList) else None
            number, kind = rest.pop(0), node.type.kind
            if isinstance(form, Single):
                values.append(None if number < form.floor else self.storage.one(kind, number))
            else:
                values.append(
                    tuple(self.storage.one(kind, items[at] if items else at) for at in members(number))
                )
        return values

    def guide(self, expression: Expression, of_a_seat: bool = False) -> Routine:
        """A number that only steers a search. It is no reader, so it sees what a state happens to hold."""
        ruleset = self.ruleset
        code = _Unplaced(ruleset.flow_place, self.automaton)
        with _nesting(code):
            routine = _routine(Scope(Unit(ruleset, self.storage, code), ""), expression, of_a_seat)
            alone = replace(
                self.automaton, blocks=[], points=[], score=None, progress=None, routines={"": routine}
            )
            subject = Subject(ruleset, (), self.storage, (), (), code.fixed, code.changing)
            for name in ("tabulate", "fold"):
                alone = PASSES[name](alone, subject)
            return use_slots(count_turns(alone, code.long_loops)).routines[""]


class _Unplaced(Code):
    """Code for a finished automaton. It can add no sites, so whatever goes wrong does so at the last."""

    def __init__(self, place: Place, automaton: Automaton) -> None:
        super().__init__(place)
        self.points = automaton.points
        self._site = len(automaton.sites) - 1

    def site(self, site: Site) -> int:
        return self._site


@contextmanager
def _nesting(code: Code) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise code.too_large("These rules nest too deeply.") from None


def _routine(scope: Scope, node: Expression | Block, of_a_seat: bool = False) -> Routine:
    seat = Var(0, scope.storage.players - 1, kind="player") if of_a_seat else None
    scope, value = scope.acting(build.read(seat) if seat else None), build.TRUE
    with scope.code.aside() as body:
        if isinstance(node, Block):
            scope.run(node)
        else:
            found = scope.value(node)
            assert isinstance(found, Single | Members)
            value = found.expr
        scope.code.emit(Return(value))
    return Routine(tidy(body), seat, value.is_set)


def compile_rules(
    ruleset: Ruleset,
    questions: Sequence[Expression] = (),
    passes: Collection[str] = PASSES,
    setups: Sequence[Block] | None = None,
) -> Program:
    """With `setups`, the steps of examples, the state holds all that they can change, and play can begin
    at any phase. Routines are named by their rule's path, or `questions.0`, `setups.0` and so on.
    """
    storage = Storage(ruleset.components, [ruleset, *questions, *(setups or ())], KINDS)
    unit = Unit(ruleset, storage, Code(ruleset.flow_place))
    entrances = None if setups is None else Entrances()
    with _nesting(unit.code):
        automaton = _lower(unit, questions, setups or (), entrances)
        roots = [0, *entrances.to_phase.values(), *entrances.to_turn.values()] if entrances else [0]
        subject = Subject(
            ruleset, questions, storage, roots, unit.deciding, unit.code.fixed, unit.code.changing
        )
        automaton = _improved(automaton, subject, set(passes) - NEED_SLOTS)
        automaton = give_slots(count_turns(pruned(automaton, roots), unit.code.long_loops))
        automaton = use_slots(_improved(automaton, subject, set(passes) & NEED_SLOTS))
    return Program(ruleset, automaton, storage, tuple(unit.sayings), entrances)


def _improved(automaton: Automaton, subject: Subject, names: Collection[str]) -> Automaton:
    for name, improve in PASSES.items():
        if name in names:
            automaton = improve(automaton, subject)
    return automaton


def _lower(
    unit: Unit, questions: Sequence[Expression], setups: Sequence[Block], entrances: Entrances | None
) -> Automaton:
    ruleset, code, storage, scope = unit.ruleset, unit.code, unit.storage, Scope(unit, "flow")
    FlowLowerer(entrances).run(scope)
    blocks = cut_into_blocks(code.body, code.blocks)
    phase_sites = [phase_site(scope, phase) for phase in ruleset.phases.values()]
    for action in ruleset.actions.values():
        code.verb(verb_of(ruleset, action))
    slots = list(storage.slots)
    slots[POINT] = replace(slots[POINT], high=len(code.points) + len(code.sites) - 1)
    score = _routine(scope.enter("score"), ruleset.score, True) if ruleset.score else None
    progress = _routine(scope.enter("progress"), ruleset.progress, True) if ruleset.progress else None
    routines = {
        rule.path: _routine(scope.enter(rule.path), rule.value)
        for rule in (*ruleset.invariants.values(), *ruleset.goals.values())
    }
    routines |= {f"questions.{at}": _routine(scope.enter(""), each) for at, each in enumerate(questions)}
    routines |= {f"setups.{at}": _routine(scope.enter(""), each, True) for at, each in enumerate(setups)}
    code.site(Site("nothing", "", ruleset.flow_place, "A guide to the search cannot be worked out."))
    return Automaton(
        storage.players,
        slots,
        storage.encode(ruleset.components.start, [0] * len(slots)),
        blocks,
        code.points,
        code.verbs,
        code.sites,
        [*ruleset.phases],
        [*ruleset.endings],
        phase_sites,
        score,
        progress,
        routines,
    )
