"""What each way of beginning a game is worth."""

from __future__ import annotations

from ribbit.game.graph import ways_on
from ribbit.game.move import write_joint
from ribbit.solving.best import Solution
from ribbit.solving.result import Opening

MOST = 64  # openings
LONGEST = 8  # moves in one


def list_openings(solution: Solution) -> tuple[Opening, ...]:
    """The first move, and those after it while all are made by one seat at a time and few enough to list."""
    arena = solution.arena
    lines: list[tuple[tuple[str, ...], int, float]] = [((), 0, 1.0)]
    for depth in range(LONGEST):
        last = [index for _, index, _ in lines]
        together = depth and ((arena.counts[last] > 0).sum(axis=1) > 1).any()
        if together or not arena.choosing[last].all() or arena.sizes[last].sum() > MOST:
            break
        lines = [
            ((*moves, write_joint(step)), int(arena.targets[edge]), played * float(solution.flow[edge]))
            for moves, index, played in lines
            for edge, (step, _) in enumerate(ways_on(arena.state(index)), arena.offsets[index])
        ]
    if len(lines) == 1:
        return ()
    return tuple(Opening(moves, solution.value(arena.state(index)), played) for moves, index, played in lines)
