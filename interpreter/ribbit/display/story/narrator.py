"""Puts facts into sentences. It keeps nothing back: it is given only what its listener is told."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ribbit.automaton.expr import NOTHING, members
from ribbit.display.story.passage import Passage
from ribbit.errors import plain
from ribbit.game import events, words
from ribbit.game.events import CardsMoved, CardsShown, Fact, Moved
from ribbit.game.game import Game
from ribbit.game.secrets import EVERYONE
from ribbit.phrases import capital, in_a_row, plural, seats_named, with_copies
from ribbit.scene.looks import looks_of
from ribbit.seats import seat_at, seats_in
from ribbit.syntax import fields
from ribbit.typed.components import Key, Thing
from ribbit.typed.expressions import ValueOf

_LINES_OF_A_LOOP = 12  # of automatic steps that never stop
_A_RUNAWAY = 200  # facts in a step that breaks down


@dataclass(frozen=True)
class Line:
    text: str
    kind: str = "event"  # or move, ending, note


@dataclass(frozen=True)
class _Placed:
    """Pieces of one key that come on one after another."""

    piece: int
    key: int
    spaces: tuple[str, ...]  # one for each


def who_wins(seats: Sequence[int]) -> str:
    return f"{seats_named(seats)} win{'s' * (len(seats) == 1)}" if seats else "nobody wins"


def _hidden_cards(count: int) -> list[str]:
    return ["a hidden card" if count == 1 else f"{count} hidden cards"] * (count > 0)


def _owner(key: Key) -> int:
    return key[0].order if key and isinstance(key[0], Thing) and key[0].kind == "player" else NOTHING


def _way(cards: CardsMoved) -> object:
    return cards.source, cards.target, cards.from_the_bottom, cards.under


def _whose(owner: int) -> str:
    return "the" if owner == NOTHING else f"seat {seat_at(owner)}'s"


class Narrator:
    """`viewer` is a seat's index, a spectator, or None to be told every secret."""

    def __init__(self, game: Game, viewer: int | None, notes: bool, trace: bool) -> None:
        self.game, self.viewer, self.looks = game, viewer, looks_of(game.spec.root)
        self._components, self._notes, self._trace = game.ruleset.components, notes, trace
        # Cards that go the same way one after another share a sentence, and so do those shown together.
        self._told: list[Line | CardsMoved | list[CardsShown] | _Placed] = []
        self._roller: int | None = None
        self._begun: frozenset[int] = frozenset()
        self._bids: dict[int, Counter[int]] = {}  # by seat: the cards just named in moves made at once
        self._facts: Sequence[Fact] = ()  # of the passage in hand
        # A counter that only paces a turn is on the board, and would clutter every move.
        self._pacers = {
            node.variable.name
            for phase in game.ruleset.phases.values()
            for node in (phase.while_.walk() if phase.while_ else ())
            if isinstance(node, ValueOf)
            and node.variable.name in game.rules.phases[phase.name].while_.names()
        }

    def hear(self, passage: Passage, previous: Passage | None) -> None:
        self._roller, self._begun = (previous.turn, previous.phases) if previous else (None, frozenset())
        self._bids, at_once = {}, len(passage.moves) > 1
        facts = self._facts = passage.told(self.viewer)
        endless = passage.fault and (passage.fault.code == "endless" or len(facts) > _A_RUNAWAY)
        enough = len(self._told) + len(passage.moves) + _LINES_OF_A_LOOP if endless else math.inf
        for fact in facts:
            if len(self._told) >= enough:
                self._add("And so on.")
                break
            self._move(fact, at_once) if isinstance(fact, Moved) else self._tell(fact)

    def lines(self) -> list[Line]:
        return [each if isinstance(each, Line) else Line(plain(self._sentence(each))) for each in self._told]

    def _sentence(self, run: CardsMoved | list[CardsShown] | _Placed) -> str:
        if isinstance(run, _Placed):
            return self._placed_sentence(run)
        return self._shown_sentence(run) if isinstance(run, list) else self._cards_sentence(run)

    def _add(self, text: str, kind: str = "event") -> None:
        self._told.append(Line(plain(text), kind))

    def _tell(self, fact: Fact) -> None:
        match fact:
            case CardsMoved():
                self._cards(fact)
            case CardsShown():
                self._shown(fact)
            case events.PiecesMoved() if fact.source != fact.target:
                self._pieces(fact)
            case events.Shuffled(pile):
                self._add(f"{capital(self._place(pile))} is shuffled.")
            case events.SpacesChanged(spaces, present):
                names = [
                    self._components.notation(self._components.things["space"][space])
                    for space in members(spaces)
                ]
                what = f"Space {names[0]} is" if len(names) == 1 else f"Spaces {in_a_row(names)} are"
                self._add(f"{what} {'added' if present else 'removed'}.")
            case events.ValueSet():
                self._set(fact)
            case events.AttributeSet():
                self._attribute(fact)
            case events.Picked(verb, value):
                self._add(
                    f"Chance picks {self.game.name_of(self.game.automaton.verbs[verb].kinds[0], value)}."
                )
            case events.DieRolled():
                self._roll(fact)
            case events.Eliminated(seat_index):
                self._add(f"Seat {seat_at(seat_index)} is out.")
            case events.Said():
                self._say(fact)
            case events.Ended(index, winners):
                ending = self.game.rules.endings[self.game.automaton.endings[index]]
                result = capital(who_wins(seats_in(winners)))
                self._add(
                    " ".join(f"{result}, by the ending `{ending.name}`. {ending.text}".split()), "ending"
                )
            case events.Began(index) if self._notes and index not in self._begun:
                phase = self.game.rules.phases[self.game.automaton.phases[index]]
                if phase.text:
                    self._add(" ".join(f"{capital(self._title(phase.name))}: {phase.text}".split()), "note")
                self._begun |= {index}
            case events.Fired(index) if self._trace:
                site = self.game.automaton.sites[index]
                line = f": {site.place.excerpt.strip()}" if site.kind == "branch" else ""
                self._add(f"[{site.rule}, line {site.place.line}{line}]", "note")

    def _title(self, name: str) -> str:
        return self.looks[name].title

    def _member(self, name: str, key: Key) -> str:
        """One of a family, without its owner: the hearts run."""
        return " ".join(
            [*(self._title(str(part)) for part in key[_owner(key) != NOTHING :]), self._title(name)]
        )

    def _move(self, move: Moved, at_once: bool) -> None:
        if move.verb is None:
            self._add(f"Seat {seat_at(move.seat_index)}: a secret move", "move")
            return
        verb = self.game.automaton.verbs[move.verb]
        if move.arguments is None:
            self._add(f"Seat {seat_at(move.seat_index)}: {verb.name} (in secret)", "move")
            return
        choice = move.verb, *(0 if value is None else value for value in move.arguments)
        name, *choices = self.game.move_of(move.seat_index, choice).text.split(" ")
        said = ["?" if value is None else word for word, value in zip(choices, move.arguments, strict=False)]
        self._add(" ".join([f"Seat {seat_at(move.seat_index)}:", name, *said]), "move")
        if at_once:
            named = zip(verb.kinds, move.arguments, strict=True)
            self._bids[move.seat_index] = Counter(
                card for kind, card in named if kind == "card" and card is not None
            )

    def _just_the_bid(self, cards: CardsMoved | CardsShown) -> bool:
        """These can only be the cards that their holder has just named, and no copies of them."""
        alike = [
            fact
            for fact in self._facts
            if isinstance(fact, CardsMoved | CardsShown)
            and type(fact) is type(cards)
            and self._holder(fact.source) == self._holder(cards.source)
            and not set(fact.faces).isdisjoint(cards.faces)
        ]
        bid = self._bids.get(self._holder(cards.source), Counter())
        same_way = Counter(face for fact in alike if fact.source == cards.source for face in fact.faces)
        return bool(alike) and not cards.backs and alike[0].source == cards.source and same_way <= bid

    def _holder(self, pile: int) -> int:
        return _owner(self.game.secrets.zones.get(pile, ("", ()))[1])

    def _place(self, pile: int) -> str:
        if pile not in self.game.secrets.zones:
            laid = [track.name for track in self._components.tracks.values() if track.columns]
            return f"the {self._title(laid[pile - len(self.game.secrets.zones)])}"
        return f"{_whose(self._holder(pile))} {self._member(*self.game.secrets.zones[pile])}"

    def _card_names(self, faces: Sequence[int], *piles: int) -> list[str]:
        owner = max(map(self._holder, piles))
        in_order = any(
            pile in self.game.secrets.ordered or pile >= len(self.game.secrets.zones) for pile in piles
        )
        faces = faces if in_order else list(Counter(faces).elements())
        return with_copies(self.game.name_of("card", card, owner) for card in faces)

    def _cards(self, cards: CardsMoved) -> None:
        source, target, last = cards.source, cards.target, self._told[-1] if self._told else None
        own = self._holder(target) == self._holder(source) != NOTHING
        if own and self.game.secrets.pile_seen_by[target] != EVERYONE and self._just_the_bid(cards):
            return  # putting it face down is what choosing it means
        stays = source == target and target not in self.game.secrets.ordered
        if stays or not (cards.faces or cards.backs):
            return
        if isinstance(last, CardsMoved) and _way(last) == _way(cards):
            self._told[-1] = replace(last, faces=last.faces + cards.faces, backs=last.backs + cards.backs)
        else:
            self._told.append(cards)

    def _cards_sentence(self, cards: CardsMoved) -> str:
        names, unseen = self._card_names(cards.faces, cards.source, cards.target), len(cards.backs)
        zones, owner = self.game.secrets.zones, self._holder(cards.source)
        what = f"card{'s' * (len(cards.faces) > 1)} " * bool(names) + in_a_row(names + _hidden_cards(unseen))
        source = "" if cards.source == NOTHING else f" from {self._place(cards.source)}"
        target = "out of the game" if cards.target == NOTHING else f"to {self._place(cards.target)}"
        if owner != NOTHING and not unseen:
            what, source = f"{_whose(owner)} {what}", f" from {self._member(*zones[cards.source])}"
            target = (
                f"to {self._member(*zones[cards.target])}" if self._holder(cards.target) == owner else target
            )
        if cards.from_the_bottom:
            source = f" from the bottom of {self._place(cards.source)}"
        if cards.under or cards.source == cards.target:
            target = f"to the {'bottom' if cards.under else 'top'} of {self._place(cards.target)}"
            source *= cards.source != cards.target
        source *= cards.target != NOTHING or bool(unseen)
        return capital(f"{what} {'goes' if len(cards.faces) + unseen == 1 else 'go'}{source} {target}.")

    def _shown(self, shown: CardsShown) -> None:
        last = self._told[-1] if self._told else None
        if len(shown.places) == len(shown.faces):  # from the top down
            shown = replace(shown, faces=tuple(face for _, face in reversed(shown.places)))
        if not (shown.faces or shown.backs) or (shown.to == EVERYONE and self._just_the_bid(shown)):
            return
        if isinstance(last, list) and last[0].to == shown.to:
            last.append(shown)
        else:
            self._told.append([shown])

    def _shown_sentence(self, shown: list[CardsShown]) -> str:
        to = shown[0].to
        audience = "" if to == EVERYONE else f" to {seats_named(seats_in(to))}"
        parts = [
            in_a_row(self._card_names(each.faces, each.source) + _hidden_cards(len(each.backs)))
            + ("" if each.source == NOTHING else f" in {self._place(each.source)}")
            for each in shown
        ]
        return f"Shown{audience}: {'; '.join(parts)}."

    def _space(self, moved: events.PiecesMoved, owner: int) -> str:
        """With what is special about it: each attribute that is not 0, false or nothing there."""
        track = fields.field(
            fields.field(self.game.spec.root, "tracks"), self._components.spaces[moved.target].track
        )
        features = []
        for name in (key.text for key, _ in fields.entries(track, "with")):
            if (each := self._components.attributes.get(("space", name))) is None:
                continue
            changed = dict(moved.attributes)
            value = (
                self.game.value_of(each.kind, changed[name]) if name in changed else each.values[moved.target]
            )
            if value:
                values = [value] if isinstance(value, int | Thing) else value
                said = " ".join(words.spoken(self._components, one) for one in values)
                features.append(self._title(name) + f": {said}" * (each.kind != "flag"))
        return self.game.name_of("space", moved.target, owner) + (
            f" ({', '.join(features)})" if features else ""
        )

    def _piece(self, index: int, key_index: int, several: bool = False) -> tuple[str, int]:
        """What it is called, and its owner."""
        piece = list(self._components.pieces.values())[index]
        key = piece.keys[key_index]
        owner, called = _owner(key), self._member(piece.name, key)
        if several:
            title = self.looks[piece.name]
            many = piece.plural if piece.plural and not title.titled else plural(title.title)
            called = called.removesuffix(title.title) + many
        whose = "a " * (not several) if owner == NOTHING and piece.count > 1 else f"{_whose(owner)} "
        return capital(whose + called), owner

    def _placed_sentence(self, placed: _Placed) -> str:
        several = len(placed.spaces) > 1
        what, _ = self._piece(placed.piece, placed.key, several)
        return f"{what} {'are' if several else 'is'} put on {in_a_row(with_copies(placed.spaces))}."

    def _pieces(self, moved: events.PiecesMoved) -> None:
        what, owner = self._piece(moved.piece, moved.key)
        what += f" (x{moved.count})" * (moved.count > 1)
        origin = self.game.name_of("space", moved.source, owner)
        if moved.target == NOTHING:
            self._add(f"{what} is taken off {origin}.")
        elif moved.source == NOTHING:
            spaces, last = (self._space(moved, owner),) * moved.count, self._told[-1] if self._told else None
            if isinstance(last, _Placed) and (last.piece, last.key) == (moved.piece, moved.key):
                self._told[-1] = replace(last, spaces=last.spaces + spaces)
            else:
                self._told.append(_Placed(moved.piece, moved.key, spaces))
        else:
            self._add(f"{what} moves from {origin} to {self._space(moved, owner)}.")

    def _set(self, change: events.ValueSet) -> None:
        name, key = self.game.secrets.variables[change.slot]
        variable, title = self._components.variables[name], self._member(name, key)
        upkeep = name in self._pacers or (variable.kind == "flag" and not key)
        if upkeep or variable.implied or not self.looks.drawn(name):
            return
        is_token = variable.kind == "player" and not key and self.looks.hint(name, "symbol")
        if is_token and change.new != NOTHING:
            self._add(f"Seat {seat_at(change.new)} takes the {title}.")
            return
        what = capital(f"{_whose(_owner(key))} {title}" if variable.owned else title)
        by = f" ({change.new - change.old:+})" if variable.kind == "number" else ""
        self._add(f"{what}: now {self._spoken(variable.kind, change.new)}{by}.")

    def _attribute(self, change: events.AttributeSet) -> None:
        each = self.game.program.changing_attributes[change.first_slot]
        where, now = self.game.name_of(each.of, change.thing), self._spoken(each.kind, change.value)
        self._add(f"The {self._title(each.name)} of {where} becomes {now}.")

    def _spoken(self, kind: str, number: int) -> str:
        return words.spoken(self._components, self.game.value_of(kind, number))

    def _roll(self, rolled: events.DieRolled) -> None:
        die = list(self._components.dice.values())[rolled.die]
        face, title = self.game.name_of(die.kind, rolled.value), self._title(die.name)
        which = f" with the {title}" * (len(self._components.dice) > 1)
        self._add(
            f"Seat {self._roller} rolls {face}{which}." if self._roller else f"The {title} shows {face}."
        )

    def _say(self, said: events.Said) -> None:
        saying = self.game.program.sayings[said.saying].message
        values = [
            words.in_words(self._components, node.type.kind, value)
            for node, value in zip(saying.values, said.values, strict=True)
        ]
        text = " ".join("".join(a + b for a, b in zip(saying.words, [*values, ""], strict=False)).split())
        self._add(capital(text) + "." * text[-1:].isalnum())
