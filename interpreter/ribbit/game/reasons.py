"""Work out expressions in one state, and find why a condition does not hold there.

The reference interpreter does the working out, so nothing is compiled while a game is played.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

from ribbit.automaton.machine import Slots
from ribbit.compiler.passes import FORGETFUL
from ribbit.errors import Place, RuleFault
from ribbit.game import words
from ribbit.game.compiled import CompiledRules
from ribbit.game.observe import Trail
from ribbit.reference.expressions import Context, Fault, evaluate, moves
from ribbit.reference.play import CHANCE, Play
from ribbit.seats import of_seat
from ribbit.typed import expressions as typed
from ribbit.typed.components import Position, Thing, Variable, Zone
from ribbit.typed.expressions import Expression, Local, Message, Node
from ribbit.typed.rules import Action, Condition

_TESTS = (
    *(typed.And, typed.Or, typed.Not, typed.Compare, typed.Equal),
    *(typed.IsEmpty, typed.Contains, typed.SameMembers, typed.AllCalled),
)
_CONVERSIONS = (typed.Something, typed.Only, typed.Representative, typed.Gather, typed.Names, typed.Lookup)
_TELLABLE = (typed.ONE, typed.MAYBE, typed.SET, typed.ORDERED, typed.LIST, typed.COPIES, typed.KIND)


@dataclass(frozen=True)
class Reason:
    """The smallest clause that is to blame, and the values in it."""

    clause: str
    place: Place
    values: tuple[tuple[str, str], ...]  # as written, and what it came to

    def __str__(self) -> str:
        values = " and ".join(f"{text} is {value}" for text, value in self.values)
        return f"`{self.clause}` is false{f': {values}' if values else ''}"


class Situation(Protocol):
    """As much of a `State` as it takes to explain one."""

    slots: Slots
    trail: Trail | None

    @property
    def game(self) -> CompiledRules: ...


class _Recall:
    """A state's position, with what the passes made it forget, if the moves that led to it are known."""

    def __init__(self, state: Situation) -> None:
        self.state, self.kept = state, state.game.position_of(state.slots)

    def position(self, node: Node) -> Position:
        if self.state.game.passes.isdisjoint(FORGETFUL):
            return self.kept
        return self.whole if any(map(self.may_be_forgotten, self.read_by(node))) else self.kept

    def read_by(self, node: Node) -> Iterator[Node]:
        for part in node.walk():
            yield part
            if isinstance(part, typed.Can):
                for asked in _asked_by_can(self.state.game.ruleset.actions[part.action]):
                    yield from self.read_by(asked)

    def may_be_forgotten(self, node: Node) -> bool:
        if isinstance(node, typed.Rolled):
            return not self.kept.dice[node.die.name]
        return isinstance(node, typed.Distance) and bool(self.kept.entry_laps)

    @cached_property
    def whole(self) -> Position:
        game, trails = self.state.game, [*self.state.trail.so_far()][::-1] if self.state.trail else []
        if not trails or trails[0].public is not None:
            return self.kept
        play = Play(game.ruleset)
        for before, after in itertools.pairwise(trails):
            texts = [move.text for move in game.moves_at(before.slots, after.step)]
            if play.status == CHANCE and texts[0] not in dict(play.chances()):
                return self.kept  # a bot's guess at the way here need not be a whole game
            if any(text not in play.moves(player) for player, text in zip(play.to_move, texts, strict=False)):
                return self.kept
            play.play(*texts)
        found = play.position
        return replace(self.kept, dice=found.dice, laps=found.laps, entry_laps=found.entry_laps)


