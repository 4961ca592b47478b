"""Puts faults of release 1.0.0 back into the compiler, and counts the specs that it takes to find each.

Exits 1 if one is never found.
"""

import argparse
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from crosscheck import run
from crosscheck.specs import generate
from ribbit import SpecError, limits
from ribbit.automaton import build
from ribbit.automaton.statements import Judge
from ribbit.compiler import actions, flow
from ribbit.compiler.blocks import with_bodies
from ribbit.compiler.passes import PASSES, rings
from ribbit.compiler.scope import DOERS, READERS
from ribbit.compiler.values import Members, exactly
from ribbit.typed import expressions as typed
from ribbit.typed import steps

FAULTS = []


def fault(put_back):
    FAULTS.append(put_back)
    return put_back


def instead(patch, table, key):
    """Replaces an entry by a function that is given the sound one first."""
    sound = table[key]
    return lambda faulty: patch.setitem(table, key, lambda *given: faulty(sound, *given))


@fault
def a_die_is_cleared_though_a_question_reads_it(patch):
    @instead(patch, PASSES, "clear-dead-values")
    def _(sound, automaton, subject):
        readers = {name: getattr(automaton, name) for name in ("routines", "score", "progress")}
        return replace(sound(replace(automaton, routines={}, score=None, progress=None), subject), **readers)


@fault
def endings_are_not_judged_again_in_a_new_phase(patch):
    def alike(body):
        return [
            replace(each, key=0) if isinstance(each, Judge) else with_bodies(each, alike) for each in body
        ]

    @instead(patch, PASSES, "drop-ending-checks")
    def _(sound, automaton, subject):
        return sound(replace(automaton, blocks=[alike(block) for block in automaton.blocks]), subject)


@fault
def laps_are_shifted_though_a_rule_would_notice(patch):
    patch.setattr(rings._Shifts, "unnoticed", lambda *_: True)
    patch.setattr(rings, "_holding_laps", lambda *_: set())


@fault
def a_written_list_loses_its_order(patch):
    @instead(patch, READERS, typed.Gather)
    def _(sound, scope, node):
        value = sound(scope, node)
        return Members(value.expr) if isinstance(value, Members) else value


@fault
def a_list_loses_its_repeats_in_a_conditional(patch):
    def once_each(side):
        return typed.Gather(
            side.type, side.at, (typed.Gather(side.type._replace(shape=typed.ORDERED), side.at, (side,)),)
        )

    @instead(patch, READERS, typed.Conditional)
    def _(sound, scope, node):
        listed = node.type.shape == typed.LIST
        return sound(scope, replace(node, yes=once_each(node.yes), no=once_each(node.no)) if listed else node)


@fault
def nothing_is_taken_for_minus_one(patch):
    @instead(patch, READERS, typed.Something)
    def _(sound, scope, node):
        return exactly(scope.value(node.value).expr) if node.type.kind == "number" else sound(scope, node)


@fault
def two_players_choose_the_very_same_copy(patch):
    patch.setattr(actions._Performer, "find_copies", lambda *_: None)


@fault
def comparing_zones_tells_copies_apart(patch):
    @instead(patch, READERS, typed.SameMembers)
    def _(sound, scope, node):
        return exactly(build.equal(scope.set(node.left), scope.set(node.right)))


@fault
def a_player_who_is_out_goes_again(patch):
    sound = flow._is_out

    def is_out(*given):
        return build.FALSE if sys._getframe(1).f_code.co_name == "_turn" else sound(*given)

    patch.setattr(flow, "_is_out", is_out)


@fault
def a_name_for_pieces_does_not_hold_on_to_them(patch):
    patch.setitem(READERS, typed.Pin, lambda scope, node: scope.kept(node.pieces))


@fault
def a_listed_card_that_is_missing_is_passed_over(patch):
    @instead(patch, DOERS, steps.MoveCards)
    def _(sound, scope, step):
        if step.cards.type.shape == typed.NAMES and len(getattr(step.cards, "items", ())) > 1:
            step = replace(step, cards=typed.Gather(typed.Type("card", typed.SET), step.at, (step.cards,)))
        return sound(scope, step)


@contextmanager
def put_back(one):
    with pytest.MonkeyPatch.context() as patch:
        one(patch)
        yield


def finds(faults, seeds):
    """Each fault, as it is found, with a seed that agrees without the fault and not with it."""
    hidden = list(faults)
    for seed in seeds:
        if not hidden:
            return
        if not (game := run.load(generate(seed))):
            continue
        stories = list(run.reference_games(game))
        for one in list(hidden):
            try:
                with put_back(one):
                    run.hold(game.with_passes(PASSES), stories, one.__name__)
            except SpecError:
                continue
            except run.Disagreement:
                run.hold(game, stories, f"seed {seed}, with no fault put back")
                hidden.remove(one)
                yield one, seed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--most", type=int, default=20_000, help="specs to try")
    limits.AUTOMATIC_STEPS = run.LOOPS
    hidden = list(FAULTS)
    for one, seed in finds(FAULTS, range(parser.parse_args().most)):
        hidden.remove(one)
        print(f"{seed + 1:6} specs: {one.__name__.replace('_', ' ')}", flush=True)
    for one in hidden:
        print(f"   not found: {one.__name__.replace('_', ' ')}")
    return 1 if hidden else 0


if __name__ == "__main__":
    sys.exit(main())
