"""The ids of one OBO document as IRIs, and back."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from urllib.parse import quote, unquote

from kg.formats.identifiers import is_absolute
from kg.formats.obo import tags
from kg.formats.obo.syntax import Pair
from kg.formats.rdf.terms import BUILT_IN_PREFIXES
from kg.formats.triples import iri, text
from kg.vocab import OBO, OIO

# The OWLAPI's name for an ontology whose header gives none.
UNNAMED = "TEMP"
RELATION_PREFIXES = ("RO:", "BFO:")

_PLAIN = re.compile(r"[A-Za-z0-9_]+:[A-Za-z0-9]+")
# `valid_for_go` is a name, not the id `valid_for:go`; `NCBITaxon_Union_07` is an id.
_OBO_ID = re.compile(r"([A-Za-z][\w.%-]*?)_(?:#(.+)|(\d+))|([A-Za-z][^_/#]*)_([^_/#]+)")


class Ids(dict[str, str]):
    """Maps an id to its IRI term. Typedefs with a shorthand are put in by the caller."""

    def __init__(self, ontology: str, idspaces: Mapping[str, str]) -> None:
        self.invalid: list[str] = []
        self.idspaces = {**BUILT_IN_PREFIXES, **idspaces}
        # A variant such as `pato/pato-base` shares its bare ids with the ontology that it is of.
        base = ontology if is_absolute(ontology) else OBO.base + ontology.partition("/")[0]
        self.local = iri(base.rstrip("#") + "#")[1:-1]

    def __missing__(self, identifier: str) -> str:
        term = self[identifier] = self.expand(identifier)
        return term

    def expand(self, identifier: str) -> str:
        prefix, colon, local = identifier.partition(":")
        if colon and prefix in self.idspaces and not local.startswith("//"):
            return iri(self.idspaces[prefix] + local)
        # A damaged IRI that has no scheme is given this one.
        if is_absolute(identifier) or prefix + colon == "file:":
            term = iri(identifier)
            self.invalid += [identifier] * (term[1:-1] != identifier)
            return term
        if _PLAIN.fullmatch(identifier):
            return f"<{OBO.base}{prefix}_{local}>"
        if not colon:
            return iri(self.local + identifier)
        separator = "_#" if "_" in local else "_"
        return f"<{OBO.base}{quote(prefix, safe='')}{separator}{quote(local, safe='*')}>"

    def candidates(self, term: str) -> Iterator[str]:
        """Ids that may stand for an IRI term, the most usual first."""
        address = term[1:-1]
        if address.startswith(OBO.base) and (found := _OBO_ID.fullmatch(address, len(OBO.base))):
            yield f"{unquote(found[1] or found[4])}:{unquote(found[2] or found[3] or found[5])}"
        # Other tools resolve bare ids only in an ontology under the OBO address.
        if address.startswith(self.local) and address.startswith(OBO.base):
            yield address.removeprefix(self.local)
        for prefix, base in sorted(self.idspaces.items(), key=lambda item: (-len(item[1]), item)):
            if address.startswith(base) and address != base:
                yield f"{prefix}:{address.removeprefix(base)}"

    def contract(self, term: str) -> str:
        """The shortest usual id that reads back as this IRI term."""
        return next((id for id in self.candidates(term) if id and self[id] == term), term[1:-1])

    def tag_property(self, tag: str) -> str:
        """The annotation property of a tag or of a qualifier's key."""
        if tag in tags.PROPERTIES:
            return tags.PROPERTIES[tag]
        return self[tag] if ":" in tag else _tag_iri(tag)

    def notes(self, qualifiers: list[Pair]) -> list[Pair]:
        """The annotations that qualifiers stand for."""
        return [(self.tag_property(key), text(value)) for key, value in qualifiers]


@lru_cache
def _tag_iri(tag: str) -> str:
    return iri(OIO.base + tag)


def naming_xref(identifier: str, xrefs: list[str]) -> str | None:
    """The xref that gives a typedef its IRI.

    That is its last one to RO or BFO, unless it is theirs; for a bare id, else its first.
    """
    if is_absolute(identifier) or identifier.startswith(RELATION_PREFIXES):
        return None
    usable = [xref for xref in xrefs if ":" in xref]
    preferred = [xref for xref in usable if xref.startswith(RELATION_PREFIXES)]
    return next(iter(preferred[::-1] or ([] if ":" in identifier else usable)), None)


def ontology_iri(name: str) -> str:
    """The IRI term for the value of an `ontology` or `import` tag."""
    if is_absolute(name) or name.startswith("file:"):
        return iri(name)
    return iri(OBO.base + name + ("" if name.endswith((".owl", ".obo")) else ".owl"))


def ontology_name(term: str) -> str:
    short = term[1:-1].removeprefix(OBO.base)
    names = short.removesuffix(".owl"), short
    return next((name for name in names if name and ontology_iri(name) == term), term[1:-1])


def version_iri(name: str, version: str) -> str:
    """The IRI term for the value of a `data-version` tag."""
    if is_absolute(version) or version.endswith(".owl"):
        return ontology_iri(version)
    if is_absolute(name):
        return iri(f"{name.rstrip('/#')}/{version}")
    return iri(f"{OBO.base}{name}/{version}/{name}.owl")


def data_version(name: str, term: str) -> str:
    address = term[1:-1]
    inner = address.removeprefix(f"{OBO.base}{name}/").removesuffix(f"/{name}.owl")
    last = address.removeprefix(name.rstrip("/#") + "/")
    versions = (unquote(v) for v in (inner, last, address.removeprefix(OBO.base)) if v != address)
    return next((v for v in versions if v and version_iri(name, v) == term), address)
