"""Traces an error in a rule back to the variant whose change caused it."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from ribbit.errors import Diagnostic
from ribbit.source.changes import Amendment
from ribbit.source.schema import NAME

_NO_RULES = {"text", "ruling", "credits", "examples", "display"}
_MOST_USES = 5


def blamed(
    changes: Sequence[Amendment], errors: Iterable[Diagnostic], options: Container[str]
) -> list[Diagnostic]:
    """The errors that one change causes in other files become one error, at that change.

    No variant answers for the `options` that the user has set.
    """
    by_name: dict[str, list[Amendment]] = {}
    for change in changes:
        for name in _names(change):
            if name not in options:
                by_name.setdefault(name, []).append(change)
    variant_files = {change.place.file for change in changes}
    found: list[Diagnostic] = []
    positions: dict[int, int] = {}
    for error in errors:
        cause = _cause(error, by_name, variant_files)
        if cause is None or error.place is None:
            found.append(error)
            continue
        if (index := positions.setdefault(id(cause), len(found))) == len(found):
            found.append(_moved(error, cause))
        uses = (*found[index].related, ("it is used here", error.place))
        found[index] = replace(found[index], related=uses[:_MOST_USES])
    return found


def _names(change: Amendment) -> set[str]:
    """What other rules call the changed thing: a named rule, a card of a table, or an attribute."""
    path = change.path
    if path[0] in _NO_RULES or path[-1] in _NO_RULES:
        return set()
    return {*path[1:2], *(path[3:4] if path[2:3] in (("table",), ("with",)) else ())}


def _cause(
    error: Diagnostic, by_name: dict[str, list[Amendment]], variant_files: set[str]
) -> Amendment | None:
    if error.place is None:
        return None
    names = [name for quoted in re.findall("`(.*?)`", error.message) for name in re.findall(NAME, quoted)]
    for name in names:
        for change in reversed(by_name.get(name, [])):
            gone = change.verb == "remove" and change.path[-1] == name and error.code == "unknown-name"
            # A variant answers for its own sentences, unless another took away what they name.
            if change.place.file != error.place.file and (gone or error.place.file not in variant_files):
                return change
    return None


def _moved(error: Diagnostic, cause: Amendment) -> Diagnostic:
    if cause.verb == "remove":
        message = f"Other rules still need {cause.target}. {error.message}"
        return Diagnostic(error.code, message, cause.place, "Change or remove them too, or keep this.")
    message = f"This change to {cause.target} does not fit the rules that use it. {error.message}"
    return Diagnostic(error.code, message, cause.place, "Make it fit, or change them too.")
