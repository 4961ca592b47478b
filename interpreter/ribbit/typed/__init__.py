"""Typed rules: a spec with every name resolved, for one number of players and one set of options.

This is only data. `resolver` makes it, `reference` says what it means, and `compiler` makes it fast.
"""
