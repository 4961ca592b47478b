"""Exact results from a game's complete graph. Importing this much does not load numpy."""

from ribbit.solving.result import BestPlay, Odds, Opening
from ribbit.solving.run import odds

__all__ = ["BestPlay", "Odds", "Opening", "odds"]
