"""The catalogue graph: what each dataset is and, in PROV-O, how it was made."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from kg.formats.triples import Triple, iri, literal, text, value_of
from kg.graph.dataset import Dataset, Input, Overlap
from kg.vocab import DCTERMS, OL, PROV, RDF, XSD

CATALOGUE = OL.catalogue

_TEXTS = ("name", "kind", "key", "summary", "version", "checksum", "source")
_PREDICATES = {
    **{field: OL[field] for field in (*_TEXTS, "graph", "size", "reviewed", "prefixes")},
    "date": OL.released,
    "derived": OL.derivedGraph,
    "ontology": OL.releaseOf,
    "unshared": OL.standIns,
    "imports": OL.loadedImports,
    "created": DCTERMS.created,
}


def dataset_iri(name: str) -> str:
    return OL[f"dataset/{name}"]


def run_iri(name: str, created: str) -> str:
    return OL[f"run/{name}/{hashlib.sha256(created.encode()).hexdigest()[:12]}"]


def describe_run(dataset: Dataset) -> Iterator[Triple]:
    """The activity that made a result, with its settings and the releases that it read."""
    run = run_iri(dataset.name, dataset.created)
    yield dataset_iri(dataset.name), PROV.wasGeneratedBy, run
    yield run, RDF.type, PROV.Activity
    yield run, OL.method, text(dataset.method)
    yield run, OL.settings, text(json.dumps(dataset.settings, sort_keys=True, default=str))
    yield run, PROV.endedAtTime, literal(dataset.created, XSD.dateTime)
    for place, used in enumerate(dataset.inputs):
        entity = f"{run[:-1]}/input/{place:03}>"
        yield run, PROV.used, entity
        yield entity, RDF.type, PROV.Entity
        for field, value in used._asdict().items():
            if value:
                yield entity, OL[field], text(value)


def describe(dataset: Dataset) -> Iterator[Triple]:
    subject = dataset_iri(dataset.name)
    yield subject, RDF.type, OL.Dataset
    # Text, because stores respell booleans and times, and an entry must read back the same.
    terms = {
        **{field: text(getattr(dataset, field)) for field in (*_TEXTS, "date")},
        "graph": dataset.graph,
        "derived": dataset.derived,
        "ontology": dataset.ontology and iri(dataset.ontology),
        "size": literal(dataset.size),
        "reviewed": text("yes" if dataset.reviewed else "no"),
        "created": text(dataset.created),
        "prefixes": text(json.dumps(dataset.prefixes)),
        "unshared": text(_write_overlaps(dataset.unshared)),
        "imports": text(" ".join(dataset.imports)),
    }
    for field, term in terms.items():
        if term not in ("", '""', '"{}"'):
            yield subject, _PREDICATES[field], term
    if dataset.rules:
        yield subject, OL.derivedBy, text(f"{dataset.rules} {dataset.key} {dataset.created}")
    if dataset.method:
        yield from describe_run(dataset)


def _write_overlaps(overlaps: Mapping[str, Overlap]) -> str:
    stored = {graph: [f"{o.compared}:{o.shared}", o.stand_in] for graph, o in overlaps.items()}
    return json.dumps(stored, sort_keys=True)


def _read_overlaps(stored: str) -> dict[str, Overlap]:
    overlaps = {}
    for graph, (fingerprints, stand_in) in json.loads(stored).items():
        compared, _, shared = fingerprints.partition(":")
        overlaps[graph] = Overlap(compared, shared, stand_in)
    return overlaps


def read_catalogue(triples: Iterable[Triple]) -> dict[str, Dataset]:
    """The datasets by name, oldest first."""
    facts: dict[str, dict[str, str]] = defaultdict(dict)
    used, rules = defaultdict(list), {}
    for subject, predicate, term in triples:
        facts[subject][predicate] = term
        if predicate == PROV.used:
            used[subject].append(term)
        elif predicate == OL.derivedBy:
            # An older version that rewrites a dataset leaves this behind, so it names the content.
            edition, _, content = value_of(term).partition(" ")
            rules[content] = int(edition)
    datasets = []
    for entry in [entry for entry in facts.values() if entry.get(RDF.type) == OL.Dataset]:
        fields: dict[str, Any] = {
            f: value_of(entry[p]) for f, p in _PREDICATES.items() if p in entry
        }
        fields.update(
            graph=entry[OL.graph],
            derived=entry.get(OL.derivedGraph, ""),
            size=int(fields["size"]),
            reviewed=fields["reviewed"] == "yes",
            prefixes=json.loads(fields.get("prefixes", "{}")),
            rules=rules.get(f"{fields.get('key', '')} {fields['created']}", 0),
            unshared=_read_overlaps(fields.get("unshared", "{}")),
            imports=tuple(fields.get("imports", "").split()),
        )
        if run := entry.get(PROV.wasGeneratedBy):
            fields["method"] = value_of(facts[run][OL.method])
            fields["settings"] = json.loads(value_of(facts[run][OL.settings]))
            fields["inputs"] = tuple(
                Input(*(value_of(facts[entity].get(OL[field], '""')) for field in Input._fields))
                for entity in sorted(used[run])
            )
        datasets.append(Dataset(**fields))
    return {
        dataset.name: dataset for dataset in sorted(datasets, key=lambda d: (d.created, d.name))
    }
