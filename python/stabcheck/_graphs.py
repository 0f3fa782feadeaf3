"""Writes networkx graphs in DOT, which holds several graphs with their names and attributes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class Graph(Protocol):
    """What is used of a networkx `Graph` or `DiGraph`, so that networkx need not be installed."""

    @property
    def nodes(self) -> Any: ...

    @property
    def edges(self) -> Any: ...

    def is_directed(self) -> bool: ...


def to_dot(graph: Graph) -> str:
    """The nodes and edges keep their order. An attribute gives the model's input of its name."""
    if len({str(node) for node in graph.nodes}) < len(graph.nodes):
        raise ValueError("two nodes of the graph print alike, as 1 and '1' do; rename one")
    kind = "digraph" if graph.is_directed() else "graph"
    arrow = "->" if graph.is_directed() else "--"
    lines = [f"{kind} {{", "numbered_as_listed=true"]
    for node, attributes in graph.nodes(data=True):
        lines.append(f"{_quoted(node)} {_attributes(attributes)}")
    for source, target, attributes in graph.edges(data=True):
        lines.append(f"{_quoted(source)} {arrow} {_quoted(target)} {_attributes(attributes)}")
    return "\n".join(lines) + "\n}\n"


def spelt(value: object) -> str:
    """A value as the language writes it."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (set, frozenset)):
        return "{" + ", ".join(sorted(map(spelt, value))) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(spelt, value)) + "]"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(spelt, value)) + ")"
    return str(value)


def _attributes(attributes: Mapping[object, object]) -> str:
    return "[" + ", ".join(f"{_quoted(key)}={_quoted(spelt(value))}" for key, value in attributes.items()) + "]"


def _quoted(name: object) -> str:
    return '"' + str(name).replace("\\", "\\\\").replace('"', '\\"') + '"'
