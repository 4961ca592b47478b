"""What a seat knows. `observe` is the one account of it: a view, a story and a guess all come from here.

A seat sees the cards in some piles. Of the others it either *knows* where a card is, having seen or followed
it there, or knows only its *pool*: a set of cards that could each be in the place of any other.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ribbit.automaton.expr import NOTHING, mask_of, members
from ribbit.automaton.machine import POINT, Choice, Slots
from ribbit.automaton.statements import Selection
from ribbit.game.compiled import CompiledRules
from ribbit.game.events import (
    Asked,
    CardsMoved,
    CardsShown,
    Fact,
    Handling,
    Moved,
    Shuffled,
    Transition,
    asked_in,
)
from ribbit.game.secret_flow import CHOSEN, Secrecy
from ribbit.game.secrets import SPECTATOR, Secrets, among


class Picture(NamedTuple):
    """A state as a viewer has it. It is the same for all the states that the viewer's events fit."""

    slots: Slots  # with the unknown cards dealt again in order, and all else that is hidden as it began
    asked: Asked
    known: int  # the cards in hidden piles that are in their true places
    public: int  # those of them that all know
    pools: tuple[int, ...]  # the other cards in hidden piles
    blanks: tuple[int, ...]  # the slots of hidden counters, markers and temporaries
    sure_of_point: bool
    placed: int


class Glimpse:
    """One step as a viewer saw it, and so all those before it."""

    __slots__ = ("asked", "before", "facts", "origin")

    def __init__(
        self,
        before: Glimpse | None,
        facts: tuple[Fact, ...],
        asked: Asked | None,
        origin: Picture | None = None,
    ) -> None:
        self.before, self.facts, self.asked = before, facts, asked
        self.origin = origin  # in the first, if play was not seen from its start

    def so_far(self) -> list[Glimpse]:
        found = [self]
        while before := found[-1].before:
            found.append(before)
        return found[::-1]

    def __reduce__(self) -> tuple[object, ...]:
        """As a list: pickling the chain itself would recurse once for each step."""
        return _chained, ([(each.facts, each.asked, each.origin) for each in self.so_far()],)


def _chained(parts: list[tuple[tuple[Fact, ...], Asked | None, Picture | None]]) -> Glimpse | None:
    glimpse = None
    for each in parts:
        glimpse = Glimpse(glimpse, *each)
    return glimpse


@dataclass(slots=True)
class Memory:
    """`known` and `pools` are sets of the very cards, so only a Picture of them may be handed to a seat."""

    viewer: int
    known: int = 0
    pools: tuple[int, ...] = ()
    placed: int = 0  # the known cards of which it also knows how deep they lie in an ordered pile
    glimpse: Glimpse | None = None
    complete: bool = True  # the events so far tell no more of where cards are than `known` and `pools` do
    unsettled: int = 0  # steps since play last rested with no secret but those in zones, counters and markers
    missed: bool = False  # in those steps, a player chose something that the viewer did not hear

    def with_glimpse(self, glimpse: Glimpse | None) -> Memory:
        cards = self.known, self.pools, self.placed
        return Memory(self.viewer, *cards, glimpse, self.complete, self.unsettled, self.missed)


def observe(memory: Memory, transition: Transition) -> tuple[Memory, list[Fact]]:
    """What a viewer knows after a step, and what it is told of that step."""
    secrets, viewer, told = transition.game.secrets, memory.viewer, []
    memory = memory.with_glimpse(Glimpse(memory.glimpse, transition.seen_by(viewer), transition.asked))
    for event in transition.events:
        fact = event.for_viewer(viewer)
        if event.handling and isinstance(fact, CardsMoved | CardsShown):
            fact = _follow(secrets, memory, fact, event.handling)
        elif event.handling and isinstance(fact, Shuffled):
            _forget(secrets, memory, event.handling.cards * _hidden(secrets, viewer, fact.pile))
        elif isinstance(fact, Moved) and fact != event.fact:
            memory.missed, memory.complete = True, False
        told += [fact] if fact else []
    if secrets.any and transition.after:
        here = _secrecy(secrets, transition.after)
        memory.unsettled = memory.unsettled + 1 if here.uncertain or here.chosen or here.unseen else 0
        memory.missed &= memory.unsettled > 0
    return memory, told


