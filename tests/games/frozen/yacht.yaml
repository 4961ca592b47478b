ribbit: 1
game: Yacht
players: 1
dice:
  a: {sides: 6}
  b: {sides: 6}
  c: {sides: 6}
counters:
  points: {each: player, range: 0..99}
actions:
  keep: {}
  reroll: {do: roll a}
phases:
  turn:
    by: players
    do: |
      roll a
      roll b
      roll c
    actions: [keep, reroll]
    then: |
      set player(1).points to sum(d for d in [a, b, c])
      finish with done
flow: [turn]
endings:
  done: {}
score: my.points
