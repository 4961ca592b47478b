"""Values and faults, in words."""

from __future__ import annotations

from ribbit.automaton.expr import NOTHING, members
from ribbit.automaton.machine import Site
from ribbit.compiler.things import Things
from ribbit.errors import Diagnostic
from ribbit.reference.faults import Fault
from ribbit.typed.components import Components, Thing, Value

Data = bool | int | str | None | frozenset["Data"]

_FIXES = {
    "range": "Guard this step with a condition, or widen the range.",
    "empty": "Say what happens when there is none, or guard this step with a condition.",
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


def say(things: Things, type_name: str, value: int, seat: int = NOTHING) -> str:
    """`type_name` is a kind, with an s for a set. `seat`, from 0, is whose cards need no owner."""
    if type_name.endswith("s"):
        each = [say(things, type_name[:-1], member, seat) for member in members(value)]
        return f"[{', '.join(each)}]" if each else "none"
    return (
        f"seat {value + 1}" if type_name == "player" and value >= 0 else things.name(type_name, value, seat)
    )


def data(things: Things, type_name: str, value: int, seat: int = NOTHING) -> Data:
    if type_name.endswith("s"):
        return frozenset(data(things, type_name[:-1], member, seat) for member in members(value))
    if type_name in ("number", "flag"):
        return value if type_name == "number" else bool(value)
    return None if value < 0 else value + 1 if type_name == "player" else things.name(type_name, value, seat)


def spoken(components: Components, value: Value, seat: Thing | None = None) -> str:
    """A value in a message. `seat` is whose cards need no owner."""
    if isinstance(value, Thing) and value.kind == "player":
        return f"seat {value}"
    if value is None or isinstance(value, int | Thing):
        return components.notation(value, seat)
    return f"[{', '.join(spoken(components, each, seat) for each in value)}]" if value else "none"


def plain(components: Components, value: Value, seat: Thing | None = None) -> Data:
    """The same as plain data: seats and numbers are ints, other things are names, and nothing is None."""
    if isinstance(value, Thing):
        return value.order + 1 if value.kind == "player" else components.notation(value, seat)
    if value is None or isinstance(value, int):
        return value
    return frozenset(plain(components, each, seat) for each in value)


def explained(fault: Fault) -> Diagnostic:
    """One that the reference interpreter met."""
    return Diagnostic(fault.kind, fault.message, fault.place, _FIXES.get(fault.kind, ""))


def fault(things: Things, site: Site, values: tuple[int, ...] = ()) -> Diagnostic:
    """Without values, the message has a ? for each."""
    shown = [say(things, kind, value) for kind, value in zip(site.value_types, values, strict=False)]
    first, *rest = site.message.split("{}")
    message = first + "".join(
        value + words for value, words in zip([*shown, *"?" * len(rest)], rest, strict=False)
    )
    code = "dead-end" if site.kind == "stuck" else site.kind
    return Diagnostic(code, message, site.place, _FIXES.get(site.kind, ""))
