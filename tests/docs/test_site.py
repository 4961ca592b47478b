import re
import subprocess
import sys

import pytest

from docs.pages import ROOT
from ribbit.cli.app import COMMANDS
from ribbit.source.library import bundled_games, bundled_variants

pytest.importorskip("material", reason="Material for MkDocs is not installed")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return folder


def article(page):
    return re.search("<article.*</article>", page.read_text(encoding="utf-8"), re.DOTALL)[0]


def test_no_page_loads_anything_from_the_network(site):
    for page in site.rglob("*.html"):
        loaded = r"""<(?!a )\w+ [^>]*(?:src|href)=["'](?:https?:)?//"""
        assert not re.findall(loaded, page.read_text(encoding="utf-8")), page


def test_each_game_has_a_page_with_its_variants(site):
    for name in bundled_games():
        assert f'href="games/{name}.html"' in article(site / "games.html")
        page = article(site / "games" / f"{name}.html")
        assert all(f"<code>{variant}</code>" in page for variant in bundled_variants(name))


def test_frogger_s_page_begins_by_pointing_to_the_rules_that_people_know(site):
    top = article(site / "games" / "frogger.html").partition("<h2")[0]
    assert "abstract-play" in top
    assert "José Carlos de Diego Guerrero" in top


def test_each_command_has_its_help(site):
    assert all(f"Usage: ribbit {name} " in article(site / "commands.html") for name in COMMANDS)
