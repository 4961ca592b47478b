"""Small games in which the right move is known."""

import random

import pytest

from ribbit.engines.native.compilers import compilers

needs_compiler = pytest.mark.skipif(not compilers(), reason="there is no C compiler")

NIM = """
    ribbit: 1
    game: Nim
    players: 2
    options:
      sticks: {default: 10, range: 1..99}
    counters:
      left: {range: 0..sticks, start: sticks}
    actions:
      take:
        choose: n in 1..3
        require:
          enough: {that: n <= left, else: too few are left}
        do: |
          subtract n from left
          if left == 0: finish with last-stick
    phases:
      turn: {by: players, actions: [take]}
    flow: [{repeat: [turn]}]
    endings:
      last-stick: {winner: me}
    """

# Naming the number wins a third of the time unless it can be seen. A toss wins half the time.
SHELLS = """
    ribbit: 1
    game: Shells
    players: 2
    dice:
      coin: {sides: 2}
    counters:
      pea: {range: 0..3, seen_by: nobody}
      called: {range: 0..3}
    actions:
      name: {choose: n in 1..3, do: set called to n}
      toss:
        do: |
          roll coin
          if coin == 1: set called to pea
    phases:
      hiding:
        do: |
          pick n in 1..3 at random
          set pea to n
      calling:
        do: |
          ask player(1) to name or toss
          finish with shown
    flow: [hiding, calling]
    endings:
      shown: {winner: player(1) if called == pea else player(2)}
    """

PENNIES = """
    ribbit: 1
    game: Pennies
    players: 2
    counters:
      face: {each: player, range: 0..3}
    actions:
      show: {choose: n in 1..3, do: set my.face to n}
    phases:
      showing: {together: players, actions: [show], then: finish with shown}
    flow: [showing]
    endings:
      shown:
        text: Seat 1 wins by matching. Whoever shows a 3 loses, seat 1 first.
        winner: >
          player(1) if player(1).face < 3 and player(2).face in [player(1).face, 3] else player(2)
    """

# Too long for any playout to finish, so only `progress` can tell the way.
TREK = """
    ribbit: 1
    game: Trek
    players: 2
    counters:
      miles: {each: player, range: 0..100000, start: 50000}
    actions:
      onward: {do: add 1 to my.miles}
      rest: {}
      retreat: {do: subtract 1 from my.miles}
    phases:
      turn: {by: players, actions: [retreat, rest, onward]}
    flow: [{repeat: [turn]}]
    endings:
      there: {when: some p in players where p.miles == 100000, winner: the p in players with highest p.miles}
    progress: my.miles
    """

# A third of these games break down, a third reach a dead end, and a third end.
RICKETY = """
    ribbit: 1
    game: Rickety
    players: 2
    counters:
      load: {range: 0..1}
    actions:
      overload: {do: add load + 2 to load}
      wedge: {do: set load to 1}
      stop: {do: finish with stopped}
      wait:
        require:
          never: {that: load == 0, else: you are wedged}
    phases:
      first: {do: ask player(1) to overload or wedge or stop}
      second: {by: players, actions: [wait]}
    flow: [first, second]
    endings:
      stopped: {winner: player(1)}
    """


def choices(bot, view, seeds=8):
    return [str(bot(view, random.Random(seed))) for seed in range(seeds)]


def views(game, seed, every=1):
    """The view of each seat that has a choice, at every so many steps of a random game."""
    rng, state, steps = random.Random(seed), game.initial_state(), 0
    while not state.outcome:
        if steps % every == 0:
            yield from (state.view(seat) for seat in state.to_move if len(state.moves(seat)) > 1)
        offers = [state.moves(seat) for seat in state.to_move] or [[move for move, _ in state.chances()]]
        state, steps = state.apply(*map(rng.choice, offers)), steps + 1
