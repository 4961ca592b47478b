ribbit: 1
variant: courts
of: frogger
text: The four Courts join the deck. With courts-for-pawns, the Pawns do.
ruling: They join it after the path is laid.
credits: By P. D. Magnus.
add:
  phases.set-up.do.courts after path: move court + pawn except path.cards to deck

examples:
  courts-in-the-deck:
    options: {path_cards: 1}
    given: |
      remove stack
      move 2MK to stack
    moves: [deal 2MK]
    then: TMVK in deck
