"""How soon a move is on every screen, and whether the server's memory grows from game to game.

Run it from tests/: python -m benchmarks.table [listeners] [pages] [memory]
"""

import contextlib
import os
import random
import re
import statistics
import sys
import tempfile
import threading
import time
import urllib.request
from functools import partial
from urllib.parse import urlsplit

import psutil
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from web.tables import PHONE, browser, click_a_move, go, serve, visit

# Notes when the last click was, and when the story last grew. The page's other parts change with the story.
STOPWATCH = """() => {
    addEventListener("click", () => (window.clicked = Date.now()), true);
    const changed = () => (window.changed = Date.now());
    new MutationObserver(changed).observe(document.querySelector("[role=log]"), { childList: true });
}"""
SHOWN = "clicked => window.changed >= clicked && window.changed"
# Clicks on something marked whenever there is a turn to take.
AUTOPLAY = """() => setInterval(() => {
    const marked = document.querySelectorAll("[data-open]");
    const next = marked[Math.floor(Math.random() * marked.length)];
    next?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
}, 40)"""


class Listener(threading.Thread):
    """A spectator whose drawing costs this machine nothing, as on a device of their own."""

    def __init__(self, link):
        super().__init__(daemon=True)
        page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link).read().decode()
        client = re.search(r"client_id\W+([0-9a-f-]{36})", page)[1]
        query = f"EIO=4&transport=websocket&implicit_handshake=true&client_id={client}"
        query += f"&tab_id={client}&document_id={client}&next_message_id=0"
        self.address, self.changed = f"ws://{urlsplit(link).netloc}/_nicegui_ws/socket.io/?{query}", 0
        self.start()

    def run(self):
        with contextlib.suppress(ConnectionClosed), connect(self.address, proxy=None) as socket:
            for message in socket:
                if message[0] in "02":  # the greeting, or a ping
                    socket.send("40" if message[0] == "0" else "3")
                elif "rb-story" in message:
                    self.changed = time.time() * 1000

    def shown(self, clicked):
        while self.changed < clicked:
            assert self.is_alive()
            time.sleep(0.05)
        return self.changed


def cpu(processes):
    return sum(sum(each.cpu_times()[:2]) for each in processes if each.is_running())


def speed(launched, state, drawn, listening, moves=60):
    """`drawn` spectators have a page, and `listening` ones only a connection."""
    with serve("frogger", "--players", 5, "--seed", 1, state=state) as table:
        links = [*table.seats.values(), *[table.spectator] * drawn]
        pages = [visit(launched, link, PHONE, reduced_motion="no-preference") for link in links]
        listeners = [Listener(table.spectator) for _ in range(listening)]
        for page in pages:
            page.evaluate(STOPWATCH)
        server, rng, delays = [psutil.Process(table.process.pid)], random.Random(1), []
        before = cpu(server)

        def choose(marked):
            time.sleep(0.5)  # as a person would, until the last slide is over
            return rng.choice(marked)

        for _ in range(moves):
            mover = next(page for page in pages if page.locator(".rb-yours").count())
            click_a_move(mover, choose)
            time.sleep(0.3)  # so that looking does not hold the pages up
            clicked = mover.evaluate("window.clicked")
            shown = [page.wait_for_function(SHOWN, arg=clicked).json_value() for page in pages]
            delays.append(max(shown + [each.shown(clicked) for each in listeners]) - clicked)
        work = (cpu(server) - before) / moves
        for page in pages:
            page.context.close()
    delays.sort()
    print(
        f"{len(pages)} pages and {listening} listeners, {moves} moves: "
        f"median {statistics.median(delays):.0f} ms, "
        f"95% {delays[int(0.95 * moves) - 1]:.0f} ms, worst {delays[-1]:.0f} ms. "
        f"The server's CPU for a move and its clicks: {work * 1000:.0f} ms.",
        flush=True,
    )


def memory(launched, state, games=180, warm_up=20):
    with serve("king-frog", state=state) as table:
        first, second, watcher = (visit(launched, link) for link in (*table.seats.values(), table.spectator))
        first.evaluate(AUTOPLAY), second.evaluate(AUTOPLAY)
        for game in range(1, warm_up + games + 1):
            rematch = first.get_by_role("button", name="Rematch")
            rematch.wait_for()
            if game >= warm_up and game % 20 == 0:
                size = psutil.Process(table.process.pid).memory_info().rss / 2**20
                print(f"The server's resident memory after {game} games: {size:.1f} MB", flush=True)
            if game % 5 == 0:
                go(watcher, table.spectator)
            rematch.click()
            first.wait_for_selector("[data-file]", state="detached")


BENCHMARKS = {
    "listeners": partial(speed, drawn=0, listening=20),
    "pages": partial(speed, drawn=20, listening=0),
    "memory": memory,
}

if __name__ == "__main__":
    with browser() as launched, tempfile.TemporaryDirectory() as state:
        for name in sys.argv[1:] or BENCHMARKS:
            BENCHMARKS[name](launched, state)
    print(f"{os.cpu_count()} cores, with a load of {psutil.getloadavg()[0]:.1f}")
