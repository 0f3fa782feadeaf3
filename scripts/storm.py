"""Has Storm check stabcheck's PRISM exports, and compares its counts and expected times with stabcheck's.

usage: storm.py STABCHECK RANDOM_CASES [SEEDS]
"""

import faulthandler
import json
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import stormpy

ROOT = Path(__file__).resolve().parent.parent
SCHEDULERS = ["central", "distributed", "locally-central", "synchronous"]
FAIRNESS = ["unfair", "weak", "strong", "bounded:1", "random"]
QUERY = re.compile(r'^"(\w+)": filter\((\w+), (.*), (true|"init")\);$', re.MULTILINE)
# A built-in model runs on the largest of these that it accepts and that is small enough for Storm.
GRAPHS = ["ring:2", "ring:3", "path:2", "path:3", "cycle:3", "cycle:4", "path:4"]
MOST_VALUATIONS = 12_000
# With their defaults these have more starts or fair rules than Storm can take, or what PRISM cannot express.
SMALLER = {
    "byzantine-bfs": ("--byzantine", "0"),
    "data-link": ("--fairness", "weak"),
    "k-out-of-l-stabilizing": ("--set", "k=1", "--set", "l=1", "--set", "transit=0"),
}
# PRISM has neither `stable` nor numbers without a bound.
INEXPRESSIBLE = {"counter-flushing", "polynomial-election", "shortest-path-tree"}
# The nodes and fair rules that Storm's LTL translator can take in reasonable time.
MOST_CONDITIONS = {"weak": 8, "strong": 4}


@dataclass(frozen=True)
class Case:
    model: str
    graph: str
    flags: tuple[str, ...] = ()

    def run(self, command: str, *more: str) -> subprocess.CompletedProcess[str]:
        line = [
            sys.argv[1],
            command,
            self.model,
            "--graph",
            self.graph,
            "--as-listed",
            *self.flags,
            *more,
        ]
        return subprocess.run(line, capture_output=True, text=True, check=False, timeout=120)


class Disagreement(Exception):
    pass


def under(scheduler: str, fairness: str) -> tuple[str, ...]:
    return ("--scheduler", scheduler, "--fairness", fairness)


def valuations(model: str) -> int:
    ranges = re.findall(r" : \[(-?\d+)\.\.(-?\d+)\];", model)
    return math.prod(int(high) - int(low) + 1 for low, high in ranges) << model.count(" : bool;")


def built_in_cases() -> Iterator[Case]:
    for path in sorted((ROOT / "models").glob("*.stab")):
        if path.stem in INEXPRESSIBLE:
            continue
        sizes = {}
        for graph in GRAPHS:
            export = Case(path.stem, graph, SMALLER.get(path.stem, ())).run("export", "--format", "prism")
            if export.returncode == 0:
                sizes[graph] = valuations(export.stdout)
        small = [graph for graph in sizes if sizes[graph] <= MOST_VALUATIONS]
        if not sizes:
            raise Disagreement(f"{path.stem} runs on none of {GRAPHS}")
        graph = max(small, key=sizes.__getitem__) if small else min(sizes, key=sizes.__getitem__)
        yield Case(path.stem, graph, SMALLER.get(path.stem, ()))


def chosen_cases() -> Iterator[Case]:
    for scheduler in SCHEDULERS:
        for name, graph in [("arithmetic", "ring:2"), ("channels", "ring:3")]:
            for fairness in ["unfair", "random"]:
                yield Case(
                    str(ROOT / f"tests/storm/{name}.stab"),
                    graph,
                    under(scheduler, fairness),
                )
        for fairness in FAIRNESS:
            graph = "ring:2" if fairness == "strong" else "ring:3"
            yield Case(
                str(ROOT / "tests/storm/fairness.stab"),
                graph,
                under(scheduler, fairness),
            )
    for fairness in FAIRNESS:
        yield Case("random-token", "ring:4", under("central", fairness))
    yield Case("crossover-token", "0>1,1>2,2>0,0>2", under("distributed", "unfair"))
    yield Case("dijkstra", "ring:4", (*under("locally-central", "unfair"), "--set", "K=2"))
    yield Case(
        "data-link",
        "path:2",
        (*under("distributed", "random"), "--set", "c=2", "--set", "need=1"),
    )
    for fairness in ["unfair", "weak", "random"]:
        stale = ("--atomicity", "read-write", "--set", "M=2")
        yield Case(
            "random-token",
            "ring:3" if fairness == "random" else "ring:2",
            (*under("central", fairness), *stale),
        )
    # Past 8 nodes the distributed scheduler's sets are not listed.
    yield Case("random-token", "ring:9", under("distributed", "unfair"))


