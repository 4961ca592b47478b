ribbit: 1
variant: old-rules
of: goose
text: >
  Only another player frees you from the well or the prison. With one of two players in each, the game stalls for
  ever, which `ribbit check` finds.
replace:
  define.held: trapped
amend:
  phases.turn.do: |
    if all p in players have p.trapped: roll red  # in vain
    else: old

retire: [both-trapped]
examples:
  stalled:
    players: 2
    given: |
      move my.token to 31
      move my.next.token to 52
    moves: [roll 1, roll 1, roll 1, roll 1]
    then: square is 31 and my.next.square is 52
