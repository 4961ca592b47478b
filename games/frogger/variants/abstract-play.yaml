ribbit: 1
variant: abstract-play
of: frogger
text: >
  The game as the Decktet wiki and the Abstract Play site have it. A claim goes by the space that the frog
  lands on, and Aces and Crowns bounce your own frogs too.
replace:
  actions.back.require.claim:
    text: A claimed card must not have the suit of the space that the frog lands on. At start, any card will do.
    that: there.suit not in card.suits
    else: "{card} has {there.suit}, the suit that the frog lands on"
  define.rivals: {is: players, text: Your own other frogs are bounced like anyone else's.}

retire: [claim, no-own-bounce]
examples:
  claim-by-landing:
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      for s in [bK, cV]: move my.frog from start to s
      move [3MV, 1Y] to pool
    legal: [back cV bM 1Y, back bK start 3MV]
    illegal: {back cV bM 3MV: claim}
  own-bounce:
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to bK
      move NM to my.hand
    moves: [hop NM start bM]
    then: spaces of my.frogs is [start, bM]
