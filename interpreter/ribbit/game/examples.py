"""A spec's examples: a position, moves, and what must follow. Runs them, and writes a record as one."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce

import yaml

from ribbit import limits
from ribbit.automaton.machine import Routine
from ribbit.compiler.passes import FORGETFUL
from ribbit.engines.evaluator import Failure
from ribbit.errors import (
    Diagnostic,
    InvalidMove,
    MoveError,
    Place,
    RibbitError,
    RuleFault,
    nearest,
    spec_error,
)
from ribbit.game.game import Game, resolved
from ribbit.game.reasons import Inspector
from ribbit.game.record import Record
from ribbit.game.refusals import refuse
from ribbit.game.state import State
from ribbit.phrases import in_a_row
from ribbit.resolver import questions
from ribbit.seats import index_of
from ribbit.source import nodes
from ribbit.source.nodes import Scalar
from ribbit.source.reader import read_text
from ribbit.syntax.fields import scalars
from ribbit.syntax.reading import read_rules
from ribbit.syntax.rules import Example
from ribbit.typed.steps import Block

_WIDTH = 90


@dataclass(frozen=True)
class ExampleResult:
    name: str
    players: int
    problems: tuple[Diagnostic, ...] = ()
    skipped: bool = False  # it is for a number of players that these rules do not allow


def run_examples(game: Game) -> list[ExampleResult]:
    """Each runs for the game's number of players if it allows that, and with the spec's own defaults."""
    results: dict[Example, ExampleResult] = {}
    alike: dict[tuple[object, ...], list[Example]] = {}  # by players and options
    for example in game.rules.examples.values():
        with _reporting(results, example, game.players):
            wanted = [game.players]
            if example.players:
                counts = questions.numbers(game.ruleset, example.players, 1, limits.PLAYERS)
                wanted = [n for n in counts if n in game.player_counts]
            if not wanted:
                results[example] = ExampleResult(example.name, game.players, skipped=True)
                continue
            options = example.options.entries if example.options else {}
            settings = ((name, *(item.text for item in scalars(node))) for name, node in options.items())
            alike.setdefault((game.players if game.players in wanted else wanted[0], *settings), []).append(
                example
            )
    for (players, *_), examples in alike.items():
        assert isinstance(players, int)
        _run_alike(game, players, examples, results)
    return [_with_advice(game, example, results[example]) for example in game.rules.examples.values()]


@contextmanager
def _reporting(results: dict[Example, ExampleResult], example: Example, players: int) -> Iterator[None]:
    try:
        yield
    except RibbitError as error:
        problems = tuple(replace(found, place=found.place or example.place) for found in error.diagnostics)
        results[example] = ExampleResult(example.name, players, problems)


def _run_alike(
    game: Game, players: int, examples: list[Example], results: dict[Example, ExampleResult]
) -> None:
    """The rules are compiled once for them all, and so that a state forgets nothing."""
    ruleset, stage, given = None, None, dict[Example, Block]()
    for example in examples:
        with _reporting(results, example, players):
            options = example.options.entries if example.options else {}
            ruleset = ruleset or resolved(game.spec, players, options, game.rules)
            if example.given:
                given[example] = questions.set_up(ruleset, example.given)
    for example in examples:
        if ruleset and example not in results:
            with _reporting(results, example, players):
                stage = stage or Game(game.spec, ruleset, (), game.passes - FORGETFUL, [*given.values()])
                setup = (
                    stage.automaton.routines[f"setups.{[*given].index(example)}"]
                    if example in given
                    else None
                )
                results[example] = ExampleResult(
                    example.name, players, tuple(_Run(stage, example, setup).problems())
                )


def _with_advice(game: Game, example: Example, result: ExampleResult) -> ExampleResult:
    if all(change.place.file == example.place.file for change in game.spec.changes):
        return result
    retire = f"If a variant means to change this, add `{example.name}` to its `retire` list."
    return replace(result, problems=tuple(replace(each, fix=each.fix or retire) for each in result.problems))


def set_up(game: Game, given: Mapping[str, str]) -> State:
    """The position of an example that has only these keys: `given`, `at` and `player`."""
    keys = (
        f"    {key}: |-\n{textwrap.indent(textwrap.dedent(text).strip(), ' ' * 6)}\n"
        for key, text in given.items()
    )
    section = read_text("".join(["examples:\n  set-up:\n", *keys]), "set-up")
    assert isinstance(section, nodes.Mapping)
    example = read_rules(game.spec.root.having(*section.pairs()[0])).examples["set-up"]
    steps = [questions.set_up(game.ruleset, example.given)] if example.given else []
    stage = Game(game.spec, game.ruleset, (), game.passes - FORGETFUL, steps)
    return _Run(stage, example, stage.automaton.routines.get("setups.0")).position()


def _failed(message: str, place: Place, *causes: Diagnostic) -> Diagnostic:
    """A cause may lie in a rule, far from the example."""
    related = tuple(("the rule is here", cause.place) for cause in causes if cause.place)
    return Diagnostic(
        "example", " ".join([message, *(cause.message for cause in causes)]), place, "", related
    )


class _Run:
    def __init__(self, game: Game, example: Example, setup: Routine | None) -> None:
        self.game, self.example, self.setup = game, example, setup
        seats = questions.numbers(game.ruleset, example.player, 1, game.players) if example.player else [1]
        if len(seats) > 1:
            raise spec_error(
                "wrong-type", "An example has one `player`.", example.player.place, "Name one seat."
            )
        self.seat = seats[0]

    def problems(self) -> Iterator[Diagnostic]:
        example, place = self.example, self.example.place
        try:
            state = self.position()
            for move in example.moves:
                place = move.place
                state = state.apply(move.text)
            place = example.place
            for problem in self.expectations(state):
                yield replace(problem, message=problem.message + self.new_choice(state))
        except (MoveError, RuleFault) as error:
            failed = _failed(f"The example `{example.name}` cannot be played.", place, *error.diagnostics)
            cause = error.diagnostics[0]
            if isinstance(error, RuleFault):
                yield replace(failed, fix=cause.fix)
            else:
                yield replace(failed, message=f"{failed.message} {cause.fix}".strip())

    def position(self) -> State:
        game, example, entrances = self.game, self.example, self.game.program.entrances
        assert entrances
        block, slots = 0, game.automaton.initial
        if example.at:
            name = example.at.text
            if name not in entrances.to_phase:
                fix = nearest(name, entrances.to_phase, "Name a phase of the flow.")
                raise spec_error("unknown-name", f"The flow has no phase `{name}`.", example.at.place, fix)
            block = (
                entrances.to_turn[name]
                if example.player and name in entrances.to_turn
                else entrances.to_phase[name]
            )
        try:
            if self.setup:
                slots = game.evaluator.set_up(self.setup, slots, index_of(self.seat))
            return game.state_of(game.evaluator.run_from(block, slots, {0: (0, index_of(self.seat))}))
        except Failure as failure:
            raise RuleFault(game.fault(failure)) from None

    def expectations(self, state: State) -> Iterator[Diagnostic]:
        example, outcome = self.example, state.outcome
        prefix = f"In the example `{example.name}`,"
        for move in example.legal:
            if error := self.refusal(state, move):
                yield _failed(f"{prefix} `{move.text}` should be legal.", move.place, *error.diagnostics)
        for move, cause in example.illegal:
            error = self.refusal(state, move)
            if error is None:
                yield _failed(f"{prefix} `{move.text}` should be illegal, but it is allowed.", move.place)
            elif isinstance(error, InvalidMove):
                yield _failed(f"{prefix} `{move.text}` is no move at all.", move.place, *error.diagnostics)
            elif cause and (not state.to_move or refuse(state, self.mover(state), move.text).cause != cause):
                yield _failed(
                    f"{prefix} `{cause}` should refuse `{move.text}`.", move.place, *error.diagnostics
                )
        inspector = Inspector(state, self.seat)
        for tree in example.then:
            condition = questions.condition(self.game.ruleset, tree, me=True)
            if not inspector.value(condition):
                yield _failed(f"{prefix} {inspector.why_not(condition)}.", tree.place)
        result = f"it ends in `{outcome.ending}`, won by {list(outcome.winners)}" if outcome else "it goes on"
        if example.ending and (not outcome or outcome.ending != example.ending.text):
            yield _failed(
                f"{prefix} the game should end in `{example.ending.text}`, but {result}.",
                example.ending.place,
            )
        if example.winners is not None:
            wanted = sorted(winner.text for winner in example.winners)
            if not outcome or sorted(map(str, outcome.winners)) != wanted:
                yield _failed(
                    f"{prefix} the winners should be [{', '.join(wanted)}], but {result}.", example.place
                )

    def new_choice(self, state: State) -> str:
        """An example can fail only because it stops at a choice that a variant has added."""
        verbs = state.point.verbs if state.to_move and state.point else ()
        actions = [self.game.rules.actions[self.game.automaton.verbs[verb].name] for verb in verbs]
        added = {change.place.file for change in self.game.spec.changes} - {self.example.place.file}
        if not actions or any(action.place.file not in added for action in actions):
            return ""
        return f" Play waits for a new choice: {in_a_row((f'`{each.name}`' for each in actions), 'or')}."

    def mover(self, state: State) -> int:
        return self.seat if self.seat in state.to_move else state.to_move[0]

    def refusal(self, state: State, move: Scalar) -> MoveError | None:
        try:
            state.find(self.mover(state), move.text) if state.to_move else state.read(move.text)
        except MoveError as error:
            return error
        return None


def as_example(
    record: Record, name: str = "found", then: Sequence[str] = (), given: Mapping[str, str] | None = None
) -> str:
    """An `examples:` section with these moves, how the game ends if it does, and the conditions in `then`.

    `given` has the keys that set up the position from which the moves were made.
    """
    game = record.game
    lines = [f"players: {game.players}"]
    # An example runs with the spec's own defaults, so it must name every option that differs.
    if changed := game.changed_options:
        lines.append(f"options: {_flow(changed)}")
    lines += (f"{key}: {json.dumps(text, ensure_ascii=False)}" for key, text in (given or {}).items())
    lines += _in_rows(record.moves)
    try:
        outcome = (
            reduce(State.apply, record.moves, set_up(game, given)) if given else record.replay()
        ).outcome
    except RuleFault:  # then the example fails until the rules are mended
        outcome = None
    if outcome:
        lines += [f"ending: {_item(outcome.ending)}", f"winners: {list(outcome.winners)}"]
    if then:
        lines += ["then:", *(f"  - {_item(condition)}" for condition in then)]
    return "\n".join(["examples:", f"  {_item(name)}:", *(f"    {line}" for line in lines), ""])


def _flow(value: object) -> str:
    return yaml.safe_dump(
        value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30
    ).strip()


def _item(text: str) -> str:
    return _flow([text])[1:-1]


def _in_rows(moves: Sequence[str]) -> list[str]:
    """A move is never split over two lines."""
    rows = ["moves: ["]
    for index, move in enumerate(map(_item, moves)):
        if index:
            rows[-1] += ","
            rows += [" "] if len(rows[-1]) + len(move) > _WIDTH else []
        rows[-1] += f" {move}" if index else move
    return [*rows[:-1], f"{rows[-1]}]"]
