"""Small games that try the adapters' corners."""

# Seat 2 never learns which card seat 1 holds, although which copy of a card it is dealt depends on that.
COPIES = """
    ribbit: 1
    game: Copies
    players: 2
    cards: {coin: {with: {value: 1..2}, copies: 2, start: deck}}
    zones: {deck: {seen_by: nobody}, hand: {each: player, seen_by: owner}, box: {seen_by: nobody}}
    actions: {stow: {choose: card in my.hand, do: move card to box}}
    phases:
      dealing: {by: players, do: deal 1 from deck to my.hand}
      stowing: {by: players, actions: [stow], then: finish with over}
    flow: [dealing, stowing]
    endings: {over: {}}
"""
# Seat 1 writes a number down, which the rules then forget. The scores do not add up to nothing.
NOTES = """
    ribbit: 1
    game: Notes
    players: 2
    counters: {note: {each: player, range: 0..3, seen_by: owner}}
    actions: {write: {choose: n in 1..3, secret: true, do: set my.note to n}, wipe: {do: set my.note to 0}}
    phases:
      writing: {by: players, actions: [write]}
      wiping: {by: players, actions: [wipe]}
      again: {by: players, actions: [write], then: finish with over}
    flow: [writing, wiping, again]
    endings: {over: {}}
    score: my.note
"""
# Few moves are legal, but there are too many thinkable ones to number.
VAST = """
    ribbit: 1
    game: Vast
    players: 1
    actions:
      name: {choose: ["a in [0, 200]", "b in [0, 200]", "c in [0, 200]"], do: finish with over}
    phases: {turn: {by: players, actions: [name]}}
    flow: [turn]
    endings: {over: {winner: me}}
"""
STUCK = """
    ribbit: 1
    game: Stuck
    players: 1
    actions: {go: {}}
    phases: {turn: {by: players, actions: [go]}}
    flow: [turn]
"""
