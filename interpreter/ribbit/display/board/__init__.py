"""A scene, drawn for a terminal."""

from __future__ import annotations

from rich.text import Text

from ribbit.display.board.canvas import flow
from ribbit.display.board.holdings import Holdings
from ribbit.display.board.marks import Marks
from ribbit.display.board.tracks import BoardPicture
from ribbit.game.state import State
from ribbit.phrases import capital
from ribbit.scene.model import Scene
from ribbit.scene.staging import scene_of, whole_scene

_NARROWEST = 30


def draw_board(
    state: State, seat: int | None = None, *, secrets: bool = False, width: int = 80, ascii: bool = False
) -> Text:
    """As `seat`, from 1, may see it; with no seat, as a spectator may; with `secrets`, hiding nothing."""
    scene = whole_scene(state) if secrets else scene_of(state.view(seat), offers=False)
    return draw_scene(scene, width, ascii)


def draw_scene(scene: Scene, width: int = 80, ascii: bool = False) -> Text:
    marks, width, lines = Marks(scene, ascii), max(width, _NARROWEST), []
    holdings = Holdings(marks, width).lines()
    for board in scene.boards:
        lines += [Text(capital(board.look.title), "bold")] * (len(scene.boards) > 1)
        lines += BoardPicture(marks, board, width).lines()
    if marks.key:
        key = (marks.key[name] for name in sorted(marks.key))
        lines += flow([Text("Key:", "dim"), *key], width, "  ", indent=6)
    return Text("\n\n").join(Text("\n").join(block) for block in (lines, holdings) if block)
