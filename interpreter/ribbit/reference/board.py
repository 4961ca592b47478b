"""Tracks, and the pieces that stand on them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from ribbit import limits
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
class Board:
    components: Components
    position: Position

    # ---- Spaces

    def way(self, track: Track, player: Thing | None) -> tuple[Thing, ...]:
        """The spaces that a player's pieces go along, in order."""
        if track.columns:
            laid = enumerate(self.position.laid.get(track.name, ()), 1)
            made = (space for column, card in laid for space in track.made.get((column, card), ()))
            return (*track.ends[:1], *made, *track.ends[1:])
        return track.lanes[player.order if player and len(track.lanes) > 1 else 0]

    def spaces(self, lane: Lane) -> tuple[Thing, ...]:
        whole = lane.player is None and not lane.track.columns
        return lane.track.spaces if whole else self.way(lane.track, lane.player)

    def card_under(self, space: Thing) -> Thing | None:
        track = self.components.tracks[self.components.spaces[space.order].track]
        laid = enumerate(self.position.laid.get(track.name, ()), 1)
        return next((card for column, card in laid if space in track.made.get((column, card), ())), None)

    def beside(self, space: Thing, steps: int, me: Thing | None) -> Thing | None:
        about = self.components.spaces[space.order]
        track = self.components.tracks[about.track]
        way = self.way(track, about.owner or me)
        if space not in way:
            return None
        index = way.index(space) + steps
        return way[index % len(way)] if track.ring or 0 <= index < len(way) else None

    def free(self, track: Track) -> list[Thing]:
        crowd = Counter(space for spaces in self.position.pieces.values() for space in spaces)
        spaces = self.spaces(Lane(track, None))
        return [
            space
            for space in spaces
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

    def place_at(self, piece: Piece, key: Key, distance: int, at: Extent) -> None:
        self._take_in_hand(piece, key, at)
        self._put_at(piece, key, distance, at)

    def advance(self, piece: Piece, one: Standing, steps: int, only_free: bool, at: Extent) -> None:
        distance = self._distance(piece, one)
        self.lift(piece, one)
        if only_free and steps:
            steps = self._counting_full_spaces(piece, one, steps, at)
        self._put_at(piece, one.key, distance + steps, at)

    def _counting_full_spaces(self, piece: Piece, one: Standing, steps: int, at: Extent) -> int:
        """How far it really is to go so many free spaces."""
        way, free = self.way(piece.track, piece.owner(one.key)), self.free(piece.track)
        here, onward = way.index(one.space), 1 if steps > 0 else -1
        ahead = [here + onward * far for far in range(1, len(way) + 1)]
        stops = [
            i - here for i in ahead if (piece.track.ring or 0 <= i < len(way)) and way[i % len(way)] in free
        ]
        if not piece.track.ring and abs(steps) > len(stops):
            raise self._off_the_end(piece, at)
        if not stops:
            raise Fault("full", at.start, f"`{piece.track.name}` has no free space.")
        rounds, rest = divmod(abs(steps) - 1, len(stops))
        return onward * rounds * len(way) + stops[rest]

    def _take_in_hand(self, piece: Piece, key: Key, at: Extent) -> None:
        spaces = self.position.pieces.get((piece.name, key), ())
        if piece.count == 1 and spaces:
            self.lift(piece, Standing(key, spaces[0]))
        elif len(spaces) == piece.count:
            raise Fault("empty", at.start, f"Every such {piece.name} is already on the track.")

    def _put_at(self, piece: Piece, key: Key, distance: int, at: Extent) -> None:
        way = self.way(piece.track, piece.owner(key))
        lap, index = divmod(distance, len(way))
        if lap and not piece.track.ring:
            raise self._off_the_end(piece, at)
        self._put(piece, key, way[index], lap, at)

    def _put(self, piece: Piece, key: Key, space: Thing, lap: int, at: Extent) -> None:
        track, whose = piece.track, (piece.name, key)
        if space not in self.way(track, piece.owner(key)):
            raise Fault(
                "range", at.start, f"This {piece.name} cannot stand on {self.components.notation(space)}."
            )
        if space not in self.free(track):
            raise Fault("full", at.start, f"Space {space} has no room for this {piece.name}.")
        if piece.counts_laps:
            if track.laps is not None and not -track.laps - 1 <= lap <= track.laps:
                counted = f"`{track.name}` counts only {track.laps}"
                raise Fault("range", at.start, f"This {piece.name} would be on lap {lap}, but {counted}.")
            self.position.laps[whose] = lap
        self.position.pieces[whose] = tuple(sorted((*self.position.pieces.get(whose, ()), space)))

    def _off_the_end(self, piece: Piece, at: Extent) -> Fault:
        return Fault("range", at.start, f"This takes the {piece.name} off the end of `{piece.track.name}`.")

    def rest(self) -> None:
        """Play pauses. On a ring without `laps`, pieces will now come on at the lap of the hindmost."""
        for track in self.components.tracks.values():
            laps = [
                self._lap(piece, key)
                for piece in self.components.pieces.values()
                if piece.track is track and piece.counts_laps and track.laps is None
                for key in piece.keys
                if self.position.pieces.get((piece.name, key))
            ]
            if laps:
                self.position.entry_laps[track.name] = min(laps)
                if max(laps) - min(laps) > limits.LAP_GAP:
                    message = f"Two pieces on `{track.name}` are more than {limits.LAP_GAP} laps apart."
                    raise Fault("range", track.place, message)
