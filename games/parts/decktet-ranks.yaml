ribbit: 1
part: Decktet ranks
text: The Decktet, with `rank(card)`.
include: [decktet]

define:
  rank(card):
    text: An Ace is 1 and a numeral its number. Then come Pawns at 10, Courts at 11 and Crowns at 12.
    is: >
      1 if card is ace
      else 2 if card in [2MK, 2SY, 2VL]
      else 3 if card in [3MV, 3SK, 3LY]
      else 4 if card in [4MS, 4VL, 4YK]
      else 5 if card in [5ML, 5SV, 5YK]
      else 6 if card in [6MV, 6SY, 6LK]
      else 7 if card in [7ML, 7SK, 7VY]
      else 8 if card in [8MS, 8VL, 8YK]
      else 9 if card in [9MS, 9VY, 9LK]
      else 10 if card is pawn
      else 11 if card is court
      else 12
