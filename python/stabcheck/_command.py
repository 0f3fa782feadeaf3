"""Runs the `stabcheck` command, and collects its JSON, its table and its page."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from decimal import Decimal
from importlib import metadata
from pathlib import Path

from ._flags import arguments
from ._graphs import Graph, to_dot
from ._result import Result, rows_of

# The exit codes that come with an answer: it holds, it is violated, or it is undecided.
_ANSWERED = (0, 1, 3)


class Error(Exception):
    """The command refused the question, or the model failed. The message is the command's own."""


def run(subcommand: str, model: str | os.PathLike[str], keywords: Mapping[str, object]) -> Result:
    flags = dict(keywords)
    graphs = _take_graphs(flags)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(str(flags.pop("html", None) or Path(folder, "page.html")))
        table = Path(str(flags.pop("csv", None) or Path(folder, "table.csv")))
        command = [_executable(), subcommand, "--json", f"--html={page}", f"--csv={table}"]
        for keyword, value in flags.items():
            command += arguments(keyword, value)
        command += ["--", os.fspath(model)]
        ended = subprocess.run(command, input=graphs, capture_output=True, encoding="utf-8", check=False)
        message = ended.stderr.strip()
        if ended.returncode not in _ANSWERED or not ended.stdout:
            raise Error(message or f"stabcheck ended with code {ended.returncode}, and no report")
        if message:
            warnings.warn(message, stacklevel=3)
        # A count of configurations may have more digits than `int` takes from a string.
        report = json.loads(ended.stdout, parse_int=lambda digits: int(Decimal(digits)))
        return Result(report, rows_of(table.read_text("utf-8")), page.read_text("utf-8"), ended.returncode)


def _take_graphs(flags: dict[str, object]) -> str:
    """Points the flags that hold networkx graphs at standard input, and gives the text for it."""
    graphs: list[object] = []
    for keyword in ("graph", "graphs"):
        value = flags.get(keyword)
        if value is None or isinstance(value, (str, os.PathLike)):
            continue
        is_several = keyword == "graphs" and not isinstance(value, Graph)
        graphs += value if is_several and isinstance(value, Iterable) else [value]
        flags[keyword] = "-"
    texts = []
    for graph in graphs:
        if not isinstance(graph, Graph):
            raise TypeError(f"a graph is a networkx graph, a path or a string, not {type(graph).__name__}")
        texts.append(to_dot(graph))
    return "".join(texts)


def _executable() -> str:
    """The command from this package's wheel, which need not be on a notebook's PATH. A clone uses the one that is."""
    for distribution in metadata.distributions(name="stabcheck"):
        for file in distribution.files or []:
            if file.name in ("stabcheck", "stabcheck.exe"):
                return str(file.locate())
    return "stabcheck"
