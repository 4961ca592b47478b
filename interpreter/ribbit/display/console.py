"""Consoles that treat every string as plain text."""

from __future__ import annotations

import sys

from rich.console import Console
from rich.text import Text

from ribbit.errors import plain

_NARROWEST, _USUAL = 20, 80


def make_console(stderr: bool = False) -> Console:
    """Lines are wrapped for a terminal, but left whole for a pipe, where a script may read them."""
    stream = sys.stderr if stderr else sys.stdout
    console = Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=not stream.isatty()
    )
    if console.width < _NARROWEST:  # COLUMNS=0 stands for a width that is not known
        console.width = _NARROWEST if console.width else _USUAL
    return console


def safe(text: str, style: str = "") -> Text:
    """Use this for anything that came from a spec, a record or the keyboard."""
    return Text(plain(text), style)
