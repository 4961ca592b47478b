"""A game, compiled for one number of players and one set of options."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from ribbit.automaton.machine import Routine, Slots
from ribbit.compiler.passes import PASSES
from ribbit.compiler.program import compile_rules
from ribbit.engines.evaluator import Happening
from ribbit.engines.interface import Engine
from ribbit.errors import Place, SpecError, nearest, spec_error
from ribbit.game import arguments
from ribbit.game.compiled import CompiledRules
from ribbit.game.graph import Graph
from ribbit.game.observe import Trail
from ribbit.game.state import State
from ribbit.phrases import counted
from ribbit.resolver import questions
from ribbit.resolver.rules import default_settings, resolve
from ribbit.source import nodes
from ribbit.source.blame import blamed
from ribbit.source.spec import Spec, read_spec, spec_from
from ribbit.source.writer import fingerprint
from ribbit.syntax.fields import text
from ribbit.syntax.reading import read_in_part
from ribbit.syntax.rules import Rules
from ribbit.typed.components import Setting
from ribbit.typed.expressions import Expression
from ribbit.typed.rules import Ruleset
from ribbit.typed.steps import Block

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
    return Game(spec, resolved(spec, players, options or {}))


def load_text(text: str, players: int | None = None, options: Mapping[str, object] | None = None) -> Game:
    """A spec that is in no file."""
    arguments.require("text", text, str)
    arguments.require("options", options, Mapping, optional=True)
    spec = spec_from(text)
    return Game(spec, resolved(spec, players, options or {}))


def resolved(
    spec: Spec, players: int | None, options: Mapping[str, object], rules: Rules | None = None
) -> Ruleset:
    """Typed rules that can be played, or else all the spec's errors. `rules` saves parsing it again."""
    players = arguments.integer("players", players, "bad-players")
    settings = {str(name): _node(name, value) for name, value in options.items()}
    ruleset = resolve(rules or read_in_part(spec.root), players, settings)
    if ruleset.problems:
        raise SpecError(*blamed(spec.changes, ruleset.problems, options))
    return ruleset


class Game(CompiledRules):
    """Never changes once it is made, so threads can share it. All that it keeps besides are caches."""

    def __init__(
        self,
        spec: Spec,
        ruleset: Ruleset,
        asked: Sequence[Expression] = (),
        passes: Iterable[str] = PASSES,
        setups: Sequence[Block] | None = None,
    ) -> None:
        """With `setups`, the `given` of some examples, play can begin at any phase."""
        self.spec, self.asked, passes = spec, tuple(asked), frozenset(passes)
        try:
            super().__init__(ruleset, passes, compile_rules(ruleset, self.asked, passes, setups))
        except SpecError as error:
            raise SpecError(*blamed(spec.changes, error.diagnostics, ())) from None
        self.name = str(spec.game)  # a bundled name, or a path
        self.title: str = text(spec.root, "game")
        self.variants = tuple(map(str, spec.variants))
        self.player_counts: range = ruleset.player_counts
        routines = self.automaton.routines
        self.goals = MappingProxyType({name: routines[each.path] for name, each in ruleset.goals.items()})
        self.questions: tuple[Routine, ...] = tuple(routines[f"questions.{at}"] for at in range(len(asked)))
        self.progress = self.automaton.progress
        self._engines: dict[str | None, Engine] = {}

    @property
    def options(self) -> Mapping[str, Setting]:
        """Read-only, and its lists are copies: the rules were compiled with these values."""
        return MappingProxyType({name: copy(value) for name, value in self.ruleset.options.items()})

    def asking(self, sentences: Iterable[str | Expression]) -> Game:
        """The same game with these as its `questions`, and with states that hold all that they read."""
        asked = [
            questions.routine(self.ruleset, self.parse(each, "question")) if isinstance(each, str) else each
            for each in sentences
        ]
        return Game(self.spec, self.ruleset, asked, self.passes)

    def with_passes(self, names: Iterable[str]) -> Game:
        """The same game, compiled with only these of the compiler's passes."""
        names = list(names)
        for name in names:
            if name not in PASSES:
                fix = nearest(name, PASSES, f"They are: {', '.join(PASSES)}.")
                raise spec_error("bad-argument", f"No pass is called `{name}`.", None, fix)
        return Game(self.spec, self.ruleset, self.asked, names)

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

        return nx.DiGraph(sorted(use for use in self.ruleset.uses if use[0]))

    def start(self, events: list[Happening] | None = None) -> State:
        slots = self.first_slots(events)
        return State(self, slots, Trail(None, (), slots) if self.keeps_trails else None)

    def state_of(self, slots: Slots, trail: Trail | None = None) -> State:
        """Without a trail, its seats remember nothing of how play got there."""
        return State(self, slots, trail)

    def with_settings(self, players: int | None = None, options: Mapping[str, object] | None = None) -> Game:
        """The same rules, for another number of players or with some options changed."""
        arguments.require("options", options, Mapping, optional=True)
        players, options = self.players if players is None else players, {**self.options, **(options or {})}
        return Game(self.spec, resolved(self.spec, players, options, self.rules), (), self.passes)

    def engine(self, name: str | None = None) -> Engine:
        from ribbit.engines.choose import choose_engine

        if name not in self._engines:
            self._engines[name] = choose_engine(self.automaton, name)
        return self._engines[name]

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
        compiled = self.program.entrances is None, self.passes, *(each.at.quote for each in self.asked)
        return self.fingerprint, self.players, repr(self.options), compiled

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Game) and self._identity == other._identity)

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[object, ...]:
        settings = self.spec.game, self.players, self.spec.variants, dict(self.options)
        if self.spec.text is None and not self.asked and self.passes == PASSES.keys():
            return load, settings
        return _made_again, (*settings, self.spec.text, [each.at.quote for each in self.asked], self.passes)

    def __repr__(self) -> str:
        return f"<Game {self.title}, {counted(self.players, 'player')}>"


def _made_again(
    name: str,
    players: int,
    variants: Sequence[str],
    options: Mapping[str, object],
    text: str | None,
    asked: Sequence[str],
    passes: Iterable[str],
) -> Game:
    game = load(name, players, variants, options) if text is None else load_text(text, players, options)
    return game.asking(asked).with_passes(passes)


def _node(name: str, value: object, inside: bool = False) -> nodes.Node:
    """An option's value as the spec would have it."""
    place = Place(f"option {name}", 1, 1)
    if isinstance(value, nodes.Scalar | nodes.Sequence | nodes.Mapping):
        return value
    if isinstance(value, list | tuple | range) and not inside:
        return nodes.Sequence(tuple(_node(name, item, inside=True) for item in value), place)
    return nodes.Scalar(str(value).lower() if isinstance(value, bool) else str(value), place)
