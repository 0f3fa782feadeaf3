"""The token paper's elections, which only stairs decide on 4 nodes."""

from proofs import CLAIMS
from timing import cell, listed, medians, ours, outcome

MINUTE = 60
MEMORY = "--max-memory 4G"

# Each with its cap in seconds.
ROWS = [
    ("check leader-election --graph complete:4", 5),
    ("check crossover-leader --graph complete:4", 5),
    ("sweep leader-election --up-to 4", 10 * MINUTE),
    ("sweep crossover-leader --up-to 4", 20 * MINUTE),
]

# A run past its cap is still timed, so that the table shows by how much it missed.
GRACE = 2


def tables(binary: str, only: str) -> None:
    print("| Command | Result | Cap | stabcheck |\n|---|---|---|---|")
    for command, cap in ROWS:
        if only in command:
            [own] = medians(ours(binary, f"{listed(command)} {CLAIMS} {MEMORY}", GRACE * cap))
            print(f"| `{command}` | {outcome(own.answer)} | {cap} s | {cell(own)} |", flush=True)
    print()
