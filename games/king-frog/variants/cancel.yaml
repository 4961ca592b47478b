ribbit: 1
variant: cancel
of: king-frog
text: Equal cards cancel. Those frogs stay where they are, and keep their cards.
add:
  define.cancelled: count(card in chosen where card.value == my.chosen.value) > 1
  phases.planning.then.cancel after show: |
    for p in players where p.cancelled: move p.chosen to p.hand
amend:
  phases.hopping.by: p in old where p.chosen is not empty

retire: [tie]
examples:
  equal-cards-cancel:
    players: 3
    at: planning
    given: |
      for p in players: place p.frog on p.number
    moves: [play 2 & play 2 & play 1]
    then: spaces of frogs is [ring(1), ring(2), ring(4)] and lost is empty
