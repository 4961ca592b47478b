"""A game with its variants and options, in a few words."""

from __future__ import annotations

from ribbit.game.game import Game
from ribbit.phrases import counted


def variant_names(game: Game) -> list[str]:
    return [note.name for note in game.spec.notes if note.kind == "variant"]


def as_set_flag(name: str, value: object) -> str:
    """As `--set` takes it."""
    if isinstance(value, list | tuple):
        return f"{name}=[{', '.join(map(_word, value))}]"
    return f"{name}={_word(value)}"


def _word(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def particulars(game: Game) -> list[str]:
    """Its variants, and the options that were set."""
    return [*variant_names(game), *(as_set_flag(name, value) for name, value in game.changed_options.items())]


def title(game: Game) -> str:
    extras = ", ".join(particulars(game))
    return f"{game.title}{' with ' if extras else ''}{extras}, {counted(game.players, 'player')}"
