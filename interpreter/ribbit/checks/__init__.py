"""Find the holes in a ruleset (`check.py`), and whether something can happen (`reach.py`)."""
