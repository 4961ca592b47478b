"""Errors, laid out as a compiler does: code, cause, place, the line with a caret, and a fix."""

from __future__ import annotations

from rich.cells import cell_len
from rich.text import Text

from ribbit.display.console import safe
from ribbit.errors import Diagnostic, Place, plain

_WIDTH = 100  # of a source line; a longer one is cut down to the part round the caret


def render(diagnostic: Diagnostic, label: str = "error") -> Text:
    """`label` is error, fault, warning or note."""
    colour = {"warning": "yellow", "note": "blue"}.get(label, "red")
    lines = [
        Text.assemble((f"{label}[{diagnostic.code}]: ", f"bold {colour}"), safe(diagnostic.message, "bold"))
    ]
    if diagnostic.place:
        lines += _excerpt(diagnostic.place, "", colour)
    for note, place in diagnostic.related:
        lines += _excerpt(place, note, "blue")
    if diagnostic.fix:
        lines.append(Text.assemble(("  help: ", "bold green"), safe(diagnostic.fix)))
    return Text("\n").join(lines)


def _excerpt(place: Place, note: str, colour: str) -> list[Text]:
    heading = Text.assemble(("  --> ", "blue"), safe(f"{place}: {note}" if note else str(place)))
    if not place.excerpt.strip():
        return [heading]
    at = place.column - 1
    start = max(0, at - _WIDTH * 2 // 3) if len(place.excerpt) > _WIDTH else 0
    before = plain(("..." if start else "") + place.excerpt[start:at])
    after = plain(place.excerpt[at : start + _WIDTH] + ("..." if len(place.excerpt) > start + _WIDTH else ""))
    gutter = f"  {place.line} | "
    return [
        heading,
        Text.assemble((gutter, "blue"), before + after),
        Text.assemble(("| ".rjust(len(gutter)), "blue"), " " * cell_len(before), ("^", f"bold {colour}")),
    ]
