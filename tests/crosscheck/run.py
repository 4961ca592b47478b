"""Holds the compiler, its passes and the native engine to the reference interpreter, on generated specs.

Exits 1 at any disagreement, after printing the spec cut down to what shows it.
"""

import argparse
import gc
import random
import re
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, islice
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from crosscheck.rewrites import REWRITES
from crosscheck.shrinking import shrink
from crosscheck.specs import forms, generate
from engines.agreement import assert_engines_agree
from ribbit import SpecError, limits
from ribbit.game.crosscheck import BREAKS, compiled_account, difference, reference_account
from ribbit.reference.play import Play

GAMES, MOVES = 2, 30  # for each spec, and in each game
LISTED = 600  # a game also stops once it has listed so many moves
SOUGHT = 2500  # so many seeds use every line of sentences.txt
LOOPS = 500  # in place of the limit on automatic steps, which a spec that stalls would take seconds to reach


class Disagreement(AssertionError):
    pass


def load(spec):
    """None if the spec is refused."""
    try:
        game = spec.load()
        return game.asking(list(spec.questions)) if spec.questions else game
    except SpecError:
        return None


def reference_games(game):
    """Some random games, each as a list of steps with the account after each. The first step is empty."""
    chooser, start = random.Random(0), Play(game.ruleset)
    for _ in range(GAMES):
        play = start.copy()
        story = [((), reference_account(game, play))]
        listed = 0
        while len(story) <= MOVES and (lists := _lists(story[-1][1])):
            if (listed := listed + sum(map(len, lists))) > LISTED or not all(lists):
                break
            eager = chooser.random() < 0.7
            step = tuple(
                chooser.choice([one for one in its if one != "wait" or not eager] or its) for its in lists
            )
            play.play(*step)
            story.append((step, reference_account(game, play)))
        yield story
        if len(story) == 1:
            break


def _lists(account):
    """What each seat that must move can do, or else chance."""
    chances = [text for text, _ in account.get("the chances", ())]
    return [chances] if chances else list(account.get("the moves", {}).values())


def hold(game, stories, label, exactly=False, rename=str):
    for story in stories:
        state = None
        for made, (step, expected) in enumerate(story):
            reach = partial(state.apply, *map(rename, step)) if step else game.initial_state
            state, account = compiled_account(game, reach)
            if rename is not str:
                # Messages quote their sentences, and accounts are keyed by names, so only play is compared.
                account, expected = (_play_only(account, str), _play_only(expected, rename))
            if found := difference(account, expected, exactly):
                moves = ", ".join(" & ".join(step) for step, _ in story[1 : made + 1])
                raise Disagreement(f"{label}, after [{moves}]: {found}")
            if state is None:
                break


def _play_only(account, rename):
    answers = [value for what, value in account.items() if what.startswith("`") and "`progress`" not in what]
    kept = {what: value for what, value in account.items() if not what.startswith("`")}
    return {
        what: value
        if what == BREAKS
        else sorted(map(rename, map(str, value.items())))
        if isinstance(value, dict)
        else rename(str(value))
        for what, value in (kept | {"the answers": answers} if answers else kept).items()
    }


def hold_spec(spec, tally, native=False):
    """The reference's games, or None if the spec is refused. Raises at a disagreement."""
    if not (game := load(spec)):
        tally["specs refused"] += 1
        return None
    stories = list(reference_games(game))
    hold(game, stories, "with passes")
    hold(game.with_passes(()), stories, "without passes", exactly=True)
    if native:
        routines = [*game.invariants.values(), *game.goals.values(), *game.questions]
        assert_engines_agree(game.automaton, routines=routines, states=100, games=5, max_steps=MOVES)
    tally.update({"specs agree": 1, "in C too": native, "positions": sum(map(len, stories))})
    tally.update(
        f"games that broke down ({story[-1][1][BREAKS]})" for story in stories if BREAKS in story[-1][1]
    )
    return stories