def _secrecy(secrets: Secrets, slots: Slots) -> Secrecy:
    points = secrets.flow.points
    return points[slots[POINT]] if slots[POINT] < len(points) else Secrecy()


def _hidden(secrets: Secrets, viewer: int, pile: int) -> bool:
    return pile != NOTHING and not among(viewer, secrets.pile_seen_by[pile])


def _follow(secrets: Secrets, memory: Memory, fact: CardsMoved | CardsShown, handling: Handling) -> Fact:
    """Keeps track of cards, and gives the fact with the faces of those that the viewer could follow."""
    cards, selection = handling.cards, handling.selection
    from_hidden = _hidden(secrets, memory.viewer, fact.source)
    if isinstance(fact, CardsShown):
        if fact.faces and from_hidden:
            _learn(secrets, memory, cards, handling.pile & ~memory.placed)
            memory.placed |= cards & handling.settled
        return fact
    by_place = selection in (Selection.TOP, Selection.BOTTOM)
    unique = all(secrets.copies[card] == 1 << card for card in members(cards))
    if not (by_place or (fact.faces and unique and not cards & ~memory.placed)):
        memory.placed &= ~handling.pile  # it cannot tell where the gap was
    # Cards that go as a whole are not mixed up with those that have just joined them, as in a swap.
    bag = (cards if selection is Selection.WHOLE else handling.pile) & ~memory.placed
    if fact.faces or (selection is Selection.NAMED and _all_known(secrets, memory, cards, bag)):
        if from_hidden:
            _learn(secrets, memory, cards, bag)
        memory.known |= cards
        fact = fact if fact.faces else replace(fact, faces=secrets.faces_of(cards), backs=())
        in_order = cards if by_place or selection is Selection.WHOLE or cards.bit_count() == 1 else 0
    else:
        memory.complete &= selection in (
            Selection.WHOLE,
            Selection.DRAWN,
        )  # or the rule says something of them
        for alike in secrets.by_back.values() if selection is not Selection.WHOLE else ():
            if cards & bag & alike and bag & alike & ~cards:
                _mix(memory, bag & alike)
        if followed := cards & memory.known:
            fact = replace(fact, faces=secrets.faces_of(followed), backs=secrets.backs_of(cards & ~followed))
        in_order = followed if cards.bit_count() == 1 else cards & memory.placed * by_place
    memory.placed &= ~cards
    if not _hidden(secrets, memory.viewer, fact.target):
        memory.known &= ~cards
    elif fact.target in secrets.ordered:
        memory.placed |= in_order * handling.alone
    elif not handling.face_up and (fact.target in secrets.decks or fact.source == fact.target):
        _forget(secrets, memory, cards)
    return fact


def _forget(secrets: Secrets, memory: Memory, cards: int) -> None:
    """The cards that were known become pools of their own."""
    known = memory.known & cards
    memory.known, memory.placed = memory.known ^ known, memory.placed & ~cards
    memory.pools += tuple(known & alike for alike in secrets.by_back.values() if known & alike)


def _all_known(secrets: Secrets, memory: Memory, cards: int, pile: int) -> bool:
    copies = {secrets.copies[card] for card in members(cards)}
    return all((alike & pile & memory.known).bit_count() >= (alike & cards).bit_count() for alike in copies)


def _learn(secrets: Secrets, memory: Memory, cards: int, pile: int) -> None:
    """The viewer sees these cards of a hidden pile. For all it can tell, they are the copies that it knew."""
    for card in members(cards & ~memory.known):
        alike, this = secrets.copies[card], 1 << card
        stand_in = members(alike & pile & memory.known & ~cards)[:1]
        if not stand_in and alike != this:
            _merge(memory, [pool for pool in memory.pools if pool & alike and pool & pile], pile)
        other = mask_of(stand_in)
        pools = (pool ^ this | other if pool & this else pool for pool in memory.pools)
        memory.pools = tuple(filter(None, pools))
        memory.known = memory.known ^ other | this


