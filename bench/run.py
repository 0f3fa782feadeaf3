"""Times stabcheck beside ABC, Storm, SPIN and the last release, checks that they agree, and prints Markdown tables."""

import argparse
import os
from collections.abc import Callable

import bounds
import hunt
import proofs
import regression
import rings
import safety
import search
import stairs

RING_CAP = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath, help="an optimized build of stabcheck")
    parser.add_argument("release", type=os.path.abspath, help="the same of the release to compare with")
    parser.add_argument("exporter", type=os.path.abspath, help="a build of the `circuit` example, for ABC")
    parser.add_argument("--tables", nargs="+", help="print only these")
    parser.add_argument("--only", default="", help="run only the commands that contain this text")
    options = parser.parse_args()
    binary = options.binary
    only = options.only
    tables: dict[str, Callable[[], None]] = {
        "stairs": lambda: stairs.tables(binary, only),
        "safety": lambda: safety.tables(binary, options.exporter, only),
        "proofs": lambda: proofs.tables(binary, only),
        "bounds": lambda: bounds.tables(binary, only),
        "hunt": lambda: hunt.tables(binary, options.release, only),
        "storm": lambda: rings.against_storm(binary, only),
        "rings": lambda: rings.compare(binary, [row for row in rings.ROWS if only in row.command], RING_CAP),
        "threads": lambda: rings.scale(binary, [command for command in rings.SWEEPS if only in command]),
        "workloads": lambda: search.tables(binary, options.release, only),
        "regression": lambda: regression.table(binary, options.release, only),
    }
    for name in options.tables or tables:
        if name not in tables:
            parser.error(f"there is no table `{name}`; choose among {', '.join(tables)}")
        tables[name]()


if __name__ == "__main__":
    main()
