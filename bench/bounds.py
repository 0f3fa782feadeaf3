"""Worst cases in rounds on instances too large to list: how close the two ends come, and how soon."""

import shlex
from typing import Any

from proofs import numbered
from timing import Timing, cell, medians, timed

# Each with the widest interval that counts as reached, and its cap in seconds.
INSTANCES = [
    ("bfs-tree --graph grid:5x5", 7, 7, 2),
    ("bfs-tree-count --graph cycle:8", 7, 7, 2),
    ("dfs.stab --graph complete:4", 5, 5, 2),
    (numbered("election-hops", "cycle:10", 10), 15, 15, 2),
    (numbered("election-capped", "path:6", 6), 23, 23, 2),
    (numbered("election-capped", "cycle:6", 6), 0, 36, 120),
    ("matching-ids.stab --graph path:12", 20, 25, 120),
    ("dijm-unison.stab --graph path:7", 0, 14, 120),
]

SWEEPS = [("bfs-tree --up-to 7", 600), ("election-hops.stab --up-to 5", 600)]

# A run past its cap is still timed, so that the table shows by how much it missed.
GRACE = 5


def measure(binary: str, arguments: str, cap: int) -> Timing:
    command = [binary, "measure", *shlex.split(arguments), "--cost", "rounds", "--json"]
    [run] = medians(lambda: timed(command, GRACE * cap, gives_up_with=()))
    return run


def ends(time: Any) -> tuple[float, float]:
    """An end that is not known is as far out as it can be."""
    lower, upper = time.get("lower"), time.get("upper")
    return float(lower or 0), float("inf") if upper in (None, "infinite") else float(upper)


def interval(time: Any) -> str:
    lower, upper = ends(time)
    return f"{lower:g}" if lower == upper else f"{lower:g} to {upper:g}"


def instances(binary: str, only: str) -> None:
    print("| `measure --cost rounds --as-listed` | Configurations | Rounds | Cap | stabcheck |\n|---|---|---|---|---|")
    for instance, least, most, cap in INSTANCES:
        if only not in instance:
            continue
        run = measure(binary, f"{instance} --as-listed", cap)
        size, rounds = "", "unfinished"
        if run.answer is not None:
            size = f"{float(run.answer['configurations']):.0e}".replace("+", "")
            lower, upper = ends(run.answer)
            if lower > most or upper < least:
                raise RuntimeError(f"{instance} takes {least} to {most} rounds, not {interval(run.answer)}")
            is_too_wide = lower < least or upper > most
            rounds = interval(run.answer) + (f", wider than {least} to {most}" if is_too_wide else "")
        print(f"| `{instance}` | {size} | {rounds} | {cap} s | {cell(run)} |", flush=True)


def sweeps(binary: str, only: str) -> None:
    print("\n| `measure --cost rounds` | Rounds, by size | Cap | stabcheck |\n|---|---|---|---|")
    for scope, cap in SWEEPS:
        if only in scope:
            run = measure(binary, scope, cap)
            rounds = "unfinished" if run.answer is None else ", ".join(map(interval, run.answer["sizes"]))
            print(f"| `{scope}` | {rounds} | {cap} s | {cell(run)} |", flush=True)


def tables(binary: str, only: str) -> None:
    instances(binary, only)
    sweeps(binary, only)
    print()
