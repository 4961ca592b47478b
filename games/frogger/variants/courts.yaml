ribbit: 1
variant: courts
of: frogger
text: The four Courts join the deck. With courts-for-pawns, the Pawns do.
ruling: They join it after the path is laid.
credits: By P. D. Magnus.
add:
  phases.set-up.do.courts after path: move (pawn if path.cards has court else court) to deck

examples:
  courts-in-the-deck:
    options: {path_cards: 1}
    given: |
      remove stack
      move 2MK to stack
    moves: [deal 2MK]
    then: deck within (court + pawn) is court
  pawns-instead:
    options: {path_cards: 1}
    given: |
      remove stack
      move TMVK to stack
    moves: [deal TMVK]
    then: deck within (court + pawn) is pawn
