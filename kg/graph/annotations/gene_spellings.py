"""The names that may hide in a cell: of an isoform, a FASTA header, a protein group or a date."""

import re
from collections.abc import Iterator

from kg.formats.annotations.dates import MONTHS
from kg.formats.identifiers import UNIPROT_ACCESSION

_FORM = re.compile(r"(?:uniprot(?:kb)?:)?(\w{6,10})(?:-\d+|[-:]PRO_\d+|\.\d+)", re.IGNORECASE)
_GROUP = re.compile(r"\s*(?:[;,]|///)\s*")
_TAGS = {"sp", "tr", "gi", "gb", "ref", "emb", "dbj", "lcl", "gnl", "pdb", "pir", "prf"}
_DECOY = re.compile(r"(?:rev|reverse|decoy|xxx)_", re.IGNORECASE)
_JOINED = re.compile(r"(ENS[A-Z]+\d+)(?:\.\d+)?[_ ].+|.+[_ ](ENS[A-Z]+\d+)(?:\.\d+)?")
_DAY_FIRST = re.compile(r"(\d\d?)[-./ ]+([^\W\d]{3,9})\.?(?:[-./ ]+\d{2,4})?")
_MONTH_FIRST = re.compile(r"([^\W\d]{3,9})[-./ ]+(\d\d?)")
_YEAR_FIRST = re.compile(r"\d{4}[-/](\d\d?)[-/](\d\d?)(?:[ T]00:00:00)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-./])(\d\d?)\2(?:\d\d){1,2}")
_MONTHS = MONTHS | {"mrz": 3, "mär": 3, "okt": 10, "dez": 12}
# The families that spreadsheets take for a month, under their old and their new names.
_FAMILIES = {3: ("MARCH", "MARCHF", "MARC", "MTARC"), 9: ("SEPT", "SEPTIN")}
_SHORT_MONTHS = {number: name.upper() for name, number in MONTHS.items()}


def inner_names(name: str) -> tuple[str, list[str]]:
    """What sort of compound a name is, and the names in it, of which the first that fits counts."""
    if len(members := _GROUP.split(name)) > 1:
        return "protein group", members
    if "|" in name:
        return "part between pipes", piped_parts(name)
    if (form := _FORM.fullmatch(name)) and UNIPROT_ACCESSION.fullmatch(form[1].upper()):
        return "isoform", [form[1]]
    if joined := _JOINED.fullmatch(name):
        return "Ensembl id in the name", [joined[1] or joined[2]]
    if re.fullmatch(r"\d+\.0", name):
        return "id written as a decimal", [name[:-2]]
    # R's make.names turns HLA-A into HLA.A. A number after the dot may be make.unique's.
    return "dot for a dash", [name.replace(".", "-")] if re.search(r"\.[A-Za-z]", name) else []


def piped_parts(name: str) -> list[str]:
    """A number is kept only in `TP53|7157`. Elsewhere it is a GI number or a length."""
    parts = name.removeprefix(">").partition(" ")[0].split("|")
    if _DECOY.match(parts[0]):
        return []
    has_entrez = len(parts) == 2 and parts[0].lower() not in _TAGS
    return [p for p in parts if p and p.lower() not in _TAGS and (has_entrez or not p.isdigit())]


def symbols_of_date(name: str) -> Iterator[list[str]]:
    """The symbols that a spreadsheet makes into this date: the likely ones, and then the rest."""
    if days := _days(name):
        yield [f"{family}{day}" for month, day in days for family in _FAMILIES.get(month, ())]
        yield [f"{_SHORT_MONTHS[month]}{day}" for month, day in days if month in _SHORT_MONTHS]


def _days(name: str) -> list[tuple[int, int]]:
    if found := _DAY_FIRST.fullmatch(name):
        return [(_MONTHS.get(found[2][:3].lower(), 0), int(found[1]))]
    if (found := _MONTH_FIRST.fullmatch(name)) and found[1].lower() in (*_MONTHS, "sept"):
        return [(_MONTHS[found[1][:3].lower()], int(found[2]))]
    if found := _YEAR_FIRST.fullmatch(name):
        return [(int(found[1]), int(found[2]))]
    if found := _YEAR_LAST.fullmatch(name):
        first, second = int(found[1]), int(found[3])
        return [(second, first)] if found[2] == "." else [(first, second), (second, first)]
    return []
