ribbit: 1
game: Ludo
text: Bring your four men round the board and into your goal. Land on another player's man to send it back to its yard.
credits: Traditional. These are the rules of the German game, Mensch ärgere dich nicht.
players: 2..4

seats:
  colour: [red, blue, green, yellow]
  corner: [1, 11, 21, 31]
tracks:
  loop: {shape: ring, spaces: 40, holds: 1}
  yard: {each: player, spaces: 1}
  goal: {each: player, spaces: 4, holds: 1}
routes:
  way: {each: player, through: [my.yard, loop from my.gate, my.goal]}
pieces:
  man: {each: player, count: 4, plural: men, track: way, start: my.yard}
dice:
  die: {sides: 6}

define:
  across: {is: 2 if count(seats) == 2 else 3, text: The seat across from seat 1. Two players sit opposite each other.}
  gate: 21 if my.number == across else my.corner
  target(here): loop(my.gate) if here is my.yard else die spaces after here along my.way
  waiting: my.men on my.yard is not empty

actions:
  move:
    text: Move a man as far as you rolled, or with a 6 from your yard to your gate.
    ruling: Men may jump over each other in the goal.
    choose: here in spaces of my.men
    require:
      six: {that: here is not my.yard or die == 6, else: a man needs a 6 to leave the yard}
      exact: {that: target(here) is not nothing, else: that would go past the end of your goal}
      own: {that: my.men on target(here) is empty, else: your own man is there}
      clear: {that: waiting and here is loop(my.gate) if possible, else: clear your gate for the men in your yard}
      enter: {that: here is my.yard if possible, else: a 6 must bring a man out of the yard}
    do:
      capture: "for p in players except me: move p.men on target(here) to p.yard"
      move: move my.man from here to target(here)
      win: "if count(my.men on my.goal) == 4: finish with all-home"

phases:
  round: {by: players, phases: [turn]}
  turn:
    text: Roll, and move if you can. A 6 gives another roll.
    do: |
      roll die
      if can move: ask me to move
      if die == 6: go again
flow: [{repeat: [round]}]

endings:
  all-home: {text: The first player with four men in their goal wins., winner: me}

progress: sum((my.man on s).distance + 10 for s in spaces of my.men except my.yard)

invariants:
  four-men: all p in players have count(p.men) == 4

examples:
  six-to-start: {moves: [roll 3, roll 6, move yard1], then: player(2).men on player(2).gate is not empty}
  clear-the-gate:
    given: move my.man from my.yard to 20
    moves: [roll 6, move yard1, roll 2]
    legal: [move 1]
    illegal: {move 20: clear, move yard1: six}
  must-enter: {given: move my.man from my.yard to 20, moves: [roll 6], illegal: {move 20: enter}}
  capture:
    given: |
      move my.man from my.yard to 5
      move my.next.man from my.next.yard to 8
    moves: [roll 3, move 5]
    then: count(my.next.men on my.next.yard) == 4
  last-man:
    given: |
      for s in [loop(40), my.goal(1), my.goal(2), my.goal(4)]: move my.man from my.yard to s
    moves: [roll 3, move 40]
    winners: [1]

display:
  corner: {drawn: false}
  loop:
    shape: round
    layout: |
      yard1@1  yard1@1  ..  9   10  11  ..  yard1@{5 - across}  yard1@{5 - across}
      yard1@1  yard1@1  ..  8   goal1@{5 - across}  12  ..  yard1@{5 - across}  yard1@{5 - across}
      ....                  7   goal2@{5 - across}  13  ....
      ....                  6   goal3@{5 - across}  14  ....
      1..5                      goal4@{5 - across}  15..19
      40  goal1..4@1            .        goal4..1@{across}  20
      39..35                    goal4@4  25..21
      ....                  34  goal3@4  26  ....
      ....                  33  goal2@4  27  ....
      yard1@4  yard1@4  ..  32  goal1@4  28  ..  yard1@{across}  yard1@{across}
      yard1@4  yard1@4  ..  31  30  29  ..  yard1@{across}  yard1@{across}
