#!/usr/bin/env python3
"""Prints the tables of docs/classics.md: each classic swept, and measured on one network, as far as the time allows."""

import argparse
import json
import resource
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

SCHEDULERS = ("distributed", "locally-central", "central", "synchronous")


@dataclass(frozen=True)
class Classic:
    model: str
    cost: str
    published: str
    sizes: range = range(2, 40)
    schedulers: tuple[str, ...] = SCHEDULERS


CLASSICS = (
    Classic("dijkstra", "steps", "exactly 3n(n-1)/2 - n - 1 from n = 4"),
    Classic("dijkstra-three-state", "moves", "between 11n²/6 - O(n) and 67n²/18 + O(n)", range(3, 40)),
    Classic("dijkstra-four-state", "moves", "none in the paper"),
    Classic("herman", "steps", "at most 4n²/27", range(3, 40, 2)),
    Classic("israeli-jalfon", "steps", "none found", schedulers=("central",)),
    Classic("unison-synchronous", "steps", "at most n²"),
    Classic("unison-asynchronous", "rounds", "none found"),
    Classic("bfs-tree", "rounds", "optimal, which we read as the diameter"),
    Classic("bfs-tree-count", "rounds", "none for the composition"),
    Classic("coloring", "moves", "O(n·max_degree)"),
    Classic("maximal-independent-set", "rounds", "O(n)"),
    Classic("matching", "moves", "at most 2m + n, for m edges"),
    Classic("naive-election", "rounds", "wrong on purpose"),
)


@dataclass(frozen=True)
class Bound:
    """A published bound, to be held against one shape of network."""

    model: str
    cost: str
    shape: str
    published: str
    value: Callable[[int], int]
    """On so many nodes of that shape."""


BOUNDS = (
    Bound("bfs-tree", "rounds", "path", "D", lambda n: n - 1),
    Bound("bfs-tree", "rounds", "cycle", "D", lambda n: n // 2),
    Bound("maximal-independent-set", "rounds", "path", "O(n), read as n", lambda n: n),
    Bound("matching-ids", "rounds", "path", "2n + 1", lambda n: 2 * n + 1),
    Bound("polynomial-election", "rounds", "path", "3n + D", lambda n: 4 * n - 1),
    Bound("unison-polynomial", "rounds", "path", "2D + 2", lambda n: 2 * n),
    Bound("unison-synchronous", "steps", "path", "n²", lambda n: n * n),
)
LARGE_SIZES = (3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 100, 200)


def cpu_spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def answer_within(command: list[str], seconds: int) -> dict[str, Any] | None:
    """Nothing if it is undecided, or needs more CPU time."""
    limited = ["sh", "-c", f'ulimit -t {seconds}; exec "$@"', "sh", *command, "--json"]
    run = subprocess.run(limited, capture_output=True, text=True, check=False)
    if run.returncode == 2:
        raise SystemExit(run.stderr)
    return dict(json.loads(run.stdout)) if run.returncode in (0, 1) else None


def by_size(command: list[str], sizes: range, seconds: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """Runs a command on one size after another, while all of them together fit in the time."""
    start = cpu_spent()
    before = 0.0
    for nodes in sizes:
        began = cpu_spent()
        left = max(1, round(seconds - (began - start)))
        answer = answer_within([*command, "--nodes", str(nodes)], left)
        if answer is None:
            return
        yield nodes, answer
        # Each size has grown by at least the factor before it, so a hopeless one is not started.
        took = cpu_spent() - began
        if before > 0.05 and took * took / before > seconds - (cpu_spent() - start):
            return
        before = took


def converges_up_to(command: list[str], classic: Classic, scheduler: str, seconds: int) -> int | None:
    """The largest size swept, or nothing if closure or convergence fails."""
    sweep = [*command, "--scheduler", scheduler, "--property", "closure", "--property", "convergence"]
    largest = None
    for nodes, answer in by_size(sweep, classic.sizes, seconds):
        if answer["verdict"] != "holds":
            return None
        largest = nodes
    return largest


def row(binary: str, classic: Classic, seconds: int) -> list[str]:
    budget = ["--max-memory", "2G"]
    reached: dict[str, int] = {}
    for scheduler in classic.schedulers:
        if largest := converges_up_to([binary, "sweep", classic.model, *budget], classic, scheduler, seconds):
            reached[scheduler] = largest
        # Every step of the other schedulers is a distributed one.
        if "distributed" in reached:
            break
    if not reached:
        return [f"`{classic.model}`", "", "none", "infinite", classic.published]
    measure = [binary, "measure", classic.model, "--cost", classic.cost, *budget]
    measured = list(by_size(measure, classic.sizes, seconds // 4))
    times = [(nodes, answer["sizes"][-1]["upper"]) for nodes, answer in measured[-3:]]
    values = ", ".join(value if isinstance(value, str) else f"{value:.4g}" for _, value in times)
    worst = f"{values} {classic.cost} on {', '.join(str(nodes) for nodes, _ in times)} nodes"
    schedulers = "all" if "distributed" in reached else ", ".join(reached)
    return [f"`{classic.model}`", str(min(reached.values())), schedulers, worst, classic.published]


def large_row(binary: str, bound: Bound, seconds: int) -> list[str]:
    """The largest network on which the time is exact. Every time on the way must be within the bound."""
    cells = ["", "not reached", bound.published]
    for nodes in LARGE_SIZES:
        graph = f"{bound.shape}:{nodes}"
        measure = [binary, "measure", bound.model, "--graph", graph, "--as-listed", "--cost", bound.cost]
        answer = answer_within([*measure, "--engine", "proof", "--max-memory", "2G"], seconds)
        if answer is None:
            break
        time = float("inf") if answer["upper"] == "infinite" else float(answer["upper"])
        if time > bound.value(nodes):
            raise SystemExit(f"{bound.model} takes {time:g} {bound.cost} on {graph}, past {bound.published}")
        cells = [f"`{graph}`", f"{time:g} {bound.cost}", f"{bound.published} = {bound.value(nodes)}"]
    return [f"`{bound.model}`", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of stabcheck")
    parser.add_argument("models", nargs="*", help="only these")
    parser.add_argument("--seconds", type=int, default=60, help="CPU time for a sweep; measuring gets a quarter")
    parser.add_argument("--large", action="store_true", help="only the second table")
    options = parser.parse_args()
    if not options.large:
        print("| Model | Swept up to | Stabilizes under | True worst case | Published bound |\n|---|---|---|---|---|")
        for classic in CLASSICS:
            if not options.models or classic.model in options.models:
                print(f"| {' | '.join(row(options.binary, classic, options.seconds))} |", flush=True)
        print()
    print("| Model | Network | True worst case | Published bound |\n|---|---|---|---|")
    for bound in BOUNDS:
        if not options.models or bound.model in options.models:
            print(f"| {' | '.join(large_row(options.binary, bound, options.seconds // 4))} |", flush=True)


if __name__ == "__main__":
    main()
