"""Check a game with each of its variants, alone and in combination."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ribbit.checks.budget import Means
from ribbit.checks.check import check_fully, check_statically, for_each_count
from ribbit.checks.results import Report
from ribbit.errors import Diagnostic, SpecError
from ribbit.game.game import load
from ribbit.source.library import bundled_variants
from ribbit.source.spec import read_spec

SECONDS_EACH = 1.0  # for one combination and number of players
_CANNOT_COMBINE = ("variants-clash", "variants-exclude", "bad-players")


@dataclass(frozen=True)
class SweepRow:
    variants: tuple[str, ...]
    report: Report | None = None
    errors: tuple[Diagnostic, ...] = ()  # why there is no report

    @property
    def skipped(self) -> bool:
        """These variants are not meant to go together, or not with this number of players."""
        return any(error.code in _CANNOT_COMBINE for error in self.errors)

    @property
    def ok(self) -> bool:
        return self.report.ok if self.report else self.skipped


def combinations(game: str, given: Sequence[str], most: int) -> list[tuple[str, ...]]:
    """Of up to `most` of the variants that lie beside the game's file, the smaller ones first."""
    spec = read_spec(game, given)
    in_use = {note.name for note in spec.notes if note.kind == "variant"}
    notes = bundled_variants(spec.game).items()
    names = [name for name, note in notes if note.changes_rules and note.title not in in_use]
    return [each for size in range(min(most, len(names)) + 1) for each in itertools.combinations(names, size)]


@dataclass(frozen=True)
class Sweep:
    game: str
    players: int | None
    given: Sequence[str]  # variants that every row has
    options: Mapping[str, object]
    static: bool
    means: Means
    seconds_given: bool

    def row(self, variants: tuple[str, ...]) -> SweepRow:
        """Each number of players needs a build of its own, so several variants get only the most players."""
        try:
            game = load(self.game, self.players, [*self.given, *variants], self.options)
            if self.players:
                games = [game]
            else:
                games = (
                    for_each_count(game)
                    if len(variants) < 2
                    else [game.with_settings(game.player_counts[-1])]
                )
        except SpecError as error:
            return SweepRow(variants, errors=error.diagnostics)
        means = (
            self.means
            if self.seconds_given
            else replace(self.means, seconds=SECONDS_EACH * len(games), patient=False, proving=False)
        )
        return SweepRow(variants, check_statically(games) if self.static else check_fully(games, None, means))
