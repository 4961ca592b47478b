ribbit: 1
variant: free-swim
of: frogger
text: Any card in the pool may be claimed.
after: [abstract-play]
remove: [actions.back.require.claim]

retire: [claim, abstract-play/claim-by-landing]
examples:
  any-claim:
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to cV
      move [1M, 1Y] to pool
    legal: [back cV bM 1M, back cV bM 1Y]
