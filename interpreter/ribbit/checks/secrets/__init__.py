"""Checks of what each seat can know."""
