"""The solver's inner loops in C. What they leave undone, the Python solver does."""
