"""`ribbit workshop`: one page on which to edit a spec, and to check, compare and play it."""
