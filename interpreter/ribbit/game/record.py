"""Saved games. A record names its rules and holds every move, the outcomes of chance included."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

from ribbit.engines.interface import Step
from ribbit.errors import Diagnostic, MoveError, Place, RecordError, SpecError, nearest
from ribbit.game import arguments
from ribbit.game.game import Game, load
from ribbit.game.move import Move, write_joint
from ribbit.game.state import State
from ribbit.source import nodes
from ribbit.source.files import as_opened, as_written
from ribbit.source.library import Bundled
from ribbit.source.nodes import Mapping, Node, Scalar
from ribbit.source.reader import read_file, read_text
from ribbit.source.spec import read_spec
from ribbit.syntax import fields

VERSION = 1
_MARK = "ribbit-record"
_SHAPES: dict[str, tuple[type | tuple[type, ...], str]] = {
    _MARK: (Scalar, f"`{_MARK}: {VERSION}`"),
    "game": (Scalar, "`game: NAME`"),
    "variants": ((Scalar, nodes.Sequence), "`variants: [NAME, NAME]`"),
    "players": (Scalar, "`players: 2`"),
    "options": (Mapping, "`options: {NAME: VALUE}`"),
    "rules": (Scalar, "`rules: FINGERPRINT`, or leave it out"),
    "remarks": (nodes.Sequence, "`- {after: 3, seat: 2, text: WORDS}`, one to a line"),
    "moves": (nodes.Sequence, "`- MOVE`, one to a line"),
}
_BARE = re.compile(r"[^\W_][\w@&. -]*(?<! )")  # needs no quotes in YAML


@dataclass(frozen=True)
class Remark:
    """What someone at the table had to say."""

    after: int  # moves, as a record counts them
    seat: int | None  # None for a spectator
    text: str

    def __str__(self) -> str:
        return f"{f'Seat {self.seat}' if self.seat else 'A spectator'} remarks: {self.text}"


@dataclass(frozen=True)
class Record:
    game: Game
    moves: tuple[str, ...] = ()  # moves made at once are joined by " & "
    rules: str = ""  # the fingerprint of the rules it was made under, if those are not the game's
    places: tuple[Place, ...] = field(default=(), compare=False, repr=False)  # of each move, if it was read
    remarks: tuple[Remark, ...] = ()

    def __post_init__(self) -> None:
        arguments.require("game", self.game, Game)
        given: object = self.moves
        moves = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else None
        if moves is None or not all(isinstance(move, str | Move) for move in moves):
            raise arguments.refusal("moves", given, "Give a list, with the text of each move.")
        object.__setattr__(self, "moves", tuple(map(str, moves)))

    @staticmethod
    def read(path: str | Path, game: Game | None = None) -> Record:
        """With `game`, the moves are taken to that game instead of the one that the file names."""
        arguments.require("game", game, Game, optional=True)
        file = Path(arguments.path("path", path))
        with _as_record_error():
            root = _checked(read_file(file))
            return _record(root, game or _game(root, file.parent))

    @staticmethod
    def parse(text: str, game: Game | None = None) -> Record:
        arguments.require("game", game, Game, optional=True)
        arguments.require("text", text, str)
        with _as_record_error():
            root = _checked(read_text(text, "record"))
            return _record(root, game or _game(root, Path()))

    def states(self) -> Iterator[State]:
        """The first state, and the one after each move. A move that does not fit is a RecordError."""
        state = self.game.initial_state()
        yield state
        for index, move in enumerate(self.moves):
            try:
                state = state.apply(move)
            except MoveError as error:
                raise RecordError(self.misfit(index, error.diagnostics[0])) from None
            yield state

    def replay(self) -> State:
        """The last state."""
        *_, state = self.states()
        return state

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """The file appears whole or not at all."""
        write_whole(Path(arguments.path("path", path)), str(self), overwrite)

    def extended(self, steps: Iterable[Step]) -> Record:
        """With an engine's steps added. The last of them may be one on which the rules break down."""
        steps, moves = list(steps), list(self.moves)
        state = self.replay() if steps else None
        for index, step in enumerate(steps, 1):
            assert state
            moves.append(write_joint(self.game.moves_at(state.slots, step)))
            state = state.step(step) if index < len(steps) else None
        return replace(self, moves=tuple(moves))

    def __str__(self) -> str:
        game = self.game
        lines = [f"{_MARK}: {VERSION}", f"game: {_yaml(as_written(game.name))}"]
        lines += [f"variants: {_yaml([*map(as_written, game.variants)])}"] if game.variants else []
        lines += [f"players: {game.players}", *(["options:"] if game.options else [])]
        lines += [f"  {name}: {_yaml(value)}" for name, value in game.options.items()]
        lines += [f"rules: {self.rules or game.fingerprint}", *(["remarks:"] if self.remarks else [])]
        lines += [*map(_remark_line, self.remarks), "moves:" if self.moves else "moves: []"]
        return "\n".join([*lines, ""]) + "".join(map(move_line, self.moves))

    def misfit(self, index: int, why: Diagnostic) -> Diagnostic:
        """That the move at `index`, from 0, cannot be made."""
        changed = "This game was saved under other rules. " if self.rules else ""
        message = f"{changed}Move {index + 1}, `{self.moves[index]}`, does not fit. {why.message}"
        related = (("the rule is here", why.place),) if why.place else ()
        place = self.places[index] if index < len(self.places) else None
        return Diagnostic("move-misfit", message, place, "The moves before it can still be played.", related)


