ribbit: 1
variant: no-refills
of: frogger
text: An empty pool is not refilled until the turn ends.
remove: [actions.refill]

retire: [refill, refill-once, nothing-to-refill]
examples:
  pool-stays-empty:
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to dS
      move 1S to pool
    moves: [back dS cV 1S, back cV bM, end]
    then: phase is restock
