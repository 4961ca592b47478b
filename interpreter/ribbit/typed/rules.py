"""A whole typed spec: actions, phases, endings, and the spec's own tests."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ribbit.errors import Diagnostic, Place
from ribbit.syntax.rules import Rules
from ribbit.typed.components import Components, Setting, Thing
from ribbit.typed.expressions import Expression, Local, Message, Node, node
from ribbit.typed.steps import Group


@node
class Rule(Node):
    name: str
    path: str  # as a variant would name it
    place: Place


@node
class Choice(Node):
    local: Local  # a MAYBE if the choice is optional
    things: Expression
    optional: bool
    needs: frozenset[Local]  # an optional choice is left out whenever one of these is
    # A set is chosen as a run of choices that share this name, each later in sorted order than the last.
    set: str = ""


@node
class Condition(Rule):
    test: Expression
    refusal: Message | None
    after: int  # it is tested once so many choices are made
    needs: frozenset[Local]  # it is skipped when one of these choices is left out
    # `if possible`. These come last, each after all choices. Each in turn keeps the moves that meet it, or
    # that skip it, unless none does. So `can` never looks at them.
    soft: bool = False


@node
class Action(Rule):
    thing: Thing
    choices: tuple[Choice, ...]
    conditions: tuple[Condition, ...]
    do: tuple[Group, ...]  # these see the choices
    secret: bool


@node
class Sentence(Rule):
    """An invariant, a goal, or a key of an order."""

    value: Expression


@node
class Measure(Rule):
    """A figure of the designer's own. It is no part of play."""

    take: str  # one of syntax.rules.TAKES
    value: Expression  # ONE number or flag, or a MAYBE of another kind
    when: Expression | None
    at: str  # a phase, or ""
    text: str


@node
class Phase(Rule):
    thing: Thing
    when: Expression | None
    by: Expression | None  # a SET
    together: Expression | None  # a SET
    first: Expression | None  # a MAYBE
    order: tuple[Sentence, ...]  # numbers, of `me`
    do: tuple[Group, ...]
    actions: tuple[str, ...]
    while_: Expression | None
    phases: Flow
    then: tuple[Group, ...]
    # A MAYBE, of `me`. With it, `by` and `first` give only the first turn. After each turn the endings are
    # judged, and this names who is next, or ends the turns. One who is out, or was not in `by`, passes the
    # turn on round the table; if nobody is left, the turns end. Each turn counts as an automatic step.
    next: Expression | None = None


@node
class Rounds(Node):
    """`repeat` in a flow."""

    place: Place
    flow: Flow
    times: Expression | None
    until: Expression | None


Flow = tuple[Phase | Rounds, ...]


@node
class Ending(Rule):
    thing: Thing
    when: Expression | None
    winners: Expression | None  # a SET
    beats: frozenset[str]  # with all that those beat in turn


@node
class Declared(Node):
    """A name that any sentence may use."""

    section: str  # such as zones or define
    place: Place
    value: Expression | None  # None if it depends on who asks, or on what it is given


@node
class Ruleset(Node):
    written: Rules  # for titles, texts and examples
    player_counts: range
    options: Mapping[str, Setting]
    components: Components
    names: Mapping[str, Declared]
    labels: Mapping[str, Expression]  # the names of words, cards and spaces, which give way to `names`
    actions: Mapping[str, Action]
    flow: Flow
    flow_place: Place
    phases: Mapping[str, Phase]  # all of them, whether or not the flow has them
    endings: Mapping[str, Ending]
    score: Expression | None  # of `me`
    progress: Expression | None
    invariants: Mapping[str, Sentence]
    goals: Mapping[str, Sentence]
    measures: Mapping[str, Measure]
    uses: frozenset[tuple[str, str]]  # one rule's path, and that of a thing that it names
    notes: tuple[tuple[str, Diagnostic], ...]  # on names that may mislead, each with its rule's path
    problems: tuple[Diagnostic, ...]  # if there are any, the rest is partial and cannot be played
    secrets: Mapping[str, Sentence]  # invariants with a HiddenFrom; each must hold with any seat as `me`
    discloses: Mapping[str, frozenset[str]]  # by a rule's path: the secrets that it means to tell of

    def parts(self) -> Iterator[Node]:
        """What play and the spec's own tests can come to."""
        yield from super().parts()
        for rules in (self.actions, self.endings, self.invariants, self.goals):
            yield from rules.values()
