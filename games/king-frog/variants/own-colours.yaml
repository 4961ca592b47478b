ribbit: 1
variant: own-colours
of: king-frog
text: The ring leaves out the lilies of colours that nobody plays.
ruling: The tiles that remain keep their order, and are numbered afresh from 1.
after: [as-printed]
excludes: [shuffled-pond]
add:
  define.tiles: lily in pond where lily in [wild, ripple] or some p in seats where p.colour is lily
  counters.stalled:
    range: 0..15
    ruling: >
      On the twelve tiles of three players, frogs with one card each can be forced round for ever. There the crown
      wins after 15 rounds with no choice.
  phases.reclaiming.then.stall: |
    if count(seats) == 3: set stalled to stalled + 1 if count(hand) == count(players) else 0
  display.stalled: {drawn: false}
amend:
  endings.crown.when: old or stalled == 15 and count(players) > 1
replace:
  tracks.ring.spaces: count(tiles)
  tracks.ring.with.lily: tiles

retire:
  [components, first-frog, starting-line, own-colour, wild-and-ripple, three-out-together, not-lapped,
  as-printed/no-rule-for-three, cancel/last-cards, late-lap/last-frog-escapes,
  second-wind/a-card-comes-back, sinking/lap-is-once-round]
examples:
  two-colours:
    players: 2
    then: count(ring) == 9 and ring(4).lily is wild and ring(9).lily is blue
  three-colours: {players: 3, then: count(ring) == 12 and no tile in ring where tile.lily is green}
  forced-round:
    players: 3
    at: reclaiming
    given: |
      for p in players:
        place p.frog on p.number + 1
        move 5 from p.hand to p.chosen
      move hand to lost
      set stalled to 14
      set crown to leader
    ending: crown
  every-colour: {players: 4, then: count(ring) == 15}
