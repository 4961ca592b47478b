"""Best play needs each player to know the whole position whenever they choose."""

from __future__ import annotations

import contextlib
import random

import numpy as np

from ribbit.errors import RuleFault
from ribbit.game import secrets
from ribbit.game.game import Game
from ribbit.game.state import State
from ribbit.solving.arrays import Ints
from ribbit.solving.stakes import unsolvable
from ribbit.solving.state_space import StateSpace

GAMES, STEPS = 4, 100  # of the glance
WIDEST_COLUMN = 63  # cards that a graph can give as one number


def glance_for_secrets(game: Game) -> None:
    """Look at a few random games, so that a large game with secrets is refused without a long search."""
    rng = random.Random(0)
    for _ in range(GAMES):
        with contextlib.suppress(RuleFault):  # the search will find it
            state = game.initial_state()
            for _ in range(STEPS):
                choices = [state.moves(seat) for seat in state.to_move] or [[m for m, _ in state.chances()]]
                if not all(choices):
                    break
                for seat in state.to_move:
                    _require_sight(state, seat)
                state = state.step([rng.choice(moves).choice for moves in choices])


def require_no_secrets(arena: StateSpace) -> None:
    for seat in range(arena.game.players):
        for index in _each_layout(arena, seat).tolist():
            _require_sight(arena.state(index), seat + 1)


def _each_layout(arena: StateSpace, seat: int) -> Ints:
    """One state for each way in which the things that a seat cannot see lie when it chooses."""
    things, column = arena.game.things, arena.graph.column
    states = np.flatnonzero(arena.choosing & (arena.counts[:, seat] > 0))
    piles, values = secrets.hidden_piles(things, seat), secrets.hidden_values(things, seat)
    if piles and len(things.cards) > WIDEST_COLUMN:
        return states
    face_down = np.zeros(len(states), np.int64)
    for pile in piles:
        face_down |= column(things.piles.base + pile)[states]
    layouts = [face_down, *(column(slot)[states] for slot in values)]
    for index, slot in enumerate(things.slots) if face_down.any() else ():
        if slot.kind == "card" and not slot.scratch:
            held = column(index)[states]
            layouts.append(face_down & (held if slot.is_set else (held >= 0) << np.maximum(held, 0)))
    order, changes = np.lexsort(layouts), np.arange(len(states)) == 0
    for layout in layouts:
        changes[1:] |= np.diff(layout[order]) != 0
    return np.sort(states[order[changes]])


def _require_sight(state: State, seat: int) -> None:
    """A lone face-down deck is no secret: its cards are known by elimination, and it has no order."""
    things, seen = state.game.things, state.view(seat).slots
    if seen == state.slots:
        return
    unseen = {index for index, value in enumerate(seen) if value != state.slots[index]}
    zones = [things.pile_owner(index - things.piles.base)[0] for index in sorted(unseen)]
    names = [zone.name for zone in zones if zone] + [
        name
        for name, each in things.variables.items()
        if unseen.intersection(range(each.cells.base, each.cells.base + each.cells.size))
    ]
    what = " and ".join(f"`{name}`" for name in dict.fromkeys(names)) or "a card"
    where = f" in `{state.phase}`" if state.phase else ""
    raise unsolvable(
        f"the game has a lasting secret. Seat {seat} must choose{where} without seeing all of {what}.",
        "To solve the open game, make a variant with `seen_by: all`.",
    )
