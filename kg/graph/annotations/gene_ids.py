"""The gene resolver: from what people call a gene to the gene that the annotations know."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from kg.errors import AmbiguousError, NotFoundError
from kg.formats.annotations.gene_record import PROTEIN, GeneRecord, id_key, kind_of
from kg.formats.annotations.record import taxon_number
from kg.formats.identifiers import USUAL, gene_iri, is_absolute
from kg.graph.annotations.gene_spellings import inner_names, piped_parts, symbols_of_date
from kg.graph.annotations.id_table import IdTable, Lookup, lookup

BY_ID, BY_OTHER_CASE = "id", "symbol in another letter case"
_ENSEMBL = re.compile(r"ens[a-z]+\d{6,}")
# NCBI and GO file some organisms under different ranks: yeast, fission yeast, E. coli, slime mould.
_SPECIES = {
    "559292": "4932", "284812": "4896", "511145": "562", "83333": "562", "352472": "44689",
}  # fmt: skip


class Match(NamedTuple):
    """What a name became.

    Attributes:
        places: The places, among the index's genes, of all that it could mean.
        how: The kind of name that it is, such as `synonym`. Empty if nothing knows the name.
        listed: An id table's entry for a gene that the annotations lack.
    """

    places: Sequence[int] = ()
    how: str = ""
    listed: GeneRecord | None = None

    @property
    def place(self) -> int | None:
        """The gene's place, unless the name fits none or several."""
        return self.places[0] if len(self.places) == 1 else None


