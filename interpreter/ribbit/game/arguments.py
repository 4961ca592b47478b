"""Checks what a program passes to the public functions, so that a mistake is named where it is made."""

from __future__ import annotations

import math
import os
import reprlib
from numbers import Integral, Real
from pathlib import Path

from ribbit.engines.interface import Budget
from ribbit.errors import SpecError, spec_error

_MOST = 2**62
_WAYS_TO_GET = {
    "Game": "Load it with `ribbit.load`.",
    "Record": "Read it with `ribbit.Record.read`.",
    "Mapping": "Give a dict, from names to values.",
    "str": "Give it as text.",
}


def refusal(name: str, value: object, fix: str, code: str = "bad-argument") -> SpecError:
    return spec_error(code, f"`{name}` cannot be {reprlib.repr(value)}.", None, fix)


def require(name: str, value: object, kind: type, optional: bool = False) -> None:
    if not isinstance(value, kind) and not (optional and value is None):
        raise refusal(name, value, _WAYS_TO_GET[kind.__name__])


def path(name: str, value: object) -> str | Path:
    """A text stays one, since it may be a bundled name."""
    if not isinstance(value, str | os.PathLike):
        raise refusal(name, value, "Give a name or a path.")
    return value if isinstance(value, str) else Path(value)


def integer(name: str, value: object, code: str = "bad-argument") -> int | None:
    """NumPy's count too, but True does not."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise refusal(name, value, "Give a whole number.", code)
    return int(value)


def count(name: str, value: object, least: int = 1, most: int | None = None) -> int | None:
    number = integer(name, value)
    if number is not None and not least <= number <= (most or number):
        span = f" from {least} to {most:,}" if most else f", {least} or more"
        raise refusal(name, value, f"Give a whole number{span}.")
    return number and min(number, _MOST)


def budget(max_states: object, max_memory: object, timeout: object) -> Budget:
    seconds = float(timeout) if isinstance(timeout, Real) and not isinstance(timeout, bool) else None
    if timeout is not None and not (seconds is not None and 0 <= seconds < math.inf):  # nan fails too
        raise refusal("timeout", timeout, "Give a number of seconds, 0 or more.")
    if isinstance(max_memory, str):
        raise refusal("max_memory", max_memory, "Give a number of bytes, such as 2**30.")
    return Budget(count("max_states", max_states), count("max_memory", max_memory, 0), seconds)


def threads(value: object) -> int | None:
    return count("threads", value, most=256)
