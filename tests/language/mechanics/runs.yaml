ribbit: 1
game: Runs
text: Each player builds a pile for each suit, which keeps going up or keeps going down. A pile costs 10.
players: 2
include: [decktet-ranks]

zones:
  hand: {each: player}
  run: {each: [player, suits], ordered: true}

define:
  rising(pile): rank(top of pile) > rank(bottom of pile)
  follows(card, pile): >
    pile is empty or rank(card) != rank(top of pile)
    and (count(pile) == 1 or rising(pile) == (rank(card) > rank(top of pile)))
  profit: sum(sum(rank(c) for c in my.run(s) within numeral) - 10 for s in suits where my.run(s) is not empty)

actions:
  lay:
    choose: [card in my.hand, suit in card.suits]
    require: {order: "follows(card, my.run(suit))"}
    do: move card to my.run(suit)
  sell: {do: finish with sold}

phases:
  dealing:
    do: |
      move [1V, 2VL, 5SV, 8VL, 8MS, 9MS, NS] to player(1).hand
      move [3MV, 6MV, 7VY, 9VY, 4VL] to player(2).hand
  turn: {by: players, actions: [lay, sell]}
flow: [dealing, {repeat: [turn]}]
endings:
  sold: {winner: p in players where p.profit > p.next.profit}

examples:
  ranks:
    then:
      - rank(1K) == 1 and rank(5SV) == 5 and rank(PMYK) == 10 and rank(TSVY) == 11 and rank(NS) == 12
      - sum(rank(c) for c in numeral) == 132
  keeps-rising:
    moves: [lay 2VL V, lay 9VY V, lay 5SV V, lay 6MV V]
    legal: [lay 8VL V, lay 8VL L]
    illegal: {lay 1V V: order, lay 8MS V: suit}
  keeps-falling:
    moves: [lay 2VL V, lay 9VY V, lay 5SV V, lay 6MV V, lay NS S]
    legal: [lay 4VL V, lay 7VY Y]
    illegal: {lay 7VY V: order}
  piles-are-apart:
    text: Seat 1 has 2 + 5 - 10 and 9 - 10. Seat 2 has 9 + 6 + 4 + 3 - 10.
    moves: [lay 2VL V, lay 9VY V, lay 5SV V, lay 6MV V, lay NS S, lay 4VL V, lay 9MS S, lay 3MV V, sell]
    then: [my.profit == -4, my.next.profit == 12, top of my.run(S) is 9MS, bottom of my.next.run(V) is 9VY]
    winners: [2]
