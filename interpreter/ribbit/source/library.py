"""Finds games, variants and parts: the bundled ones by name, others by path."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from ribbit import resources
from ribbit.errors import Place, nearest, spec_error
from ribbit.source import spreadsheet
from ribbit.source.files import as_opened
from ribbit.source.nodes import Mapping, text_of
from ribbit.source.reader import read_file
from ribbit.source.shape import check_file

_SUFFIXES = (".yaml", ".yml")
_PARTS = resources.GAMES / "parts"
_RESERVED = resources.GAMES / "reserved-names.txt"


class Bundled(str):
    """A name that Ribbit itself gave out. Unlike one that a user types, it never gives way to a file."""


@dataclass(frozen=True)
class Note:
    """What a game, a variant or a part says about itself."""

    kind: str  # game, variant or part
    name: str  # what to call it by; for a part, its title
    title: str
    text: str
    ruling: str
    credits: str
    changes_rules: bool  # false for a variant that only gives a name to the default rules

    @staticmethod
    def of(kind: str, document: Mapping, name: str = "") -> Note:
        title, text, ruling, credits = (text_of(document, key) for key in (kind, "text", "ruling", "credits"))
        changes = any(
            key in document.entries for key in ("include", "set", "add", "replace", "amend", "remove")
        )
        return Note(kind, name or title, title, text, ruling, credits, kind != "variant" or changes)


def bundled_games() -> dict[str, Note]:
    return _notes(_games())


def bundled_variants(game: str | Path) -> dict[str, Note]:
    """The variants that `--variant` knows by name: those in `variants/` beside the game's file."""
    return _notes(_variants(find_game(game)))


def _notes(files: dict[str, Path]) -> dict[str, Note]:
    return {Bundled(name): Note.of(*check_file(read_file(path)), name) for name, path in files.items()}


def find_game(name: str | Path, folder: Path | None = None, place: Place | None = None) -> Path:
    """The file of a game or a variant, given as `game`, `game/variant` or a path from `folder`."""
    games = _games()
    if isinstance(name, str):
        game, slash, variant = name.partition("/")
        bundled = _variants(games[game]).get(variant) if slash and game in games else games.get(name)
        if bundled and not _means_own_file(name, name, folder):
            return bundled
    if found := _file(name, folder) or _file(Path(name, "game"), folder):
        return found
    if os.path.isdir(os.path.join(folder or "", name)):
        message = f"'{name}' is a folder, and has no game.yaml in it."
        raise spec_error("not-a-game", message, place, "Give the path of a game's or a variant's file.")
    known = [*games, *(f"{game}/{variant}" for game in games for variant in _variants(games[game]))]
    fix = nearest(str(name), known + _neighbours(name, folder), f"The bundled games are {', '.join(games)}.")
    raise spec_error("unknown-game", f"There is no game or file called '{name}'.", place, fix)


def find_variant(name: str | Path, game: Path) -> Path:
    variants = _variants(game)
    if isinstance(name, str):
        short = name.removeprefix(f"{game.parent.name}/")
        full, is_own_game = f"{game.parent.name}/{short}", game not in _games().values()
        if short in variants and (is_own_game or not _means_own_file(name, full, None)):
            return variants[short]
    if found := _file(name, None):
        return found
    if os.path.isdir(name):
        raise spec_error("not-a-variant", f"'{name}' is a folder.", fix="Give the path of a variant's file.")
    listed = f"Its variants are {', '.join(variants)}." if variants else "Give the path of a variant's file."
    fix = nearest(str(name), [*variants, *_neighbours(name, None)], listed)
    raise spec_error(
        "unknown-variant", f"This game has no variant '{name}', and there is no such file.", fix=fix
    )


def find_part(name: str, folder: Path, place: Place) -> Path:
    parts = _specs_in(_PARTS)
    if name in parts and not _means_own_file(name, name, folder):
        return parts[name]
    if found := _file(name, folder):
        return found
    fix = nearest(name, [*parts, *_neighbours(name, folder)], f"The bundled parts are {', '.join(parts)}.")
    raise spec_error("unknown-part", f"There is no part or file called '{name}'.", place, fix)


def find_sheet(name: str, folder: Path, place: Place) -> Path:
    if not name.lower().endswith(spreadsheet.SUFFIXES):
        raise spec_error("bad-spreadsheet", f"'{name}' is not a CSV file.", place, spreadsheet.SAVE_AS_CSV)
    if found := _file(name, folder):
        return found
    fix = nearest(
        name, _neighbours(name, folder, spreadsheet.SUFFIXES), "Put it in the same folder as this file."
    )
    raise spec_error("missing-file", f"There is no file called '{name}'.", place, fix)


def handle(path: Path) -> str:
    """What finds this game or variant again from any folder: its bundled name, or its absolute path."""
    games = _games().values()
    if path in games:
        return Bundled(path.parent.name)
    return (
        Bundled(path.stem)
        if path.parent.name == "variants" and path.parent.with_name("game.yaml") in games
        else str(path)
    )


def _means_own_file(name: str, full_name: str, folder: Path | None) -> bool:
    """So that bundling something more does not change what a saved spec, a script or a command names."""
    if isinstance(name, Bundled) or full_name in _RESERVED.read_text(encoding="utf-8").splitlines():
        return False
    own = _file(name, folder) or _file(Path(name, "game"), folder)
    if not own or not own.stat().st_size:  # as `ribbit rules hearts --spec > hearts.yaml` finds it
        return False
    # A saved game or a variant may well be called after the bundled game that it is of.
    body = read_file(own)
    return not isinstance(body, Mapping) or not (
        "ribbit-record" in body.entries or text_of(body, "of") == name
    )


def _games() -> dict[str, Path]:
    return {path.parent.name: path.resolve() for path in sorted(resources.GAMES.glob("*/game.yaml"))}


def _variants(game: Path) -> dict[str, Path]:
    return _specs_in(game.parent / "variants")


def _specs_in(folder: Path) -> dict[str, Path]:
    found = {path.stem: _file(path, None) for path in _listing(folder)}
    return {name: found_path for name in sorted(found) if (found_path := found[name])}


def _listing(folder: Path, suffixes: tuple[str, ...] = _SUFFIXES) -> list[Path]:
    try:
        return sorted(
            p for p in folder.iterdir() if p.suffix.lower() in suffixes and not p.name.startswith(".")
        )
    except (OSError, ValueError):
        return []


def _file(name: str | Path, folder: Path | None) -> Path | None:
    """Only an ordinary file counts, so that a spec cannot make Ribbit wait on a device or a pipe."""
    for spelling in (str(name), str(name).replace("\\", "/")):
        for suffix in ("", *_SUFFIXES):
            path = os.path.join(folder or "", as_opened(spelling) + suffix)
            if os.path.isfile(path):
                return Path(path).resolve()
    return None


def _neighbours(name: str | Path, folder: Path | None, suffixes: tuple[str, ...] = _SUFFIXES) -> list[str]:
    parent = Path(name).parent
    return [str(parent / path.name) for path in _listing((folder or Path()) / parent, suffixes)]
