ribbit: 1
variant: shield
of: frogger
text: A player who is about to be bounced may discard an Ace instead.
ruling: Everyone is asked, Ace or no Ace, so the question gives nothing away. One Ace saves the whole column.
add:
  actions.shield: {choose: card in my.hand within ace, do: move card to discards, text: Discard an Ace to stay.}
  actions.yield: {text: Let your frogs be bounced.}
amend:
  steps.bounce: |
    ask p to shield or yield
    if answer is yield: old

retire: [bounce, abstract-play/own-bounce]
examples:
  shielded:
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move player(2).frog from start to bK
      move 1M to my.hand
      move 1Y to player(2).hand
    moves: [hop 1M start bM, shield 1Y]
    then: player(2).frogs on bK is not empty and 1Y in discards
  asked-anyway:
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move player(2).frog from start to bK
      move 1M to my.hand
    moves: [hop 1M start bM, yield]
    then: player(2).frogs on bK is empty
