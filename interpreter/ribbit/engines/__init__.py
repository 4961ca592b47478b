"""The back ends that run an automaton."""
