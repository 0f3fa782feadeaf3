"""The package against the real command, which is the wheel's or else the one on the PATH."""

import html
import re
from fractions import Fraction
from pathlib import Path
from typing import cast

import networkx as nx
import pandas as pd
import pytest

import stabcheck

INPUTS = """protocol inputs on graphs with root
input weight: 1..3 on edges
input wants: bool
var x: bool
rule follow when x != wants { x := wants }
property light: always all(p.outs[q].weight < 3 for p in nodes, q in p.neighbors if p.root)
property modest: always not root.wants
"""


@pytest.fixture
def inputs(tmp_path: Path) -> Path:
    path = tmp_path / "my inputs.stab"
    path.write_text(INPUTS)
    return path


def ring(nodes: int) -> stabcheck.Graph:
    graph: stabcheck.Graph = nx.cycle_graph(nodes, create_using=nx.DiGraph)
    return graph


def test_a_verdict_is_a_value_and_only_holds_is_true() -> None:
    holding = stabcheck.check("dijkstra", ring(4))
    assert holding
    assert holding.properties == {"closure": "holds", "convergence": "holds"}
    violated = stabcheck.check("dijkstra", "ring:4", set={"K": 2})
    assert not violated
    assert violated.verdict == "violated"
    assert violated.properties["convergence"] == "violated"


def test_what_runs_out_of_memory_is_undecided() -> None:
    result = stabcheck.check("dijkstra", ring(9), engine="reference", max_memory="1M")
    assert result.verdict == "undecided"
    assert not result


def test_a_sweep_takes_a_size_a_graph_or_many() -> None:
    by_size = pd.DataFrame(stabcheck.sweep("coloring", nodes=range(3, 5)).rows)
    assert list(by_size["graphs"]) == [2, 6]
    atlas = (graph for graph in nx.graph_atlas_g() if len(graph) in (3, 4) and nx.is_connected(graph))
    assert pd.DataFrame(stabcheck.sweep("coloring", graphs=atlas).rows).equals(by_size)
    assert stabcheck.sweep("naive-election", nx.path_graph(3)).verdict == "violated"


def test_attributes_give_the_inputs_and_any_node_can_be_the_root(inputs: Path) -> None:
    nodes = [(0, 1), 'a "b" \\', "Zürich"]
    graph = nx.Graph()
    graph.add_edge(nodes[0], nodes[1], weight=1)
    graph.add_edge(nodes[1], nodes[2], weight=3.0)
    nx.set_node_attributes(graph, dict(zip(nodes, [True, False, False])), "wants")
    first = stabcheck.check(inputs, graph, root=nodes[0])
    assert first.report["graph"]["names"] == [str(node) for node in nodes]
    assert first.properties == {"light": "holds", "modest": "violated"}
    assert stabcheck.check(inputs, graph, root=nodes[1]).properties == {"light": "violated", "modest": "holds"}


def test_lists_follow_the_graphs_own_order(inputs: Path) -> None:
    graph = nx.Graph([(2, 1), (1, 0)])
    result = stabcheck.check(inputs, graph, root=2, input={"wants": [False, True, True], "weight": (1, 3)})
    assert result.verdict == "holds"


def test_a_range_of_a_parameter_gives_a_row_for_each_value() -> None:
    result = stabcheck.check("dijkstra", ring(4), set={"K": range(2, 5)}, property=["closure", "convergence"])
    assert [(row["K"], row["verdict"]) for row in result.rows] == [(2, "violated"), (3, "violated"), (4, "holds")]


def test_a_time_has_a_verdict_only_against_a_bound() -> None:
    time = stabcheck.measure("herman", ring(3), set={"bias": Fraction(1, 2)}, exact=True)
    assert time.verdict is None
    assert time.report["exact"] == "4/3"
    assert time.rows[0]["upper"] == pytest.approx(4 / 3)
    assert stabcheck.measure("dijkstra", ring(3), bound="steps <= 2").verdict == "violated"
    assert stabcheck.measure("dijkstra", ring(3), bound="steps <= 2", from_="legitimate").verdict == "holds"


def test_samples_never_hold() -> None:
    runs = stabcheck.simulate("dijkstra", ring(5), runs=20, seed=1)
    assert runs.report["stabilized"] == 20
    assert not runs
    assert stabcheck.hunt("dijkstra", ring(5), set={"K": 2}).verdict == "violated"


def test_the_page_shows_in_a_frame_and_can_be_kept(tmp_path: Path) -> None:
    result = stabcheck.check("dijkstra", "ring:4", set={"K": 2}, html=tmp_path / "page.html")
    frame = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', result._repr_html_())
    assert frame
    base = '<base href="about:srcdoc">'
    assert base in html.unescape(frame[1])
    assert html.unescape(frame[1]).replace(base, "") == (tmp_path / "page.html").read_text("utf-8")


def test_errors_are_exceptions() -> None:
    with pytest.raises(stabcheck.Error, match="dijkstra"):
        stabcheck.check("dijkstar", "ring:3")
    with pytest.raises(stabcheck.Error, match="--shceduler"):
        stabcheck.check("dijkstra", "ring:3", shceduler="central")
    with pytest.raises(stabcheck.Error, match="not connected"):
        stabcheck.check("coloring", nx.Graph([(0, 1), (2, 3)]))
    with pytest.raises(ValueError, match="print alike"):
        stabcheck.check("coloring", nx.Graph([(0, 1), (0, "1")]))
    with pytest.raises(TypeError, match="not list"):
        stabcheck.check("coloring", cast(stabcheck.Graph, [(0, 1)]))


def test_the_commands_warnings_are_pythons() -> None:
    with pytest.warns(UserWarning, match="repeated"):
        assert stabcheck.check("coloring", nx.MultiGraph([(0, 1), (0, 1)]))
