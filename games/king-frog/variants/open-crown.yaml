ribbit: 1
variant: open-crown
of: king-frog
text: The player with the crown chooses first, face up.
ruling: If that player has gone out, everyone chooses in secret as usual.
add:
  phases.opening before planning:
    text: The player with the crown chooses a card and shows it.
    by: crown
    actions: [play]
    then: reveal chosen
amend:
  phases.planning.together: old except crown

examples:
  crown-plays-first:
    players: 3
    at: line-up
    moves: [place 1, join front, join back, play 4]
    then: phase is planning and player(2).chosen.value == 4
