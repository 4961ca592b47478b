"""The games that a command line asks to compare, and their names."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ribbit.errors import SpecError, spec_error
from ribbit.game.game import Game, load
from ribbit.game.titles import as_set_flag, variant_names
from ribbit.source import nodes
from ribbit.source.reader import read_text
from ribbit.source.spec import read_spec
from ribbit.syntax.fields import entries

MOST = 24  # values in a sweep
_WHOLE = "-?[0-9]{1,10}"

Options = Mapping[str, object]


def load_contenders(
    game: str,
    variants: Sequence[str],
    sweep: str | None,
    players: int | None,
    options: Options,
    alone: bool = False,
) -> list[Game]:
    """The base comes first. In a sweep, the variants apply to every value. With `alone`, one game will do."""
    stacks = [[name] if os.path.isfile(name) else name.split("+") for name in variants]
    if sweep is not None:
        return _sweep(game, [name for stack in stacks for name in stack], sweep, players, options)
    if stacks:
        return _on_equal_terms([(game, stack) for stack in ([], *stacks)], players, options)
    spec = read_spec(game)
    if alone:
        return [load(game, players, (), options)]
    if not spec.variants:
        fix = "Give --variant NAME, --sweep OPTION=VALUES or --ladder. `ribbit games` lists what there is."
        raise spec_error("bad-argument", "There is nothing to compare this game with.", None, fix)
    return _on_equal_terms([(spec.game, spec.variants[:-1]), (game, [])], players, options)


def _on_equal_terms(
    specs: Sequence[tuple[str, Sequence[str]]], players: int | None, options: Options
) -> list[Game]:
    """Each gets the options that it has, and all get the fewest players that they have in common."""
    known = [{key.text for key, _ in entries(read_spec(*spec).root, "options")} for spec in specs]
    unknown = set(options).difference(*known)  # left in, for loading to refuse
    games = [
        load(game, players, variants, {name: options[name] for name in options if name in own | unknown})
        for (game, variants), own in zip(specs, known, strict=True)
    ]
    fewest = max(game.players for game in games)
    if any(game.players != fewest for game in games) and all(fewest in game.player_counts for game in games):
        return _on_equal_terms(specs, fewest, options)
    return games


def _sweep(
    game: str, variants: Sequence[str], sweep: str, players: int | None, options: Options
) -> list[Game]:
    name, _, listed = (part.strip() for part in sweep.partition("="))
    values = _values(name, listed)
    if name in options or (name == "players" and players is not None):
        raise _bad_sweep(f"`{name}` is both set and swept.", "Leave one of them out.")
    if name != "players":
        return [load(game, players, variants, {**options, name: value}) for value in values]
    counts = [value.text if isinstance(value, nodes.Scalar) else "" for value in values]
    if not all(re.fullmatch(_WHOLE, count) for count in counts):
        raise _bad_sweep(
            "A number of players must be a whole number.", "Write it like `--sweep players=2..4`."
        )
    return [load(game, int(count), variants, options) for count in counts]


def _values(name: str, listed: str) -> Sequence[nodes.Node]:
    if span := re.fullmatch(rf"({_WHOLE}) *\.\. *({_WHOLE})", listed):
        listed = ",".join(map(str, range(int(span[1]), int(span[2]) + 1)[: MOST + 1]))
    read = read_text(f"[{listed}]", f"--sweep {name}")
    values = read.items if isinstance(read, nodes.Sequence) else ()
    if len(values) == 1 and isinstance(values[0], nodes.Sequence):  # the brackets were written
        values = values[0].items
    if not 2 <= len(values) <= MOST:
        fix = "Write it like `--sweep OPTION=3..5` or `--sweep OPTION=2,4,8`."
        raise _bad_sweep(f"A sweep takes from 2 to {MOST} values.", fix)
    return values


def _bad_sweep(message: str, fix: str) -> SpecError:
    return spec_error("bad-argument", message, None, fix)


def label_games(games: Sequence[Game]) -> list[str]:
    """Each by what sets it apart from the others."""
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
            as_set_flag(name, value)
            for name, value in game.options.items()
            if any(other.options.get(name) != value for other in alike)
        ),
    ]
    return ", ".join(filter(None, parts)) or "base"