class Inspector:
    """`seat`, from 1, is `me`. If it `keeps_secrets`, nothing that it words tells that seat one."""

    def __init__(self, state: Situation, seat: int | None = None, keeps_secrets: bool = False) -> None:
        self.ruleset, self.components = state.game.ruleset, state.game.ruleset.components
        self.me = None if seat is None else of_seat(self.components.seats, seat)
        self._viewer, self._keeps_secrets = self.me if keeps_secrets else None, keeps_secrets
        self._recall = _Recall(state)
        self._names: dict[Local, Any] = {}

    def naming(self, local: Local, value: object) -> Inspector:
        return self._seeing(self.me, {**self._names, local: value})

    def _seeing(self, me: Thing | None, names: dict[Local, Any]) -> Inspector:
        other = copy(self)
        other.me, other._names = me, names
        return other

    def value(self, node: Expression) -> Any:
        """As `typed.expressions` has it for the node's shape."""
        position = self._recall.position(node)
        try:
            return evaluate(
                node, Context(self.components, position, self.ruleset.actions, self.me, self._names)
            )
        except Fault as fault:
            raise RuleFault(words.explained(fault)) from None

    def binds(self, action: Action, condition: Condition) -> bool:
        """Whether some move meets a condition that holds only `if possible`."""
        earlier = action.conditions[: action.conditions.index(condition)]
        context = Context(self.components, self._recall.position(action), self.ruleset.actions, self.me)
        for made in moves(replace(action, conditions=earlier), context):
            names = dict(zip((choice.local for choice in action.choices), made, strict=True))
            if any(names[local] is None for local in condition.needs) or self._seeing(self.me, names).value(
                condition.test
            ):
                return True
        return False

    def words(self, node: Expression) -> str:
        return "?" if self.is_secret(node) else words.spoken(self.components, self.value(node), self._viewer)

    def message(self, message: Message) -> str:
        """A text with its {expressions} filled in."""
        values = []
        for node in message.values:
            try:
                secret, kind = self.is_secret(node), node.type.kind
                values.append(
                    "?" if secret else words.in_words(self.components, kind, self.value(node), self._viewer)
                )
            except RuleFault:
                values.append("nothing")
        parts = itertools.zip_longest(message.words, values, fillvalue="")
        return " ".join("".join(itertools.chain(*parts)).split())

    # ---- Secrets

    def is_secret(self, node: Expression) -> bool:
        """Whether its value could tell the seat a secret. The size of a zone is none."""
        return self._keeps_secrets and self._tells(node, False)

    def _tells(self, node: Node, only_size: bool) -> bool:
        match node:
            case typed.ZoneOf(zone=family, keys=keys) | typed.ValueOf(variable=family, keys=keys):
                return any(self._tells(key, False) for key in keys) or (
                    not only_size and self._hides(family, keys)
                )
            case typed.Count() | typed.IsEmpty():
                return self._tells(node.things, _are_zones(node.things))
            case typed.As():
                return self._tells(node.player, False) or self._seeing(
                    self._known(node.player), self._names
                )._tells(node.value, False)
            case typed.Use(definition=rule):
                if any(self._tells(each, False) for each in node.arguments):
                    return True
                given = zip(rule.parameters, map(self._known, node.arguments), strict=True)
                names = {local: value for local, value in given if value is not None}
                return self._seeing(self.me, names)._tells(rule.body, False)
            case typed.Can():
                action, inner = self.ruleset.actions[node.action], self._seeing(self.me, {})
                return any(inner._tells(each, False) for each in _asked_by_can(action))
        return any(self._tells(part, only_size) for part in node.parts())

    def _hides(self, family: Zone | Variable, keys: tuple[Expression, ...]) -> bool:
        if family.seen_by == "owner":
            return bool(self._known(keys[0]) != self._viewer)
        return family.seen_by == "nobody"

    def _known(self, node: Expression) -> Any:
        """Its value; or None if that depends on a name which a loop around it has yet to give."""
        with contextlib.suppress(KeyError, RuleFault):
            return self.value(node)
        return None

    # ---- Reasons

    def why_not(self, node: Expression) -> Reason:
        """For a condition that is false. Which part of a secret is to blame would itself be a secret."""
        with contextlib.suppress(RuleFault):
            if not self.is_secret(node) and (reason := self._narrow(node)):
                return reason
        values = dict(self._values(node))
        return Reason(node.at.quote, node.at.start, () if node.at.quote in values else tuple(values.items()))

    def _narrow(self, node: Expression) -> Reason | None:
        match node:
            case typed.And():
                return next(self.why_not(each) for each in node.clauses if not self.value(each))
            case typed.IsEmpty(things=typed.Filter(test=typed.Not() as broken) as exceptions) if (
                exceptions.at is node.at
            ):  # `all x in A have ...`
                first = self.value(exceptions)[0]
                inner = self.naming(exceptions.local, first).why_not(broken.value)
                named = {exceptions.local.name: words.spoken(self.components, first, self._viewer)}
                return replace(inner, values=tuple({**named, **dict(inner.values)}.items()))
            case typed.Use(definition=rule):
                names = dict(zip(rule.parameters, map(self.value, node.arguments), strict=True))
                return self._seeing(self.me, names).why_not(rule.body)
        return None

    def _values(self, node: Expression) -> Iterator[tuple[str, str]]:
        """The values that a condition compares, but for those that are plain from its text."""
        parts = [part for part in node.parts() if isinstance(part, Expression)]
        searches = isinstance(node, typed.IsEmpty) and isinstance(node.things, typed.Filter | typed.Best)
        if isinstance(node, _TESTS) and not searches:
            if isinstance(both := parts[0], typed.Sift) and both.at.quote == node.at.quote:  # `Guard in hand`
                parts = [both.things, both.others]
            for part in sorted(parts, key=lambda part: (part.at.start.line, part.at.start.column)):
                yield from self._values(part)
        elif isinstance(node, _CONVERSIONS) and len(parts) == 1 and parts[0].at.quote == node.at.quote:
            yield from self._values(parts[0])
        elif (
            node.type.shape in _TELLABLE and not _is_plain(node) and not searches and not self.is_secret(node)
        ):
            with contextlib.suppress(RuleFault):
                if (said := self.words(node)) != node.at.quote:
                    yield node.at.quote, said


def _asked_by_can(action: Action) -> list[Expression]:
    return [
        *(each.things for each in action.choices),
        *(each.test for each in action.conditions if not each.soft),
    ]


def _are_zones(node: Expression) -> bool:
    """Zones share no card, so the size of several together tells no more than their own sizes do."""
    return isinstance(node, typed.CardsIn) or (
        isinstance(node, typed.Gather) and all(map(_are_zones, node.items))
    )


def _is_plain(node: Expression) -> bool:
    written_out = isinstance(node, typed.Gather | typed.Constant) and node.at.quote.startswith("[")
    return written_out or (isinstance(node, typed.Constant) and node.type.kind == "card")
