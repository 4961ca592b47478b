import pytest

from engines import toys
from engines.agreement import needs_compiler
from ribbit.engines import choose
from ribbit.engines.choose import choose_engine
from ribbit.engines.interface import Budget, Plan, Stop
from ribbit.engines.native import build
from ribbit.errors import SpecError


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RIBBIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(build, "_loaded", {})
    return tmp_path / "cache"


@pytest.fixture
def impatient(monkeypatch):
    """No job counts as tiny."""
    monkeypatch.setattr(choose, "TRIAL_SECONDS", 1e-9)


def test_a_tiny_job_never_waits_for_a_compiler(cache, monkeypatch):
    monkeypatch.setattr(choose, "TRIAL_SECONDS", 60)
    engine = choose_engine(toys.grid(3000))
    graph = engine.explore(budget=Budget(max_states=9))
    assert (graph.engine, graph.stop) == ("python", Stop.STATES)
    assert engine.playouts(Plan(max_steps=5), range(3)).engine == "python"
    assert len(engine.trail(Plan(), 0, 4).steps) == 4
    assert not cache.exists()


@needs_compiler
def test_a_larger_job_is_compiled_and_then_even_tiny_ones_use_the_build(impatient, monkeypatch):
    graph = choose_engine(toys.grid(40)).explore()
    assert (graph.engine, graph.states) == ("native", 41**2)
    monkeypatch.setattr(choose, "TRIAL_SECONDS", 60)
    assert choose_engine(toys.grid(40)).explore(budget=Budget(max_states=9)).engine == "native"


@pytest.mark.parametrize("command", ["", "no-such-compiler"])
def test_without_a_compiler_one_line_says_how_to_get_the_speed(impatient, monkeypatch, command):
    monkeypatch.setenv("RIBBIT_CC", command)
    lines = []
    engine = choose_engine(toys.grid(40), notify=lines.append)
    graph = engine.explore()
    assert (graph.engine, graph.complete) == ("python", True)
    assert engine.playouts(Plan(), range(3)).finished == 3
    assert len(list(engine.sample(Plan(), range(2), 40))) == 4
    assert engine.native() is None
    (line,) = lines
    assert ".[zig]" in line
    assert "\n" not in line


def test_asking_for_an_engine_that_cannot_be_had_is_an_error(monkeypatch):
    monkeypatch.setenv("RIBBIT_CC", "")
    with pytest.raises(SpecError, match="No C compiler"):
        choose_engine(toys.grid(40), "native")
    with pytest.raises(SpecError, match="Did you mean 'native'"):
        choose_engine(toys.grid(40), "natve")
