"""Consoles that treat every string as plain text."""

from __future__ import annotations

import sys

from rich.console import Console
from rich.text import Text

from ribbit.errors import plain


def make_console(stderr: bool = False) -> Console:
    """Lines are wrapped for a terminal, but left whole for a pipe, where a script may read them."""
    stream = sys.stderr if stderr else sys.stdout
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=not stream.isatty())


def safe(text: str, style: str = "") -> Text:
    """Use this for anything that came from a spec, a record or the keyboard."""
    return Text(plain(text), style)
