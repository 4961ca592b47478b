import base64
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import ribbit
from ribbit import reports
from ribbit.comparison import compare
from ribbit.errors import SpecError
from ribbit.simulation import simulate
from ribbit.solving import odds
from solving.small_games import GAMBLE, HOLES, PIT

pytest.importorskip("matplotlib", reason="reports need the `report` extra")

TRICKY = "<script>alert(1)</script> & $x^{$ [bold] 蛙"
PYTHON = "--engine", "python"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.words, self.plots = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        for name, value in attributes:
            if name in ("src", "href"):
                kind, picture = value.split(",")
                assert kind == "data:image/svg+xml;base64"
                texts = ElementTree.fromstring(base64.b64decode(picture)).findall(".//{*}text")
                self.plots.append([text.text for text in texts])

    def handle_data(self, data):
        self.words.append(data)


def test_odds(cli, tmp_path):
    ran = cli("odds", "kuhn-poker", "--report", "page.html", "--json", *PYTHON)
    page = Page(tmp_path / "page.html")
    assert "seats" in json.loads(ran.out)
    assert {"Kuhn Poker, 2 players", "56.25%", "+0.1250"} <= {*page.words}
    assert {"seat 1", "seat 2", "an even share"} <= {*page.plots[0]}


def test_simulate(cli, tmp_path):
    ran = cli("simulate", "kuhn-poker", "--games", 50, "--seed", 1, "--report", "page.html", *PYTHON)
    page = Page(tmp_path / "page.html")
    assert "Wrote page.html." in ran.out
    assert "Sampled: 50 games with the random bot in every seat, seed 1." in page.words
    assert any("moves in a game" in plot for plot in page.plots)


def test_text_from_a_spec_stays_text(write, tmp_path):
    base = ribbit.load(write(GAMBLE.replace("Gamble", json.dumps(f"{TRICKY}\x1b[31m")), "a.yaml"))
    other = ribbit.load(write(GAMBLE.replace("Gamble", json.dumps("_<b>$x^{$ 蛙")), "b.yaml"))
    found = compare(base, other, max_states=0, games=20, seed=1, engine="python")
    reports.write_report(found, tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    assert not page.tags & {"script", "b", "link"}
    assert f"{TRICKY}\\x1b[31m" in page.words
    assert "_<b>$x^{$ 蛙" in page.plots[0]


def test_games_that_go_wrong_still_get_a_page(write, tmp_path):
    endless = ribbit.load(write(PIT.replace("die == 6", "die == 6 and fallen == 1")))
    reports.write_report(simulate(endless, 3, max_moves=200, engine="python"), tmp_path / "page.html")
    assert any("3 cut off" in words for words in Page(tmp_path / "page.html").words)
    reports.write_report(odds(ribbit.load(write(HOLES)), engine="python"), tmp_path / "page.html")
    assert "Holes in the rules" in Page(tmp_path / "page.html").words


def test_without_the_extra_nothing_is_begun(monkeypatch, tmp_path):
    monkeypatch.setattr(reports, "find_spec", lambda name: None)
    with pytest.raises(SpecError, match=r"\.\[report\]"):
        reports.check_report(tmp_path / "page.html")
