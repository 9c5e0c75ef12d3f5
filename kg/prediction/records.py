"""Annotation rows as arrays, and the rollback inside them on which the default predictor trains."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import ones

# Families of evidence codes. Any other code, or none, is a family of its own after these.
EVIDENCE_FAMILIES = (
    ("EXP", "IDA", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP"),
    ("IPI",),
    ("IEA",),
    ("IBA", "ISS", "ISO", "ISA", "ISM", "IGC", "RCA"),
    ("TAS", "NAS", "IC"),
)
ELECTRONIC = 2
# The part of an Ensembl id that tells the organism.
ENSEMBL_PREFIX = re.compile(r"\bENS[A-Z]*(?=[GTP]\d)|(?:(?<=Ensembl:)|(?<=ensembl:))[A-Za-z]+")

_BY_SIMILARITY = ("ISS", "ISO", "ISA")
# Pipelines stamp all their rows with the day on which they last ran.
_BULK_SHARE, _BULK_ROWS = 0.02, 200
_WIDEST_BATCH = 500
_LEAST_DATED_SHARE, _LEAST_DAYS = 0.1, 10
_WORD = re.compile(r"[^\W\d_][\w-]{2,}")
_BEFORE_TARGET = re.compile(r"\b(against|(?:suppressor|enhancer|inhibitor|activator|target) of) ")
_AFTER_TARGET = {"receptor", "inhibitor", "activator", "interacting", "binding", "associated"}
_STEM = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True, eq=False)
class Tags:
    """Which rows or genes carry which names."""

    matrix: sparse.csr_array
    names: list[str]

    def first(self) -> NDArray[np.intp]:
        """For each row, a number for its first name, or 0."""
        starts = self.matrix.indptr
        first = np.append(self.matrix.indices, np.int64(0))[starts[:-1]]
        return np.where(np.diff(starts) > 0, first + 1, 0)


@dataclass(frozen=True, eq=False)
class Records:
    """One entry for each positive annotation row. `day` is 0 where the date says nothing.

    `words` and `namesakes` go by gene. Namesakes share a symbol and a taxon. They lose a drawn
    annotation together, or one would give away the other's.
    """

    gene: NDArray[np.intp]
    term: NDArray[np.intp]
    family: NDArray[np.intp]
    day: NDArray[np.intp]
    copied: NDArray[np.bool_]
    references: Tags
    sources: Tags
    words: Tags
    namesakes: NDArray[np.intp]

    @classmethod
    def from_table(cls, rows: pd.DataFrame, symbols: Sequence[str]) -> "Records":
        """`gene` and `term` hold places; the other columns hold text, and may be missing."""
        columns = ["evidence", "date", "references", "with_from", "name", "taxon"]
        text = rows.reindex(columns=columns).astype(object).fillna("").astype(str)
        rows = pd.concat([rows[["gene", "term"]], text], axis=1).drop_duplicates()
        rows = rows.sort_values(list(rows.columns))
        family = families_of(rows.evidence)
        genes = rows.drop_duplicates("gene").set_index("gene")[["name", "taxon"]]
        genes = genes.reindex(range(len(symbols)), fill_value="").assign(symbol=list(symbols))
        keys = genes.symbol.where(genes.symbol != "", genes.index.astype(str)) + " " + genes.taxon
        return cls(
            gene=rows.gene.to_numpy(np.intp),
            term=rows.term.to_numpy(np.intp),
            family=family,
            day=curation_days(rows.date, family),
            copied=is_copy(rows),
            references=_split(rows.references),
            sources=_split(rows.with_from),
            words=tags(map(_name_words, genes.symbol, genes.name)),
            namesakes=pd.factorize(keys)[0],
        )

    @property
    def dated(self) -> bool:
        """Whether enough rows have dates of their own to roll the file back."""
        days = self.day[self.day > 0]
        return len(days) >= _LEAST_DATED_SHARE * len(self.day) and len(set(days)) >= _LEAST_DAYS

    def latest(self, share: float) -> NDArray[np.bool_]:
        """The newest rows among those with a date."""
        return self.day > np.quantile(self.day[self.day > 0], 1 - share)

    def drawn_terms(self, share: float, seed: int) -> NDArray[np.bool_]:
        """Random annotations, each with all its rows."""
        return _drawn(_pairs(self.namesakes[self.gene], self.term), share, seed)

    def drawn_papers(self, share: float, seed: int) -> NDArray[np.bool_]:
        """All that a random paper says of a gene. Rows that cite none are drawn by term."""
        paper = self.references.first()
        pipeline = np.bincount(paper)[paper] > _BULK_SHARE * len(paper)
        alone = (paper == 0) | (self.family == ELECTRONIC) | pipeline
        keys = np.where(alone, 2 * self.term, 2 * paper + 1)
        return _drawn(_pairs(self.namesakes[self.gene], keys), share, seed)

    def drawn_batches(self, share: float, seed: int) -> NDArray[np.bool_]:
        """Rows as pipelines add them: a source, such as a domain, gains a term or a gene."""
        source, paper = self.sources.first(), self.references.first()
        source = np.where(source > 0, 2 * source + 1, 2 * paper)
        rules = _pairs(source, self.term)
        new_rules = _drawn(rules, share / 2, seed) & (np.bincount(rules)[rules] <= _WIDEST_BATCH)
        return new_rules | _drawn(_pairs(self.namesakes[self.gene], source), share / 2, seed + 1)


def _pairs(first: NDArray, second: NDArray) -> NDArray:
    """A number for each distinct pair."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def _drawn(groups: NDArray, share: float, seed: int) -> NDArray[np.bool_]:
    return (np.random.default_rng(seed).random(len(groups)) < share)[groups]


