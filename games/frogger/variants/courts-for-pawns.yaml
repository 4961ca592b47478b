ribbit: 1
variant: courts-for-pawns
of: frogger
text: The Courts go into the path in place of the Pawns.
credits: By P. D. Magnus.
replace:
  zones.stack.start: court
  phases.set-up.text: The Courts and some random cards are shuffled into a path. Hands and the pool are dealt.

examples:
  courts-in-the-path:
    then: stack is court
