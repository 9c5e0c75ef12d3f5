"""Where the official files are."""

import datetime
import re
from typing import NamedTuple

from kg.errors import InputError
from kg.vocab import OBO

CURRENT = "https://current.geneontology.org"
ARCHIVE = "https://release.geneontology.org"
FIRST_RELEASE = datetime.date(2004, 3, 1)
WORDNET = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
GENE_INFO = "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/{}.gene_info.gz"
ID_MAPPING = (
    "https://ftp.uniprot.org/pub/databases/uniprot/current_release/knowledgebase/idmapping/"
    "by_organism/{}_idmapping.dat.gz"
)


class Organism(NamedTuple):
    """UniProt's code, and the file names that GO used before June 2026."""

    code: str
    uniprot_file: str = ""
    database_file: str = ""


ORGANISMS = {
    "human": Organism("HUMAN", uniprot_file="goa_human"),
    "mouse": Organism("MOUSE", database_file="mgi"),
    "rat": Organism("RAT", database_file="rgd"),
    "zebrafish": Organism("DANRE", database_file="zfin"),
    "fly": Organism("DROME", database_file="fb"),
    "worm": Organism("CAEEL", database_file="wb"),
    "yeast": Organism("YEAST", database_file="sgd"),
    "pombe": Organism("SCHPO", database_file="pombase"),
    "arabidopsis": Organism("ARATH", database_file="tair"),
    "dictyostelium": Organism("DICDI", database_file="dictybase"),
    "ecoli": Organism("ECOLI", database_file="ecocyc"),
    "chicken": Organism("CHICK", uniprot_file="goa_chicken"),
    "cow": Organism("BOVIN", uniprot_file="goa_cow"),
    "dog": Organism("CANLF", uniprot_file="goa_dog"),
    "pig": Organism("PIG", uniprot_file="goa_pig"),
}
_ID_TABLES = {
    "human": GENE_INFO.format("Mammalia/Homo_sapiens"),
    "mouse": GENE_INFO.format("Mammalia/Mus_musculus"),
    "rat": GENE_INFO.format("Mammalia/Rattus_norvegicus"),
    "zebrafish": GENE_INFO.format("Non-mammalian_vertebrates/Danio_rerio"),
    "fly": GENE_INFO.format("Invertebrates/Drosophila_melanogaster"),
    "worm": GENE_INFO.format("Invertebrates/Caenorhabditis_elegans"),
    "yeast": GENE_INFO.format("Fungi/Saccharomyces_cerevisiae"),
    "arabidopsis": GENE_INFO.format("Plants/Arabidopsis_thaliana"),
    "ecoli": GENE_INFO.format("Archaea_Bacteria/Escherichia_coli_str._K-12_substr._MG1655"),
    "chicken": GENE_INFO.format("Non-mammalian_vertebrates/Gallus_gallus"),
    "cow": GENE_INFO.format("Mammalia/Bos_taurus"),
    "dog": GENE_INFO.format("Mammalia/Canis_familiaris"),
    "pig": GENE_INFO.format("Mammalia/Sus_scrofa"),
    # NCBI has no file for these two alone.
    "pombe": ID_MAPPING.format("SCHPO_284812"),
    "dictyostelium": ID_MAPPING.format("DICDI_44689"),
}
_GO_EDITIONS = {
    "go": ("go-basic.obo", "gene_ontology.obo"),
    "go-basic": ("go-basic.obo", "gene_ontology.obo"),
    "go-full": ("go.obo",),
    "go-plus": ("extensions/go-plus.owl",),
}


class OfficialFile(NamedTuple):
    """The first of `addresses` that exists is the file. `hint` is for when none does.

    `day` is the date that was asked of GO's archive, if one was.
    """

    name: str
    addresses: list[str]
    hint: str
    format: str | None = None
    day: datetime.date | None = None


def locate(source: str, release: str | None = None, ids: str = "uniprot") -> OfficialFile:
    """The addresses of a source, or of one of its dated releases."""
    key = source.strip().lower()
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", key):
        raise InputError(
            f"{source!r} is not a source. Give go, an organism such as human, an OBO Foundry id "
            "such as pato, a mapping such as interpro2go, or wordnet. `kg load` takes files."
        )
    if key == "wordnet":
        raise InputError("WordNet is no dataset. In Python, call kg.fetch_wordnet().")
    if ids not in ("uniprot", "mod"):
        raise InputError(f"--ids is uniprot or mod, not {ids!r}.")
    day = _day(release) if release else None
    name = f"{key}-{day}" if day else key
    site = f"{ARCHIVE}/{day}" if day else CURRENT
    hint = "Check its name."
    if day:
        hint = (
            "GO's release folders are often dated later than the data-version inside them. "
            f"Give a folder's date from {ARCHIVE}."
        )
    organism = ORGANISMS.get(key) or next(
        (known for known in ORGANISMS.values() if known.code.lower() == key), None
    )
    if key in _GO_EDITIONS:
        if day and day < FIRST_RELEASE:
            raise InputError(f"GO's archive begins on {FIRST_RELEASE}.")
        files = _GO_EDITIONS[key] if day else _GO_EDITIONS[key][:1]
        return OfficialFile(name, [f"{site}/ontology/{file}" for file in files], hint, day=day)
    if key.startswith("goslim_"):
        return OfficialFile(name, [f"{site}/ontology/subsets/{key}.obo"], hint, day=day)
    if key.endswith("2go") and key != "gene2go":
        if key == "external2go":
            raise InputError("Name one mapping: interpro2go, ec2go, rhea2go, uniprotkb_kw2go, ...")
        return OfficialFile(name, [f"{site}/ontology/external2go/{key}"], hint, "external2go", day)
    if organism:
        addresses = _annotations(site, organism, ids, bool(day))
        return OfficialFile(name, addresses, _ids_hint(hint, ids), day=day)
    folders = [f"{key}/releases/{day}/", f"{key}/{day}/"] if day else [""]
    addresses = [f"{OBO.base}{folder}{key}.{end}" for folder in folders for end in ("obo", "owl")]
    if is_code := re.fullmatch(r"[A-Z][A-Z0-9]{4}", source):
        addresses += _annotations(site, Organism(source), ids, bool(day))
    organisms = ", ".join(ORGANISMS)
    hint = f"Give an OBO Foundry id, one of {organisms}, or a UniProt organism code such as XENTR."
    hint = "Check the id and the date of the release." if day else hint
    return OfficialFile(name, addresses, hint, day=day if is_code else None)


def locate_id_table(source: str) -> OfficialFile | None:
    """The id table of an organism, if the source is one. Only the current one is published."""
    for name, organism in ORGANISMS.items():
        if source.strip().lower() in (name, organism.code.lower()):
            return OfficialFile(f"{name}-genes", [_ID_TABLES[name]], "")
    return None


def _annotations(site: str, organism: Organism, ids: str, archived: bool) -> list[str]:
    addresses = [f"{site}/annotations/gaf/{organism.code}-{ids}.gaf.gz"]
    earlier = organism.database_file if ids == "mod" else organism.uniprot_file
    if archived and earlier:
        addresses.append(f"{site}/annotations/{earlier}.gaf.gz")
    return addresses


def _ids_hint(hint: str, ids: str) -> str:
    if ids == "mod":
        return f"{hint} Only model organisms have --ids mod."
    return f"{hint} Before June 2026, model organisms came only with --ids mod."


def _day(release: str) -> datetime.date:
    try:
        return datetime.date.fromisoformat(release)
    except ValueError as error:
        raise InputError(f"The release {release!r} is not a date such as 2024-01-17.") from error
