import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import networkx as nx
import pytest

import ribbit
from exports import hostile
from ribbit.exports import formats
from ribbit.exports.diagram import Diagram, Edge, Kind, Vertex, xml_text
from ribbit.exports.formats import write_graphml
from ribbit.exports.phases import phase_diagram, phase_table
from ribbit.exports.states import facts, state_diagram

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
SVG = "{http://www.w3.org/2000/svg}"
BROKEN = """
    ribbit: 1
    game: Broken
    players: 1
    counters: {n: {range: 0..1}}
    actions:
      step: {require: {low: n == 0}, do: add 1 to n}
      leap: {require: {low: n == 0}, do: add 2 to n}
    phases: {turn: {by: players, actions: [step, leap]}}
    flow: [{repeat: [turn]}]
"""


def read_back(diagram):
    return nx.parse_graphml("".join(write_graphml(diagram)), node_type=int, force_multigraph=True)


def states_of(game, **budget):
    return read_back(state_diagram(game.graph(engine="python", **budget)))


@pytest.mark.parametrize(
    "game", [("kuhn-poker", 2, (), {}), ("king-frog", 2, (), {"top_card": 1}), ("pig", 2, (), {"goal": 4})]
)
def test_graphml_holds_the_graph_that_play_finds(game):
    game = ribbit.load(*game)
    read = states_of(game)
    states = {0: game.initial_state()}
    for source, target, edge in read.edges(data=True):
        after = states[source].apply(edge["move"])
        assert states.setdefault(target, after) == after
        odds = {str(move): float(chance) for move, chance in states[source].chances()}
        assert edge.get("probability") == odds.get(edge["move"])
    whole = game.graph(engine="python")
    assert (len(set(states.values())), read.number_of_edges()) == (whole.states, whole.transitions)
    for index, state in states.items():
        node = read.nodes[index]
        assert node["kind"] == ("ending" if state.outcome else "choice" if state.to_move else "chance")
        assert node.get("ending") == (state.outcome and state.outcome.ending)
        assert not node["cut_off"]


def test_a_state_s_facts_name_every_component():
    state = ribbit.load("king-frog").initial_state().apply("place 1").apply("join back")
    assert facts(state.apply("play 2 & play 3")) == {
        "pieces.frog": "3 | 4",
        "zones.hand": "1 3 4 5 | 1 2 4 5",
        "zones.chosen": "- | -",
        "zones.lost": "2@1 3@2",
        "markers.crown": "seat 2",
        "players.still-in": "1 2",
    }


def test_states_that_were_not_followed_are_marked():
    read = states_of(ribbit.load("king-frog"), max_states=16)
    assert [node["cut_off"] for _, node in read.nodes(data=True)] == [False] + [True] * 15
    assert "part" in read.graph["name"]


def test_dead_ends_and_faults_say_what_is_wrong(write):
    nodes = dict(states_of(ribbit.load(write(BROKEN))).nodes(data=True))
    assert [node["kind"] for node in nodes.values()] == ["choice", "dead-end", "fault"]
    assert "no legal move" in nodes[1]["problem"]
    assert "range" in nodes[2]["problem"]


def test_labels_leave_out_what_never_changes():
    graph = ribbit.load("pig", options={"goal": 2}).graph(engine="python")
    assert next(iter(state_diagram(graph).nodes)).lines == ("turn: seat 1", "total: 0")


def test_the_phase_diagram_shows_who_decides_and_what_follows():
    game = ribbit.load("kuhn-poker")
    read = read_back(phase_diagram(game))
    kinds = {node["label"]: node["kind"] for _, node in read.nodes(data=True)}
    assert (kinds["dealing"], kinds["opening"], kinds["showing"]) == ("chance", "choice", "automatic")
    paths = nx.relabel_nodes(read, dict(read.nodes(data="path")))
    assert paths.has_edge("phases.showing", "endings.showdown")
    assert not paths.has_edge("phases.dealing", "endings.fold")
    assert "showing -> the end (showdown)" in phase_table(game).splitlines()


def labelled(text):
    nodes = [Vertex(Kind.CHOICE, (text,), {text: text}), Vertex(Kind.ENDING, ("end", text))]
    return Diagram(text, nodes, [Edge(0, 1, text)], {text: str})


@pytest.mark.parametrize("text", hostile.TEXTS, ids=range(len(hostile.TEXTS)))
def test_text_stays_text_in_graphml(text):
    read, shown = read_back(labelled(text)), xml_text(text)
    assert read.graph["name"] == read.nodes[0]["label"] == read.nodes[0][shown] == shown
    assert [label for *_, label in read.edges(data="label")] == [shown]
    assert "\x1b" not in shown


@needs_graphviz
@pytest.mark.parametrize("text", hostile.TEXTS, ids=range(len(hostile.TEXTS)))
def test_text_stays_text_in_dot_and_svg(text):
    picture = ElementTree.fromstring("".join(formats.write_svg(labelled(text))))
    assert {each.tag.removeprefix(SVG) for each in picture.iter()} <= {
        *("svg", "g", "title", "text", "path", "polygon")
    }
    groups = [each.get("class") for each in picture.iter(f"{SVG}g")]
    assert sorted(groups) == ["edge", "graph", "node", "node"]
    drawn = " ".join(each.text for each in picture.iter(f"{SVG}text"))
    assert drawn.split().count(xml_text(text).split()[0]) >= 4
    assert " ".join(xml_text(text)[:900].split()) in " ".join(drawn.split())


@needs_graphviz
def test_dot_has_a_node_for_each_state_and_an_edge_for_each_transition():
    graph = ribbit.load("kuhn-poker").graph(engine="python")
    source = "".join(formats.write_dot(state_diagram(graph)))
    plain = subprocess.run(["dot", "-Tplain"], input=source, capture_output=True, text=True, check=True)
    firsts = [line.split()[0] for line in plain.stdout.splitlines()]
    assert (firsts.count("node"), firsts.count("edge"), plain.stderr) == (graph.states, graph.transitions, "")


@needs_graphviz
def test_graphviz_is_not_waited_for_without_end(monkeypatch):
    monkeypatch.setattr(formats, "DRAWING_SECONDS", 0)
    with pytest.raises(ribbit.SpecError, match=r"had not finished(.|\n)*--depth"):
        list(formats.write_svg(labelled("x")))
