ribbit: 1
game: Four in a Row
text: Drop discs into an upright grid. Four of yours in a row, a column or a diagonal win.
credits: Traditional.
players: 2

options:
  columns: {default: 7, range: 4..12}
  rows: {default: 6, range: 4..12}

seats:
  colour: [red, yellow]
tracks:
  board: {shape: grid, columns: columns, rows: rows, holds: 1}
pieces:
  disc: {each: player, count: (columns * rows + 1) / 2, track: board}

actions:
  drop:
    text: Drop a disc into a column. It falls to the lowest free space.
    choose: column in 1..columns
    require:
      room: {that: "board(column, rows) in free", else: that column is full}
    do: |
      place my.disc on first s in free where s.column == column
      if 4 of my.discs in a line: finish with four

phases:
  turn: {by: players, actions: [drop]}
flow: [{repeat: [turn]}]

endings:
  four: {text: The first player with four in a line wins., winner: me}
  full: {text: A full board is a draw., when: free is empty}

invariants:
  nothing-floats: no s in spaces of discs where s.south in free

examples:
  row: {moves: [drop 1, drop 1, drop 2, drop 2, drop 3, drop 3, drop 4], winners: [1]}
  diagonal:
    moves: [drop 2, drop 1, drop 3, drop 2, drop 3, drop 3, drop 4, drop 4, drop 4, drop 4]
    winners: [2]
  full-column: {options: {rows: 4}, moves: [drop 1, drop 1, drop 1, drop 1], illegal: {drop 1: room}}

display:
  board: {shape: round, colour: "#2456b8"}
  disc: {symbol: ●}
