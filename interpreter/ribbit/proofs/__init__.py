"""Proofs over every reachable state of an automaton, by induction with a SAT solver."""
