ribbit: 1
game: Glances
text: Each player holds one card. Look at another's, compare it with yours, or swap. The highest card left wins.
players: 3

cards:
  guest: {with: {rank: 1..4}, start: deck}
zones:
  deck: {seen_by: nobody}
  hand: {each: player, seen_by: owner}
  shown: {}

actions:
  look:
    choose: p in players except me
    do: reveal p.hand to me
  compare:
    choose: p in players except me
    do: |
      reveal p.hand to me
      reveal my.hand to p
      let loser be p if p.hand.rank < my.hand.rank else me
      move loser.hand to shown
      eliminate loser
  trade:
    choose: p in players except me
    do: swap my.hand with p.hand

phases:
  dealing: {by: players, do: deal 1 from deck to my.hand}
  turn:
    by: players
    actions: [look, compare, trade]
    then: |
      reveal hand
      finish with highest-card
flow: [dealing, turn]
endings:
  last-left: {when: count(players) == 1, winner: the p in players}
  highest-card: {winner: the p in players with highest p.hand.rank}

examples:
  lower-card-is-out:
    moves: [deal 2, deal 4, deal 1, compare 2]
    then: [player(1) not in players, shown is 2]
  swapped-twice:
    moves: [deal 2, deal 4, deal 1, trade 2, look 3, trade 1]
    then: [player(1).hand is 1, player(2).hand is 2]
    winners: [3]
