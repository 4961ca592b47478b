"""Small games, each with one way to keep a secret."""

from tiny import spec

CARDS = """
    cards: {pip: {with: {v: 1..4}, start: deck}}
    zones:
      deck: {seen_by: nobody}
      hand: {each: player, seen_by: owner}
      down: {each: player, seen_by: owner}
      table: {}
"""

# Chance picks a number that only a name holds.
PICKED = spec("""
    counters: {said: {range: 0..3}}
    actions:
      guess: {choose: g in 1..3, do: set said to g}
    phases:
      turn:
        do: |
          pick n in 1..3 at random
          ask player(2) to guess
          if said == n: finish with found
          finish with missed
    flow: [turn]
    endings: {found: {winner: player(2)}, missed: {winner: player(1)}}
""")

# Which way the rules have gone is all that keeps the secret.
FORKED = spec("""
    markers: {said: {holds: word}}
    words: {sides: [left, right]}
    actions:
      hide:
        secret: true
        discloses: hide
        choose: side in sides
        do: |
          if side is left:
            say "Ready"
            ask my.next to guess
            if said is left: finish with found
          else:
            say "Ready"
            ask my.next to guess
            if said is right: finish with found
      guess: {choose: g in sides, do: set said to g}
    phases:
      turn: {by: player(1), actions: [hide], then: finish with missed}
    flow: [turn]
    endings: {found: {winner: player(2)}, missed: {winner: player(1)}}
""")

# Seat 2's bid waits while seat 1's is carried out.
PENDING = spec("""
    counters: {bid: {each: player, range: 0..3, seen_by: owner}, said: {range: 0..3}}
    actions:
      offer:
        secret: true
        choose: n in 1..3
        do: |
          set my.bid to n
          if me is player(1): ask me to guess
      guess: {choose: g in 1..3, do: set said to g}
    phases:
      turn: {together: players, actions: [offer], then: finish with over}
    flow: [turn]
    endings: {over: {winner: player(1) if said == player(2).bid else player(2)}}
""")

FACE_DOWN = spec(
    CARDS
    + """
    actions:
      lay: {choose: card in pip, require: {mine: card in my.hand}, do: move card to my.down}
    phases:
      dealing: {by: players, do: deal 2 from deck to my.hand}
      turn: {by: players, actions: [lay], then: finish with over}
    flow: [dealing, turn]
"""
)

# A set is chosen of a card that all see and one that they do not.
HALF_SEEN = spec(
    CARDS
    + """
    actions:
      take: {choose: 2 cards in my.hand + table, do: move cards to my.down}
      wait: {}
    phases:
      dealing:
        do: |
          move pip within [2] to table
          deal 1 from deck to player(1).hand
      turn: {by: player(1), actions: [take]}
      last: {by: player(2), actions: [wait], then: finish with over}
    flow: [dealing, turn, last]
"""
)

# Seat 1 knows one of seat 2's two cards, and seat 3 draws one.
BLIND_DRAW = spec(
    CARDS
    + """
    players: 3
    actions: {wait: {}, pass: {}}
    phases:
      setup:
        do: |
          deal 1 from deck to player(2).hand
          reveal player(2).hand to player(1)
          deal 1 from deck to player(2).hand
          deal 1 from player(2).hand to player(3).hand
      turn: {by: player(1), actions: [wait, pass], then: finish with over}
    flow: [setup, turn]
"""
)

# Which copy a seat is dealt depends on what went before.
COPIES = spec("""
    cards: {pip: {with: {v: 1..2}, copies: 3, start: deck}}
    zones: {deck: {seen_by: nobody}, hand: {each: player, seen_by: owner}, table: {}}
    actions:
      lay: {choose: card in my.hand, do: move card to table}
    phases:
      dealing:
        by: players
        do: |
          deal 1 from deck to my.hand face up
          deal 2 from deck to my.hand
      turn: {by: players, actions: [lay]}
    flow: [dealing, turn, turn, turn]
    endings: {over: {when: hand is empty}}
""")

FOG = spec("""
    counters: {spot: {each: player, range: 0..9, seen_by: owner}}
    actions:
      march: {secret: wholly, do: add 1 to my.spot}
      ride: {secret: wholly, choose: n in 2..3, do: add n to my.spot}
      rest: {secret: wholly}
      shout: {}
    phases:
      turn: {by: players, actions: [march, ride, rest, shout]}
      last: {do: finish with over}
    flow: [turn, turn, last]
    endings: {over: {winner: p in players with highest p.spot}}
""")

# Seat 1 has seen seat 2's hand, and then seats 2 and 3 swap.
SWAP = spec(
    CARDS
    + """
    players: 3
    actions:
      swap:
        do: |
          let mine be my.hand
          move my.next.hand to my.hand
          move mine to my.next.hand
    phases:
      dealing: {by: players, do: deal 1 from deck to my.hand}
      peek: {do: reveal player(2).hand to player(1)}
      turn: {by: player(2), actions: [swap]}
    flow: [dealing, peek, {repeat: [turn]}]
"""
)

ORDERED = spec("""
    cards: {pip: {with: {v: 1..3}, copies: 2, start: deck}}
    zones:
      deck: {seen_by: nobody, ordered: true}
      hand: {each: player, seen_by: owner}
      pile: {ordered: true}
    actions:
      peek: {do: reveal top 2 of deck to me}
      draw: {require: {some: count(deck) > 2}, do: deal 1 from deck to my.hand}
      bury: {do: move top of deck to bottom of deck}
      stack: {choose: card in my.hand, do: move card to deck}
      turn: {require: {some: count(deck) > 2}, do: deal 1 from deck to pile}
      mix: {do: shuffle deck}
    phases:
      turn: {by: players, actions: [peek, draw, bury, stack, turn, mix]}
""")

ALL = {name.lower(): text for name, text in [*globals().items()] if name.isupper() and name != "CARDS"}
