"""Genes as people name them: by CURIE, IRI, bare accession or symbol."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from kg.errors import AmbiguousError, NotFoundError
from kg.formats.identifiers import USUAL, gene_iri


class GeneIndex:
    def __init__(self, genes: Sequence[str], symbols: Sequence[str]) -> None:
        self.genes, self._symbols = genes, symbols
        self._places = {gene: place for place, gene in enumerate(genes)}

    @cached_property
    def _names(self) -> list[dict[str, list[int]]]:
        """Accessions outrank symbols, and the exact spelling outranks another letter case."""
        accessions, symbols, folded = (defaultdict[str, list[int]](list) for _ in range(3))
        for place, (gene, symbol) in enumerate(zip(self.genes, self._symbols, strict=True)):
            accession = gene.split(":", 1)[-1]
            accessions[accession].append(place)
            symbols[symbol].append(place)
            for name in {gene.casefold(), accession.casefold(), symbol.casefold()}:
                folded[name].append(place)
        return [accessions, symbols, folded]

    def matches(self, name: str) -> list[int]:
        """The places of all the genes that a name could mean."""
        name = name.strip()
        if not name:
            return []
        if name in self._places:
            return [self._places[name]]
        if (curie := USUAL.contract(gene_iri(name))) in self._places:
            return [self._places[curie]]
        accessions, symbols, folded = self._names
        return accessions.get(name) or symbols.get(name) or folded.get(name.casefold(), [])

    def locate(self, names: Iterable[str]) -> list[int]:
        """The place of each gene. An unknown or ambiguous name is an error."""
        found = [(name, self.matches(name)) for name in names]
        if unknown := [name for name, places in found if not places]:
            more = f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else ""
            raise NotFoundError(
                f"The annotations have no gene {', '.join(unknown[:5])}{more}. "
                "Give a CURIE, an accession or a symbol that they use."
            )
        for name, places in found:
            if len(places) > 1:
                choices = ", ".join(self.genes[place] for place in places[:10])
                raise AmbiguousError(f"{name} names {len(places)} genes. Use one of {choices}.")
        return [places[0] for _, places in found]
