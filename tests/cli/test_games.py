import json

from exports import hostile
from ribbit.source.library import bundled_games, bundled_variants


def test_every_game_is_listed_with_its_variants_and_options(cli):
    listed = {game["name"]: game for game in json.loads(cli("games", "--json").out)["games"]}
    assert list(listed) == list(bundled_games())
    assert listed["king-frog"]["players"] == [2, 3, 4]
    assert listed["king-frog"]["options"]["top_card"] == 5
    out = cli("games").out
    assert all(name in out for game in listed for name in (game, *bundled_variants(game)))


def test_one_game_is_described_in_full(cli):
    out = " ".join(cli("games", "frogger").out.split())
    assert "--set frogs=6 (1..12) Frogs for each player." in out
    assert "--variant free-swim Any card in the pool may be claimed." in out


def test_an_unknown_game_gets_the_nearest_name(cli):
    ran = cli("games", "froger")
    assert ran.status == 2
    assert "Did you mean 'frogger'?" in ran.err


def test_texts_cannot_command_the_terminal(cli, write):
    out = cli("games", write(hostile.game("\x1b[2J[bold]x"))).out
    assert "\\x1b[2J[bold]x, for 1 player\n" in out
    assert "\x1b" not in out
