# A small race that already works. Change one thing at a time, and after each change run:
#   ribbit check $file
#   ribbit play $file
ribbit: 1
$title
text: Race to the last space. Walk to get your breath back, or spend it on a dash.
players: 2..3

# Settings that `--set length=12` or a variant can change.
options:
  length: {default: 10, range: 8..50, text: The number of the last space.}

# What the game is played with. There can also be `cards`, `zones` (decks and hands) and `markers`.
tracks:
  course: {spaces: 0..length}
pieces:
  runner: {each: player, track: course, start: 0}
dice:
  die: {sides: 4}
counters:
  breath: {each: player, range: 0..2, start: 1}

# Names for things that the rules mention. `me` and `my` mean the player whose turn it is.
define:
  to-go: length - my.runner.space.number

# What a player can do. A move is the action's name and then its choices, such as `dash 2`.
actions:
  walk:
    text: Move one space, and get one breath back.
    do: |
      advance my.runner by 1
      if my.breath < 2: add 1 to my.breath
  dash:
    text: Spend breath and roll. Move as far as both together.
    ruling: The last space needs no exact roll.   # a ruling settles what the printed rules leave open
    choose: effort in 1..2
    require:
      breath: {that: effort <= my.breath, else: "you have only {my.breath} breath"}
    do: |
      subtract effort from my.breath
      roll die
      advance my.runner by lowest(effort + die, to-go)

# Who acts when. With `together: players` in place of `by: players`, all choose at once.
phases:
  turn: {by: players, actions: [walk, dash]}
flow: [{repeat: [turn]}]

endings:
  finish-line:
    text: The first to reach the last space wins.
    when: some p in players where p.to-go == 0
    winner: the p in players where p.to-go == 0

# `ribbit check` makes sure that these always hold...
invariants:
  one-winner: count(p in players where p.to-go == 0) <= 1

# ...and that these little games go as you say.
examples:
  first-dash:
    moves: [dash 1, roll 3]
    then: player(1).runner.space is course(4)
  out-of-breath:
    illegal: {dash 2: breath}
