"""Puts the events of play into sentences, keeping back what the listener may not know."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ribbit.automaton.expr import NOTHING, members
from ribbit.automaton.machine import Slots
from ribbit.display.board.looks import Looks, capital
from ribbit.display.story.passage import Passage
from ribbit.engines.evaluator import Happening
from ribbit.errors import plain
from ribbit.game import secrets, words
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.phrases import in_a_row, seats_named
from ribbit.syntax.tree import Tree

_LINES_OF_A_LOOP = 12  # of automatic steps that never stop


@dataclass(frozen=True)
class Line:
    text: str
    kind: str = "event"  # or move, ending, note


@dataclass
class _Cards:
    """Cards that go the same way one after another, as in a deal, share a sentence."""

    source: int
    target: int
    names: list[str]
    unseen: int


def who_wins(seats: Sequence[int]) -> str:
    return f"{seats_named(seats)} win{'s' * (len(seats) == 1)}" if seats else "nobody wins"


def _hidden_cards(count: int) -> list[str]:
    return ["a hidden card" if count == 1 else f"{count} hidden cards"] * (count > 0)


class Narrator:
    """`viewer` is a seat from 0, a spectator, or None to be told every secret."""

    def __init__(self, game: Game, viewer: int | None, notes: bool, trace: bool) -> None:
        self.game, self.things, self.viewer, self.looks = game, game.things, viewer, Looks(game)
        self._told: list[Line | _Cards] = []
        self._roller: int | None = None
        self._begun: frozenset[int] = frozenset()
        self._bid = 0  # the cards that were just named in moves made at once
        self._hidden_piles = [] if viewer is None else secrets.hidden_piles(self.things, viewer)
        self._hidden_values = [] if viewer is None else secrets.hidden_values(self.things, viewer)
        # A counter that only paces a turn is on the board, and would clutter every move.
        self._pacers = {name for phase in game.rules.phases.values() for name in phase.while_.names()}
        self._tellers: dict[str, Callable[..., None]] = {
            "cards": self._cards,
            "reveal": self._reveal,
            "piece": self._piece,
            "set": self._set,
            "attribute": self._attribute,
            "roll": self._roll,
            "eliminate": self._eliminate,
            "say": self._say,
            "ending": self._ending,
            **({"phase": self._phase} if notes else {}),
            **({"mark": self._mark} if trace else {}),
        }

    def hear(self, passage: Passage, previous: Passage | None) -> None:
        self._roller, self._begun = (previous.turn, previous.phases) if previous else (None, frozenset())
        self._bid, events = 0, passage.events()
        for move in passage.moves:
            if move.seat:
                self._add(f"Seat {move.seat}: {self._move(move, passage, events)}", "move")
            elif self.viewer is None and move.text.startswith("pick "):
                self._add(f"Chance picks {move.text.removeprefix('pick ')}.")
        endless = passage.fault is not None and passage.fault.code == "endless"
        enough = len(self._told) + _LINES_OF_A_LOOP if endless else math.inf
        for what, values, slots in events:
            if len(self._told) >= enough:
                self._add("And so on.")
                break
            if what in self._tellers:
                self._tellers[what](slots, *values)

    def lines(self) -> list[Line]:
        return [each if isinstance(each, Line) else Line(self._cards_sentence(each)) for each in self._told]

    def _add(self, text: str, kind: str = "event") -> None:
        self._told.append(Line(plain(text), kind))

    def _hidden(self, slots: Slots) -> int:
        return 0 if self.viewer is None else secrets.hidden_cards(self.things, slots, self.viewer)

    def _move(self, move: Move, passage: Passage, events: list[Happening]) -> str:
        verb, (name, *choices) = self.game.automaton.verbs[move.choice[0]], move.text.split(" ")
        entitled = self.viewer is None or move.seat == self.viewer + 1
        if verb.secret and verb.kinds and not entitled:
            return f"{name} (in secret)"
        asked = self.game.rules.actions[verb.name].choices
        for index, card in enumerate(move.choice[1 : len(choices) + 1]):
            if verb.kinds[index] != "card" or card == NOTHING:
                continue
            # A card that is merely named, as in a guess, is heard by all.
            if (
                not entitled
                and self._never_seen(card, passage, events)
                and self._names_a_secret(asked[index].tree)
            ):
                choices[index] = "?"
            elif len(passage.moves) > 1:
                self._bid |= 1 << card
        return " ".join([name, *choices])

    def _never_seen(self, card: int, passage: Passage, events: list[Happening]) -> bool:
        assert passage.before
        unseen = self._hidden(passage.before.slots) & self._hidden(passage.after.slots)
        for what, values, slots in events:
            if what == "reveal" and self._among(values[1]):
                unseen &= ~values[0]
            if slots:
                unseen &= self._hidden(slots)
        return bool(unseen >> card & 1)

    def _names_a_secret(self, tree: Tree) -> bool:
        define, names, waiting = self.game.rules.define, set[str](), [tree]
        while waiting:
            new = {part.text for part in waiting.pop().walk()} - names
            names |= new
            waiting += [define[name].tree for name in new if name in define]
        seen_by = {name: each.seen_by for name, each in (self.things.zones | self.things.variables).items()}
        return any(seen_by.get(name, "all") != "all" for name in names)

    def _among(self, seats: int) -> bool:
        if self.viewer is None or seats == (1 << self.things.players) - 1:
            return True
        return self.viewer != secrets.SPECTATOR and bool(seats >> self.viewer & 1)

    def _by_pile(self, slots: Slots, cards: int) -> list[tuple[int, int]]:
        piles = self.things.piles
        found = [(pile, slots[piles.base + pile] & cards) for pile in range(piles.size)]
        loose = cards & ~sum(held for _, held in found)
        return [(pile, held) for pile, held in [*found, (NOTHING, loose)] if held]

    def _place(self, pile: int) -> str:
        zone, owner = self.things.pile_owner(pile)
        if zone is None:
            laid = (t.name for t in self.things.tracks.values() if t.laying and t.laying.pile == pile)
            return f"the {self.looks.title(next(laid))}"
        return f"{self._whose(owner)} {self.looks.title(zone.name)}"

    def _whose(self, owner: int) -> str:
        return "the" if owner == NOTHING else f"seat {owner + 1}'s"

    def _card_names(self, cards: int, *piles: int) -> list[str]:
        owner = max(self.things.pile_owner(pile)[1] for pile in piles)
        return [self.things.name("card", card, owner) for card in members(cards)]

    def _cards(self, slots: Slots, cards: int, target: int, face_up: int) -> None:
        unseen = self._hidden(slots) if target in self._hidden_piles and not face_up else 0
        zone, owner = self.things.pile_owner(target)
        for source, moved in self._by_pile(slots, cards):
            last = self._told[-1] if self._told else None
            if zone and zone.seen_by != "all" and owner == self.things.pile_owner(source)[1] != NOTHING:
                moved &= ~self._bid  # putting it face down is what choosing it means
            if source == target or not moved:
                continue
            if not (isinstance(last, _Cards) and (last.source, last.target) == (source, target)):
                self._told.append(last := _Cards(source, target, [], 0))
            last.names += self._card_names(moved & ~unseen, source, target)
            last.unseen += (moved & unseen).bit_count()

    def _cards_sentence(self, cards: _Cards) -> str:
        names, unseen = cards.names, cards.unseen
        (zone, owner), (to_zone, to_owner) = map(self.things.pile_owner, (cards.source, cards.target))
        what = f"card{'s' * (len(names) > 1)} " * bool(names) + in_a_row(names + _hidden_cards(unseen))
        source = "" if cards.source == NOTHING else f" from {self._place(cards.source)}"
        target = "out of the game" if cards.target == NOTHING else f"to {self._place(cards.target)}"
        if zone and owner != NOTHING and not unseen:
            what, source = f"{self._whose(owner)} {what}", f" from {self.looks.title(zone.name)}"
            target = f"to {self.looks.title(to_zone.name)}" if to_zone and to_owner == owner else target
        source *= cards.target != NOTHING or bool(unseen)
        return plain(capital(f"{what} {'goes' if len(names) + unseen == 1 else 'go'}{source} {target}."))

    def _reveal(self, slots: Slots, cards: int, seats: int) -> None:
        if not seats:
            return
        everyone = seats == (1 << self.things.players) - 1
        audience = "" if everyone else f" to {seats_named([seat + 1 for seat in members(seats)])}"
        unseen = 0 if self._among(seats) else self._hidden(slots)
        parts = []
        for pile, shown in self._by_pile(slots, cards & ~(self._bid * everyone)):
            names = self._card_names(shown & ~unseen, pile) + _hidden_cards((shown & unseen).bit_count())
            parts.append(in_a_row(names) + ("" if pile == NOTHING else f" in {self._place(pile)}"))
        if parts:
            self._add(f"Shown{audience}: {'; '.join(parts)}.")

    def _space(self, slots: Slots, space: int, owner: int) -> str:
        features = [
            self.looks.title(name)
            if each.kind == "flag"
            else f"{self.looks.title(name)}: {self.looks.value(each.kind, value, each.is_set)}"
            for name, each, value in self.looks.features(slots, space)
        ]
        return self.things.name("space", space, owner) + (f" ({', '.join(features)})" if features else "")

    def _piece(self, slots: Slots, index: int, owner: int, source: int, target: int, count: int) -> None:
        piece = list(self.things.pieces.values())[index]
        if count == 0 or source == target:
            return
        owner, title = owner if piece.each else NOTHING, self.looks.title(piece.name)
        whose = "a" if owner == NOTHING and piece.count > 1 else self._whose(owner)
        what = capital(f"{whose} {title}") + f" (x{count})" * (count > 1)
        origin = self.things.name("space", source, owner)
        if target == NOTHING:
            self._add(f"{what} is taken off {origin}.")
        elif source == NOTHING:
            self._add(f"{what} is put on {self._space(slots, target, owner)}.")
        else:
            self._add(f"{what} moves from {origin} to {self._space(slots, target, owner)}.")

    def _set(self, slots: Slots, base: int, owner: int, value: int) -> None:
        variable = next(each for each in self.things.variables.values() if each.cells.base == base)
        old, title = slots[base + owner], self.looks.title(variable.name)
        upkeep = variable.name in self._pacers or (variable.kind == "flag" and not variable.each)
        if base + owner in self._hidden_values or old == value or upkeep:
            return
        if variable.kind == "player" and not variable.each and value != NOTHING:
            self._add(f"Seat {value + 1} takes the {title}.")
            return
        what = capital(f"{self._whose(owner)} {title}" if variable.each else title)
        change = f" ({value - old:+})" if variable.kind == "number" else ""
        self._add(f"{what}: now {words.say(self.things, variable.kind, value)}{change}.")

    def _attribute(self, slots: Slots, base: int, space: int, value: int) -> None:
        for (_, name), each in self.things.attributes.items():
            if each.cells and each.cells.base == base and slots[base + space] != value:
                where, now = self.things.name("space", space), words.say(self.things, each.kind, value)
                self._add(f"The {self.looks.title(name)} of {where} becomes {now}.")

    def _roll(self, slots: Slots, index: int, value: int) -> None:
        die = list(self.things.dice.values())[index]
        face, title = self.things.name(die.kind, value), self.looks.title(die.name)
        which = f" with the {title}" * (len(self.things.dice) > 1)
        self._add(
            f"Seat {self._roller} rolls {face}{which}." if self._roller else f"The {title} shows {face}."
        )

    def _eliminate(self, slots: Slots, seats: int) -> None:
        for seat in members(seats):
            self._add(f"Seat {seat + 1} is out.")

    def _say(self, slots: Slots, index: int, *values: int) -> None:
        saying = self.game.program.unit.sayings[index]
        said = [words.say(self.things, kind, value) for kind, value in zip(saying.types, values, strict=True)]
        text = " ".join("".join(a + b for a, b in zip(saying.words, [*said, ""], strict=False)).split())
        self._add(capital(text) + "." * text[-1:].isalnum())

    def _ending(self, slots: Slots, index: int, winners: int) -> None:
        ending = self.game.rules.endings[self.game.automaton.endings[index]]
        result = capital(who_wins([seat + 1 for seat in members(winners)]))
        self._add(" ".join(f"{result}, by the ending `{ending.name}`. {ending.text}".split()), "ending")

    def _phase(self, slots: Slots, index: int) -> None:
        phase = self.game.rules.phases[self.game.automaton.phases[index]]
        if phase.text and index not in self._begun and not self._names_a_secret(phase.when):
            self._add(" ".join(f"{capital(self.looks.title(phase.name))}: {phase.text}".split()), "note")
        self._begun |= {index}

    def _mark(self, slots: Slots, index: int) -> None:
        site = self.game.automaton.sites[index]
        line = f": {site.place.excerpt.strip()}" if site.kind == "branch" else ""
        self._add(f"[{site.rule}, line {site.place.line}{line}]", "note")
