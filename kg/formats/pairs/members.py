"""The genes that tables of interactions and of orthologues name, and the rows of such tables."""

import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kg.formats.files import File, open_bytes
from kg.formats.identifiers import USUAL, gene_iri
from kg.formats.tables.reader import Line, header_key, read_cells
from kg.formats.triples import Triple, text
from kg.vocab import OL

# Not "na" and "nan", which are genes of the fly.
MISSING = ("", "-", "NA", "N/A", "#N/A", "NULL")

# These downloads have millions of rows, which would not fit in memory as cells.
_AS_PUBLISHED = re.compile(
    rb"(protein1 protein2 )|"
    rb"(?:#BioGRID Interaction ID|#ID\S* [Ii]nteractor A|#uidA|gene_stable_id)\t"
)


class Member(NamedTuple):
    """A gene. `taxon` is a number, and `names` are further ids."""

    id: str
    symbol: str = ""
    taxon: str = ""
    names: tuple[str, ...] = ()

    def triples(self) -> Iterator[Triple]:
        node = gene_iri(self.id)
        if self.symbol not in MISSING:
            yield node, OL.symbol, text(self.symbol)
        if self.taxon.isdecimal():
            yield node, OL.taxon, USUAL.expand(f"NCBITaxon:{self.taxon}")
        yield from ((node, OL.knownAs, text(name)) for name in self.names if name not in MISSING)


def group_node(kind: str, genes: Iterable[str]) -> str:
    """The same genes make the same node, in any order and from any file."""
    digest = hashlib.blake2b("\t".join(sorted(genes)).encode(), digest_size=10)
    return OL[f"{kind}/{digest.hexdigest()}"]


def table_lines(path: File) -> Iterator[Line]:
    with open_bytes(path) as stream:
        if published := _AS_PUBLISHED.match(stream.peek(64)):
            separator = " " if published[1] else "\t"
            for number, line in enumerate(io.TextIOWrapper(stream, "utf-8", "replace"), 1):
                if line.strip():
                    yield number, line.rstrip().split(separator)
            return
    yield from read_cells(path, spaces=True)


class Columns:
    """A header, by which cells are taken from rows."""

    def __init__(self, header: Iterable[str]) -> None:
        self.keys = list(map(header_key, header))

    def place(self, *headings: str) -> int:
        """That of the first heading that is there, or -1."""
        keys = (key for key in map(header_key, headings) if key in self.keys)
        return next(map(self.keys.index, keys), -1)


def cell(cells: list[str], place: int) -> str:
    found = cells[place].strip() if 0 <= place < len(cells) else ""
    return "" if found in MISSING else found


def is_heading(written: str) -> bool:
    """Whether a cell of a plain table heads a column of genes."""
    words = (
        "gene|protein|symbol|node|interactor|source|target|bait|prey|from|to|id|name|uniprot|"
        "entrez|ensembl|stable|accession|orthologue|ortholog|homolog|query|subject|human|mouse"
    )
    return bool(re.fullmatch(rf"(?:{words})+[ab12]?|v[12]|[a-z]+(?:gene|symbol)(?:id|name)?",
                             header_key(written)))  # fmt: skip
