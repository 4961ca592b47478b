ribbit: 1
game: Tolls
text: Pay a chip to refuse the card, or take it with the chips on it. Chips are hidden, but all know their total.
players: 3

cards:
  burden: {with: {value: 3..6}, start: deck}
zones:
  deck: {seen_by: nobody}
  offer: {}
  taken: {each: player}
counters:
  chips: {each: player, range: 0..6, start: 2, seen_by: owner}
  pot: {range: 0..6}

define:
  cost: sum(c.value for c in my.taken where no d in my.taken where d.value == c.value - 1) - my.chips

actions:
  refuse:
    require: {chip: my.chips > 0}
    do: |
      subtract 1 from my.chips
      add 1 to pot
  take:
    do: |
      move offer to my.taken
      add pot to my.chips
      set pot to 0
      deal up to 1 from deck to offer
      go again

phases:
  opening: {do: deal 1 from deck to offer}
  turn: {by: players, actions: [refuse, take]}
flow: [opening, {repeat: [turn]}]
endings:
  gone: {when: deck + offer is empty, winner: p in players with lowest p.cost, shared_win: true}
score: -cost

invariants:
  chips-kept: pot + sum(p.chips for p in players) == 6

examples:
  no-chips-left:
    moves: [deal 6, refuse, refuse, refuse, refuse, refuse, refuse]
    illegal: {refuse: chip}
    then: pot == 6
  a-run-costs-its-lowest-card:
    text: Seat 3 has 4, 5 and 6 and three chips. Seat 1 has the 3 and two chips, and seat 2 one chip.
    moves: [deal 6, refuse, refuse, take, deal 4, take, deal 5, take, deal 3, refuse, take]
    then: [player(1).cost == 1, player(2).cost == -1, player(3).cost == 1]
    winners: [2]
