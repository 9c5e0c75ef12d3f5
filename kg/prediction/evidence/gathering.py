"""Reading the datasets that `also` names, and laying them out by the study's genes."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import InputError
from kg.formats.identifiers import USUAL
from kg.formats.report import Report
from kg.formats.sequences.xrefs import DOMAIN_DATABASES
from kg.formats.triples import value_of
from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.annotations.gene_ids import BY_ID, species_of
from kg.graph.annotations.matrix import meanings
from kg.graph.dataset import Dataset
from kg.graph.ontology.hierarchy import ones
from kg.learning.metrics.scored_terms import best_of_each, keep, rows_of, score_matrix
from kg.learning.study import Study
from kg.prediction.evidence import orthology
from kg.prediction.evidence.borrowed import Borrowed, copied_from
from kg.prediction.evidence.choosing import other_organisms, own_species
from kg.prediction.evidence.finding import OrthologueFinder
from kg.prediction.evidence.listed_genes import ListedGenes, Organism, listed_genes, stated
from kg.prediction.evidence.record import HOMOLOGUES, INTERACTIONS, Evidence
from kg.prediction.evidence.sequences import bit_scores, by_place, sequences
from kg.prediction.records import Tags
from kg.progress import counted
from kg.vocab import OL, PROTEIN_BINDING

_COLUMNS = ("gene", "term", "negated", "evidence", "date", "references", "with_from")
_DOMAINS = tuple(f"{name}:" for name in (*DOMAIN_DATABASES.values(), "EC"))
_MOST_HOMOLOGUES = 20
_EXAMPLES = 3

# From, to, and a weight.
Edges = tuple[NDArray, NDArray, NDArray]


class Gathering:
    """Evidence may name genes that the annotations lack. They get places after the annotated ones.

    After `evidence`, `added` has their ids and symbols, `notes` says what each dataset gave, and
    `bridges` has the datasets through which orthologues were found.
    """

    def __init__(self, study: Study, datasets: Sequence[Dataset], before: str | None) -> None:
        self._study, self._view, self._datasets, self._before = study, study.view, datasets, before
        index = study.annotation_set.index(study.taxon)
        self._ours = Organism(study.annotation_set.dataset.name, index, own_species(study))
        self._finder = OrthologueFinder(study.view, self._ours, datasets)
        self.notes: list[str] = []
        self.added, self.bridges = self._ours.added, self._finder.bridges

    def _named(self, *kinds: str) -> list[Dataset]:
        return [dataset for dataset in self._datasets if dataset.kind in kinds]

    def evidence(self) -> Evidence:
        found = {
            INTERACTIONS: [e for d in self._named("interactions") for e in self._interactions(d)],
            HOMOLOGUES: [self._homologues(dataset) for dataset in self._named("sequences")],
        }
        domains = [pair for d in self._named("xrefs", "sequences") for pair in self._domains(d)]
        organisms = [each for d in self._named("annotations") for each in self._borrowed(d)]
        size, networks = self._ours.size, {}
        for kind, parts in found.items():
            if parts:
                first, second, weights = map(np.concatenate, zip(*parts, strict=True))
                network = score_matrix(first, second, weights, (size, size)).astype(np.float32)
                networks[kind] = keep(network, rows_of(network) != network.indices)
        for links, _, _ in organisms:
            links.resize((size, links.shape[1]))
        codes, names = pd.factorize(np.array([name for _, name in domains], object))
        held = Tags(ones([gene for gene, _ in domains], codes, (size, len(names))), list(names))
        borrowed = Borrowed.joined(organisms) if organisms else None
        return Evidence(networks, held if domains else None, borrowed)

    def _used_places(self, dataset: Dataset, genes: ListedGenes, what: str) -> NDArray:
        places = self._ours.admit(genes)
        annotated = int(((places >= 0) & (places < len(self._ours.index.genes))).sum())
        if not annotated:
            raise InputError(
                f"{dataset.name} names no gene of {self._ours.name}: it has ids like "
                f"{', '.join(genes.ids[:_EXAMPLES]) or 'none'}. If they are this organism's, load "
                "an id table for them, such as NCBI's gene_info or STRING's protein.info."
            )
        total = counted(len(places), "gene")
        self.notes.append(
            f"{dataset.name} gives {what}; {annotated:,} of its {total} are in {self._ours.name}."
        )
        return places

    def _interactions(self, dataset: Dataset) -> Iterator[Edges]:
        if not (rows := stated(self._view, [dataset], OL.interactor)):
            return  # STRING's protein.info holds only names.
        genes, codes = listed_genes(self._view, dataset, [gene for _, gene in rows])
        places = self._used_places(dataset, genes, "interactions")[codes]
        pairs, nodes = pd.factorize(np.array([node for node, _ in rows], object))
        written = dict(stated(self._view, [dataset], OL.confidence))
        scores = np.array([float(value_of(written.get(node, '"nan"'))) for node in nodes])
        # Files score on scales of their own. A pair without a score counts as a middling one.
        known = scores[scores > 0] if (scores > 0).any() else np.ones(1)
        weights = np.nan_to_num(scores, nan=np.median(known)) / known.max()
        first = np.flatnonzero(pairs[:-1] == pairs[1:])
        first = first[(places[first] >= 0) & (places[first + 1] >= 0) & (weights[pairs[first]] > 0)]
        ends = places[first], places[first + 1]
        yield np.concatenate(ends), np.concatenate(ends[::-1]), np.tile(weights[pairs[first]], 2)

    def _domains(self, dataset: Dataset) -> list[tuple[int, str]]:
        links = [(gene, value_of(link)) for gene, link in stated(self._view, [dataset], OL.xref)]
        links = [(gene, link) for gene, link in links if link.startswith(_DOMAINS)]
        if not links:
            if dataset.kind == "xrefs":
                raise InputError(f"{dataset.name} has no domains or enzyme numbers.")
            return []
        genes, codes = listed_genes(self._view, dataset, [gene for gene, _ in links])
        places = self._used_places(dataset, genes, "domains")[codes].tolist()
        return [(place, link) for place, (_, link) in zip(places, links, strict=True) if place >= 0]

    def _homologues(self, dataset: Dataset) -> Edges:
        genes, residues = sequences(self._view, dataset)
        own = by_place(self._used_places(dataset, genes, "sequence homologues"), residues)
        bits = bit_scores(self._view, own, own, (self._ours.size,) * 2)
        bits = keep(bits, best_of_each(rows_of(bits), bits.data, _MOST_HOMOLOGUES + 1))
        rows = rows_of(bits)  # The best hit is the protein itself.
        return rows, bits.indices, bits.data / bits.max(axis=1).toarray()[rows]

    def _rows(self, annotations: AnnotationSet) -> pd.DataFrame:
        """The positive rows that the study's filters pass, with live terms as places."""
        rows = annotations.table(_COLUMNS, evidence=self._study.evidence)
        rows = rows[~rows.negated & (rows.evidence != "ND") & (rows.term != PROTEIN_BINDING)]
        if self._before is not None:
            rows = rows[rows.date < self._before]
        codes, written = pd.factorize(rows.term)
        live = meanings(list(written), self._study.hierarchy, Report())[codes].tocoo()
        return rows.iloc[live.row].assign(term=live.col)

    def _borrowed(
        self, dataset: Dataset
    ) -> Iterator[tuple[sparse.csr_array, list[str], pd.DataFrame]]:
        annotations, taxa = (
            AnnotationSet(self._view, dataset),
            other_organisms(self._study, dataset),
        )
        rows, own = self._rows(annotations), self._study.annotation_set
        copied = copied_from(
            rows,
            own.table(("evidence", "with_from"), taxon=self._study.taxon),
            cache(self._is_ours),
        )
        reached = False
        for taxon in taxa:
            name = f"{dataset.name} ({taxon})" if taxa[1:] else dataset.name
            other = Organism(name, annotations.index(taxon or None), {species_of(taxon)} - {""})
            owners = pd.Index(other.index.genes).get_indexer(pd.Index(rows.gene))
            *found, how = self._finder.orthologues(other)
            symbols = other.symbols
            units = orthology.namesakes(self._ours.symbols), orthology.namesakes(symbols)
            called = np.array(symbols, object)[np.unique(units[1], return_index=True)[1]]
            genes, mine = 0, owners >= 0
            lent = rows[mine & ~copied].assign(gene=units[1][owners[mine & ~copied]])
            for pairs, relation in zip(found, ("orthologue", "namesake"), strict=True):
                links = orthology.shared_out(pairs, *units)
                if len(linked := lent[np.isin(lent.gene, links.indices)]):
                    reached, genes = True, genes + int((np.diff(links.indptr) > 0).sum())
                    yield links, [f"{relation} {symbol} in {name}" for symbol in called], linked
            self.notes.append(
                f"{name} has orthologues of {counted(genes, 'gene')}, found {how}. Left out "
                f"{counted(int((mine & copied).sum()), 'row')} that may be copies from "
                f"{self._ours.name}."
            )
        if not reached:
            raise InputError(
                f"No gene of {self._ours.name} has an orthologue with a usable annotation in "
                f"{dataset.name}. Load a table of orthologues, or both organisms' sequences."
            )

    def _is_ours(self, source: str) -> bool:
        """Whether an id under with/from is that of a gene here, or of one of its isoforms."""
        if ":" not in source or source.startswith((*_DOMAINS, "GO:", "UniProtKB-")):
            return False
        match = self._ours.index.resolve(USUAL.contract(source.partition("-")[0]))
        return bool(match.places) and (BY_ID in match.how or "cross-reference" in match.how)
