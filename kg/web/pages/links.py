"""From a name on a page to the page that is about it. A name without one stays text."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kg.formats.owl.vocabulary import local_name
from kg.web.names import Names, gene_symbols
from kg.web.pages.outside import outside_address

# Brackets inside a word belong to it, as in the fly's l(2)gl.
_WORD = re.compile(r"""(?:[^\s,;|()\[\]"]+\([^\s()]*\))*[^\s,;|()\[\]"]*""")
# A symbol counts only where a name is expected, since "SET" or "to" may be a word of a label.
_BEFORE_GENE = re.compile(r"(\(|[,;:] |\b(like|from|to|with|of|and|its|\w+logues?) )$")
_AFTER_GENE = re.compile(r"$|[,;)]|\.( |$)| \((?!\w+:\d{7}\))| (and|has|have|\d)")


class Link(NamedTuple):
    """`kind` is term, gene or outside."""

    kind: str
    address: str
    label: str = ""


Pieces = Iterator[tuple[str, Link | None]]


class Links:
    """A link names its dataset if that is not current, or is the one that the page is `about`."""

    def __init__(self, names: Names, url: Callable[..., str], about: str = "") -> None:
        self._names, self._url, self._about = names, url, about

    def to(self, name: str) -> Link | None:
        """For the id of a term, a gene or a relation, or one that another site describes."""
        if (named := self._names.find(name)) is None:
            return Link("outside", address) if (address := outside_address(name)) else None
        dataset = named.dataset
        is_chosen = dataset.name == self._about or dataset.name not in self._names.current
        chosen = {dataset.kind: dataset.name} if is_chosen else {}
        return Link(named.kind, self._url(named.kind, name, **chosen), named.label)

    def _symbol(self, symbol: str, beside: str) -> Link | None:
        """Species share symbols, so the annotations of the gene `beside` it are asked first."""
        for held in sorted(self._names.annotations, key=lambda a: beside not in gene_symbols(a)):
            if (place := (index := held.index()).resolve(symbol).place) is not None:
                gene = index.genes[place]
                if symbol in (index.symbols[place], gene.split(":")[-1]):
                    return self.to(gene)
        return None

    def pieces(self, text: str, gene: str | None = None) -> Pieces:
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

    def axiom(self, text: str, ids: Iterable[str]) -> Pieces:
        """An axiom in Manchester syntax, cut at the names of its terms."""
        links: dict[str, Link] = {}
        for term in ids:
            if link := self.to(term):
                names = filter(None, (term, local_name(term), link.label))
                links |= {f"'{name}'" if " " in name else name: link for name in names}
        longest_first = "|".join(map(re.escape, sorted(links, key=len, reverse=True)))
        cut = re.split(rf"(?<![^ ({{])({longest_first})(?![^ ),}}])", text) if links else [text]
        return ((piece, links.get(piece)) for piece in cut)
