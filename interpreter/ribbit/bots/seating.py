"""Makes bots from their names, and says which seat gets which."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ribbit.bots.named import ActionBot, Bot, GreedyBot, NamedBot, PerfectBot, RandomBot
from ribbit.errors import nearest, spec_error
from ribbit.game import arguments as given
from ribbit.game.game import Game
from ribbit.seats import all_seats

Bots = str | Bot | Sequence[str | Bot] | Mapping[int, str | Bot]  # for all seats, in seat order, or by seat

BOTS = ("random", "action", "greedy", "search", "perfect")


def make_bot(name: str, game: Game, engine: str | None = None) -> NamedBot:
    """One of BOTS, or `search` with a budget a move: `search:2000`, `search:0.1s`.

    Nothing is compiled or solved until the bot first has a choice to make.
    """
    given.require("name", name, str)
    given.require("game", game, Game)
    kind, colon, budget = name.strip().partition(":")
    if kind not in BOTS:
        fix = nearest(kind, BOTS, f"The bots are: {', '.join(BOTS)}.")
        raise spec_error("unknown-bot", f"There is no bot called `{kind}`.", None, fix)
    if kind == "search":
        from ribbit.bots.search import SearchBot

        return SearchBot(game, budget if colon else None, engine)
    if colon:
        raise spec_error("bad-bot", f"The `{kind}` bot takes no budget.", None, f"Write just `{kind}`.")
    if kind == "perfect":
        return PerfectBot(kind, game, engine)
    return {"random": RandomBot, "action": ActionBot, "greedy": GreedyBot}[kind](kind, game)


def read_bots(arguments: Sequence[str] | None, players: int) -> dict[int, str]:
    """Names by seat, from `NAME` for all seats and `SEAT=NAME` for one, which overrides it."""
    names: dict[int | None, str] = {}
    for argument in arguments or ():
        seat, equals, name = argument.rpartition("=")
        if equals and not re.fullmatch("[0-9]{1,9}", seat.strip()):
            raise spec_error("bad-seat", f"`{seat}` is no seat.", None, "Write it like `--bot 2=search`.")
        key = _checked(int(seat), players) if equals else None
        if names.setdefault(key, name) != name:
            whom = f"Seat {key} is" if key else "All seats are"
            fix = "Give each seat one bot, like `--bot 1=search --bot 2=random`."
            raise spec_error("bad-bot", f"{whom} given both `{names[key]}` and `{name}`.", None, fix)
    chosen = {seat: names.get(seat, names.get(None)) for seat in all_seats(players)}
    return {seat: name for seat, name in chosen.items() if name is not None}


def seat_bots(bots: Bots, game: Game, engine: str | None = None) -> tuple[Bot, ...]:
    """A bot for each seat. A seat that is left out plays at random, and seats with one name share a bot."""
    seats = all_seats(game.players)
    if isinstance(bots, Mapping):
        by_seat = {_checked(seat, game.players): bot for seat, bot in bots.items()}
        each = [by_seat.get(seat, "random") for seat in seats]
    else:
        each = (
            list(bots) if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots for _ in seats]
        )
    if len(each) != game.players:
        message = f"The number of bots is {len(each)}, but the number of players is {game.players}."
        raise spec_error("bad-bot", message, None, "Give one bot for all, or one for each seat.")
    for bot in each:
        if isinstance(bot, NamedBot):
            bot.require_game(game)
        elif not isinstance(bot, str) and not callable(bot):
            fix = "Give a bot's name, or a function of a view and a random.Random."
            raise spec_error("bad-bot", f"{bot!r} is no bot.", None, fix)
    names = dict.fromkeys(bot for bot in each if isinstance(bot, str))
    made = {name: make_bot(name, game, engine) for name in names}
    return tuple(made[bot] if isinstance(bot, str) else bot for bot in each)


def _checked(seat: int, players: int) -> int:
    if seat not in all_seats(players):
        raise spec_error("bad-seat", f"There is no seat {seat!r}.", None, f"Seats run from 1 to {players}.")
    return seat
