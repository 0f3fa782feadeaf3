"""Turns keywords into the command's flags. Which flags exist is for the command to say."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from ._graphs import spelt

# For these, each item of a list is a flag of its own. Elsewhere the items are joined by commas.
_REPEATED = {"--bound", "--byzantine-at", "--input", "--property", "--prove", "--set"}
# These name nodes, and a node may be a tuple.
_NAMING_NODES = {"--byzantine-at", "--root"}


def arguments(keyword: str, value: object) -> list[str]:
    """`up_to=4` is `--up-to=4`. A final underscore is dropped, since Python reserves `from`."""
    flag = "--" + keyword.rstrip("_").replace("_", "-")
    if value is None or value is False:
        return []
    if value is True:
        return [flag]
    if flag in _NAMING_NODES:
        nodes = value if isinstance(value, (list, set, range)) else [value]
        return [f"{flag}={node}" for node in nodes]
    if isinstance(value, Mapping):
        return [f"{flag}={name}={_text(item, has_ranges=flag == '--set')}" for name, item in value.items()]
    if flag in _REPEATED and isinstance(value, (list, tuple)):
        return [f"{flag}={item}" for item in value]
    return [f"{flag}={_text(value, has_ranges=flag == '--nodes')}"]


def _text(value: object, *, has_ranges: bool) -> str:
    if has_ranges and isinstance(value, range) and value.step == 1:
        return f"{value.start}..{value.stop - 1}"
    if isinstance(value, (str, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, Iterable) and not isinstance(value, (set, frozenset)):
        return ",".join(map(spelt, value))
    return spelt(value)
