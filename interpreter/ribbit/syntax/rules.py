"""A spec's rules, with every sentence parsed. Components are read later, since they need the options."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ribbit.errors import Diagnostic, Place
from ribbit.source.nodes import Mapping, Scalar
from ribbit.syntax.tree import Tree


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    path: str  # as a variant would name it
    place: Place
    text: str
    ruling: str


@dataclass(frozen=True, eq=False)
class Sentence(Rule):
    """A definition, a named list of steps, an invariant, a goal or a key of an order."""

    tree: Tree
    parameters: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Condition(Rule):
    tree: Tree
    refusal: Tree  # a message, if it has one
    soft: bool = False  # `if possible`


@dataclass(frozen=True, eq=False)
class Choosing:
    name: str
    optional: bool
    tree: Tree  # `name in things`; for a set, all of it
    if_any: bool = False
    several: bool = False


@dataclass(frozen=True, eq=False)
class Action(Rule):
    choices: tuple[Choosing, ...]
    conditions: tuple[Condition, ...]
    do: tuple[Sentence, ...]
    secret: bool
    wholly_secret: bool = False  # its name too

    @property
    def form(self) -> str:
        """How its moves are written, such as `bid CARD [BONUS]`."""
        words = ((each.name.upper() + "..." * each.several, each.optional) for each in self.choices)
        return " ".join([self.name, *(f"[{word}]" if optional else word for word, optional in words)])


@dataclass(frozen=True, eq=False)
class FlowRepeat:
    place: Place
    flow: Flow
    until: Tree
    times: Tree


Flow = tuple[Scalar | FlowRepeat, ...]


@dataclass(frozen=True, eq=False)
class Phase(Rule):
    by: Tree
    together: Tree
    first: Tree
    order: tuple[Sentence, ...]
    when: Tree
    do: tuple[Sentence, ...]
    actions: tuple[Scalar, ...]
    while_: Tree
    phases: Flow
    then: tuple[Sentence, ...]
    next: Tree
    until: Tree


@dataclass(frozen=True, eq=False)
class Ending(Rule):
    when: Tree
    winner: Tree
    beats: tuple[Scalar, ...]


@dataclass(frozen=True, eq=False)
class Example(Rule):
    players: Tree
    options: Mapping | None
    at: Scalar | None
    player: Tree
    given: Tree
    moves: tuple[Scalar, ...]
    legal: tuple[Scalar, ...]
    illegal: tuple[tuple[Scalar, str], ...]  # each with the condition that must refuse it, or ""
    then: tuple[Tree, ...]
    ending: Scalar | None
    winners: tuple[Scalar, ...] | None


TAKES = ("final", "first", "last", "largest", "smallest", "times", "ever")  # what a measure makes of a game


@dataclass(frozen=True, eq=False)
class Measure(Rule):
    take: str  # one of TAKES
    value: Tree
    when: Tree
    at: Scalar | None


@dataclass(frozen=True, eq=False)
class Rules:
    root: Mapping
    players: Tree
    define: dict[str, Sentence]
    steps: dict[str, Sentence]
    actions: dict[str, Action]
    phases: dict[str, Phase]
    flow: Flow
    endings: dict[str, Ending]
    score: Tree
    progress: Tree
    invariants: dict[str, Sentence]
    secrets: dict[
        str, Sentence
    ]  # the invariants that ask what `is hidden from` players; not among the others
    goals: dict[str, Sentence]
    measures: dict[str, Measure]
    examples: dict[str, Example]
    trees: tuple[Tree, ...]  # every sentence above
    problems: tuple[Diagnostic, ...]  # a sentence that has one is a tree of the kind `broken`

    def walk(self) -> Iterator[Tree]:
        """Every part of every sentence."""
        return (part for tree in self.trees for part in tree.walk())
