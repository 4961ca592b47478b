"""Why a move is not among the legal ones. The explanation tells the mover no secret."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ribbit.automaton import build
from ribbit.automaton.expr import members
from ribbit.compiler.actions import conditions_by_depth
from ribbit.compiler.scope import Scope
from ribbit.compiler.selections import select
from ribbit.compiler.values import Plain
from ribbit.errors import Diagnostic, IllegalMove, InvalidMove, MoveError, nearest
from ribbit.game.move import LEFT_OUT
from ribbit.game.reasons import Inspector
from ribbit.syntax.rules import Action, Choosing, Condition

if TYPE_CHECKING:
    from ribbit.game.state import State

_LISTED = 12  # moves or choices in one message


@dataclass(frozen=True)
class Refusal:
    error: MoveError
    cause: str = ""  # the name of the condition or the choice that refused the move


def _some(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + (", ..." if len(names) > _LISTED else "")


def _invalid(message: str, fix: str) -> Refusal:
    return Refusal(InvalidMove(Diagnostic("invalid-move", message, None, fix)))


def refuse(state: State, seat: int | None, text: str) -> Refusal:
    """`seat` is from 1, or None for chance. The move is known not to be legal."""
    game = state.game
    if seat is None:
        outcomes = [move.text for move, _ in state.chances()]
        message = f"Chance must fall now, and `{text}` is not one of its outcomes."
        return Refusal(
            IllegalMove(Diagnostic("illegal-move", message, None, f"They are: {_some(outcomes)}."))
        )
    verb, *words = text.split() or [""]
    on_offer = [game.automaton.verbs[index].name for index in state.point.verbs] if state.point else []
    offer = f"The actions here are: {_some(on_offer)}."
    actions = {name.casefold(): action for name, action in game.rules.actions.items()}
    action = game.rules.actions.get(verb) or actions.get(verb.casefold())
    if action is None:
        return _invalid(f"There is no action called `{verb}`.", nearest(verb, on_offer, offer))
    if action.name not in on_offer:
        message = f"`{action.name}` is not an action of this part of the game."
        return Refusal(IllegalMove(Diagnostic("illegal-move", message, None, offer)))
    return _Judge(state, seat - 1, action, text).judge(words)


def form_of(action: Action) -> str:
    """How an action's moves are written, such as `bid CARD [BONUS]`."""
    choices = (f"[{each.name.upper()}]" if each.optional else each.name.upper() for each in action.choices)
    return " ".join([action.name, *choices])


class _Judge:
    """Goes through an action as listing its moves does, with the choices that were typed."""

    def __init__(self, state: State, seat: int, action: Action, text: str) -> None:
        self.game, self.seat, self.action, self.text = state.game, seat, action, text
        self.inspector = Inspector(state.game, state.slots, seat)
        self.scope = state.game.program.scope(action.path, seat)
        self.omitted: set[str] = set()

    def judge(self, words: list[str]) -> Refusal:
        choices, form = self.action.choices, f"It is written: {form_of(self.action)}"
        if len(words) > len(choices):
            return _invalid(f"`{self.text}` has too many words.", form)
        for depth, conditions in enumerate(conditions_by_depth(self.action)):
            for condition in conditions:
                if refusal := self.test(condition):
                    return refusal
            if depth < len(choices) and (
                refusal := self.choose(choices[depth], [*words, *[LEFT_OUT] * len(choices)][depth])
            ):
                return refusal
        return _invalid(f"`{self.text}` is not one of the legal moves.", form)

    def test(self, condition: Condition) -> Refusal | None:
        if not condition.applies(self.omitted) or self.inspector.value(self.scope, condition.tree).value:
            return None
        said = (
            f": {self.inspector.message(self.scope, condition.refusal).rstrip('.')}"
            if condition.refusal
            else ""
        )
        reason = self.inspector.why_not(self.scope, condition.tree)
        why = f"It fails the condition `{condition.name}`, as {reason}."
        rule = condition.text or condition.ruling or self.action.text or self.action.ruling
        found = Diagnostic(
            "illegal-move", f"`{self.text}` is not allowed{said}. {why}", condition.tree.place, rule
        )
        return Refusal(IllegalMove(found), condition.name)

    def choose(self, choice: Choosing, word: str) -> Refusal | None:
        things = self.game.things
        if choice.optional and (word == LEFT_OUT or choice.tree.names() & self.omitted):
            verb = next(
                each
                for each in self.game.automaton.verbs
                if each.name == self.action.name and not each.chance
            )
            self.scope = self.scope.bind(
                choice.name, Plain(verb.kinds[self.action.choices.index(choice)], build.NONE)
            )
            self.omitted.add(choice.name)
            return None
        among = self.inspector.ask(self.scope, _choices_of(choice))
        allowed = {things.name(among.kind, each, self.seat): each for each in reversed(members(among.value))}
        folded = {name.casefold(): each for name, each in allowed.items()}
        if (value := allowed.get(word, folded.get(word.casefold()))) is not None:
            self.scope = self.scope.bind(choice.name, Plain(among.kind, build.number(value)))
            return None
        listed = (
            ""
            if among.secret
            else f" It can be: {_some([*reversed(allowed)])}."
            if allowed
            else " There is none."
        )
        if word == LEFT_OUT:
            return _invalid(
                f"`{self.text}` lacks its {choice.name.upper()}.{listed}",
                f"It is written: {form_of(self.action)}",
            )
        everything = [things.name(among.kind, each, self.seat) for each in range(things.size(among.kind))]
        if not (
            word.isdecimal() if among.kind == "number" else word.casefold() in map(str.casefold, everything)
        ):
            return _invalid(
                f"No {among.kind} is called `{word}`.{listed}",
                nearest(word, everything if among.secret else allowed),
            )
        message = f"`{self.text}` is not allowed: {word} does not fit `{choice.tree.text}`.{listed}"
        found = Diagnostic("illegal-move", message, choice.tree.place, self.action.text or self.action.ruling)
        return Refusal(IllegalMove(found), choice.name)


def _choices_of(choice: Choosing) -> Callable[[Scope], Plain]:
    return lambda scope: select(scope, choice.tree)
