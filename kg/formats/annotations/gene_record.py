"""What an id table says of one gene, and how the store keeps it."""

import re
from functools import lru_cache
from typing import NamedTuple

from kg.formats.annotations.gaf_names import PRODUCT_TYPES

PROTEIN, COMPLEX, RNA, OTHER = "protein", "complex", "RNA", "other"

_ENTREZ = "ncbigene"
_NUMBERED = {
    "geneid": _ENTREZ, "entrez": _ENTREZ, "entrezgene": _ENTREZ, "ncbi_gene": _ENTREZ,
    "omim": "mim",
}  # fmt: skip
# Ensembl, RefSeq, GenBank and TAIR. Elsewhere, as in worm's C25A1.8, the dot is part of the name.
_VERSIONED = re.compile(r"(ens[a-z]+\d+|[a-z]{2}_\d+|[a-z]{3}\d{5,7}|at\wg\d{5})\.\d+(?:_\w+)?")


class GeneRecord(NamedTuple):
    """`ids` and `synonyms` are separated by `|`. `taxon` is NCBI's number."""

    ids: str
    symbol: str = ""
    synonyms: str = ""
    type: str = ""
    taxon: str = ""


def id_key(identifier: str) -> str:
    """One spelling of an id: in lower case, with no version, and a prefix only before a number.

    A bare number is an Entrez id.
    """
    prefix, _, local = identifier.lower().rpartition(":")
    if local.isdigit():
        prefix = prefix.rpartition(":")[2] or _ENTREZ
        return f"{_NUMBERED.get(prefix, prefix)}:{local}"
    if prefix[-1:].isdigit():  # Ensembl's SPBC460.04c.1:pep has no prefix.
        return identifier.lower()
    return found[1] if "." in local and (found := _VERSIONED.fullmatch(local)) else local


@lru_cache(1024)
def kind_of(type: str, database: str = "") -> str:
    """The kind of thing, from a type as GAF, GPI, NCBI, HGNC or Ensembl write it.

    A gene of no stated type is taken to make a protein.
    """
    name = PRODUCT_TYPES.get(type.partition("|")[0], type).lower()
    if "complex" in name or database == "ComplexPortal":
        return COMPLEX
    if "pseudo" in name or "region" in name or name in ("other", "unknown"):
        return OTHER
    is_rna = name != "mrna" and ("rna" in name or "ribozyme" in name)
    return RNA if is_rna or database.lower() == "rnacentral" else PROTEIN