class GeneIndex:
    """Each argument but `tables` has a cell for each gene. `sizes` count the genes' terms."""

    def __init__(
        self,
        genes: Sequence[str],
        symbols: Sequence[str],
        taxa: Sequence[str] = (),
        synonyms: Sequence[str] = (),
        types: Sequence[str] = (),
        xrefs: Sequence[str] = (),
        sizes: Sequence[int] = (),
        *,
        tables: Sequence[IdTable] = (),
    ) -> None:
        blank = [""] * len(genes)
        self.genes, self.symbols, self.tables = genes, symbols, tables
        self._taxa, self._types = taxa or blank, types or blank
        self._synonyms, self._xrefs = synonyms or blank, xrefs or blank
        self._sizes = sizes or [0] * len(genes)
        self._places = {gene: place for place, gene in enumerate(genes)}

    def extended(self, genes: Sequence[str], symbols: Sequence[str]) -> "GeneIndex":
        """The same index, with more genes at its end."""
        described = self._taxa, self._synonyms, self._types, self._xrefs
        taxa, synonyms, types, xrefs = ([*cells, *[""] * len(genes)] for cells in described)
        taxa[len(self.genes) :] = taxa[:1] * len(genes)
        names, sizes = ([*self.genes, *genes], [*self.symbols, *symbols]), [0] * len(genes)
        return GeneIndex(
            *names, taxa, synonyms, types, xrefs, [*self._sizes, *sizes], tables=self.tables
        )

    def resolve(self, name: str) -> Match:
        """Ids outrank current symbols, which outrank synonyms. Then the name is taken apart."""
        if not (name := name.strip()):
            return Match()
        if (match := self._whole(name)).how:
            return match
        for symbols in symbols_of_date(name):
            if places := {place for symbol in symbols for place in self._whole(symbol).places}:
                return Match(sorted(places), "symbol that a spreadsheet made into a date")
        how, parts = inner_names(name)
        known = [match for match in map(self.resolve, parts) if match.how]
        best = min(known, key=lambda m: (m.place is None, not m.places), default=None)
        return best._replace(how=f"{how}: {best.how}") if best else Match()

    def has(self, name: str) -> bool:
        """Whether the name fits one gene."""
        return self.resolve(name).place is not None

    def matches(self, name: str) -> Sequence[int]:
        """The places of all the genes that a name could mean."""
        return self.resolve(name).places

    def locate(self, names: Iterable[str]) -> list[int]:
        """The place of each gene. An unknown or ambiguous name is an error."""
        found = [(name, self.matches(name)) for name in names]
        if unknown := [name for name, places in found if not places]:
            more = f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else ""
            raise NotFoundError(
                f"The annotations have no gene {', '.join(unknown[:5])}{more}. "
                + self.advice(unknown[0])
            )
        for name, places in found:
            if len(places) > 1:
                choices = ", ".join(self.genes[place] for place in places[:10])
                raise AmbiguousError(f"{name} names {len(places)} genes. Use one of {choices}.")
        return [places[0] for _, places in found]

    def advice(self, unknown: str) -> str:
        """What to do about a name that fits no gene."""
        if self.resolve(unknown).listed:
            return f"An id table knows {unknown[:40]}, but it has no annotation."
        usual = f"They use ids like {self.genes[0]}; accessions and symbols work too. "
        return (usual if self.genes else "") + (
            "For Ensembl, Entrez or other ids, load the organism's id table, such as NCBI's "
            "gene_info."
        )

    @cached_property
    def kinds(self) -> list[str]:
        """Each gene's kind of thing: `protein`, `complex`, `RNA` or `other`."""
        databases = (gene.partition(":")[0] if ":" in gene else "" for gene in self.genes)
        return list(map(kind_of, self._types, databases))

    @cached_property
    def _accessions(self) -> list[str]:
        return [gene.split(":", 1)[-1] for gene in self.genes]

    @cached_property
    def _by_accession(self) -> Lookup:
        places: Lookup = {}
        for place, accession in enumerate(self._accessions):
            places.setdefault(accession.lower(), []).append(place)
        return places

    @cached_property
    def _by_symbol(self) -> Lookup:
        return lookup(map(str.lower, self.symbols))

    @cached_property
    def _by_synonym(self) -> Lookup:
        return lookup(map(str.lower, self._synonyms))

    @cached_property
    def _by_key(self) -> Lookup:
        ids = ([*(piped_parts(gene) if "|" in gene else [gene])] for gene in self.genes)
        return lookup("|".join(map(id_key, own)) for own in ids)

    @cached_property
    def _by_xref(self) -> Lookup:
        return lookup(own and "|".join(map(id_key, own.split("|"))) for own in self._xrefs)

    @cached_property
    def _species(self) -> list[str]:
        species = {taxon: species_of(taxon) for taxon in set(self._taxa)}
        return [species[taxon] for taxon in self._taxa]

    @cached_property
    def _all_species(self) -> set[str]:
        return set(self._species)

    def _whole(self, name: str) -> Match:
        if name in self._places:
            return Match([self._places[name]], BY_ID)
        if ":" in name and (curie := USUAL.contract(gene_iri(name))) in self._places:
            return Match([self._places[curie]], BY_ID)
        folded = name.lower()
        key = id_key(USUAL.contract(name) if is_absolute(name) else name)
        # MGI's and RGD's accessions are numbers too, but a list of bare numbers is Entrez's.
        if name.isdigit() and (match := self._listed("id", key, name)):
            return match
        accessions, symbols = self._by_accession.get(folded, []), self._by_symbol.get(folded, [])
        if accessions or symbols:
            if exact := [place for place in accessions if self._accessions[place] == name]:
                return Match(exact, BY_ID)
            if exact := [place for place in symbols if self.symbols[place] == name]:
                return self._best(exact, "symbol")
            if accessions:
                return Match(accessions, BY_ID)
            return self._best(symbols, BY_OTHER_CASE)
        if places := self._by_key.get(key):
            return self._best(places, "id in another spelling")
        if places := self._by_xref.get(key):
            return self._best(places, "cross-reference")
        by_id = self._listed("id", key, name)
        if by_id and by_id.places:
            return by_id
        if _ENSEMBL.fullmatch(key) and key not in self._by_synonym:
            return by_id or Match()  # It is no symbol, which spares indexing the tables' symbols.
        # A current symbol is no other gene's synonym, even if it has no annotation itself.
        if match := self._listed("symbol", folded, name):
            return match
        if name.isdigit():
            return by_id or Match()
        if places := self._by_synonym.get(folded) or self._by_synonym.get(key):
            exact = [place for place in places if name in self._synonyms[place].split("|")]
            return self._best(exact or places, "synonym")
        return by_id or self._listed("synonym", folded, name) or Match()

    def _best(self, places: Sequence[int], how: str) -> Match:
        """Of one taxon's accessions for one symbol, the best-annotated protein stands for all."""
        if len(places) > 1 and len(places := sorted(set(places))) > 1:
            genes = {(self._species[p], self.symbols[p].lower() or p) for p in places}
            if len(genes) == 1:
                best = min(places, key=self._rank)
                return Match([best], f"{how}, the best annotated of {len(places)}")
        return Match(places, how)

    def _rank(self, place: int) -> tuple[bool, int, int]:
        # Among equals, UniProt's long accessions are the newer and mostly unreviewed.
        return self.kinds[place] != PROTEIN, -self._sizes[place], len(self.genes[place])

    def _listed(self, field: str, key: str, name: str) -> Match | None:
        """Through the id tables, by their `id`, `symbol` or `synonym`."""
        unannotated = None
        for table in self.tables:
            rows = table.with_id(key) if field == "id" else getattr(table, f"{field}s").get(key, ())
            entries = [(row, record) for row in rows if self._is_ours(record := table[row])]
            if len(entries) > 1:
                entries = [entry for entry in entries if entry[1].symbol == name] or entries
            if entries:
                how = f"{field} in {table.name}"
                if places := [
                    p for row, record in entries for p in self._linked(table, row, record)
                ]:
                    return self._best(places, how)
                unannotated = unannotated or Match((), how, entries[0][1])
        return unannotated

    def _is_ours(self, record: GeneRecord) -> bool:
        species = self._all_species
        return not record.taxon or "" in species or species_of(record.taxon) in species

    def _linked(self, table: IdTable, row: int, record: GeneRecord) -> Sequence[int]:
        """The annotated genes of a table's entry, or else of other tables' entries with its ids."""
        return self._genes_of(table, row, record) or [
            place
            for other in self.tables
            if other is not table
            for key in table.keys[row].split("|")
            for entry in other.with_id(key)
            for place in self._genes_of(other, entry, other[entry])
        ]

    def _genes_of(self, table: IdTable, row: int, record: GeneRecord) -> Sequence[int]:
        keys = table.keys[row].split("|")
        places = [place for key in keys for place in self._by_key.get(key, ())]
        if len(places) > 1:
            return [place for place in places if self.symbols[place] == record.symbol] or places
        if places or not record.symbol:
            return places
        places = self._of_species(record, self._called(record.symbol))
        exact = [place for place in places if self._label(place) == record.symbol]
        # Without a taxon, only the letter case tells mouse's Brca1 from human's BRCA1.
        is_same_species = record.taxon and "" not in self._all_species
        return exact or (places if is_same_species else []) or self._renamed(table, record, keys)

    def _called(self, symbol: str) -> list[int]:
        """Annotations without symbols may have them for ids."""
        return self._by_symbol.get(symbol.lower()) or self._by_accession.get(symbol.lower(), [])

    def _label(self, place: int) -> str:
        return self.symbols[place] or self._accessions[place]

    def _of_species(self, record: GeneRecord, places: Iterable[int]) -> list[int]:
        species = species_of(record.taxon)
        return [place for place in places if not species or self._species[place] in (species, "")]

    def _renamed(self, table: IdTable, record: GeneRecord, keys: list[str]) -> list[int]:
        """The gene that had another symbol when the annotations were made.

        One side must list the other's symbol, and the table must not give it to another gene.
        """
        synonyms = record.synonyms.split("|") if record.synonyms else []
        found = [
            p for name in (record.symbol.lower(), *keys) for p in self._by_synonym.get(name, ())
        ]
        found += (place for synonym in synonyms for place in self._called(synonym))
        if not found:
            return []
        names, shared = {record.symbol, *synonyms, *record.ids.split("|")}, {}
        for place in self._of_species(record, found):
            if self._label(place).lower() not in table.symbols:
                count = len(names & {self._label(place), *self._synonyms[place].split("|")})
                if count > (self.kinds[place] != kind_of(record.type)):
                    shared[place] = count
        return [place for place, count in shared.items() if count == max(shared.values())]


@lru_cache(1024)
def species_of(taxon: str) -> str:
    return _SPECIES.get(number := taxon_number(taxon), number)
