ribbit: 1
variant: high-first
of: king-frog
text: The highest card hops first.
replace:
  phases.hopping.order.card: -my.chosen.value
  phases.hopping.text: Highest card first; on a tie, the frog at the back. Tiles that hold a frog are not counted.

retire: [lowest-first, lap-at-once]
examples:
  highest-first:
    players: 2
    at: planning
    given: |
      for p in players: place p.frog on p.number
    moves: [play 1 & play 2]
    then: player(1).frog.space is ring(2) and player(2).frog.space is ring(4)
