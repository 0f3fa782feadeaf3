"""Check self-stabilizing protocols from Python.

Each function runs the subcommand of its name, and takes its flags as keywords:

    >>> check("dijkstra", "ring:5", set={"K": 3}, scheduler="central").verdict
    'violated'

Nothing is decided here. `_flags` and `_graphs` write the question, `_command` asks it, and `_result` holds the answer.
"""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike

from ._command import Error, run
from ._graphs import Graph
from ._result import Result, Verdict

__all__ = ["Error", "Graph", "Result", "Verdict", "check", "hunt", "measure", "simulate", "sweep"]


def check(model: str | PathLike[str], graph: Graph | str | PathLike[str], **flags: object) -> Result:
    """Check every property on one graph. The model is a `.stab` file, or the name of a built-in one."""
    return run("check", model, {"graph": graph, **flags})


def sweep(
    model: str | PathLike[str],
    graph: Graph | str | PathLike[str] | None = None,
    *,
    graphs: Iterable[Graph] | str | PathLike[str] | None = None,
    **flags: object,
) -> Result:
    """Check every property on one graph, on each of `graphs`, or on every network `up_to` a size."""
    return run("sweep", model, {"graph": graph, "graphs": graphs, **flags})


def measure(
    model: str | PathLike[str],
    graph: Graph | str | PathLike[str] | None = None,
    *,
    graphs: Iterable[Graph] | str | PathLike[str] | None = None,
    **flags: object,
) -> Result:
    """Compute the stabilization time on one graph, or on the worst of each size."""
    return run("measure", model, {"graph": graph, "graphs": graphs, **flags})


def hunt(model: str | PathLike[str], graph: Graph | str | PathLike[str] | None = None, **flags: object) -> Result:
    """Look for a violation on networks too large to check. Finding none proves nothing."""
    return run("hunt", model, {"graph": graph, **flags})


def simulate(model: str | PathLike[str], graph: Graph | str | PathLike[str], **flags: object) -> Result:
    """Sample random runs on one graph."""
    return run("simulate", model, {"graph": graph, **flags})
