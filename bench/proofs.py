"""Instances too large to list: who decides closure and convergence within a cap."""

from typing import Any

from timing import against, cell, listed, medians, on_export, ours, outcome

CLAIMS = "--property closure --property convergence"


def numbered(model: str, graph: str, nodes: int, flags: str = "") -> str:
    """With identifiers from 1, so that the fake one is the least."""
    return f"{model}.stab --graph {graph} --ids {','.join(str(node + 1) for node in range(nodes))} {flags}".strip()


# Each with its cap in seconds.
CHECKS = [
    (numbered("election-capped", "path:4", 4), 60),
    (numbered("election-capped", "complete:5", 5), 20),
    (numbered("election-capped", "cycle:8", 8), 20),
    (numbered("election-hops", "cycle:10", 10), 20),
    ("bfs-tree --graph grid:5x5", 20),
    (numbered("election-hops", "cycle:8", 8, "--set bug=1"), 60),
    (numbered("election-hops", "cycle:8", 8, "--set bug=2"), 60),
    (numbered("election-saturating", "cycle:6", 6), 60),
]

SWEEPS = [
    ("election-capped.stab --up-to 4", 60),
    ("election-hops.stab --up-to 5", 600),
    ("bfs-tree --up-to 7", 600),
    ("dfs.stab --up-to 4", 600),
    ("election-capped.stab --up-to 5", 600),
]


def result(answer: Any) -> str:
    if answer is None:
        return outcome(answer)
    endings = [claim["counterexample"]["ending"] for claim in answer["properties"] if "counterexample" in claim]
    return ", ".join(endings) or str(answer["verdict"])


def checks(binary: str, only: str) -> None:
    print("| `check` | Configurations | Result | Cap | stabcheck | Storm sparse | Storm symbolic |")
    print("|---|---|---|---|---|---|---|")
    for instance, cap in CHECKS:
        command = f"check {instance} {CLAIMS}"
        if only not in command:
            continue
        [own] = medians(ours(binary, listed(command), cap))
        peers = on_export(binary, instance, "convergence closure", cap)
        verdicts = set() if own.answer is None else {own.answer["verdict"] == "holds"}
        verdicts |= {run.answer for run in peers if run is not None and run.answer is not None}
        if len(verdicts) > 1:
            raise RuntimeError(f"the programs disagree on {command}")
        size = f"{float(own.answer['configurations']):.0e}".replace("+", "") if own.answer else ""
        others = " | ".join("no export" if run is None else against(run, own) for run in peers)
        print(f"| `{instance}` | {size} | {result(own.answer)} | {cap} s | {cell(own)} | {others} |", flush=True)


def tables(binary: str, only: str) -> None:
    checks(binary, only)
    print("\n| `sweep` | Result | Instances | Cap | stabcheck |\n|---|---|---|---|---|")
    for scope, cap in SWEEPS:
        command = f"sweep {scope} {CLAIMS}"
        if only in command:
            [own] = medians(ours(binary, command, cap))
            instances = f"{own.answer['statistics']['instances']:,}" if own.answer else ""
            print(f"| `{scope}` | {outcome(own.answer)} | {instances} | {cap} s | {cell(own)} |", flush=True)
    print()
