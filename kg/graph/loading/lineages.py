"""A taxon's lineage, from NCBI's E-utilities, as a small ontology."""

import re
from pathlib import Path
from xml.etree import ElementTree

from kg.errors import InputError, NotFoundError, ServiceError
from kg.formats.files import write_text
from kg.formats.obo import syntax
from kg.formats.xml_input import plain_xml
from kg.graph.loading.official_files import OfficialFile

EFETCH = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/efetch.fcgi?db=taxonomy&id={}&retmode=xml"
_TAXON = re.compile(r"(?:(?:ncbi)?taxon[:_-])?([0-9]+)", re.IGNORECASE)


def locate_lineage(source: str) -> OfficialFile | None:
    """Where the lineage is, if the source is a taxon such as NCBITaxon:2104 or 2104."""
    if not (taxon := _TAXON.fullmatch(source.strip())):
        return None
    return OfficialFile(f"taxon-{taxon[1]}", [EFETCH.format(taxon[1])], "Check the number.")


def as_ontology(answer: Path, name: str) -> Path:
    """An OBO file beside NCBI's answer. An id that was merged is a kind of the current one."""
    try:
        with plain_xml(answer) as stream:
            taxon = ElementTree.parse(stream).find("Taxon")
    except InputError as error:
        answer.unlink()
        raise ServiceError(f"NCBI's answer for {name} is no taxonomy. Try again.") from error
    if taxon is None:
        answer.unlink()
        raise NotFoundError(f"NCBI has no {name.replace('-', ' ')}. Check the number.")
    stanzas, parent = [f"format-version: 1.2\nontology: ncbitaxon/{name}\n"], ""
    for clade in (*taxon.iterfind("LineageEx/Taxon"), taxon):
        label = syntax.write_text(clade.findtext("ScientificName", ""))
        own = _curie(clade.findtext("TaxId"))
        stanzas.append(f"[Term]\nid: {own}\nname: {label}\n{parent}")
        parent = f"is_a: {own}\n"
    for former in taxon.iterfind("AkaTaxIds/TaxId"):
        stanzas.append(f"[Term]\nid: {_curie(former.text)}\nname: {label}\n{parent}")
    with write_text(file := answer.with_name(f"{name}.obo")) as out:
        out.write("\n".join(stanzas))
    return file


def _curie(number: str | None) -> str:
    return syntax.write_id(f"NCBITaxon:{number}")
