"""Seating a table: for a new game, a saved one, or the last one that was left unfinished."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ribbit.errors import Diagnostic, MoveError, RecordError, RuleFault, spec_error
from ribbit.game.game import load
from ribbit.game.record import Record, read_under, require_record
from ribbit.source.library import bundled_games
from ribbit.source.nodes import Node
from ribbit.source.spec import read_spec
from ribbit.table.autosave import Autosave
from ribbit.table.match import Match
from ribbit.table.timeline import Timeline

OTHER_RULES = "This game was saved under other rules, but all its moves still fit."

Notes = list[Diagnostic]  # warnings to show before play


@dataclass(frozen=True)
class Setup:
    """What the command line asks for. For a saved game, whatever is left out stays as it was."""

    game: str | None
    players: int | None
    variants: Sequence[str]
    options: dict[str, Node]
    bots: Sequence[str]
    seed: int | None
    engine: str | None

    def read(self, path: Path) -> Record:
        return read_under(path, self.game, self.players, self.variants, self.options)

    def seed_or(self, saved: int | None = None) -> int:
        return next(seed for seed in (self.seed, saved, random.getrandbits(48)) if seed is not None)


def open_match(setup: Setup, record: Path | None, resume: bool, lenient: bool) -> tuple[Match, Notes]:
    if record and resume:
        raise spec_error("bad-argument", "--load and --resume each name a game.", None, "Give one of them.")
    if record:
        return saved_game(setup, record, lenient)
    return unfinished_game(setup) if resume else new_game(setup)


def new_game(setup: Setup) -> tuple[Match, Notes]:
    if setup.game is None:
        fix = f"Give a file or one of {', '.join(bundled_games())}; or use --resume or --load."
        raise spec_error("bad-argument", "Which game?", None, fix)
    game = load(setup.game, setup.players, setup.variants, setup.options)
    return Match(Timeline(game, setup.seed_or()), setup.bots, setup.engine), []


def saved_game(setup: Setup, path: Path, lenient: bool) -> tuple[Match, Notes]:
    timeline, notes = take_up(setup.read(path), setup.seed_or(), lenient)
    return Match(timeline, setup.bots, setup.engine), notes


def unfinished_game(setup: Setup) -> tuple[Match, Notes]:
    game, skipped = read_spec(setup.game).game if setup.game else None, Notes()
    for autosave in Autosave.unfinished(game):
        try:
            require_record(autosave.path)
        except RecordError as error:
            message = f"An unfinished game is damaged, and was passed over. {error.diagnostics[0].message}"
            message = message.replace(str(autosave.path), "The file")
            skipped.append(Diagnostic("bad-record", message, None, f"It is kept as {autosave.set_aside()}"))
            continue
        match, notes = _resume(setup, autosave)
        return match, skipped + notes
    message = f"There is no unfinished game{f' of {game}' if game else ''} to resume."
    raise RecordError(
        *skipped, Diagnostic("nothing-to-resume", message, None, "Start one with `ribbit play GAME`.")
    )


def _resume(setup: Setup, autosave: Autosave) -> tuple[Match, Notes]:
    try:
        seating, record, chosen = autosave.seating, setup.read(autosave.path), autosave.chosen
        timeline = Timeline(record.game, setup.seed_or(seating.seed))
        misfit = timeline.follow(record)
        match = Match(timeline, setup.bots or seating.bots, setup.engine)
        match.secret = seating.secret
    except BaseException:
        autosave.close(finished=False)
        raise
    if misfit:
        fix = f"Play goes on from before it. The whole game is in {autosave.close(finished=True)}"
        return match, [replace(misfit, place=None, fix=fix)]
    match.autosave = autosave
    with contextlib.suppress(MoveError, RuleFault):  # then they choose again
        for chooser, move in chosen:
            if (seat := chooser or match.asked) in match.people and seat:
                match.chosen[seat] = match.state.find(seat, move)
    return match, _other_rules(record)


def take_up(record: Record, seed: int, lenient: bool) -> tuple[Timeline, Notes]:
    """If `lenient`, play goes on from before a move that does not fit. A script could not cope with that."""
    timeline = Timeline(record.game, seed)
    misfit = timeline.follow(record)
    if misfit and not (lenient and len(timeline)):
        raise RecordError(replace(misfit, fix="Mend that move, or take it and the later ones out."))
    return timeline, [replace(misfit, fix="Play goes on from before it.")] if misfit else _other_rules(record)


def _other_rules(record: Record) -> Notes:
    return [Diagnostic("other-rules", OTHER_RULES)] if record.rules else []
