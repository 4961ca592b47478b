"""What matters about a position that induction could not rule out."""

from __future__ import annotations

from ribbit.automaton.expr import members
from ribbit.proofs.facts import Rows
from ribbit.proofs.model import Frame
from ribbit.proofs.problem import Case, Doubt
from ribbit.proofs.sets import value_in

_CONFLICTS, _MOST_SLOTS = 500, 40


def doubt(case: Case, frame: Frame, feared: int, rows: Rows | None) -> Doubt:
    """The frame's solver must hold a model in which `feared` is true."""
    point = frame.location.index if frame.location.kind == "point" else -1
    if rows is None:
        return Doubt(case, point)
    algebra, solver = frame.algebra, frame.solver
    by_source: dict[int, list[int]] = {}
    for variable in algebra.variables(feared):
        by_source.setdefault(algebra.sources([variable]), []).append(
            variable if solver.holds(variable) else -variable
        )
    slots = members(algebra.sources([feared]))
    values = {slot: value_in(frame.state[slot], solver.holds) for slot in slots}
    # With the same move, a slot does not matter if the others are enough to bring the case about.
    kept = algebra.sources([feared])
    for slot in slots[:_MOST_SLOTS]:
        fewer = kept & ~(1 << slot)
        fixed = [literal for sources, each in by_source.items() if not sources & ~fewer for literal in each]
        if solver.solve([*fixed, -feared], _CONFLICTS) is False:
            kept = fewer
    position = tuple((slot, values[slot]) for slot in members(kept))

    def size(slot: int, value: int) -> int:
        return value.bit_count() if rows.slots[slot].is_set else value

    named = [(slot, value) for slot, value in position if rows.slots[slot].name]
    seen = any(all(size(at, row[at]) == size(at, value) for at, value in named) for row in rows.rows)
    return Doubt(case, point, position, not seen)
