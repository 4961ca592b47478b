"""Lowers typed rules to an automaton, and improves that in passes which can each be switched off."""