def _mix(memory: Memory, cards: int) -> None:
    """Some of these cards have moved, and the viewer cannot tell which."""
    if known := memory.known & cards:
        memory.known ^= known
        memory.pools += (known,)
    _merge(memory, [pool for pool in memory.pools if pool & cards], cards)


def _merge(memory: Memory, pools: list[int], place: int) -> None:
    if len(pools) > 1:
        memory.complete &= not sum(pools) & ~place
        memory.pools = (*(pool for pool in memory.pools if pool not in pools), sum(pools))


def picture(game: CompiledRules, slots: Slots, memory: Memory, public: int = 0) -> Picture:
    """`public` is what the spectator knows."""
    secrets, automaton, viewer = game.secrets, game.automaton, memory.viewer
    here, asked, seen = _secrecy(secrets, slots), asked_in(game, slots), list(slots)
    pools = [(pool, secrets.by_pile(slots, pool)) for pool in memory.pools]
    pools.sort(key=lambda each: (secrets.faces_of(each[0]), [(at, n.bit_count()) for at, n in each[1]]))
    unknown = sum(memory.pools)
    spare = (1 << len(secrets.faces)) - 1

    def renumbered(cards: int) -> int:
        """The next copies of the same cards, so that which copies they were is lost."""
        nonlocal spare
        if not (secrets.has_copies and secrets.hides_cards):
            return cards
        before = spare
        for card in members(cards):
            alike = secrets.copies[card] & spare
            spare ^= alike & -alike
        return before ^ spare

    # Cards whose order shows take their copies in that order.
    in_sight = sum(
        slots[at] for pile, at in enumerate(secrets.piles) if among(viewer, secrets.pile_seen_by[pile])
    )
    in_rows = (slots[at] for at in (*secrets.laid, *secrets.places) if slots[at] != NOTHING)
    laid = {card: renumbered(1 << card) for card in in_rows if (in_sight | memory.placed) >> card & 1}
    known, all_know, loose = 0, 0, ~unknown & ~mask_of(list(laid))
    for pile, at in enumerate(secrets.piles):
        seen[at] = renumbered(slots[at] & loose)
        seen[at] |= sum(laid.get(card, 0) for card in members(slots[at] & ~loose & ~unknown))
        known |= 0 if among(viewer, secrets.pile_seen_by[pile]) else seen[at]
        for card in members(slots[at] & public):
            alike = secrets.copies[card] & seen[at] & ~all_know
            all_know |= alike & -alike
    dealt = []
    for pool, places in pools:
        dealt.append(renumbered(pool))
        cards = members(dealt[-1])
        for pile, there in places:
            seen[secrets.piles[pile]] |= mask_of([cards.pop() for _ in range(there.bit_count())])

    worked_out = here.public + (() if memory.missed else here.chosen)
    blanks = (*secrets.hidden_values(viewer), *here.unseen, *(here.chosen if memory.missed else ()))
    for at in secrets.temporaries.difference(worked_out).union(blanks):
        seen[at] = automaton.initial[at]
    for at in (*secrets.laid, *secrets.places):
        seen[at] = laid.get(slots[at], 0).bit_length() - 1
    for at in (*secrets.variables, *worked_out) if secrets.has_copies and secrets.hides_cards else ():
        if automaton.slots[at].kind == "card":
            is_set = automaton.slots[at].is_set
            seen[at] = _first_copies(secrets, seen[at]) if is_set else secrets.face("card", seen[at])
    sure = not here.uncertain or (here.uncertain == CHOSEN and not memory.missed)
    seen[POINT] = slots[POINT] if sure else asked.like
    placed = sum(laid[card] for card in members(memory.placed))
    return Picture(tuple(seen), asked, known, all_know, tuple(dealt), blanks, sure, placed)


