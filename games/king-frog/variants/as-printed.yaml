ribbit: 1
variant: as-printed
of: king-frog
text: >
  The crown decides only when exactly two players go out together, as the printed rules have it. With three
  or four players that leaves a hole, which `ribbit check` finds.
add:
  counters.starters: {range: 0..count(seats), text: How many players began this round.}
  phases.planning.do: set starters to count(players)
remove: [endings.crown.ruling]
replace:
  endings.crown.text: If the last two players go out together, the one with the crown wins.
amend:
  endings.crown.when: old and starters == 2

retire: [three-out-together]
examples:
  no-rule-for-three:
    players: 3
    at: planning
    given: |
      for p in players:
        place p.frog on 4 * p.number - 1
        move p.hand except p.number to lost
    moves: [play 1 & play 2 & play 3]
    then: players is empty and ending is nothing
