ribbit: 1
game: Hearts
text: One deal. Pass three cards, then avoid taking hearts and the queen of spades, or else take them all.
credits: Traditional.
players: 4
include: [standard-deck]

words:
  ways: [left, across, right, nowhere]
zones:
  deck: {seen_by: nobody, start: standard}
  hand: {each: player, seen_by: owner}
  passed: {each: player, seen_by: owner}
  played: {each: player}
  won: {each: player}
markers:
  passing-to: {holds: word, ruling: "With only one deal, chance decides which way the cards are passed."}
  leader: {holds: player}

define:
  receiver: my.next if passing-to is left else my.previous if passing-to is right else my.next.next
  led: leader.played.suit
  penalty(card): 13 if card is QS else 1 if card.suit is hearts else 0
  broken:
    is: some c in won where penalty(c) > 0
    ruling: The queen of spades breaks hearts too.
  taken: sum(penalty(c) for c in my.won)
  points:
    is: 26 - taken if (some p in players where p.taken == 26) else taken
    text: A heart costs 1 point and the queen of spades 13. Take them all, and the others get 26 each instead.

actions:
  pass:
    text: Choose three cards to pass.
    choose: 3 cards in my.hand
    do: move cards to my.passed
  play:
    text: Play a card to the trick.
    choose: card in my.hand
    require:
      opening: {that: card is 2C or 2C not in my.hand, else: the two of clubs opens}
      follow: {that: me is leader or card.suit is led if possible, else: "you must follow {led}"}
      first-trick: {that: won is not empty or penalty(card) == 0 if possible, else: no points on the first trick}
      unbroken: {that: me is not leader or card.suit is not hearts or broken if possible, else: hearts are not broken}
    do: move card to my.played

phases:
  dealing:
    do: |
      pick way in ways at random
      set passing-to to way
      for p in players: deal 13 from deck to p.hand
  passing:
    text: Everyone passes three cards at once.
    when: passing-to is not nowhere
    together: players
    actions: [pass]
    then: "for p in players: move p.passed to p.receiver.hand"
  opening:
    text: Whoever holds the two of clubs leads it.
    discloses: hand
    do: set leader to the p in players where 2C in p.hand
  trick:
    text: The highest card of the suit that was led takes the trick, and its player leads to the next.
    by: players
    first: leader
    actions: [play]
    then: |
      set leader to the p in players where p.played.suit is led with highest p.played.rank
      move played to leader.won
flow: [dealing, passing, opening, {repeat: [trick]}]

endings:
  played-out:
    text: After thirteen tricks, the fewest points win.
    when: count(won) == 52
    winner: p in players with lowest p.points
    shared_win: true

score: -points
progress: -taken

invariants:
  cards-kept: count(deck + hand + passed + played + won) == 52
  whole-tricks: all p in players have count(p.won) mod 4 == 0

examples:
  passing:
    at: passing
    given: |
      set passing-to to left
      for p in players: move (c in deck where c.suit is suits(p.number)) to p.hand
    moves: [pass 2C 3C 4C & pass 2D 3D 4D & pass 2H 3H 4H & pass 2S 3S QS]
    legal: [play 2C]
    illegal: {play 5D: opening}
    then: my.hand has QS and leader is player(2)
  first-trick:
    at: opening
    given: |
      move [2C, 3H] to player(1).hand
      move [KC, AD] to player(2).hand
      move [QS, 4D] to player(3).hand
    moves: [play 2C, play KC]
    legal: [play 4D]
    illegal: {play QS: first-trick}
  follow-suit:
    at: opening
    given: |
      move 2C to player(1).hand
      move [KC, AD] to player(2).hand
    moves: [play 2C]
    illegal: {play AD: follow}
  hearts-unbroken:
    at: trick
    given: |
      set leader to me
      move [2C, 3C, 4C, 5C] to my.won
      move [3H, 4D] to my.hand
    illegal: {play 3H: unbroken}
  shooting-the-moon:
    at: trick
    given: |
      set leader to me
      move deck to my.won
      for p in players: move (the c in standard where c.suit is hearts and c.value == 10 - p.number) to p.hand
    moves: [play 9H, play 8H, play 7H, play 6H]
    winners: [1]
    then: my.points == 0 and my.next.points == 26

display:
  passing-to: {name: passing}
  won: {name: tricks won}
