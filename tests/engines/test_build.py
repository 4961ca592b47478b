import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

from engines import toys
from engines.agreement import needs_compiler
from ribbit.engines.choose import choose_engine
from ribbit.engines.native import build, compilers

SOURCE = "int toy_answer(void) { return 42; }"
build.ffi.cdef("int toy_answer(void);")

needs_zig = pytest.mark.skipif(not importlib.util.find_spec("ziglang"), reason="ziglang is not installed")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, in what is as good as a new process."""
    monkeypatch.setenv("RIBBIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(build, "_loaded", {})
    return tmp_path / "cache" / "native"


def build_elsewhere():
    script = f"from ribbit.engines.native import build; build.library({SOURCE!r})"
    return subprocess.Popen([sys.executable, "-c", script])


@needs_compiler
def test_a_build_is_used_again_without_a_compiler(cache, monkeypatch):
    assert not build.is_cached(SOURCE)
    build.library(SOURCE)
    build._loaded.clear()
    monkeypatch.setenv("RIBBIT_CC", "")
    assert build.library(SOURCE).toy_answer() == 42
    assert not build.is_cached(SOURCE + " ")
    monkeypatch.setenv("RIBBIT_CFLAGS", "-DOTHER")
    assert not build.is_cached(SOURCE)


@needs_compiler
def test_concurrent_builds_succeed_and_a_truncated_one_is_made_again(cache):
    assert [process.wait() for process in [build_elsewhere() for _ in range(3)]] == [0, 0, 0]
    for path in cache.iterdir():
        path.write_bytes(path.read_bytes()[:2000])
    assert not build.is_cached(SOURCE)
    assert build.library(SOURCE).toy_answer() == 42
    assert len(list(cache.iterdir())) == 1


@needs_compiler
def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.parent.write_text("a file where the folder should be")
    assert build.library(SOURCE).toy_answer() == 42


@needs_compiler
def test_the_builds_used_longest_ago_make_way(cache, monkeypatch):
    cache.mkdir(parents=True)
    paths = [cache / f"{digit * 32}-{digit * 32}{build._SUFFIX}" for digit in "012"]
    for age, path in enumerate(paths):
        path.write_bytes(bytes(100))
        os.utime(path, (1e9 - age, 1e9 - age))
    monkeypatch.setattr(build, "CACHE_BYTES", 250)
    build.library(SOURCE)
    assert [path.exists() for path in paths] == [True, True, False]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "No C compiler"),
        ("no-such-compiler", "compiler failed"),
        (f"{sys.executable} -c 'exit(\"error: out of tea\")'", "out of tea"),
        ("'unclosed", "RIBBIT_CC cannot be read"),
    ],
)
def test_a_missing_or_broken_compiler_is_a_plain_error(cache, monkeypatch, command, message):
    monkeypatch.setenv("RIBBIT_CC", command)
    with pytest.raises(build.BuildError, match=message):
        build.library(SOURCE)
    assert not list(cache.iterdir())


def test_ctrl_c_in_one_compiler_does_not_start_the_next(cache, monkeypatch, tmp_path):
    interrupted = "import signal as s; s.signal(s.SIGINT, s.SIG_DFL); s.raise_signal(s.SIGINT)"
    if sys.platform == "win32":
        interrupted = "import os; os._exit(0xC000013A - 2**32)"
    second = f"open({str(tmp_path / 'tried')!r}, 'w')"
    monkeypatch.setattr(
        compilers, "compilers", lambda: [[sys.executable, "-c", each] for each in (interrupted, second)]
    )
    with pytest.raises(KeyboardInterrupt):
        build.library(SOURCE)
    assert not (tmp_path / "tried").exists()
    assert not list(cache.iterdir())


@needs_compiler
def test_a_unit_can_be_added_beside_the_runtime(write):
    write('#include "desk.h"\nint32_t toy_first_moves(RbDesk *desk);', "toy.h")
    path = write(
        """
        #include "toy.h"
        #include "play.h"
        int32_t toy_first_moves(RbDesk *desk) {
            desk->game->start(desk->state, desk->marks);
            desk->game->list(desk->state, &desk->moves, desk->marks);
            return rb_transitions(&desk->moves);
        }
        """,
        "toy.c",
    )
    compiled = choose_engine(toys.duel(), "native").compiled
    (unit,) = compiled.load(path)
    desk = compiled.desk()
    assert unit.toy_first_moves(desk.c) == 6


@needs_zig
def test_zig_stands_in_for_the_system_compiler(monkeypatch):
    monkeypatch.delenv("RIBBIT_CC", raising=False)
    monkeypatch.setenv("PATH", "")
    (command,) = compilers.compilers()
    assert "ziglang" in command


@pytest.mark.slow
@needs_zig
def test_zig_builds_the_engine(tmp_path):
    run_tests(tmp_path, PATH="")


@pytest.mark.slow
@needs_compiler
def test_the_runtime_is_clean_under_the_sanitizers(tmp_path):
    asked = subprocess.run(
        [*compilers.compilers()[0], "-print-file-name=libasan.so"], capture_output=True, text=True
    )
    if not Path(asked.stdout.strip()).is_file():
        pytest.skip("the C compiler has no address sanitizer")
    settings = {
        "LD_PRELOAD": asked.stdout.strip(),
        "ASAN_OPTIONS": "detect_leaks=0",  # Python itself leaves much unfreed
        "PYTHONMALLOC": "malloc",  # so that the arrays that cffi makes are guarded too
        "RIBBIT_CFLAGS": "-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all",
    }
    overrun = (
        "from ribbit.engines.native.build import ffi, library; ffi.cdef('int peek(int *);');"
        "library('int peek(int *a) { return a[9]; }').peek(ffi.new('int[8]'))"
    )
    environment = {**os.environ, **settings, "RIBBIT_CACHE": str(tmp_path)}
    caught = subprocess.run([sys.executable, "-c", overrun], env=environment, capture_output=True, text=True)
    assert "heap-buffer-overflow" in caught.stderr
    run_tests(tmp_path, **settings)


def run_tests(cache, **settings):
    """The engines' quick tests, in a process with these settings."""
    files = [
        str(Path(__file__).with_name(f"test_{name}.py")) for name in ("search", "playouts", "differential")
    ]
    environment = {**os.environ, **settings, "RIBBIT_CACHE": str(cache)}
    command = [sys.executable, "-m", "pytest", "-q", "-x", "--capture=sys", "-p", "no:cacheprovider", *files]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "no C compiler" not in done.stdout
