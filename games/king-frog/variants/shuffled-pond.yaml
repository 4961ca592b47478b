ribbit: 1
variant: shuffled-pond
of: king-frog
text: >
  The boxed game's set-up. The three special tiles are evenly spaced, and between each two lies one lily of
  each colour, in random order.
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
replace:
  options.pond.ruling: The special tiles lie as listed here, clockwise, numbered from 1.

examples:
  one-of-each:
    moves: [pick green, pick yellow, pick red, pick blue, pick green]
    legal: [pick red]
    illegal: [pick green]
    then: ring(2).lily is green and ring(6).lily is wild and ring(7).lily is green
