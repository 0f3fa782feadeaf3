"""Whether anything has become slower than in the last release, or answers differently."""

from statistics import geometric_mean
from typing import Any

import proofs
import rings
from timing import SEARCH, against, cell, listed, medians, ours, outcome

CONVERGENCE = "--property convergence"

# The search on what users ask: the distributed scheduler, starts, fairness, moves and rounds.
SEARCHED = [
    f"check dijkstra --graph ring:8 --no-reduce {CONVERGENCE}",
    f"check unison.stab --graph cycle:7 {CONVERGENCE}",
    f"check election-capped.stab --graph path:4 --ids 2,4,1,3 {CONVERGENCE}",
    f"check election-headroom.stab --graph complete:3 --ids 1,2,3 {CONVERGENCE}",
    f"check dijkstra --graph ring:7 --from true --no-reduce {CONVERGENCE}",
    "check dijkstra --graph ring:8 --from 'faults <= 1'",
    f"check maximum.stab --graph path:2 --set K=2000 {CONVERGENCE}",
    f"check greedy-coloring.stab --graph cycle:11 --fairness strong {CONVERGENCE}",
    f"check greedy-coloring.stab --graph cycle:8 --fairness bounded:2 {CONVERGENCE}",
    "measure election-capped.stab --graph complete:3 --ids 2,1,3 --cost rounds",
    "measure matching-ids.stab --graph cycle:7 --cost rounds",
    "measure matching-ids.stab --up-to 5 --cost moves",
    "measure maximal-independent-set --graph star:16 --cost moves",
    f"check crossover-leader --graph ring:4 {CONVERGENCE}",
    f"check crossover-token --graph complete:5 {CONVERGENCE}",
    f"check dijkstra --graph ring:9 {CONVERGENCE}",
    f"check leader-election --graph ring:4 {CONVERGENCE}",
    "check dijkstra --graph ring:10 --from 'faults <= 1' --max-memory 2G",
]
CAP = 120

COMMANDS = [
    *(f"{command} {SEARCH}" for command in SEARCHED),
    *(f"check {instance} {proofs.CLAIMS}" for instance, _ in proofs.CHECKS),
    *(f"sweep {scope} {proofs.CLAIMS}" for scope, _ in proofs.SWEEPS),
    *(" ".join(row.command.split()) for row in rings.ROWS),
    *rings.SWEEPS,
    "graphs --family digraphs --nodes 6",
]


def essence(answer: Any) -> Any:
    """What two versions must agree on. They may show different runs, and a proof gives no counts."""
    if not isinstance(answer, dict):
        return answer
    if "sizes" in answer:
        return [[size.get(key) for key in ("nodes", "graphs", "violating", "exact")] for size in answer["sizes"]]
    if "properties" in answer:
        return [claim["verdict"] for claim in answer["properties"]]
    return f"{answer['upper']:.4g}"


def table(binary: str, release: str, only: str) -> None:
    print("| Command | Result | stabcheck | Release |\n|---|---|---|---|")
    ratios = []
    for command in dict.fromkeys(command for command in COMMANDS if only in command):
        own, old = medians(ours(binary, listed(command), CAP), ours(release, command, CAP), seconds=2)
        if own.answer is not None and old.answer is not None and essence(own.answer) != essence(old.answer):
            raise RuntimeError(f"the release answers differently to {command}")
        print(f"| `{command}` | {outcome(own.answer)} | {cell(own)} | {against(old, own)} |", flush=True)
        ratios.append(old.seconds / own.seconds)
    if ratios:
        print(f"\nThe geometric mean is {geometric_mean(ratios):.2f}×, and the least {min(ratios):.2f}×.\n")
