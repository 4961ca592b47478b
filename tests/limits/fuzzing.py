"""Seeded fuzzing of specs, sentences and records. Anything but a Ribbit error is a fault.

For a long run: python tests/limits/fuzzing.py SECONDS [FIRST_SEED]
"""

import contextlib
import functools
import itertools
import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

import ribbit
from ribbit.game.examples import run_examples
from ribbit.resources import GAMES

ODD = [
    *"[]{}():,-|>&*!#'\"\\%@`?.\t\n\r\0\x1b\u202e\u201c\u00e9\u00b2\u0663",
    *["", "-1", "0", "1024", "99999999999999", "1..0", "0..2000", "nothing", "true", "[]", "{}", "<<", "old"],
    *["!!python/name:os.system", "&a", "*a", "---", "any", "me", "players", "phase", "\n  ", "\n- "],
]
WORLD = """ribbit: 1
game: World
players: 2
options: {sizes: {default: [2, 5, 5]}, hues: {default: [red, blue]}, easy: {default: true}}
seats: {hue: [red, blue]}
cards:
  gem: {with: {worth: 1..2, hue: [red, blue]}, copies: 2, start: deck}
  own: {each: player, table: {a1: {sides: [red]}, a2: {sides: [red, blue]}}, start: hand}
zones: {deck: {seen_by: nobody}, hand: {each: player, seen_by: owner}, pile: {}}
tracks:
  road: {spaces: 4, ends: [start, home], holds: 2, each: player, shared: 2..3, with: {toll: {range: 5}}}
  loop: {shape: ring, spaces: 3, holds: 1}
  trail: {cards: 2, spaces: side in card.sides}
pieces:
  pawn: {each: player, count: 3, track: road, start: start}
  car: {each: player, track: loop, start: my.number}
  fox: {track: trail}
dice: {die: {sides: -1..2}, coin: {sides: [red, blue]}}
counters: {n: {range: -3..9}, coins: {each: player, range: 0..5, seen_by: owner}}
markers: {chief: {holds: player}, spot: {holds: space}, prize: {holds: card}, lit: {holds: flag}}
define: {rich: my.coins > 1, twice(x): x + x}
steps: {tidy(x): remove x}
actions:
  wait: {}
  go:
    choose: [CHOICE]
    require: {fine: "CONDITION"}
    do: |
STEPS
phases:
  turn: {TURNS: players, actions: [go, wait]}
flow: [{repeat: [turn]}]
endings: {over: {when: n == 9, winner: chief}}
"""
# Mostly well typed, so that most sentences get past the compiler and run.
FORMS = {
    "N": "0|1|2|7|n|my.coins|die|sizes(N)|count(X)|(N + N)|(N - N)|(N * N)|(N / N)|(N mod N)|-N|(P).number"
    "|(C).worth|(S).number|(S).toll|(T).distance|sum(N for v in X)|highest(N, N)|lowest(X)|twice(N)|(N..N)",
    "F": "lit|easy|rich|true|(N < N)|(X is X)|(C in C)|(S in S)|(P is P)|(X is empty)|(not F)|(F and F)"
    "|(F or F)|(some v in X where F)|(all v in X have F)|can wait|(phase is turn)|(coin is (C).hue)|(v is X)",
    "P": "me|chief|players|seats|winners|player(N)|(P).next|(P).previous|(C).owner|(T).owner|(S).owner",
    "C": "deck|pile|hand|my.hand|(P).hand|gem|own|a1|1red|prize|trail.cards|(S).card",
    "S": "start|home|free|road|my.road|loop|trail|spot|road(N)|loop(N)|(T).space|(spaces of T)"
    "|(S).next|(S).previous",
    "T": "my.pawn|pawns|my.car|cars|fox|(P).car|(P).pawns|(T on S)|(T on N)",
    "X": "N|F|P|C|S|T|v|nothing|[]|hues|sizes|red|coin",
    "D": "move C to C|move C from C to C face up|deal N from C to C|move C to trail|reveal C|reveal C to P"
    "|move T from S to S|move T to S|place T on S|place T ahead of T|place T behind T|advance T by N"
    "|advance T by N free spaces|remove C|remove T from S|set n to N|add N to (P).coins|set chief to P"
    "|set spot to S|set prize to C|set lit to F|set (S).toll to N|set die to N|let v be X|roll die|roll coin"
    '|pick v in X at random|ask P to wait|do tidy(X)|eliminate P|say "{X}"|go again|check endings'
    "|finish with over|deal up to N from C to C",
}
ANY_KIND = (
    "(@ if F else @)|(@ otherwise @)|(@ except @)|(@ within @)|[@, @]|[@ for v in X]|(the @)|(first @)"
    "|(last @)|[@, @, @]|(v in @ where F)|(v in @ with highest count([v]) + N)|v|X"
)
_HOLE = re.compile(r"\b[NFPCSTXD]\b")


