"""The prefixes and language tags that strict RDF parsers accept."""

import re
from collections.abc import Iterable

from pyoxigraph import Literal

from kg.formats.triples import is_iri
from kg.vocab import OWL, RDF, RDFS, XSD

BUILT_IN_PREFIXES = {"owl": OWL.base, "rdf": RDF.base, "rdfs": RDFS.base, "xsd": XSD.base}
_PREFIX = re.compile(r"(?!(?i:xml))[A-Za-z]([A-Za-z0-9_.-]*[A-Za-z0-9_-])?")


def usable_prefixes(declared: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The prefixes that every syntax can declare."""
    return {name: base for name, base in declared if _PREFIX.fullmatch(name) and is_iri(base)}


def own_prefixes(declared: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The usable prefixes of a file, but for those that OWL has built in."""
    return usable_prefixes(pair for pair in declared if pair not in BUILT_IN_PREFIXES.items())


def valid_language(tag: str) -> str:
    """A language tag in its standard spelling, or "" if it is none."""
    try:
        return Literal("", language=tag.partition("--")[0].replace("_", "-")).language or ""
    except ValueError:
        return ""
