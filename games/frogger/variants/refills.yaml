ribbit: 1
variant: refills
of: frogger
text: The pool may be refilled during a turn. These are the usual rules, so nothing changes.
excludes: [no-refills]
