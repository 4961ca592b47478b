ribbit: 1
variant: pocket
of: frogger
text: A tiny Frogger for two, small enough to check in full. Every action can still happen.
after: [advanced, courts-for-pawns]
set: {frogs: 2, path_cards: 2, hand_size: 1, pool_size: 1, actions: 2}
replace:
  players: 2
  zones.deck.start: [1M, 2MK, 3MV]
  phases.set-up.text: Two cards are shuffled into a path. Hands and the pool are dealt from three others.
amend:
  zones.stack.start: NK + first old

retire: [set-up, courts-for-pawns/courts-in-the-path]
examples:
  five-cards:
    legal: [deal NK]
    then: count(stack) == 2 and count(deck) == 3 and count(my.frogs) == 2
