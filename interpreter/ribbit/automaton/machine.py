"""The automaton: what both back ends run.

A state is one value per slot. Slot 0 names the point where play rests. To move on, a back end lists the
point's offers, takes one choice from each seat that is asked (or one from chance, as seat 0) and runs
blocks from the point's `resume` until a Pause. Seats count from 0 here.

A transition that fails leads to the fault state of its site: `initial`, with `len(points) + site` in
slot 0. If listing fails instead, the state is kept, has no moves and is a fault of that site; so is a
state that has more than limits.MOVES moves for one seat, at its point's `site`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from ribbit.automaton.expr import Expr, Var
from ribbit.automaton.statements import Statement
from ribbit.errors import Place

Slots = tuple[int, ...]  # a state; sets are bit masks
Choice = tuple[int, ...]  # a verb, then its arguments

POINT = 0  # the slot that holds the point
WINNERS = 1  # the slot that holds the set of winning seats


@dataclass(frozen=True, slots=True)
class Slot:
    low: int  # for a set, 0
    high: int  # for a set, the greatest member that it can have; numbers fit 32 bits
    is_set: bool = False
    kind: str = "number"
    # A scratch slot is back at its initial value in every state, so a packed state can leave it out.
    scratch: bool = False
    name: str = ""  # as a question would say it, such as "player(1).hand"; a temporary has none
    owner: int = -1  # the seat whose it is


@dataclass(frozen=True, slots=True)
class Site:
    """A place in the spec where a rule can fire (Mark) or break down (Fail, Tick).

    Kinds that fire: phase, action, branch, condition (it refused a move), ending.
    Kinds that break down: range, empty, full, nothing, not-unique, winner, clash, endless, too-many, stuck;
    and too-large, which is no fault of the rules but one of Ribbit's limits.
    """

    kind: str
    rule: str  # as a variant would name it, such as "actions.bid.require.afford"
    place: Place
    message: str = ""  # for a fault; each {} takes one of Fail's values
    value_types: tuple[str, ...] = ()


class Rest(Enum):
    """Why play rests at a point."""

    CHOICE = "choice"  # a dead end if some seat that is asked has no offer
    CHANCE = "chance"  # always has an offer
    OVER = "over"
    STUCK = "stuck"  # a dead end: the flow ran out, or every player is out, and no ending holds


@dataclass(eq=False, slots=True)
class Point:
    rest: Rest
    site: int
    phase: int = -1
    ending: int = -1  # when OVER
    seats: Expr | None = None  # the set of seats that choose, never empty, when CHOICE
    verbs: tuple[int, ...] = ()  # what can be offered here
    # Lists moves with Offer, for the seat in `seat`. It writes no slot, and no two offers are equal.
    offers: list[Statement] = field(default_factory=list)
    seat: Var | None = None
    resume: int = -1


@dataclass(frozen=True, slots=True)
class Verb:
    """The first word of a move: an action, or something that chance does."""

    name: str
    kinds: tuple[str, ...]  # of its arguments: player, card, space, word or number
    chance: bool = False
    secret: bool = False  # other seats are not told its arguments
    nameless: bool = False  # nor even its name


@dataclass(eq=False, slots=True)
class Routine:
    """Code that ends in Return or Fail. It writes no slot, unless it sets up an example."""

    body: list[Statement]
    seat: Var | None = None  # its one parameter, if it has one
    is_set: bool = False


@dataclass(eq=False, slots=True)
class Automaton:
    players: int
    slots: list[Slot]
    initial: Slots  # before block 0 has run; the first state is where that block pauses
    blocks: list[list[Statement]]  # every way through one ends in Goto, Pause or Fail
    points: list[Point]
    verbs: list[Verb]
    sites: list[Site]  # blocks and points use only the first ones
    phases: list[str]
    endings: list[str]
    phase_sites: list[int]  # the site that is marked on each visit to a phase
    score: Routine | None = None  # of a seat, once the game is over
    progress: Routine | None = None  # of a seat; higher is nearer to winning
    routines: dict[str, Routine] = field(default_factory=dict)  # all others, such as "invariants.fair"
    # Flags that the language makes true in every state, as that piles share no card. Proofs assume them.
    guarantees: list[Expr] = field(default_factory=list)
