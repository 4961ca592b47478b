ribbit: 1
game: Snakes and Ladders
text: Roll and race to square 100. A ladder carries you up, and a snake takes you down.
credits: Traditional.
players: 1..4

tracks:
  board:
    spaces: 0..100
    with:
      ladder: {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
      snake: {16: 6, 47: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}
pieces: {token: {each: player, track: board, start: 0}}
dice: {die: {sides: 6}}
define: {square: my.token.space}

phases:
  round: {by: players, phases: [turn]}
  turn:
    text: Roll and move that far, unless it would take you past 100. Then follow any ladder or snake.
    do:
      roll: roll die
      move: "if square.number + die <= 100: advance my.token by die"
      climb: "if square.ladder > 0: move my.token to square.ladder"
      slide: "if square.snake > 0: move my.token to square.snake"
flow: [{repeat: [round]}]

endings:
  hundred:
    text: The first to reach square 100 wins.
    when: tokens on 100 is not empty
    winner: the p in players where p.square.number == 100

progress: square.number

examples:
  ladder: {moves: [roll 4], then: square.number == 14}
  snake: {given: move my.token to 10, moves: [roll 6], then: square.number == 6}
  too-far: {given: move my.token to 97, moves: [roll 4], then: square.number == 97}
  shortest-game:
    players: 1
    moves: [roll 4, roll 6, roll 6, roll 2, roll 6, roll 6, roll 4]
    winners: [1]

display:
  ladder: {symbol: ↑, colour: green, shape: arrow}
  snake: {symbol: ↓, colour: red, shape: arrow}
  board:
    layout: |
      . 100..91
      . 81..90
      . 80..71
      . 61..70
      . 60..51
      . 41..50
      . 40..31
      . 21..30
      . 20..11
      0 1..10
