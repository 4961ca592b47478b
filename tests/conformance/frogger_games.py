"""Replay Frogger games from another engine, and compare every legal-move list, position and winner.

    python tests/conformance/frogger_games.py FILE...

A file holds one game a line as JSON, plain or gzipped: `players`, `variants`, the deal (`path`, `hands`,
`pool`), `turns` and `winner`. A turn has its `player`, its `actions` (each a `move`, with the `legal` moves
or, for a refill, the cards `drawn`), the cards `drawn` at its end and the position `after` it.

Exits 0 if all agree, 1 at any difference, and 2 if a file cannot be read or there are no games.
"""

import argparse
import gzip
import json
import sys
import zlib
from collections import Counter
from functools import lru_cache

import ribbit

UNLISTED = ("end", "refill")  # the reference has no such moves in its lists
WHOLE_TURN = ("draw", "pass")


class Difference(Exception):
    pass


@lru_cache(maxsize=16)
def load(players, variants):
    return ribbit.load("frogger", players=players, variants=variants)


def compare(what, ours, theirs):
    if ours == theirs:
        return
    if isinstance(ours, list) and all(isinstance(each, str) for each in [*ours, *theirs]):
        extra, missing = Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours)
        ours, theirs = sorted(extra.elements()), sorted(missing.elements())
        raise Difference(f"{what}: only Ribbit has {ours}; only the reference has {theirs}")
    raise Difference(f"{what}: Ribbit has {ours}; the reference has {theirs}")


class Replay:
    def __init__(self, record, counts):
        self.record, self.counts = record, counts
        self.where = "set-up"

    def run(self):
        record = self.record
        self.game = load(record["players"], tuple(sorted(record["variants"])))
        self.state = self.game.initial_state()
        self.set_up()
        for number, turn in enumerate(record["turns"], 1):
            self.turn(number, turn)
        outcome, winner = self.state.outcome, record.get("winner")
        compare("winners", outcome.winners if outcome else (), (winner,) if winner else ())

    def deal(self, cards):
        for card in cards:
            self.state = self.state.apply(f"deal {card}")

    def set_up(self):
        path = self.record["path"]
        fixed = self.state.evaluate("stack")
        self.deal(card for card in path if card not in fixed)
        self.deal(path)
        for cards in (*self.record["hands"], self.record["pool"]):
            self.deal(cards)
        compare("path", tuple(self.state.view().cards("path")), tuple(path))

    def turn(self, number, turn):
        seat, verbs = turn["player"], []
        for index, action in enumerate(turn["actions"], 1):
            self.where = f"turn {number}, move {index} ({action['move']})"
            compare("seats to move", self.state.to_move, (seat,))
            if "legal" in action:
                moves = [str(move) for move in self.state.moves(seat) if str(move) not in UNLISTED]
                compare("legal moves", sorted(moves), sorted(action["legal"]))
                self.counts["legal-move lists"] += 1
            self.state = self.state.apply(action["move"])
            self.deal(action.get("drawn") or ())
            verbs.append(action["move"].split()[0])
            self.counts["refills" if verbs[-1] == "refill" else "actions"] += 1
        self.where = f"end of turn {number}"
        spent = len(verbs) - verbs.count("refill") == self.game.options["actions"]
        if not (spent or self.state.outcome or set(verbs) & set(WHOLE_TURN)):
            self.state = self.state.apply("end")
        self.deal(turn.get("drawn") or ())
        if turn.get("after"):
            compare("seats to move", self.state.to_move, (seat % self.game.players + 1,))
            self.position(turn["after"])
        self.counts["turns"] += 1

    def position(self, after):
        view = self.state.view()
        compare("seats", self.game.players, len(after["frogs"]))
        for seat, (frogs, hand) in enumerate(zip(after["frogs"], after["hands"], strict=True), 1):
            compare(f"frogs of seat {seat}", sorted(view.pieces("frog", seat)), sorted(frogs))
            compare(f"hand of seat {seat}", sorted(self.state.view(seat).cards("hand")), sorted(hand))
        crocodiles = view.pieces("crocodile") if "crocodiles" in self.game.variants else []
        compare("crocodiles", sorted(crocodiles), sorted(after.get("crocodiles", ())))
        for zone in ("pool", "discards"):
            compare(zone, sorted(view.cards(zone)), sorted(after[zone]))
        self.counts["positions"] += 1


def replay(record, counts):
    """Where and how Ribbit first differs from the reference, or None."""
    game = Replay(record, counts)
    counts["games"] += 1
    try:
        game.run()
    except (Difference, ribbit.RibbitError) as error:
        return f"{game.where}: {error}"
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        return f"{game.where}: the game is not in the expected format ({error!r})"
    return None


def read_games(path):
    """Each game with its line number."""
    with open(path, "rb") as file:
        data = file.read()
    text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("utf-8-sig")
    return [(number, json.loads(line)) for number, line in enumerate(text.splitlines(), 1) if line.strip()]


def main(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+", metavar="FILE")
    counts, differing = Counter(), 0
    for path in parser.parse_args(arguments).files:
        try:
            games = read_games(path)
        except (OSError, EOFError, ValueError, zlib.error) as error:
            parser.error(f"cannot read {path}: {error}")
        if not games:
            parser.error(f"{path} holds no games")
        for number, record in games:
            if difference := replay(record, counts):
                differing += 1
                print(f"{path}: game {number}, {difference}")
    total = counts.pop("games")
    tally = ", ".join(f"{count} {what}" for what, count in sorted(counts.items()))
    print(f"{total - differing} of {total} games agree: {tally or 'nothing compared'}")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
