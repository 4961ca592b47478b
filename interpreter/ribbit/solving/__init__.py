"""Exact results from a game's complete graph. Most modules here import numpy, so import them late."""
