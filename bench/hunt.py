"""What `hunt` finds in ten seconds, and `simulate` beside the release."""

import json
import shlex
import subprocess

from timing import HERE, UNDECIDED, against, cell, medians, ours

SECONDS = 10

# Each instance with its true worst case in moves under the central scheduler, and the share of it that is wanted.
LONG_RUNS = [
    ("maximal-independent-set --graph path:14", 105, 1.0),
    ("election-capped.stab --graph path:4 --ids 2,4,1,3", 42, 1.0),
    ("matching-ids.stab --graph cycle:8", 34, 1.0),
    ("election-hops.stab --graph cycle:5 --ids 1,2,3,4,5", 44, 1.0),
    ("dijkstra-three-state --graph cycle:11", 170, 0.8),
    ("dijkstra --graph ring:12", 185, 0.8),
]

BUGS = ["mmpt-matching-bug.stab --nodes 6..10", "election-capped.stab --set L=4 --nodes 6..12"]

SIMULATIONS = [
    "herman --graph ring:101 --runs 100",
    "dijkstra --graph ring:50 --runs 2000",
    "bfs-tree --graph grid:10x10 --runs 200",
]


def longest(binary: str, instance: str) -> int:
    """A hunt for long runs takes all its time, and ends undecided."""
    command = f"hunt {instance} --as-listed --scheduler central --cost moves --timeout {SECONDS}s --json"
    done = subprocess.run([binary, *shlex.split(command)], capture_output=True, cwd=HERE / "workloads", check=False)
    if done.returncode != UNDECIDED:
        raise RuntimeError(f"{command} failed")
    return int(json.loads(done.stdout)["sizes"][0]["lower"])


def long_runs(binary: str, only: str) -> None:
    print(f"| `hunt --cost moves`, {SECONDS} s | Found | True | Enough |\n|---|---|---|---|")
    for instance, truth, share in LONG_RUNS:
        if only in f"hunt {instance}":
            found = longest(binary, instance)
            if found > truth:
                raise RuntimeError(f"{instance} has a run longer than its worst case")
            print(f"| `{instance}` | {found} | {truth} | {'yes' if found >= share * truth else 'no'} |", flush=True)


def bugs(binary: str, only: str) -> None:
    print("\n| `hunt` | Found | stabcheck |\n|---|---|---|")
    for scope in BUGS:
        if only not in f"hunt {scope}":
            continue
        [own] = medians(ours(binary, f"hunt {scope}", 2 * 60))
        found = "nothing"
        if own.answer is not None:
            check = own.answer["first_violation"]
            [ending] = [claim["counterexample"]["ending"] for claim in check["properties"] if "counterexample" in claim]
            found = f"a {ending} on {check['graph']['nodes']} nodes"
        print(f"| `{scope}` | {found} | {cell(own)} |", flush=True)


def simulations(binary: str, release: str, only: str) -> None:
    print("\n| `simulate` | Mean steps | stabcheck | Release |\n|---|---|---|---|")
    for instance in SIMULATIONS:
        command = f"simulate {instance}"
        if only in command:
            own, old = medians(ours(binary, command, 60), ours(release, command, 60))
            print(
                f"| `{instance}` | {own.answer['steps']['mean']:.0f} | {cell(own)} | {against(old, own)} |", flush=True
            )


def tables(binary: str, release: str, only: str) -> None:
    long_runs(binary, only)
    bugs(binary, only)
    simulations(binary, release, only)
    print()
