"""Turns C into loaded libraries, through a cache that is keyed by content.

A cached library is called KEY-DIGEST: KEY stands for all that went into it, and DIGEST for its own bytes,
which are checked before it is loaded. It appears by a rename, so concurrent runs need no lock.
"""

from __future__ import annotations

import contextlib
import hashlib
import platform
import re
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path
from typing import Any

import cffi

from ribbit.engines.native.compilers import BuildError, compile_library, flags
from ribbit.errors import Diagnostic
from ribbit.resources import cache_folder

__all__ = ["RUNTIME", "BuildError", "declare", "ffi", "is_cached", "library", "unit", "unit_library"]

RUNTIME = Path(__file__).resolve().parent / "runtime"
CACHE_BYTES = 200_000_000  # beyond this, the libraries that were used longest ago are deleted
_SUFFIX = ".dll" if sys.platform == "win32" else ".so"
_INCLUDE = re.compile(r'^#include "([^"]+)"$', re.MULTILINE)

ffi: Any = cffi.FFI()
_declared: set[Path] = set()
_declaring = threading.RLock()
_loaded: dict[str, Any] = {}


@cache
def unit(path: Path) -> Any:
    """The functions of the runtime unit in this C file, as the header of the same name declares them."""
    loaded = unit_library(path)
    declare(path.with_suffix(".h"))
    return loaded


@cache
def unit_library(path: Path) -> Any:
    """A runtime unit, loaded but not yet declared."""
    return _library(
        _with_headers(path.read_text(encoding="utf-8"), path.parent, set()), flags(generated=False)
    )


def declare(header: Path) -> None:
    """Tell `ffi` what a header declares."""
    with _declaring:
        if header not in _declared:
            text = header.read_text(encoding="utf-8")
            for name in _INCLUDE.findall(text):
                declare(_header(name, header.parent))
            ffi.cdef(re.sub(r"^#.*", "", text, flags=re.MULTILINE))
            _declared.add(header)


def is_cached(source: str) -> bool:
    key = _key(source, flags(generated=True))
    return key in _loaded or _cached(key) is not None


def library(source: str) -> Any:
    """This generated C, loaded. It may include the runtime's headers."""
    return _library(source, flags(generated=True))


def _library(source: str, options: list[str]) -> Any:
    key = _key(source, options)
    if key not in _loaded:
        if path := _cached(key):
            with contextlib.suppress(OSError):  # another run pruned it, or it was made for another system
                _loaded[key] = ffi.dlopen(str(path))
        if key not in _loaded:
            _loaded[key] = _build(source, options, key)
    return _loaded[key]


def _header(name: str, folder: Path) -> Path:
    return (folder / name if (folder / name).is_file() else RUNTIME / name).resolve()


def _with_headers(text: str, folder: Path, seen: set[Path]) -> str:
    def included(match: re.Match[str]) -> str:
        header = _header(match[1], folder)
        if header in seen:
            return ""
        seen.add(header)
        return _with_headers(header.read_text(encoding="utf-8"), header.parent, seen)

    return _INCLUDE.sub(included, text.replace("#pragma once", ""))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _key(source: str, options: list[str]) -> str:
    parts = [sys.platform, platform.machine(), *options, _with_headers(source, RUNTIME, set())]
    return _digest("\0".join(parts).encode())


def _folder() -> Path:
    return cache_folder().absolute() / "native"


def _cached(key: str) -> Path | None:
    with contextlib.suppress(OSError):
        for path in _folder().glob(f"{key}-*{_SUFFIX}"):
            if path.stem == f"{key}-{_digest(path.read_bytes())}":
                with contextlib.suppress(OSError):
                    path.touch()
                return path
            path.unlink()
    return None


def _build(source: str, options: list[str], key: str) -> Any:
    try:
        try:
            _folder().mkdir(parents=True, exist_ok=True, mode=0o700)
            return _build_in(_folder(), source, options, key)
        except OSError:  # the cache is read-only or full, or forbids running code
            return _build_in(None, source, options, key)
    except OSError as error:
        fix = "Set RIBBIT_CACHE to a folder where programs may be written and run."
        raise BuildError(Diagnostic("no-cache", f"The game cannot be compiled ({error}).", fix=fix)) from None


def _build_in(folder: Path | None, source: str, options: list[str], key: str) -> Any:
    with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as workshop:
        c_file, built = Path(workshop, "source.c"), Path(workshop, key + _SUFFIX)
        c_file.write_text(_with_headers(source, RUNTIME, set()), encoding="utf-8")
        compile_library(c_file, built, options)
        if folder:
            _prune(folder)
            built = built.replace(folder / f"{key}-{_digest(built.read_bytes())}{_SUFFIX}")
        return ffi.dlopen(str(built))


def _prune(folder: Path) -> None:
    with contextlib.suppress(OSError):  # another run may be pruning too
        files = [(path.stat(), path) for path in folder.glob(f"*-*{_SUFFIX}")]
        kept = 0
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            kept += status.st_size
            if kept > CACHE_BYTES:
                path.unlink()
