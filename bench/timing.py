"""Times whole commands, and words the result as a cell of a table."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

HERE = Path(__file__).resolve().parent
UNDECIDED = 3
SEARCH = "--engine search"
# How Storm ends when its tables are full: by an abort, a segmentation fault or the kernel's kill.
OUT_OF_MEMORY = (134, 137, 139)


@dataclass(frozen=True)
class Timing:
    seconds: float
    mebibytes: float
    answer: Any
    """`None` if it did not finish."""
    gave_up: bool = False
    """Whether it stopped by itself with no answer, as for want of memory."""


def timed(command: list[str], limit: float, gives_up_with: tuple[int, ...] = (UNDECIDED,)) -> Timing:
    """The whole process. GNU time gives the peak, which a child of Python would inherit from it."""
    with tempfile.NamedTemporaryFile("r") as peak:
        wrapped = ["time", "--quiet", "-f", "%M", "-o", peak.name, "timeout", "-s", "KILL", "--foreground", str(limit)]
        started = time.perf_counter()
        with subprocess.Popen(
            [*wrapped, *command],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            process_group=0,
            cwd=HERE / "workloads",
        ) as process:
            output, _ = process.communicate()
        seconds, mebibytes = time.perf_counter() - started, int(peak.read()) / 1024
    if seconds >= limit:
        try:
            os.killpg(process.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
        return Timing(limit, mebibytes, None)
    if process.returncode in gives_up_with:
        return Timing(seconds, mebibytes, None, gave_up=True)
    if process.returncode not in (0, 1, UNDECIDED) or not output.strip():
        raise RuntimeError(f"{' '.join(command)} failed")
    if "graphs" in command:
        return Timing(seconds, mebibytes, output.count("\n"))
    # Storm prints its warnings before the answer.
    return Timing(seconds, mebibytes, json.loads(output[max(output.find("{"), 0) :]))


def medians(*contenders: Callable[[], Timing], seconds: float = 10) -> list[Timing]:
    """Runs them in turn, so that a slow spell hits all alike: 11 times, or until one has had so many seconds."""
    runs: list[list[Timing]] = [[] for _ in contenders]
    while len(runs[0]) < 11 and all(sum(run.seconds for run in own) < seconds for own in runs):
        for own, contender in zip(runs, contenders):
            own.append(contender())
    return [
        Timing(median(run.seconds for run in own), median(run.mebibytes for run in own), own[0].answer, own[0].gave_up)
        for own in runs
    ]


def ours(binary: str, command: str, limit: float) -> Callable[[], Timing]:
    return lambda: timed([binary, *shlex.split(command), *([] if command.startswith("graphs") else ["--json"])], limit)


def listed(command: str) -> str:
    """A peer gets one instance, and so did the last release."""
    return f"{command} --as-listed" if " --graph " in command else command


def theirs(peer: str, question: str, limit: float) -> Timing:
    def once() -> Timing:
        run = timed([sys.executable, str(HERE / "peers.py"), peer, *question.split()], limit, OUT_OF_MEMORY)
        return run if run.answer is None else Timing(run.answer["seconds"], run.mebibytes, run.answer["value"])

    return medians(once)[0]


def on_export(binary: str, instance: str, claims: str, cap: float) -> list[Timing | None]:
    """Storm's sparse and symbolic engines on the export; `None` where there is none."""
    with tempfile.NamedTemporaryFile("w", suffix=".prism") as model:
        command = [binary, "export", *instance.split(), "--format", "prism"]
        export = subprocess.run(command, stdout=model, stderr=subprocess.DEVNULL, cwd=HERE / "workloads", check=False)
        question = f"export {model.name} {claims}"
        return [theirs(peer, question, cap) if export.returncode == 0 else None for peer in ("sparse", "symbolic")]


def outcome(answer: Any) -> str:
    if not isinstance(answer, dict):
        return "unfinished" if answer is None else f"{answer:,} graphs"
    if "cost" in answer:
        return f"{max(size['upper'] for size in answer.get('sizes', [answer])):g} {answer['cost']}"
    if "sizes" in answer:
        graphs, violating = (sum(size[key] for size in answer["sizes"]) for key in ("graphs", "violating"))
        return f"{answer['verdict']}, {violating:,} of {graphs:,} graphs violating"
    explored = answer["statistics"]["explored"]
    return f"{answer['verdict']}, {explored:,} states" if explored else str(answer["verdict"])


def cell(run: Timing) -> str:
    if run.gave_up:
        return "gives up"
    over = "over " if run.answer is None else ""
    return f"{over}{run.seconds:.3g} s, {run.mebibytes:,.0f} MiB"


def against(run: Timing, own: Timing) -> str:
    if run.gave_up:
        return cell(run)
    ratio, over = run.seconds / own.seconds, "over " if run.answer is None else ""
    return f"{cell(run)} (**{over}{ratio:{',.0f' if ratio >= 10 else '.2g'}}×**)"
