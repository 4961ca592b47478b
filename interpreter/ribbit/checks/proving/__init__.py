"""Puts what a search leaves open to the prover."""
