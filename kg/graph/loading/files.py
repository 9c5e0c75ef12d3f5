"""Files into datasets. A load keeps what the file says, and is not gated."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from kg.errors import ConflictError, InputError
from kg.formats.mappings import record as mappings
from kg.formats.owl.imports import Imported, read_apart
from kg.formats.triples import Triple, apart
from kg.graph.annotations.id_table import id_table
from kg.graph.change import Change
from kg.graph.dataset import Dataset
from kg.graph.kinds import GUESSES, kind_named
from kg.graph.loading.annotations import load_annotations
from kg.graph.loading.plan import InputFile, LoadOptions, counts_read
from kg.progress import counted, working
from kg.vocab import OL, RDFS


def check_replaceable(old: Dataset | None, kinds: Sequence[str], replace: bool) -> None:
    """A load replaces a loaded dataset of its own kind; anything else takes `replace`."""
    if old and not replace and (old.kind not in kinds or old.method):
        raise ConflictError(
            f"{old.name} holds {'saved' if old.method else 'loaded'} {old.kind}. "
            "Choose another name, or overwrite it with --replace."
        )


def load(change: Change, name: str, sources: Sequence[InputFile], options: LoadOptions) -> Dataset:
    kind = sources[0].format.kind
    if kind != "annotations" and (options.evidence or options.taxon or options.lean):
        raise InputError(f"Only annotations can be filtered, and {sources[0].path} holds {kind}.")
    # Only its content tells an ontology from results that were written as OWL.
    old, kinds = change.datasets.get(name), (kind, *GUESSES * (kind == "ontology"))
    check_replaceable(old, kinds, options.replace)
    change.make_room(name, replace=True)
    origin = {"checksum": _checksum(sources), "source": ", ".join(s.path.name for s in sources)}
    with working(f"Loading {name}"):
        if kind == "annotations":
            load_annotations(change, name, sources, options, origin)
        else:
            _load_triples(change, name, sources, options, origin)
        if kind == "gene_ids":  # The first job then finds it in the cache.
            id_table(change, change.dataset(name))
    check_replaceable(old, [change.dataset(name).kind], options.replace)
    for source in sources:
        source.report.tell()
    return change.dataset(name)


def _checksum(sources: Sequence[InputFile]) -> str:
    digests = []
    for source in sources:
        with source.path.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return " ".join(digests)


def _load_triples(
    change: Change,
    name: str,
    sources: Sequence[InputFile],
    options: LoadOptions,
    origin: dict[str, Any],
) -> None:
    kind = sources[0].format.kind
    prefixes: dict[str, str] = {}
    imported = Imported()

    def read(place: int, source: InputFile) -> Iterator[Triple]:
        path, format, report = source.path, source.format, source.report
        if format.is_owl:
            triples = read_apart(path, format.name, report, imported, catalog=options.catalog)
        else:
            triples = format.read(path, report)
        yield from apart(triples, f"f{place}") if len(sources) > 1 else triples
        prefixes.update(report.prefixes)

    triples = chain.from_iterable(read(*numbered) for numbered in enumerate(sources))
    dataset = change.write(name, kind, triples, prefixes=prefixes, imported=imported, **origin)
    if kind == "ontology" and change.solve("topics", [dataset]).rows:
        path = sources[0].path
        raise InputError(
            f"{path} is a curated topic, not an ontology. Carry on with it by "
            f"`kg curate import {path}`."
        )
    if kind == "ontology" and (results := _kind_of_results(change, dataset, sources)):
        _keep_as_results(change, dataset, results, origin)
        return
    change.relabel(
        name,
        summary=counts_read(sources) or counted(dataset.size, "triple"),
        version=dataset.version or sources[0].report.version,
    )


def _kind_of_results(change: Change, dataset: Dataset, sources: Sequence[InputFile]) -> str:
    """`predictions` or `mappings` if that is what kg wrote into the file; empty for an ontology."""
    found = change.select("exported_results", [dataset])
    if not (kinds := sorted(set(found.column("kind")))):
        return ""
    has_more = (
        len(kinds) * len(sources) > 1
        or (dataset.ontology and not dataset.ontology.startswith(OL.base))
        or (kinds == ["mappings"] and change.solve("values", [dataset], property=RDFS.label).rows)
    )
    if has_more and mappings.PROPOSED in found.column("status"):
        raise InputError(
            f"In {dataset.source}, unreviewed {' and '.join(kinds)} are mixed with other "
            "statements, and would pass for facts. Load each of kg's exports on its own."
        )
    return "" if has_more else kinds[0]


def _keep_as_results(change: Change, dataset: Dataset, kind: str, origin: dict[str, Any]) -> None:
    """Exported predictions and mappings are guesses still, and stay out of the default graph."""
    triples = list(change.triples(dataset))
    if kind == "mappings":
        try:
            found, metadata = mappings.from_triples(triples)
        except (KeyError, ValueError) as error:
            raise InputError(f"{dataset.source} has a damaged mapping: {error}.") from error
        # A review needs each axiom's name, which some syntaxes drop.
        held = [mapping._replace(run="") for mapping in found.values()]
        triples, count = list(mappings.to_triples(held, metadata, repr(held))), len(held)
    else:
        count = sum(predicate == OL.score for _, predicate, _ in triples)
    change.drop(dataset.name)
    change.write(dataset.name, kind, triples, prefixes=dataset.prefixes, **origin)
    change.relabel(dataset.name, summary=counted(count, kind_named(kind).row_noun))
