"""Games side by side: exact where they fit, and sampled where they do not."""

from ribbit.comparison.result import Column, Comparison, Figure, Row
from ribbit.comparison.run import compare

__all__ = ["Column", "Comparison", "Figure", "Row", "compare"]
