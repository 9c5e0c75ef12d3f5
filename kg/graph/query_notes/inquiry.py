"""Small questions to the store about the parts of one query."""

from collections.abc import Iterator, Sequence

from kg.graph.view import View
from kg.store.backend import select
from kg.store.sparql.parser import parse
from kg.store.sparql.text import DEFAULT_PATH
from kg.store.sparql.tree import Node
from kg.vocab import XSD

SAMPLE = 5_000
_PROPERTIES_SHOWN = 12
BELOW = f" To include the terms below it, write ol:annotatedWith/{DEFAULT_PATH}*."


def is_negative(node: Node) -> bool:
    return node.kind == "minus" or node.value in ("NOT EXISTS", "!", "!=", "NOT IN")


def needed(node: Node) -> Iterator[Node]:
    """The nodes that must match in this store for there to be a row."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        is_aside = node.kind in ("optional", "service", "template", "negated")
        if not is_aside and not is_negative(node):
            yield node
            waiting.extend(reversed(node.children))


def nearest(word: str, choices: Sequence[str], least: int = 75) -> str | None:
    from rapidfuzz import fuzz, process, utils

    found = process.extractOne(
        word, choices, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=least
    )
    return found[0] if found else None


class Inquiry:
    """`text` is complete and bound."""

    def __init__(self, view: View, text: str, default: Sequence[str], named: Sequence[str]) -> None:
        self._view, self._tree = view, parse(text)
        self._nodes = list(needed(self._tree.form or self._tree.root))
        self._default, self._named = default, named
        self._graphs = list(default)
        if any(node.kind == "graph" for node in self._nodes):
            self._graphs = list(dict.fromkeys([*default, *named]))

    def _written(self, node: Node) -> str:
        """A part of the query, without prefixes."""
        text, done = "", node.start
        for iri in node.walk("iri"):
            text, done = text + self._tree.text[done : iri.start] + iri.value, iri.end
        return text + self._tree.text[done : node.end]

    def _has(self, pattern: str, graphs: Sequence[str] | None = None) -> bool:
        graphs = self._graphs if graphs is None else graphs
        return bool(self._view.snapshot.query(f"ASK {{ {pattern} }}", graphs))

    def _column(self, pattern: str, most: int, graphs: Sequence[str] | None = None) -> list[str]:
        query = f"SELECT DISTINCT ?x {{ SELECT ?x {{ {pattern} }} LIMIT {most} }}"
        return [term for [term] in select(self._view.snapshot, query, graphs or self._graphs)]

    def _short(self, text: str) -> str:
        if not text.startswith("<"):
            return text.replace(f"^^<{XSD.base}", "^^xsd:").removesuffix(">")[:120]
        curie = self._view.prefixes.contract(text)
        return text if curie == text[1:-1] else curie

    def _what_it_has(self, subject: str) -> str:
        held = sorted(map(self._short, self._column(f"{subject} ?x ?o", SAMPLE)))
        return f" It has {', '.join(held[:_PROPERTIES_SHOWN])}." * bool(held)
