"""A picture of a position, drawn from the spec's tracks, pieces, zones, counters and markers."""

from __future__ import annotations

from rich.text import Text

from ribbit.display.board.canvas import flow
from ribbit.display.board.holdings import Holdings
from ribbit.display.board.looks import Looks, capital
from ribbit.display.board.tracks import TrackPicture
from ribbit.game.secrets import SPECTATOR
from ribbit.game.state import State

_NARROWEST = 30


def draw_board(
    state: State, seat: int | None = None, *, secrets: bool = False, width: int = 80, ascii: bool = False
) -> Text:
    """As `seat`, from 1, may see it; with no seat, as a spectator may; with `secrets`, hiding nothing."""
    looks, tracks, width = Looks(state.game, ascii), state.game.things.tracks, max(width, _NARROWEST)
    holdings = Holdings(looks, state, None if secrets else seat - 1 if seat else SPECTATOR, width)
    lines, key = [], dict(holdings.key)
    for track in tracks.values():
        picture = TrackPicture(looks, state.slots, track, holdings.badges, width)
        lines += [Text(capital(looks.title(track.name)), "bold")] * (len(tracks) > 1) + picture.lines()
        key |= picture.key
    if key:
        lines += flow([Text("Key:", "dim"), *(key[name] for name in sorted(key))], width, "  ", indent=6)
    blocks = [block for block in (lines, holdings.table() + holdings.shared()) if block]
    return Text("\n\n").join(Text("\n").join(block) for block in blocks)
