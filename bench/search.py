"""Algorithms as their users write them: the search's time and memory beside a release's, with the same answers."""

import argparse
import os
import shlex
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any

from timing import SEARCH, Timing, against, cell, medians, ours, outcome

ROWS = [
    "measure sdr-unison.stab --graph path:4 --cost rounds",
    "measure dijm-unison.stab --graph path:5 --cost moves",
    "check dijm-unison.stab --graph cycle:6 --property convergence",
    "sweep dlv-election.stab --up-to 3",
    "sweep snap-pif.stab --up-to 3",
    "sweep byzantine-bfs --up-to 4",
    "check k-out-of-l-alternating.stab --graph ring:3",
    "check counter-flushing.stab --graph ring:3",
    "check leader-election --graph complete:4 --property convergence --from 'one_token and colors_agree'",
    "check hidden-fair-layer.stab --graph complete:4 --property convergence",
    "check k-out-of-l --graph ring:6 --set k=3 --set l=4 --property safety",
    "measure crossover-token --graph ring:11 --scheduler central",
    "measure herman --graph ring:19",
    "simulate herman --graph ring:101 --runs 100",
]

# Release 4807b27 finishes none of these, so only the new binary is timed.
CLIFFS = [
    "sweep joined-lists.stab --nodes 5",
    "check ghost-cost.stab --graph ring:8 --property convergence",
    "measure stiff.stab --graph ring:3 --scheduler central --fairness random --cost rounds",
    "check counter-flushing.stab --graph ring:4",
]

# Below this many MiB, a process's size says more about the binary than about the search.
LARGE = 200


@dataclass(frozen=True)
class Comparison:
    own: Timing
    old: Timing


def with_flags(command: str, is_release: bool) -> str:
    """The search alone, on the one instance that is listed."""
    verb = shlex.split(command)[0]
    flags = [SEARCH] if verb in ("check", "sweep") else []
    if verb in ("check", "measure") and not is_release:
        flags.append("--as-listed")
    return " ".join([command, *flags])


def is_same(own: Any, old: Any) -> bool:
    """Two intervals need only overlap, and two simulations draw their own runs."""
    if "upper" in own:
        return bool(own["lower"] <= old["upper"] and old["lower"] <= own["upper"])
    return bool(own.get("verdict") == old.get("verdict"))


def compare(binary: str, release: str, command: str, limit: float) -> Comparison:
    own, old = medians(ours(binary, with_flags(command, False), limit), ours(release, with_flags(command, True), limit))
    if own.answer is None or old.answer is None:
        raise RuntimeError(f"{command} did not finish")
    if not is_same(own.answer, old.answer):
        raise RuntimeError(f"the programs disagree on {command}")
    return Comparison(own, old)


def tables(binary: str, release: str, only: str, limit: float = 120) -> None:
    print("| Command | Result | stabcheck | Release |\n|---|---|---|---|")
    rows = []
    for command in (row for row in ROWS if only in row):
        row = compare(binary, release, command, limit)
        rows.append(row)
        result = "" if command.startswith("simulate") else outcome(row.own.answer)
        print(f"| `{command}` | {result} | {cell(row.own)} | {against(row.old, row.own)} |", flush=True)
    for command in (row for row in CLIFFS if only in row):
        [own] = medians(ours(binary, with_flags(command, False), limit))
        print(f"| `{command}` | {outcome(own.answer)} | {cell(own)} | |", flush=True)
    if rows:
        gains = [row.old.seconds / row.own.seconds for row in rows]
        print(f"\nGeometric mean {geometric_mean(gains):.1f}×, and at least {min(gains):.1f}×.")
    if shares := [row.own.mebibytes / row.old.mebibytes for row in rows if row.old.mebibytes > LARGE]:
        print(f"Where the release takes over {LARGE} MiB, at most {max(shares):.0%} of its memory.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath, help="an optimized build of stabcheck")
    parser.add_argument("release", type=os.path.abspath, help="the same of the release to compare with")
    parser.add_argument("--only", default="", help="run only the commands that contain this text")
    parser.add_argument("--limit", type=float, default=120, help="seconds for each run")
    options = parser.parse_args()
    tables(options.binary, options.release, options.only, options.limit)


if __name__ == "__main__":
    main()
