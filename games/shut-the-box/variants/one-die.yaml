ribbit: 1
variant: one-die
of: shut-the-box
text: Once the open tiles total 6 or less, you roll only one die.
add:
  dice.single: {sides: 6}
  define.nearly-shut: total(open) <= 6
amend:
  define.rolled: single if nearly-shut else old
  phases.turn.do.roll: |
    if nearly-shut: roll single
    else: old

examples:
  last-tile: {given: move open except 1 to closed, moves: [roll 1, shut 1], winners: [1]}
  seven-left: {given: "move open except [1, 6] to closed", legal: [roll 12], illegal: [roll 1]}
