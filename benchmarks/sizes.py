"""Every verb, public call and main page on a small input, a usual one and ten times that.

`python -m benchmarks.sizes PATTERN` prints the chosen rows alone. $KG_SIZES names a folder in
which the inputs and stores stay between runs; a case then finds the store as the last run left it.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.harness import run, table_row
from benchmarks.sizes_cases import SUITES, Call, Case, Page, Setup, Suite, Verb
from benchmarks.sizes_inputs import GO, SIZES, Inputs
from benchmarks.sizes_servers import ENVIRONMENT, Served, served, stand_ins

MAX_SECONDS = 240
MAX_BYTES = 12 << 30
REQUESTS = 10
PROBE = Path(__file__).with_name("sizes_probe.py")

COLUMNS = "Job", "Small", "Usual", "Ten times", "Growth in time, memory (need)", "Inputs"
METHOD = """
A cell has the CPU time and the peak memory of a whole `kg` process. In brackets is the time of the
Python call inside it, where that is under four fifths of the whole. A Python statement is timed
alone, in a warm process. A `GET` is the mean of ten to `kg serve`, with the memory of the server
and its workers. A cold row is the job's first run, after the rows above it; a warm row repeats it.

Growth is from usual to ten times, of the Python call where it is known. The need is 1 where the
answer does not grow, 10 for a linear job and 100 for all pairs. Bold marks a job that takes over
0.1 s and grows by more than 1.5 times its need. Two causes recur. Each read costs two to four times
as much in a store of several gigabytes. And a review's first step reads its whole set.

Small is the shipped sample. Ten times is the usual input and nine renamed copies, with half their
words respelt, 3 % of their links led to another copy, 40 % of their annotations moved to a sibling
term and 35 % of their residues changed. A list named in a row has that size in the usual case, and
grows tenfold too. `python -m benchmarks.sizes PATTERN` prints chosen rows; see its `--help`.

| Inputs | Usual |
|---|---|
""" + "".join(f"{table_row([suite.name, suite.usual])}\n" for suite in SUITES)


class Used(NamedTuple):
    """`call` is the part of the CPU `seconds` that the public function took, if it is known."""

    seconds: float
    megabytes: float
    call: float = 0


Outcome = Used | str


class Bench:
    """One suite at one size: a folder with its inputs and its store."""

    def __init__(self, root: Path, suite: Suite, size: str, python: str) -> None:
        self.root, self.suite, self.size, self.python = root, suite, size, python
        self.inputs, self.folder = root / "inputs" / suite.name / size, root / suite.name / size
        self.cache, self.record = self.folder / "kg-store" / "cache", self.folder / "done.json"
        self._servers, self._served = ExitStack(), None
        if not self.inputs.exists():
            (draft := self.inputs.with_suffix(".part")).mkdir(parents=True, exist_ok=True)
            getattr(Inputs(draft, size), suite.name)()
            draft.rename(self.inputs)

    def measure(self, chosen: Sequence[Case]) -> Iterator[tuple[Case, list[Outcome]]]:
        """The chosen cases, after the stages before them that have not run yet."""
        cases = self.suite.cases[: self.suite.cases.index(chosen[-1]) + 1]
        if not self.record.exists() or len(chosen) == len(timed(self.suite)):
            shutil.rmtree(self.folder, ignore_errors=True)
            shutil.copytree(self.inputs, self.folder, copy_function=os.link)
            if self.suite.starts_with_go:
                shutil.copytree(self._store_with_go(), self.cache.parent)
            self.record.write_text("{}")
        cached = json.loads(self.record.read_text())  # What each case has added to the cache.
        with self._servers:
            for case in cases:
                if case in chosen or (case.stage and case.text not in cached):
                    for name in cached.get(case.text, []) if case.twice else []:
                        _remove(self.cache / name)
                    before = set(self.cache.glob("*"))
                    outcomes = self._outcomes(case)
                    if isinstance(outcomes[0], Used):
                        cached[case.text] = [f.name for f in set(self.cache.glob("*")) - before]
                        self.record.write_text(json.dumps(cached))
                    yield case, outcomes

    def _store_with_go(self) -> Path:
        """Loaded once, and with GO's own tables cached, since GO is not what grows."""
        file = Inputs(self.inputs, self.size).source(*GO)
        if not (store := self.root / file.name.partition(".")[0]).exists():
            kg = self.python, "-Im", "kg", "--store", store.with_suffix(".part")
            run(*kg, "load", file, "--name", "go")
            run(*kg, "similarity", "content", "--ic", "descendants")
            store.with_suffix(".part").rename(store)
        return store

    def _outcomes(self, case: Case) -> list[Outcome]:
        try:
            if isinstance(case, Page):
                return self._page(case)[not case.twice :]
            return [self._process(case) for _ in range(1 + case.twice)]
        except (TimeoutError, httpx.TimeoutException):
            fault = f"stopped at {MAX_SECONDS} s"
        except (RuntimeError, httpx.HTTPError) as error:
            print(error, file=sys.stderr)
            last_line = str(error).strip().rpartition("\n")[2].replace(str(self.folder), ".")
            fault = f"failed: {last_line[:80]}"
        return [fault] * (1 + case.twice)

    def _server(self) -> Served:
        if not self._served:
            self._served = self._servers.enter_context(served(self.python, self.cache.parent))
        return self._served

    def _process(self, case: Case) -> Used:
        self._servers.close()
        self._served, text = None, case.text
        with stand_ins(self.folder) as addresses:
            if "{endpoint}" in text:
                addresses["endpoint"] = f"{self._server().address}/sparql"
            for name, address in addresses.items():
                text = text.replace(f"{{{name}}}", address)
            if isinstance(case, Call):
                words = ["call", case.setup or text, text]
            else:
                words = ["verb", case.covers, *shlex.split(text)]
            cost = run(
                *(self.python, "-I", PROBE, *words),
                folder=self.folder,
                environment=ENVIRONMENT | {"KG_STORE": "kg-store", "KG_CACHE": "downloads"},
                max_seconds=MAX_SECONDS,
                max_bytes=MAX_BYTES,
            )
        call = float((self.folder / "call").read_text())
        if isinstance(case, Call):
            return Used(call, cost.megabytes)
        return Used(cost.cpu, cost.megabytes, call)

    def _page(self, case: Page) -> list[Outcome]:
        """The first request, and the mean of the next ones."""
        file = self.folder / "items.txt"
        items = file.read_text().split() if file.exists() else [""] * (REQUESTS + 1)
        paths = [
            case.text.replace("{item}", item).replace("{n}", str(number))
            for number, item in enumerate(items[: REQUESTS + 1])
        ]
        start = self._served.used()[0] if self._served else 0
        outcomes: list[Outcome] = []
        for batch in paths[:1], paths[1:]:
            for path in batch:
                self._server().get(path, MAX_SECONDS)
            seconds, megabytes = self._server().used()
            outcomes.append(Used(max((seconds - start) / len(batch), 0.001), megabytes))
            start = seconds
        return outcomes


