"""Typed steps. A Local that a step names is known to the steps after it in the same Block."""

from __future__ import annotations

from ribbit.typed.components import Die, Track
from ribbit.typed.expressions import (
    AttributeOf,
    Expression,
    Extent,
    Local,
    Message,
    Node,
    Rolled,
    ValueOf,
    node,
)


@node
class Step(Node):
    at: Extent


@node
class Block(Step):
    steps: tuple[Step, ...]


@node
class Group(Node):
    """Steps that are a rule of their own: an action's or a phase's, or those named under `steps`."""

    path: str
    parameters: tuple[Local, ...]
    body: Block


@node
class Do(Step):
    group: Group
    arguments: tuple[Expression, ...]  # of any shape


@node
class Let(Step):
    local: Local
    value: Expression


@node
class Change(Step):
    """A new value for the name of a `let`: ONE number or flag, a MAYBE (or ONE for it), or a SET."""

    local: Local
    value: Expression


@node
class If(Step):
    test: Expression
    then: Block
    otherwise: Block | If | None


@node
class For(Step):
    local: Local
    things: Expression
    keys: tuple[Expression, ...]  # numbers
    body: Block


@node
class While(Step):
    test: Expression
    body: Block


@node
class Repeat(Step):
    times: Expression
    body: Block


@node
class Set(Step):
    """`add` and `subtract` are written out as this."""

    target: ValueOf | AttributeOf | Rolled
    value: Expression  # ONE, or a MAYBE for a target that can be nothing


@node
class Roll(Step):
    die: Die


@node
class Pick(Step):
    local: Local
    things: Expression


@node
class MoveCards(Step):
    """With a source, NAMES move one card each, and other things move those that are there."""

    cards: Expression  # things; or NAMES, only with a source
    source: Expression | None  # a ZONE or things
    to: Expression | None  # a ZONE or a TRACK; None takes them out of the game
    face_up: bool
    # In an ordered zone they keep their order, the last uppermost, and go on top of the rest or under it.
    under: bool = False


@node
class Deal(Step):
    """From an ordered zone, each card is the top one, and is drawn by chance only if it is unsettled."""

    count: Expression
    up_to: bool
    source: Expression  # a ZONE or things
    to: Expression  # a ZONE or a TRACK
    face_up: bool


@node
class Shuffle(Step):
    """No chance falls: all the zone's cards become unsettled."""

    zone: Expression  # a ZONE


@node
class Settle(Step):
    """Chance `deal`s a card to each unsettled place among these, the outermost first. Nobody sees them."""

    zone: Expression  # a ZONE
    count: Expression
    top: bool


@node
class Reveal(Step):
    cards: Expression  # a SET
    audience: Expression | None  # a SET; None for everyone


@node
class MovePieces(Step):
    pieces: Expression
    source: Expression | None  # with one, a single piece moves
    to: Expression | None  # None takes them off the track


@node
class PlacePieces(Step):
    pieces: Expression
    space: Expression


@node
class PlaceBeside(Step):
    pieces: Expression
    other: Expression
    ahead: bool


@node
class Advance(Step):
    pieces: Expression
    steps: Expression
    only_free: bool


@node
class SwapPieces(Step):
    """Each names one piece, as for `Advance`, on one track. They exchange their spaces, and their laps."""

    one: Expression
    other: Expression


@node
class ChangeSpaces(Step):
    """Removes spaces from a track, or adds them back. Numbers and distances stay as they were.

    A removed space is not among the track's, nor `free`, and nothing can stand on it. `track(n)` is nothing
    for it. `next`, `advance` and `ahead of` pass over it. To remove a space that has pieces is the fault
    `full`; a space of another track, `range`. One that is already as it should be is left so.
    """

    track: Track
    spaces: Expression  # a SET
    present: bool


@node
class Afterwards(Expression):
    """The value once these steps were done; then all is as it was. They never pause, tell or finish."""

    do: tuple[Group, ...]  # these see the same names
    value: Expression  # a flag


@node
class Ask(Step):
    player: Expression
    actions: tuple[str, ...]
    answer: Local


@node
class Eliminate(Step):
    players: Expression  # a SET


@node
class Say(Step):
    message: Message


class GoAgain(Step):
    pass


class CheckEndings(Step):
    pass


@node
class Finish(Step):
    ending: str
