"""Best play needs each player to know the whole position whenever they choose."""

from __future__ import annotations

import contextlib
import random

import numpy as np

from ribbit.errors import RuleFault
from ribbit.game import secrets
from ribbit.game.game import Game
from ribbit.game.state import State
from ribbit.solving.arena import Arena
from ribbit.solving.stakes import unsolvable

GAMES, STEPS = 4, 100  # of the glance
WIDEST_COLUMN = 62  # the largest member of a set that a graph can give as a column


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


def require_no_secrets(arena: Arena) -> None:
    """Look at every way in which hidden things lie when a seat chooses."""
    things, column = arena.game.things, arena.graph.column
    cards = [index for index, slot in enumerate(things.slots) if slot.kind == "card" and not slot.scratch]
    for seat in range(things.players):
        piles, values = secrets.hidden_piles(things, seat), secrets.hidden_values(things, seat)
        if not piles and not values:
            continue
        states = np.flatnonzero(arena.choosing & (arena.counts[:, seat] > 0))
        if all(not things.slots[i].is_set or things.slots[i].high <= WIDEST_COLUMN for i in cards + values):
            held = [column(things.piles.base + pile)[states] != 0 for pile in piles]
            changed = [column(slot)[states] != things.initial[slot] for slot in values]
            states = states[np.any(held + changed, axis=0)]
            layouts = np.stack([column(slot)[states] for slot in cards + values or [0]], axis=1)
            states = states[np.unique(layouts, axis=0, return_index=True)[1]]
        for index in states.tolist():
            _require_sight(arena.state(index), seat + 1)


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