def hold_seed(seed, tally, native=False, rewrite=None):
    stories = hold_spec(generate(seed), tally, native)
    if stories and rewrite:
        spec, rename = rewrite(seed)
        if not (game := load(spec)):
            raise Disagreement(f"{rewrite.__name__}: the spec is now refused")
        hold(game, stories, rewrite.__name__, rename=lambda text: rename(text))
        tally["rewritten too"] += 1


def _fails_alike(error, native, spec):
    try:
        hold_spec(spec, Counter(), native)
    except Exception as other:
        return type(other) is type(error) and "endless" not in str(other)
    return False


def run(seeds, native_every, rewrite_every, shrinking):
    limits.AUTOMATIC_STEPS = LOOPS
    gc.collect()
    gc.freeze()
    gc.set_threshold(100_000)  # it would take a fifth of the time
    tally, began = Counter(), time.process_time()
    for seed in seeds:
        native = bool(native_every) and seed % native_every == 0
        rewrite = REWRITES[seed // rewrite_every % len(REWRITES)] if seed % rewrite_every == 0 else None
        try:
            hold_seed(seed, tally, native, rewrite)
        except Exception as error:
            tally["DISAGREE"] += 1
            told = str(error) if isinstance(error, Disagreement) else traceback.format_exc(-3)
            print(f"Seed {seed}: {told}", flush=True)
            fails = partial(_fails_alike, error, native and not isinstance(error, Disagreement))
            if shrinking and fails(generate(seed)):
                small = shrink(generate(seed), fails)
                print(
                    f"# {small.players} players, {small.options}, {small.questions}\n{small.text}", flush=True
                )
    tally["processor seconds, less the C compiler's"] = round(time.process_time() - began)
    return tally


def seeds_from(first, word=None):
    """With a word, only those whose specs have it."""
    if not word:
        return count(first)
    has = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])").search
    if not any(has(form.line) for some in forms().values() for form in some):
        raise SystemExit(f"No line of sentences.txt has `{word}`.")

    def those_with_it():
        last = first
        for seed in count(first):
            if has(generate(seed).text):
                yield (last := seed)
            elif seed - last > SOUGHT:
                raise SystemExit(f"No spec from seed {last + 1} to {seed} has `{word}`.")

    return those_with_it()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many specs must load")
    parser.add_argument("--first", type=int, default=0, help="the first seed, to go on from an earlier run")
    parser.add_argument(
        "--native-every", type=int, default=100, metavar="N", help="compile each Nth to C; 0 for none"
    )
    parser.add_argument("--rewrite-every", type=int, default=10, metavar="N")
    parser.add_argument("--using", metavar="WORD", help="only specs that have this word")
    parser.add_argument("--whole", action="store_true", help="do not cut a spec down")
    parser.add_argument("--jobs", type=int, help="by default, one for each core")
    given = parser.parse_args()
    work = partial(
        run, native_every=given.native_every, rewrite_every=given.rewrite_every, shrinking=not given.whole
    )
    tally, coming, seeds = Counter(), seeds_from(given.first, given.using), [given.first - 1]
    with ProcessPoolExecutor(given.jobs) as pool:
        while (missing := given.count - tally["specs agree"] - tally["DISAGREE"]) > 0:
            seeds = list(islice(coming, missing))
            batches = [seeds[start : start + 100] for start in range(0, missing, 100)]
            for batch, part in zip(batches, pool.map(work, batches), strict=True):
                tally += part
                so_far = f"{tally['specs agree']} agree, {tally['DISAGREE']} do not"
                print(f"Up to seed {batch[-1]}: {so_far}", file=sys.stderr, flush=True)
    print(
        f"Seeds {given.first} to {seeds[-1]}:",
        *(f"{many:,} {what}" for what, many in sorted(tally.items())),
        sep="\n  ",
    )
    return 1 if tally["DISAGREE"] else 0


if __name__ == "__main__":
    sys.exit(main())
