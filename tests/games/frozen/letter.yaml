ribbit: 1
game: Tiny Letter
text: Draw one, play one. Knock the others out, or hold the highest card when the deck runs out.
players: 2..3

cards:
  role:
    table:
      Guard: {rank: 1, copies: 3}
      Priest: {rank: 2, copies: 1}
      Baron: {rank: 3, copies: 2}
      Handmaid: {rank: 4, copies: 1}
      King: {rank: 6, copies: 1}
      Princess: {rank: 8, copies: 1}
    copies: copies
    start: deck
zones:
  deck: {seen_by: nobody}
  aside: {seen_by: nobody}
  hand: {each: player, seen_by: owner}
  discards: {seen_by: all}
markers:
  protected: {each: player, holds: flag}

define:
  targets: p in players where p is not me and not p.protected

actions:
  guard:
    text: Name a card. If they hold it they are out.
    choose:
      - target in targets
      - guess in role except Guard
    require: {held: my.hand has Guard}
    do: |
      move Guard from my.hand to discards
      if target.hand has guess: eliminate target
  priest:
    choose: target in targets
    require: {held: my.hand has Priest}
    do: |
      move Priest to discards
      reveal target.hand to me
  baron:
    choose: target in targets
    require: {held: my.hand has Baron}
    do: |
      move Baron from my.hand to discards
      if my.hand.rank > target.hand.rank: eliminate target
      else if my.hand.rank < target.hand.rank: eliminate me
  handmaid:
    require: {held: my.hand has Handmaid}
    do: |
      move Handmaid from my.hand to discards
      set my.protected to true
  king:
    choose: target in targets
    require: {held: my.hand has King}
    do: |
      move King from my.hand to discards
      let mine be the c in my.hand
      move target.hand to my.hand
      move mine to target.hand
  toss:
    text: With nobody to target, discard a card.
    choose: card in my.hand
    require: {stuck: targets is empty}
    do: move card to discards

phases:
  setup:
    do: |
      deal 1 from deck to aside
      for p in players: deal 1 from deck to p.hand
  turn:
    by: players
    do: |
      set my.protected to false
      deal 1 from deck to my.hand
    actions: [guard, priest, baron, handmaid, king, toss]
flow: [setup, {repeat: turn}]

endings:
  survivor:
    when: count(players) is 1
    winner: players
  showdown:
    when: deck is empty
    winner: p in players with highest p.hand.rank
