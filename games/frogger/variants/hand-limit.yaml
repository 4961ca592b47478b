ribbit: 1
variant: hand-limit
of: frogger
text: At the end of your turn, discard down to five cards.
add:
  options.hand_limit: {default: 5, range: 0..20, text: The most cards that you may keep.}
  actions.discard: {choose: card in my.hand, do: move card to discards}
  phases.discarding after turn:
    text: Discard until your hand is within the limit.
    actions: [discard]
    while: count(my.hand) > hand_limit

examples:
  down-to-five:
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move ace + NM + NS to my.hand
    moves: [hop 1V start cV, end, discard NM, discard 1K]
    then: count(my.hand) == 5 and phase is restock
