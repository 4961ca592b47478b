"""Best play needs each player to know the whole position whenever they choose."""

from __future__ import annotations

import contextlib
import random

import numpy as np

from ribbit.automaton.machine import POINT, Slots
from ribbit.checks.secrets.beliefs import Beliefs
from ribbit.errors import RuleFault, SpecError
from ribbit.game.events import asked_in
from ribbit.game.game import Game
from ribbit.game.sight import Sight
from ribbit.game.state import State
from ribbit.seats import index_of, seat_at
from ribbit.solving.arrays import Ints
from ribbit.solving.stakes import unsolvable
from ribbit.solving.state_space import StateSpace

GAMES, STEPS = 4, 100  # of the glance
GUESSES = 4  # at each choice in it
WIDEST_COLUMN = 63  # members of a set that a graph can give as one number
MOST_STEPS = 1_000_000  # that are followed to find out what seats remember


def glance_for_secrets(game: Game) -> None:
    """Look at a few random games, so that a large game with secrets is refused without a long search."""
    rng = random.Random(0)
    for _ in range(GAMES if game.secrets.any else 0):
        with contextlib.suppress(RuleFault):  # the search will find it
            state = game.initial_state()
            for _ in range(STEPS):
                choices = [state.moves(seat) for seat in state.to_move] or [[m for m, _ in state.chances()]]
                if not all(choices):
                    break
                for seat in state.to_move:
                    _glance(state, seat, rng)
                state = state.step([rng.choice(moves).choice for moves in choices])


def _glance(state: State, seat: int, rng: random.Random) -> None:
    game, guesser = state.game, state.view(seat).guesser
    _require_alike(
        game, state.slots, _without_hidden_values(game, state.slots, index_of(seat)), index_of(seat)
    )
    for _ in range(GUESSES if guesser and not guesser.certain else 0):
        if guesser and (other := guesser.with_history(rng)):
            _require_alike(game, state.slots, other.slots, index_of(seat))


def require_known(start: State) -> None:
    """A graph that begins here would lack the states that a seat cannot tell from this one."""
    secrets = start.game.secrets
    for seat_index in range(start.game.players if secrets.any and start != start.game.initial_state() else 0):
        view = start.view(seat_at(seat_index))
        if view.guesser and not view.guesser.certain:
            piles = [at for at in secrets.piles if view.slots[at] & view.hidden]
            raise _lasting_secret(start, seat_index, [*piles, *view.blanks])


def require_no_secrets(space: StateSpace) -> None:
    """A lone face-down deck is no secret: its cards are known by elimination, and it has no order."""
    game, left = space.game, MOST_STEPS

    def spend(steps: int) -> bool:
        nonlocal left
        left -= steps
        return left > 0

    beliefs = Beliefs(game, spend)
    for seat_index in range(game.players if game.secrets.any else 0):
        choosing = np.flatnonzero(space.choosing & (space.counts[:, seat_index] > 0))
        for at in game.secrets.hidden_values(seat_index):
            changed = choosing[space.graph.column(at)[choosing] != game.automaton.initial[at]]
            for index in changed[:1].tolist():
                state = space.graph.state(index)
                _require_alike(game, state, _without_hidden_values(game, state, seat_index), seat_index)
        if _all_look_different(space, seat_index, choosing):
            continue
        for fork in beliefs.forks(seat_index, map(space.graph.state, _where_secrets_begin(space).tolist())):
            for first, *others in fork:
                for other in others if seat_index in asked_in(game, first).seats else ():
                    _require_alike(game, first, other, seat_index)
        if not beliefs.finished:
            raise unsolvable(
                "the game is too large to be sure that "
                f"seat {seat_at(seat_index)} always knows where all is.",
                "To solve the open game, make a variant with `seen_by: all`.",
            )


def _where_secrets_begin(space: StateSpace) -> Ints:
    """The states with a step that some seat may not hear all of."""
    automaton, secrets = space.game.automaton, space.game.secrets
    quiet = [
        index
        for index, point in enumerate(automaton.points)
        for verb in point.verbs
        if not all(secrets.heard(verb, field) for field in range(len(automaton.verbs[verb].kinds) + 1))
    ]
    return np.flatnonzero(np.isin(space.graph.column(POINT), quiet))


def _all_look_different(space: StateSpace, seat_index: int, states: Ints) -> bool:
    """Then the seat knows which it is in without remembering anything."""
    sight, slots = Sight.of(space.game, seat_index), space.game.automaton.slots
    points = space.graph.column(POINT)[states]
    copies = space.game.secrets.has_copies and space.game.secrets.hides_cards

    def column(at: int) -> Ints:
        too_wide = slots[at].is_set and slots[at].high >= WIDEST_COLUMN
        return 0 * points if too_wide else space.graph.column(at)[states]

    looks = [np.where(np.isin(points, list(sight.open_points)), points, -1 - np.array(sight.asked)[points])]
    looks += map(column, sight.plain)
    for at in {at for each in sight.temporaries for at in each}:
        public = [point for point, each in enumerate(sight.temporaries) if at in each]
        looks.append(column(at) * np.isin(points, public))
    piles = list(map(column, sight.piles))
    looks += [sum(piles, 0 * points), *(pile != 0 for pile in piles)]
    order, alike = np.lexsort(looks), np.arange(len(states)) > 0
    for look in looks:
        alike[1:] &= look[order][1:] == look[order][:-1]
    # Which copy of a card one sees is no part of what one sees.
    return not alike.any() and not (copies and sum(pile.any() for pile in piles) > 1)


def _without_hidden_values(game: Game, state: Slots, seat_index: int) -> Slots:
    """What the spec calls hidden counts as a secret until it is reset, even if a seat could work it out."""
    hidden = game.secrets.hidden_values(seat_index)
    return tuple(game.automaton.initial[at] if at in hidden else value for at, value in enumerate(state))


def _require_alike(game: Game, one: Slots, other: Slots, seat_index: int) -> None:
    """The seat, from 0, must choose in the first, and cannot tell it from the second."""
    secrets, slots = game.secrets, game.automaton.slots

    def look(at: int, value: int) -> object:
        cards = slots[at].kind == "card" and slots[at].is_set
        return secrets.faces_of(value) if cards else secrets.face(slots[at].kind, value)

    unseen = [
        at for at, (a, b) in enumerate(zip(one, other, strict=True)) if a != b and look(at, a) != look(at, b)
    ]
    if unseen:
        raise _lasting_secret(game.state_of(one), seat_index, unseen)


def _lasting_secret(state: State, seat_index: int, unseen: list[int]) -> SpecError:
    secrets = state.game.secrets
    components = {secrets.piles[pile]: each for pile, each in secrets.zones.items()} | secrets.variables
    names = dict.fromkeys(components[at][0] for at in unseen if at in components)
    where = f" in `{state.phase}`" if state.phase else ""
    if names:
        what = f"seeing all of {' and '.join(f'`{name}`' for name in names)}"
        fix = "To solve the open game, make a variant with `seen_by: all`."
    else:
        what = "knowing what was chosen in secret, picked or drawn before"
        fix = "To solve the open game, make a variant without the `secret` action, or one that will `say` it."
    return unsolvable(
        f"the game has a lasting secret. Seat {seat_at(seat_index)} must choose{where} without {what}.", fix
    )
