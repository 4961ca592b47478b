"""Invariants that say what `is hidden from` whom.

What seats know is no part of a state, so the engines cannot test them. This searches states together with
what each seat knows in them.
"""

from __future__ import annotations

import contextlib
import random
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ribbit.automaton.expr import members
from ribbit.automaton.machine import Rest, Slots
from ribbit.checks.budget import Meter
from ribbit.checks.results import Check, Finding, merged
from ribbit.engines.interface import Step
from ribbit.engines.walker import Walker
from ribbit.errors import Diagnostic, RuleFault
from ribbit.game.events import Transition
from ribbit.game.game import Game
from ribbit.game.observe import Memory, observe, recall
from ribbit.game.record import Record
from ribbit.game.state import State
from ribbit.phrases import counted, for_players, in_a_row
from ribbit.reference.expressions import Context, evaluate
from ribbit.reference.faults import Fault
from ribbit.typed.expressions import HiddenFrom, ValueOf
from ribbit.typed.rules import Sentence

_LONGEST = 400  # steps of a sampled game
_MOST_GAMES = 500


class _Node(NamedTuple):
    slots: Slots
    memories: tuple[Memory, ...]
    before: _Node | None = None
    step: Step = ()

    def steps(self) -> list[Step]:
        node, found = self, []
        while node.before:
            found.append(node.step)
            node = node.before
        return found[::-1]


def _node(state: State) -> _Node:
    seats = range(state.game.players)
    return _Node(
        state.slots, tuple(recall(state.game, state.slots, state.trail, seat_index) for seat_index in seats)
    )


def broken_secrets(state: State, with_values: bool) -> dict[str, Diagnostic]:
    return dict(_broken(state.game, _node(state), with_values)) if state.game.ruleset.secrets else {}


def _broken(game: Game, node: _Node, with_values: bool = True) -> Iterator[tuple[str, Diagnostic]]:
    point, rules, secrets = game.evaluator.point(node.slots), game.ruleset, game.secrets
    if point is None or point.rest is Rest.OVER:
        return
    position, cards = game.position_of(node.slots), rules.components.things["card"]
    for seat, memory in zip(rules.components.seats, node.memories, strict=True):
        unknown = sum(node.slots[secrets.piles[pile]] for pile in secrets.hidden_piles(seat.order))
        position.known[seat] = frozenset(cards) - {cards[card] for card in members(unknown & ~memory.known)}
    for name, rule in rules.secrets.items():
        for me in rules.components.seats:
            context = Context(rules.components, position, rules.actions, me)
            try:
                if evaluate(rule.value, context):
                    continue
                why = _why(rule, context)
            except Fault as fault:
                why = f": {fault.message.rstrip('.')}"
            message = f"The invariant `{name}` does not hold{why * with_values}."
            yield name, Diagnostic("secret-known", message, rule.place, rules.written.secrets[name].text)
            break


def _why(rule: Sentence, context: Context) -> str:
    """From the first part that says what is hidden, and is false by itself."""
    position, components = context.position, context.components
    for node in (node for node in rule.value.walk() if isinstance(node, HiddenFrom)):
        with contextlib.suppress(KeyError, Fault):  # it may need a name that a loop around it gives
            if evaluate(node, context):
                continue
            if isinstance(node.secret, ValueOf):
                return f": `{node.secret.variable.name}` is seen by {node.secret.variable.seen_by}"
            for player in evaluate(node.players, context):
                if known := sorted(position.known[player].intersection(evaluate(node.secret, context))):
                    places = (
                        f" in seat {owner}'s `{name}`" if owner else f" in `{name}`"
                        for (name, key), held in position.zones.items()
                        for owner in [components.zones[name].owner(key)]
                        if set(known) <= set(held)
                    )
                    what = f"card{'s' * (len(known) > 1)} {in_a_row(map(components.notation, known))}"
                    return f": seat {player} knows {what}{next(places, '')}"
    return ""


class _Search:
    def __init__(self, game: Game, start: Record | None, seed: int) -> None:
        self.game, self._start, self._rng = game, start or Record(game), random.Random(seed)
        self._walker = Walker(game.automaton)
        self.found: dict[str, Finding] = {}
        self.complete, self.positions, self.games = False, 0, 0

    def run(self, meter: Meter) -> None:
        with contextlib.suppress(RuleFault):  # another check reports it
            first = _node(self._start.replay())
            self._breadth_first(first, meter.share(0.5))
            while not (self.complete or self._all_found) and meter.running and self.games < _MOST_GAMES:
                self._sample(first, meter)

    @property
    def _all_found(self) -> bool:
        return len(self.found) == len(self.game.ruleset.secrets)

    def _breadth_first(self, first: _Node, meter: Meter) -> None:
        waiting, met, whole = deque([first]), set[object](), True
        self._test(first, shortest=True)
        while waiting:
            listing = self._walker.listing((node := waiting.popleft()).slots)
            whole &= listing.fault < 0
            for step in listing.steps():
                if not meter.running or self._all_found:
                    return
                meter.spend(1)
                if (after := self._after(node, step)) is None:
                    whole = False  # a breakdown hides what lies behind it
                elif (
                    key := (after.slots, *((each.known, each.placed) for each in after.memories))
                ) not in met:
                    met.add(key)
                    waiting.append(after)
                    self.positions += 1
                    self._test(after, shortest=True)
        self.complete = whole

    def _sample(self, first: _Node, meter: Meter) -> None:
        node: _Node | None = first
        self.games += 1
        for _ in range(_LONGEST):
            if not (node and meter.running and (listing := self._walker.listing(node.slots)).size):
                return
            meter.spend(1)
            if node := self._after(node, tuple(self._rng.choice(offers)[0] for offers in listing.offers)):
                self._test(node, shortest=False)

    def _after(self, node: _Node, step: Step) -> _Node | None:
        transition = Transition(self.game, node.slots, step)
        memories = (observe(each, transition)[0].with_glimpse(None) for each in node.memories)
        return _Node(transition.after, tuple(memories), node, step) if transition.after else None

    def _test(self, node: _Node, shortest: bool) -> None:
        for name, diagnostic in _broken(self.game, node):
            if name not in self.found:
                record, path = self._start.extended(node.steps()), self.game.ruleset.secrets[name].path
                self.found[name] = Finding(diagnostic, path, True, (self.game.players,), record, shortest)


def check_all(games: Sequence[Game], start: Record | None, seed: int, meter: Meter) -> Iterator[Check]:
    searches = [_Search(game, start, seed) for game in games if game.ruleset.secrets]
    for done, search in enumerate(searches):
        search.run(meter.share(1 / (len(searches) - done)))
    for name, rule in games[0].ruleset.secrets.items():
        if findings := merged(each.found[name] for each in searches if name in each.found):
            summary = f"{counted(len(findings), 'fault')}, with {for_players(findings[0].players)}"
            yield Check(rule.path, "refuted", summary, findings, findings[0].record, method="game")
        elif all(each.complete for each in searches):
            claim = "holds in every position, however play gets there"
            yield Check(rule.path, "proved", claim, method="complete-search")
        else:
            first = counted(sum(each.positions for each in searches), "position")
            sampled = counted(sum(each.games for each in searches), "sampled game")
            yield Check(
                rule.path, "unknown", f"no fault in the first {first} and {sampled}", method="sampling"
            )
