ribbit: 1
variant: cancel
of: king-frog
text: Equal cards cancel. Those frogs stay where they are, and keep their cards.
ruling: If every player's last card would cancel, all of them hop. Otherwise that round would repeat for ever.
add:
  define.cancelled: p in players where count(card in chosen where card.value == p.chosen.value) > 1
  phases.planning.then.cancel after show: |
    if cancelled is not players or hand is not empty:
      for p in cancelled: move p.chosen to p.hand
amend:
  phases.hopping.by: p in old where p.chosen is not empty
  phases.reclaiming.by: p in old where p.chosen is not empty

retire: [tie]
examples:
  equal-cards-cancel:
    players: 3
    at: planning
    given: |
      for p in players: place p.frog on p.number
    moves: [play 2 & play 2 & play 1]
    then: spaces of frogs is [ring(1), ring(2), ring(4)] and lost is empty
  last-cards:
    players: 2
    at: planning
    given: |
      for p in players: place p.frog on 4 * p.number
      move hand except 1 to lost
    moves: [play 1 & play 1]
    ending: crown
