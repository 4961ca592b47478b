ribbit: 1
game: Goofspiel
text: Bid for prizes with cards that can each be used once. Also known as the Game of Pure Strategy.
credits: By Merrill Flood.
players: 2

options:
  cards: {default: 13, range: 1..20, text: Bids and prizes run from 1 to this number.}

cards:
  bid: {each: player, with: {value: 1..cards}, start: hand}
  prize: {with: {value: 1..cards}, start: deck}
zones:
  deck: {seen_by: nobody}
  table: {seen_by: all}
  hand: {each: player, seen_by: all, ruling: "Hands are public, since every bid was seen."}
  played: {each: player, seen_by: owner}
counters:
  points: {each: player, range: 0..cards * (cards + 1) / 2}

actions:
  bid: {choose: card in my.hand, do: move card to my.played}

phases:
  offering:
    text: A random prize is turned up.
    do: deal 1 from deck to table
  bidding:
    text: Both bid a card in secret. The higher bid scores the prize; on a tie nobody does.
    together: players
    actions: [bid]
    then:
      show: reveal played
      award: |
        for p in players where p.played.value > p.next.played.value: add table.value to p.points
      clear: remove played + table
flow: [{repeat: [offering, bidding]}]

endings:
  most-points:
    text: When the last prize is gone, the player with more points wins.
    when: deck + table is empty
    winner: p in players where p.points > p.next.points

progress: my.points - my.next.points

examples:
  higher-bid: {moves: [deal prize7, bid 9 & bid 8], then: my.points == 7 and count(my.hand) == 12}
  tied-bid: {moves: [deal prize7, bid 9 & bid 9], then: my.points == 0 and my.next.points == 0}
  last-prize:
    options: {cards: 2}
    moves: [deal prize1, bid 2 & bid 1, deal prize2, bid 1 & bid 2]
    winners: [2]
  draw: {options: {cards: 1}, moves: [deal prize1, bid 1 & bid 1], winners: []}
