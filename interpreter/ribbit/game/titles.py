"""A game with its variants and options, in a few words."""

from __future__ import annotations

from ribbit.game.game import Game
from ribbit.phrases import counted


def variant_names(game: Game) -> list[str]:
    return [note.name for note in game.spec.notes if note.kind == "variant"]


def setting(name: str, value: object) -> str:
    """As `--set` takes it."""
    if isinstance(value, list | tuple):
        return f"{name}=[{', '.join(map(str, value))}]"
    return f"{name}={str(value).lower() if isinstance(value, bool) else value}"


def particulars(game: Game) -> list[str]:
    """Its variants, and the options that were set."""
    return [*variant_names(game), *(setting(name, value) for name, value in game.changed_options.items())]


def title(game: Game) -> str:
    extras = ", ".join(particulars(game))
    return f"{game.title}{' with ' if extras else ''}{extras}, {counted(game.players, 'player')}"
