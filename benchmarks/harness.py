"""What every benchmark shares: the data, a process timer and the shape of a figure."""

import gzip
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# Users' Python keeps its bytecode and buffers its output.
for setting in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
    os.environ.pop(setting, None)

KG = [str(Path(sys.executable).with_name("kg"))]

# Linux counts a parent's memory in its child's peak, so a small process starts the command.
_METER = """
import os, resource, signal, sys, time
report, seconds, memory, *command = sys.argv[1:]
start = time.perf_counter()
if not (child := os.fork()):
    if seconds := int(seconds):
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 5))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.alarm(10 * seconds)
    if memory := int(memory):
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    os.execvp(command[0], command)
_, status, used = os.wait4(child, 0)
cost = time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
with open(report, "w") as stream:
    print(os.waitstatus_to_exitcode(status), *cost, file=stream)
"""


class Figure(NamedTuple):
    """A measurement and its target, which the benchmark prints. `method` says what ran, on what."""

    name: str
    value: str
    target: str
    method: str


class Comparison(NamedTuple):
    """A figure that a user would choose by, beside a peer's. It is a row of docs/figures.md."""

    name: str
    ours: str
    peer: str
    method: str
    target: str = ""


Row = Figure | Comparison


def race(name: str, ours: float, peer: str, theirs: float, method: str, target: str) -> Comparison:
    """Two times in seconds, and their ratio."""
    ratio = f"{_rounded(theirs / ours)} times as long"
    return Comparison(name, _time(ours), f"{peer}: {_time(theirs)}, {ratio}", method, target)


def agreement(
    name: str, ours: Set[object], peer: str, theirs: Set[object], method: str
) -> Comparison:
    found = f"{len(ours & theirs):,} of the peer's, and {len(ours - theirs):,} more"
    return Comparison(name, found, f"{peer}: {len(theirs):,}", method, "the same")


def _time(seconds: float) -> str:
    return f"{_rounded(seconds * 1000)} ms" if seconds < 0.1 else f"{_rounded(seconds)} s"


def _rounded(number: float) -> str:
    return f"{number:,.{0 if number >= 10 else 1 if number >= 1 else 2}f}"


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float
    output: str


def table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def data(path: str) -> Path:
    """A full-size file under $KG_DATA."""
    if "KG_DATA" not in os.environ:
        sys.exit("Set KG_DATA to the folder of full-size data; see docs/data.md.")
    return Path(os.environ["KG_DATA"]).resolve() / path


def unzipped(file: Path, folder: Path) -> Path:
    """A plain copy, for the peers that read no gzip."""
    with gzip.open(file) as packed, (folder / f"plain-{file.stem}").open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return Path(plain.name)


def run(
    *command: object,
    repeat: int = 1,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    max_seconds: int = 0,
    max_bytes: int = 0,
) -> Cost:
    """The cost of a whole process and its children: the quickest of `repeat` runs.

    The memory is that of the largest of them. A process is stopped after `max_seconds` of CPU
    time, or ten times that on the clock.
    """
    costs = []
    for _ in range(repeat):
        with tempfile.NamedTemporaryFile("r") as report:
            meter = sys.executable, "-ISc", _METER, report.name, max_seconds, max_bytes
            done = subprocess.run(
                list(map(str, [*meter, *command])),
                capture_output=True,
                text=True,
                cwd=folder,
                env={**os.environ, **(environment or {})},
            )
            status, wall, cpu, megabytes = map(float, report.read().split())
        if -status in (signal.SIGXCPU, signal.SIGALRM):
            raise TimeoutError(f"{command} was stopped after {cpu:.0f} s of CPU time.")
        if status:
            raise RuntimeError(f"{command} failed with status {status:.0f}:\n{done.stderr}")
        costs.append(Cost(wall, cpu, megabytes, done.stdout))
    return min(costs, key=lambda cost: cost.wall)


def python(code: str, *arguments: object, repeat: int = 1) -> Cost:
    """The cost of a Python program in a process of its own."""
    return run(sys.executable, "-c", code, *arguments, repeat=repeat)


def store_with(scratch: Path, **files: str) -> Path:
    """A store that holds these $KG_DATA files under these names, made once a run."""
    store = scratch / "-".join(Path(file).name.split(".")[0] for file in files.values())
    if not store.exists():
        for name, file in files.items():
            run(*KG, "--store", store, "load", data(file), "--name", name)
    return store
