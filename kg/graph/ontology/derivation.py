"""Deriving a stored dataset's edges again: after an edit, or because the rules have changed."""

from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from kg.formats.triples import Triple
from kg.graph.dataset import Dataset
from kg.graph.ontology.logic import logical_statements
from kg.graph.ontology.outline import WATCHED, Outline
from kg.graph.reader import DatasetReader
from kg.progress import working
from kg.vocab import RDF


class Correction(NamedTuple):
    add: list[Triple]
    remove: list[Triple]


def stored_outline(view: DatasetReader, dataset: Dataset) -> Outline:
    deque((outline := Outline()).watch(logical_statements(view, [dataset], WATCHED)), maxlen=0)
    return outline


def derived_from(outline: Outline, dataset: Dataset) -> list[Triple]:
    derived = list(outline.derive(dataset.prefixes))
    if dataset.kind == "ontology":  # Only an ontology says which terms are live.
        return derived
    return [triple for triple in derived if triple[1] != RDF.type and triple[0][0] == "<"]


def difference(view: DatasetReader, dataset: Dataset, derived: Iterable[Triple]) -> Correction:
    """The spellings of literals, which have blank nodes, stay as they are."""
    held = view.snapshot.triples(dataset.derived) if dataset.derived else ()
    old, new = ({triple for triple in side if triple[0][0] == "<"} for side in (held, derived))
    return Correction(sorted(new - old), sorted(old - new))


def correction(view: DatasetReader, dataset: Dataset) -> Correction:
    """What turns the edges that an earlier version derived into today's."""

    def build() -> dict[str, Any]:
        with working(f"Deriving the edges of {dataset.name}"):
            derived = derived_from(stored_outline(view, dataset), dataset)
            return difference(view, dataset, derived)._asdict()

    key = "correction", dataset.name, dataset.key, dataset.created, dataset.rules
    found = view.cached(key, build)
    return Correction(*([(s, p, o) for s, p, o in found[side]] for side in Correction._fields))
