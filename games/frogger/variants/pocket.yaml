ribbit: 1
variant: pocket
of: frogger
text: A tiny Frogger, small enough to check in full. Every action can still happen.
after: [advanced, courts-for-pawns]
set: {frogs: 2, path_cards: 2, hand_size: 1, pool_size: 1, actions: 2}
replace:
  players: 2
  zones.stack.start: [2MK, 3MV]
  zones.deck.start: [1M, 1V, 6MV, 7SK]
  phases.set-up.text: Two cards are shuffled into a path. Hands and the pool are dealt from four others.

retire: [set-up, courts-for-pawns/courts-in-the-path]
examples:
  six-cards:
    moves: [deal 3MV, deal 2MK, deal 1M, deal 1V, deal 7SK]
    legal: [hop 1M start bM]
    then: deck is 6MV
