ribbit: 1
game: Tunnel
text: The path is laid from shuffled tiles. Cards are taken from the older end of a face-up row.
players: 2

words:
  signs: [key, hat, cup]
cards:
  tile:
    start: box
    table:
      first-tile: {signs: [key, hat, cup]}
      second-tile: {signs: [cup, key, hat]}
      third-tile: {signs: [hat, cup, key]}
  ticket: {with: {sign: signs}, copies: 3, start: deck}
zones:
  box: {seen_by: nobody}
  deck: {seen_by: nobody}
  row: {ordered: true}
  hand: {each: player, seen_by: owner}
tracks:
  path: {cards: 2, spaces: sign in card.signs, ends: [cell, boat]}
pieces:
  runner: {each: player, count: 2, track: path, start: cell}

define:
  stones: path except [cell, boat]
  onward(here, sign): (first s in stones where s > here and s.sign is sign and runners on s is empty) otherwise boat
  company(here): last s in stones where s < here and count(runners on s) in 1..2

actions:
  run:
    choose: [card in my.hand, here in spaces of my.runners except boat]
    do: |
      move my.runner from here to onward(here, card.sign)
      remove card
  back:
    choose: here in spaces of my.runners
    require: {company: company(here) is not nothing}
    do: |
      let there be company(here)
      let due be count(runners on there)
      move bottom due of row to my.hand face up
      deal up to due from deck to row
      move my.runner from here to there
  wait: {}

phases:
  laying:
    do: |
      deal 2 from box to path
      deal 3 from deck to row
      for p in players: deal 1 from deck to p.hand
  turn: {by: players, actions: [run, back, wait]}
flow: [laying, {repeat: [turn]}]
endings:
  away:
    when: some p in players where count(p.runners on boat) == 2
    winner: the p in players where count(p.runners on boat) == 2

examples:
  laid-in-order:
    moves: [deal third-tile, deal first-tile]
    then:
      - (first stones) is b-hat and b-hat.next is b-cup and b-key.next is c-key and (last stones) is c-cup
      - count(stones) == 6 and box is second-tile
  skips-a-taken-stone:
    moves: [deal third-tile, deal first-tile, deal hat, deal cup, deal hat, deal key, deal key, run key cell, run key cell]
    then: [my.runners on b-key is not empty, my.next.runners on c-key is not empty]
  takes-the-oldest-card:
    moves:
      [deal third-tile, deal first-tile, deal cup, deal hat, deal hat, deal key, deal key, run key cell, run key cell,
      wait, back c-key, deal key]
    then: [my.next.hand is cup, bottom of row is hat, top of row is key, count(runners on b-key) == 2]
