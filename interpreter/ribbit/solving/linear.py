"""The solver's work on scipy: a graph's components, and the equations x = b + Px within them.

P holds the chances of moving among states that play leaves sooner or later.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.sparse.linalg import bicgstab, lgmres, splu

from ribbit.solving.allowance import Allowance, too_fine
from ribbit.solving.arrays import Flags, Floats, Ints, Stage, entries

DIRECT = 2_000  # states in one component; the factors of a larger one can fill the memory
MODEST = 30_000  # up to this size, factoring is the lesser risk once iteration has faltered
AS_GIVEN = 500  # up to this size, finding a better order takes longer than it saves
RESIDUAL = 1e-14  # as a share of the largest unknown
ROUNDS, STEPS = 12, 250  # of iteration, before factoring is tried after all


def square(offsets: Ints, targets: Ints, values: Floats) -> csr_array:
    """A matrix without repeated or zero entries, which scipy's graph routines cannot take."""
    size = len(offsets) - 1
    matrix = csr_array((values.copy(), targets.astype(np.int32), offsets.astype(np.int32)), (size, size))
    matrix.eliminate_zeros()
    matrix.sum_duplicates()
    return matrix


def reachable(links: csr_array, start: int) -> Flags:
    found = np.zeros(links.shape[0], np.bool_)
    found[breadth_first_order(links, start, return_predecessors=False)] = True
    return found


class StagedGraph:
    """A graph in stages, so that play only moves on from a stage to a later one, or circles within it."""

    def __init__(self, links: csr_array) -> None:
        self._links = links
        count, self._labels = connected_components(links, connection="strong")
        self._sizes = np.bincount(self._labels, minlength=count)
        sources, targets = np.repeat(self._labels, np.diff(links.indptr)), self._labels[links.indices]
        crossing = sources != targets
        self._ways_in = np.bincount(targets[crossing], minlength=count)
        self._has_way_out = np.bincount(sources[crossing], minlength=count) > 0
        self._circles = np.bincount(sources[~crossing], minlength=count) > 0

    @property
    def trapped(self) -> Flags:
        """By state: whether play that is here comes back for ever."""
        trapped: Flags = (self._circles & ~self._has_way_out)[self._labels]
        return trapped

    def stages(self) -> Iterator[Stage]:
        """First to last. States without transitions are left out."""
        members = np.argsort(self._labels, kind="stable")
        offsets = np.concatenate([[0], np.cumsum(self._sizes)])
        waiting = self._ways_in.copy()
        ready: Ints = np.flatnonzero(waiting == 0)
        while len(ready):
            circles = self._circles[ready]
            passing = members[offsets[ready[~circles & self._has_way_out[ready]]]]
            circling = members[entries(offsets, ready[circles])[0][::-1]]
            if len(passing):
                yield Stage(passing, self._labels[passing], 0)
            if len(circling):
                yield Stage(circling, self._labels[circling], int(self._sizes[ready[circles]].max()))
            edges, _ = entries(self._links.indptr, np.concatenate([passing, circling]))
            reached = self._labels[self._links.indices[edges]]
            np.subtract.at(waiting, reached, 1)  # a component's own edges take it below zero
            ready = np.unique(reached[waiting[reached] == 0])


def settle(
    moves: csr_array, given: Floats, cycle: int, allowance: Allowance, guess: Floats | None = None
) -> Floats:
    """`cycle` is at least the size of the largest component. `guess` is the answer for similar moves."""
    if guess is not None and _is_solved(given + moves @ guess - guess, guess):
        return guess
    if guess is None or cycle <= DIRECT:
        return _solve(moves, given, cycle, allowance, guess)
    # A strategy leaves most moves unused, and then a large component falls apart into smaller ones.
    relays, core, shortcuts = _skip_relays(moves)
    solution = given * relays
    rows = moves[core]
    solution += shortcuts @ _by_stages(
        rows @ shortcuts, given[core] + rows @ solution, allowance, guess[core]
    )
    return solution


def _skip_relays(moves: csr_array) -> tuple[Flags, Ints, csr_array]:
    """The states that only pass play on to one of the rest; the rest; and how each state follows those."""
    sizes = np.diff(moves.indptr)
    relays = (sizes <= 1) & (moves @ (sizes <= 1) == 0)
    core = np.flatnonzero(~relays)
    follows = diags_array(relays.astype(np.float64)) @ moves + diags_array((~relays).astype(np.float64))
    return relays, core, csr_array(follows)[:, core]


def _by_stages(moves: csr_array, given: Floats, allowance: Allowance, guess: Floats) -> Floats:
    solution = np.where(np.diff(moves.indptr) == 0, given, 0)
    for states, _, cycle in reversed(list(StagedGraph(moves).stages())) if moves.nnz else ():
        rows = moves[states]
        known = given[states] + rows @ solution
        solution[states] = _solve(rows[:, states], known, cycle, allowance, guess[states]) if cycle else known
    return solution


def _solve(moves: csr_array, given: Floats, cycle: int, allowance: Allowance, guess: Floats | None) -> Floats:
    system = eye_array(len(given), format="csr") - moves
    if cycle > DIRECT:
        found = _iterate(system, given, given if guess is None else guess, cycle > MODEST, allowance)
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


def _iterate(
    system: csr_array, given: Floats, solution: Floats, persist: bool, allowance: Allowance
) -> Floats | None:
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
            change, failed = bicgstab(
                system, residual, start, rtol=1e-8, maxiter=STEPS, callback=lambda _: allowance.check()
            )
            if failed and not persist:
                return None
            if not np.linalg.norm(residual - system @ change) < 1 / 2:
                change, _ = lgmres(
                    system, residual, rtol=1e-8, maxiter=STEPS // 25, callback=lambda _: allowance.check()
                )
        solution = solution + size * change
    return None
