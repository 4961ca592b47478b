"""A designer's own measures, exactly, and what each first move is worth.

A measure's memory is never added to the states. Play is carried through the same graph once for each value
that the measure can have, and stops wherever that value would change.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ribbit.automaton.machine import Routine
from ribbit.engines.interface import Keep
from ribbit.game.study import Measured, MoveValue, Study
from ribbit.solving.allowance import Allowance
from ribbit.solving.arrays import Flags, Floats, GameGraph, Ints, sums
from ribbit.solving.chain import LEAK, Chain
from ribbit.solving.equilibrium import Equilibrium
from ribbit.solving.state_space import StateSpace


def measure(study: Study, which: int, space: StateSpace, chain: Chain) -> tuple[Measured, float, float]:
    """With bounds on the error of its chances, and of its mean."""
    states, readings = _readings(study, which, space, chain)
    take, keep = study.measures[which].take, study.gauges[which].keep
    if take in ("times", "ever"):
        states, readings = states[readings > 0], readings[readings > 0]
    if take == "times":
        mean = chain.mean_until(space.over, _flags(chain, states))
        found = replace(study.measured(which, {}), taken=float(mean is not None), mean=mean and mean.value)
        return found, 0, mean.error if mean else 0
    ends: dict[tuple[int | None, int], float] = {}
    lost, sets = chain.error, np.unique(space.winners, return_inverse=True)
    for reading, mass, more in (_last if keep is Keep.LAST else _rising)(
        chain, space, keep, states, readings
    ):
        lost += more
        for winners, chance in zip(sets[0].tolist(), sums(sets[1], mass, len(sets[0])).tolist(), strict=True):
            ends[reading, winners] = chance
    found = study.measured(which, ends, rare=4 * lost / LEAK)
    finished = sum(ends.values())
    if not finished:
        return found, 0, 0
    widest = float(np.abs(readings).max(initial=1)) if found.kind == "number" else 1
    mean_error = 0 if found.mean is None else 4 * lost * widest / (finished * found.taken)
    rarest = min((each.share for each in found.values if each.seats), default=1)
    return found, 2 * lost / (finished * rarest), mean_error


def _flags(chain: Chain, states: Ints) -> Flags:
    flags = np.zeros(len(chain.visits), np.bool_)
    flags[states] = True
    return flags


def _readings(study: Study, which: int, space: StateSpace, chain: Chain) -> tuple[Ints, Ints]:
    """The states in which a measure is read, and what it reads there."""
    gauge, failed = study.gauges[which], np.full(len(chain.visits), -1, np.int32)

    def read(routine: Routine, states: Ints) -> Ints:
        values, failed[states] = space.graph.evaluate(routine, 0, states)
        return values

    states: Ints = np.flatnonzero(np.isin(space.points, list(gauge.points)) & chain.reached)
    if gauge.when:
        states = states[read(gauge.when, states) != 0]
    readings = read(gauge.routine, states)
    matters = failed >= 0
    if gauge.keep is Keep.FIRST and matters.any():  # nothing after the first reading counts
        mass = (np.arange(len(failed)) == 0).astype(np.float64)
        chain.carry(mass, _flags(chain, states) | matters)
        matters &= mass > 0
    if matters.any():
        raise study.misread(which, int(failed[matters].min()))
    return states, readings


Carried = Iterator[
    tuple[int | None, Floats, float]
]  # a reading, its mass in each state that is over, mass lost


def _rising(chain: Chain, space: StateSpace, keep: Keep, states: Ints, readings: Ints) -> Carried:
    """For a memory that only ever moves on to a later value."""
    ranks = -readings if keep is Keep.SMALLEST else readings
    arrived = np.zeros(len(states))
    for rank in (None, *np.unique(ranks).tolist()):
        mass, later = np.zeros(len(chain.visits)), np.ones(len(states), np.bool_)
        if rank is None:
            mass[0] = 1
        else:
            mass[states], later = arrived * (ranks == rank), (ranks > rank) & (keep is not Keep.FIRST)
        if mass.any():
            lost = chain.carry(mass, _flags(chain, states[later]))
            arrived[later] += mass[states[later]]
            mass[states[later]] = 0
            yield -rank if rank and keep is Keep.SMALLEST else rank, mass[space.over], lost


def _last(chain: Chain, space: StateSpace, keep: Keep, states: Ints, readings: Ints) -> Carried:
    """A reading is the last if play goes on from it to an end without another."""
    read = _flags(chain, states)
    for reading in (None, *np.unique(readings).tolist()):
        here = states[readings == reading] if reading is not None else states[:0]
        going = here[~space.is_end[here]]
        mass = chain.step_from(going, chain.visits[going])
        mass[0] += reading is None
        lost = chain.carry(mass, read) if mass.any() else 0
        mass[states] = 0
        mass[here] = chain.visits[here]
        yield reading, mass[space.over], lost


def move_values(space: StateSpace, worth: dict[int, Floats], best: bool) -> tuple[MoveValue, ...]:
    """`worth` has, for each seat to move, what each transition from state 0 is worth to it."""
    state, found = space.state(0), []
    shape = [len(state.moves(seat)) for seat in state.to_move]
    joint = space.flow[: math.prod(shape)].reshape(shape)
    axes = range(len(shape))
    mixes = [joint.sum(axis=tuple(other for other in axes if other != axis), keepdims=True) for axis in axes]
    for axis, seat in enumerate(state.to_move):
        others = tuple(other for other in axes if other != axis)
        values = math.prod((mixes[other] for other in others), start=worth[seat].reshape(shape)).sum(
            axis=others
        )
        found += [
            MoveValue(seat, str(move), value, None, played if best else None)
            for move, value, played in zip(
                state.moves(seat), values.tolist(), mixes[axis].ravel().tolist(), strict=True
            )
        ]
    return tuple(found)


def chances_after(space: StateSpace, shares: Floats, allowance: Allowance) -> Floats:
    """For each transition from state 0: the mean of `shares`, which is for each state that is over."""
    payoffs, ends = np.zeros(len(space.is_end)), np.flatnonzero(space.is_end)
    payoffs[space.over] = shares
    by_chance = GameGraph(space.offsets, space.targets, space.flow, np.zeros(len(payoffs), np.int32))
    found = Equilibrium(by_chance, ends, payoffs[ends], allowance)
    found.solve(space.is_native)
    return np.array([max(found.value(target), 0) for target in space.targets[: space.offsets[1]].tolist()])
