"""The MkDocs hook that writes the pages which come from Ribbit itself: commands, and games."""

from __future__ import annotations

import contextlib
import io
import os
import shutil
from collections.abc import Iterator
from unittest import mock

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

import ribbit
from ribbit.authoring import rules_page
from ribbit.authoring.markdown import block, player_range, words
from ribbit.cli.app import COMMANDS, run
from ribbit.exports.formats import write_svg
from ribbit.exports.phases import phase_diagram
from ribbit.source.library import bundled_games, bundled_variants

GAMES_INTRODUCTION = """# Bundled games

Give a game's name to any command, as in `ribbit play king-frog`, and add a variant with `--variant NAME`.
Each game's page is what `ribbit rules GAME` prints, and you can make one for your own game or variant in
the same way. [The classic games](classics.md) says how nine of them are held to results from elsewhere.
"""


def on_config(config: MkDocsConfig) -> None:
    for section in config.nav or ():
        if "Games" in section:
            section["Games"] = ["games.md", "classics.md", *(f"games/{name}.md" for name in bundled_games())]


def on_files(files: Files, config: MkDocsConfig) -> None:
    games = {name: ribbit.load(name) for name in bundled_games()}
    pages = {"commands.md": commands_page(), "games.md": games_page(games)}
    for name, game in games.items():
        # Without Graphviz, the page has its phase diagram in text.
        picture = f"{name}-phases.svg" if shutil.which("dot") else None
        pages[f"games/{name}.md"] = rules_page(game, picture=picture)
        if picture:
            pages[f"games/{picture}"] = "".join(write_svg(phase_diagram(game)))
    for path, text in pages.items():
        files.append(File.generated(config, path, content=text))


def games_page(games: dict[str, ribbit.Game]) -> str:
    return "\n\n".join([GAMES_INTRODUCTION, *(part for each in games.items() for part in _entry(*each))])


def _entry(name: str, game: ribbit.Game) -> Iterator[str]:
    note, variants = bundled_games()[name], ", ".join(f"`{each}`" for each in bundled_variants(name))
    yield f"## {words(game.title)}"
    yield words(note.text)
    yield f"[`{name}`](games/{name}.md) is for {player_range(game.player_counts)}. {words(note.credits)}"
    if variants:
        yield f"[Variants](games/{name}.md#variants): {variants}."


def commands_page() -> str:
    parts = ["# Commands", "This is what `--help` prints for each command.", block(_help())]
    for name in COMMANDS:
        parts += [f"## ribbit {name}", block(_help(name))]
    return "\n\n".join(parts)


def _help(*command: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed, mock.patch.dict(os.environ, COLUMNS="80"):
        run([*command, "--help"])
    return printed.getvalue()
