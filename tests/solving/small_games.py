"""Specs whose odds can be worked out by hand."""

# A 6 wins, a 1 falls into a pit that play never leaves, and anything else is rolled again.
PIT = """
ribbit: 1
game: Pit
players: 1
dice: {die: {sides: 6}}
counters: {fallen: {range: 0..1}}
actions:
  try:
    do: |
      roll die
      if die == 6: finish with out
      if die == 1: set fallen to 1
  wait: {}
phases:
  trying: {by: players, when: fallen == 0, actions: [try]}
  waiting: {by: players, when: fallen == 1, actions: [wait]}
flow: [{repeat: [trying, waiting]}]
endings: {out: {winner: me}}
"""

# Of four rolls, one breaks a range, one leaves no move, and two end well.
HOLES = """
ribbit: 1
game: Holes
players: 2
dice: {die: {sides: 4}}
counters: {total: {range: 0..3}}
actions:
  stop: {require: {enough: total > 1}, do: finish with stopped}
phases:
  rolling: {do: "roll die\\nadd die to total"}
  stopping: {by: players, actions: [stop]}
flow: [rolling, stopping]
endings: {stopped: {winner: me}}
"""

# Seat 1 may wait for ever, or end the game on a roll that it wins with `luck` faces of six.
GAMBLE = """
ribbit: 1
game: Gamble
players: 2
options: {luck: {default: 6, range: 0..6}}
dice: {die: {sides: 6}}
actions:
  wait: {}
  gamble:
    do: |
      roll die
      if die <= luck: finish with won
      else: finish with lost
phases:
  turn: {by: player(1), actions: [wait, gamble]}
flow: [{repeat: [turn]}]
endings: {won: {winner: me}, lost: {winner: me.next}}
"""

# The score is a roll, which may be taken again once.
KEEP_OR_ROLL = """
ribbit: 1
game: Keep or roll
players: 1
dice: {die: {sides: 6}}
counters: {kept: {range: 0..6}}
actions: {keep: {do: set kept to die}, again: {do: "roll die\\nset kept to die"}}
phases: {turn: {by: players, do: roll die, actions: [keep, again], then: finish with done}}
flow: [turn]
endings: {done: {}}
score: kept
"""

# After one coin in two, and three warm-ups, the game waits for ever with nobody to ask.
STALL = """
ribbit: 1
game: Stall
players: 2
dice: {coin: {sides: 2}}
phases:
  toss: {do: "roll coin\\nif coin == 1: finish with won"}
  warm-up: {by: players}
  wait: {by: players}
flow: [toss, warm-up, warm-up, warm-up, {repeat: [wait]}]
endings: {won: {winner: player(1)}}
"""


def two_by_two(first, second, winner=""):
    """Both call 1 or 2 at once. The scores are expressions in their calls, `a` and `b`."""
    return f"""
    ribbit: 1
    game: Calls
    players: 2
    counters: {{call: {{each: player, range: 0..2, seen_by: owner}}}}
    define: {{a: player(1).call, b: player(2).call}}
    actions: {{say: {{choose: n in 1..2, do: set my.call to n}}}}
    phases: {{calling: {{together: players, actions: [say], then: finish with done}}}}
    flow: [calling]
    endings: {{done: {{{f'winner: "{winner}"' if winner else "text: Over."}}}}}
    score: ({first}) if me is player(1) else ({second})
    """
