"""Safety from the starts: stabcheck against the `pdr` of ABC, which is Debian's berkeley-abc.

stabcheck gets the model as it is written, so it must also prove that the levels stay below some cap. ABC gets a
circuit of the model with that cap put in, and only the one property. The circuit is written by the `circuit` example of
stabcheck-proof: `cargo build --release -p stabcheck-proof --example circuit`.
"""

import argparse
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import HERE, Timing, against, cell, medians, ours, timed

ABC_SCRIPT = "scleanup; dc2; pdr"
LIMIT = 120

# A level stops at 2n - 1, which stands for all that are larger, and which no run reaches.
CAPPED_LEVELS = [
    ("var L: 0.. from 0..(if root then 0 else n-1)", "var L: 0..(if root then 0 else 2 * n - 1)"),
    ("L := par.L + 1", "L := min(par.L + 1, 2 * n - 1)"),
    ("init when ", "init when all(p.L < n for p in nodes) and "),
]


@dataclass(frozen=True)
class Race:
    model: str
    graph: str
    claim: str


RACES = [
    Race("snap-pif.stab", "path:4", "snap"),
    Race("snap-pif.stab", "cycle:4", "snap"),
    Race("snap-pif.stab", "path:6", "snap"),
    Race("snap-pif-bug.stab", "cycle:4", "snap"),
]

# Each with its cap in seconds.
CHECKS = [
    ("inductive.stab --graph ring:8", 1),
    ("polynomial-election --graph path:6 --as-listed", 20),
]


def capped(model: str) -> str:
    text = (HERE / "workloads" / model).read_text()
    for old, new in CAPPED_LEVELS:
        if text.count(old) != 1:
            raise RuntimeError(f"{model} should have `{old}` once")
        text = text.replace(old, new)
    return text


def abc(circuit: Path) -> Timing:
    """The answer is whether the property holds. `timed` wants JSON, so ABC's last words are turned into that."""
    verdict = "sed -n -e 's/^Property proved.*/true/p' -e 's/^Output .* was asserted.*/false/p'"
    return timed(["sh", "-c", f'berkeley-abc -c "read {circuit}; {ABC_SCRIPT}" | {verdict}'], LIMIT)


def race(binary: str, exporter: str, row: Race) -> str:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / row.model
        circuit = Path(folder) / "circuit.aig"
        model.write_text(capped(row.model))
        subprocess.run([exporter, model, row.graph, row.claim, circuit], check=True)
        command = f"check {row.model} --graph {row.graph} --as-listed --property {row.claim}"
        own, peer = medians(ours(binary, command, LIMIT), lambda: abc(circuit))
    verdict = "unfinished" if own.answer is None else own.answer["verdict"]
    if own.answer is not None and peer.answer is not None and peer.answer != (verdict == "holds"):
        raise RuntimeError(f"the programs disagree on {command}")
    return f"| `{row.claim}` of `{row.model}` | `{row.graph}` | {verdict} | {cell(own)} | {against(peer, own)} |"


def tables(binary: str, exporter: str, only: str) -> None:
    print("| Property | Network | Result | stabcheck | ABC's `pdr` |\n|---|---|---|---|---|")
    for row in RACES:
        if only in f"{row.model} --graph {row.graph}":
            print(race(binary, exporter, row), flush=True)
    print("\n| `check` | Result | Cap | stabcheck |\n|---|---|---|---|")
    for instance, cap in CHECKS:
        if only in instance:
            [own] = medians(ours(binary, f"check {instance}", LIMIT))
            verdict = "unfinished" if own.answer is None else own.answer["verdict"]
            print(f"| `{instance}` | {verdict} | {cap} s | {cell(own)} |", flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath, help="an optimized build of stabcheck")
    parser.add_argument("exporter", type=os.path.abspath, help="a build of the `circuit` example")
    parser.add_argument("--only", default="", help="run only the commands that contain this text")
    options = parser.parse_args()
    tables(options.binary, options.exporter, options.only)


if __name__ == "__main__":
    main()
