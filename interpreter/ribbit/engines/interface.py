"""What an engine does: search an automaton's graph, and play many games.

Get one from `choose.choose_engine`. Every engine gives the same answers, down to the number of each state
and the moves of each game, with any number of threads. Only where a search is stopped by time, memory or
Ctrl-C does the place where it stops vary. Seats count from 0, and sets are bit masks.

A *step* is one transition: a joint move of all the seats that are asked, or an outcome of chance.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from fractions import Fraction
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from ribbit.automaton.machine import Automaton, Choice, Routine, Slots

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Step = tuple[Choice, ...]  # one choice for each seat that is asked, in seat order; one for chance
Where = TypeVar("Where")


class Stop(Enum):
    """Why a job ended. On INTERRUPTED the engine has caught Ctrl-C, and the caller should wind up."""

    COMPLETE = "complete"
    FOUND = "found"  # a Watch with `stop`
    STATES = "max-states"
    DEPTH = "max-depth"
    WIDTH = "joint-moves"  # the next state has more than limits.JOINT_MOVES transitions
    MEMORY = "max-memory"
    TIME = "timeout"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True, slots=True)
class Budget:
    """A search ends before the first state whose successors would pass one of these."""

    max_states: int | None = None  # the start states are always stored
    max_memory: int | None = None  # bytes; by default, most of what the machine has free
    timeout: float | None = None  # seconds, not counting compiling
    max_depth: int | None = None  # steps from a start state


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a job has come. Reported about ten times a second, on the calling thread."""

    seconds: float
    transitions: int
    states: int = 0
    expanded: int = 0
    depth: int = 0
    memory: int = 0
    games: int = 0


OnProgress = Callable[[Progress], None]


@dataclass(frozen=True, slots=True)
class Watch:
    """Look out for a state where a Routine is true (or false, if not `wanted`). Fault states are skipped."""

    routine: Routine
    wanted: bool = True  # False for an invariant
    stop: bool = False  # end the job as soon as this is found
    seat: int = 0  # the Routine's parameter, if it has one
    points: frozenset[int] | None = None  # look only at states that rest at these points


@dataclass(frozen=True, slots=True)
class Watched(Generic[Where]):
    """What a Watch saw. It stops looking, in a search or in one game, once it has found its state."""

    found: Where | None = None
    failed: Where | None = None  # where the Routine itself broke down
    site: int = -1  # of that failure


@dataclass(frozen=True, slots=True)
class StatePath:
    """A way from a start state to `end`."""

    origin: int  # which of the given start states it leaves; 0 by default
    steps: tuple[Step, ...]
    end: Slots


class Edges(NamedTuple):
    """Transitions in CSR form: those of state i are `targets[offsets[i]:offsets[i + 1]]`.

    A seat's moves are in Offer order. Joint moves are in `itertools.product` order over the seats that are
    asked, so the last seat varies fastest. Two transitions with the same target stay two entries. A state
    that is over, a dead end, a fault or not expanded has none.
    """

    offsets: NDArray[np.int64]  # states + 1
    targets: NDArray[np.int32]


