"""Name each game by what sets it apart from the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ribbit.game.game import Game


def label_games(games: Sequence[Game]) -> list[str]:
    labels = [_label(game, games) for game in games]
    seen: Counter[str] = Counter()
    for index, label in enumerate(labels):
        seen[label] += 1
        if seen[label] > 1:
            labels[index] = f"{label} ({seen[label]})"
    return labels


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


def _label(game: Game, games: Sequence[Game]) -> str:
    variants = [name for name in variant_names(game) if any(name not in variant_names(g) for g in games)]
    # An option that a variant sets goes without saying.
    alike = [other for other in games if (other.name, other.variants) == (game.name, game.variants)]
    parts = [
        game.title if any(other.name != game.name for other in games) else "",
        "+".join(variants),
        f"players={game.players}" if any(other.players != game.players for other in games) else "",
        *(
            setting(name, value)
            for name, value in game.options.items()
            if any(other.options.get(name) != value for other in alike)
        ),
    ]
    return ", ".join(filter(None, parts)) or "base"
