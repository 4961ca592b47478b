ribbit: 1
game: Kuhn Poker
text: The smallest poker. Each player antes one chip and gets one of three cards; there is at most one bet.
credits: By Harold W. Kuhn.
players: 2

cards:
  honour: {table: {J: {rank: 1}, Q: {rank: 2}, K: {rank: 3}}, start: deck}
zones:
  deck: {seen_by: nobody}
  hand: {each: player, seen_by: owner}
counters:
  stake: {each: player, range: 1..2, start: 1}

actions:
  check: {text: Bet nothing.}
  bet:
    text: Add a chip. The other player must call or fold.
    do: |
      add 1 to my.stake
      ask my.next to call or fold
  call: {text: Match the bet., do: add 1 to my.stake}
  fold: {text: Give up your ante., do: finish with fold}

phases:
  dealing:
    by: players
    do: deal 1 from deck to my.hand
  betting:
    text: In turn, check or bet, until someone has bet.
    by: players
    phases: [opening]
  opening: {when: my.stake == 1, actions: [check, bet]}
  showing:
    do: |
      reveal hand
      finish with showdown
flow: [dealing, betting, showing]

endings:
  fold: {text: A player who folds loses., winner: my.next}
  showdown: {text: The higher card wins., winner: the p in players with highest p.hand.rank}

score: my.next.stake if me in winners else -my.stake

examples:
  both-check: {moves: [deal J, deal K, check, check], ending: showdown, winners: [2]}
  bluff: {moves: [deal J, deal K, bet, fold], ending: fold, winners: [1]}
  late-bet: {moves: [deal K, deal Q, check, bet, call], winners: [1], then: my.stake == 2}

display:
  J: {name: Jack}
  Q: {name: Queen}
  K: {name: King}