def _first_copies(secrets: Secrets, cards: int) -> int:
    found = 0
    for card in members(cards):
        alike = secrets.copies[card] & ~found
        found |= alike & -alike
    return found


@dataclass(slots=True, eq=False)
class Trail:
    """How a state was reached. It keeps what each viewer made of that, once someone has asked."""

    before: Trail | None
    step: Sequence[Choice]
    slots: Slots
    public: int | None = None  # with nothing `before`: what all know, or None if this is how the game opens
    memories: dict[int, Memory] = field(default_factory=dict)
    _transition: Transition | None = None

    def so_far(self) -> Iterator[Trail]:
        """Backwards."""
        trail: Trail | None = self
        while trail:
            yield trail
            trail = trail.before

    def __reduce__(self) -> tuple[object, ...]:
        return _linked, ([(each.step, each.slots, each.public) for each in self.so_far()][::-1],)

    def __deepcopy__(self, memo: object) -> Trail:
        return self

    def recall(self, game: CompiledRules, viewer: int) -> Memory:
        fresh: list[Trail] = []
        for trail in self.so_far():
            if viewer in trail.memories:
                break
            fresh.append(trail)
        for trail in reversed(fresh):
            trail.memories[viewer] = trail._observed(game, viewer)
        return self.memories[viewer]

    def _observed(self, game: CompiledRules, viewer: int) -> Memory:
        before = self.before
        if before is None and self.public is not None:
            return on_arrival(game, self.slots, viewer, self.public)
        transition = self._transition or Transition(game, before.slots if before else None, self.step)
        self._transition = transition if len(self.memories) < game.players else None
        return observe(before.memories[viewer] if before else at_the_start(game, viewer), transition)[0]


def _linked(parts: list[tuple[Sequence[Choice], Slots, int | None]]) -> Trail | None:
    trail = None
    for each in parts:
        trail = Trail(trail, *each)
    return trail


def at_the_start(game: CompiledRules, viewer: int) -> Memory:
    """The rules say what each pile begins with."""
    secrets = game.secrets
    piles = [game.automaton.initial[secrets.piles[pile]] for pile in secrets.hidden_piles(viewer)]
    pools = (pile & alike for pile in piles for alike in secrets.by_back.values())
    return Memory(viewer, 0, tuple(filter(None, pools)))


def on_arrival(game: CompiledRules, slots: Slots, viewer: int, public: int = 0) -> Memory:
    """Of a viewer who has seen nothing of how play got here."""
    secrets = game.secrets
    if not secrets.any:
        return Memory(viewer)
    hidden = sum(slots[secrets.piles[pile]] for pile in secrets.hidden_piles(viewer))
    pools = (hidden & alike & ~public for alike in secrets.by_back.values())
    here = _secrecy(secrets, slots)
    missed = bool(here.uncertain or here.chosen)
    memory = Memory(viewer, hidden & public, tuple(filter(None, pools)), missed=missed)
    origin = picture(game, slots, memory, public)
    memory.glimpse = Glimpse(None, (), origin.asked, origin)
    return memory


def recall(game: CompiledRules, slots: Slots, trail: Trail | None, viewer: int = SPECTATOR) -> Memory:
    return trail.recall(game, viewer) if trail else on_arrival(game, slots, viewer)


def knows_more(game: CompiledRules, slots: Slots, trail: Trail | None, seat_index: int) -> bool:
    """Than the spectator."""
    secrets = game.secrets
    if not secrets.any:
        return False
    own_piles = (at for pile, at in enumerate(secrets.piles) if secrets.pile_seen_by[pile] == 1 << seat_index)
    if 1 << seat_index in secrets.value_seen_by.values() or any(slots[at] for at in own_piles):
        return True
    own, public = (recall(game, slots, trail, viewer).glimpse for viewer in (seat_index, SPECTATOR))
    while own and public and own.facts == public.facts:
        own, public = own.before, public.before
    return own is not None
