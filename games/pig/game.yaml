ribbit: 1
game: Pig
text: Roll as often as you dare, adding up as you go. Hold to keep the total; roll a 1 and lose it.
credits: Traditional.
players: 2

options:
  goal: {default: 100, range: 2..1000, text: The points needed to win.}

dice:
  die: {sides: 6}
counters:
  points: {each: player, range: 0..goal - 1}
  total: {range: 0..goal + 5, text: What has been rolled so far this turn.}

actions:
  roll:
    text: A 1 loses this turn's total and ends the turn. Any other number adds to it.
    do: |
      roll die
      if die == 1: set total to 0
      else:
        add die to total
        if my.points + total >= goal: finish with goal-reached
        go again
  hold:
    text: Add this turn's total to your points, and end the turn.
    require:
      rolled: {that: total > 0, else: you must roll at least once}
    do: |
      add total to my.points
      set total to 0

phases:
  turn: {by: players, actions: [roll, hold]}
flow: [{repeat: [turn]}]

endings:
  goal-reached:
    text: The first to reach the goal wins.
    ruling: You win as soon as your points and this turn's total reach it, without having to hold.
    winner: me

progress: my.points

examples:
  hold: {moves: [roll, roll 5, roll, roll 3, hold], then: my.points == 8 and total == 0, illegal: {hold: rolled}}
  bust: {moves: [roll, roll 5, roll, roll 1], then: my.points == 0 and total == 0}
  win: {given: set my.points to 96, moves: [roll, roll 4], winners: [1]}
