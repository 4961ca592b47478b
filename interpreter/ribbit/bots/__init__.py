"""Players for any game. A bot is given one seat's view and a source of chance, and nothing else."""

from ribbit.bots.names import BOTS, Bot, NamedBot, make_bot, read_bots, seat_bots

__all__ = ["BOTS", "Bot", "NamedBot", "make_bot", "read_bots", "seat_bots"]
