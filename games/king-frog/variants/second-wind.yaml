ribbit: 1
variant: second-wind
of: king-frog
text: On a wild lily you also take back one of your lost cards.
add:
  actions.recover:
    text: Take back one of your lost cards.
    choose: card in lost where card.owner is me
    do: move card to my.hand
  phases.reclaiming.do.recover after reclaim: |
    if my.frog.space.lily is wild and can recover: ask me to recover

examples:
  a-card-comes-back:
    players: 2
    at: planning
    given: |
      for p in players: place p.frog on 4 * p.number
      move my.hand except [1, 2] to lost
    moves: [play 2 & play 1, recover 4]
    then: "[card.value for card in my.hand] is [1, 2, 4]"
