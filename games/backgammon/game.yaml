ribbit: 1
game: Backgammon
text: Bring your fifteen checkers home and bear them off. A checker that stands alone can be hit. There is no doubling cube.
credits: Traditional.
players: 2

seats:
  colour: [white, red]
  back: [24, 1]
  front: [1, 24]
tracks:
  board: {spaces: 24, text: The points are numbered as seat 1 counts them.}
  bar: {each: player, spaces: 1}
  tray: {each: player, spaces: 1}
routes:
  way: {each: player, through: [my.bar, board from my.back to my.front, my.tray]}
pieces:
  checker: {each: player, count: 15, track: way}
dice:
  left: {sides: 6}
  right: {sides: 6}
counters:
  unplayed: {each: 1..6, range: 0..4, text: How often each number is still to be played.}
markers:
  opener: {holds: player}

define:
  point(n): n spaces before my.tray along my.way
  home: "[point(n) for n in 1..6]"
  occupied: spaces of my.checkers except my.tray
  target(here, pips): (pips spaces after here along my.way) otherwise my.tray
  stake: >
    1 if my.checkers on my.tray is not empty else 2 if occupied within (my.bar + my.next.home) is empty else 3

actions:
  move:
    text: Move a checker by one of your dice. If it lands on a lone enemy checker, that goes to the bar.
    choose: [here in occupied, pips in 1..6 where unplayed(pips) > 0]
    require:
      enter: {that: here is my.bar or my.bar not in occupied, else: a checker on the bar must enter first}
      open: {that: "count(my.next.checkers on target(here, pips)) < 2", else: that point is blocked}
      all-home:
        that: target(here, pips) is not my.tray or occupied except home is empty
        else: all your checkers must be home before you bear off
      exact:
        that: (pips spaces after here along my.way) is not nothing or here is first my.way within occupied
        else: only your rearmost checker can bear off with pips to spare
      both-dice: {that: afterwards can move if possible, else: you must play both dice if you can}
      higher-die:
        that: pips == highest(left, right) or afterwards can move if possible
        else: if you can play only one die, it must be the higher
    do:
      hit: move my.next.checkers on target(here, pips) to my.next.bar
      move: move my.checker from here to target(here, pips)
      use: subtract 1 from unplayed(pips)

steps:
  throw: |
    roll left
    roll right

phases:
  set-up:
    text: Set out the checkers. Each player rolls one die until they differ, and the higher begins with that roll.
    do: |
      for p in players:
        for n in [24, 24, 13, 13, 13, 13, 13, 8, 8, 8, 6, 6, 6, 6, 6]: place p.checker on p.point(n)
      while left == right: do throw
      set opener to player(1) if left > right else player(2)
  opening: {by: opener, phases: [moving]}
  turn: {by: players, first: opener.next, do: do throw, phases: [moving]}
  moving:
    text: Play each die once, or a double four times.
    do: |
      for n in 1..6: set unplayed(n) to 0 if n not in [left, right] else 4 if left == right else 1
    while: can move
    actions: [move]
flow: [set-up, opening, {repeat: [turn]}]

endings:
  borne-off:
    text: >
      The first to bear off every checker wins a point. It is two points if the loser has borne off none, and three
      if the loser also has a checker on the bar or in the winner's home.
    when: some p in players where count(p.checkers on p.tray) == 15
    winner: the p in players where count(p.checkers on p.tray) == 15

score: my.next.stake if me in winners else -stake
progress: sum(count(my.checkers on s) * (my.checker on s).distance for s in spaces of my.checkers)

invariants:
  one-side-a-point: spaces of player(1).checkers within spaces of player(2).checkers is empty

examples:
  opening-roll:
    moves: [roll 2, roll 2, roll 5, roll 3]
    legal: [move 13 5, move 24 3]
    illegal: {move 24 5: open, move 13 4: pips, move 6 5: open}
  hit:
    moves: [roll 2, roll 1, move 6 2, move 6 1, roll 3, roll 6, move 1 3, move 1 6, roll 1, roll 2]
    legal: [move bar1 1]
    illegal: {move 13 2: enter}
  both-dice:
    text: After 8 to 7 no 6 could be played, so the 1 must be played from the back.
    at: opening
    given: |
      set opener to me
      set left to 6
      set right to 1
      for n in [24, 8]: place my.checker on n
      for n in [18, 18, 2, 2, 1, 1]: place my.next.checker on n
    legal: [move 24 1]
    illegal: {move 8 1: both-dice}
  higher-die:
    at: opening
    given: |
      set opener to me
      set left to 6
      set right to 1
      place my.checker on 24
      for n in [17, 17]: place my.next.checker on n
    legal: [move 24 6]
    illegal: {move 24 1: higher-die}
  gammon:
    at: turn
    player: 1
    given: |
      set opener to my.next
      repeat 13 times: place my.checker on my.tray
      for n in [2, 4]: place my.checker on n
      place my.next.checker on 12
    moves: [roll 6, roll 5, move 4 5, move 2 6]
    winners: [1]
    then: my.next.stake == 2

display:
  checker: {symbol: ●}
  left: {name: left die}
  right: {name: right die}
  back: {drawn: false}
  front: {drawn: false}
  opener: {drawn: false}
  unplayed: {drawn: false}
  board:
    shape: point
    layout: |
      13..18  bar1@1  19..24  .  tray1@2
      12..7   bar1@2  6..1    .  tray1@1
