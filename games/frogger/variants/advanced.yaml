ribbit: 1
variant: advanced
of: frogger
text: >
  The path is shorter, and a hop must stop in the nearest column that any of the card's suits reaches.
  Also known as Xing.
ruling: Two suits in that column leave a choice. A card with three suits keeps its free choice.
credits: By P. D. Magnus.
set: {path_cards: 10}
amend:
  define.landings: old if count(card.suits) == 3 else (s in old with lowest s.column)

retire: [either-suit]
examples:
  nearest-column:
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move [3MV, 8VL, TSVY] to my.hand
    legal: [hop 3MV start bM, hop 8VL start cV, hop 8VL start cL, hop TSVY start dY]
    illegal: {hop 3MV start cV: there}
  home-comes-last:
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to cV
      move 3MV to my.hand
    legal: [hop 3MV cV eV]
    illegal: {hop 3MV cV home: there}
