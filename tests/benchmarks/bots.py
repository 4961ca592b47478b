"""Play `search` against other bots, with seats swapped, and print the table in docs/bots.md.

python tests/benchmarks/bots.py               400 games a match
python tests/benchmarks/bots.py --games 40    a quick look
"""

import argparse
import sys
import time

import ribbit
from ribbit.bots import make_bot
from ribbit.simulation import simulate
from ribbit.simulation.result import share_interval

# The game, the two bots, the move cap, and the share of games that the first must win.
MATCHES = [
    ("frogger", "search:500", "random", 2000, 0.95),
    ("king-frog", "search:2000", "random", 100, 0),
    ("king-frog", "search:2000", "perfect", 100, 0),
]
MOST_SECONDS = 0.1  # a move, on average
HEADINGS = ["game", "bot", "against", "won", "lost", "cut off", "share won (95% interval)", "time a move"]


def match(name, ours, theirs, cap, games):
    """On one thread, where the moves can be timed. Forced moves are not asked for, and so not timed."""
    game, times = ribbit.load(name), []
    bot, rival = (make_bot(each, game, "native") for each in (ours, theirs))
    bot.prepare()

    def timed(view, rng):
        began = time.perf_counter()
        move = bot(view, rng)
        times.append(time.perf_counter() - began)
        return move

    won = lost = cut_off = 0
    for seat, bots in enumerate(([timed, rival], [rival, timed])):
        found = simulate(game, games // 2, bots=bots, seed=seat + 1, max_moves=cap, threads=1)
        if found.interrupted:
            sys.exit(130)
        won += round(found.seats[seat] * found.finished)
        lost += round(found.seats[1 - seat] * found.finished)
        cut_off += found.cut_off
    return won, lost, cut_off, sum(times) / len(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--games", type=int, default=400, metavar="N", help="in each match; half in each seat"
    )
    games = max(parser.parse_args().games // 2, 1) * 2
    print(f"| {' | '.join(HEADINGS)} |", "|" + " --- |" * len(HEADINGS), sep="\n")
    met = True
    for name, ours, theirs, cap, target in MATCHES:
        won, lost, cut_off, seconds = match(name, ours, theirs, cap, games)
        low, high = share_interval(won / games, games)
        share = f"{won / games:.1%} ({low:.1%} to {high:.1%})"
        cells = name, f"`{ours}`", f"`{theirs}`", won, lost, cut_off, share, f"{1000 * seconds:.0f} ms"
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        met &= won >= target * games and seconds <= MOST_SECONDS
    return 0 if met else "A target was missed."


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ribbit.RibbitError as error:
        sys.exit(str(error))
