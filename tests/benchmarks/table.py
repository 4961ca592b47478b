"""How soon a move is on every screen, and whether the server's memory grows from game to game.

Run it from tests/: python -m benchmarks.table [speed|memory]
"""

import os
import random
import statistics
import sys
import tempfile
import time

import psutil

from web.tables import PHONE, browser, click_a_move, go, serve, visit

# Notes when the last click was, and when the story last grew. The page's other parts change with the story.
STOPWATCH = """() => {
    addEventListener("click", () => (window.clicked = Date.now()), true);
    const changed = () => (window.changed = Date.now());
    new MutationObserver(changed).observe(document.querySelector("[role=log]"), { childList: true });
}"""
# Clicks on something marked whenever there is a turn to take.
AUTOPLAY = """() => setInterval(() => {
    const marked = document.querySelectorAll("[data-open]");
    const next = marked[Math.floor(Math.random() * marked.length)];
    next?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
}, 40)"""


def speed(launched, state, spectators=20, moves=60):
    with serve("frogger", "--players", 5, "--seed", 1, state=state) as table:
        links = [*table.seats.values(), *[table.spectator] * spectators]
        pages = [visit(launched, link, PHONE, reduced_motion="no-preference") for link in links[:5]]
        pages += [visit(launched, link, PHONE) for link in links[5:]]
        for page in pages:
            page.evaluate(STOPWATCH)
        server, rng, delays, work = psutil.Process(table.process.pid), random.Random(1), [], []
        for _ in range(moves):
            mover = next(page for page in pages if page.locator(".rb-yours").count())
            before = sum(server.cpu_times()[:2])

            def choose(marked):
                time.sleep(0.5)  # as a person would, until the last slide is over
                return rng.choice(marked)

            click_a_move(mover, choose)
            time.sleep(0.3)  # so that looking does not hold the pages up
            clicked = mover.evaluate("window.clicked")
            shown = "clicked => window.changed >= clicked && window.changed"
            delays.append(
                max(page.wait_for_function(shown, arg=clicked).json_value() for page in pages) - clicked
            )
            work.append(sum(server.cpu_times()[:2]) - before)
        for page in pages:
            page.context.close()
    delays.sort()
    print(f"From the click to the last of {len(pages)} screens, over {moves} moves:", end=" ")
    print(
        f"median {statistics.median(delays):.0f} ms, 95% {delays[int(0.95 * moves) - 1]}, worst {delays[-1]}"
    )
    print(f"The server's CPU for a move and the clicks before it: {statistics.mean(work) * 1000:.0f} ms")


def memory(launched, state, games=100, warm_up=20):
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


if __name__ == "__main__":
    with browser() as launched, tempfile.TemporaryDirectory() as state:
        for name in sys.argv[1:] or ("speed", "memory"):
            {"speed": speed, "memory": memory}[name](launched, state)
    print(f"{os.cpu_count()} cores, with a load of {psutil.getloadavg()[0]:.1f}")