def tags(items: Iterable[Iterable[str]]) -> Tags:
    """A row for each item, and a column for each distinct name."""
    lists = [sorted(set(item)) for item in items]
    codes, names = pd.factorize(np.array([name for item in lists for name in item], object))
    rows = np.repeat(np.arange(len(lists)), [len(item) for item in lists])
    return Tags(ones(rows, codes, (len(lists), len(names))), list(names))


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _meant_words(name: str) -> Iterator[str]:
    """A word that names what the gene acts on keeps that relation, as in "insulin receptor"."""
    own, *target = _BEFORE_TARGET.split(name.casefold(), maxsplit=1)
    if target:
        yield from (f"{target[0]} {word}" for word in words(target[1]))
    spoken = words(own)
    for word, after in zip_longest(spoken, spoken[1:]):
        yield f"{word} {after}" if after in _AFTER_TARGET and word not in _AFTER_TARGET else word


def _name_words(symbol: str, name: str) -> list[str]:
    """Gene families show in shared words and in the stems of symbols, such as SLC or ZNF."""
    stem = _STEM.match(symbol)
    return [*_meant_words(name), *([f"{stem[0].upper()}*"] if stem else [])]


def _split(column: pd.Series) -> Tags:
    codes, cells = pd.factorize(column)
    distinct = tags(filter(None, re.split(r"[|,\s]+", cell)) for cell in cells)
    return Tags(distinct.matrix[codes], distinct.names)


def families_of(evidence: pd.Series) -> NDArray[np.intp]:
    families = {code: n for n, codes in enumerate(EVIDENCE_FAMILIES) for code in codes}
    return evidence.map(families).fillna(len(EVIDENCE_FAMILIES)).to_numpy(np.intp)


def each_cell(column: pd.Series, convert: Callable[[str], object]) -> NDArray:
    """The function's value for each cell, which is worked out once for equal cells."""
    codes, cells = pd.factorize(column)
    return np.array(list(map(convert, cells)), object)[codes]


def is_copy(rows: pd.DataFrame) -> NDArray[np.bool_]:
    """Which rows were carried over from a similar gene, by a curator or by Ensembl."""
    projected = each_cell(rows.with_from, ENSEMBL_PREFIX.search).astype(bool)
    electronic = (rows.evidence == "IEA").to_numpy()
    return rows.evidence.isin(_BY_SIMILARITY).to_numpy() | (electronic & projected)


def curation_days(dates: pd.Series, family: NDArray) -> NDArray[np.intp]:
    codes, distinct = pd.factorize(dates)
    digits = [date.replace("-", "")[:8] for date in distinct]
    numbers = np.array([int(day) if day.isdecimal() else 0 for day in digits], np.intp)
    bulk = np.bincount(codes) > max(_BULK_SHARE * len(codes), _BULK_ROWS)
    return np.where(bulk[codes] | (family == ELECTRONIC), 0, numbers[codes])
