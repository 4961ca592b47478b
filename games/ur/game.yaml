ribbit: 1
game: Royal Game of Ur
text: Race your stones along fourteen squares. The middle eight are shared, and there they can be captured.
credits: From ancient Mesopotamia. These are Irving Finkel's rules.
players: 2

options:
  pieces: {default: 7, range: 1..12, text: Stones for each player.}

tracks:
  board:
    each: player
    spaces: 14
    shared: 5..12
    ends: [start, home]
    holds: 1
    with:
      rosette: number in [4, 8, 14]
pieces:
  stone: {each: player, count: pieces, track: board, start: start}
dice:
  throw: {sides: 0..1, count: 4}

define:
  target(here): board(here.number + throw)
  finished: p in players where count(p.stones on home) == pieces

actions:
  move:
    text: Move a stone as far as you threw. A stone that it lands on goes back to start.
    choose: here in spaces of my.stones except home
    require:
      thrown: {that: throw > 0, else: you threw a 0}
      exact: {that: here.number + throw <= home.number, else: a stone needs an exact throw to get home}
      own: {that: target(here) is home or my.stones on target(here) is empty, else: your own stone is there}
      safe: {that: target(here) in free or not target(here).rosette, else: a stone on a rosette is safe}
    do:
      capture: "if target(here) is not home: move stones on target(here) to start"
      move: move my.stone from here to target(here)
      rosette: "if target(here).rosette: go again"

phases:
  round: {by: players, phases: [turn]}
  turn:
    text: Throw four two-sided dice, and move if you can. Landing on a rosette gives another throw.
    do: |
      roll throw
      if can move: ask me to move
flow: [{repeat: [round]}]

endings:
  all-home:
    text: The first player with every stone home wins.
    when: finished is not empty
    winner: the finished

progress: sum(s.number * count(my.stones on s) for s in spaces of my.stones)

examples:
  rosette:
    moves: [roll 4, move start, roll 1, move 4]
    then: my.stones on 5 is not empty
  capture:
    given: |
      move my.stone from start to 4
      move player(2).stone from start to 6
    moves: [roll 2, move 4]
    then: count(player(2).stones on start) == pieces
  refusals:
    given: |
      for n in [2, 6, 14]: move my.stone from start to n
      move player(2).stone from start to 8
    moves: [roll 2]
    legal: [move 2]
    illegal: {move start: own, move 6: safe, move 14: exact}
  no-move:
    moves: [roll 0, roll 3, move start]
    then: player(2).stones on 3 is not empty
  last-stone:
    options: {pieces: 1}
    given: move my.stone to 14
    moves: [roll 1, move 14]
    winners: [1]

display:
  rosette: {symbol: ✿, colour: yellow}
  board:
    layout: |
      start  .  4..1@1  ..  14..13@1  .  home
      start  .  5..12                 .  home
      start  .  4..1@2  ..  14..13@2  .  home