def random_cases(folder: Path, seeds: int) -> Iterator[Case]:
    subprocess.run([sys.argv[2], str(folder), str(seeds)], check=True)
    for seed in range(seeds):
        home = folder / str(seed)
        text = "".join(source.read_text() for source in home.glob("*.stab"))
        scheduler = "central" if "shared var" in text else SCHEDULERS[seed % len(SCHEDULERS)]
        fairness = FAIRNESS[seed % len(FAIRNESS)]
        conditions = json.loads((home / "graph.json").read_text())["nodes"] * (1 + text.count("fair rule"))
        flags = under(
            scheduler,
            fairness if conditions <= MOST_CONDITIONS.get(fairness, conditions) else "unfair",
        )
        if (home / "from").exists():
            flags += ("--from", (home / "from").read_text())
        yield Case(str(home / "random.stab"), str(home / "graph.json"), flags)


def ask_storm(model_file: Path, properties: str) -> dict[str, int | bool | float]:
    """The answer to each query, or none if there is no start. stormpy ignores filters, so they are applied here."""
    program = stormpy.parse_prism_program(str(model_file))
    options = stormpy.BuilderOptions()
    options.set_build_all_labels()
    options.set_build_all_reward_models()
    options.set_add_out_of_bounds_state(True)
    try:
        model = stormpy.build_model(program, options=options)
    except RuntimeError as error:
        if "does not have a single initial state" in str(error):
            return {}
        raise
    if (
        model.labeling.contains_label("out_of_bounds")
        and model.labeling.get_states("out_of_bounds").number_of_set_bits()
    ):
        raise Disagreement("an update leaves its variable's range")
    environment = stormpy.Environment()
    environment.solver().force_soundness = True
    # The whole file must parse as it stands.
    parsed = stormpy.parse_properties(properties, program)
    answers: dict[str, int | bool | float] = {}
    for (name, operation, _, among), query in zip(QUERY.findall(properties), parsed, strict=True):
        result = stormpy.model_checking(model, query, environment=environment)
        values = [result[state] for state in (range(model.nr_states) if among == "true" else model.initial_states)]
        answers[name] = sum(values) if operation == "count" else max(values)
    return answers


def compare_time(case: Case, cost: str, storm: float) -> None:
    ours: dict[str, Any] = json.loads(case.run("measure", "--json", "--cost", cost).stdout)
    lower, upper = (math.inf if ours[end] == "infinite" else float(ours[end]) for end in ["lower", "upper"])
    if not lower * (1 - 1e-5) <= storm <= upper * (1 + 1e-5):
        raise Disagreement(f"{cost}: Storm says {storm}, and stabcheck {lower} to {upper}")


def compare(case: Case, folder: Path) -> Counter[str]:
    """Counts what was compared, and what could not be."""
    model_file, properties_file = folder / "model.prism", folder / "model.props"
    export = case.run("export", "--format", "prism", "--props", str(properties_file))
    if export.returncode == 2 and "PRISM cannot express" in export.stderr and case.graph.endswith(".json"):
        return Counter({"random instances refused": 1})
    if export.returncode != 0:
        raise Disagreement(f"the export failed: {export.stderr}")
    model_file.write_text(export.stdout)
    properties = properties_file.read_text()
    storm = ask_storm(model_file, properties)
    omitted = re.findall(r"^// `(.*)` is left out", properties, re.MULTILINE)
    check = case.run("check", "--json", "--count")
    if check.returncode == 2:
        # The failure may lie in a property that was left out.
        if storm and not storm["no_failure"] and not omitted:
            raise Disagreement(f"Storm finds no failure, but stabcheck says: {check.stderr}")
        return Counter({"failing models": 1})
    if not storm or storm["no_failure"]:
        raise Disagreement("Storm finds a failure or no start, and stabcheck does not")

    tally = Counter({"instances": 1, "properties left out": len(omitted)})
    exported = [ours for ours in json.loads(check.stdout)["properties"] if ours["name"] not in omitted]
    for ours, theirs in zip(exported, storm.values(), strict=False):
        violations = ours.get("violations")
        if violations is None or theirs != (violations > 0 if isinstance(theirs, bool) else violations):
            raise Disagreement(f"{ours['name']}: Storm says {theirs}, and stabcheck {violations}")
        tally[f"properties {ours['verdict']}"] += 1
    for cost in ["steps", "moves"]:
        if f"stabilization_{cost}" in storm:
            compare_time(case, cost, storm[f"stabilization_{cost}"])
            tally["finite times" if math.isfinite(storm[f"stabilization_{cost}"]) else "infinite times"] += 1
    return tally


def main() -> int:
    stormpy.developer.set_log_level(stormpy.developer.LogLevel.FATAL)
    seeds = int(sys.argv[3]) if len(sys.argv) > 3 else 100
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for case in [*chosen_cases(), *built_in_cases(), *random_cases(folder, seeds)]:
            # Storm cannot be interrupted, so a case that hangs ends the whole run.
            faulthandler.dump_traceback_later(300, exit=True)
            try:
                tally += compare(case, folder)
            except (Disagreement, RuntimeError) as error:
                print(f"FAIL {case}: {error}", flush=True)
                tally["FAILED"] += 1
    print(", ".join(f"{count} {what}" for what, count in sorted(tally.items())))
    return 1 if tally["FAILED"] or not tally["finite times"] or not tally["properties violated"] else 0


if __name__ == "__main__":
    sys.exit(main())