class SearchedGraph(Protocol):
    """The result of a search.

    Its long surveys heed `jobs.halting_when`.

    States are numbered in breadth-first order, start states first (equal ones once), so a lower number is
    never deeper. Every mapping gives the first, and so the shallowest, state of its kind.
    """

    automaton: Automaton
    engine: str  # "python" or "native"
    stop: Stop
    states: int
    transitions: int
    expanded: int  # states below this number have had all their transitions followed; the rest have none
    seconds: float  # without compiling
    memory: int  # bytes that hold the states and edges; an estimate on the Python engine
    start_marks: Counter[int]  # by site, on the way to the first state; empty if `starts` was given
    watched: list[Watched[int]]  # for each Watch, over all stored states

    @property
    def complete(self) -> bool:
        """Whether every reachable state is stored and expanded."""

    @property
    def endings(self) -> Mapping[int, int]:
        """Ending -> state."""

    @property
    def dead_ends(self) -> Mapping[int, int]:
        """Point -> state: a STUCK point, or an expanded state where a seat that is asked has no move."""

    @property
    def faults(self) -> Mapping[int, int]:
        """Site -> state: the site's fault state, or an expanded state whose moves cannot be listed."""

    @property
    def marked(self) -> frozenset[int]:
        """The sites marked on the way to the first state, in listing moves or in any transition."""

    @property
    def edges(self) -> Edges:
        """Only if the search was asked to keep them."""

    def state(self, index: int) -> Slots: ...

    def index(self, state: Slots) -> int | None:
        """The number of a state, if it is stored."""

    def depth(self, index: int) -> int: ...

    def trail(self, index: int) -> StatePath:
        """A shortest way to a state."""

    def column(self, slot: int) -> NDArray[np.int64]:
        """One slot of every state. A set must have no member above 62.

        `column(POINT)` gives the points (`len(points) + site` in a fault state), `column(WINNERS)` winners.
        """

    def evaluate(
        self, routine: Routine, seat: int = 0, states: NDArray[np.integer] | None = None
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """A Routine's value in these states (default: all), and the site where it failed, or -1.

        The value is 0 where it failed. A set must have no member above 62.
        """

    def move_counts(self) -> NDArray[np.int32]:
        """Shape (states, players): each seat's number of moves, with chance as seat 0.

        It is 0 for a seat that is not asked, and for all seats in a state without transitions.
        """

    def random_play(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """`move_counts()`, and each transition's probability when the seats pick evenly. It needs `edges`."""

    def count_marks(
        self, sites: Sequence[int], flow: NDArray[np.float64], visits: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For each of these distinct sites: how often it is marked, and how often at most in one go.

        Each state's moves are listed `visits` times, and each of its transitions is taken `flow` times that.
        """


@dataclass(frozen=True, slots=True)
class Policy:
    """How moves are picked in playouts. The default is uniform, with chance by its weights.

    With a `guide`, a seat takes the move after which the guide is highest, with ties broken at random. A
    guide with a parameter is asked about the mover, who also takes any win and avoids any loss. A move that
    faults is taken first, and one after which the guide fails last. Where seats move together, all pick at
    random and then each in turn improves its own move. A guide sees secrets, so this is no fair player.
    """

    guide: Routine | None = None
    noise: float = 0.1  # the share of picks that ignore the guide
    minimise: bool = False  # seek the guide's lowest value
    steer_chance: bool = False  # a guide without a parameter picks chance's outcomes too
    verb_weights: tuple[int, ...] | None = None  # for a seat's random picks: 1 to 2**31 - 1 for each verb
    verb_first: int = (
        0  # the set of seats that pick evenly among their verbs, and then among that verb's moves
    )


class Keep(IntEnum):
    """What a Gauge keeps of its readings."""

    FIRST = 0
    LAST = 1
    LARGEST = 2
    SMALLEST = 3
    SUM = 4


@dataclass(frozen=True, slots=True)
class Gauge:
    """Reads a Routine in the states of a game, the first and the last among them, and keeps one number."""

    routine: Routine
    keep: Keep
    points: frozenset[int]  # read only in states that rest at these points,
    when: Routine | None = None  # and where this holds


class Played(NamedTuple):
    """A game that has finished."""

    game: int
    ending: int
    winners: int
    moves: int
    scores: tuple[int, ...]
    readings: tuple[int | None, ...]  # by Gauge; None if it was never read


@dataclass(frozen=True, slots=True)
class Plan:
    """An endless numbered series of games. Game k depends on nothing but the plan and k."""

    seed: int = 0  # taken modulo 2**64
    policy: Policy = Policy()
    starts: Sequence[Slots] | None = None  # game k leaves starts[k % len(starts)]; default: the first state
    max_steps: int = 10_000  # then a game is cut off; chance's steps count too
    watches: Sequence[Watch] = ()  # one with `stop` ends its game, and no later game is counted
    scores: bool = False  # run the automaton's `score`, if any, when a game is over; failing is a fault
    gauges: Sequence[Gauge] = ()
    opening: tuple[int, int] | None = None  # a seat, and the number of the move that it must begin with
    lists_games: bool = False  # in the Tally, whose size then grows with their number

    def origin(self, game: int) -> int:
        return game % len(self.starts) if self.starts else 0

    def no_games(self, engine: str) -> Tally:
        return Tally(engine, watched=[Watched() for _ in self.watches])

    def check(self, automaton: Automaton, games: range) -> None:
        if games.step != 1 or games.start < 0 or games.stop > 2**63:
            raise ValueError("Games are consecutive, and numbered from 0 to 2**63 - 1.")
        if self.starts is not None and not self.starts:
            raise ValueError("A plan needs a start state.")
        weights = self.policy.verb_weights
        if weights and (
            len(weights) != len(automaton.verbs) or not all(0 < each < 2**31 for each in weights)
        ):
            raise ValueError("Each verb needs a weight from 1 to 2**31 - 1.")


class Sighting(NamedTuple):
    """A state in a playout. The order puts the soonest first, then the lowest game."""

    step: int  # how many steps were made before it
    game: int


@dataclass(slots=True)
class Tally:
    """What happened in some games. Its size does not grow with their number, and it can be pickled.

    games == finished + cut_off + broken, plus one if a Watch stopped a game that was not over.
    Every Sighting is the least of its kind.
    """

    engine: str = ""
    stop: Stop = Stop.COMPLETE  # otherwise only the first `games` of the games asked for were played
    seconds: float = 0.0  # without compiling
    games: int = 0
    cut_off: int = 0
    broken: int = 0  # ended in a dead end or a fault
    # These five cover all games, finished or not.
    steps: int = 0
    moves: int = 0  # steps other than chance's; a joint move is one
    decisions: int = 0  # one for each seat in each move
    forced: int = 0  # decisions with only one legal move
    marks: Counter[int] = field(default_factory=Counter)  # by site; with the way to a default first state
    # These seven cover finished games.
    outcomes: Counter[tuple[int, int]] = field(default_factory=Counter)  # by (ending, set of winners)
    lengths: Counter[int] = field(default_factory=Counter)  # by number of moves
    step_lengths: Counter[int] = field(default_factory=Counter)  # by number of steps
    score_sums: Counter[int] = field(default_factory=Counter)  # by seat
    score_squares: Counter[int] = field(default_factory=Counter)
    readings: Counter[tuple[int, int | None, int]] = field(
        default_factory=Counter
    )  # by (Gauge, number, winners)
    played: list[Played] = field(default_factory=list)  # only if the plan `lists_games`
    misread: dict[int, int] = field(default_factory=dict)  # Gauge -> the lowest site where it failed
    endings: dict[int, Sighting] = field(default_factory=dict)  # by ending
    dead_ends: dict[int, Sighting] = field(default_factory=dict)  # by point
    faults: dict[int, Sighting] = field(default_factory=dict)  # by site
    watched: list[Watched[Sighting]] = field(default_factory=list)  # for each Watch
    cut_off_games: list[int] = field(default_factory=list)  # the lowest CUT_OFF_KEPT of their numbers
    all_cut_off: list[int] = field(default_factory=list)  # only if the plan `lists_games`

    @property
    def finished(self) -> int:
        return self.outcomes.total()

    def wins(self, seat: int) -> Fraction:
        """A shared win is split evenly."""
        shares = (
            Fraction(count, winners.bit_count())
            for (_, winners), count in self.outcomes.items()
            if winners >> seat & 1
        )
        return sum(shares, Fraction(0))

    def add(self, other: Tally) -> None:
        """Take in other games of the same plan, in any order but for the lists of games."""
        self.engine = other.engine or self.engine
        if other.stop is not Stop.COMPLETE:
            self.stop = other.stop
        for name in ("seconds", "games", "cut_off", "broken", "steps", "moves", "decisions", "forced"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for name in (
            "marks",
            "outcomes",
            "lengths",
            "step_lengths",
            "score_sums",
            "score_squares",
            "readings",
        ):
            getattr(self, name).update(getattr(other, name))
        for name in ("endings", "dead_ends", "faults", "misread"):
            mine = getattr(self, name)
            for key, sighting in getattr(other, name).items():
                mine[key] = min(sighting, mine.get(key, sighting))
        self.played += other.played
        self.all_cut_off += other.all_cut_off
        if other.watched:
            self.watched = list(map(_sooner, self.watched or other.watched, other.watched))
        self.cut_off_games = sorted(self.cut_off_games + other.cut_off_games)[:CUT_OFF_KEPT]


CUT_OFF_KEPT = 64


def _sooner(one: Watched[Sighting], other: Watched[Sighting]) -> Watched[Sighting]:
    found = min((each.found for each in (one, other) if each.found), default=None)
    failed, site = min(((each.failed, each.site) for each in (one, other) if each.failed), default=(None, -1))
    return Watched(found, failed, site)


class Engine(Protocol):
    """`threads` defaults to all cores; the Python engine uses one. Start states must be real states."""

    automaton: Automaton

    def prepare(self, routines: Sequence[Routine]) -> None:
        """Optional: name the Routines that later jobs will use, so that they are compiled in one go."""

    def explore(
        self,
        starts: Sequence[Slots] | None = None,
        *,
        budget: Budget | None = None,
        watches: Sequence[Watch] = (),
        edges: bool = False,
        threads: int | None = None,
        progress: OnProgress | None = None,
    ) -> SearchedGraph:
        """Search breadth first. The default start is the first state, or a fault state if set-up fails."""

    def playouts(
        self,
        plan: Plan,
        games: range,
        *,
        timeout: float | None = None,
        threads: int | None = None,
        progress: OnProgress | None = None,
    ) -> Tally:
        """Play these consecutive games of the plan. For "until the timeout", ask for `range(2**62)`."""

    def trail(self, plan: Plan, game: int, steps: int | None = None) -> StatePath:
        """Play one game again, to its end or for `steps` steps, such as a Sighting's."""

    def sample(self, plan: Plan, games: range, every: int) -> Iterator[tuple[Sighting, Slots]]:
        """States of these games: after `every` steps, twice that and so on, and the last of each game."""
