"""Jobs that grow in one direction. Run this file to time each at one size and at ten times that."""

import sys
import tempfile
import time
from pathlib import Path

import ribbit

HEAD = "ribbit: 1\ngame: Growing\nplayers: 2\nflow: [{repeat: [turn]}]\n"


def _play(folder, text, moves=20):
    path = folder / "growing.yaml"
    path.write_text(HEAD + text, encoding="utf-8")
    state = ribbit.load(path).initial_state()
    for _ in range(moves):
        state.view(1)
        state = state.apply(state.moves()[-1] if state.to_move else state.chances()[-1][0])


def tiles(folder, n):
    colours = ", ".join(["red", "blue"] * (n // 2))
    text = f"""
tracks:
  ring: {{shape: ring, spaces: {n}, holds: 1, with: {{colour: [{colours}]}}}}
pieces:
  pawn: {{each: player, track: ring, start: my.number}}
actions:
  jump:
    choose: s in free where s.colour is not my.pawn.space.colour and s.number != my.next.pawn.space.number + 1
    do: move my.pawn to s
phases:
  turn: {{by: players, actions: [jump]}}
endings:
  over: {{when: some p in players where p.pawn.distance == 5}}
"""
    _play(folder, text)


def cards(folder, n):
    table = "".join(f"      c{i}: {{worth: {i % 13}, hue: h{i % 7}}}\n" for i in range(n))
    text = f"""
cards:
  gem:
    start: deck
    table:
{table}
zones:
  deck: {{seen_by: nobody}}
  hand: {{each: player, seen_by: owner}}
actions:
  draw: {{do: deal 1 from deck to my.hand}}
phases:
  turn: {{by: players, actions: [draw]}}
endings:
  over: {{when: deck is empty, winner: p in players with highest sum(g.worth for g in p.hand)}}
"""
    _play(folder, text)


def rules(folder, n):
    each = range(n)
    text = "\n".join(
        [
            "counters:",
            *(f"  n{i}: {{range: 0..99}}" for i in each),
            "define:",
            *(f"  low{i}: n{i} < 90" for i in each),
            "actions:",
            *(f"  a{i}: {{require: {{room: low{i}}}, do: add 1 to n{i}}}" for i in each),
            f"phases:\n  turn: {{by: players, actions: [{', '.join(f'a{i}' for i in each)}]}}",
            "endings:",
            *(f"  e{i}: {{when: n{i} == 90}}" for i in each),
            "invariants:",
            *(f"  i{i}: n{i} <= 90" for i in each),
        ]
    )
    _play(folder, text + "\n")


def record_moves(folder, n):
    path = folder / "long.yaml"
    moves = "  - roll\n  - roll 1\n" * (n // 2)
    path.write_text(f"ribbit-record: 1\ngame: pig\nmoves:\n{moves}", encoding="utf-8")
    record = ribbit.Record.read(path)
    record.replay()
    record.save(path, overwrite=True)


SIZES = {tiles: 100, cards: 100, rules: 100, record_moves: 2000}


def seconds(job, n):
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        job(Path(folder), n)
        return time.process_time() - began


if __name__ == "__main__":
    seconds(tiles, 10)
    print("| ten times the | from | seconds | at ten times | ratio |\n|---|---|---|---|---|")
    for job, n in SIZES.items():
        small, large = (min(seconds(job, size) for _ in range(3)) for size in (n, 10 * n))
        name = job.__name__.replace("_", " ")
        print(f"| {name} | {n:,} | {small:.2f} | {large:.2f} | {large / small:.0f} |")
        sys.stdout.flush()
