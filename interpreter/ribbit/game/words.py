"""Values and faults, in words."""

from __future__ import annotations

from collections.abc import Sequence

from ribbit.automaton.machine import Site
from ribbit.errors import Diagnostic
from ribbit.phrases import in_a_row, seats_named, with_copies
from ribbit.reference.faults import Fault
from ribbit.typed.components import Components, Thing, Value

Data = bool | int | str | None | frozenset["Data"]

NO_MOVE_FIX = "Loosen a condition; or add an action for this case, such as a pass, or an ending."
_FIXES = {
    "range": "Guard this step with a condition, or widen the range.",
    "empty": "Say what happens when there is none, or guard this step with a condition. "
    "`deal up to` deals as many as there are.",
    "full": "Make room first, or allow this only where there is room: `space in free`. "
    "To pass over full spaces, `advance` by so many `free spaces`.",
    "nothing": "Test for `nothing` first, or give a fallback with `otherwise`.",
    "not-unique": "If there can be several, narrow it with `where` or `with highest`, or take the `first`. "
    "If there can be none, ask first whether it `is empty`.",
    "winner": "Break the tie, or leave out `the` to let them share the win.",
    "clash": "Give one of the endings `beats: [the other]`.",
    "endless": "Make sure that something in this loop brings it nearer to its end.",
    "too-many": "Split the choice into smaller ones.",
    "too-large": "This is one of Ribbit's limits, and no mistake in the rules.",
    "stuck": "Add an ending for this case.",
}


def spoken(components: Components, value: Value, me: Thing | None = None) -> str:
    """A value in a message. `me` is whose cards need no owner."""
    if isinstance(value, Thing) and value.kind == "player":
        return f"seat {value}"
    if value is None or isinstance(value, int | Thing):
        return components.notation(value, me)
    return f"[{', '.join(spoken(components, each, me) for each in value)}]" if value else "none"


def in_words(components: Components, kind: str, value: Value, me: Thing | None = None) -> str:
    """A value in one of the spec's own sentences, as a player would say it."""
    if value is None or value == ():
        return "nobody" if kind == "player" else "nothing"
    if isinstance(value, int | Thing):
        return spoken(components, value, me)
    if kind == "player":
        return seats_named([each.seat for each in value if isinstance(each, Thing)])
    said = [in_words(components, kind, each, me) for each in value]
    return in_a_row(with_copies(said) if kind == "card" else said)


def plain(components: Components, value: Value, me: Thing | None = None) -> Data:
    """The same as plain data: seats and numbers are ints, other things are names, and nothing is None."""
    if isinstance(value, Thing):
        return value.seat if value.kind == "player" else components.notation(value, me)
    if value is None or isinstance(value, int):
        return value
    return frozenset(plain(components, each, me) for each in value)


def explained(fault: Fault) -> Diagnostic:
    """One that the reference interpreter met."""
    return Diagnostic(fault.kind, fault.message, fault.place, _FIXES.get(fault.kind, ""))


def fault(components: Components, site: Site, values: Sequence[Value] = ()) -> Diagnostic:
    """Without values, the message has a ? for each."""
    first, *rest = site.message.split("{}")
    shown = [*(spoken(components, value) for value in values), *"?" * len(rest)]
    for index, kind in enumerate(site.value_types[: len(values)]):
        shown[index] = "nobody" if kind == "players" and not values[index] else shown[index]
    message = first + "".join(value + words for value, words in zip(shown, rest, strict=False))
    code = "dead-end" if site.kind == "stuck" else site.kind
    return Diagnostic(code, message, site.place, _FIXES.get(site.kind, ""))
