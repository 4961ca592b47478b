ribbit: 1
variant: teams
of: king-frog
text: Four play, two against two. Seats 1 and 3 are partners, as are 2 and 4, and partners win together.
ruling: A partner who is out still shares the win. Lapping your own partner counts.
add:
  seats.team: [odds, evens, odds, evens]
  define.team-of(p): q in seats where q.team is p.team
replace:
  players: 4
  endings.last-left:
    text: The last team in the game wins.
    when: count(p.team for p in players) == 1
    winner: team-of(first players)
amend:
  endings.lap.winner: team-of(old)
  endings.crown.winner: team-of(old)

examples:
  partners-win-together:
    at: planning
    given: |
      eliminate [player(1), player(4)]
      for p in players: place p.frog on 4 * p.number
      move player(2).hand except 1 to lost
    moves: [play 1 & play 2]
    ending: last-left
    winners: [1, 3]
