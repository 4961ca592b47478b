ribbit: 1
game: King Frog
text: >
  Frogs race round a pond. Everyone plays a mosquito card at once and hops that far. Land on your own
  colour and the card comes back; run out of cards and you are out.
credits: By Burkhardt and Kirps; published by Brain Games. Also sold as Quibbit.
players: 2..4

options:
  top_card: {default: 5, range: 1..9, text: Each player's cards run from 1 to this number.}
  pond:
    default: [ripple, red, blue, yellow, green, wild, blue, green, red, yellow, wild, yellow, red, green, blue]
    choices: [red, blue, yellow, green, wild, ripple]
    ruling: The tiles lie in this order, clockwise, numbered from 1.

words:
  sides: [front, back]
seats:
  colour: [red, blue, yellow, green]
tracks:
  ring: {shape: ring, spaces: count(pond), holds: 1, with: {lily: pond}}
pieces:
  frog: {each: player, track: ring}
cards:
  mosquito: {each: player, with: {value: 1..top_card}, start: hand}
zones:
  hand: {each: player, seen_by: all, ruling: "Hands are public, since every loss was seen."}
  chosen: {each: player, seen_by: owner, ruling: A chosen card is secret until all have chosen.}
  lost: {seen_by: all}
markers:
  crown: {holds: player}

define:
  racers: p in players where p.frog.space is not nothing
  leader:
    is: the p in racers with highest p.frog.distance
    ruling: Ahead and behind go by distance travelled, not by tile number.
  straggler: the p in racers with lowest p.frog.distance
  lead: highest(p.frog.distance for p in racers) - lowest(p.frog.distance for p in racers)
  safe: my.frog.space.lily in [wild, my.colour]

actions:
  place:
    text: The first player puts their frog on any tile.
    ruling: Seat 1 stands for the youngest player.
    choose: tile in ring
    require:
      opener: {that: racers is empty, else: "the line has begun, so join it"}
    do: place my.frog on tile
  join:
    text: Each other player puts their frog directly in front of the line or directly behind it.
    choose: side in [front, back]
    require:
      line: {that: racers is not empty, else: there is no line to join yet}
    do: |
      if side is front: place my.frog ahead of leader.frog
      else: place my.frog behind straggler.frog
  play:
    text: Choose a card from your hand. Its number is how far you will hop.
    choose: card in my.hand
    do: move card to my.chosen

phases:
  line-up:
    text: The frogs form a starting line, and the one in front takes the crown.
    by: players
    actions: [place, join]
    then: set crown to leader
  planning:
    text: Everyone chooses a card in secret, then all are shown.
    together: players
    actions: [play]
    then:
      show: reveal chosen
  hopping:
    text: Lowest card first; on a tie, the frog at the back. Tiles that hold a frog are not counted.
    ruling: The crown goes to the leader after all hops, before cards are reclaimed.
    by: players
    order: {card: my.chosen.value, tie: my.frog.distance}
    do:
      hop: advance my.frog by my.chosen.value free spaces
      lap: check endings
    then:
      crown: set crown to leader
  reclaiming:
    text: On your own colour or a wild lily your card comes back. Elsewhere it is lost. With no cards you are out.
    ruling: A frog that is out leaves the ring and frees its tile.
    by: players
    do:
      reclaim: move my.chosen to (my.hand if safe else lost)
      drop-out: |
        if my.hand is empty: eliminate me

flow: [line-up, {repeat: [planning, hopping, reclaiming]}]

endings:
  lap:
    text: A frog that laps the last frog wins.
    ruling: It wins at once, before later frogs hop, by ending its hop more than one ring ahead.
    when: racers is not empty and lead > count(ring)
    winner: leader
  last-left:
    text: The last player in the game wins.
    when: count(players) == 1
    winner: the p in players
  crown:
    text: If the last players go out together, the one with the crown wins.
    ruling: The printed rule covers two players going out together. This covers any number.
    when: players is empty
    winner: crown

progress: 4 * count(my.hand) + count(my.chosen)

invariants:
  cards-kept: count(hand) + count(chosen) + count(lost) == top_card * count(seats)
  own-cards: all card in hand have card in card.owner.hand
  one-frog-a-tile: count(spaces of frog) == count(racers)
  out-means-no-cards: all p in seats except players have p.hand is empty

examples:
  components:
    text: There are fifteen tiles, three of each colour. Seat 1 is red and seat 2 is blue.
    at: line-up
    then:
      - count(ring) == 15 and count(tile in ring where tile.lily is my.colour) == 3
      - player(1).colour is red and player(2).colour is blue
  first-frog:
    text: Seat 1 starts the line on any tile.
    at: line-up
    legal: [place 1, place 15]
    illegal: {join front: line}
  starting-line:
    text: The others join at either end, and the frog in front is crowned.
    players: 3
    at: line-up
    moves: [place 1, join back, join front]
    then:
      - player(2).frog.space is ring(15) and player(3).frog.space is ring(2)
      - crown is player(3)
  one-line:
    text: Nobody may start a second line.
    at: line-up
    moves: [place 1]
    legal: [join front, join back]
    illegal: {place 8: opener}
  secret-cards:
    text: Everyone chooses at once, from five cards.
    at: planning
    legal: [play 1, play 5]
    then: phase is planning
  lowest-first:
    text: The lower card hops first, so its frog is then in the way and is not counted.
    players: 2
    at: planning
    given: |
      for p in players: place p.frog on p.number
    moves: [play 1 & play 2]
    then: player(1).frog.space is ring(3) and player(2).frog.space is ring(5)
  tie:
    text: With equal cards the frog at the back hops first, going by distance and not by tile number.
    players: 2
    at: planning
    given: |
      place player(1).frog on 1
      place player(2).frog behind player(1).frog
    moves: [play 1 & play 1]
    then: player(2).frog.space is ring(2) and player(1).frog.space is ring(3) and crown is player(1)
  own-colour:
    text: A card comes back on its player's colour, and is lost on another.
    players: 2
    at: planning
    given: |
      place player(1).frog on 7
      place player(2).frog on 1
    moves: [play 2 & play 3]
    then: player(1).hand has 2 and lost.owner is player(2)
  wild-and-ripple:
    text: A wild lily gives the card back. The ripple does not.
    players: 2
    at: planning
    given: |
      place player(1).frog on 4
      place player(2).frog on 13
    moves: [play 2 & play 3]
    then: player(1).hand has 2 and lost.owner is player(2)
  drop-out:
    text: A player with no cards is out, and frees their tile. The crown was given before that.
    players: 3
    at: planning
    given: |
      for p in players: place p.frog on 16 - 5 * p.number
      move player(1).hand except 1 to lost
    moves: [play 1 & play 2 & play 3]
    then: count(players) == 2 and ring(12) in free and crown is player(1)
  last-left:
    text: One player is left, and wins.
    players: 2
    at: planning
    given: |
      for p in players: place p.frog on 4 * p.number
      move player(1).hand except 1 to lost
    moves: [play 1 & play 2]
    ending: last-left
    winners: [2]
  two-out-together:
    text: The last two go out together, and the one in front has the crown.
    players: 2
    at: planning
    given: |
      for p in players:
        place p.frog on 4 * p.number
        move p.hand except p.number to lost
    moves: [play 1 & play 2]
    ending: crown
    winners: [2]
  three-out-together:
    text: The crown also decides when more than two go out together.
    players: 3
    at: planning
    given: |
      for p in players:
        place p.frog on 4 * p.number - 1
        move p.hand except p.number to lost
    moves: [play 1 & play 2 & play 3]
    ending: crown
    winners: [3]
  not-lapped:
    text: A leader who only catches up with the last frog has not lapped it.
    players: 2
    at: planning
    given: |
      for p in players: place p.frog on p.number
      advance player(2).frog by 12
    moves: [play 2 & play 1]
    then: lead == 12 and ending is nothing
  lap:
    text: Passing the last frog wins. The frog in between does not matter.
    players: 3
    at: planning
    given: |
      for p in players: place p.frog on 4 * p.number - 3
      advance player(3).frog by 5
    moves: [play 1 & play 2 & play 4]
    ending: lap
    winners: [3]
  lap-at-once:
    text: The leader wins on passing the last frog, before that frog can hop away.
    players: 2
    at: planning
    given: |
      for p in players: place p.frog on p.number
      advance player(2).frog by 13
    moves: [play 5 & play 1]
    ending: lap
    winners: [2]

display:
  ring:
    colour: "#3f8fb0"
    icon: M74 49L97 39A48 48 0 1 0 97 58Z
  frog:
    symbol: F
    icon: >
      M43 19A14 14 0 1 0 18 27C12 34 13 44 22 51L20 59C10 51 1 58 3 69C4 77 9 82 14 85L4 93H17L21 98L29 91
      L36 96L42 90H58L64 96L71 91L79 98L83 93H96L86 85C91 82 96 77 97 69C99 58 90 51 80 59L78 51
      C87 44 88 34 82 27A14 14 0 1 0 57 19Q50 17 43 19ZM29 9a9 9 0 1 0 .1 0ZM71 9a9 9 0 1 0 .1 0Z
      M30 16a2.5 2.5 0 1 0 .1 0ZM70 16a2.5 2.5 0 1 0 .1 0ZM30 37Q50 48 70 37Q50 47 30 37Z
  crown: {symbol: ♛, colour: gold, icon: M14 82L4 26L30 50L50 14L70 50L96 26L86 82Z}
  mosquito:
    icon: >
      M50 22a7 7 0 1 0 .1 0ZM50 22V2M50 37C60 45 56 75 50 92C44 75 40 45 50 37ZM56 46C70 26 98 24 97 36
      C96 47 72 50 56 46ZM44 46C30 26 2 24 3 36C4 47 28 50 44 46ZM56 56L72 62L80 82L72 62ZM44 56L28 62L20 82L28 62Z
  lost: {name: lost pile}
  wild:
    colour: magenta
    icon: >
      M50 8Q64 24 63 42Q74 28 88 26Q89 44 78 58Q90 56 99 60Q84 86 50 84Q16 86 1 60Q10 56 22 58Q11 44 12 26
      Q26 28 37 42Q36 24 50 8Z
  ripple:
    colour: grey
    icon: M50 18a47 32 0 1 0 .1 0ZM50 26a37 24 0 1 0 .1 0ZM50 35a24 15 0 1 0 .1 0ZM50 43a13 7 0 1 0 .1 0Z
