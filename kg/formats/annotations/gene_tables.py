"""Annotations as NCBI's gene2go, and as a plain table of genes and terms."""

import re
from collections.abc import Iterator
from itertools import takewhile

from kg.errors import InputError
from kg.formats.annotations.dates import gaf_dates
from kg.formats.annotations.gaf import COLUMNS, LETTERS
from kg.formats.annotations.lines import tabbed_lines
from kg.formats.annotations.record import (
    Annotation,
    database_and_accession,
    is_negated,
    taxon_number,
)
from kg.formats.files import File
from kg.formats.identifiers import normalise_term
from kg.formats.report import Report
from kg.formats.tables.reader import (
    GENE_COLUMN,
    TERM_COLUMN,
    check_mostly_fit,
    read_cells,
    read_table,
)
from kg.formats.tables.rows import Rows
from kg.vocab import ASPECTS

_CATEGORIES = {"Process": "P", "Function": "F", "Component": "C"}
_ASPECT_LETTERS = {
    **{name: LETTERS[aspect] for name, aspect in ASPECTS.items()},
    **{name.lower(): letter for name, letter in (LETTERS | _CATEGORIES).items()},
    **{letter.lower(): letter for letter in LETTERS.values()},
}
# The longer headings are those of QuickGO's, BioMart's and UniProt's downloads.
_COLUMNS: dict[str, tuple[str, ...]] = {
    "gene": ("gene product id", "gene stable id", "seqname", "sequence name", *GENE_COLUMN),
    "term": (
        "go ids", *TERM_COLUMN, "go term accession", "gene ontology ids", "gene ontology go",
        "annotation go id", "go ids list", "gos",
    ),
    "symbol": ("gene symbol", "gene name"),
    "qualifier": ("qualifiers", "relation"),
    "evidence": ("evidence code", "go evidence code", "go term evidence code"),
    "references": ("reference", "db reference"),
    "with_from": (),
    "aspect": ("go aspect", "go domain"),
    "taxon": ("taxon id", "tax id"),
    "date": (),
    "assigned_by": (),
    "extensions": ("annotation extension",),
    # The further columns of an exported table.
    **dict.fromkeys(("name", "synonyms", "type", *Annotation._fields[COLUMNS - 1 :]), ()),
    "negated": ("not",),
    "score": (),
}  # fmt: skip
_YES = ("true", "yes", "y", "1", "1.0", "x", "not")
_NO = ("", "-", "false", "no", "n", "0", "0.0")
# A spreadsheet's 9,606, and the 9606.0 of a column of numbers with gaps.
_DIGIT_MARKS = re.compile(r"(?<=\d)(?:[\s,.](?=\d{3})|\.0$)")
_TERM_ID = re.compile(r"[A-Za-z][\w.]*:[\w.-]+|\w+://\S+")
_GO_ID = re.compile(r"(?:[PFC]:)?GO[:_]\d+", re.IGNORECASE)
# OmicsBox writes the aspect before each id.
_ASPECT_MARK = re.compile(r"\b[PFC]:(?=GO:)")
_ENZYME = re.compile(r"EC:[\d.n-]+", re.IGNORECASE)
_MISTYPED_ID = re.compile(r"\d{5}")


def read_gene2go(path: File, report: Report) -> Iterator[Annotation]:
    for number, cells in tabbed_lines(path, report, least=8):
        taxon, gene, term, code, qualifier, label, papers, category = (
            "" if cell == "-" else cell for cell in cells[:8]
        )
        if not gene or ":" not in term:
            report.warn("skipped rows without a gene or a term id", " ".join(cells), line=number)
            continue
        yield Annotation(
            database="NCBIGene",
            accession=gene,
            qualifier=qualifier.replace(" ", "|"),
            term=term,
            references="|".join(f"PMID:{paper}" for paper in papers.split("|") if paper),
            evidence=code,
            aspect=_CATEGORIES.get(category, category),
            taxon=f"taxon:{taxon}",
            term_label=label,
        )


def _term_rows(path: File) -> Rows | None:
    """WEGO's layout, if the file has it: no header, and a gene's terms in a column each."""
    rows: list[tuple[object, ...]] = []
    is_wide = False
    for line, cells in read_cells(path, spaces=True):
        gene, *rest = cells if cells[1:] else re.split("[,;]", cells[0])
        terms = list(takewhile(_GO_ID.fullmatch, filter(None, rest)))
        if gene.startswith(("#", "!")) or not any(rest):
            continue
        if not rows and not terms:
            return None
        is_wide |= len(terms) > 1
        rows.append((gene, " ".join(terms) or rest[0], *[""] * (len(_COLUMNS) - 2), line))
    return Rows([*_COLUMNS, "line"], rows) if is_wide else None


def read_gene_terms(path: File, report: Report) -> Iterator[Annotation]:
    """A gene and one term or several a row, and any of GAF's other columns by name."""
    table = _term_rows(path) or read_table(path, _COLUMNS, required=("gene", "term"))
    if any(table.column("score")):
        # Our own predictions explain themselves where an annotation has its evidence code.
        if any(" " in cell for cell in table.column("evidence")):
            raise InputError(
                f"{path} holds predictions, which must not pass for annotations. Keep them with "
                "--save, or load their OWL export. If they are known, delete the score column."
            )
        report.warn("ignored the scores: every row now counts as a known annotation")
    found, unfit, dates = 0, set[str](), gaf_dates(table.column("date"))
    for values in table:
        row = dict(zip(table.columns, values, strict=True))
        gene, line = row.pop("gene"), row.pop("line")
        written = re.sub(r"(?<=:) +", "", row.pop("term"))
        written, enzymes = _ENZYME.subn("", _ASPECT_MARK.sub("", written))
        if enzymes:
            report.warn("skipped EC numbers, which are no terms", gene, line=line)
            if not written:
                continue
        words = [normalise_term(word) for word in re.split(r"[\s,;|()\[\]]+", written) if word]
        terms = [word for word in words if _TERM_ID.fullmatch(word)]
        if not gene or gene.endswith(":") or not terms:
            unfit.add(written)
            report.warn("skipped rows without a gene or a term id", f"{gene} {written}", line=line)
            continue
        for word in words:
            if word not in terms and _MISTYPED_ID.search(word):
                report.warn("skipped what is almost a term id", word, line=line)
        database, accession = database_and_accession(gene)
        if (flag := row.pop("negated")).lower() not in _YES + _NO:
            raise InputError(f"{path}, line {line}: {flag!r} under NOT is neither yes nor no.")
        if flag.lower() in _YES and not is_negated(row["qualifier"]):
            row["qualifier"] = f"NOT|{row['qualifier']}".rstrip("|")
        del row["score"]
        row["aspect"] = _ASPECT_LETTERS.get(row["aspect"].lower().replace(" ", "_"), row["aspect"])
        taxa = [_DIGIT_MARKS.sub("", taxon_number(t)) for t in row["taxon"].split("|") if t]
        if not all(number.isascii() and number.isdigit() for number in taxa):
            report.warn("kept taxa that are not NCBI's numbers", row["taxon"], line=line)
        row["taxon"] = "|".join(f"taxon:{number}" for number in taxa)
        if day := dates.get(row["date"]):
            row["date"] = day
        elif row["date"]:
            report.warn(
                "kept as text dates that are unclear; write YYYY-MM-DD", row["date"], line=line
            )
        found += 1
        yield from (Annotation(database, accession, term=term, **row) for term in terms)
    if not found:
        raise InputError(f"{path} has no row with a gene and a term id such as GO:0006915.")
    check_mostly_fit(path, found, unfit, "a gene and a term id")
