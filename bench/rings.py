"""The search beside Storm and SPIN, mostly on rings, and on one thread and two."""

from dataclasses import dataclass
from typing import Any

from timing import SEARCH, Timing, against, cell, listed, medians, on_export, ours, outcome, theirs

PEERS = {"sparse": "Storm sparse", "symbolic": "Storm symbolic", "spin": "SPIN"}
CENTRAL = "--scheduler central"
CONVERGENCE = "--property convergence"
STORM = ("sparse", "symbolic")


@dataclass(frozen=True)
class Row:
    command: str
    """For stabcheck."""
    question: str
    """For peers.py."""
    peers: tuple[str, ...]


def converges(model: str, nodes: int, flags: str, peers: tuple[str, ...]) -> Row:
    return Row(f"check {model} --graph ring:{nodes} {flags} {CONVERGENCE}", f"converges {model} {nodes}", peers)


def takes(model: str, nodes: int, flags: str) -> Row:
    return Row(f"measure {model} --graph ring:{nodes} {flags}", f"time {model} {nodes}", STORM)


ROWS = [
    converges("crossover-token", 11, f"{CENTRAL} --no-reduce", STORM),
    converges("crossover-token", 11, CENTRAL, STORM),
    converges("dijkstra", 8, f"{CENTRAL} --no-reduce", tuple(PEERS)),
    converges("dijkstra", 8, CENTRAL, tuple(PEERS)),
    converges("dijkstra", 10, CENTRAL, ("symbolic",)),
    converges("herman", 21, "", ("symbolic",)),
    converges("herman", 25, "", ("symbolic",)),
    takes("herman", 15, ""),
    takes("crossover-token", 9, CENTRAL),
    takes("dijkstra", 8, CENTRAL),
    Row(
        "check k-out-of-l --graph ring:6 --set k=3 --set l=4 --property safety",
        "safety k-out-of-l N=6 K=3 L=4",
        ("spin",),
    ),
]

SWEEPS = [
    f"sweep crossover-token --up-to 4 {CONVERGENCE}",
    f"sweep random-token --up-to 5 {CENTRAL} --fairness unfair --keep-going {CONVERGENCE}",
    f"sweep leader-election --up-to 3 --property closure {CONVERGENCE}",
    f"sweep crossover-leader --up-to 3 --property closure {CONVERGENCE}",
    f"check dijkstra --graph ring:9 {CENTRAL} --no-reduce {CONVERGENCE}",
    ROWS[-1].command,
    f"measure crossover-token --graph ring:11 {CENTRAL}",
    "measure herman --graph ring:19",
]


def agree(answer: dict[str, Any], value: float) -> bool:
    if "lower" in answer:
        # Storm's default iteration proves no bound, and can stop this far short.
        return abs(float(answer["lower"]) - value) <= value * 1e-4
    return bool(answer["properties"][0]["violations"] == value)


def compare(binary: str, rows: list[Row], limit: float) -> None:
    print(f"| Command | stabcheck | {' | '.join(PEERS.values())} |\n|---|---|---|---|---|")
    known: dict[tuple[str, str], Timing] = {}
    for row in rows:
        [own] = medians(ours(binary, listed(f"{row.command} {SEARCH}"), limit))
        cells = dict.fromkeys(PEERS, "")
        for peer in row.peers:
            if (peer, row.question) not in known:
                known[peer, row.question] = theirs(peer, row.question, limit)
            run = known[peer, row.question]
            if run.answer is not None and own.answer is not None and not agree(own.answer, run.answer):
                raise RuntimeError(f"{PEERS[peer]} answers {run.answer} to {row.command}")
            cells[peer] = against(run, own)
        figures = " | ".join([cell(own), *cells.values()])
        print(f"| `{' '.join(row.command.split())}` | {figures} |", flush=True)


def scale(binary: str, commands: list[str]) -> None:
    print("\n| Command | Result | 2 threads | 1 thread | Speed-up |\n|---|---|---|---|---|")
    for command in commands:
        two, one = medians(*(ours(binary, listed(f"{command} --threads {count}"), 600) for count in (2, 1)))
        figures = f"{cell(two)} | {one.seconds:.3g} s | {one.seconds / two.seconds:.2f}"
        print(f"| `{command}` | {outcome(two.answer)} | {figures} |", flush=True)


# Under the distributed scheduler, on the export.
AGAINST_STORM = [
    "dijkstra --graph ring:8",
    "unison.stab --graph cycle:7",
    "election-capped.stab --graph path:4 --ids 2,4,1,3",
    "crossover-token --graph ring:9",
]
STORM_CAP = 20


def against_storm(binary: str, only: str) -> None:
    print("| Command | stabcheck | Storm sparse | Storm symbolic |\n|---|---|---|---|")
    for instance in AGAINST_STORM:
        command = f"check {instance} {CONVERGENCE}"
        if only not in command:
            continue
        [own] = medians(ours(binary, listed(f"{command} {SEARCH}"), STORM_CAP), seconds=3)
        peers = on_export(binary, instance, "convergence", STORM_CAP)
        answers = [run.answer for run in peers if run is not None and run.answer is not None]
        if own.answer is not None and any(answer != (own.answer["verdict"] == "holds") for answer in answers):
            raise RuntimeError(f"Storm answers differently to {command}")
        others = " | ".join("no export" if run is None else against(run, own) for run in peers)
        print(f"| `{command}` | {cell(own)} | {others} |", flush=True)
    print()
