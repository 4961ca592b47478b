"""Choosing a bundled game in the browser, with its players, variants, options and bots."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from ribbit.authoring.markdown import player_range
from ribbit.errors import RibbitError, plain
from ribbit.game.game import Game, load
from ribbit.game.titles import as_set_flag
from ribbit.seats import all_seats
from ribbit.source.library import Bundled, Note, bundled_games, bundled_variants
from ribbit.source.reader import read_text
from ribbit.syntax import fields
from ribbit.table.match import Match
from ribbit.table.opening import Setup, new_game
from ribbit.web.markup import Child, Node, button, el

_PLAYERS = {
    "": "A person",
    "search": "The search bot",
    "random": "The random bot",
    "perfect": "The perfect bot",
}
_LONGEST_SETTING = 500


@cache
def _games() -> dict[str, Note]:
    return bundled_games()


class Lobby:
    """The browser sends names, which are looked up among the bundled ones. It never names a file."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.game: Game | None = None
        self.form: Mapping[str, str] = {}
        self.errors: list[str] = []

    def act(self, deed: str, form: Mapping[str, str]) -> Match | None:
        """The match, once one is begun."""
        verb, _, name = deed.partition(":")
        self.errors = []
        try:
            if verb == "game":
                self.game, self.form = load(Bundled(name)) if name in _games() else None, {}
            elif verb in ("settle", "begin") and self.game:
                return self._settle(self.game, form, verb == "begin")
        except RibbitError as error:
            self.errors = [plain(f"{found.message} {found.fix}") for found in error.diagnostics]
        return None

    def _settle(self, game: Game, form: Mapping[str, str], begin: bool) -> Match | None:
        self.form = form
        variants = [name for name in bundled_variants(game.spec.game) if f"variant:{name}" in form]
        if variants != list(game.variants):
            self.game = game = load(game.spec.game, None, variants)
        players = self._players(game)
        typed = {name: form.get(f"option:{name}", "")[:_LONGEST_SETTING] for name in game.options}
        options = {name: read_text(text, f"option {name}") for name, text in typed.items() if text.strip()}
        seats = {seat: form.get(f"seat:{seat}", "") for seat in all_seats(players)}
        bots = [f"{seat}={bot}" for seat, bot in seats.items() if bot and bot in _PLAYERS]
        setup = replace(
            self.setup, game=game.spec.game, players=players, variants=variants, options=options, bots=bots
        )
        return new_game(setup)[0] if begin else None

    def _players(self, game: Game) -> int:
        wanted = self.form.get("players", str(self.setup.players))
        return next((count for count in game.player_counts if str(count) == wanted), game.player_counts[0])

    def draw(self, can_return: bool) -> Node:
        errors = el("div.rb-said", *(el("p", error) for error in self.errors), role="alert")
        if self.game:
            return el("main.rb-lobby", *self._setting_up(self.game, errors))
        games = (
            el(
                "button.rb-game",
                el("b", plain(note.title)),
                el("span", plain(note.text)),
                data_do=f"game:{name}",
            )
            for name, note in _games().items()
        )
        back = button("Back to the table", "return") if can_return else None
        return el(
            "main.rb-lobby", el("header", el("h1", "Choose a game"), back), errors, el("div.rb-games", *games)
        )

    def _setting_up(self, game: Game, errors: Node) -> list[Child]:
        players = self._players(game)
        counts = {str(count): str(count) for count in game.player_counts}
        seats = (
            self._select(f"Seat {seat}", f"seat:{seat}", _PLAYERS, self.form.get(f"seat:{seat}", ""))
            for seat in all_seats(players)
        )
        variants = [
            el(
                "label.rb-check",
                el("input", type="checkbox", name=f"variant:{name}"),
                el("span", el("b", name), f" {plain(note.text)}"),
                key=name,
            )
            for name, note in bundled_variants(game.spec.game).items()
        ]
        options = [self._option(game, name) for name in game.options]
        form = el(
            "form",
            el(
                "fieldset",
                el("legend", "Who plays"),
                self._select("Players", "players", counts, str(players)),
                *seats,
            ),
            el("fieldset", el("legend", "Variants"), *variants, key="variants") if variants else None,
            el("fieldset", el("legend", "Options"), *options, key="options") if options else None,
            errors,
            el("button.rb-main", "Start the game", type="submit", key="start"),
            data_send="begin",
            data_change="settle",
        )
        about = f"{fields.text(game.spec.root, 'text')} For {player_range(game.player_counts)}."
        return [
            el("header", el("h1", plain(game.title)), button("Other games", "game:")),
            el("p", plain(about)),
            form,
        ]

    @staticmethod
    def _select(label: str, name: str, choices: Mapping[str, str], chosen: str) -> Node:
        options = (
            el("option", title, value=value, selected=value == chosen) for value, title in choices.items()
        )
        return el("label", label, el("select", *options, name=name, aria_label=label), key=name)

    @staticmethod
    def _option(game: Game, name: str) -> Node:
        node = fields.field(fields.field(game.spec.root, "options"), name)
        limits = fields.text(node, "range")
        about = f"{fields.text(node, 'text') or fields.text(node, 'ruling')} {limits and f'({limits})'}"
        usual = as_set_flag(name, game.options[name]).partition("=")[2]
        box = el("input", type="text", name=f"option:{name}", placeholder=usual, maxlength=_LONGEST_SETTING)
        return el("label", name.replace("_", " "), box, el("small", plain(about)), key=name)
