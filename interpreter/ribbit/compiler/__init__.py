"""Rules to an automaton: names and types are checked, and every step becomes plain statements."""
