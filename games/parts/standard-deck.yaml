ribbit: 1
part: Standard deck
text: Fifty-two cards in four suits. Aces are high.

words:
  suits: [clubs, diamonds, hearts, spades]
  ranks: [2..10, J, Q, K, A]

cards:
  standard:
    table:
      2C: {rank: 2, suit: clubs, value: 2}
      3C: {rank: 3, suit: clubs, value: 3}
      4C: {rank: 4, suit: clubs, value: 4}
      5C: {rank: 5, suit: clubs, value: 5}
      6C: {rank: 6, suit: clubs, value: 6}
      7C: {rank: 7, suit: clubs, value: 7}
      8C: {rank: 8, suit: clubs, value: 8}
      9C: {rank: 9, suit: clubs, value: 9}
      10C: {rank: 10, suit: clubs, value: 10}
      JC: {rank: J, suit: clubs, value: 11}
      QC: {rank: Q, suit: clubs, value: 12}
      KC: {rank: K, suit: clubs, value: 13}
      AC: {rank: A, suit: clubs, value: 14}
      2D: {rank: 2, suit: diamonds, value: 2}
      3D: {rank: 3, suit: diamonds, value: 3}
      4D: {rank: 4, suit: diamonds, value: 4}
      5D: {rank: 5, suit: diamonds, value: 5}
      6D: {rank: 6, suit: diamonds, value: 6}
      7D: {rank: 7, suit: diamonds, value: 7}
      8D: {rank: 8, suit: diamonds, value: 8}
      9D: {rank: 9, suit: diamonds, value: 9}
      10D: {rank: 10, suit: diamonds, value: 10}
      JD: {rank: J, suit: diamonds, value: 11}
      QD: {rank: Q, suit: diamonds, value: 12}
      KD: {rank: K, suit: diamonds, value: 13}
      AD: {rank: A, suit: diamonds, value: 14}
      2H: {rank: 2, suit: hearts, value: 2}
      3H: {rank: 3, suit: hearts, value: 3}
      4H: {rank: 4, suit: hearts, value: 4}
      5H: {rank: 5, suit: hearts, value: 5}
      6H: {rank: 6, suit: hearts, value: 6}
      7H: {rank: 7, suit: hearts, value: 7}
      8H: {rank: 8, suit: hearts, value: 8}
      9H: {rank: 9, suit: hearts, value: 9}
      10H: {rank: 10, suit: hearts, value: 10}
      JH: {rank: J, suit: hearts, value: 11}
      QH: {rank: Q, suit: hearts, value: 12}
      KH: {rank: K, suit: hearts, value: 13}
      AH: {rank: A, suit: hearts, value: 14}
      2S: {rank: 2, suit: spades, value: 2}
      3S: {rank: 3, suit: spades, value: 3}
      4S: {rank: 4, suit: spades, value: 4}
      5S: {rank: 5, suit: spades, value: 5}
      6S: {rank: 6, suit: spades, value: 6}
      7S: {rank: 7, suit: spades, value: 7}
      8S: {rank: 8, suit: spades, value: 8}
      9S: {rank: 9, suit: spades, value: 9}
      10S: {rank: 10, suit: spades, value: 10}
      JS: {rank: J, suit: spades, value: 11}
      QS: {rank: Q, suit: spades, value: 12}
      KS: {rank: K, suit: spades, value: 13}
      AS: {rank: A, suit: spades, value: 14}

display:
  clubs: {symbol: ♣}
  diamonds: {symbol: ♦, colour: red}
  hearts: {symbol: ♥, colour: red}
  spades: {symbol: ♠}
