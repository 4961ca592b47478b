import os
import signal
import textwrap
from dataclasses import dataclass

import pytest

LONG_GAMES = ("backgammon", "crazy-eights", "goose", "hearts", "ludo", "own-colours", "sinking")


def pytest_configure(config):
    # A job that a script starts in the background ignores Ctrl-C, which the tests of Ctrl-C would wait for.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Tests share one build cache, apart from the user's own.
    os.environ.setdefault("RIBBIT_CACHE", str(config.rootpath / ".pytest_cache" / "ribbit"))
    os.environ.setdefault("ZIG_GLOBAL_CACHE_DIR", str(config.rootpath / ".pytest_cache" / "zig"))
    # Nor do their games turn up among the user's unfinished ones.
    worker = os.environ.get("PYTEST_XDIST_WORKER", "main")
    os.environ["RIBBIT_STATE"] = str(config.rootpath / ".pytest_cache" / f"games-{worker}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that loop over the bundled games take the long ones only under `slow`."""
    for item in items:
        given = item.callspec.params if hasattr(item, "callspec") else {}
        names = [str(given.get(key)) for key in ("name", "game", "variant")]
        if any(name in LONG_GAMES for name in names) and item.path.parent.name != "conformance":
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def write(tmp_path):
    """Write an indented text to a file in the test's folder, and give its path."""

    def write(text, name="game.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run a `ribbit` command line in this process, in the test's folder."""
    from ribbit.cli.app import run

    monkeypatch.chdir(tmp_path)

    def cli(*arguments):
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return cli
