"""A query's default graph: which datasets it holds, and how it yields each triple once.

A union of graphs repeats a triple that several of them hold. So where a graph shares triples
with a larger one, a stand-in without those takes its place in the union.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kg.formats.triples import Triple
from kg.graph.cache import fingerprint
from kg.graph.dataset import Dataset, Overlap, overlap_of
from kg.graph.kinds import KINDS, Visible
from kg.store.backend import Transaction, select
from kg.store.sparql.query_files import query_text
from kg.store.sparql.text import bind


def _recency(dataset: Dataset) -> tuple[object, ...]:
    numbers = [int(number) for number in re.findall(r"\d+", dataset.version)]
    return dataset.date, numbers, dataset.size, dataset.created


def visible(datasets: Iterable[Dataset]) -> list[Dataset]:
    """All but unreviewed results, unknown kinds and the older releases of an ontology."""
    reviewed = [
        dataset
        for dataset in datasets
        if dataset.reviewed and dataset.kind in KINDS
        if KINDS[dataset.kind].visible is not Visible.NEVER
    ]
    newest = {dataset.ontology: dataset for dataset in sorted(reviewed, key=_recency)}
    return [d for d in reviewed if not d.ontology or newest[d.ontology] is d]


def default_graphs(datasets: Iterable[Dataset]) -> list[str]:
    datasets = list(datasets)
    shown = {graph: dataset for dataset in visible(datasets) for graph in dataset.graphs}
    overlaps = {graph: overlap_of(dataset, graph) for graph, dataset in shown.items()}
    if any(dataset.kind not in KINDS for dataset in datasets):
        # Such a dataset was visible to the version that saved it, so a stand-in may rely on it.
        rivals = _rivals(datasets)
        for graph, dataset in shown.items():
            if overlaps[graph].compared != fingerprint(dataset.key, rivals.get(graph, {})):
                overlaps[graph] = Overlap()
    return [overlap.stand_in or graph for graph, overlap in overlaps.items()]


def refresh_stand_ins(transaction: Transaction, datasets: Iterable[Dataset]) -> list[Dataset]:
    """The datasets, each with the stand-ins that the others now call for."""
    datasets = list(datasets)
    rivals = _rivals(datasets)
    return [_refreshed(transaction, dataset, rivals) for dataset in datasets]


def follow_edit(
    transaction: Transaction,
    datasets: Iterable[Dataset],
    old: Dataset,
    new: Dataset,
    add: Sequence[Triple],
    remove: Sequence[Triple],
) -> Dataset:
    """`new`, with a small edit made in its stand-in too, so that this need not be made again."""
    others = _rivals(datasets).get(old.graph, {})
    known = overlap_of(old, old.graph)
    blank = any(term[0] == "_" for triple in (*add, *remove) for term in triple)
    if blank or known.compared != fingerprint(old.key, others):
        return new
    question = bind(query_text("statements_about"), {"subject": sorted({s for s, _, _ in add})})
    held = select(transaction.exact(list(others)), question, list(others), []) if add else ()
    # The store respells literals, so any literal of the same property may be the same triple.
    said = {(s, p) if o[0] == '"' else (s, p, o) for s, p, o in held}
    if any(triple in said or triple[:2] in said for triple in add):
        return new
    if known.stand_in:
        transaction.edit(known.stand_in, add, remove)
    overlap = Overlap(fingerprint(new.key, others), "", known.stand_in)
    return replace(new, unshared={**new.unshared, old.graph: overlap})


def _rivals(datasets: Iterable[Dataset]) -> dict[str, dict[str, str]]:
    """For each graph, the graphs that go before it. Mappings go last, as they change often."""
    larger: dict[str, dict[str, str]] = defaultdict(dict)
    rivals: dict[str, dict[str, str]] = {}
    for dataset in sorted(visible(datasets), key=lambda d: (d.kind == "mappings", -d.size, d.name)):
        own, derived = KINDS[dataset.kind].families
        families = (dataset.graph, own), (dataset.derived, derived), (dataset.imported, own)
        for graph, family in families:
            if graph and family:
                rivals[graph] = dict(larger[family])
                larger[family][graph] = dataset.key
    return rivals


def _refreshed(
    transaction: Transaction, dataset: Dataset, rivals: dict[str, dict[str, str]]
) -> Dataset:
    unshared = {}
    for graph in dataset.graphs:
        others = rivals.get(graph, {})
        known, compared = overlap_of(dataset, graph), fingerprint(dataset.key, others)
        if known.compared != compared:
            shared = shared_triples(transaction, graph, list(others)) if others else set()
            content, stand_in = fingerprint(dataset.key, sorted(shared)), known.stand_in
            if known.shared != content:
                if stand_in:
                    transaction.drop(stand_in)
                stand_in = _stand_in(transaction, graph, shared) if shared else ""
            known = Overlap(compared, content, stand_in)
        if others:
            unshared[graph] = known
    return replace(dataset, unshared=unshared)


def shared_triples(transaction: Transaction, graph: str, others: list[str]) -> set[Triple]:
    question = bind(query_text("shared_triples"), {"graph": graph})
    found = select(transaction.exact([graph, *others]), question, others, [graph])
    return {(s, p, o) for s, p, o in found}


def _stand_in(transaction: Transaction, graph: str, shared: set[Triple]) -> str:
    rest = (triple for triple in transaction.triples(graph) if triple not in shared)
    transaction.create(stand_in := f"{graph[:-1]}/unshared>", rest)
    return stand_in
