"""The command and its guard, over real connections to loopback."""

import http.client
import json
import os
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

pytest.importorskip("nicegui", reason="this needs the extra `web`")

from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from ribbit.web import guard
from web.tables import serve


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    with serve(
        "frogger", "--players", 3, "--bot", "2=random", state=tmp_path_factory.mktemp("state")
    ) as table:
        yield table


def get(link, target=None, method="GET", **headers):
    parts = urlsplit(link)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    try:
        connection.request(method, target or f"/?{parts.query}", headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def open_socket(link, origin=None):
    address = f"ws://{urlsplit(link).netloc}/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    return connect(address, origin=origin, open_timeout=60, proxy=None)


def read_until_closed(opened):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            opened.recv(60)
    return closed.value.rcvd and closed.value.rcvd.code


@pytest.mark.slow
def test_each_person_has_a_link_and_nothing_is_shown_without_one(table):
    links = [table.url, table.spectator, *table.seats.values()]
    assert list(table.seats) == ["1", "3"] and len(set(links)) == 4
    assert all(link.startswith("http://127.0.0.1:") and "Frogger" in get(link)[1] for link in links)
    key = urlsplit(table.url).query
    for target in (
        "/",
        "/?key=",
        "/?key=%C3%A9",
        f"/?{key[:-1]}",
        f"/docs?{key}",
        "/_nicegui_ws/socket.io/?EIO=4",
    ):
        status, text = get(table.url, target)
        assert status == 403 and "Frogger" not in text
    assert get(table.url, "/_nicegui/none") == (404, "There is no such file.")
    assert get(table.url, method="POST")[0] == 405


@pytest.mark.slow
def test_only_the_host_s_page_holds_other_links(table):
    key = urlsplit(table.seats["3"]).query.partition("=")[2]
    assert [key in get(link)[1] for link in (table.url, table.seats["1"], table.spectator)] == [
        True,
        False,
        False,
    ]


@pytest.mark.slow
def test_another_site_s_name_or_page_is_refused(table):
    port = urlsplit(table.url).port
    assert get(table.url, Host=f"localhost:{port}")[0] == 200
    for host in (f"elsewhere.invalid:{port}", "127.0.0.1.invalid", "a@127.0.0.1", "["):
        assert get(table.url, Host=host)[0] == 403
    for origin in ("http://elsewhere.invalid", "null", "http://127.0.0.1"):
        assert get(table.url, Origin=origin)[0] == 403
        with pytest.raises(InvalidStatus):
            open_socket(table.url, origin)


@pytest.mark.slow
def test_messages_are_limited_in_size_and_rate(table):
    with open_socket(table.url, f"http://{urlsplit(table.url).netloc}") as opened:
        opened.send("4" + "x" * 20_000)
        assert read_until_closed(opened) == 1009
    with open_socket(table.url) as opened, pytest.raises(ConnectionClosed):
        for _ in range(5000):
            opened.send("3")
        while True:
            opened.recv(20)
    assert get(table.url)[0] == 200


@pytest.mark.slow
def test_it_listens_on_loopback_alone(table):
    import psutil

    listening = [
        each for each in psutil.Process(table.process.pid).net_connections() if each.status == "LISTEN"
    ]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot press Ctrl-C there")
def test_ctrl_c_keeps_the_game_for_the_terminal(state):
    with serve(
        "frogger", "--bot", "1=search:600s", "--engine", "python", state=state, errors=subprocess.PIPE
    ) as table:
        assert "thinking" in get(table.seats["2"])[1]
        os.kill(table.process.pid, signal.SIGINT)
        out, errors = table.process.communicate(timeout=60)
    assert (table.process.returncode, out) == (0, "")
    assert errors == "The game is saved. `ribbit table --resume` continues it.\n"
    assert len(list(state.glob("unfinished/*.yaml"))) == 1


@pytest.mark.slow
def test_a_port_that_is_taken_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("table", "pig", "--no-open", "--json", "--port", taken.getsockname()[1])
    assert ran.status == 2 and "cannot be used" in json.loads(ran.out)["errors"][0]["message"]


def test_a_missing_extra_gives_its_install_command(cli, monkeypatch):
    monkeypatch.setattr("ribbit.cli.table.find_spec", lambda name: None)
    ran = cli("table", "pig")
    assert ran.status == 2 and '".[web]"' in ran.err


def test_keys_differ_by_role_and_secret_and_outlast_a_server():
    keys = guard.Keys()
    assert keys.role(guard.Keys(keys.secret).key("1")) is None  # it has not been given out
    assert keys.key("1") == guard.Keys(keys.secret).key("1") != guard.Keys().key("1")
    assert [keys.role(key) for key in (keys.key("1"), keys.key("2"), "")] == ["1", "2", None]


def test_an_allowance_runs_out_and_fills_again():
    now = [0.0]
    allowance = guard.TokenBucket(2, 3, lambda: now[0])
    assert [allowance.take() for _ in range(4)] == [True, True, True, False]
    now[0] = 100
    assert sum(allowance.take() for _ in range(9)) == 3


def test_sharing_prefers_a_home_network_s_address(monkeypatch):
    from types import SimpleNamespace as Fake

    cards = {"lo": "127.0.0.1", "docker": "172.17.0.1", "wifi": "192.168.1.7", "off": "192.168.9.9"}
    addresses = {name: [Fake(family=socket.AF_INET, address=each)] for name, each in cards.items()}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: addresses)
    monkeypatch.setattr("psutil.net_if_stats", lambda: {name: Fake(isup=name != "off") for name in cards})
    assert guard.own_addresses() == ["192.168.1.7", "172.17.0.1"]
