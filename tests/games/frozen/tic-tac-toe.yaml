ribbit: 1
game: Tic-tac-toe
players: 2
tracks:
  board:
    spaces: 9
    holds: 1
    with:
      row: (number - 1) / 3
      file: (number - 1) mod 3
pieces:
  mark: {each: player, count: 5, track: board}
define:
  line(p, a, b, c): count(p.marks on [a, b, c]) == 3
  won(p): line(p,1,2,3) or line(p,4,5,6) or line(p,7,8,9) or line(p,1,4,7) or line(p,2,5,8) or line(p,3,6,9) or line(p,1,5,9) or line(p,3,5,7)
actions:
  put:
    choose: square in free
    do: place my.mark on square
phases:
  turn: {by: players, actions: [put]}
flow: [{repeat: [turn]}]
endings:
  three:
    when: some p in players where won(p)
    winner: p in players where won(p)
    beats: [full]
  full: {when: free is empty}
