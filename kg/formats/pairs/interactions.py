"""Interactions, from STRING, BioGRID, PSI-MITAB or a table of two genes and a score."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.identifiers import gene_iri
from kg.formats.pairs.members import Columns, Member, cell, group_node, is_heading, table_lines
from kg.formats.report import Report
from kg.formats.tables.reader import HEADER_WITHIN, Line, check_mostly_fit
from kg.formats.triples import Triple, literal
from kg.vocab import OL

# STRING's "medium confidence", which is its own default.
LEAST_STRING_SCORE = 0.4

_MITAB_COLUMNS, _MITAB_TAXA = 15, 9
# Each column's place in the standard, and its headings at IntAct and at BioGRID.
_MITAB_GENE = {
    0: ("ID(s)", "ID"), 2: ("Alt. ID(s)",), 4: ("Alias(es)",), _MITAB_TAXA: ("Taxid",),
}  # fmt: skip
_MITAB_PAIR = {14: "Confidence value(s)", 35: "Negative"}
_MITAB_ID = re.compile(r'([\w /.-]+):"?([^|("]+)"?(?:\(([^|]*)\))?')
_MITAB_DATABASES = {
    "uniprotkb": "UniProtKB:", "uniprot/swiss-prot": "UniProtKB:", "hgnc": "", "ensembl": "",
    "entrez gene/locuslink": "NCBIGene:", "entrezgene/locuslink": "NCBIGene:", "refseq": "",
}  # fmt: skip
_NO_SCORE = ("", "na", "n/a", "nan")
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+")
_SCORE_HEADINGS = ("combined score", "score", "weight", "confidence", "confidence score", "miscore")

# A row's genes and its score as written. None is a row that states no interaction of two genes.
Pair = tuple[Member, Member, str]
RowReader = Callable[[list[str]], Pair | None]


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    lines = table_lines(path)
    top = list(islice(lines, HEADER_WITHIN))
    for start, (_, cells) in enumerate(top, 1):
        if _is_mitab(cells):
            reader, top = _mitab(Columns([])), top[start - 1 :]
            break
        if (columns := Columns(cells)).place("preferred name") == 1:
            yield from _string_names(chain(top[start:], lines), report)
            return
        if found := _by_header(columns, cells):
            reader, top = found, top[start:]
            break
    else:
        reader = _mitab(Columns([])) if format == "mitab" else _by_place(top)
    yield from _triples(*_pairs(path, chain(top, lines), reader, report))


def _by_header(columns: Columns, header: list[str]) -> RowReader | None:
    if columns.place("ID(s) interactor A", "ID interactor A", "altA") >= 0:
        return _mitab(columns)
    return _string(columns) or _biogrid(columns) or _plain(columns, header)


def _pairs(
    path: File, lines: Iterable[Line], reader: RowReader, report: Report
) -> tuple[dict[tuple[str, str], float | None], set[Member]]:
    """Each pair once, with its best score."""
    scores: dict[tuple[str, str], float | None] = {}
    members: set[Member] = set()
    unfit: set[str] = set()
    for line, cells in lines:
        if cells[0].startswith(("#", "!")):
            continue
        try:
            if (pair := reader(cells)) is None:
                report.read["rows left out as weak, negative or not of genes"] += 1
                continue
            first, second, written = pair
            score = _score(written)
            if not (first.id and second.id) or _FRACTION.fullmatch(second.id):
                raise ValueError
        except ValueError:
            unfit.add(row := " ".join(cells))
            report.warn("skipped rows that are not two genes and a score", row, line=line)
            continue
        if first.id != second.id:
            members.update((first, second))
            key = min(first.id, second.id), max(first.id, second.id)
            if (known := scores.get(key)) is None or (score is not None and score > known):
                scores[key] = score
    if not scores:
        raise InputError(
            f"{path} has {'; '.join(['no interaction', *report.warnings()])}. Write two genes "
            "and perhaps a score on each line, as in BRCA1 BARD1 0.9."
        )
    check_mostly_fit(path, len(scores), unfit, "two genes and a score")
    report.read["interactions"] += len(scores)
    return scores, members


def _score(written: str) -> float | None:
    if written.lower() in _NO_SCORE:
        return None
    if not math.isfinite(score := float(written.replace(",", "."))):
        raise ValueError
    return score


def _triples(scores: dict[tuple[str, str], float | None], genes: set[Member]) -> Iterator[Triple]:
    nodes = {gene.id: gene_iri(gene.id) for gene in genes}
    yield from sorted({triple for gene in genes for triple in gene.triples()})
    for pair, score in scores.items():
        node = group_node("interaction", pair)
        yield from ((node, OL.interactor, nodes[gene]) for gene in pair)
        if score is not None:
            yield node, OL.confidence, literal(score)


@lru_cache(1 << 16)
def _string_gene(written: str, symbol: str = "") -> Member:
    taxon, dot, local = written.partition(".")
    return Member(local, symbol, taxon) if dot and taxon.isdecimal() else Member(written, symbol)


def _string_names(lines: Iterable[Line], report: Report) -> Iterator[Triple]:
    """STRING's protein.info, which gives the symbols for its links."""
    for _, cells in lines:
        report.read["protein names"] += 1
        yield from _string_gene(cells[0], cell(cells, 1)).triples()


