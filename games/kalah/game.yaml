ribbit: 1
game: Kalah
text: Sow the seeds of one of your six pits round the board. Whoever gathers more seeds wins.
credits: A game of the mancala family, by William Julius Champion Jr.
players: 2

options:
  handful: {default: 4, range: 1..6, text: Seeds in each pit at the start.}

tracks:
  pits:
    each: player
    spaces: 6
    with:
      seeds: {range: 0..12 * handful, start: handful}
      facing: [6, 5, 4, 3, 2, 1]
  store:
    each: player
    spaces: 1
    with:
      seeds: {range: 0..12 * handful, start: 0}
routes:
  way: {each: player, shape: ring, through: [my.pits, my.store, my.next.pits]}

define:
  unsown: sum(s.seeds for s in my.pits)
  harvest: my.store.seeds + unsown

actions:
  sow:
    text: >
      Empty one of your pits, and drop its seeds one by one into the next pits and your own store. If the last falls
      in your store, go again. If it falls in an empty pit of yours, it captures the seeds opposite.
    ruling: With no seeds opposite, the last seed stays where it fell.
    choose: start in my.pits
    require:
      seeds: {that: start.seeds > 0, else: that pit is empty}
    do: |
      let here be start
      let taken be start.seeds
      set start.seeds to 0
      repeat taken times:
        set here to 1 space after here along my.way
        add 1 to here.seeds
      if here is my.store: go again
      else if here in my.pits and here.seeds == 1: do capture(here, my.next.pits(here.facing))

steps:
  capture(mine, theirs): |
    if theirs.seeds > 0:
      add mine.seeds + theirs.seeds to my.store.seeds
      set mine.seeds to 0
      set theirs.seeds to 0

phases:
  turn: {by: players, actions: [sow]}
flow: [{repeat: [turn]}]

endings:
  side-empty:
    text: When either player's pits are empty, each counts the seeds in their store and their pits. More seeds win.
    when: some p in players where p.unsown == 0
    winner: p in players where p.harvest > p.next.harvest

progress: my.store.seeds

invariants:
  seeds-kept: sum(p.harvest for p in players) == 12 * handful

examples:
  go-again: {moves: [sow 3], illegal: {sow 3: seeds}, then: my.store.seeds == 1 and my.pits(6).seeds == 5}
  capture:
    given: set my.pits(5).seeds to 0
    moves: [sow 1]
    then: my.store.seeds == 5 and my.next.pits(2).seeds == 0
  past-their-store:
    given: set my.pits(6).seeds to 8
    moves: [sow 6]
    then: my.next.store.seeds == 0 and my.pits(1).seeds == 5
  side-empty:
    given: |
      for s in my.pits except my.pits(6): set s.seeds to 0
    moves: [sow 6]
    winners: [2]

display:
  seeds: {shape: heap, colour: brown}
  facing: {drawn: false}
  pits:
    shape: round
    layout: |
      store1@2  6..1@2  store1@1
      store1@2  1..6@1  store1@1
