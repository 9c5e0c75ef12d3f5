"""Files into datasets. A load keeps what the file says, and is not gated."""

import hashlib
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from kg.errors import ConflictError, InputError
from kg.formats.annotation import Annotation, filtered, is_negated
from kg.formats.annotation_triples import AnnotationEncoder
from kg.formats.annotations import header_triples, read_annotations
from kg.formats.evidence import CODE_OF_ECO, Choice, choices
from kg.formats.files import File
from kg.formats.gpad import read_gpad, read_gpi
from kg.formats.registry import Format, detect
from kg.formats.report import Report
from kg.formats.triples import Triple, ntriples, split_lines
from kg.graph.catalogue import dataset_iri
from kg.graph.change import UNREVIEWED_KINDS, Change
from kg.graph.dataset import Dataset, check_name
from kg.graph.default_graph import visible
from kg.graph.view import View
from kg.progress import counted, log, working
from kg.store.opening import is_url
from kg.vocab import OL

SPOOL_AT = 50_000


@dataclass(frozen=True)
class LoadOptions:
    replace: bool = False
    evidence: Choice = None
    taxon: Choice = None
    lean: bool = False
    catalog: File | None = None


@dataclass(frozen=True)
class Source:
    path: Path
    format: Format
    report: Report


def default_name(path: File) -> str:
    stem = re.sub(
        r"(\.sssom)?(\.[A-Za-z]\w{0,7})?$", "", Path(path).name.removesuffix(".gz"), count=1
    )
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", stem).strip("_.-")[:100] or "data"


def plan(files: Sequence[File], name: str | None, format: str | None) -> dict[str, list[Source]]:
    """The files of each dataset: all in one if it is named, and a GPI always with the GPADs."""
    if not files:
        raise InputError("Name a file to load.")
    if url := next(filter(is_url, files), None):
        raise InputError(f"{url} is not a file. Use `kg fetch`, or --query for a SPARQL endpoint.")
    sources = [Source(Path(file), detect(file, format), Report(str(file))) for file in files]
    if name is not None:
        check_name(name)
        if len(kinds := sorted({source.format.kind for source in sources})) > 1:
            raise InputError(f"One dataset cannot hold {' and '.join(kinds)}. Load them apart.")
        return {name: sources}
    genes = _gene_files(sources)
    datasets: dict[str, list[Source]] = {}
    for source in sources:
        if source not in genes:
            if (name := default_name(source.path)) in datasets:
                raise InputError(f"Two files would both be named {name}. Load each with --name.")
            datasets[name] = [source, *(genes if source.format.name == "gpad" else [])]
    return datasets


def _has_gpad(sources: Sequence[Source]) -> bool:
    return any(source.format.name == "gpad" for source in sources)


def _gene_files(sources: Sequence[Source]) -> list[Source]:
    return [s for s in sources if s.format.name == "gpi"] if _has_gpad(sources) else []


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
            _load_annotations(change, name, sources, options, origin)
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


def _counts(sources: Sequence[Source]) -> str:
    total = sum((source.report.read for source in sources), Report().read)
    return ", ".join(counted(n, what.removesuffix("s"), what) for what, n in total.most_common())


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
        summary=_counts(sources) or counted(dataset.size, "triple"),
        version=dataset.version or sources[0].report.version,
        reviewed=kind not in UNREVIEWED_KINDS,
    )


def _apart(triples: Iterable[Triple], place: int) -> Iterator[Triple]:
    """Two files may use one label for different blank nodes."""
    for s, p, o in triples:
        yield f"{s}f{place}" if s[0] == "_" else s, p, f"{o}f{place}" if o[0] == "_" else o


