"""Tracks, and the pieces that stand on them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from ribbit.reference.faults import Fault, fault
from ribbit.typed.components import Components, Key, Piece, Position, Thing, Track
from ribbit.typed.expressions import Extent


@dataclass(frozen=True)
class Lane:
    """One player's way along a track or, without a player, the whole track."""

    track: Track
    player: Thing | None


class Standing(NamedTuple):
    """One piece on its track."""

    key: Key
    space: Thing


@dataclass(frozen=True)
class Pieces:
    piece: Piece
    keys: tuple[Key, ...]
    picked: tuple[Standing, ...] | None = None  # if they were picked out by where they stood
    pinned: bool = False  # and a name has held on to them since


@dataclass(frozen=True)
class BoardReader:
    components: Components
    position: Position

    # ---- Spaces

    def way(self, track: Track, player: Thing | None) -> tuple[Thing, ...]:
        """The spaces that a player's pieces go along, in order, with any that have been removed."""
        if track.columns:
            laid = enumerate(self.position.laid.get(track.name, ()), 1)
            made = (space for column, card in laid for space in track.made.get((column, card), ()))
            return (*track.ends[:1], *made, *track.ends[1:])
        return track.lanes[player.order if player and len(track.lanes) > 1 else 0]

    def spaces(self, lane: Lane) -> tuple[Thing, ...]:
        whole = lane.player is None and not lane.track.columns
        spaces = lane.track.spaces if whole else self.way(lane.track, lane.player)
        return tuple(space for space in spaces if space not in self.position.removed.get(lane.track.name, ()))

    def card_under(self, space: Thing) -> Thing | None:
        track = self.components.tracks[self.components.spaces[space.order].track]
        laid = enumerate(self.position.laid.get(track.name, ()), 1)
        return next((card for column, card in laid if space in track.made.get((column, card), ())), None)

    def beside(self, space: Thing, steps: int, me: Thing | None) -> Thing | None:
        about = self.components.spaces[space.order]
        lane = Lane(self.components.tracks[about.track], about.owner or me)
        way = self.way(lane.track, lane.player)
        reached = self._going(lane, way.index(space), steps, self.spaces(lane)) if space in way else None
        return None if reached is None else way[reached % len(way)]

    def _going(self, lane: Lane, distance: int, steps: int, counted: Collection[Thing]) -> int | None:
        """The distance after so many steps onto the spaces that count. None if those run out."""
        if not steps:
            return distance
        way, ring, onward = self.way(lane.track, lane.player), lane.track.ring, 1 if steps > 0 else -1
        ahead = (distance + onward * far for far in range(1, len(way) + 1))
        stops = [stop for stop in ahead if (ring or 0 <= stop < len(way)) and way[stop % len(way)] in counted]
        if not stops or (abs(steps) > len(stops) and not ring):
            return None
        rounds, rest = divmod(abs(steps) - 1, len(stops))
        return stops[rest] + onward * rounds * len(way)

    def crowd(self) -> Counter[Thing]:
        return Counter(space for spaces in self.position.pieces.values() for space in spaces)

    def free(self) -> list[Thing]:
        crowd = self.crowd()
        return [
            space
            for track in self.components.tracks.values()
            for space in self.spaces(Lane(track, None))
            if track.holds is None or space in track.ends or crowd[space] < track.holds
        ]

    # ---- Where pieces are

    def standing(self, pieces: Pieces, at: Extent) -> tuple[Standing, ...]:
        """Those of some pieces that are on the track now."""
        name = pieces.piece.name
        now = [
            Standing(key, space) for key in pieces.keys for space in self.position.pieces.get((name, key), ())
        ]
        if pieces.picked is None:
            return tuple(now)
        if pieces.piece.count == 1:  # a lone piece is known wherever it goes
            return tuple(one for one in now if any(one.key == was.key for was in pieces.picked))
        if Counter(pieces.picked) - Counter(now):
            raise fault(
                "empty", at, "names pieces that have moved since, and that cannot be told from their like"
            )
        return pieces.picked

    def named(self, pieces: Pieces, at: Extent) -> tuple[Standing, ...]:
        """For counting, and for their owners: a name remembers how many it was given to, and whose."""
        return pieces.picked if pieces.pinned and pieces.picked is not None else self.standing(pieces, at)

    def space(self, pieces: Pieces, at: Extent) -> Thing | None:
        spaces = sorted({one.space for one in self.standing(pieces, at)})
        if len(spaces) > 1:
            raise fault("not-unique", at, f"must stand on one space, not on {spaces}")
        return spaces[0] if spaces else None

    def together(self, pieces: Pieces, at: Extent) -> tuple[Standing, ...]:
        """Pieces that must be on the track, and all on one space."""
        if self.space(pieces, at) is None:
            raise fault("nothing", at, "is not on the track")
        return self.standing(pieces, at)

    def distance(self, pieces: Pieces, at: Extent) -> int:
        distances = {self._distance(pieces.piece, one) for one in self.together(pieces, at)}
        if len(distances) > 1:
            raise fault("not-unique", at, "names pieces that are on different laps")
        return distances.pop()

    def _distance(self, piece: Piece, one: Standing) -> int:
        way = self.way(piece.track, piece.owner(one.key))
        return self._lap(piece, one.key) * len(way) + way.index(one.space)

    def _lap(self, piece: Piece, key: Key) -> int:
        """The lap that a piece is on, or would come on at."""
        if piece.counts_laps and self.position.pieces.get((piece.name, key)):
            return self.position.laps.get((piece.name, key), 0)
        return self.position.entry_laps.get(piece.track.name, 0)

    # ---- Moving them

    def lift(self, piece: Piece, one: Standing) -> None:
        spaces = list(self.position.pieces[piece.name, one.key])
        spaces.remove(one.space)
        self.position.pieces[piece.name, one.key] = tuple(spaces)
        if piece.counts_laps:
            self.position.laps[piece.name, one.key] = 0

    def move(self, piece: Piece, moving: tuple[Standing, ...], to: Thing | None, at: Extent) -> None:
        """All are lifted before any is put down. Each stays on its lap."""
        laps = [self._lap(piece, one.key) for one in moving]
        for one in moving:
            self.lift(piece, one)
        for one, lap in zip(moving, laps, strict=True):
            if to:
                self._put(piece, one.key, to, lap, at)

    def place(self, piece: Piece, key: Key, space: Thing, at: Extent) -> None:
        self._take_in_hand(piece, key, at)
        self._put(piece, key, space, self._lap(piece, key), at)

    def place_beside(self, piece: Piece, key: Key, distance: int, steps: int, at: Extent) -> None:
        self._take_in_hand(piece, key, at)
        self._put_further(piece, key, distance, steps, False, at)

    def advance(self, piece: Piece, one: Standing, steps: int, only_free: bool, at: Extent) -> None:
        distance = self._distance(piece, one)
        self.lift(piece, one)
        self._put_further(piece, one.key, distance, steps, only_free, at)

    def swap(self, piece: Piece, one: Standing, other_piece: Piece, other: Standing, at: Extent) -> None:
        if (piece, one) != (other_piece, other):
            lap, other_lap = self._lap(piece, one.key), self._lap(other_piece, other.key)
            self.lift(piece, one)
            self.lift(other_piece, other)
            self._put(piece, one.key, other.space, other_lap, at)
            self._put(other_piece, other.key, one.space, lap, at)

    def _take_in_hand(self, piece: Piece, key: Key, at: Extent) -> None:
        spaces = self.position.pieces.get((piece.name, key), ())
        if piece.count == 1 and spaces:
            self.lift(piece, Standing(key, spaces[0]))
        elif len(spaces) == piece.count:
            raise Fault("empty", at.start, f"Every such {piece.name} is already on the track.")

    def _put_further(
        self, piece: Piece, key: Key, distance: int, steps: int, only_free: bool, at: Extent
    ) -> None:
        lane = Lane(piece.track, piece.owner(key))
        reached = self._going(lane, distance, steps, set(self.free() if only_free else self.spaces(lane)))
        if reached is None:
            raise Fault(
                "range", at.start, f"This takes the {piece.name} off the end of `{piece.track.name}`."
            )
        way = self.way(lane.track, lane.player)
        self._put(piece, key, way[reached % len(way)], reached // len(way), at)

    def _put(self, piece: Piece, key: Key, space: Thing, lap: int, at: Extent) -> None:
        track, whose = piece.track, (piece.name, key)
        if space not in self.spaces(Lane(track, piece.owner(key))):
            raise Fault(
                "range", at.start, f"This {piece.name} cannot stand on {self.components.notation(space)}."
            )
        if space not in self.free():
            raise Fault("full", at.start, f"Space {space} has no room for this {piece.name}.")
        if piece.counts_laps:
            if track.laps is not None and not -track.laps - 1 <= lap <= track.laps:
                counted = f"`{track.name}` counts only {track.laps}"
                raise Fault("range", at.start, f"This {piece.name} would be on lap {lap}, but {counted}.")
            self.position.laps[whose] = lap
        self.position.pieces[whose] = tuple(sorted((*self.position.pieces.get(whose, ()), space)))

    def rest(self) -> None:
        """Play pauses. On a ring without `laps`, pieces will now come on at the lap of the hindmost."""
        for track in (*self.components.tracks.values(), *self.components.routes.values()):
            laps = [
                self._lap(piece, key)
                for piece in self.components.pieces.values()
                if piece.track is track and piece.counts_laps and track.laps is None
                for key in piece.keys
                if self.position.pieces.get((piece.name, key))
            ]
            if laps:
                self.position.entry_laps[track.name] = min(laps)
