ribbit: 1
variant: late-lap
of: king-frog
text: Lapping is judged once, after all hops, so the last frog has a chance to get away.
remove: [phases.hopping.do.lap]
replace:
  endings.lap.ruling: The leader wins by being more than one ring ahead when all have hopped.

retire: [lap-at-once]
examples:
  last-frog-escapes:
    players: 2
    at: hopping
    given: |
      for p in players: place p.frog on p.number
      advance player(2).frog by 13
      move 3 from player(1).hand to player(1).chosen
      move 2 from player(2).hand to player(2).chosen
    then: lead == 13 and ending is nothing