def _string(columns: Columns) -> RowReader | None:
    """The bulk download scores up to 1000, and the site's export and its API up to 1."""
    bulk = [columns.place(heading) for heading in ("protein1", "protein2", "combined score")]
    is_bulk = min(bulk) >= 0
    sides = [
        (
            bulk[n - 1] if is_bulk else columns.place(f"node{n} string id", f"stringId {letter}"),
            columns.place(f"node{n}", f"preferredName {letter}"),
        )
        for n, letter in enumerate("AB", 1)
    ]
    score = columns.place(*_SCORE_HEADINGS)

    def pair(cells: list[str]) -> Pair | None:
        written = cell(cells, score)
        if is_bulk and (points := _score(written) or 0) > 1:
            if (share := points / 1000) < LEAST_STRING_SCORE:
                return None
            written = str(share)
        first, second = (_string_gene(cell(cells, id), cell(cells, name)) for id, name in sides)
        return first, second, written

    return pair if sides[1][0] >= 0 else None


def _biogrid(columns: Columns) -> RowReader | None:
    """Its scores are each study's own, and cannot be compared."""
    fields = (
        ["Entrez Gene"], ["Official Symbol"], ["Organism ID", "Organism"], ["Systematic Name"],
        ["SWISS-PROT Accessions"],
    )  # fmt: skip
    sides = [
        [columns.place(*(f"{name} Interactor {letter}" for name in field)) for field in fields]
        for letter in "AB"
    ]

    def gene(cells: list[str], places: list[int]) -> Member:
        entrez, symbol, taxon, systematic, accessions = (cell(cells, place) for place in places)
        names = systematic, *accessions.split("|")
        # pandas writes whole numbers with a point in a column that has gaps.
        entrez, taxon = entrez.removesuffix(".0"), taxon.removesuffix(".0")
        return Member(f"NCBIGene:{entrez}" if entrez.isdecimal() else symbol, symbol, taxon, names)

    if max(sides[1][:2]) < 0:
        return None
    return lambda cells: (gene(cells, sides[0]), gene(cells, sides[1]), "")


def _is_mitab(cells: list[str]) -> bool:
    """Whether this is a row of it, as PSICQUIC services send them without a header."""
    return len(cells) >= _MITAB_COLUMNS and cells[_MITAB_TAXA].startswith("taxid:")


@lru_cache(1 << 16)
def _mitab_gene(main: str, others: str, aliases: str, taxon: str) -> Member | None:
    ids, symbols = [], []
    for database, local, note in _MITAB_ID.findall(f"{main}|{others}"):
        if (prefix := _MITAB_DATABASES.get(database.lower())) is not None:
            is_symbol = note == "gene name" or (prefix == "NCBIGene:" and not local.isdecimal())
            if is_symbol:
                symbols.append(local)
            else:  # An isoform or a chain stands for its protein.
                ids.append(prefix + (local.partition("-")[0] if prefix else local))
    for database, local, note in _MITAB_ID.findall(aliases):
        if note == "gene name" or (database == "hgnc" and not note):
            symbols.append(local)
    if not (ids or symbols):
        return None
    number = re.match(r"taxid:(\d*)|", taxon)
    first, *rest = ids or symbols[:1]
    # IntAct also lists dozens of secondary accessions and transcripts.
    return Member(first, "".join(symbols[:1]), (number and number[1]) or "", tuple(rest[:2]))


def _mitab(columns: Columns) -> RowReader:
    """Under the standard's headings the columns may be any of its own, in any order."""
    is_headed = columns.place("ID(s) interactor B", "ID interactor B") >= 0
    sides = [
        [
            columns.place(*(f"{name} interactor {letter}" for name in names))
            if is_headed
            else place + side
            for place, names in _MITAB_GENE.items()
        ]
        for side, letter in enumerate("AB")
    ]
    scores, negative = (
        columns.place(name) if is_headed else place for place, name in _MITAB_PAIR.items()
    )

    def pair(cells: list[str]) -> Pair | None:
        if ":" not in cell(cells, sides[0][0]):
            raise ValueError
        first, second = (_mitab_gene(*(cell(cells, place) for place in side)) for side in sides)
        if not first or not second or cell(cells, negative).lower() == "true":
            return None
        score = re.search(r"miscore:([\d.]+)", cell(cells, scores))
        return first, second, score[1] if score else ""

    return pair


def _plain(columns: Columns, header: list[str]) -> RowReader | None:
    genes = [place for place, heading in enumerate(header) if is_heading(heading)]
    score = columns.place(*_SCORE_HEADINGS)
    if len(genes) < 2:
        return _taking(score - 2, score - 1, score) if score >= 2 else None
    # Of `gene1 symbol1 gene2 symbol2`, the second gene is the one headed like the first.
    stem = columns.keys[genes[0]][:-1]
    second = next((place for place in genes[1:] if columns.keys[place][:-1] == stem), genes[1])
    return _taking(genes[0], second, score)


def _by_place(top: list[Line]) -> RowReader:
    """Without a header. Cytoscape's SIF has the kind of interaction between the genes."""
    rows = [cells for _, cells in top if len(cells) > 2 and cells[0][:1] != "#"]
    if any(re.fullmatch(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?", cells[2]) for cells in rows):
        return _taking(0, 1, 2)
    is_sif = rows and all(cells[1].islower() and not cells[2].islower() for cells in rows)
    return _taking(0, 2 if is_sif else 1, -1)


def _taking(first: int, second: int, score: int) -> RowReader:
    return lambda row: (Member(cell(row, first)), Member(cell(row, second)), cell(row, score))
