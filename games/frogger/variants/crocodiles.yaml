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
  display.crocodile: {symbol: C, colour: green}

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
