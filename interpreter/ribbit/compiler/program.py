"""Compile a game, and later compile questions about it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ribbit.automaton import build
from ribbit.automaton.expr import Var
from ribbit.automaton.machine import POINT, Automaton, Routine
from ribbit.automaton.statements import Return
from ribbit.compiler import actions, names, operators, selections, steps
from ribbit.compiler.blocks import cut_into_blocks, tidy
from ribbit.compiler.code import TooLarge
from ribbit.compiler.components import declare_components, declare_settings
from ribbit.compiler.convert import plain, read_flag, read_number
from ribbit.compiler.flow import Entrances, FlowCompiler
from ribbit.compiler.liveness import settle, use_slots
from ribbit.compiler.scope import Scope, Unit
from ribbit.compiler.things import Things
from ribbit.compiler.uncalled import check_uncalled
from ribbit.compiler.values import Plain, Value
from ribbit.compiler.vocabulary import Setting
from ribbit.source.nodes import Node
from ribbit.syntax.rules import Rules
from ribbit.syntax.tree import Tree

_READERS = {**names.READERS, **operators.READERS, **selections.READERS, "can": actions.can}


@dataclass(frozen=True)
class Question:
    """Code that works one value out of a state."""

    routine: Routine
    kind: str


@dataclass(eq=False)
class Program:
    unit: Unit
    automaton: Automaton
    player_counts: range
    options: dict[str, Setting]
    entrances: Entrances | None
    invariants: dict[str, Routine] = field(default_factory=dict)
    goals: dict[str, Routine] = field(default_factory=dict)

    @property
    def things(self) -> Things:
        return self.unit.things

    def scope(
        self, rule: str = "", seat: int | None = None, names: Mapping[str, Value] | None = None
    ) -> Scope:
        """Outside the flow. `seat`, from 0, is `me`."""
        return Scope(self.unit, rule, names or {}, None if seat is None else build.number(seat))

    def question(self, scope: Scope, read: Callable[[Scope], Plain]) -> Question:
        with _reporting(self.unit):
            self.unit.code.size = 0
            return _question(scope, read)

    def value(self, scope: Scope, tree: Tree) -> Question:
        return self.question(scope, lambda scope: plain(scope, scope.value(tree), tree))

    def condition(self, scope: Scope, tree: Tree) -> Routine:
        return self.question(scope, _flag_of(tree)).routine

    def steps(self, scope: Scope, tree: Tree) -> Routine:
        """Steps that set up a position. This is the one kind of routine that writes to the state."""

        def run(scope: Scope) -> Plain:
            scope.run(tree)
            return Plain("flag", build.TRUE)

        return self.question(scope, run).routine


@contextmanager
def _reporting(unit: Unit) -> Iterator[None]:
    try:
        with unit.collecting():
            yield
    except TooLarge as stop:
        unit.problems += stop.error.diagnostics
    except RecursionError:
        unit.problems += unit.code.too_large("These rules nest too deeply.").error.diagnostics
    unit.raise_problems()


def _question(scope: Scope, read: Callable[[Scope], Plain], seat: Var | None = None) -> Question:
    with scope.code.aside() as body:
        value = read(scope)
        scope.code.emit(Return(value.expr))
    return Question(Routine(use_slots(tidy(body)), seat, value.expr.is_set), value.kind)


def compile_rules(
    rules: Rules,
    players: int | None = None,
    options: Mapping[str, Node] | None = None,
    entrances: bool = False,
) -> Program:
    """With `entrances`, play can begin at any phase, as examples need; the code is a little slower."""
    unit = Unit(rules, Things(players=1), _READERS, steps.DOERS)
    scope, code, things = Scope(unit, "flow"), unit.code, unit.things
    with _reporting(unit):
        player_counts, settings = declare_settings(replace(scope, rule="options"), players, options or {})
        declare_components(replace(scope, rule="components"))
        ways_in = Entrances() if entrances else None
        flow = FlowCompiler(ways_in)
        flow.run(scope)
        if not unit.problems:
            roots = [0, *ways_in.to_phase.values(), *ways_in.to_turn.values()] if ways_in else [0]
            blocks = cut_into_blocks(code.body, code.blocks, code.points, roots)
            settle(things, blocks, code.points)
        score, progress = (
            _of_a_seat(replace(scope, rule=name), getattr(rules, name)) for name in ("score", "progress")
        )
        invariants, goals = (_conditions(scope, section) for section in ("invariants", "goals"))
        check_uncalled(scope)
    things.slots[POINT] = replace(things.slots[POINT], high=len(code.points) + len(code.sites) - 1)
    automaton = Automaton(
        things.players,
        things.slots,
        tuple(things.initial),
        blocks,
        code.points,
        code.verbs,
        code.sites,
        [*rules.phases],
        [*rules.endings],
        [flow.phase_sites[name] for name in rules.phases],
        score,
        progress,
    )
    return Program(unit, automaton, player_counts, settings, ways_in, invariants, goals)


def default_settings(rules: Rules) -> dict[str, Setting]:
    scope = Scope(Unit(rules, Things(players=1), _READERS, steps.DOERS), "options")
    return declare_settings(scope, None, {})[1]


def _of_a_seat(scope: Scope, tree: Tree) -> Routine | None:
    seat = Var(0, scope.things.players - 1, kind="player")
    if tree:
        with scope.unit.collecting():
            scope = replace(scope, me=build.read(seat))
            return _question(scope, lambda scope: Plain("number", read_number(scope, tree)), seat).routine
    return None


def _conditions(scope: Scope, section: str) -> dict[str, Routine]:
    routines = {}
    for rule in getattr(scope.unit.rules, section).values():
        with scope.unit.collecting():
            routines[rule.name] = _question(scope.within(rule), _flag_of(rule.tree)).routine
    return routines


def _flag_of(tree: Tree) -> Callable[[Scope], Plain]:
    return lambda scope: Plain("flag", read_flag(scope, tree))
