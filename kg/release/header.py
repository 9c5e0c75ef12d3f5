"""An ontology's header: what it says, and what a release makes it say."""

import datetime
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.identifiers import is_absolute
from kg.formats.triples import Triple, iri, text, value_of
from kg.vocab import DC, DCTERMS, OBO, OIO, OWL, RDF

LICENSES = {
    "cc-by-4.0": "https://creativecommons.org/licenses/by/4.0/",
    "cc-by-3.0": "https://creativecommons.org/licenses/by/3.0/",
    "cc0-1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
}
_SPELLINGS = {"cc-by": "cc-by-4.0", "cc0": "cc0-1.0"}
_ID = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


class OntologyHeader:
    """The ontology that no other in the triples imports. `node` is empty if there is none."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        about = [t for t in triples if t[1] != RDF.type or t[2] == OWL.Ontology]
        self.nodes = sorted({s for s, p, _ in about if p == RDF.type})
        imported = {value for _, predicate, value in about if predicate == OWL.imports}
        self.node = next((node for node in self.nodes if node not in imported), "")
        self.missing_imports = sorted(imported - set(self.nodes))
        self._said = sorted((p, value) for s, p, value in about if s == self.node)

    def values(self, *predicates: str) -> list[str]:
        return [value_of(v) for wanted in predicates for p, v in self._said if p == wanted]

    def first(self, *predicates: str) -> str:
        return next(iter(self.values(*predicates)), "")

    @property
    def address(self) -> str:
        """The ontology's IRI. OBO's mapping calls every file without one TEMP."""
        named = self.node.startswith("<") and not self.node.startswith(f"<{OBO.base}TEMP")
        return self.node[1:-1] if named else ""

    @property
    def id(self) -> str:
        last = self.address.rstrip("/#").rpartition("/")[2]
        return re.sub(r"(\.(owl|obo|ttl|rdf))+$", "", last)

    @property
    def title(self) -> str:
        return self.first(DCTERMS.title, DC.title)

    @property
    def description(self) -> str:
        return self.first(DCTERMS.description, DC.description)


class Identity(NamedTuple):
    """What names a release: its files' stem, the ontology's IRI and the date."""

    id: str
    address: str
    date: str

    @classmethod
    def of(
        cls, header: OntologyHeader, id: str | None, address: str | None, date: object
    ) -> "Identity":
        """An ontology outside the OBO library keeps its own IRI."""
        try:
            day = datetime.date.fromisoformat(str(date or datetime.date.today()))
        except ValueError as error:
            raise InputError(f"The version {date} is not a date such as 2025-01-31.") from error
        if address and not is_absolute(address):
            raise InputError(f"The ontology's IRI must be a web address, and {address} is not.")
        stem = id or header.id
        if not _ID.fullmatch(stem):
            cause = f"{stem!r} will not do as an id" if stem else "The ontology has no id or IRI"
            raise InputError(f"{cause}. Name the ontology with --id, as in --id pato.")
        if not address:
            renamed = stem != header.id and header.address.startswith(OBO.base)
            is_usable = header.address.startswith("http") and not renamed
            address = header.address if is_usable else f"{OBO.base}{stem.lower()}.owl"
        return cls(stem.lower() if address.startswith(OBO.base) else stem, address, day.isoformat())

    @property
    def version_iri(self) -> str:
        """`obo:x/releases/DATE/x.owl`, and for a variant `obo:x/releases/DATE/x-base.owl`."""
        inside = self.address.removeprefix(OBO.base)
        if inside != self.address and "/" in inside:
            home, _, file = inside.partition("/")
            return f"{OBO.base}{home}/releases/{self.date}/{file}"
        home = self.address.rstrip("/#").removesuffix(".owl")
        return f"{home}/releases/{self.date}/{self.id}.owl"

    def variant(self, name: str, triples: Iterable[Triple]) -> list[Triple]:
        """The triples under a variant's IRIs: `obo:x/x-base.owl`, and its version's beside x's."""
        file, whole = f"{self.id}-{name}.owl", iri(self.address)
        node = iri(f"{self.address.rstrip('/#').removesuffix('.owl')}/{file}")
        version = iri(f"{self.version_iri.rpartition('/')[0]}/{file}")

        def renamed(s: str, p: str, o: str) -> Triple:
            if s == whole:
                return node, p, version if p == OWL.versionIRI else o
            return s, p, node if p == OWL.annotatedSource else o

        return [renamed(*triple) if whole in triple else triple for triple in triples]


def license_iri(name: str) -> str:
    key = re.sub(r"[\s_]+", "-", name.strip().lower())
    if not (address := LICENSES.get(_SPELLINGS.get(key, key), is_absolute(name) and name)):
        raise InputError(f"The license {name} is not CC-BY-4.0, CC-BY-3.0, CC0 or a web address.")
    return iri(address)


def stamped(
    triples: Iterable[Triple],
    header: OntologyHeader,
    identity: Identity,
    metadata: Mapping[str, str],
) -> Iterator[Triple]:
    """The triples under a release's header. `metadata` maps DCTERMS properties to terms.

    Imports that were found are merged in, so that the release stands alone.
    """
    node = iri(identity.address)
    said = {OWL.versionIRI: iri(identity.version_iri), OWL.versionInfo: text(identity.date)}
    said |= metadata
    if header.values(OIO.date):
        said[OIO.date] = text(f"{datetime.date.fromisoformat(identity.date):%d:%m:%Y} 00:00")
    replaced = {RDF.type, *said, *(p.replace(DCTERMS.base, DC.base) for p in metadata)}
    yield node, RDF.type, OWL.Ontology
    yield from ((node, predicate, value) for predicate, value in said.items())
    yield from ((predicate, RDF.type, OWL.AnnotationProperty) for predicate in metadata)
    yield from ((node, OWL.imports, missing) for missing in header.missing_imports)
    headers = set(header.nodes)
    for subject, predicate, value in triples:
        if subject not in headers:
            is_about_header = predicate == OWL.annotatedSource and value == header.node
            yield subject, predicate, node if is_about_header else value
        elif subject == header.node and predicate not in replaced and predicate != OWL.imports:
            yield node, predicate, value
