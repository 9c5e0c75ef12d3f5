"""From a name on a page to the page that is about it. A name without one stays text."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.default_graph import visible
from kg.graph.ontology.ontology import Ontology
from kg.graph.view import View
from kg.web.pages.annotated import annotation_sets
from kg.web.pages.outside import outside_address

# Brackets inside a word belong to it, as in the fly's l(2)gl.
_WORD = re.compile(r"""(?:[^\s,;|()\[\]"]+\([^\s()]*\))*[^\s,;|()\[\]"]*""")
# A symbol counts only where a name is expected, since "SET" or "to" may be a word of a label.
_BEFORE_GENE = re.compile(r"(^|\(|[,;:] |\b(like|from|to|with|of|by|as|and|gene|\w+logue) )$")
_AFTER_GENE = re.compile(r"$|[,;)]|\.( |$)| \((?!\w+:\d{7}\))| (and|has|have|in|\d)")


class Link(NamedTuple):
    """`kind` is term, gene or outside."""

    kind: str
    address: str
    label: str = ""


def gene_symbols(annotations: AnnotationSet) -> Mapping[str, str]:
    key = "symbols by gene", annotations.dataset.key
    return annotations.view.remembered(key, lambda: {g: s for g, s, _ in annotations.all_genes()})


class Links:
    """The datasets that are `preferred` are asked first, then the current ones, then the rest."""

    def __init__(self, view: View, url: Callable[..., str], preferred: Sequence[str] = ()) -> None:
        self._view, self._url, self._preferred = view, url, preferred

    @cached_property
    def _current(self) -> set[str]:
        return {dataset.name for dataset in visible(self._view.of_kind("ontology"))}

    @cached_property
    def _ontologies(self) -> list[Ontology]:
        names = [d.name for d in sorted(self._view.of_kind("ontology"), key=lambda d: -d.size)]
        names.sort(key=lambda name: (name not in self._preferred, name not in self._current))
        return list(map(self._view.ontology, names))

    @cached_property
    def _annotations(self) -> list[AnnotationSet]:
        held = annotation_sets(self._view)
        return sorted(held, key=lambda one: one.dataset.name not in self._preferred)

    def to(self, name: str) -> Link | None:
        """For the id of a term, a gene or a relation, or one that another site describes."""
        if link := self.term(name) or self.gene(name) or self._relation(name):
            return link
        return Link("outside", address) if (address := outside_address(name)) else None

    def term(self, term: str) -> Link | None:
        for ontology in self._ontologies:
            if ontology.has_term(term):
                return self._in(ontology, term, ontology.summary(term)[0])
        return None

    def _relation(self, name: str) -> Link | None:
        for ontology in self._ontologies:
            if name in (relations := ontology.relation_labels()):
                return self._in(ontology, name, relations[name])
        return None

    def _in(self, ontology: Ontology, term: str, label: str) -> Link:
        name = ontology.dataset.name
        chosen = {} if name in self._current else {"ontology": name}
        return Link("term", self._url("term", term, **chosen), label)

    def gene(self, gene: str) -> Link | None:
        for held in self._annotations:
            if gene in (symbols := gene_symbols(held)):
                return Link("gene", self._url("gene", gene), symbols[gene])
        return None

    def _symbol(self, symbol: str, beside: str) -> Link | None:
        """Species share symbols, so only the annotations of the gene `beside` it are asked."""
        own = [held for held in self._annotations if beside in gene_symbols(held)]
        for held in own or self._annotations:
            place = (index := held.index()).resolve(symbol).place
            if place is not None and symbol in (
                index.symbols[place],
                index.genes[place].split(":")[-1],
            ):
                return self.gene(index.genes[place])
        return None

    def pieces(self, text: str, gene: str | None = None) -> Iterator[tuple[str, Link | None]]:
        """The text, cut at its ids; and at genes' symbols too, unless `gene` is None."""
        done = 0
        for found in _WORD.finditer(text):
            if not (word := found[0].rstrip(".:")):
                continue
            start, end = found.start(), found.start() + len(word)
            link = self.to(word) if ":" in word else None
            is_named = _BEFORE_GENE.search(text[max(start - 20, 0) : start])
            if not link and gene is not None and is_named and _AFTER_GENE.match(text, end):
                link = None if word.isdecimal() else self._symbol(word, gene)
            if link:
                yield from ((text[done:start], None), (word, link))
                done = end
        yield text[done:], None
