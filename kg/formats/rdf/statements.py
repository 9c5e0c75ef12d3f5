"""Triples grouped by subject, with the spelling of each literal made uniform."""

from collections import defaultdict
from collections.abc import Iterable

from kg.formats.owl.constructs import BOUNDS
from kg.formats.triples import Triple, literal, parse_literal, text
from kg.vocab import XSD

Statements = dict[str, list[tuple[str, str]]]


def by_subject(triples: Iterable[Triple]) -> Statements:
    """Each subject's distinct predicates and objects, sorted."""
    statements: Statements = defaultdict(list)
    shared = {}.setdefault  # type: ignore[var-annotated]
    for subject, predicate, value in triples:
        if value[0] == '"':
            value = respelled(value, predicate)
        statements[subject].append((shared(predicate, predicate), value))
    for subject, pairs in statements.items():
        statements[subject] = sorted(set(pairs))
    return dict(statements)


def respelled(term: str, predicate: str) -> str:
    """Any term, with one spelling for each literal, whichever reader it came from."""
    is_odd = term[0] == '"' and (term[-1] != '"' or "\\" in term or "\t" in term)
    return _respell(term, predicate) if is_odd else term


def _respell(term: str, predicate: str) -> str:
    value, datatype, language = parse_literal(term)
    if language:
        return f"{text(value)}@{language.lower()}"
    if predicate in BOUNDS:
        # OWL admits no other type here, and stores rewrite it to xsd:integer.
        datatype = XSD.nonNegativeInteger
    return literal(value, "" if datatype == XSD.string else datatype)
