"""FASTA, with UniProt's, NCBI's and Ensembl's definition lines taken apart."""

import io
import re
from collections.abc import Iterable, Iterator

from kg.errors import InputError
from kg.formats.annotations.record import taxon_number
from kg.formats.files import File, open_bytes, write_text
from kg.formats.report import Report
from kg.formats.sequences.protein import Protein, protein_id

LINE_WIDTH = 60

_FIELD = re.compile(r"(?:^|\s)(OS|OX|GN|PE|SV)=")
_ORGANISM = re.compile(r"\[([A-Z][a-z]++ [^\[\]=]++)\]$")
_NCBI_TAG = re.compile(r"\[(\w+)=(.{0,500}?)\](?= \[\w+=|$)")
_ENSEMBL_SYMBOL = re.compile(r" gene_symbol:(\S+)")
# Prodigal and TransDecoder say where the gene lies, and nothing of what it does.
_COORDINATES = re.compile(r"^# \d+ # \d+ # |\btype:\w+ len:\d")
_SPACING = re.compile(r"[\s\d\ufeff\x1a]+")
_GAPS = str.maketrans("", "", ".-")
_NO_RESIDUE = re.compile(r"[^A-Za-z*.-]")


def read_fasta(path: File, report: Report) -> Iterator[Protein]:
    header, start, lines = None, 0, list[str]()
    with open_bytes(path) as stream:
        wide = stream.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff")
        text = io.TextIOWrapper(stream, "utf-16" if wide else "utf-8-sig", errors="replace")
        for number, line in enumerate(text, 1):
            line = line.strip().lstrip("\ufeff")
            if line.startswith(">"):
                if header is not None:
                    yield from record(header, "".join(lines), report, path, start)
                header, start, lines = line[1:].strip(), number, []
            elif line and line[0] not in ";#":
                if header is None:
                    raise InputError(
                        f"{path}, line {number}: FASTA starts with a line like >name, "
                        f"not {line[:30]!r}."
                    )
                lines.append(line)
    if header is not None:
        yield from record(header, "".join(lines), report, path, start)


def record(
    header: str, sequence: str, report: Report, source: File, line: int | None = None
) -> Iterator[Protein]:
    """The protein of a definition line and its residues, unless there are none."""
    place = f"{source}, line {line}" if line else source
    if not header:
        raise InputError(f"{place}: a sequence has no name. Give each one a name.")
    name, *rest = header.split(None, 1)
    if not (sequence.isascii() and sequence.isalpha() and sequence.isupper()):
        sequence = _cleaned(sequence, f"{place}: {name}", name, report)
    if not sequence:
        report.warn("skipped records without residues", name, line=line)
        return
    if "U" in sequence or "O" in sequence:
        report.warn("kept U or O, which are searched as C or K", name, line=line)
    description, fields = _definition(rest[0] if rest else "")
    number = fields.get("OX", "")
    yield Protein(
        protein_id(name),
        sequence,
        description.strip(),
        fields.get("GN", ""),
        f"NCBITaxon:{number}" if number.isdigit() else "",
        fields.get("OS", ""),
        name,
    )


def _definition(text: str) -> tuple[str, dict[str, str]]:
    """The protein's name, and what else the line says under UniProt's tags."""
    text, *tagged = _FIELD.split(text)
    fields = {tag: value.strip() for tag, value in zip(tagged[::2], tagged[1::2], strict=True)}
    if _COORDINATES.search(text):
        return "", fields
    if text.startswith("pep") and " transcript:" in text:
        name = text.partition(" description:")[2].partition(" [Source:")[0]
        return name, {"GN": "".join(_ENSEMBL_SYMBOL.findall(text)[:1])} | fields
    if tags := dict(_NCBI_TAG.findall(text)):
        found = {"GN": tags.get("gene", ""), "OS": tags.get("organism", "")}
        return tags.get("protein") or _NCBI_TAG.sub("", text), found | fields
    if "OS" not in fields and (organism := _ORGANISM.search(text)):
        return text[: organism.start()], fields | {"OS": organism[1]}
    return text, fields


def _cleaned(written: str, place: str, name: str, report: Report) -> str:
    written = _SPACING.sub("", written)
    if odd := _NO_RESIDUE.search(written):
        raise InputError(f"{place} has {odd[0]!r} in its sequence, which is no amino acid.")
    if (capitals := written.upper()) != written:
        report.warn("read lower-case residues as capitals", name)
    if (joined := capitals.translate(_GAPS)) != capitals:
        report.warn("removed . or - from sequences", name)
    if (ended := joined.rstrip("*")) != joined:
        report.warn("removed the final * from sequences", name)
    if "*" in ended:
        report.warn("read a * inside a sequence as X", name)
    return ended.replace("*", "X")


def write_fasta(proteins: Iterable[Protein], path: File) -> None:
    with write_text(path) as stream:
        for protein in proteins:
            tagged = {
                "OS": protein.organism,
                "OX": taxon_number(protein.taxon),
                "GN": protein.symbol,
            }
            words = [protein.name or protein.id, protein.description]
            words += [f"{tag}={value}" for tag, value in tagged.items() if value]
            stream.write(f">{' '.join(' '.join(words).split())}\n")
            residues = protein.sequence
            starts = range(0, len(residues), LINE_WIDTH)
            stream.writelines(residues[start : start + LINE_WIDTH] + "\n" for start in starts)
