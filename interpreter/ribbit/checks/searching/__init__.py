"""Finds games that show something: by breadth-first search, and by sampled and steered play."""
