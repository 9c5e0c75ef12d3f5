"""What a registry would reject, found before anything is sent."""

import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx

from kg.errors import InputError
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.formats.triples import value_of
from kg.graph.loading.downloads import request
from kg.release.header import OntologyHeader
from kg.vocab import DCTERMS, FOAF, OIO, OWL, RDF, RDFS, SKOS

MAX_NAME = 256
STATUSES = ("alpha", "beta", "production", "retired")
ACRONYM = re.compile(r"[A-Z][A-Z0-9_-]{0,15}")

_LANGUAGES = {"obo": "OBO"} | dict.fromkeys(
    ("rdfxml", "turtle", "ntriples", "owlxml", "functional"), "OWL"
)
_CONTACT = re.compile(r'"?([^<>"]*[^<>"\s])"?\s*<([^@\s<>]+@[^@\s<>]+\.[^@\s<>]+)>')
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class InspectedFile:
    """A file as the registry will see it. `faults` are the reasons why it would not parse."""

    file: Path
    language: str
    header: OntologyHeader
    terms: frozenset[str]
    faults: list[str]

    @property
    def version(self) -> str:
        dated = _DAY.search(address := self.header.first(OWL.versionIRI))
        return self.header.first(OWL.versionInfo) or (dated[0] if dated else address)

    def fields(self, description: str, status: str) -> dict[str, str]:
        dated = _DAY.search(f"{self.header.first(OWL.versionIRI)} {self.version}")
        license = self.header.first(DCTERMS.license)
        fields = {
            "hasOntologyLanguage": self.language,
            "released": dated[0] if dated else datetime.date.today().isoformat(),
            "version": self.version,
            "status": status,
            "description": description,
            "homepage": self.header.first(FOAF.homepage),
            "hasLicense": license if license.startswith("http") else "",
            # AgroPortal spells it in capitals; each portal ignores the other's.
            "uri": self.header.address,
            "URI": self.header.address,
        }
        return {name: value for name, value in fields.items() if value}


def inspect(file: Path) -> InspectedFile:
    format, report = detect(file), Report(file.name)
    if format.name not in _LANGUAGES:
        raise InputError(f"Registries take OWL and OBO, and {file.name} is {format.title}.")
    triples = list(format.read(file, report))
    header, language = OntologyHeader(triples), _LANGUAGES[format.name]
    kinds = OWL.Class, RDFS.Class, SKOS.Concept
    declared = {s: o for s, p, o in triples if p == RDF.type and o in kinds and s[0] == "<"}
    described = {s for s, p, _ in triples if p != RDF.type}
    if set(declared.values()) == {SKOS.Concept}:
        language = "SKOS"
    faults = [
        f"An IRI is not valid: {'; '.join(report.examples[problem])}. Correct it."
        for problem in report.problems
        if "IRI" in problem
    ]
    faults += [] if declared else ["The file declares no class."]
    for date in header.values(OIO.date) if language == "OBO" else ():
        try:
            datetime.datetime.strptime(date, "%d:%m:%Y %H:%M")
        except ValueError:
            faults.append(f"The header's date, {date}, must be written as dd:MM:yyyy HH:mm.")
    faults += filter(None, map(_import_fault, map(value_of, header.missing_imports)))
    if not faults:
        report.tell()
    return InspectedFile(file, language, header, frozenset(described & declared.keys()), faults)


def _import_fault(address: str) -> str:
    """The registry downloads imports itself. This asks for each, without the key."""
    advice = "`kg release` merges the imports that it finds beside the file."
    if not address.startswith(("http://", "https://")):
        return f"The registry cannot reach the import {address}. {advice}"
    try:
        with request(address, patience=20) as reply:
            cause = "" if reply.is_success else f"HTTP {reply.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error) or "no answer"
    return cause and f"The import {address} is dead ({cause}). {advice}"


def parse_contacts(contacts: Iterable[str]) -> dict[str, str]:
    """Names by e-mail address."""
    parsed = {}
    for contact in contacts:
        if not (found := _CONTACT.fullmatch(contact.strip())):
            raise InputError(f"Write the contact {contact!r} as 'Name <address@example.org>'.")
        parsed[found[2]] = found[1]
    return parsed


def field_faults(acronym: str, name: str, status: str, *, has_contact: bool) -> Iterator[str]:
    if not ACRONYM.fullmatch(acronym):
        yield (
            f"The acronym {acronym!r} must be a letter and then up to 15 letters, digits, '_' or "
            "'-'. Give one with --acronym."
        )
    if len(name) > MAX_NAME:
        yield f"The name is longer than {MAX_NAME} characters. Give another with --name."
    if status not in STATUSES:
        yield f"The status is one of {', '.join(STATUSES)}, not {status}."
    if not has_contact:
        yield "A submission needs a contact. Give --contact 'Name <address@example.org>'."
