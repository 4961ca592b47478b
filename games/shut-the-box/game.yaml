ribbit: 1
game: Shut the Box
text: Roll the dice, and shut open tiles that add up to the roll. Shut them all to win.
credits: Traditional.
players: 1

options:
  tiles: {default: 9, range: 1..12, text: The tiles run from 1 to this number.}
  dice: {default: 2, range: 1..4, text: How many dice you roll.}

cards:
  flap: {with: {value: 1..tiles}, start: open}
zones:
  open: {}
  closed: {}
dice:
  throw: {sides: 6, count: dice}

define:
  rolled: throw
  total(flaps): sum(f.value for f in flaps)

actions:
  shut:
    text: Shut any open tiles that add up to the roll.
    choose: some chosen in open
    require:
      adds-up: {that: total(chosen) == rolled, else: "they must add up to {rolled}"}
    do: move chosen to closed

phases:
  turn:
    by: players
    do:
      roll: roll throw
      stuck: "if not can shut: finish with stuck"
    actions: [shut]
flow: [{repeat: [turn]}]

endings:
  box-shut: {text: You win when every tile is shut., when: open is empty, winner: player(1)}
  stuck: {text: You lose if no open tiles add up to the roll.}

progress: -total(open)

invariants:
  tiles-kept: count(open) + count(closed) == tiles

examples:
  any-set: {moves: [roll 7], legal: [shut 7, shut 3 4, shut 1 2 4], illegal: {shut 1 2: adds-up}}
  stuck: {moves: [roll 2, shut 2, roll 2], ending: stuck, winners: []}
  box-shut: {options: {tiles: 4}, moves: [roll 3, shut 1 2, roll 7, shut 3 4], winners: [1]}

display:
  open: {name: open tiles}
  closed: {name: shut tiles}