def read_under(
    path: Path, game: str | None, players: int | None, variants: Sequence[str], options: dict[str, Node]
) -> Record:
    """A record with some of its settings overridden. What is not given stays as the record has it."""
    with _as_record_error():
        root = _checked(read_file(path))
    return _record(root, _game(root, path.parent, game, players, variants, options))


def require_record(path: Path) -> None:
    """Raises RecordError unless the file has a record's shape. Its game is not looked for."""
    with _as_record_error():
        _checked(read_file(path))


def move_line(move: str) -> str:
    """A record's text ends with its moves, so a line like this extends it."""
    return f"  - {_yaml(move)}\n"


def _remark_line(remark: Remark) -> str:
    seat = f" seat: {remark.seat}," if remark.seat else ""
    text = "".join(char if char.isprintable() else " " for char in remark.text)
    return f"  - {{after: {remark.after},{seat} text: {json.dumps(text, ensure_ascii=False)}}}"


def _yaml(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, str) and _BARE.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())


@contextlib.contextmanager
def _as_record_error() -> Iterator[None]:
    try:
        yield
    except SpecError as error:
        raise RecordError(*error.diagnostics) from None


def _bad(message: str, place: Place, fix: str) -> RecordError:
    return RecordError(Diagnostic("bad-record", message, place, fix))


def _checked(root: Node) -> Mapping:
    version = fields.scalar(root, _MARK)
    if not isinstance(root, Mapping) or version is None:
        raise _bad("This is not a saved game.", root.place, f"A saved game begins with `{_MARK}: {VERSION}`.")
    if version.text != str(VERSION):
        message = f"This game was saved in format {version.text}, but this Ribbit reads only {VERSION}."
        raise _bad(message, version.place, "Upgrade Ribbit.")
    for name, key in root.keys.items():
        if name not in _SHAPES:
            raise _bad(f"A saved game has no `{name}`.", key.place, nearest(name, _SHAPES, "Take it out."))
    for name in ("game", "moves"):
        if name not in root.entries:
            raise _bad(
                f"This saved game lacks its `{name}`.", root.place, "The file may have been cut short."
            )
    for name, node in root.entries.items():
        shape, example = _SHAPES[name]
        empty = isinstance(node, Scalar) and not node.text
        if not isinstance(node, shape) and not empty:
            raise _bad(
                f"The `{name}` of this saved game cannot be read.", node.place, f"Write it like {example}."
            )
        for item in node.items if isinstance(node, nodes.Sequence) else ():
            if not (_remark(item) if name == "remarks" else isinstance(item, Scalar) and item.text.strip()):
                raise _bad(f"This is not one of the `{name}`.", item.place, f"Write them like {example}.")
    return root


def _remark(node: Node) -> Remark | None:
    after, seat, text = (fields.text(node, key) for key in ("after", "seat", "text"))
    if isinstance(node, Mapping) and text and re.fullmatch("[0-9]{1,9} [0-9]{0,3}", f"{after} {seat}"):
        return Remark(int(after), int(seat or 0) or None, text)
    return None


