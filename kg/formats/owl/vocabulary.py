"""The properties that carry a term's words, and which of several texts to show."""

from collections.abc import Iterable

from kg.formats.triples import parse_literal, value_of
from kg.vocab import DEFINITION, OIO, RDFS, SKOS

SYNONYMS = {
    OIO.hasExactSynonym: "exact",
    OIO.hasNarrowSynonym: "narrow",
    OIO.hasBroadSynonym: "broad",
    OIO.hasRelatedSynonym: "related",
    OIO.hasSynonym: "related",
    SKOS.altLabel: "exact",
}
LABELS = (RDFS.label, SKOS.prefLabel)
DEFINITIONS = (DEFINITION, SKOS.definition)


def local_name(term: str) -> str:
    return value_of(term).replace("#", "/").rpartition("/")[2]


def preferred(literals: Iterable[str]) -> str:
    """One text of several: English or untagged first, and then always the same one."""
    parsed = (parse_literal(term) for term in literals if term.startswith('"'))
    return min(
        ((p.language[:2].lower() not in ("", "en"), p.text) for p in parsed), default=(0, "")
    )[1]
