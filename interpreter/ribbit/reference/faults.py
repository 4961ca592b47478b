"""The rules break down."""

from __future__ import annotations

from ribbit.errors import Diagnostic, Place
from ribbit.typed.expressions import Extent


class Fault(Exception):
    """`kind` is one of the codes under "Faults in the rules" in docs/errors.md."""

    def __init__(self, kind: str, place: Place, message: str) -> None:
        super().__init__(kind, place, message)
        self.kind, self.place, self.message = kind, place, message

    @property
    def diagnostic(self) -> Diagnostic:
        return Diagnostic(self.kind, self.message, self.place)


class NotOne(Fault):
    """`the` found none or several. Under an ending's `winner`, that is a fault of its own kind."""


def fault(kind: str, at: Extent, what: str) -> Fault:
    """A fault that quotes its sentence, and goes on with `what`."""
    return Fault(kind, at.start, f"`{at.quote}` {what}.")