def _record(root: Mapping, game: Game) -> Record:
    saved_under = fields.text(root, "rules")
    moves = [move for move in fields.scalars(root.get("moves")) if move.text]
    rules = "" if saved_under == game.fingerprint else saved_under
    listed = root.get("remarks")
    remarks = tuple(filter(None, map(_remark, listed.items if isinstance(listed, nodes.Sequence) else ())))
    texts, places = tuple(move.text for move in moves), tuple(move.place for move in moves)
    return Record(game, texts, rules, places, remarks)


def _game(
    root: Mapping,
    folder: Path,
    game: str | None = None,
    players: int | None = None,
    variants: Sequence[str] = (),
    options: dict[str, Node] | None = None,
) -> Game:
    """The game that a record names, with any settings that are given in place of its own."""
    count = fields.scalar(root, "players")
    if count and not re.fullmatch("[0-9]{1,3}", count.text):
        raise _bad(f"`{count.text}` is no number of players.", count.place, "Write a whole number.")
    name = _find(fields.text(root, "game"), folder)
    own = [_find(each.text, folder) for each in fields.scalars(root.get("variants")) if each.text]
    if game:
        given = read_spec(game, variants)
        # A variant that is given stands in for the record's of that name, which may have moved.
        stems = {PureWindowsPath(each).stem for each in given.variants}
        own = [each for each in own if PureWindowsPath(each).stem not in stems]
        own = own if PureWindowsPath(given.game).parts[-1:] == PureWindowsPath(name).parts[-1:] else []
        name, variants = given.game, given.variants
    try:
        usual = load(name, players or (int(count.text) if count else None), [*own, *variants])
        # An option that the rules have since dropped is no reason to refuse the moves.
        changed = fields.text(root, "rules") not in ("", usual.fingerprint)
        saved = {
            key.text: node
            for key, node in fields.entries(root, "options")
            if key.text in usual.options or not changed
        }
        settings = saved | (options or {})
        as_usual = all(_is_setting(node, usual.options.get(key)) for key, node in settings.items())
        return usual if as_usual else usual.with_settings(options=settings)
    except SpecError as error:
        located = (
            replace(found, place=found.place or root.keys["game"].place) for found in error.diagnostics
        )
        raise RecordError(*located) from None


def _is_setting(node: Node, value: object) -> bool:
    """Saves compiling the game a second time, where a record only repeats the defaults."""
    if isinstance(node, nodes.Sequence) and isinstance(value, list):
        return len(node.items) == len(value) and all(map(_is_setting, node.items, value))
    return isinstance(node, Scalar) and isinstance(value, int | str) and node.text == _yaml(value)


def _find(name: str, folder: Path) -> str:
    """A spec that has moved, or that was sent along with the record, is looked for beside the record."""
    name = as_opened(name)
    file = PureWindowsPath(name)  # which understands both kinds of slash
    if file.suffix and not (os.path.isabs(name) and os.path.isfile(name)):
        for beside in (folder / name, folder / file.name, folder / "variants" / file.name):
            if os.path.isfile(beside):
                return str(beside)
    return Bundled(name)  # a file of the user's own is saved with its suffix


def write_whole(path: Path, text: str | Iterable[str], overwrite: bool = False) -> None:
    """Write beside the file and then move into place, so that a crash leaves no half."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".ribbit-") as folder:
            draft = Path(folder, "draft")
            with draft.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines([text] if isinstance(text, str) else text)
                file.flush()
                os.fsync(file.fileno())
            if not overwrite:
                try:
                    return os.link(draft, path)  # unlike a rename, this fails if the name is taken
                except OSError:  # or if the file system has no links
                    path.touch(exist_ok=False)
            with contextlib.suppress(OSError):
                shutil.copymode(path, draft)
            draft.replace(path)
    except FileExistsError:
        raise RecordError(
            Diagnostic("file-exists", f"{path} already exists.", None, "Choose another name.")
        ) from None
    except (OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else "that cannot be a file's name"
        fix = "Choose a folder that exists and that you can write to."
        raise RecordError(
            Diagnostic("cannot-write", f"{path} cannot be written: {why}.", None, fix)
        ) from None
