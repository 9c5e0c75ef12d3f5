"""The annotation formats, behind the registry's `read` and `write`."""

from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from kg.errors import InputError
from kg.formats.annotations.gaf import COMPLEX, read_gaf, write_gaf
from kg.formats.annotations.gene_tables import read_gene2go, read_gene_terms
from kg.formats.annotations.gpad import read_gpad
from kg.formats.annotations.record import Annotation
from kg.formats.annotations.tool_outputs import read_eggnog, read_hpo, read_interproscan
from kg.formats.annotations.triples import AnnotationEncoder, decode
from kg.formats.files import File
from kg.formats.report import Report
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.formats.triples import Triple, text, without_collection
from kg.vocab import OL


def read_annotations(
    path: File, format: str, report: Report, comments: list[str]
) -> Iterator[Annotation]:
    match format:
        case "gaf":
            return read_gaf(path, report, comments)
        case "gpad":
            return read_gpad(path, report, {}, comments)
        case "gene2go":
            return read_gene2go(path, report)
        case "table":
            return read_gene_terms(path, report)
    readers = {"eggnog": read_eggnog, "hpo": read_hpo, "interproscan-go": read_interproscan}
    return readers[format](path, report)


def header_triples(subject: str, comments: Sequence[str]) -> list[Triple]:
    return [(subject, OL.header, text("\n".join(comments)))] if comments else []


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    comments: list[str] = []
    encoder = AnnotationEncoder("file")
    yield from encoder.encode(read_annotations(path, format, report, comments))
    yield from encoder.shared
    yield from header_triples(OL["dataset/file"], comments)
    report.read["annotations"] = encoder.rows


@without_collection()
def write(
    triples: Iterable[Triple],
    path: File,
    format: str,
    report: Report,
    complexes: Container[str] = (COMPLEX,),
) -> None:
    comments: list[str] = []
    if not (annotations := decode(triples, comments)):
        raise InputError(f"There are no annotations to write to {Path(path).name}.")
    if format == "gaf":
        write_gaf(annotations, path, date=report.version, comments=comments, complexes=complexes)
        further = Annotation._fields.index("properties")
        for row in annotations:
            if any(row[further:]):
                report.warn("left out properties, labels and links that GAF has no column for")
        return
    fields = [f for place, f in enumerate(Annotation._fields) if any(a[place] for a in annotations)]
    fields = [field for field in fields if field not in ("database", "accession", "term")]
    rows = [(row.gene, row.term, *(getattr(row, f) for f in fields)) for row in annotations]
    write_table(Rows(["gene", "term", *fields], rows), path)
