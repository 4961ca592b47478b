"""Making a move by pointing: each click narrows the legal moves, until one is left and wholly named.

If a thing cannot be chosen, the rules give the reason, as for a typed move.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ribbit.errors import Diagnostic, IllegalMove, MoveError
from ribbit.game.move import LEFT_OUT
from ribbit.game.state import State
from ribbit.phrases import capital
from ribbit.scene.model import Id, MovePart, Offer, Scene

AT = "at:"  # begins the deed of pointing at something on the table
_MOST_REASONS = 2


@dataclass(frozen=True)
class Highlights:
    """What a drawing shows of a move in the making."""

    open: frozenset[Id] = frozenset()  # can be chosen now
    chosen: frozenset[Id] = frozenset()

    def among(self, ids: Collection[Id]) -> Highlights:
        return Highlights(self.open.intersection(ids), self.chosen.intersection(ids))


NO_MARKS = Highlights()


@dataclass
class Continuation:
    """One way to go on."""

    label: str  # of its button; empty if it is a thing on the table
    pick: MovePart | None  # None if it leaves a choice out, closes a set or names the action
    offers: list[Offer] = field(default_factory=list)


@dataclass(frozen=True)
class _Stage:
    offers: Sequence[Offer]
    depth: int = 0  # choices that are settled
    members: tuple[str, ...] = ()  # of the set that is being chosen
    deed: str = ""  # that led here
    pick: MovePart | None = None
    forced: bool = False  # there was no other way, so nobody was asked

    @cached_property
    def options(self) -> dict[str, Continuation]:
        options: dict[str, Continuation] = {}
        for offer in self.offers:
            for deed, label, pick in self._deeds(offer):
                options.setdefault(deed, Continuation(label, pick)).offers.append(offer)
        return options

    def _deeds(self, offer: Offer) -> Iterator[tuple[str, str, MovePart | None]]:
        action, title = offer.action.name, capital(offer.action.title)
        if self.depth >= len(offer.choices):
            yield f"make:{offer.text}", title, None
            return
        choice = offer.choices[self.depth]
        prefix = title if not self.depth or self._several_actions else ""
        left = Counter(pick.text for pick in choice.picks) - Counter(self.members)
        if not left:
            without = f"{prefix}, no {choice.name}" if prefix else f"No {choice.name}"
            yield f"close:{action}", title if choice.is_set or self.members else without, None
        for text, pick in {pick.text: pick for pick in choice.picks if pick.text in left}.items():
            yield from ((AT + target, "", pick) for target in pick.targets)
            if not pick.targets:
                yield f"word:{action}:{text}", capital(f"{prefix} {pick.value.look.title}".strip()), pick

    @cached_property
    def _several_actions(self) -> bool:
        return len({offer.action.name for offer in self.offers}) > 1

    def after(self, deed: str, forced: bool = False) -> _Stage:
        option = self.options[deed]
        if option.pick and any(offer.choices[self.depth].is_set for offer in option.offers):
            members = (*self.members, option.pick.text)
            return _Stage(option.offers, self.depth, members, deed, option.pick, forced)
        return _Stage(option.offers, self.depth + 1, (), deed, option.pick, forced)

    @property
    def move(self) -> str | None:
        """If nothing is left to choose."""
        offer, *others = self.offers
        settled = not others and not any(choice.picks for choice in offer.choices[self.depth :])
        return offer.text if settled else None


def _is_marked(deed: str, pick: MovePart | None) -> bool:
    """Any space of a column or a row picks it, but to mark them all would cover the board."""
    if not (pick and pick.targets):
        return False
    return pick.value.kind == "card" or deed == AT + pick.targets[-1]


class Pointer:
    def __init__(self, offers: Sequence[Offer]) -> None:
        self.offers = offers
        self._stages = [_Stage(offers)]

    @property
    def options(self) -> dict[str, Continuation]:
        """By deed."""
        last = self._stages[-1]
        taken = {stage.deed for stage in self._stages[len(self._stages) - len(last.members) :]}
        # Each of several like cards is pointed at in turn. A word's button can be pressed again.
        return {deed: each for deed, each in last.options.items() if each.label or deed not in taken}

    @property
    def marks(self) -> Highlights:
        options = self.options.items()
        chosen = (stage.deed.removeprefix(AT) for stage in self._stages if stage.deed.startswith(AT))
        shown = (deed.removeprefix(AT) for deed, option in options if _is_marked(deed, option.pick))
        return Highlights(frozenset(shown), frozenset(chosen))

    @property
    def picks(self) -> list[MovePart]:
        return [stage.pick for stage in self._stages if stage.pick]

    @property
    def remaining(self) -> Sequence[Offer]:
        return self._stages[-1].offers

    @property
    def depth(self) -> int:
        return self._stages[-1].depth

    @property
    def begun(self) -> bool:
        return len(self._stages) > 1

    def point(self, deed: str) -> str | bool:
        """The move that this completes; or else whether it meant anything."""
        if deed in self.options:
            return self._go(deed)
        for index, stage in reversed([*enumerate(self._stages)]):
            if index and stage.deed == deed:
                if not stage.forced:
                    self._put_back(index)
                return True
        first = self._stages[0]
        if deed in first.options and not first.after(deed).move:  # a change of mind never moves by itself
            self.cancel()
            return self._go(deed)
        return False

    def back(self) -> None:
        while self.begun and self._stages.pop().forced:
            pass

    def cancel(self) -> None:
        del self._stages[1:]

    def _go(self, deed: str) -> str | bool:
        stage = self._stages[-1].after(deed)
        if move := stage.move:
            self.cancel()
            return move
        self._stages.append(stage)
        while len(stage.options) == 1 and not stage.members:
            following = stage.after(next(iter(stage.options)), forced=True)
            if following.move or following.members:  # the last word is always the player's
                break
            self._stages.append(stage := following)
        return True

    def _put_back(self, index: int) -> None:
        """The other members of an open set stay chosen."""
        in_open_set = index >= len(self._stages) - len(self._stages[-1].members)
        later = self._stages[index + 1 :] if in_open_set else []
        del self._stages[index:]
        for stage in later:
            self._stages.append(self._stages[-1].after(stage.deed))


def for_players(error: MoveError) -> list[Diagnostic]:
    """With the formula only where the spec gives no reason in words."""
    return [error.brief] if error.brief and error.worded else [*error.diagnostics]


def why_not(state: State, seat: int, scene: Scene, pointer: Pointer, target: Id) -> list[Diagnostic]:
    """Tries the target as the next word of each action that could take such a thing."""
    kind, word = _named(scene, target)
    offers = {offer.action.name: offer for offer in pointer.remaining}
    kinds = {verb.name: verb.kinds for verb in state.game.automaton.verbs if not verb.chance}
    reasons = []
    for action in offers if pointer.begun else kinds:
        choices = offers[action].choices if action in offers else ()
        if kinds[action][pointer.depth :][:1] != (kind,) or any(choice.is_set for choice in choices):
            continue
        words = (each.picks[0].text if each.picks else LEFT_OUT for each in choices[: pointer.depth])
        try:
            state.find(seat, " ".join([action, *words, word]))
        except IllegalMove as error:
            reasons += [found for found in for_players(error) if found.place]
        except MoveError:
            continue
    if reasons:
        return reasons[:_MOST_REASONS]
    rule = " ".join(dict.fromkeys(offer.help for offer in offers.values())) if len(offers) == 1 else ""
    return [Diagnostic("illegal-move", "That cannot be chosen now. What can be is marked.", None, rule)]


def _named(scene: Scene, target: Id) -> tuple[str, str]:
    """Its kind, and what a move calls it."""
    things = [("space", cell.id, cell.look, cell.owner) for board in scene.boards for cell in board.cells]
    cards = [card for zone in scene.zones for card in zone.cards]
    cards += [column.card for board in scene.boards for column in board.columns if column.card]
    things += [("card", card.id, card.look, card.owner) for card in cards if card.look]
    for kind, thing, look, owner in things:
        if thing == target:
            return kind, look.name if owner in (None, scene.viewer) else f"{look.name}@{owner}"
    return next((("player", str(seat.number)) for seat in scene.seats if seat.id == target), ("", ""))