def _remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def timed(suite: Suite) -> list[Case]:
    return [case for case in suite.cases if not isinstance(case, Setup)]


def _time(seconds: float) -> str:
    if seconds < 0.0995:
        return f"{seconds * 1000:.{int(seconds < 0.00095)}f} ms"
    return f"{seconds:.{1 + (seconds < 1) - (seconds >= 10)}f} s"


def _cell(outcome: Outcome) -> str:
    if isinstance(outcome, str):
        return outcome
    call = f" ({_time(outcome.call)})" if 0 < outcome.call < 0.8 * outcome.seconds else ""
    return f"{_time(outcome.seconds)}{call}, {outcome.megabytes:,.0f} MB"


def growth(usual: Outcome, large: Outcome, need: int) -> str:
    """Bold where the time or the memory grows by over half as much again as the job needs."""
    if isinstance(usual, str) or isinstance(large, str):
        return ""
    time = (large.call or large.seconds) / (usual.call or usual.seconds)
    memory = large.megabytes / usual.megabytes
    text = f"{time:.1f}, {memory:.1f} ({need})"
    is_felt = large.seconds > 0.1
    return f"**{text}**" if is_felt and max(time, memory) > 1.5 * need else text


def _name(case: Case) -> str:
    start = "kg " if isinstance(case, Verb) else "GET " if isinstance(case, Page) else ""
    return f"`{start}{case.text}`"


def rows(
    scratch: Path, pattern: str = "", sizes: Sequence[str] = SIZES, python: str = sys.executable
) -> Iterator[tuple[str, ...]]:
    kept = os.environ.get("KG_SIZES")
    root = Path(kept or scratch / "sizes").resolve()
    for suite in SUITES:
        chosen = [c for c in timed(suite) if re.search(pattern, f"{suite.name}: {c.text}")]
        results: dict[tuple[str, Case], list[Outcome]] = {}
        for size in sizes if chosen else []:
            if suite.name != "fixed" or size == "small":
                for case, outcomes in Bench(root, suite, size, python).measure(chosen):
                    results[size, case] = outcomes
                    cells = "; ".join(map(_cell, outcomes))
                    print(f"{suite.name}, {size}: {case.text}: {cells}", file=sys.stderr)
            if not kept:
                shutil.rmtree(root / suite.name, ignore_errors=True)
                shutil.rmtree(root / "inputs", ignore_errors=True)
        for case in chosen:
            inputs = f"{suite.name}; {case.note}" if case.note else suite.name
            for turn, state in enumerate([", cold", ", warm"] if case.twice else [""]):
                small, usual, large = (results.get((s, case), ["", ""])[turn] for s in SIZES)
                cells = map(_cell, (small, usual, large))
                yield _name(case) + state, *cells, growth(usual, large, case.need), inputs


def figures(scratch: Path) -> Iterator[tuple[str, ...]]:
    return rows(scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="searched in 'SUITE: CASE'")
    parser.add_argument("--size", action="append", choices=SIZES, help="by default all three")
    parser.add_argument("--python", default=sys.executable, help="that of another installation")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows(Path(scratch), options.pattern, options.size or SIZES, options.python):
            print(table_row(row), flush=True)


if __name__ == "__main__":
    main()
