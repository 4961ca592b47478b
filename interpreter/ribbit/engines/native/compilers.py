"""Finds a C compiler and runs it."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

from ribbit.engines.jobs import REPORT_EVERY, heed
from ribbit.errors import Diagnostic, SpecError, install

_HOW = f"For speed, install gcc or clang, or else the `zig` extra. {install('zig')}"
_INTERRUPTED = (-signal.SIGINT, 0xC000013A)  # how Ctrl-C ends a program, on POSIX and on Windows
# Bit-counting instructions, by their name in /proc/cpuinfo. Naming each one, rather than asking for
# -march=native, puts them in a build's key, so that machines can share a cache.
_X86_FEATURES = {"popcnt": "-mpopcnt", "bmi1": "-mbmi", "bmi2": "-mbmi2", "abm": "-mlzcnt"}


class BuildError(SpecError):
    """The native engine cannot be built here."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)


def compilers() -> list[list[str]]:
    """The commands to try, best first. RIBBIT_CC names the only one, or is empty for none."""
    if (chosen := os.environ.get("RIBBIT_CC")) is not None:
        return [_words("RIBBIT_CC")] if chosen.strip() else []
    found = next(filter(None, map(shutil.which, ("cc", "gcc", "clang"))), None)
    commands = [[found]] if found else []
    if importlib.util.find_spec("ziglang"):
        commands.append([sys.executable, "-P", "-m", "ziglang", "cc", "-mcpu=baseline"])
    return commands


def require_compiler() -> None:
    if not compilers():
        raise BuildError(Diagnostic("no-compiler", "No C compiler was found.", fix=_HOW))


def flags(generated: bool) -> list[str]:
    return [
        "-std=gnu11",
        "-O1" if generated else "-O2",  # a game's code runs as fast at -O1, and compiles in half the time
        "-g0",
        "-w",
        "-shared",
        "-fPIC",
        *_processor_flags(),
        *_words("RIBBIT_CFLAGS"),
    ]


def _words(variable: str) -> list[str]:
    text = os.environ.get(variable, "")
    if os.path.isfile(text):  # a path with spaces needs no quotes when it stands alone
        return [text]
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":  # where a backslash is part of a path, and so is the apostrophe of O'Neil
        words.escape, words.quotes = "", words.quotes if " '" in f" {text}" else '"'
    try:
        return list(words)
    except ValueError as error:
        raise BuildError(
            Diagnostic("bad-setting", f"{variable} cannot be read: {error}.", fix="Mend it.")
        ) from None


@cache
def _processor_flags() -> list[str]:
    if platform.machine() != "x86_64":
        return []
    try:
        with open("/proc/cpuinfo", encoding="ascii", errors="replace") as lines:
            features = next((line for line in lines if line.startswith("flags")), "").split()
    except OSError:
        return []
    return [flag for feature, flag in _X86_FEATURES.items() if feature in features]


def compile_library(source: Path, library: Path, options: list[str]) -> None:
    require_compiler()
    for command in compilers():
        try:
            status, said = _run([*command, *options, "-o", str(library), str(source)])
        except OSError as error:
            reason = str(error)
        else:
            if status == 0 and library.is_file():
                return
            if status in _INTERRUPTED:  # Ctrl-C reaches the compiler too, so try no other
                raise KeyboardInterrupt
            lines = said.strip().splitlines() or [f"exit status {status}"]
            reason = next((line for line in lines if "error" in line), lines[0])
    raise BuildError(Diagnostic("compiler-failed", f"The C compiler failed ({reason[-200:]}).", fix=_HOW))


def _run(command: list[str]) -> tuple[int, str]:
    """Its exit status and its complaints. It is ended, with its helpers, if the job is halted."""
    quiet, pipe = subprocess.DEVNULL, subprocess.PIPE
    with subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=pipe, text=True, errors="replace"
    ) as process:
        try:
            while True:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    said = process.communicate(timeout=REPORT_EVERY)[1]
                    return process.returncode, said
                heed()
        except BaseException:
            import psutil

            with contextlib.suppress(psutil.Error):
                for helper in psutil.Process(process.pid).children(recursive=True):
                    helper.kill()
            process.kill()
            raise