def _evidence_codes(view: View) -> dict[str, str]:
    """If ECO is loaded, any class has the code of the narrowest class above it that has one."""
    ontologies, expand = visible(view.of_kind("ontology")), view.prefixes.expand
    below = {
        eco: view.select("descendants", ontologies, relations=[OL.is_a], start=expand(eco))
        for eco in (CODE_OF_ECO if ontologies else ())
    }
    broadest_first = sorted(below, key=lambda eco: -len(below[eco]))
    return {
        rare: CODE_OF_ECO[eco] for eco in broadest_first for rare, _ in below[eco]
    } | CODE_OF_ECO


def _records(
    sources: Sequence[Source], options: LoadOptions, comments: list[str], codes: Mapping[str, str]
) -> Iterator[Annotation]:
    described = _gene_files(sources)
    genes = {key: gene for s in described for key, gene in read_gpi(s.path, s.report).items()}
    for source in sources:
        if source in described:
            continue
        if source.format.name == "gpad":
            rows = read_gpad(source.path, source.report, genes, comments, codes)
        else:
            rows = read_annotations(source.path, source.format.name, source.report, comments)
        if options.evidence or options.taxon:
            rows = filtered(rows, source.report, options.evidence, options.taxon)
        if options.lean:
            rows = map(_lean, rows)
        yield from rows


def _lean(row: Annotation) -> Annotation:
    qualifier = "NOT" if is_negated(row.qualifier) else ""
    return Annotation(row.database, row.accession, "", qualifier, row.term, "", row.evidence)


def _write_annotations(
    change: Change,
    name: str,
    annotations: Iterable[Annotation],
    comments: Sequence[str],
    **details: Any,
) -> AnnotationEncoder:
    """A new annotation dataset, in memory that does not grow with the number of rows."""
    from kg.graph.row_columns import RowCoder

    encoder, coder, columns = AnnotationEncoder(name), RowCoder(), dict[str, Any]()
    with tempfile.TemporaryFile() as spool:

        def spill() -> None:
            spool.writelines(ntriples(encoder.shared))
            encoder.shared.clear()

        def spilling() -> Iterator[Annotation]:
            for annotation in coder.watch(annotations):
                if len(encoder.shared) > SPOOL_AT:
                    spill()
                yield annotation

        def rows() -> Iterator[Iterable[Triple]]:
            yield encoder.encode(spilling())
            yield header_triples(dataset_iri(name), comments)

        def shared() -> Iterator[Triple]:
            columns.update(coder.parts())  # Here, as the store is busy writing the rows.
            spill()
            spool.seek(0)
            yield from split_lines(map(bytes.decode, spool))

        change.write(name, "annotations", chain.from_iterable(rows()), shared(), **details)
    change.annotations(name).keep_rows(columns)
    counts = {"annotation": encoder.rows, "gene": len(encoder.genes), "term": len(encoder.terms)}
    change.relabel(name, summary=", ".join(counted(n, noun) for noun, n in counts.items()))
    return encoder


def _load_annotations(
    change: Change,
    name: str,
    sources: Sequence[Source],
    options: LoadOptions,
    origin: dict[str, Any],
) -> None:
    comments: list[str] = []
    rows = _records(
        sources, options, comments, _evidence_codes(change) if _has_gpad(sources) else {}
    )
    encoder = _write_annotations(change, name, rows, comments, **origin)
    files = ", ".join(str(source.path) for source in sources)
    if not encoder.rows:
        reasons = [_counts(sources), *(w for source in sources for w in source.report.warnings())]
        raise InputError(
            f"No annotation was read from {files}: {'; '.join(filter(None, reasons))}."
        )
    date = max(source.report.version for source in sources) or encoder.newest
    dataset = change.relabel(name, version=date, date=date)
    if left_out := _counts(sources):
        kept = ", ".join(choices(options.evidence) + choices(options.taxon))
        log.info("%s: %s (keeping %s).", files, left_out, kept)
    report = sources[0].report
    for gene, term in change.select("conflicts", [dataset]):
        report.warn("kept pairs that are both annotated and NOT", f"{gene} {term}")
    change.annotations(name).report_unknown(encoder.terms, report)
