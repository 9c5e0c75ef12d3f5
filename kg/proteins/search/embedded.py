"""A search without outside programs: shared words choose candidates, and phmmer aligns them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.proteins.search.hits import COLUMNS, MAX_EVALUE

CANDIDATES = 500
# HMMER's memory grows with the product of two lengths, so longer proteins go in pieces.
PIECE = 2500

# Residues that replace each other readily count as one letter, at the 1s of each pattern.
_GROUPS = ("LVIM", "C", "AST", "G", "P", "FYW", "DN", "EQ", "KR", "H")
_PATTERNS = ("1101011", "110010011")
_LETTERS = np.full(256, len(_GROUPS), np.uint8)
for _letter, _group in enumerate(_GROUPS):
    _LETTERS[list(_group.encode())] = _letter
_WORDS = len(_GROUPS) ** 5
_BAND = 4
_SPACER = "X" * 12


class EmbeddedSearch:
    package = "pyhmmer"
    batch_residues = 100_000
    seconds_a_query = 0.25

    def installed(self) -> bool:
        return True

    def version(self) -> str:
        return version("pyhmmer")

    def index(self, subjects: Sequence[str], folder: Path) -> None:
        (folder / "subjects.txt").write_text("\n".join(subjects))
        joined = _SPACER.join(subjects)
        for number, pattern in enumerate(_PATTERNS):
            positions, words = _words(joined, pattern)
            where = sparse.csr_array(
                (np.ones(len(words), bool), (words, positions)), (_WORDS, len(joined))
            )
            np.save(folder / f"starts{number}.npy", where.indptr)
            np.save(folder / f"positions{number}.npy", where.indices)

    def search(self, queries: Sequence[str], folder: Path, threads: int) -> pd.DataFrame:
        subjects = (folder / "subjects.txt").read_text().split("\n")
        index = [
            [
                np.asarray(np.load(folder / f"{part}{number}.npy", "r"))
                for part in ("starts", "positions")
            ]
            for number in range(len(_PATTERNS))
        ]
        offsets = np.cumsum([0, *(len(subject) + len(_SPACER) for subject in subjects)])

        def find(place: int) -> list[tuple]:
            candidates = _candidates(queries[place], index, offsets)
            return [(place, *hit) for hit in _align(queries[place], subjects, candidates)]

        with ThreadPoolExecutor(threads) as pool:
            rows = [row for found in pool.map(find, range(len(queries))) for row in found]
        return pd.DataFrame(rows, columns=list(COLUMNS))


def _words(residues: str, pattern: str) -> tuple[NDArray, NDArray]:
    """Where each spaced word starts, and its number. Monotonous words are left out."""
    letters = _LETTERS[np.frombuffer((residues + _SPACER).encode(), np.uint8)]
    size = len(residues)
    words, whole, seen = np.zeros(size, np.int32), np.ones(size, bool), np.zeros(size, np.uint16)
    for shift in (shift for shift, mark in enumerate(pattern) if mark == "1"):
        letter = letters[shift : shift + size]
        words = words * len(_GROUPS) + letter
        whole &= letter < len(_GROUPS)
        seen |= np.uint16(1) << letter
    positions = np.flatnonzero(whole & (np.bitwise_count(seen) > 2)).astype(np.int32)
    return positions, words[positions]


def _candidates(query: str, index: Sequence[Sequence[NDArray]], offsets: NDArray) -> NDArray:
    """The subjects with the most shared words along one narrow band of diagonals."""
    if len(offsets) - 1 <= CANDIDATES:
        return np.arange(len(offsets) - 1)
    best = np.zeros(len(offsets) - 1)
    for start in range(0, len(query), PIECE):
        shared, diagonals = [offsets[:0]], [offsets[:0]]
        for pattern, (starts, positions) in zip(_PATTERNS, index, strict=True):
            for at, word in zip(*_words(query[start : start + PIECE], pattern), strict=True):
                shared.append(positions[starts[word] : starts[word + 1]])
                diagonals.append(shared[-1] + (PIECE - at))
        bands = np.concatenate(diagonals) // _BAND
        counts = np.bincount(bands, minlength=1)
        crowded = np.flatnonzero(counts[bands] > 2)
        owners = np.searchsorted(offsets, np.concatenate(shared)[crowded], "right") - 1
        np.maximum.at(best, owners, counts[bands[crowded]].astype(float))
    return np.argsort(-best, kind="stable")[:CANDIDATES]


def _align(query: str, subjects: Sequence[str], candidates: NDArray) -> list[tuple]:
    from pyhmmer import easel, plan7

    alphabet = easel.Alphabet.amino()

    def pieces(residues: str, name: int) -> list[Any]:
        parts = (residues[at : at + PIECE] for at in range(0, len(residues), PIECE))
        texts = (easel.TextSequence(name=str(name).encode(), sequence=part) for part in parts)
        return [text.digitize(alphabet) for text in texts]

    block = easel.DigitalSequenceBlock(
        alphabet, [piece for place in candidates for piece in pieces(subjects[place], place)]
    )
    pipeline = plan7.Pipeline(alphabet, Z=len(subjects), E=MAX_EVALUE)
    totals: dict[int, tuple[int, int, float, float]] = {}
    for piece in pieces(query, 0):
        best = {
            int(hit.name): hit for hit in reversed(list(pipeline.search_seq(piece, block).reported))
        }
        pipeline.clear()
        for subject, hit in best.items():
            same, length, evalue, bits = totals.get(subject, (0, 0, 1.0, 0.0))
            # Repeats would count the same residues again in each of their domains.
            domain = hit.best_domain
            marks = domain.alignment.identity_sequence
            same += len(marks) - marks.count(" ") - marks.count("+")
            totals[subject] = (
                same,
                length + len(marks),
                min(evalue, hit.evalue),
                bits + domain.score,
            )
    return [(subject, 100 * same / n, n, e, bits) for subject, (same, n, e, bits) in totals.items()]
