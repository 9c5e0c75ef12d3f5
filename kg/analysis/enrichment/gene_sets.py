"""What genes are tested against: an ontology's terms or plain sets, and which genes count."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from kg.analysis.enrichment.options import Choices, Options
from kg.analysis.term_table import gene_names
from kg.errors import InputError
from kg.formats.files import File
from kg.formats.tables.gene_sets import read_sets
from kg.graph.annotations.gene_ids import GeneIndex
from kg.graph.annotations.id_table import IdTable
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy, ones
from kg.learning.names import Names, examples, listed
from kg.learning.term_sets import Places, aspect_members, sizes
from kg.progress import counted, log

FEWEST_FOR_LIST = 5
FEWEST_FOR_RANKING = 10
MOST_GENES = 500


class Aspect(NamedTuple):
    """The terms of one aspect that are tested, and for each its `members` among `genes`."""

    genes: Places
    terms: Places
    members: sparse.csr_array


@dataclass
class GeneSets:
    annotations: AnnotationMatrix
    terms: Places
    options: Options
    taxa: Sequence[str] = ()
    _gene_of: dict[str, int] = field(default_factory=dict)

    @property
    def are_terms(self) -> bool:
        return self.options.sets is None

    @property
    def noun(self) -> str:
        return "term" if self.are_terms else "set"

    @cached_property
    def names(self) -> "np.ndarray":
        return np.array(gene_names(self.annotations), object)

    @cached_property
    def _aspects(self) -> tuple["np.ndarray", Places]:
        return aspect_members(self.annotations)

    def alike(self, genes: Places, choices: Choices) -> "np.ndarray":
        """Which genes are of the kind that most of these are. GO also has complexes and RNAs.

        Annotations of several taxa are also cut to those that these genes have.
        """
        kinds, alike = np.array(self.annotations.index.kinds), np.ones(len(self.names), bool)
        if self.options.unannotated:
            return alike
        if len(set(self.taxa)) > 1:
            alike = np.isin(taxa := np.array(self.taxa), own := np.unique(taxa[genes]))
            if not alike.all():
                choices.tell("taxa", f"only those of the given genes, {examples(own.tolist())}")
        [(kind, _)] = Counter(kinds[genes].tolist()).most_common(1)
        if (kinds != kind).any():
            others = counted(int(np.count_nonzero(kinds[genes] != kind)), "given gene")
            choices.tell("kind", f"{kind}; {others} of another kind left out (--unannotated)")
        return alike & (kinds == kind)

    def aspects(self, genes: Places, fewest: int, *, whole: bool = False) -> Iterator[Aspect]:
        """Each aspect with those of the genes that it annotates, or if `whole` with all.

        A gene numbered -1 has no annotation.
        """
        annotated, aspect_of = self._aspects
        known = np.flatnonzero(genes >= 0)
        picker = ones(known, genes[known], (len(genes), len(annotated)))
        held = picker @ self.annotations.direct @ self.annotations.hierarchy.ancestors
        held = held.T.tocsr()
        held.data[:] = 1
        for aspect in np.unique(aspect_of[self.terms]):
            kept = np.flatnonzero(whole | ((genes >= 0) & annotated[genes, aspect]))
            terms = self.terms[aspect_of[self.terms] == aspect]
            members = held[terms][:, kept]
            least, most = self.limits(fewest)
            # In a small genome, too, a term that most genes have says nothing.
            if self.are_terms and self.options.max_size is None and most:
                most = min(most, max(1, len(kept) // 2))
            counts = sizes(members)
            if (fit := (counts >= max(1, least)) & (counts <= (most or len(kept)))).any():
                yield Aspect(kept, terms[fit], members[fit])

    def limits(self, fewest: int) -> tuple[int, int]:
        """The fewest and most genes of a term; 0 is no limit. A slim's terms were chosen broad."""
        options = self.options
        least, most = (fewest, MOST_GENES) if options.slim is None else (1, 0)
        if options.max_size is not None:
            most, least = options.max_size, min(least, options.max_size or least)
        if options.min_size is not None:
            least = options.min_size
        return least, 0 if most < least else most

    def tell_sizes(self, tested: int, fewest: int, choices: Choices) -> None:
        least, most = self.limits(fewest)
        span = f"{max(1, least):,} to {most:,}" if most else f"{max(1, least):,} or more"
        among = "" if self.are_terms else f" of {len(self.terms):,}"
        choices.tell(
            f"{self.noun}s", f"{tested:,}{among} with {span} genes (--min-size, --max-size)"
        )
        if not tested:
            log.warning("No %s has %s of the genes, so none was tested.", self.noun, span)

    def places(self, names: Sequence[str]) -> Places:
        """Each name's gene, or -1."""
        for name in set(names).difference(self._gene_of):
            place = self.annotations.index.resolve(name).place
            self._gene_of[name] = -1 if place is None else place
        return np.array(list(map(self._gene_of.__getitem__, names)), np.intp)


def plain_sets(
    given: File | Mapping[str, Names], tables: Sequence[IdTable], options: Options
) -> GeneSets:
    """Named sets as the annotations of an ontology that has no edges."""
    if isinstance(given, Mapping):
        sets = {str(name): listed(members) for name, members in given.items()}
    else:
        sets = read_sets([given])
    if not (genes := sorted({gene for members in sets.values() for gene in members})):
        raise InputError("The sets have no gene.")
    names, place = sorted(sets), {gene: number for number, gene in enumerate(genes)}
    terms = np.arange(len(names))
    itself = ones(terms, terms, (len(names), len(names)))
    hierarchy = Hierarchy(names, names, np.full(len(names), ""), {}, itself, {})
    rows = [place[gene] for name in names for gene in sets[name]]
    columns = terms.repeat([len(sets[name]) for name in names])
    direct = ones(rows, columns, (len(genes), len(names)))
    index = GeneIndex(genes, ["" if gene.isdecimal() else gene for gene in genes], tables=tables)
    log.info("Using %s of %s.", counted(len(names), "set"), counted(len(genes), "gene"))
    matrix = AnnotationMatrix(hierarchy, genes, genes, direct, direct * 0, resolver=index)
    return GeneSets(matrix, terms, options)
