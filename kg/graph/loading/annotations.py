"""Annotation files into a dataset. The triples stream, and only the rows' codes stay in memory."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from kg.errors import InputError
from kg.formats.annotations.eco_classes import CODE_OF_ECO
from kg.formats.annotations.evidence import ECO, choices
from kg.formats.annotations.files import header_triples, read_annotations
from kg.formats.annotations.gpad import read_gpad, read_gpi
from kg.formats.annotations.record import Annotation, filtered, is_negated
from kg.formats.annotations.triples import AnnotationEncoder
from kg.formats.triples import Triple, ntriples, split_lines
from kg.graph.catalogue import dataset_iri
from kg.graph.change import Change
from kg.graph.default_graph import visible
from kg.graph.loading.plan import InputFile, LoadOptions, counts_read, gene_files, has_gpad
from kg.graph.view import View
from kg.progress import counted, log
from kg.vocab import OL

SPOOL_AT = 50_000
# A load readies a genome's names for the first job, but does not hold millions in memory.
MAX_GENES_PREPARED = 100_000


def load_annotations(
    change: Change,
    name: str,
    sources: Sequence[InputFile],
    options: LoadOptions,
    origin: dict[str, Any],
) -> None:
    comments: list[str] = []
    rows = _records(
        sources, options, comments, _evidence_codes(change) if has_gpad(sources) else {}
    )
    encoder = _write_annotations(change, name, rows, comments, **origin)
    files = ", ".join(str(source.path) for source in sources)
    if not encoder.rows:
        reasons = [
            counts_read(sources),
            *(w for source in sources for w in source.report.warnings()),
        ]
        raise InputError(
            f"No annotation was read from {files}: {'; '.join(filter(None, reasons))}."
        )
    date = max(source.report.version for source in sources) or encoder.newest
    dataset = change.relabel(name, version=date, date=date)
    if left_out := counts_read(sources):
        kept = ", ".join(choices(options.evidence) + choices(options.taxon))
        log.info("%s: %s (keeping %s).", files, left_out, kept)
    report = sources[0].report
    for gene, term in change.select("conflicts", [dataset]):
        report.warn("kept pairs that are both annotated and NOT", f"{gene} {term}")
    change.annotations(name).report_unknown(encoder.terms, report)
    if len(encoder.genes) <= MAX_GENES_PREPARED:
        change.annotations(name).gene_names()


def _evidence_codes(view: View) -> dict[str, str]:
    """If ECO is loaded, a class that is not built in has the narrowest code above it."""
    ontologies, expand = visible(view.of_kind("ontology")), view.prefixes.expand
    below = {
        eco: view.select("descendants", ontologies, relations=[OL.is_a], start=expand(eco))
        for eco in (ECO.values() if ontologies else ())
    }
    broadest_first = sorted(below, key=lambda eco: -len(below[eco]))
    return {
        rare: CODE_OF_ECO[eco] for eco in broadest_first for rare, _ in below[eco]
    } | CODE_OF_ECO


def _records(
    sources: Sequence[InputFile],
    options: LoadOptions,
    comments: list[str],
    codes: Mapping[str, str],
) -> Iterator[Annotation]:
    described = gene_files(sources)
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
    from kg.graph.annotations.row_columns import RowCoder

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
