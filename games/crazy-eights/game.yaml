ribbit: 1
game: Crazy Eights
text: Match the top card by rank or by suit. An eight is wild, and names a suit. Be the first to play all your cards.
credits: Traditional.
players: 2..5
include: [standard-deck]

options:
  draw_limit: {default: 5, range: 1..52, text: The most cards that you may draw in a turn.}

zones:
  stock: {seen_by: nobody, start: standard, ruling: The pile is never shuffled to make a new stock.}
  hand: {each: player, seen_by: owner}
  pile: {ordered: true}
markers:
  wanted: {holds: word, text: The suit to follow.}
counters:
  drawn: {range: 0..draw_limit}
  passes: {range: 0..count(seats) + 1, text: Passes in a row since the stock ran out.}

define:
  cost(card): 50 if card.rank is 8 else lowest(card.value, 10)
  penalty:
    is: sum(cost(c) for c in my.hand)
    text: An eight left in your hand costs 50, a picture or an ace 10, and any other card its number.

actions:
  play:
    text: Play an eight, or a card of the top card's rank or of the suit that is wanted.
    choose: card in my.hand
    require:
      match:
        that: card.rank is 8 or card.suit is wanted or card.rank is (top of pile).rank
        else: "play {wanted}, an eight or the rank of {top of pile}"
    do: |
      move card to pile
      set drawn to 0
      set passes to 0
      if my.hand is empty: finish with out
      if card.rank is 8: ask me to name
      else: set wanted to card.suit
  name:
    text: After an eight, name the suit that is wanted.
    choose: suit in suits
    do: set wanted to suit
  draw:
    text: Draw a card and go on with your turn. You may do so even if you could play.
    require:
      stock: {that: stock is not empty, else: the stock is empty}
      limit: {that: drawn < draw_limit, else: "you have drawn {draw_limit} cards"}
    do: |
      deal 1 from stock to my.hand
      add 1 to drawn
      go again
  pass:
    text: Pass, once you can draw no more.
    require:
      drawn-out: {that: not can draw, else: you can still draw}
    do: |
      set drawn to 0
      if stock is empty: add 1 to passes

phases:
  dealing:
    text: Deal five cards each, or seven to two players. Turn up a card that is not an eight.
    do: |
      for p in players: deal (7 if count(players) == 2 else 5) from stock to p.hand
      deal 1 from stock to pile
      while (top of pile).rank is 8:
        move pile to stock
        deal 1 from stock to pile
      set wanted to (top of pile).suit
  turn: {by: players, actions: [play, draw, pass]}
flow: [dealing, {repeat: [turn]}]

endings:
  out: {text: The first player with no cards wins., winner: me}
  blocked:
    text: With the stock gone, if everyone passes and the first of them passes again, the cheapest hand wins.
    when: passes > count(players)
    winner: p in players with lowest p.penalty
    shared_win: true

score: -penalty
progress: -count(my.hand)

invariants:
  cards-kept: count(stock) + count(hand) + count(pile) == 52

examples:
  matching:
    at: turn
    given: |
      move [5H, 9C, 8S, KD] to my.hand
      move 9H to pile
      set wanted to hearts
    legal: [play 5H, play 9C, play 8S, draw]
    illegal: {play KD: match, pass: drawn-out}
  wild-eight:
    at: turn
    given: |
      move [8S, KD] to my.hand
      move [2S, 2C] to my.next.hand
      move 9H to pile
    moves: [play 8S, name clubs]
    legal: [play 2C]
    illegal: {play 2S: match}
  drawn-out:
    options: {draw_limit: 2}
    at: turn
    given: move 9H to pile
    moves: [draw, deal 2C, draw, deal 3C]
    legal: [pass]
    illegal: {draw: limit}
  last-card:
    at: turn
    given: |
      move 9C to my.hand
      move [8D, AS, 3C] to my.next.hand
      move 9H to pile
    moves: [play 9C]
    winners: [1]
    then: my.next.penalty == 63
  blocked:
    players: 2
    at: turn
    given: |
      move KC to my.hand
      move 2C to my.next.hand
      move stock to pile
    moves: [pass, pass, pass]
    winners: [2]

display:
  wanted: {name: suit wanted}
  passes: {drawn: false}
