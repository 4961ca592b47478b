"""Ctrl-C at awkward moments, and the streams and shells of each system."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

import ribbit
from ribbit.engines.interface import Stop
from ribbit.engines.jobs import Job
from ribbit.engines.native.compilers import compilers
from ribbit.source.files import in_command

PRESS = """
import signal, sys
def press(*_):
    signal.raise_signal(signal.SIGINT)
def stall():  # in one long call that never looks for signals
    import hashlib, threading
    threading.Timer(0.3, press).start()
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**30)
def at_import(module, act):
    def hook(event, about):
        if event == "import" and about[0] == module and not hook.__dict__:
            hook.done = True
            act()
    sys.addaudithook(hook)
"""
NAMES = """
    ribbit: 1
    game: Étang
    players: 2
    actions:
      flâner: {do: finish with e}
    phases:
      a: {by: players, actions: [flâner]}
    flow: [a]
    endings:
      e: {winner: player(1)}
"""


def command(*arguments, before="", **settings):
    program = f"{PRESS}\n{before}\nfrom ribbit.cli import main\nmain()"
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 100} | settings
    return subprocess.run([sys.executable, "-c", program, *map(str, arguments)], **settings)


@pytest.mark.parametrize(
    "moment",
    [
        "at_import('ribbit.errors', press)",
        "at_import('typer', press)",
        "at_import('lark', press)",
        # In a finaliser, where Python drops it, and in the making of a class, where Python wraps it.
        "at_import('typer', type('Dying', (), {'__del__': press}))",
        "at_import('typer', lambda: type('A', (), {'a': type('B', (), {'__set_name__': press})()}))",
        "at_import('typer', stall)",
    ],
)
def test_ctrl_c_at_an_awkward_moment(moment):
    ran = command("check", "frogger", "--json", before=moment)
    assert (ran.returncode, ran.stderr.strip()) == (130, b"")
    assert json.loads(ran.stdout)["errors"][0]["code"] == "interrupted"


def test_nothing_is_imported_before_ctrl_c_is_caught():
    program = "import sys; had = set(sys.modules); import ribbit.cli; print(*sorted(set(sys.modules) - had))"
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"ribbit", b"ribbit.cli"]


def test_a_static_check_waits_for_no_heavy_library():
    tell = "import atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    loaded = set(command("check", "king-frog", "--static", before=tell).stderr.decode().split())
    heavy = {"networkx", "numpy", "scipy", "pysat", "nicegui", "prompt_toolkit", "charset_normalizer"}
    assert "lark" in loaded and not heavy & loaded


def test_every_public_name_is_there():
    assert [getattr(ribbit, name).__name__ for name in ribbit.__all__] == ribbit.__all__


def test_a_job_never_swallows_ctrl_c(monkeypatch):
    with Job(None, None) as job:
        signal.raise_signal(signal.SIGINT)
        assert job.check(None) is Stop.INTERRUPTED
    with pytest.raises(KeyboardInterrupt), Job(None, None):  # after its last check
        signal.raise_signal(signal.SIGINT)
    monkeypatch.setattr("ribbit.engines.jobs._PATIENCE", 0.01)
    naps = 0
    with pytest.raises(KeyboardInterrupt), Job(None, None):  # far from its next
        signal.raise_signal(signal.SIGINT)
        while (naps := naps + 1) < 1000:
            time.sleep(0.01)
    assert naps < 1000


def test_pipes_carry_utf_8(write):
    ran = command("play", write(NAMES), "--engine", "python", input="\ufeffflâner\r\n".encode())
    assert "wins" in ran.stdout.decode() and "flâner" in ran.stdout.decode()


def test_the_null_device_is_no_terminal():
    tell = "at_import('typer', lambda: print(sys.stdin.isatty(), sys.stdout.isatty(), file=sys.stderr))"
    ran = command("--version", before=tell, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    assert (ran.returncode, ran.stderr.split()) == (0, [b"False", b"False"])


@pytest.mark.parametrize(
    "name", ["my game.yaml", "Zoë's (new) R&D;1.yaml", os.path.join("a", "b.yaml"), "-x"]
)
def test_a_printed_name_comes_through_this_system_s_shell(name):
    line = f'{in_command(sys.executable)} -c "import sys; print(ascii(sys.argv[1:]))" {in_command(name)}'
    expected = os.path.join(".", name) if name == "-x" else name
    assert subprocess.check_output(line, shell=True, text=True).strip() == ascii([expected])


@pytest.mark.parametrize(
    ("name", "typed"),
    [(r"games\é.yaml", r"games\é.yaml"), ("R&D.yaml", '"R&D.yaml"'), ("it's $5.yaml", "'it''s $5.yaml'")],
)
def test_names_are_quoted_for_windows(monkeypatch, name, typed):
    monkeypatch.setattr(sys, "platform", "win32")
    assert in_command(name) == typed


@pytest.mark.parametrize(
    ("system", "setting", "words"),
    [
        ("win32", r'"C:\Program Files\cc.exe" -I"C:\a b"', [r"C:\Program Files\cc.exe", r"-IC:\a b"]),
        ("win32", r"C:\Users\O'Neil\#1\zig.exe cc", [r"C:\Users\O'Neil\#1\zig.exe", "cc"]),
        ("win32", r"'C:\my tools\cc.exe' -w", [r"C:\my tools\cc.exe", "-w"]),
        ("darwin", r"'/my tools/cc' a\ b", ["/my tools/cc", "a b"]),
    ],
)
def test_a_compiler_s_command_may_be_quoted(monkeypatch, system, setting, words):
    monkeypatch.setenv("RIBBIT_CC", setting)
    monkeypatch.setattr(sys, "platform", system)
    assert compilers() == [words]


def test_a_compiler_s_path_alone_needs_no_quotes(monkeypatch, write):
    monkeypatch.setenv("RIBBIT_CC", path := str(write("", "my tools/cc")))
    assert compilers() == [[path]]