def sentence(rng, form, depth):
    def fill(hole):
        kind, forms = hole[0], FORMS[hole[0]].split("|")
        if depth <= 0:
            forms = [each for each in forms if not _HOLE.search(each)] or forms
        elif kind in "NPCS" and rng.random() < 0.25:
            forms = ANY_KIND.replace("@", kind).split("|")
        return sentence(rng, rng.choice(forms), depth - rng.choice([1, 1, 2]))

    return _HOLE.sub(fill, form)


def generated_spec(rng):
    heads = ["", "", "", "if F: ", "for v in X: ", "for v in X by N: ", "repeat N times: "]
    steps = [sentence(rng, rng.choice(heads) + "D", 3) for _ in range(rng.randint(1, 3))]
    return (
        WORLD.replace(
            "CHOICE", f'"{rng.choice(["", "optional "])}v in {sentence(rng, rng.choice("NPCS"), 1)}"'
        )
        .replace("CONDITION", sentence(rng, rng.choice(["true", "F"]), 2))
        .replace("STEPS", "\n".join(f"      {step}" for step in steps))
        .replace("TURNS", rng.choice(["by", "together"]))
    )


def mutated(rng, text):
    parts = re.findall(r"[\w-]+|\s+|.", text) if rng.random() < 0.8 else text.splitlines(keepends=True)
    words = [part for part in parts if not part.isspace()]
    for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 1, 2, 2, 5])):
        at = rng.randrange(len(parts))
        other = rng.choice(rng.choice([words, words, ODD]))
        parts[at] = rng.choice(["", other, other, parts[at] + other, f"{other} {parts[at]}"])
    return "".join(parts)


def play_a_little(game, rng):
    """Every value keeps within the bounds that the compiler worked out, as packed states rely on."""
    state, moves = game.initial_state(), []
    for _ in range(12):
        for slot, value in zip(game.automaton.slots, state.slots, strict=True):
            assert value >> (slot.high + 1) == 0 if slot.is_set else slot.low <= value <= slot.high
        state.view(1).guess(rng)
        if state.outcome or state.dead_end:
            break
        options = [state.moves(seat) for seat in state.to_move] or [[move for move, _ in state.chances()]]
        moves.append(" & ".join(str(rng.choice(each)) for each in options))
        with contextlib.suppress(ribbit.MoveError):
            state.apply(mutated(rng, moves[-1]))
        state = state.apply(moves[-1])
    return ribbit.Record(game, tuple(moves))


@functools.cache
def sample_record(name):
    return str(play_a_little(ribbit.load(name), random.Random(0)))


def spec_case(rng, path):
    original = rng.choice(sorted(GAMES.glob("*/game.yaml")) * 3 + sorted(GAMES.glob("*/variants/*.yaml")))
    text = original.read_text(encoding="utf-8")
    text = text.partition("\nexamples:")[0] if rng.random() < 0.7 else text
    path.write_text(mutated(rng, text), encoding="utf-8")
    game = ribbit.load(path)
    run_examples(game)
    play_a_little(game, rng)


def sentence_case(rng, path):
    text = generated_spec(rng)
    path.write_text(mutated(rng, text) if rng.random() < 0.2 else text, encoding="utf-8")
    game = ribbit.load(path)
    play_a_little(game, rng)
    game.initial_state().evaluate(mutated(rng, sentence(rng, "X", 3)), 1)


def record_case(rng, path):
    path.write_text(mutated(rng, sample_record(rng.choice(["king-frog", "pig", "ur"]))), encoding="utf-8")
    record = ribbit.Record.read(path)
    assert ribbit.Record.parse(str(record)).replay() == record.replay()


CASES = [spec_case, sentence_case, record_case]


def run(case, seed, folder):
    """Whether the input was usable."""
    try:
        case(random.Random(seed), folder / "fuzzed.yaml")
    except ribbit.RibbitError as error:
        assert error.diagnostics
        assert "\x1b" not in str(error)
        return False
    return True


def main(seconds, first=0):
    deadline, seen, tried = time.process_time() + seconds, set(), 0
    with tempfile.TemporaryDirectory() as folder:
        for seed, case in (
            (seed, case) for seed in itertools.count(first) for case in CASES + CASES[1:2] * 2
        ):
            if time.process_time() > deadline:
                break
            tried += 1
            try:
                run(case, f"{seed}.{tried}", Path(folder))
            except Exception as error:
                where = traceback.extract_tb(error.__traceback__)[-1][:2]
                if where not in seen:
                    seen.add(where)
                    print(f"{case.__name__}, seed '{seed}.{tried}':", *traceback.format_exception(error)[-4:])
    print(f"{tried:,} inputs, {len(seen)} faults")
    return bool(seen)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
