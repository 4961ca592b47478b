ribbit: 1
game: Game of the Goose
text: Race to square 63 with two dice. Geese carry you on; the inn, the well, the maze, the prison and death hold you back.
credits: Traditional. These are the Dutch rules.
players: 2..4

tracks:
  board:
    spaces: 0..63
    with:
      goose: number in [5, 9, 14, 18, 23, 27, 32, 36, 41, 45, 50, 54, 59]
      leads-to: {6: 12, 42: 30}
      inn: number == 19
      trap: number in [31, 52]
      death: number == 58
pieces:
  token: {each: player, track: board, start: 0}
dice:
  red: {sides: 6}
  white: {sides: 6}
markers:
  resting: {each: player, holds: flag, text: At the inn you miss one turn.}

define:
  square: my.token.space
  trapped:
    is: square.trap and count(tokens on square) == 1
    text: In the well (31) or the prison (52) you wait until someone joins you.
  held:
    is: trapped and some p in players where not p.trapped
    ruling: If everyone is trapped, the player whose turn it is goes free. The old rules leave them there for ever.

phases:
  round: {by: players, phases: [turn]}
  turn:
    text: >
      Go as far as you throw, and as far again from each goose. Past 63, count backwards. The bridge (6) leads to 12,
      the maze (42) to 30, and death (58) to the start. If the square is taken, stay where you were. A 9 from the
      start goes to 53 if it is a 4 and a 5, or else to 26.
    do: |
      if my.resting: set my.resting to false
      else if not held: do throw
flow: [{repeat: [round]}]

steps:
  throw: |
    roll red
    roll white
    let stride be red + white
    let reached be square.number + stride
    if square is 0 and stride == 9: set reached to 53 if red in [4, 5] else 26
    while reached > 63 or board(reached).goose:
      if reached > 63:
        set reached to 63 - (reached - 63)
        set stride to -stride
      else: add stride to reached
    let there be board(reached)
    if there.death: do land(board(0))
    else if there.leads-to > 0: do land(board(there.leads-to))
    else: do land(there)
  land(there): |
    if there.trap or tokens on there is empty:
      move my.token to there
      if there.inn: set my.resting to true

endings:
  home:
    text: The first to land on 63 wins.
    when: tokens on 63 is not empty
    winner: (token on 63).owner

progress: square.number

invariants:
  geese-fly-on: no p in players where p.square.goose

examples:
  goose: {moves: [roll 2, roll 3], then: square is 10}
  bridge: {moves: [roll 2, roll 4], then: square is 12}
  opening-nine: {moves: [roll 4, roll 5, roll 6, roll 3], then: square is 53 and player(2).square is 26}
  taken: {moves: [roll 1, roll 2, roll 2, roll 1], then: player(2).square is 0}
  back-over-a-goose: {given: move my.token to 60, moves: [roll 3, roll 4], then: square is 52}
  inn: {given: move my.token to 16, moves: [roll 1, roll 2], then: my.resting}
  home: {given: move my.token to 60, moves: [roll 1, roll 2], winners: [1]}
  both-trapped:
    players: 2
    given: |
      move my.token to 29
      move my.next.token to 50
    moves: [roll 1, roll 1, roll 1, roll 1, roll 1, roll 1]
    then: square is 33

display:
  red: {name: red die}
  white: {name: white die}
  goose: {symbol: g, colour: green}
  inn: {symbol: z, colour: yellow}
  trap: {name: well or prison, symbol: "#", colour: red}
  death: {symbol: †, colour: grey}
  leads-to: {name: leads to, symbol: →, shape: arrow}
  board:
    layout: |
      21 20 19 18 17 16 15 14
      22 43 42 41 40 39 38 13
      23 44 57 56 55 54 37 12
      24 45 58 63 62 53 36 11
      25 46 59 60 61 52 35 10
      26 47 48 49 50 51 34 9
      27 28 29 30 31 32 33 8
      0  1  2  3  4  5  6  7
