ribbit: 1
game: Leduc Poker
text: Poker with six cards. Each player antes a chip and gets a card. They bet, a shared card is turned up, and they bet again.
credits: By Southey, Bowling, Larson, Piccione, Burch, Billings and Rayner.
players: 2

cards:
  honour: {with: {rank: [J, Q, K], suit: [S, H]}, start: deck}
zones:
  deck: {seen_by: nobody}
  hand: {each: player, seen_by: owner}
  board: {}
counters:
  stake: {each: player, range: 1..13, start: 1}
  raises: {range: 0..2}

define:
  level: my.stake == my.next.stake
  pair: my.hand.rank is board.rank
  stronger: pair or not my.next.pair and my.hand.rank > my.next.hand.rank

actions:
  fold:
    text: Give up your stake.
    require:
      facing: {that: not level, else: there is no bet to fold to}
    do: finish with fold
  call:
    text: Match the other stake. If there is no bet, that costs nothing.
    do: set my.stake to my.next.stake
  raise:
    text: Match the other stake and add 2, or 4 once the shared card is up.
    require:
      limit: {that: raises < 2, else: two raises in a round is the limit}
    do: |
      set my.stake to my.next.stake + (2 if board is empty else 4)
      add 1 to raises

phases:
  dealing: {by: players, do: deal 1 from deck to my.hand}
  betting:
    text: Seat 1 begins. Betting goes on until both have spoken and the stakes are level.
    by: players
    actions: [fold, call, raise]
    until: level and (raises > 0 or me is player(2))
    then: set raises to 0
  flop: {do: deal 1 from deck to board}
  showing:
    do: |
      reveal hand
      finish with showdown
flow: [dealing, betting, flop, betting, showing]

endings:
  fold: {text: A player who folds loses., winner: my.next}
  showdown:
    text: A pair with the shared card wins, or else the higher card. Equal ranks draw.
    winner: p in players where p.stronger

score: 0 if winners is empty else my.next.stake if me in winners else -my.stake

invariants:
  one-raise-apart: all p in players have p.stake - p.next.stake <= 4

examples:
  bluff: {moves: [deal J-S, deal K-S, raise, fold], ending: fold, winners: [1]}
  two-raises: {moves: [deal J-S, deal K-S, call, raise, raise], legal: [fold, call], illegal: {raise: limit}}
  pair-beats-king:
    moves: [deal J-S, deal K-S, raise, call, deal J-H, raise, call]
    winners: [1]
    then: my.stake == 7
  equal-ranks: {moves: [deal Q-S, deal Q-H, call, call, deal K-S, call, call], ending: showdown, winners: []}

display:
  J: {name: Jack}
  Q: {name: Queen}
  K: {name: King}
  S: {name: spades, symbol: ♠}
  H: {name: hearts, symbol: ♥, colour: red}
  board: {name: shared card}
