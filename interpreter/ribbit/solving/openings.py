"""What each way of beginning a game is worth."""

from __future__ import annotations

from ribbit.game.graph import ways_on
from ribbit.game.move import write_joint
from ribbit.solving.best import Solution
from ribbit.solving.result import Opening

MOST = 64  # openings


def list_openings(solution: Solution) -> tuple[Opening, ...]:
    """At most one move for each seat, as far as there are few enough to list."""
    arena = solution.arena
    lines: list[tuple[tuple[str, ...], int, float]] = [((), 0, 1.0)]
    moved: set[int] = set()
    while True:
        last = [index for _, index, _ in lines]
        asked = {seat for index in last for seat in arena.state(index).to_move}
        if asked & moved or not arena.choosing[last].all() or arena.sizes[last].sum() > MOST:
            break
        moved |= asked
        lines = [
            ((*moves, write_joint(step)), int(arena.targets[edge]), played * float(solution.flow[edge]))
            for moves, index, played in lines
            for edge, (step, _) in enumerate(ways_on(arena.state(index)), arena.offsets[index])
        ]
    if len(lines) == 1:
        return ()
    return tuple(Opening(moves, solution.value(arena.state(index)), played) for moves, index, played in lines)
