import json
import shutil

import networkx as nx
import pytest

import ribbit
from engines.agreement import needs_compiler
from exports import hostile
from ribbit.engines.python_engine import PythonEngine

SMALL = ("graph", "king-frog", "--set", "top_card=2", "--engine", "python")


def counted(cli, *arguments):
    ran = cli(*arguments, "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def test_the_counts_are_the_graph_s(cli):
    graph = ribbit.load("king-frog", options={"top_card": 2}).graph(engine="python")
    data = counted(cli, *SMALL)
    assert (data["states"], data["transitions"], data["complete"]) == (graph.states, graph.transitions, True)
    assert isinstance(data["seconds"], float)
    assert f"{graph.states:,} states and {graph.transitions:,} transitions" in cli(*SMALL).out


@needs_compiler
def test_a_large_graph_is_counted_natively_by_default_with_any_number_of_threads(cli):
    for threads in ([], ["--threads", 1]):
        data = counted(cli, "graph", "king-frog", *threads)
        assert (data["complete"], data["engine"]) == (True, "native")
        assert (data["states"], data["transitions"]) == (445_847, 1_690_483)


def test_edges_are_kept_only_for_a_file(cli, monkeypatch):
    asked, explore = [], PythonEngine.explore

    def spy(self, *starts, **options):
        asked.append(options["edges"])
        return explore(self, *starts, **options)

    monkeypatch.setattr(PythonEngine, "explore", spy)
    cli(*SMALL)
    cli(*SMALL, "--out", "g.dot")
    assert asked == [False, True]


@pytest.mark.parametrize(
    ("option", "value", "why"),
    [
        ("--max-states", 50, "max-states"),
        ("--max-memory", "10K", "max-memory"),
        ("--timeout", 0, "timeout"),
        ("--depth", 1, "max-depth"),
    ],
)
def test_a_budget_ends_the_search_as_incomplete(cli, option, value, why):
    command = ("graph", "frogger", "--engine", "python", option, value)
    data = counted(cli, *command)
    assert (data["complete"], data["stopped_by"]) == (False, why)
    assert option in cli(*command).out.partition("incomplete")[2]


def test_near_a_position(cli):
    game = ribbit.load("king-frog")
    ribbit.Record(game, ("place 1", "join front")).save("saved.yaml")
    counted(cli, "graph", "king-frog", "--from", "saved.yaml", "--depth", 1, "--out", "near.graphml")
    near = nx.read_graphml("near.graphml")
    assert near.nodes["0"]["pieces.frog"] == "1 | 2"
    assert near.out_degree("0") == near.number_of_edges() == 25


def test_a_record_brings_its_players_variants_and_options(cli):
    game = ribbit.load("king-frog", 3, ["high-first"], {"top_card": 2})
    ribbit.Record(game, ("place 1", "join front", "join front")).save("saved.yaml")
    near = ("graph", "king-frog", "--from", "saved.yaml", "--depth", 1, "--engine", "python")
    assert counted(cli, *near)["transitions"] == 2**3
    assert counted(cli, *near, "--set", "top_card=3")["transitions"] == 3**3


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_a_picture_of_a_vast_game_is_cut_short_and_says_so(cli, tmp_path):
    data = counted(cli, "graph", "frogger", "--engine", "python", "--out", "g.SVG")
    assert not data["complete"]
    assert (tmp_path / "g.SVG").read_text().count('class="node"') == data["states"] <= 100


def test_without_graphviz_a_picture_is_refused_and_the_old_one_is_kept(cli, monkeypatch, tmp_path, write):
    monkeypatch.setenv("PATH", str(tmp_path))
    old = write("old", "g.svg")
    ran = cli(*SMALL, "--out", old)
    assert (ran.status, old.read_text()) == (2, "old")
    assert "needs Graphviz" in ran.err
    assert cli(*SMALL, "--out", "g.dot").status == 0


def test_the_phase_diagram(cli, tmp_path):
    assert "planning   -> hopping\n" in cli("graph", "king-frog", "--phases").out
    data = counted(cli, "graph", "king-frog", "--phases", "--out", "p.graphml")
    assert ["phases.reclaiming", "phases.planning"] in data["edges"]
    assert nx.read_graphml(tmp_path / "p.graphml").number_of_edges() == len(data["edges"])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--out", "game.yaml"], ".graphml"),
        (["--out", "nowhere/g.dot"], "cannot be written"),
        (["--from", "missing.yaml"], "no file missing.yaml"),
        (["--phases", "--depth", 2], "do not apply"),
        (["--max-memory", "lots"], "no amount of memory"),
        (["--engine", "nativ"], "native"),
    ],
)
def test_bad_arguments_are_explained(cli, tmp_path, arguments, said):
    ran = cli(*SMALL, *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert said in ran.err
    assert not list(tmp_path.iterdir())


def test_a_title_cannot_command_the_terminal(cli, write):
    ran = cli("graph", write(hostile.game("\x1b[2J [bold]x")), "--engine", "python")
    assert ran.out.startswith("\\x1b[2J [bold]x, 1 player\n")
