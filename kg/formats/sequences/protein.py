"""One protein, with what a sequence file says about it."""

import re
from typing import NamedTuple

from kg.formats.identifiers import USUAL, gene_iri

_UNIPROT_NAME = re.compile(r"(?:sp|tr)\|([^|]+)(?:\|.*)?", re.IGNORECASE)


class Protein(NamedTuple):
    """`name` is the id as the file wrote it. `taxon`, `xrefs` and `papers` are CURIEs."""

    id: str
    sequence: str
    description: str = ""
    symbol: str = ""
    taxon: str = ""
    organism: str = ""
    name: str = ""
    xrefs: tuple[str, ...] = ()
    papers: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """What to call it in a sentence."""
        return self.id if self.id.endswith(self.symbol) else f"{self.symbol} ({self.id})"


def protein_id(name: str) -> str:
    """The id that annotations use: `sp|P38398|BRCA1_HUMAN` is UniProtKB:P38398."""
    if found := _UNIPROT_NAME.fullmatch(name):
        name = f"UniProtKB:{found[1]}"
    return USUAL.contract(gene_iri(name))
