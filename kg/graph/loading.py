"""Files into datasets. A load keeps what the file says, and is not gated."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from kg.errors import ConflictError, InputError
from kg.formats.triples import Triple
from kg.graph.annotation_loading import load_annotations
from kg.graph.change import UNREVIEWED_KINDS, Change
from kg.graph.dataset import Dataset
from kg.graph.load_plan import LoadOptions, Source, counts_read
from kg.progress import counted, working


def make_room_for_load(change: Change, name: str, kind: str, replace: bool) -> None:
    """A load replaces a loaded dataset of its own kind; anything else takes `replace`."""
    if (old := change.datasets.get(name)) and not replace and (old.kind != kind or old.method):
        raise ConflictError(
            f"{name} holds {'saved' if old.method else 'loaded'} {old.kind}. "
            "Choose another name, or overwrite it with --replace."
        )
    change.make_room(name, replace=True)


def load(change: Change, name: str, sources: Sequence[Source], options: LoadOptions) -> Dataset:
    kind = sources[0].format.kind
    if kind != "annotations" and (options.evidence or options.taxon or options.lean):
        raise InputError(f"Only annotations can be filtered, and {sources[0].path} holds {kind}.")
    make_room_for_load(change, name, kind, options.replace)
    origin = {"checksum": _checksum(sources), "source": ", ".join(s.path.name for s in sources)}
    with working(f"Loading {name}"):
        if kind == "annotations":
            load_annotations(change, name, sources, options, origin)
        else:
            _load_triples(change, name, sources, options, origin)
    for source in sources:
        source.report.tell()
    return change.dataset(name)


def _checksum(sources: Sequence[Source]) -> str:
    digests = []
    for source in sources:
        with source.path.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return " ".join(digests)


def _load_triples(
    change: Change,
    name: str,
    sources: Sequence[Source],
    options: LoadOptions,
    origin: dict[str, Any],
) -> None:
    kind = sources[0].format.kind
    prefixes: dict[str, str] = {}

    def read(place: int, source: Source) -> Iterator[Triple]:
        path, format, report = source.path, source.format, source.report
        if format.module == "ontologies":
            from kg.formats.imports import read_with_imports

            triples = read_with_imports(path, format.name, report, catalog=options.catalog)
        else:
            triples = format.read(path, report)
        yield from _apart(triples, place) if len(sources) > 1 else triples
        prefixes.update(report.prefixes)

    triples = chain.from_iterable(read(*numbered) for numbered in enumerate(sources))
    dataset = change.write(name, kind, triples, prefixes=prefixes, **origin)
    if kind == "ontology" and change.solve("topics", [dataset]).rows:
        path = sources[0].path
        raise InputError(
            f"{path} is a curated topic, not an ontology. Carry on with it by "
            f"`kg curate import {path}`."
        )
    change.relabel(
        name,
        summary=counts_read(sources) or counted(dataset.size, "triple"),
        version=dataset.version or sources[0].report.version,
        reviewed=kind not in UNREVIEWED_KINDS,
    )


def _apart(triples: Iterable[Triple], place: int) -> Iterator[Triple]:
    """Two files may use one label for different blank nodes."""
    for s, p, o in triples:
        yield f"{s}f{place}" if s[0] == "_" else s, p, f"{o}f{place}" if o[0] == "_" else o
