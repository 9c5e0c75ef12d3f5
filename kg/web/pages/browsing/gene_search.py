"""Finding genes by all that they are called, with what tells them apart."""

import re
from bisect import bisect_left
from collections import defaultdict
from heapq import nsmallest
from itertools import takewhile
from typing import NamedTuple

from kg.formats.identifiers import USUAL
from kg.formats.triples import value_of
from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.annotations.gene_ids import BY_ID
from kg.progress import counted
from kg.vocab import OL

# How well a hit fits, best first. Up to OTHER_NAME the whole text is one of its names.
ID, NAME, OTHER_NAME, PART = range(4)


class Hit(NamedTuple):
    """`kind` is term or gene, and `note` says what matched if that was not the label."""

    kind: str
    id: str
    label: str
    tag: str
    fit: int
    note: str = ""
    details: str = ""


def _spaced(text: str) -> str:
    """Each word after a space, so that a word's start is found as plain text."""
    return "".join(f" {word}" for word in re.findall(r"\w+", text.casefold()))


class GeneSearch:
    """The resolver picks one gene for a name. A search also shows those that it passed over."""

    def __init__(self, annotations: AnnotationSet) -> None:
        self._rows, self._source = annotations.gene_names(), annotations.dataset.name
        stated = annotations.view.solve("values", [annotations.dataset], property=OL.geneName)
        names = {USUAL.contract(gene): value_of(name) for gene, name in stated.rows}
        self._names = [names.get(row[0], "") for row in self._rows]
        self._words = list(map(_spaced, self._names))
        self._symbols = sorted((row[1].casefold(), place) for place, row in enumerate(self._rows))
        self._synonyms = defaultdict(list)
        for place, row in enumerate(self._rows):
            for synonym in filter(None, row[3].split("|")):
                self._synonyms[synonym.casefold()].append((place, synonym))

    def hit(self, place: int, fit: int, note: str = "") -> Hit:
        gene, symbol, taxon, *_, terms = self._rows[place]
        taxon = taxon and f"taxon {taxon.rpartition(':')[2]}"
        details = self._names[place], taxon, f"{counted(terms, 'term')} in {self._source}"
        return Hit(
            "gene", gene, symbol or gene, "gene", fit, note, " · ".join(filter(None, details))
        )

    def matches(self, text: str, limit: int) -> list[Hit]:
        """By symbol or its start, by synonym, and by the starts of the words of a name."""
        found: dict[int, tuple[int, str]] = {}
        start = bisect_left(self._symbols, (wanted := text.casefold(),))
        near = self._symbols[start : start + limit]
        for symbol, place in takewhile(lambda row: row[0].startswith(wanted), near):
            found[place] = NAME if symbol == wanted else PART, ""
        for place, synonym in self._synonyms.get(wanted, ()):
            if found.get(place, (PART,))[0] == PART:
                found[place] = OTHER_NAME, f"Synonym: {synonym}"
        whole = _spaced(text)
        places = range(len(self._words)) if len(whole) > 2 else range(0)
        fitting = list(places)
        for word in whole.split():
            fitting = [place for place in fitting if f" {word}" in self._words[place]]
        for place in fitting:
            if found.get(place, (PART,))[0] == PART:
                found[place] = OTHER_NAME if self._words[place] == whole else PART, ""

        def rank(place: int) -> tuple[int, bool, int]:
            is_prefix = self._rows[place][1].casefold().startswith(wanted)
            return found[place][0], not is_prefix, -self._rows[place][-1]

        return [self.hit(place, *found[place]) for place in nsmallest(limit, found, key=rank)]


def find_genes(annotations: AnnotationSet, text: str, limit: int) -> list[Hit]:
    """A gene may come twice, by the resolver and by one of its names."""
    key = "gene search", annotations.dataset.name, annotations.dataset.key
    search = annotations.view.remembered(key, lambda: GeneSearch(annotations))
    match, hits = annotations.index().resolve(text), search.matches(text, limit)
    if match.how == BY_ID:
        return [*(search.hit(place, ID) for place in match.places[:limit]), *hits]
    note = f"Found as: {match.how}"
    return [*hits, *(search.hit(place, OTHER_NAME, note) for place in match.places[:limit])]
