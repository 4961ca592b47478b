ribbit: 1
variant: crocodiles
of: frogger
text: A crocodile lurks on each path card that has three suits. It blocks its space, and hunts after each round.
credits: By Jorge Arroyo.
add:
  pieces.crocodile: {count: 4, track: path, ruling: A crocodile is never bounced.}
  phases.set-up.do.crocodiles after path: |
    for card in path.cards where count(card.suits) == 3: place crocodile on first spaces of card
  phases.hunting after round:
    text: Each crocodile moves to its card's next suit, or back to the first, and sends a frog there to start.
    do: |
      for here in spaces of crocodiles:
        let there be first s in beside(here) where s > here otherwise first beside(here)
        move frog on there to start
        move crocodile from here to there
  display.crocodile:
    symbol: C
    colour: green
    icon: >
      M2 78V40L10 30L16 38L24 28A13 13 0 0 1 48 30L86 20Q98 16 98 30L90 42L84 35L77 46L70 39L63 50L56 44L40 58
      L54 62L60 55L67 64L74 57L81 66L88 59L96 70Q90 80 70 80ZM36 24a5 5 0 1 0 .1 0Z

examples:
  lair:
    options: {path_cards: 1}
    given: |
      remove stack
      move PVLY to stack
    moves: [deal PVLY]
    then: spaces of crocodiles is [bV]
  hunt:
    at: hunting
    given: |
      move [PMYK, PVLY] to path
      for s in [bM, cY]: place crocodile on s
      for s in [bY, cL]: move my.frog from start to s
    then: spaces of crocodiles is [bY, cV] and spaces of my.frogs is [start, cL]
