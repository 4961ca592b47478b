"""What a proof may take for granted of every state, and what the slots are called in the game's words.

A guarantee that is wrong makes proofs false, so leave out any that is in doubt. The tests hold each of them
against every state of generated games.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import Expr
from ribbit.automaton.machine import WINNERS, Automaton
from ribbit.compiler.components.attributes import Attributes
from ribbit.compiler.components.cards import Cards
from ribbit.compiler.components.dice import Dice
from ribbit.compiler.components.pieces import PieceKinds
from ribbit.compiler.components.players import Players
from ribbit.compiler.components.tracks import Tracks
from ribbit.compiler.components.variables import Variables
from ribbit.compiler.program import Program
from ribbit.compiler.storage import Storage, set_of
from ribbit.typed.components import Family, Key, Thing

_MOST_PAIRS = 2_000  # of piles, or of pieces


def described(program: Program) -> Automaton:
    """The program's automaton, with its guarantees and the names of its slots."""
    storage, slots = program.storage, list(program.automaton.slots)
    for index, name, owner in _names(storage):
        slots[index] = replace(slots[index], name=name, owner=owner.order if owner else -1)
    guarantees = (*_of_cards(storage), *_of_laid_tracks(storage), *_of_pieces(storage))
    return replace(
        program.automaton, slots=slots, guarantees=[each for each in guarantees if not each.is_const]
    )


def _member(family: Family, key: Key) -> str:
    owner = family.owner(key)
    rest = ", ".join(map(str, key[1:] if owner else key))
    return (f"player({owner})." if owner else "") + family.name + (f"({rest})" if rest else "")


def _names(storage: Storage) -> Iterator[tuple[int, str, Thing | None]]:
    things, cards = storage.components.things, storage[Cards]
    yield WINNERS, "winners", None
    if still_in := storage[Players].cells:
        yield still_in.base, "players", None
    for index, (zone, key) in enumerate(cards.zones, cards.piles.base):
        yield index, _member(zone, key), zone.owner(key)
    for track, laying in storage[Tracks].laid.items():
        yield cards.piles.base + cards.first[track], f"{track.name}.cards", None
        yield laying.spaces.base, track.name, None
    for variable, cells in storage[Variables].cells.items():
        for index, key in zip(cells.slots, variable.keys, strict=True):
            yield index, _member(variable, key), variable.owner(key)
    for attribute, cells in storage[Attributes].cells.items():
        for index, thing in zip(cells.slots, things[attribute.of], strict=True):
            seat = thing if thing.kind == "player" else None
            yield index, f"{f'player({thing})' if seat else thing}.{attribute.name}", seat
    yield from ((index, die.name, None) for die, index in storage[Dice].slots.items())
    for piece, stored in storage[PieceKinds].kinds.items():
        for at, key in enumerate(piece.keys):
            name, owner = _member(piece, key), piece.owner(key)
            yield stored.where.base + at, f"{name}.space" if piece.count == 1 else f"spaces of {name}", owner
            if stored.laps:
                yield stored.laps.base + at, f"{name}.laps", owner
            for place, space in enumerate(stored.roomy, at * len(stored.roomy)) if stored.stacks else ():
                assert stored.stacks
                yield stored.stacks.base + place, f"count({name} on {things['space'][space]})", owner


def _apart(sets: list[Expr]) -> Iterator[Expr]:
    for a, b in itertools.islice(itertools.combinations(sets, 2), _MOST_PAIRS):
        yield build.is_empty(build.inter(a, b))


def _of_cards(storage: Storage) -> Iterator[Expr]:
    """No card is in two piles."""
    cards = storage[Cards]
    return _apart([cards.pile(index) for index in range(cards.piles.size)])


def _of_laid_tracks(storage: Storage) -> Iterator[Expr]:
    """The laid cards fill the columns from the left, and make the spaces that there are."""
    for track, laying in storage[Tracks].laid.items():
        pile, spaces = storage[Cards].pile(storage[Cards].first[track]), laying.spaces.load()
        columns = [laying.cards.load(build.number(column)) for column in range(track.columns)]
        yield build.is_empty(build.minus(build.fixed_set(set_of(track.ends)), spaces))
        yield build.is_empty(build.minus(spaces, build.fixed_set(set_of(track.spaces))))
        yield build.equal(pile, build.combine(build.union, map(build.single, columns), build.EMPTY))
        for column, (card, made) in enumerate(zip(columns, laying.made, strict=True)):
            bare, anywhere = (
                build.is_nothing(card),
                build.combine(build.union, map(build.fixed_set, made), build.EMPTY),
            )
            yield build.equal(bare, build.at_most(build.count(pile), build.number(column)))
            yield build.or_(bare, build.has(pile, card))
            yield build.equal(
                build.inter(spaces, anywhere), build.look_up([0, *made], build.add(card, build.ONE), True)
            )
            yield from (build.or_(bare, build.not_(build.equal(card, other))) for other in columns[:column])


def _of_pieces(storage: Storage) -> Iterator[Expr]:
    """They stand on their track, are no more than were declared, and do not share a space for one."""
    kinds, laid = storage[PieceKinds].kinds, storage[Tracks].laid
    for track in dict.fromkeys(piece.track for piece in kinds):
        spaces = laid[track].spaces.load() if track in laid else build.fixed_set(set_of(track.spaces))
        each = [
            (piece, stored, build.number(key))
            for piece, stored in kinds.items()
            for key in range(len(piece.keys))
            if piece.track is track
        ]
        if track.holds == 1:
            ends = build.fixed_set(set_of(track.ends))
            yield from _apart([build.minus(stored.stands_on(key), ends) for _, stored, key in each])
        for piece, stored, key in each:
            there = stored.stands_on(key)
            yield build.is_empty(build.minus(there, spaces))
            if piece.count > 1:
                counts = [build.count(build.minus(there, build.fixed_set(set_of(stored.roomy))))]
                for space in map(build.number, stored.roomy):
                    counts.append(stored.count_at(key, space))
                    yield build.equal(build.has(there, space), build.less(build.ZERO, counts[-1]))
                yield build.at_most(build.combine(build.add, counts, build.ZERO), build.number(piece.count))
