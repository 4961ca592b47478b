ribbit: 1
variant: heron
of: frogger
text: After each round, the player with fewest frogs home puts the heron on an empty path card. No frog may land there.
ruling: Ties go to the lowest seat. There is one heron, and it must move if another card is empty.
add:
  pieces.heron: {track: path}
  define.perches: card in path.cards where all s in spaces of card have s in free
  actions.perch: {choose: card in perches, do: place heron on first spaces of card}
  phases.fishing after round:
    when: perches is not empty
    by: first p in players with lowest count(p.frogs on home)
    actions: [perch]
  display.heron:
    symbol: H
    colour: grey
    icon: >
      M98 18L72 22Q62 24 70 36Q84 60 54 70V94H64V98H48V71L6 76Q20 44 56 46Q44 20 56 8Q64 2 72 10Z
amend:
  define.open: old except [beside(s) for s in spaces of heron]

examples:
  heron-blocks-a-card:
    at: fishing
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to home
      move 1L to my.hand
    moves: [perch 2VL]
    legal: [hop 1L start eL]
    illegal: {hop 1L start cL: there}
