"""Makes docs/table.png. With a folder, it photographs every bundled game there, wide and on a phone.

Run it from tests/: python -m web.screenshot [FOLDER]
"""

import random
import sys
import tempfile
from pathlib import Path

import ribbit
from ribbit.source.library import bundled_games
from web.tables import DESKTOP, PHONE, browser, click, click_a_move, serve, visit


def photograph(launched, game, moves, files, more=(), then=lambda page: None):
    players, rng = min(ribbit.load(game).player_counts, key=lambda count: abs(count - 3)), random.Random(1)
    bots = [f"--bot={seat}=random" for seat in range(2, players + 1)]
    arguments = [game, "--players", players, "--seed", 3, *bots, *more]
    with tempfile.TemporaryDirectory() as state, serve(*arguments, state=state) as table:
        page = visit(launched, table.seats["1"])
        for move in range(moves + 1):
            page.wait_for_selector(".rb-yours, [data-file]")
            if move < moves and page.locator(".rb-yours").count():
                click_a_move(page, rng.choice)
        then(page)
        for size, file in zip((DESKTOP, PHONE), files, strict=False):
            page.set_viewport_size(size)
            page.mouse.move(0, 0)
            page.evaluate("scrollTo(0, 0)")
            page.wait_for_timeout(1000)
            page.screenshot(path=file)
        page.context.close()


def begin_a_hop(page):
    click(page, page.locator(".rb-own [data-open]").last)
    if page.locator(".rb-board [aria-pressed]").count() == 0:
        click(page, page.locator(".rb-board [data-open]").first)


if __name__ == "__main__":
    with browser() as launched:
        if len(sys.argv) == 1:
            file = Path(__file__).parents[2] / "docs" / "table.png"
            photograph(launched, "frogger", 2, [file], ["--variant", "crocodiles"], begin_a_hop)
        else:
            for name in sys.argv[2:] or bundled_games():
                files = [Path(sys.argv[1], f"{name}{end}.png") for end in ("", "-phone")]
                photograph(launched, name, 3, files)
