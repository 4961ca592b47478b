"""Players for any game. A bot is given one seat's view and a source of chance, and nothing else."""

from ribbit.bots.named import Bot, NamedBot
from ribbit.bots.seating import BOTS, Bots, make_bot, read_bots, seat_bots

__all__ = ["BOTS", "Bot", "Bots", "NamedBot", "make_bot", "read_bots", "seat_bots"]
