"""A game, compiled for one number of players and one set of options."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from ribbit.automaton.machine import Choice, Slots
from ribbit.compiler.program import compile_rules, default_settings
from ribbit.compiler.vocabulary import Setting
from ribbit.engines.evaluator import Evaluator, Failure, Happening
from ribbit.engines.interface import Engine, Step
from ribbit.errors import Diagnostic, Place, RuleFault, SpecError
from ribbit.game import arguments, words
from ribbit.game.graph import Graph
from ribbit.game.move import Move, write_move
from ribbit.game.observe import Trail
from ribbit.game.secrets import Secrets
from ribbit.game.state import State
from ribbit.phrases import counted
from ribbit.resolver.rules import resolve
from ribbit.source import nodes
from ribbit.source.blame import blamed
from ribbit.source.spec import Spec, read_spec
from ribbit.source.writer import fingerprint
from ribbit.syntax.fields import text
from ribbit.syntax.parser import parse_expression
from ribbit.syntax.reading import read_rules
from ribbit.syntax.rules import Rules
from ribbit.syntax.tree import Tree
from ribbit.typed.rules import Ruleset

if TYPE_CHECKING:
    import networkx as nx


def load(
    game: str | Path,
    players: int | None = None,
    variants: Sequence[str | Path] | None = (),
    options: Mapping[str, object] | None = None,
) -> Game:
    """`game` is a bundled name, or the path of a game or variant file. By default, the fewest players."""
    arguments.require("options", options, Mapping, optional=True)
    names = variants if isinstance(variants, Iterable) and not isinstance(variants, str) else [variants]
    spec = read_spec(
        arguments.path("game", game), [arguments.path("variants", name) for name in names if name is not None]
    )
    return Game(spec, read_rules(spec.root), players, options or {})


class Game:
    def __init__(
        self,
        spec: Spec,
        rules: Rules,
        players: int | None,
        options: Mapping[str, object],
        entrances: bool = False,
    ) -> None:
        players = arguments.integer("players", players, "bad-players")
        self.spec, self.rules = spec, rules
        settings = {str(name): _node(name, value) for name, value in options.items()}
        try:
            self.program = compile_rules(rules, players, settings, entrances)
        except SpecError as error:
            raise SpecError(*blamed(spec.changes, error.diagnostics, options)) from None
        self._settings = settings
        self.automaton, self.things = self.program.automaton, self.program.things
        self.evaluator = Evaluator(self.automaton)
        self.name: str = spec.game  # a bundled name, or a path
        self.title: str = text(spec.root, "game")
        self.variants: tuple[str, ...] = spec.variants
        self.players: int = self.automaton.players
        self.player_counts: range = self.program.player_counts
        self._moves: list[dict[Choice, Move]] = [{} for _ in range(self.players)]
        self._engines: dict[str | None, Engine] = {}

    @property
    def options(self) -> Mapping[str, Setting]:
        """Read-only, and its lists are copies: the rules were compiled with these values."""
        return MappingProxyType({name: copy(value) for name, value in self.program.options.items()})

    def initial_state(self) -> State:
        """Where play first rests: at a choice, or at chance if set-up deals or rolls."""
        return self.start()

    def graph(
        self,
        max_states: int | None = None,
        *,
        max_memory: int | None = None,
        timeout: float | None = None,
        engine: str | None = None,
    ) -> Graph:
        """Search breadth first, until all is found or a budget (states, bytes, seconds) runs out."""
        budget = arguments.budget(max_states, max_memory, timeout)
        return Graph(self, self.engine(engine).explore(budget=budget, edges=True))

    def rule_graph(self) -> nx.DiGraph[str]:
        """Which rule names which, by their paths, such as `actions.bid` -> `zones.hand`."""
        import networkx as nx

        return nx.DiGraph(sorted(use for use in self.program.unit.uses if use[0]))

    def start(self, events: list[Happening] | None = None) -> State:
        try:
            slots = self.evaluator.start(None, events)
        except Failure as failure:
            raise RuleFault(self.fault(failure)) from None
        return State(self, slots, Trail(None, (), slots) if self.secrets.any else None)

    def state_of(self, slots: Slots, trail: Trail | None = None) -> State:
        """Without a trail, its seats remember nothing of how play got there."""
        return State(self, slots, trail)

    @cached_property
    def ruleset(self) -> Ruleset:
        return resolve(self.rules, self.players, self._settings)

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.ruleset, self.automaton, self.things)

    def move_of(self, seat: int, choice: Choice) -> Move:
        """`seat` is from 0, and 0 for chance."""
        move = self._moves[seat].get(choice)
        if move is None:
            verb = self.automaton.verbs[choice[0]]
            move = self._moves[seat][choice] = write_move(self.things, verb, choice, seat)
        return move

    def moves_of(self, state: State, step: Step) -> list[Move]:
        """An engine's step, as moves."""
        return [
            self.move_of(seat, choice)
            for seat, choice in zip(self.evaluator.seats(state.slots), step, strict=True)
        ]

    def with_settings(self, players: int | None = None, options: Mapping[str, object] | None = None) -> Game:
        """The same rules, for another number of players or with some options changed."""
        arguments.require("options", options, Mapping, optional=True)
        return Game(
            self.spec,
            self.rules,
            self.players if players is None else players,
            {**self.options, **(options or {})},
        )

    def engine(self, name: str | None = None) -> Engine:
        from ribbit.engines.choose import choose_engine

        if name not in self._engines:
            self._engines[name] = choose_engine(self.automaton, name)
        return self._engines[name]

    def parse(self, expression: str, origin: str = "expression") -> Tree:
        """An expression that was typed rather than read from a file."""
        arguments.require(origin, expression, str)
        line = " ".join(expression.splitlines())
        place = Place(origin, 1, 1, line)
        return parse_expression(nodes.Scalar(line, place, lambda offset: Place(origin, 1, offset + 1, line)))

    def fault(self, failure: Failure) -> Diagnostic:
        return words.fault(self.things, self.automaton.sites[failure.site], failure.values)

    @cached_property
    def changed_options(self) -> dict[str, Setting]:
        """Those that are not as the spec and its variants have them."""
        usual = default_settings(self.rules)
        return {name: value for name, value in self.options.items() if value != usual[name]}

    @cached_property
    def fingerprint(self) -> str:
        """Of the rules alone: texts, examples and layout do not count."""
        return fingerprint(self.spec.root)

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        return self.fingerprint, self.players, repr(self.options), self.program.entrances is None

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Game) and self._identity == other._identity)

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[object, ...]:
        return load, (self.name, self.players, self.variants, dict(self.options))

    def __repr__(self) -> str:
        return f"<Game {self.title}, {counted(self.players, 'player')}>"


def _node(name: str, value: object, inside: bool = False) -> nodes.Node:
    """An option's value as the spec would have it."""
    place = Place(f"option {name}", 1, 1)
    if isinstance(value, nodes.Scalar | nodes.Sequence | nodes.Mapping):
        return value
    if isinstance(value, list | tuple | range) and not inside:
        return nodes.Sequence(tuple(_node(name, item, inside=True) for item in value), place)
    return nodes.Scalar(str(value).lower() if isinstance(value, bool) else str(value), place)
