"""The words for a class, a parent, a label, a synonym and a definition in OWL, OBO and SKOS."""

from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from kg.formats.triples import parse_literal, value_of
from kg.vocab import DEFINITION, OBO, OIO, OWL, RDF, RDFS, SKOS, XSD

CLASS_TYPES = OWL.Class, RDFS.Class, SKOS.Concept
BROADER = RDFS.subClassOf, SKOS.broader
NARROWER = SKOS.narrower
# Of these, the first that a term has gives its label or definition.
LABELS = RDFS.label, SKOS.prefLabel
DEFINITIONS = DEFINITION, SKOS.definition, OIO.hasDefinition
SYNONYMS = {
    OIO.hasExactSynonym: "exact",
    SKOS.altLabel: "exact",
    OBO.IAO_0000111: "exact",  # editor preferred term
    OBO.IAO_0000118: "exact",  # alternative term
    OIO.hasNarrowSynonym: "narrow",
    OIO.hasBroadSynonym: "broad",
    OIO.hasSynonym: "related",
    OIO.hasRelatedSynonym: "related",
}

_BUILT_IN = tuple(f"<{namespace.base}" for namespace in (OWL, RDF, RDFS, XSD))
_NO_TERMS = (*_BUILT_IN, f"<{OIO.base}", f"<{SKOS.base}")


def is_built_in(node: str) -> bool:
    return node.startswith(_BUILT_IN)


def is_named(node: str) -> bool:
    """Whether it is an IRI, and not one that a store made up for a blank node."""
    return node[0] == "<" and "/.well-known/genid/" not in node


def can_be_term(node: str) -> bool:
    """Whether it is a name, and none of those that OWL, OBO and SKOS are themselves made of."""
    return is_named(node) and not node.startswith(_NO_TERMS)


def is_true(flag: str) -> bool:
    return value_of(flag) in ("true", "1")


def local_name(node: str) -> str:
    """What follows the last `#` or `/` of an IRI."""
    return unquote(value_of(node).rstrip("/#").replace("#", "/").rpartition("/")[2])


def preference(node: str) -> tuple[bool, bool, str]:
    """A sort key: text before IRIs, English or no language before others, then alphabetical."""
    if node[0] != '"':
        return True, True, node
    text, _, language = parse_literal(node)
    return False, language[:2].lower() not in ("", "en"), text


def preferred(values: Iterable[str]) -> str:
    """The one text to show of several values; "" if none is a text."""
    is_node, _, text = min(map(preference, filter(None, values)), default=(True, True, ""))
    return "" if is_node else text


def first_text(properties: Sequence[str], values: Callable[[str], Iterable[str]]) -> str:
    """The preferred text of the first of `LABELS` or `DEFINITIONS` that has one."""
    return next(filter(None, (preferred(values(predicate)) for predicate in properties)), "")
