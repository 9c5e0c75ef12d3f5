"""Where genes lie: BED, GFF3, GTF, or a table of genes and chromosomes."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import unquote

from kg.errors import InputError
from kg.formats.files import File, extension, open_text
from kg.formats.tables.reader import GENE_COLUMN, read_table

_COLUMNS = {
    "gene": (*GENE_COLUMN, "name"),
    "chromosome": (
        "chrom",
        "chr",
        "seqid",
        "seqname",
        "chromosome name",
        "chromosome scaffold name",
    ),
    "start": ("gene start", "gene start bp", "start position"),
    "end": ("stop", "gene end", "gene end bp", "end position"),
}
# In the order in which they are tried against the annotations: ids before symbols.
_NAME_ATTRIBUTES = (
    "Dbxref", "db_xref", "protein_id", "gene_id", "locus_tag", "ID", "gene_name", "gene", "Name",
)  # fmt: skip
_MISSING = ("", "-", ".", "NA", "N/A", "NAN")
_GTF_ATTRIBUTE = re.compile(r'\b(\w+) +"([^"]*)"')
_GFF_ATTRIBUTE = re.compile(r"(?:^|;) *(\w+)=([^;]*)")
_DECIMAL = re.compile(r"\d+\.00?|\d(?:\.\d+)?[eE]\+?\d\d?")
_DIGITS = re.compile(r"\d{1,3}(?:[, '\u00a0\u202f]\d{3}){1,4}|\d{1,15}")


class Locus(NamedTuple):
    """`names` are the file's names for one gene. Positions count from 1; 0 is unknown."""

    names: tuple[str, ...]
    chromosome: str
    start: int = 0
    end: int = 0


def read_positions(path: File) -> list[Locus]:
    """The loci of a file in the format that its extension names."""
    if extension(path) == ".bed":
        loci = list(_bed(path))
    elif extension(path) in (".gff", ".gff3", ".gtf"):
        loci = _gff(path)
    else:
        loci = list(_table(path))
    if not loci:
        raise InputError(f"{path} places no gene on a chromosome.")
    return loci


def _chromosome(name: str) -> str:
    """`chr1`, `Chromosome 1` and `1` are the same, and so are `x` and `X`."""
    name = re.sub(r"(?i)^chr(?:omosome)?[ _]?(?=.)", "", name.strip())
    return name.upper() if len(name) < 3 else name


def _position(path: File, line: int, text: str) -> int:
    """Also `1,000`, pandas' `1000.0` and R's `1e+05`, but not a spreadsheet's rounded `1.2E+08`."""
    if _DIGITS.fullmatch(text := text.strip()):
        return int(re.sub(r"\D", "", text))
    if _DECIMAL.fullmatch(text) and (value := Decimal(text)) < 10**15:
        rounded = "E" in text and int(value.as_tuple().exponent) > 0
        if value == int(value) and not rounded:
            return int(value)
    raise InputError(f"{path}, line {line}: {text[:40]!r} is not a whole-number position.")


def _span(path: File, line: int, start: str, end: str) -> tuple[int, int]:
    first, last = _position(path, line, start), _position(path, line, end)
    if last < first:
        raise InputError(f"{path}, line {line}: the end, {last}, is before the start, {first}.")
    return first, last


def _data_lines(path: File) -> Iterator[tuple[int, str]]:
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if line.startswith("##FASTA"):
                return
            if (text := line.strip()) and not re.match(r"#|(track|browser)\s", text):
                yield number, text


def _bed(path: File) -> Iterator[Locus]:
    for number, line in _data_lines(path):
        cells = (
            [cell.strip() for cell in line.split("\t")] if line.count("\t") > 2 else line.split()
        )
        if len(cells) < 4:
            raise InputError(
                f"{path}, line {number}: BED needs a chromosome, a start, an end and the gene's "
                f"name, separated by tabs or spaces, not {line[:60]!r}."
            )
        if cells[1].casefold() not in ("start", "chromstart"):
            start, end = _span(path, number, cells[1], cells[2])
            yield Locus((cells[3],), _chromosome(cells[0]), start + 1, max(end, start + 1))


def _gff(path: File) -> list[Locus]:
    """The gene features; of a file that has none, every feature with a name."""
    genes: list[Locus] = []
    others: list[Locus] = []
    sequences: dict[str, str] = {}
    for number, line in _data_lines(path):
        if len(cells := line.split("\t")) < 9:
            raise InputError(
                f"{path}, line {number}: GFF has 9 columns separated by tabs, not {len(cells)}."
            )
        sequence, kind = cells[0], cells[2].lower()
        is_gene = kind in ("gene", "pseudogene") or kind.endswith("_gene")
        if genes and not is_gene and kind != "region":
            continue
        attributes = _attributes(cells[8])
        if kind == "region":
            # RefSeq names sequences by accession, and says here which are whole chromosomes.
            if attributes.get("genome") in (["chromosome"], ["mitochondrion"]):
                sequences[sequence] = attributes.get("Name", [sequence])[0]
            continue
        names = (name for key in _NAME_ATTRIBUTES for name in attributes.get(key, ()))
        if known := tuple(dict.fromkeys(name.removeprefix("gene:") for name in names if name)):
            chromosome = _chromosome(sequences.get(sequence, sequence))
            locus = Locus(known, chromosome, *_span(path, number, cells[3], cells[4]))
            (genes if is_gene else others).append(locus)
    return genes or others


def _attributes(text: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    if _GTF_ATTRIBUTE.match(text.strip()):
        for key, value in _GTF_ATTRIBUTE.findall(text):
            found.setdefault(key, []).append(value)
    else:
        for key, values in _GFF_ATTRIBUTE.findall(text):
            found[key] = [unquote(value.strip()) for value in values.split(",")]
    return found


def _table(path: File) -> Iterator[Locus]:
    rows = read_table(path, _COLUMNS, required=["gene", "chromosome"])
    for gene, chromosome, start, end, line in rows:
        if gene and chromosome.upper() not in _MISSING:
            end = start if end.upper() in _MISSING else end
            span = (0, 0) if start.upper() in _MISSING else _span(path, line, start, end)
            yield Locus((gene,), _chromosome(chromosome), *span)
