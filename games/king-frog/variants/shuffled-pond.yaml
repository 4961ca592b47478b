ribbit: 1
variant: shuffled-pond
of: king-frog
text: >
  The boxed game's set-up. The three special tiles are evenly spaced, and between each two lies one lily of
  each colour, in random order.
after: [as-printed]
add:
  words.colours: [red, blue, yellow, green]
  define.stretch(tile): count(t in ring where t < tile and t.lily not in colours)
  phases.shuffling before line-up:
    text: The coloured lilies are laid at random.
    do: |
      for tile in ring where tile.lily in colours:
        let laid be [t.lily for t in ring where t < tile and stretch(t) == stretch(tile)]
        pick colour in colours except laid at random
        set tile.lily to colour
  counters.stalled:
    range: 0..15
    ruling: On some ponds, frogs with only a 5 hop for ever. After 15 rounds with no choice, the crown wins.
  phases.reclaiming.then.stall: set stalled to stalled + 1 if count(hand) == count(players) else 0
amend:
  endings.crown.when: old or stalled == 15 and count(players) > 1
replace:
  options.pond.ruling: The special tiles lie as listed here, clockwise, numbered from 1.

examples:
  one-of-each:
    moves: [pick green, pick yellow, pick red, pick blue, pick green]
    legal: [pick red]
    illegal: [pick green]
    then: ring(2).lily is green and ring(6).lily is wild and ring(7).lily is green
  endless-hopping:
    players: 2
    at: planning
    given: |
      for p in players: place p.frog on 6 * p.number - 4
      set ring(7).lily to red
      set ring(13).lily to blue
      move hand except 5 to lost
      set stalled to 14
    moves: [play 5 & play 5]
    ending: crown
    then: count(players) == 2
