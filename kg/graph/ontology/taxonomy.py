"""Organisms and clades: those that GO names, which are shipped, and those of loaded ontologies."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import Any

from kg.errors import InputError
from kg.formats.annotations.record import taxon_curie, taxon_number
from kg.formats.identifiers import USUAL
from kg.graph.view import View
from kg.reachability import along, reachable
from kg.resources import resource
from kg.vocab import OL

_PREFIX = "NCBITaxon:"
# NCBI tells namesakes apart as in "Bacillus <firmicutes>", and brackets a doubtful genus.
_DECORATION = re.compile(r"<.*?>|^\s*(?:candidatus|uncultured)\s|[\[\]'\"]")
# A virus is named after its host, and so are a symbiont and a sample.
_GUEST = re.compile(r"vir(?:us|oid)|phage\b|symbiont|metagenome|phytoplasma|parasite")
_KINDS = {
    re.compile(r"(?:virus|phage)\b"): "NCBITaxon:10239",
    re.compile(r"\bbacterium\b|(?:myco|phyto)plasma\b"): "NCBITaxon:2",
    re.compile(r"archaeon\b"): "NCBITaxon:2157",
}


@cache
def shipped() -> Mapping[str, Any]:
    """What benchmarks/cut_taxonomy.py wrote."""
    return json.loads(gzip.decompress(resource("ontologies", "taxonomy.json.gz").read_bytes()))


def _folded(name: str) -> str:
    return " ".join(_DECORATION.sub("", name.casefold()).replace("_", " ").split())


class Taxonomy:
    """Taxa are CURIEs, such as NCBITaxon:9606."""

    def __init__(self, view: View) -> None:
        self._view, self._ontologies = view, view.of_kind("ontology")
        self._lineages: dict[str, frozenset[str]] = {}

    def lineage(self, taxon: str) -> frozenset[str]:
        """The taxon and the clades that hold it."""
        if taxon not in self._lineages:
            known = {taxon, shipped()["merged"].get(taxon, taxon)}
            for start in map(USUAL.expand, tuple(known)):
                above = self._view.select(
                    "ancestors", self._ontologies, relations=[OL.is_a], start=start
                )
                known.update(above.column("term"))
            parents = shipped()["parents"]
            self._lineages[taxon] = frozenset(reachable(known, lambda t: parents.get(t, ())))
        return self._lineages[taxon]

    def is_placed(self, taxon: str) -> bool:
        """Whether its lineage is at hand."""
        return bool(taxon) and len(self.lineage(taxon)) > 1

    def name(self, taxon: str) -> str:
        """As in "Bacteria (NCBITaxon:2)", for messages."""
        names = shipped()["names"].get(shipped()["merged"].get(taxon, taxon))
        return f"{names[0].partition(' <')[0]} ({taxon})" if names else taxon

    def common_clade(self, taxa: Iterable[str]) -> str:
        """The narrowest clade that holds all those of the taxa that are placed, or ""."""
        lineages = [self.lineage(taxon) for taxon in set(taxa) if self.is_placed(taxon)]
        shared = frozenset.intersection(*lineages) if lineages else ()
        return max(sorted(shared), key=lambda clade: len(self.lineage(clade)), default="")

    def named(self, name: str) -> str:
        """The taxon with exactly this name or synonym, in any letter case, or ""."""
        found = self._by_name.get(_folded(name), ())
        return found[0] if len(found) == 1 else self.common_clade(found)

    def holding(self, organism: str) -> str:
        """The narrowest known taxon for a name as definition lines give it, or "".

        An unknown strain gives its species, and an unknown species its genus. A name such as
        "Clostridiales bacterium" or "Escherichia phage T4" at least tells the kind.
        """
        if exact := self.named(organism):
            return exact
        name = _folded(organism)
        words = [] if _GUEST.search(name) else name.split()
        starts = (" ".join(words[:length]) for length in range(min(len(words), 8), 0, -1))
        kinds = (taxon for word, taxon in _KINDS.items() if word.search(name))
        return next(filter(None, map(self.named, starts)), "") or next(kinds, "")

    def chosen(self, given: str | int) -> str:
        """The taxon that a user means by a number, a CURIE, or an organism's or clade's name."""
        if (number := taxon_number(str(given).strip())).isdigit():
            return taxon_curie(number)
        if found := self.holding(str(given)):
            return found
        raise InputError(
            f"{given} is no NCBI taxon id, and no name that is known here. Give a number, such as "
            "9606 for human, or a clade, such as Bacteria, Fungi, Viridiplantae or Metazoa."
        )

    def members(self, group: str) -> set[str]:
        """The clades in one of GO's groups, such as "Fungi or Bacteria". A clade is its own."""
        return set(reachable([group], along(self._members))) - self._members.keys()

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        members = {group: list(clades) for group, clades in shipped()["members"].items()}
        for group, member in self._view.select("union_members", self._ontologies):
            members.setdefault(group, []).append(member)
        return members

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """A scientific name hides the synonyms that are spelled like it."""
        labels, synonyms = defaultdict(set), defaultdict(set)
        for taxon, (label, *others) in shipped()["names"].items():
            labels[_folded(label)].add(taxon)
            for other in others:
                synonyms[_folded(other)].add(taxon)
        for dataset in self._ontologies:
            table = self._view.ontology(dataset.name).terms()
            for term, label in zip(table["terms"], table["labels"], strict=True):
                if label and term.startswith(_PREFIX):
                    labels[_folded(label)].add(term)
        return {name: sorted(taxa) for name, taxa in (synonyms | labels).items()}
