"""Times stabcheck beside an earlier release, Storm and SPIN, checks that they agree, and prints Markdown tables."""

import argparse
import os
from dataclasses import dataclass, replace
from typing import Any

import defaults
import proofs
from timing import SEARCH, Timing, against, cell, medians, ours, outcome, theirs

PEERS = {"sparse": "Storm sparse", "symbolic": "Storm symbolic", "spin": "SPIN"}
TABLES = ("proofs", "defaults", "storm", "search", "threads")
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
    "graphs --family digraphs --nodes 6",
]


def agree(answer: dict[str, Any], value: float) -> bool:
    if "lower" in answer:
        # Storm's default iteration proves no bound, and can stop this far short.
        return abs(float(answer["lower"]) - value) <= value * 1e-4
    return bool(answer["properties"][0]["violations"] == value)


def compare(binary: str, release: str, rows: list[Row], limit: float) -> None:
    print(f"| Command | stabcheck | Release | {' | '.join(PEERS.values())} |\n|---|---|---|---|---|---|")
    known: dict[tuple[str, str], Timing] = {}
    for row in rows:
        own, old = medians(ours(binary, f"{row.command} {SEARCH}", limit), ours(release, row.command, limit))
        cells = dict.fromkeys(PEERS, "")
        for peer in row.peers:
            if (peer, row.question) not in known:
                known[peer, row.question] = theirs(peer, row.question, limit)
            run = known[peer, row.question]
            if run.answer is not None and own.answer is not None and not agree(own.answer, run.answer):
                raise RuntimeError(f"{PEERS[peer]} answers {run.answer} to {row.command}")
            cells[peer] = against(run, own)
        figures = " | ".join([cell(own), against(old, own), *cells.values()])
        print(f"| `{' '.join(row.command.split())}` | {figures} |", flush=True)


def scale(binary: str, release: str, commands: list[str]) -> None:
    print("\n| Command | Result | 2 threads | Release | 1 thread | Speed-up |\n|---|---|---|---|---|---|")
    for command in commands:
        if command.startswith("graphs"):
            run, old = medians(ours(binary, command, 600), ours(release, command, 600))
            print(f"| `{command}` | {outcome(run.answer)} | {cell(run)} | {against(old, run)} | | |", flush=True)
            continue
        contenders = [(binary, 2), (release, 2), (binary, 1)]
        two, old, one = medians(*(ours(program, f"{command} --threads {count}", 600) for program, count in contenders))
        figures = f"{cell(two)} | {against(old, two)} | {one.seconds:.3g} s | {one.seconds / two.seconds:.2f}"
        print(f"| `{command}` | {outcome(two.answer)} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath, help="an optimized build of stabcheck")
    parser.add_argument("release", type=os.path.abspath, help="the same of the release to compare with")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES, help="print only these")
    parser.add_argument("--only", default="", help="run only the commands that contain this text")
    parser.add_argument("--limit", type=float, default=120, help="seconds for each run of the search table")
    parser.add_argument("--no-peers", action="store_true", help="leave Storm and SPIN out of the search table")
    options = parser.parse_args()
    if "proofs" in options.tables:
        proofs.tables(options.binary, options.release, options.only)
    if "defaults" in options.tables:
        defaults.table(options.binary, options.release, options.only)
    if "storm" in options.tables:
        defaults.against_storm(options.binary, options.only)
    if "search" in options.tables:
        rows = [replace(row, peers=()) if options.no_peers else row for row in ROWS if options.only in row.command]
        compare(options.binary, options.release, rows, options.limit)
    if "threads" in options.tables:
        scale(options.binary, options.release, [command for command in SWEEPS if options.only in command])


if __name__ == "__main__":
    main()
