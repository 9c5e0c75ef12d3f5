"""Orthologues, from the Alliance, Ensembl Compara, BioMart, OrthoFinder or two columns of genes."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.identifiers import gene_iri
from kg.formats.pairs.members import Columns, Member, cell, group_node, is_heading, table_lines
from kg.formats.report import Report
from kg.formats.sequences.protein import protein_id
from kg.formats.tables.reader import HEADER_WITHIN
from kg.formats.triples import Triple, text
from kg.vocab import OL

# The Alliance's files begin with a long comment.
_HEADER_WITHIN = 2 * HEADER_WITHIN
_BIOMART = re.compile(r"(.*)gene(?:stableid|name)")

# A row's genes, each with the organism or the column that it is listed under.
Group = list[tuple[str, Member]]
RowReader = Callable[[list[str]], Group]


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    lines = table_lines(path)
    top = list(islice(lines, _HEADER_WITHIN))
    reader: RowReader = _two_columns
    for start, (_, cells) in enumerate(top, 1):
        columns = Columns(cells)
        found = _alliance(columns) or _compara(columns) or _orthofinder(columns, cells)
        if (found := found or _biomart(columns)) or all(map(is_heading, [*cells, ""][:2])):
            reader, top = found or reader, top[start:]
            break
    groups: set[str] = set()
    members: set[tuple[str, Member]] = set()
    for _, cells in chain(top, lines):
        if cells[0].startswith(("#", "!")):
            continue
        group = [(side, gene) for side, gene in reader(cells) if gene.id]
        if len({side for side, _ in group}) < 2:
            report.read["rows without an orthologue"] += 1
        elif (node := group_node("orthology", (gene.id for _, gene in group))) not in groups:
            groups.add(node)
            members.update(group)
            yield from (
                (node, OL.orthologue, gene_iri(id)) for id in sorted({g.id for _, g in group})
            )
    if not groups:
        raise InputError(
            f"{path} has no orthologues. Write a gene of each organism on a line, as in TP53 Trp53."
        )
    report.read["groups of orthologues"] += len(groups)
    for side, gene in sorted(members):
        yield gene_iri(gene.id), OL.listedUnder, text(side)
        yield from gene.triples()


def _two_columns(cells: list[str]) -> Group:
    return [
        (f"column {place + 1}", Member(name))
        for place in (0, 1)
        for name in re.split(r"\s*[,;]\s*", cell(cells, place))
    ]


def _alliance(columns: Columns) -> RowReader | None:
    fields = "ID", "Symbol", "SpeciesTaxonID"
    sides = [[columns.place(f"Gene{n}{field}") for field in fields] for n in (1, 2)]

    def group(cells: list[str]) -> Group:
        genes = ([cell(cells, place) for place in places] for places in sides)
        return [(taxon, Member(id, name, taxon.rpartition(":")[2])) for id, name, taxon in genes]

    return group if min(sides[1]) >= 0 else None


def _compara(columns: Columns) -> RowReader | None:
    fields = "gene stable id", "protein stable id", "species"
    sides = [[columns.place(f"{side} {field}") for field in fields] for side in ("", "homology")]
    kind = columns.place("homology type")

    def group(cells: list[str]) -> Group:
        if not cell(cells, kind).startswith("ortholog"):
            return []
        genes = ([cell(cells, place) for place in places] for places in sides)
        return [(species, Member(id, names=(protein,))) for id, protein, species in genes]

    return group if min(sides[1][0], sides[1][2], kind) >= 0 else None


def _biomart(columns: Columns) -> RowReader | None:
    """`Gene stable ID`, `Gene name`, `Mouse gene stable ID`, `Mouse gene name` and so on."""
    organisms = {found[1] for key in columns.keys if (found := _BIOMART.fullmatch(key))}
    sides = {
        name or "query": (columns.place(f"{name}genestableid"), columns.place(f"{name}genename"))
        for name in sorted(organisms)
    }

    def group(cells: list[str]) -> Group:
        return [
            (side, Member(cell(cells, id) or cell(cells, name), cell(cells, name)))
            for side, (id, name) in sides.items()
        ]

    return group if len(sides) > 1 else None


def _orthofinder(columns: Columns, header: list[str]) -> RowReader | None:
    """Orthogroups.tsv, N0.tsv, or the orthologues of one species with another or with all."""
    if columns.keys[0] not in ("orthogroup", "hog") or len(header) < 3:
        return None
    first = max(columns.place("Gene Tree Parent Clade"), columns.place("Species"), 0) + 1
    other = columns.place("Species")

    def group(cells: list[str]) -> Group:
        return [
            (cell(cells, other) if other >= 0 and place > first else side, Member(protein_id(name)))
            for place, side in enumerate(header[first:], first)
            for name in re.split(r",\s*", cell(cells, place))
            if name
        ]

    return group
