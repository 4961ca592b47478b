"""One automaton as loaded C, in the forms that runtime units take (runtime/game.h).

To run a unit of your own:

    (unit,) = compiled.load(Path(__file__).with_name("mine.c"))
    desk = compiled.desk()
    unit.rb_mine(desk.c, compiled.states([slots]), compiled.routine(automaton.progress))
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ribbit.automaton.machine import Automaton, Routine, Slots
from ribbit.engines.interface import Watch
from ribbit.engines.jobs import REPORT_EVERY, heed
from ribbit.engines.native import build
from ribbit.engines.native.build import RUNTIME, ffi
from ribbit.engines.native.c_game import game_source, routines_source
from ribbit.engines.native.layout import Layout
from ribbit.engines.walker import Walker

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_uncleared = ffi.new_allocator(should_clear_after_alloc=False)  # most of such room is never touched


class Struct:
    """A C struct in `c` that keeps alive whatever its fields point to."""

    def __init__(self, kind: str, **fields: Any) -> None:
        self._kept = fields
        self.c = ffi.new(f"{kind} *", fields)

    def __getitem__(self, field: str) -> Any:
        """What a field was given, so an array with its length."""
        return self._kept[field]


def pointer(array: Any) -> Any:
    """To a contiguous numpy array, which it keeps alive; NULL for None."""
    kinds = {"float64": "double", "float32": "float", "bool": "uint8_t"}
    if array is None:
        return ffi.NULL
    return ffi.from_buffer(f"{kinds.get(array.dtype.name, array.dtype.name + '_t')}[]", array)


class Halt:
    """A flag by which one thread makes native work on others give up."""

    def __init__(self) -> None:
        self.c = ffi.new("int32_t[]", 32)  # it is read all the time, so it has cache lines to itself
        self.flag = self.c + 16

    def set(self) -> None:
        self.flag[0] = True

    def __bool__(self) -> bool:
        return bool(self.flag[0])


def side_by_side(
    work: Callable[[Piece], Result], pieces: Sequence[Piece], threads: int, halt: Halt
) -> list[Result]:
    """Native work on other threads. This one heeds `halting_when` and Ctrl-C, and then sets `halt`."""
    with ThreadPoolExecutor(threads) as pool:
        running = [pool.submit(work, piece) for piece in pieces]
        try:
            while wait(running, REPORT_EVERY / 2).not_done:
                heed()
        except BaseException:
            halt.set()
            pool.shutdown(cancel_futures=True)
            raise
    return [each.result() for each in running]


class CompiledGame:
    def __init__(self, automaton: Automaton) -> None:
        self.automaton = automaton
        self.layout = Layout(automaton)
        self._game: Any = None
        self._routines: dict[Routine, Any] = {}
        self._expected: list[Routine] = []
        self._libraries: list[Any] = []

    @cached_property
    def source(self) -> str:
        return game_source(self.automaton, self.layout)

    @cached_property
    def walker(self) -> Walker:
        return Walker(self.automaton)

    def expect(self, routines: Iterable[Routine]) -> None:
        """Compile these along with the next Routine that is needed."""
        self._expected += routines

    def load(self, *units: Path, routines: Iterable[Routine | None] = ()) -> list[Any]:
        """Compile the game, these units and these Routines side by side, as needed. Returns the units."""
        missing = [routine for routine in routines if routine and routine not in self._routines]
        if missing:
            missing = [each for each in dict.fromkeys(self._expected + missing) if each not in self._routines]
        if missing or self._game is None:
            with ThreadPoolExecutor() as pool:
                builds = [pool.submit(build.unit_library, unit) for unit in units]
                game = pool.submit(build.library, self.source)
                extra = missing and pool.submit(build.library, routines_source(self.layout, missing))
                build.declare(RUNTIME / "desk.h")
                for each in builds:
                    each.result()
            self._game = game.result().rb_game()
            self._libraries = [*{*self._libraries, game.result(), *([extra.result()] if extra else [])}]
            if extra:
                self._routines.update(
                    (each, extra.result().rb_routine(at)) for at, each in enumerate(missing)
                )
        return [build.unit(unit) for unit in units]

    @property
    def game(self) -> Any:
        """A `const RbGame *`."""
        if self._game is None:
            self.load()
        return self._game

    def routine(self, routine: Routine | None) -> Any:
        """An RbRoutine, or NULL for None."""
        self.load(routines=[routine])
        return self._routines[routine] if routine else ffi.NULL

    def heeding(self, halt: Halt, work: Callable[..., Result], *arguments: Any) -> Result:
        """Do this work such that `halt` also ends any slow loop of the rules. Its result is then void."""
        libraries = self._libraries
        for library in libraries:
            library.rb_heed(halt.flag)
        try:
            return work(*arguments)
        finally:
            for library in libraries:
                library.rb_heed(ffi.NULL)

    def desk(self) -> Struct:
        game = self.game
        room = _uncleared("int32_t[]", (game.max_moves + 1) * game.move_size)
        return Struct(
            "RbDesk",
            game=game,
            state=self._room_for_states(1),
            next=self._room_for_states(1),
            marks=ffi.new("uint64_t[]", game.site_count),
            spare_marks=ffi.new("uint64_t[]", game.site_count),
            moves={"room": room},
        )

    def _room_for_states(self, count: int) -> Any:
        memory = ffi.new("uint64_t[]", count * self.layout.state_size // 8)
        return ffi.gc(ffi.cast("RbState *", memory), lambda _: memory)  # the pointer now holds the memory

    def states(self, states: Sequence[Slots]) -> Any:
        """An `RbState *` to these states, in a row."""
        pointer = self._room_for_states(len(states))
        for at, state in enumerate(states):
            self.game.unpack(self.key(state), self.state_at(pointer, at))
        return pointer

    def state_at(self, states: Any, index: int) -> Any:
        return ffi.cast("RbState *", ffi.cast("char *", states) + index * self.layout.state_size)

    def key(self, state: Slots) -> list[int]:
        words = self.layout.pack(state)
        if words is None:
            raise ValueError("These slots are not a state of this game.")
        return words

    def slots(self, state: Any) -> Slots:
        """What an `RbState *` holds."""
        key = ffi.new("uint64_t[]", self.layout.key_words)
        self.game.pack(state, key)
        return self.layout.unpack(list(key))

    def stored(self, keys: Any, index: int) -> Slots:
        """The state of one key in an array of them."""
        words = self.layout.key_words
        return self.layout.unpack(ffi.unpack(keys + index * words, words))

    def start(self) -> tuple[Slots, dict[int, int]]:
        """The first state, and the marks on the way to it."""
        desk = self.desk()
        self.game.start(desk.c.state, desk.c.marks)
        return self.slots(desk.c.state), self.take_marks(desk)

    def take_marks(self, desk: Struct) -> dict[int, int]:
        """A desk's counts by site, which start again from 0."""
        counts = ffi.unpack(desk.c.marks, self.layout.site_count)
        desk.c.marks[0 : len(counts)] = [0] * len(counts)
        return {site: count for site, count in enumerate(counts) if count}

    def watches(self, watches: Sequence[Watch]) -> Any:
        """An array of RbWatch."""
        every = range(len(self.automaton.points))
        fields = [
            {
                "routine": self.routine(watch.routine),
                "points": ffi.NULL
                if watch.points is None
                else ffi.new("uint8_t[]", [point in watch.points for point in every]),
                "wanted": watch.wanted,
                "stop": watch.stop,
                "seat": self.checked_seat(watch.seat),
            }
            for watch in watches
        ]
        return ffi.gc(ffi.new("RbWatch[]", fields), lambda _: fields)

    def checked_seat(self, seat: int) -> int:
        if not 0 <= seat < self.automaton.players:
            raise ValueError(f"There is no seat {seat}.")
        return seat
