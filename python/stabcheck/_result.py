"""The answer to one question."""

from __future__ import annotations

import csv
import html
import io
import math
import re
from dataclasses import dataclass
from typing import Any, Literal

Verdict = Literal["holds", "violated", "undecided"]

_VERDICT_OF_EXIT_CODE: dict[int, Verdict] = {1: "violated", 3: "undecided"}
_PAGE_HEIGHT = "40em"


@dataclass(frozen=True, repr=False)
class Result:
    """It is true only if its verdict is "holds", so that `assert check(...)` means what it says."""

    report: dict[str, Any]
    """The document that `--json` prints."""
    rows: list[dict[str, str | float | None]]
    """The table that `--csv` writes, for `pandas.DataFrame`."""
    html: str
    """The page that `--html` writes."""
    exit_code: int

    @property
    def verdict(self) -> Verdict | None:
        """`None` where nothing was claimed and nothing went wrong, as for a time without a bound."""
        stated: Verdict | None = self.report.get("verdict")
        return _VERDICT_OF_EXIT_CODE.get(self.exit_code, stated)

    @property
    def properties(self) -> dict[str, Verdict]:
        """The verdict of each property of a check or a sweep."""
        return {claim["name"]: claim["verdict"] for claim in self.report.get("properties", [])}

    def __bool__(self) -> bool:
        return self.verdict == "holds"

    def __repr__(self) -> str:
        return f"Result(verdict={self.verdict!r}, rows={self.rows!r})"

    def _repr_html_(self) -> str:
        # Without a base, a link within the page would lead to the notebook's own address.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        # The frame keeps the page's styles and script apart from the notebook's.
        return (
            f'<iframe title="stabcheck report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {_PAGE_HEIGHT}; border: 0" srcdoc="{html.escape(page)}"></iframe>'
        )


def rows_of(table: str) -> list[dict[str, str | float | None]]:
    # One cell may hold a whole graph.
    csv.field_size_limit(max(csv.field_size_limit(), len(table)))
    return [{heading: _value(cell) for heading, cell in row.items()} for row in csv.DictReader(io.StringIO(table))]


def _value(cell: str) -> str | float | None:
    # The apostrophe only keeps a spreadsheet from taking text for a formula.
    text = re.sub(r"^'(?=[-+=@])", "", cell)
    if re.fullmatch(r"-?[0-9]{1,300}", text):
        return int(text)
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?", text):
        return float(text)
    return {"": None, "infinite": math.inf, "-infinite": -math.inf}.get(text, text)
