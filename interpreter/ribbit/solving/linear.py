"""Solve x = b + Px, where P holds the chances of moving among states that play leaves sooner or later."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import bicgstab, lgmres, splu

from ribbit.solving.arrays import Floats
from ribbit.solving.effort import Effort, too_fine

DIRECT = 2_000  # states in one component; the factors of a larger one can fill the memory
AS_GIVEN = 500  # up to this size, finding a better order takes longer than it saves
RESIDUAL = 1e-14  # as a share of the largest unknown
ROUNDS, STEPS = 12, 250  # of iteration, before factoring is tried after all


def settle(
    moves: csr_array, given: Floats, cycle: int, effort: Effort, guess: Floats | None = None
) -> Floats:
    """`cycle` is the size of the largest component."""
    if guess is not None and _is_solved(given + moves @ guess - guess, guess):
        return guess
    system = eye_array(len(given), format="csr") - moves
    if cycle > DIRECT:
        found = _iterate(system, given, given if guess is None else guess, effort)
        if found is not None:
            return found
    try:
        # The diagonal dominates, so there is no need to pivot. Small panels are best for so sparse a matrix.
        factors = splu(
            system.tocsc(),
            "NATURAL" if cycle <= AS_GIVEN else "COLAMD",
            diag_pivot_thresh=0,
            relax=1,
            panel_size=1,
        )
    except RuntimeError:
        raise too_fine() from None
    solution: Floats = factors.solve(given)
    return solution


def _is_solved(residual: Floats, solution: Floats) -> bool:
    return bool(np.abs(residual).max(initial=0) <= RESIDUAL * np.abs(solution).max(initial=0))


def _iterate(system: csr_array, given: Floats, solution: Floats, effort: Effort) -> Floats | None:
    """Each round starts afresh from the true residual. BiCGSTAB is quick, and LGMRES cannot break down."""
    # BiCGSTAB steers by its first residual, which is no use if that is zero nearly everywhere.
    start = np.random.default_rng(0).random(len(given)) / len(given)
    for _ in range(ROUNDS):
        residual = given - system @ solution
        if _is_solved(residual, solution):
            return solution
        size = np.linalg.norm(residual)
        residual /= size
        with np.errstate(all="ignore"):
            change, _ = bicgstab(
                system, residual, start, rtol=1e-8, maxiter=STEPS, callback=lambda _: effort.check()
            )
            if not np.linalg.norm(residual - system @ change) < 1 / 2:
                change, _ = lgmres(
                    system, residual, rtol=1e-8, maxiter=STEPS // 25, callback=lambda _: effort.check()
                )
        solution = solution + size * change
    return None
