"""Games, states, moves, views and records: what programs use."""
