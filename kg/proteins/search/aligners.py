"""DIAMOND, MMseqs2 and BLAST+ as programs to run."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from kg.errors import ServiceError
from kg.formats.drafts import draft_folder
from kg.proteins.search.hits import COLUMNS, MAX_EVALUE, MAX_HITS, in_percent

_FIELDS = ["qseqid", "sseqid", "pident", "length", "evalue", "bitscore"]


@dataclass(frozen=True)
class Aligner:
    """Commands run in the index's folder, because BLAST splits paths at spaces."""

    package: str
    version_command: Sequence[str]
    index_command: Sequence[str]
    search_command: Sequence[str]
    seconds_a_pair: float
    # DIAMOND and MMseqs2 index the reference again for each batch, so theirs are large.
    batch_residues: int

    def installed(self) -> bool:
        return all(shutil.which(words[0]) for words in (self.index_command, self.search_command))

    def version(self) -> str:
        found = re.search(r"\d[\w.+-]*", _run(self.version_command, None))
        return found[0] if found else "unknown"

    def index(self, subjects: Sequence[str], folder: Path) -> None:
        _write_numbered(subjects, folder / "subjects.fasta")
        _run(self.index_command, folder)
        (folder / "subjects.fasta").unlink()

    def search(self, queries: Sequence[str], folder: Path, threads: int) -> pd.DataFrame:
        with draft_folder(folder) as work:
            within = work.relative_to(folder)
            _write_numbered(queries, work / "queries.fasta")
            _run(
                [word.format(work=within, threads=threads) for word in self.search_command],
                folder,
            )
            return in_percent(pd.read_csv(work / "hits.tsv", sep="\t", names=list(COLUMNS)))


ALIGNERS = {
    "diamond": Aligner(
        "diamond-aligner",
        ["diamond", "version"],
        ["diamond", "makedb", "--in", "subjects.fasta", "--db", "index"],
        [
            "diamond", "blastp", "--query", "{work}/queries.fasta", "--db", "index",
            "--out", "{work}/hits.tsv", "--tmpdir", "{work}", "--threads", "{threads}",
            "--more-sensitive", "--evalue", str(MAX_EVALUE), "--max-target-seqs", str(MAX_HITS),
            "--outfmt", "6", *_FIELDS,
        ],
        seconds_a_pair=3e-7,
        batch_residues=5_000_000,
    ),
    "mmseqs": Aligner(
        "mmseqs2",
        ["mmseqs", "version"],
        ["mmseqs", "createdb", "subjects.fasta", "index", "--dbtype", "1"],
        [
            "mmseqs", "easy-search", "{work}/queries.fasta", "index", "{work}/hits.tsv",
            "{work}/tmp", "--threads", "{threads}", "--dbtype", "1", "-e", str(MAX_EVALUE),
            "--format-output", "query,target,pident,alnlen,evalue,bits",
        ],
        seconds_a_pair=1e-6,
        batch_residues=2_000_000,
    ),
    "blast": Aligner(
        "ncbi-blast+",
        ["blastp", "-version"],
        ["makeblastdb", "-in", "subjects.fasta", "-dbtype", "prot", "-out", "index"],
        [
            "blastp", "-query", "{work}/queries.fasta", "-db", "index", "-out", "{work}/hits.tsv",
            "-num_threads", "{threads}", "-evalue", str(MAX_EVALUE), "-max_hsps", "1",
            "-max_target_seqs", str(MAX_HITS), "-outfmt", " ".join(["6", *_FIELDS]),
        ],
        seconds_a_pair=2e-5,
        batch_residues=100_000,
    ),
}  # fmt: skip


def _write_numbered(sequences: Sequence[str], file: Path) -> None:
    """Places stand in for names, which each program would rewrite in its own way."""
    with file.open("w") as stream:
        for place, residues in enumerate(sequences):
            # DIAMOND stops at a peptide that reads as DNA, and its option to go on is missing
            # before 2.0.10 and from some releases' makedb. A last X aligns with nothing.
            stream.write(f">{place}\n{residues}{'' if residues.strip('ACGTN') else 'X'}\n")


def _run(command: Sequence[str], folder: Path | None) -> str:
    # BLAST+ reports each run to NCBI unless told not to.
    offline = {**os.environ, "BLAST_USAGE_REPORT": "false"}
    done = subprocess.run(
        command, cwd=folder, env=offline, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        said = " ".join((done.stderr.strip() or done.stdout).splitlines()[-3:])
        raise ServiceError(
            f"{command[0]} failed with status {done.returncode}: {said.strip() or 'no message'}. "
            "Run again to resume, or choose another program with --search."
        )
    return done.stdout
