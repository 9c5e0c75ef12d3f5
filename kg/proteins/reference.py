"""What a method learns from: proteins, their annotations by kind, and a part of them held out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from kg.formats.annotations.evidence import EXPERIMENTAL, GROUPS
from kg.formats.sequences.literature import Paper
from kg.formats.sequences.protein import Protein
from kg.graph.ontology.hierarchy import Hierarchy, binary, ones

# Older files give screens the codes of small experiments; their papers' sizes tell them apart.
SCREEN_PROTEINS = 100
ENOUGH_PROTEINS = 2000


class Kind(IntEnum):
    """Evidence, from the most direct.

    COPIED is an electronic copy from an orthologue, or another predictor's output for a genome.
    """

    EXPERIMENT = 0
    SCREEN = 1
    CURATED = 2
    ELECTRONIC = 3
    COPIED = 4


def kinds_of(rows: pd.DataFrame) -> NDArray[np.int8]:
    """The kind of each row of `gene evidence references with_from`."""
    experimental = rows.evidence.isin(EXPERIMENTAL)
    predicted = rows.evidence == "RCA"
    published = rows[
        (experimental | predicted) & rows.references.str.contains("PMID:", regex=False)
    ]
    sizes = published.groupby("references").gene.nunique()
    large = rows.references.isin(sizes.index[sizes >= SCREEN_PROTEINS])
    electronic = rows.evidence == "IEA"
    from_ensembl = rows.with_from.str.contains("ensembl", case=False)
    cases = {
        Kind.SCREEN: rows.evidence.isin(GROUPS["high-throughput"]) | (experimental & large),
        Kind.EXPERIMENT: experimental,
        Kind.COPIED: (electronic & from_ensembl) | (predicted & large),
        Kind.ELECTRONIC: electronic,
    }
    return np.select(list(cases.values()), list(cases), Kind.CURATED).astype(np.int8)


@dataclass(frozen=True)
class Vocabularies:
    """What cross-references and papers mean. `translations` leads to places of terms."""

    translations: Mapping[str, Sequence[int]]
    papers: Mapping[str, Paper]

    def translate(self, xrefs: Sequence[Sequence[str]], terms: int) -> sparse.csr_array:
        """Lists of cross-references by the terms that they stand for."""
        pairs = [
            (row, term)
            for row, some in enumerate(xrefs)
            for xref in some
            for term in self.translations.get(xref, ())
        ]
        rows, columns = np.reshape(pairs, (-1, 2)).T
        return ones(rows, columns, (len(xrefs), terms))


@dataclass(frozen=True, eq=False)
class Reference:
    """`rows` has the positive annotations, as `protein term kind day`: places, and 0 for no date.

    `sources` has `row protein`: the reference proteins from which a row was inferred.
    `links` has `row xref`: the domains and keywords from which a row was made.
    `entries` have only the links that were loaded. A protein without rows teaches nothing.
    """

    hierarchy: Hierarchy
    entries: Sequence[Protein]
    rows: pd.DataFrame
    sources: pd.DataFrame
    links: pd.DataFrame
    vocabularies: Vocabularies

    @cached_property
    def proteins(self) -> list[Protein]:
        """The entries, with the links that their rows name: hiding a row hides its links."""
        links, named = self.links[self.links.row.isin(self.rows.index)], defaultdict(set)
        owners = self.rows.protein[links.row].tolist()
        for place, xref in zip(owners, links.xref.tolist(), strict=True):
            named[place].add(xref)
        return [
            p._replace(xrefs=tuple(sorted({*p.xrefs, *named[at]}))) if at in named else p
            for at, p in enumerate(self.entries)
        ]

    @property
    def sequences(self) -> list[str]:
        return [protein.sequence for protein in self.entries]

    def pick(self, places: NDArray) -> list[Protein]:
        return [self.proteins[place] for place in places]

    def annotated(self, kind: Kind = Kind.COPIED) -> NDArray[np.intp]:
        """The proteins with evidence of this kind or a more direct one."""
        return np.unique(self.rows.protein[self.rows.kind <= kind]).astype(np.intp)

    def direct(self, wanted: ArrayLike | None = None) -> sparse.csr_array:
        """Proteins by terms, from all rows or from the wanted ones."""
        rows = self.rows if wanted is None else self.rows[np.asarray(wanted)]
        return ones(rows.protein, rows.term, (len(self.entries), len(self.hierarchy)))

    def translated(self) -> sparse.csr_array:
        """The translations of the annotated proteins' cross-references."""
        terms = self.vocabularies.translate([p.xrefs for p in self.proteins], len(self.hierarchy))
        return binary(terms.multiply(np.diff(self.direct().indptr)[:, None]))

    def trusted_kind(self) -> Kind:
        """The most direct evidence of which there is enough to learn from."""
        enough = min(ENOUGH_PROTEINS, len(self.annotated()) / 2)
        kinds = (Kind.EXPERIMENT, Kind.CURATED, Kind.ELECTRONIC)
        return next((kind for kind in kinds if len(self.annotated(kind)) >= enough), Kind.COPIED)

    def first_days(self, kind: Kind) -> NDArray:
        """When each protein was first annotated with such evidence; 0 if never or undated."""
        rows = self.rows[self.rows.kind <= max(kind, Kind.SCREEN)]
        return (
            rows.groupby("protein")
            .day.min()
            .reindex(range(len(self.entries)), fill_value=0)
            .to_numpy()
        )

    def without(self, proteins: ArrayLike) -> "Reference":
        """The reference without these proteins' annotations, or any inferred from them."""
        rows, sources = self.rows, self.sources
        own = rows.protein.isin(np.asarray(proteins))
        inferred = rows.index.isin(sources.row[sources.protein.isin(np.asarray(proteins))])
        # A copy that names its source by another kind of id may be from any of them.
        untraced = (rows.kind == Kind.COPIED) & ~rows.index.isin(sources.row)
        suspect = untraced & rows.term.isin(rows.term[own & (rows.kind <= Kind.SCREEN)])
        return replace(self, rows=rows[~(own | inferred | suspect)])

    def hold_out(self, most: int, share: float, seed: int = 0) -> tuple[NDArray, "Reference"]:
        """Proteins to test on, chosen at random, and the reference without them."""
        annotated = self.annotated()
        return self._hold(annotated, min(most, int(len(annotated) * share)), seed)

    def roll_back(self, kind: Kind, most: int, share: float) -> tuple[NDArray, "Reference"]:
        """The proteins that were studied last, and the reference as it was before.

        Proteins that users bring resemble these: they have few terms, and nobody has yet copied
        their terms to their relatives. Without telling dates the choice is random.
        """
        labelled, first = self.annotated(kind), self.first_days(kind)
        count = min(most, int(len(labelled) * share))
        newest = labelled[np.argsort(-first[labelled], kind="stable")[:count]]
        day = first[newest].min() if count else 0
        rest = self.without(np.flatnonzero(first >= day))
        # Electronic annotations are made again, and dated, at every release.
        earlier = rest.rows[(rest.rows.day < day) | (rest.rows.kind >= Kind.ELECTRONIC)]
        past = replace(self, rows=earlier)
        if len(past.annotated(kind)) < len(labelled) / 2:
            return self._hold(labelled, count, seed=0)
        return np.sort(newest), past

    def _hold(self, among: NDArray, count: int, seed: int) -> tuple[NDArray, "Reference"]:
        held = np.sort(np.random.default_rng(seed).permutation(among)[:count])
        return held, self.without(held)
