ribbit: 1
variant: sinking
of: king-frog
text: >
  After each round, the player of the rearmost frog sinks an empty tile. Hops skip sunken tiles, and a lap is still
  once round. When eight tiles are left no more sink, and from the next round on no card comes back.
ruling: Without the last rule, two frogs could be forced round the small pond for ever.
add:
  counters.sunk: {range: 0..count(pond)}
  actions.sink:
    text: Sink an empty tile. The others keep their numbers.
    choose: tile in free
    do: |
      remove tile from ring
      add 1 to sunk
  phases.sinking after reclaiming:
    text: The player of the rearmost frog sinks a tile, until eight are left.
    when: count(ring) > 8 and racers is not empty
    by: straggler
    actions: [sink]
  invariants.eight-stay: sunk == 0 or count(ring) >= 8
  display.sunk: {name: sunken tiles}
amend:
  define.safe: old and count(ring) > 8
replace:
  endings.lap.when: racers is not empty and lead > count(ring) + sunk

examples:
  rearmost-sinks:
    players: 2
    at: sinking
    given: |
      for p in players: place p.frog on p.number
    legal: [sink 3]
    illegal: {sink 2: tile}
  hops-skip:
    players: 2
    at: hopping
    given: |
      remove [ring(2), ring(3)] from ring
      place player(1).frog on 1
      place player(2).frog on 7
      for p in players: move 1 from p.hand to p.chosen
    then: player(1).frog.space is 4
  eight-left:
    text: No tile sinks, and both cards are lost, though seat 1 is on red and seat 2 on blue.
    players: 2
    at: reclaiming
    given: |
      remove (tile in ring where tile.number > 8) from ring
      for p in players:
        place p.frog on p.number + 1
        move 1 from p.hand to p.chosen
    then: phase is not sinking and count(lost) == 2
  lap-is-once-round:
    text: A lead of 9 is no lap, though only eight tiles are left.
    players: 2
    at: reclaiming
    given: |
      place player(1).frog on 1
      place player(2).frog on 10
      remove [ring(n) for n in 2..8] from ring
      set sunk to 7
      for p in players: move 1 from p.hand to p.chosen
    then: lead == 9 and ending is nothing
