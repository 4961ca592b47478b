"""Name each game by what sets it apart from the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ribbit.game.game import Game
from ribbit.game.titles import setting, variant_names


def label_games(games: Sequence[Game]) -> list[str]:
    labels = [_label(game, games) for game in games]
    seen: Counter[str] = Counter()
    for index, label in enumerate(labels):
        seen[label] += 1
        if seen[label] > 1:
            labels[index] = f"{label} ({seen[label]})"
    return labels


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
