"""Searching in batches, with the index and each finished batch kept, so that a run can resume."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import cpu_count, effective_n_jobs
from joblib.parallel import get_active_backend

from kg.errors import InputError, ServiceError
from kg.graph.cache import ensure_folder, read_entry, write_entry
from kg.learning.blocks import run_blocks
from kg.progress import log, working
from kg.proteins.search.aligners import ALIGNERS, Aligner
from kg.proteins.search.embedded import EmbeddedSearch
from kg.proteins.search.hits import COLUMNS, hit_table

EMBEDDED = "pyhmmer"
PROGRAMS: dict[str, Aligner | EmbeddedSearch] = {**ALIGNERS, EMBEDDED: EmbeddedSearch()}
LONG_SECONDS = 60

_OTHER_NAMES = {"mmseqs2": "mmseqs", "blastp": "blast", "blast+": "blast"}
_STANDARD_RESIDUES = str.maketrans("UOJ", "CKX")


def choose_program(name: str | None) -> str:
    """The program of that name, or the fastest that is installed."""
    if name is None:
        return next(name for name, program in PROGRAMS.items() if program.installed())
    name = _OTHER_NAMES.get(name.lower(), name.lower())
    if name not in PROGRAMS:
        raise InputError(f"There is no search {name}. Use one of {', '.join(PROGRAMS)}.")
    if not PROGRAMS[name].installed():
        raise ServiceError(
            f"{name} is not installed. Install it (Debian's package is {PROGRAMS[name].package}), "
            f"or use --search {EMBEDDED}."
        )
    return name


def searchable(residues: str) -> str:
    """A sequence in the letters that every aligner knows."""
    rare = "U" in residues or "O" in residues or "J" in residues
    return residues.translate(_STANDARD_RESIDUES) if rare else residues


@dataclass(frozen=True)
class Search:
    """`folder` keeps indexes and hits. By default, batches share joblib's jobs or all cores."""

    program: str
    folder: Path
    threads: int | None = None

    def __str__(self) -> str:
        return f"{self.program} {PROGRAMS[self.program].version()}"

    def __call__(self, queries: Sequence[str], subjects: Sequence[str]) -> pd.DataFrame:
        """The hits of the query sequences among the subject sequences."""
        if not queries:
            return hit_table([])
        queries, subjects = list(map(searchable, queries)), list(map(searchable, subjects))
        index = self.folder / f"{self.program}-{_digest(str(self), *subjects)}"
        ends = np.cumsum([len(query) for query in queries]) // PROGRAMS[self.program].batch_residues
        starts = [0, *np.flatnonzero(np.diff(ends)) + 1]
        batches = [queries[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
        found = [_finished(index, batch) for batch in batches]
        if missing := [place for place, hits in enumerate(found) if hits is None]:
            if len(missing) < len(batches):
                done = len(batches) - len(missing)
                log.info("Resuming the search: %s of %s batches are done.", done, len(batches))
            workers = min(effective_n_jobs(None), len(missing))
            cores = cpu_count() if get_active_backend()[1] is None else effective_n_jobs(None)
            threads = self.threads or max(min(cores // workers, cpu_count()), 1)
            waiting = [batches[place] for place in missing]
            self._announce(sum(map(len, waiting)), len(subjects), threads * workers)
            work = partial(_search_batch, self.program, index, subjects, threads)
            with working(f"Searching with {self.program}"):
                for hits, place in zip(run_blocks(work, waiting, "Batches"), missing, strict=True):
                    found[place] = hits
        parts = zip((hits for hits in found if hits is not None), starts, strict=True)
        renumbered = [hits.assign(query=hits["query"] + start) for hits, start in parts]
        return pd.concat(renumbered, ignore_index=True)

    def _announce(self, queries: int, subjects: int, cores: int) -> None:
        program = PROGRAMS[self.program]
        each = (
            program.seconds_a_pair * subjects
            if isinstance(program, Aligner)
            else program.seconds_a_query
        )
        if (seconds := queries * each / cores) > LONG_SECONDS:
            advice = (
                " DIAMOND is over ten times as fast: `apt install diamond-aligner`, "
                "`brew install diamond` or `conda install -c bioconda diamond`."
            )
            log.warning(
                "Searching %s proteins with %s takes about %s min. If it is interrupted, the same "
                "command resumes it.%s",
                f"{queries:,}",
                self.program,
                f"{seconds / 60:,.0f}",
                advice if self.program in (EMBEDDED, "blast") else "",
            )


def _digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:32]


def _batch_file(index: Path, queries: Sequence[str]) -> Path:
    return index.with_name(f"hits-{_digest(index.name, *queries)}.npz")


def _finished(index: Path, queries: Sequence[str]) -> pd.DataFrame | None:
    columns = read_entry(_batch_file(index, queries))
    return None if columns is None else pd.DataFrame(columns)


def _search_batch(
    name: str, index: Path, subjects: Sequence[str], threads: int, queries: Sequence[str]
) -> pd.DataFrame:
    program = PROGRAMS[name]
    ensure_folder(index, partial(program.index, subjects))
    hits = hit_table(program.search(queries, index, threads))
    write_entry({name: hits[name].to_numpy() for name in COLUMNS}, _batch_file(index, queries))
    return hits
