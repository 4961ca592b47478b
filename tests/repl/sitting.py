"""Games and ways of playing them that several test files share."""

import io
import random

import pytest

from ribbit.display.story import Passage

# Every kind of secret: a hidden counter, a secret action, a hidden hand, a peek and a face-down card.
SPIES = """
    ribbit: 1
    game: Spies
    players: 3
    cards:
      file: {table: {A: {worth: 1}, B: {worth: 2}, C: {worth: 3}, D: {worth: 4}, E: {worth: 5}}, start: deck}
    zones:
      deck: {seen_by: nobody}
      hand: {each: player, seen_by: owner}
      safe: {each: player, seen_by: owner}
    counters:
      code: {each: player, range: 0..3, seen_by: owner}
    actions:
      encode: {choose: n in 1..3, secret: true, do: set my.code to n}
      stash: {choose: card in my.hand, do: move card to my.safe}
      name: {choose: card in file}
      peek: {do: reveal my.next.hand to me}
      crack:
        choose: n in 1..3
        require:
          low: {that: my.next.code + n > 9, else: "the code is {my.next.code}"}
      jam: {do: add 4 to my.next.code}
      stop: {do: finish with over}
    phases:
      dealing: {by: players, do: deal 1 from deck to my.hand}
      turn: {by: players, actions: [encode, stash, name, peek, crack, jam, stop]}
    flow: [dealing, {repeat: [turn]}]
    endings:
      over: {winner: me}
"""

# `up` breaks down at 3, `rest` leads to a dead end, and 2 breaks the invariant.
LADDER = """
    ribbit: 1
    game: Ladder
    players: 1
    options:
      top: {default: 2, range: 1..9}
    counters:
      height: {range: 0..top}
    markers:
      tired: {holds: flag}
    actions:
      up:
        text: Climb one rung.
        require: {fresh: not tired}
        do: add 1 to height
      rest: {require: {fresh: not tired}, do: set tired to true}
      wait: {require: {fresh: not tired}}
      save: {require: {high: height == 1 and not tired}, do: finish with saved}
    phases:
      turn: {by: players, actions: [up, rest, wait, save]}
    flow: [{repeat: [turn]}]
    endings:
      saved: {winner: me}
    invariants:
      low: height < 2
"""


def passages_of(game, *moves):
    passages = [Passage.opening(game)]
    for move in moves:
        passages.append(passages[-1].then(passages[-1].after.read(move)))
    return passages


def random_passages(game, seed, length):
    rng, passages = random.Random(seed), [Passage.opening(game)]
    while len(passages) <= length and not (state := passages[-1].after).outcome:
        moves = [rng.choice(state.moves(seat)) for seat in state.to_move]
        passages.append(passages[-1].then(moves or [rng.choice(state.chances())[0]]))
    return passages


def towards_home(state):
    """A Frogger move that soon ends the game: the longest hop, or else a step back that claims a card."""

    def gain(move):
        verb, *words = move.text.split()
        if verb == "hop":
            here, there = ({"start": "a", "home": "z"}.get(word, word)[0] for word in words[1:])
            return 100 * (there == "z") + ord(here) + ord(there)
        return {"back": len(words) == 3 and 50 - ord(words[0][0]) / 10, "draw": 2, "end": 1}.get(verb, 0)

    return max(state.moves(), key=gain)


@pytest.fixture
def play(cli, monkeypatch, tmp_path):
    """Pipe lines into `ribbit play`, with a state folder of the test's own."""
    monkeypatch.setenv("RIBBIT_STATE", str(tmp_path / "state"))

    def play(lines, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return cli("play", *arguments)

    return play
