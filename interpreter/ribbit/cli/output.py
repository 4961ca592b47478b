"""What commands print, and how they exit."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from enum import IntEnum

from ribbit.errors import Diagnostic, as_data

INTERRUPTED = Diagnostic("interrupted", "Stopped by Ctrl-C.")


class Status(IntEnum):
    FINE = 0
    FAULT = 1  # in the rules; or what was sought cannot happen
    UNUSABLE = 2  # a spec, a record or an argument
    UNDECIDED = 3  # within the budget
    INTERRUPTED = 130
    CLOSED_PIPE = 141  # as shells report it; not 0, since the verdict was never given


def print_json(data: Mapping[str, object]) -> None:
    print(json.dumps(data, indent=2))


def print_errors(diagnostics: Iterable[Diagnostic]) -> None:
    print_json({"ok": False, "errors": [as_data(each) for each in diagnostics]})
