"""Why a move is not among the legal ones. The explanation tells the mover no secret."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from ribbit.errors import Diagnostic, IllegalMove, InvalidMove, MoveError, nearest
from ribbit.game.move import LEFT_OUT, in_order
from ribbit.game.reasons import Inspector, Situation
from ribbit.typed.components import One
from ribbit.typed.expressions import Local
from ribbit.typed.rules import Action, Choice, Condition

_LISTED = 12  # moves or choices in one message


@dataclass(frozen=True)
class Refusal:
    error: MoveError
    cause: str = ""  # the name of the condition or the choice that refused the move


def _some(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + (", ..." if len(names) > _LISTED else "")


def _invalid(message: str, fix: str) -> Refusal:
    return Refusal(InvalidMove(Diagnostic("invalid-move", message, None, fix)))


def _illegal(found: Diagnostic, brief: str, worded: bool) -> IllegalMove:
    error = IllegalMove(found)
    error.brief, error.worded = replace(found, message=brief), worded
    return error


def refuse(state: Situation, seat: int | None, text: str) -> Refusal:
    """`seat` is from 1, or None for chance. The move is known not to be legal."""
    game, point = state.game, state.game.evaluator.point(state.slots)
    if seat is None:
        outcomes = [game.move_of(0, choice).text for choice, _ in game.evaluator.offers(state.slots, 0)]
        message = f"Chance must fall now, and `{text}` is not one of its outcomes."
        return Refusal(
            IllegalMove(Diagnostic("illegal-move", message, None, f"They are: {_some(outcomes)}."))
        )
    verb, *words = text.split() or [""]
    on_offer = [game.automaton.verbs[index].name for index in point.verbs] if point else []
    offer = f"The actions here are: {_some(on_offer)}."
    actions = {name.casefold(): action for name, action in game.rules.actions.items()}
    action = game.rules.actions.get(verb) or actions.get(verb.casefold())
    if action is None:
        return _invalid(f"There is no action called `{verb}`.", nearest(verb, on_offer, offer))
    if action.name not in on_offer:
        message = f"`{action.name}` is not an action of this part of the game."
        return Refusal(IllegalMove(Diagnostic("illegal-move", message, None, offer)))
    return _Judge(state, seat, game.ruleset.actions[action.name], text).judge(words)


class _Judge:
    """Goes through an action as listing its moves does, with the choices that were typed."""

    def __init__(self, state: Situation, seat: int, action: Action, text: str) -> None:
        self.action, self.written, self.text = action, state.game.rules.actions[action.name], text
        self.components = state.game.ruleset.components
        self.inspector = Inspector(state, seat, keeps_secrets=True)
        self.omitted: set[Local] = set()
        self.form = f"It is written: {self.written.form}"

    def judge(self, words: list[str]) -> Refusal:
        choices = self.action.choices
        if len(words) > len(choices):
            return _invalid(f"`{self.text}` has too many words.", self.form)
        words = [*in_order(self.action, words, self.rank), *[LEFT_OUT] * len(choices)]
        for made in range(len(choices) + 1):
            for condition in self.action.conditions:
                if condition.after == made and (refusal := self.test(condition)):
                    return refusal
            if made < len(choices) and (refusal := self.choose(choices[made], words[made])):
                return refusal
        return _invalid(f"`{self.text}` is not one of the legal moves.", self.form)

    def rank(self, word: str) -> float:
        """Of a member of a set."""
        kinds = {choice.local.type.kind for choice in self.action.choices if choice.set}
        things = (thing for kind in sorted(kinds) for thing in self.components.things.get(kind, ()))
        named = (
            one.order
            for one in things
            if self.components.notation(one, self.inspector.me).casefold() == word.casefold()
        )
        return next(named, int(word[:9]) if word.isdecimal() else math.inf)

    def test(self, condition: Condition) -> Refusal | None:
        if condition.needs & self.omitted or self.inspector.value(condition.test):
            return None
        if condition.soft and not self.inspector.binds(self.action, condition):
            return None
        said = f": {self.inspector.message(condition.refusal).rstrip('.')}" if condition.refusal else ""
        why = f"It fails the condition `{condition.name}`, as {self.inspector.why_not(condition.test)}."
        own = next((each for each in self.written.conditions if each.path == condition.path), self.written)
        rule = own.text or own.ruling or self.written.text or self.written.ruling
        found = Diagnostic(
            "illegal-move", f"`{self.text}` is not allowed{said}. {why}", condition.test.at.start, rule
        )
        brief = f"`{self.text}` is not allowed{said}. It fails the condition `{condition.name}`."
        return Refusal(_illegal(found, brief, bool(said or rule)), condition.name)

    def choose(self, choice: Choice, word: str) -> Refusal | None:
        name, kind = choice.local.name, choice.local.type.kind
        if choice.optional and (word == LEFT_OUT or choice.needs & self.omitted):
            self.inspector = self.inspector.naming(choice.local, None)
            self.omitted.add(choice.local)
            return None
        allowed: dict[str, One] = {}
        for each in sorted(self.inspector.value(choice.things)):
            allowed.setdefault(self.components.notation(each, self.inspector.me), each)
        folded = {name.casefold(): each for name, each in allowed.items()}
        if (value := allowed.get(word, folded.get(word.casefold()))) is not None:
            self.inspector = self.inspector.naming(choice.local, value)
            return None
        secret = self.inspector.is_secret(choice.things)
        listed = "" if secret else f" It can be: {_some([*allowed])}." if allowed else " There is none."
        if word == LEFT_OUT and choice.set:
            message = f"`{self.text}` is not allowed: it needs more {name.upper()}.{listed}"
            return Refusal(IllegalMove(Diagnostic("illegal-move", message, None, self.form)), name)
        if word == LEFT_OUT:
            return _invalid(f"`{self.text}` lacks its {name.upper()}.{listed}", self.form)
        things: list[One] = [False, True] if kind == "flag" else [*self.components.things.get(kind, ())]
        everything = [self.components.notation(each, self.inspector.me) for each in things]
        if not (word.isdecimal() if kind == "number" else word.casefold() in map(str.casefold, everything)):
            fix = nearest(word, everything if secret else allowed)
            return _invalid(f"No {kind} is called `{word}`.{listed}", fix)
        tree = next(each.tree for each in self.written.choices if each.name == name)
        message = f"`{self.text}` is not allowed: {word} does not fit `{tree.text}`.{listed}"
        found = Diagnostic("illegal-move", message, tree.place, self.written.text or self.written.ruling)
        brief = f"`{self.text}` is not allowed: its {name.upper()} cannot be {word}.{listed}"
        return Refusal(_illegal(found, brief, True), name)
