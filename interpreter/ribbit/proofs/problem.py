"""What the prover is asked, and what it answers. All of it can be pickled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ribbit.automaton.machine import Automaton, Routine, Slots
from ribbit.engines.interface import Step, Watch


class Case(NamedTuple):
    """Something that may come about in play. A search looks for it; a proof rules it out.

    `which` numbers an ending, the point of a dead end, the site of a fault or a mark, a Watch, or the seat
    that learns a secret. A misfit is a value outside its slot's bounds, which a sound automaton never stores.
    """

    kind: Literal[
        "ending", "dead-end", "fault", "mark", "watch", "failed-watch", "trap", "loop", "leak", "misfit"
    ]
    which: int = 0


TRAP, LOOP, MISFIT = Case("trap"), Case("loop"), Case("misfit")


@dataclass(frozen=True)
class Outlook:
    """What one seat can tell of a state and of a step. See docs/proofs.md for what is proved of it."""

    plain: tuple[int, ...]  # slots that it sees whole
    piles: tuple[int, ...]  # set slots of which it sees only how many cards have each back
    backs: tuple[int, ...]  # sets of cards
    temporaries: Sequence[Sequence[int]]  # by point: further slots that it can work out there
    open_points: frozenset[int]  # where it can tell the very point
    asked: Sequence[int]  # by point; equal for points that look alike
    heard: Sequence[Sequence[int]]  # by verb: the fields of another's choice that it is told; 0 is the verb
    hidden: Sequence[int] = ()  # slots of the counters and markers that it may not see
    foregone: frozenset[int] = frozenset()  # endings to which coming sooner tells that someone was not asked
    hinging: frozenset[int] = frozenset()  # points that tell a secret even if the other step does more
    copies: bool = False  # some cards are alike, so that even what is seen whole may differ in which it holds


@dataclass(frozen=True)
class Problem:
    automaton: Automaton
    cases: Sequence[Case]  # to be ruled out, or else found; the most wanted first
    watches: Sequence[Watch] = ()
    invariants: Mapping[str, Routine] = field(default_factory=dict)  # the spec's own: lemmas, once proved
    outlooks: Sequence[Outlook] = ()  # by seat
    start: Slots | None = None  # by default, the first state
    seed: int = 0
    name: str = ""  # of the game and the purpose: after an edit, what was proved under it is tried first
    folder: Path | None = None  # where proofs are saved
    thorough: bool = True  # else only the quickest attempt is made


@dataclass(frozen=True)
class RuledOut:
    case: Case


@dataclass(frozen=True)
class Found:
    """These steps lead from the start to the case, on the evaluator."""

    case: Case
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Doubt:
    """Induction failed. That shows no fault: the position that it could not rule out may never arise."""

    case: Case
    point: int = -1  # where that position rests; -1 if it is in mid-step, or if there is none
    position: tuple[tuple[int, int], ...] = ()  # the slots that matter in it, with their values
    unseen: bool = False  # no sampled position has those numbers, and sets of those sizes
    too_large: bool = False  # the solver could not be asked, or gave no answer


@dataclass(frozen=True)
class Working:
    """A step forward, which earns the proof more time."""


@dataclass(frozen=True)
class Speculating:
    """All that is left is a long shot, and is not worth waiting for."""


Answer = RuledOut | Found | Doubt | Working | Speculating
