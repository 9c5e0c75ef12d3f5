"""Triples as tuples of N-Triples terms: cheap to make, hash, sort and bulk-load."""

import gc
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote

from kg.vocab import OWL, RDF, XSD

Triple = tuple[str, str, str]

AXIOM_PARTS = OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget

_USUAL_IRI = re.compile(r"https?://[\w.-]+/[\w./:-]*(?:#[\w./:-]*)?", re.ASCII)
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:(//)?(?=[^#?])")
_NOT_IN_IRI = re.compile(r'[\x00-\x20\x7f<>"{}|^`\\\[\]]|%(?![0-9A-Fa-f]{2})')
_ESCAPE = re.compile(r"\\(?:U([0-9A-Fa-f]{8})|u([0-9A-Fa-f]{4})|(.))")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_CHUNK = 20_000


class Literal(NamedTuple):
    text: str
    datatype: str = ""
    language: str = ""


def iri(address: str) -> str:
    """Any address as an IRI term: unchanged if it is valid, else percent-encoded until it is."""
    if is_iri(address):
        return f"<{address}>"
    spaced = _NOT_IN_IRI.sub(lambda found: quote(found[0], safe=""), address)
    encoded = "#".join(_encoded(part, "%/:?@!$&'()*+,;=") for part in spaced.split("#", 1))
    for candidate in (spaced, encoded):
        if is_iri(candidate):
            return f"<{candidate}>"
    start = scheme[0] if (scheme := _SCHEME.match(address)) else "file:"
    return f"<{start}{_encoded(address.removeprefix(start), '/') or '/'}>"


def _encoded(part: str, safe: str) -> str:
    return quote(part, safe, errors="replace")


def is_iri(address: str) -> bool:
    if _USUAL_IRI.fullmatch(address):
        return True
    from pyoxigraph import NamedNode

    try:
        NamedNode(address)
    except ValueError:
        return False
    # Horned-OWL cannot read a scheme with nothing but a query or a fragment after it.
    return _SCHEME.match(address) is not None


# JSON's string syntax is a subset of N-Triples', and its encoder is in C.
text = json.encoder.encode_basestring


def literal(value: str | bool | int | float, datatype: str = "") -> str:
    """A value as a term. `datatype` is a term such as `XSD.date`; numbers bring their own."""
    if isinstance(value, str):
        return f"{text(value)}^^{datatype}" if datatype else text(value)
    if isinstance(value, bool):
        return f'"{str(value).lower()}"^^{XSD.boolean}'
    return f'"{value}"^^{datatype or (XSD.integer if isinstance(value, int) else XSD.double)}'


def parse_literal(term: str) -> Literal:
    """The text, datatype term and language of a literal term."""
    body, _, suffix = term[1:].rpartition('"')
    if "\\" in body:
        body = _ESCAPE.sub(_unescape, body)
    if suffix.startswith("@"):
        return Literal(body, "", suffix[1:])
    return Literal(body, suffix[2:])


def _unescape(found: re.Match[str]) -> str:
    code = found[1] or found[2]
    return chr(int(code, 16)) if code else _ESCAPED.get(found[3], found[3])


def value_of(term: str) -> str:
    """A literal's text, an IRI's address or a blank node's label."""
    if term[0] == '"' and (term[-1] != '"' or "\\" in term):
        return parse_literal(term).text
    return term[1:-1] if term[0] in '<"' else term


def annotated(triple: Triple, node: str, annotations: Iterable[tuple[str, str]]) -> list[Triple]:
    """A triple, and the `owl:Axiom` at `node` that carries its annotations."""
    triples = [
        triple,
        (node, RDF.type, OWL.Axiom),
        (node, OWL.annotatedSource, triple[0]),
        (node, OWL.annotatedProperty, triple[1]),
        (node, OWL.annotatedTarget, triple[2]),
    ]
    for predicate, value in annotations:
        triples.append((node, predicate, value))
    return triples


def apart(triples: Iterable[Triple], mark: str) -> Iterator[Triple]:
    """The triples with a mark on each blank node, so that none is taken for another source's."""
    for s, p, o in triples:
        yield s + mark if s[0] == "_" else s, p, o + mark if o[0] == "_" else o


@contextmanager
def without_collection() -> Iterator[None]:
    """For work that holds millions of triples: they form no cycles, and searching them is slow."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def ntriples(triples: Iterable[Triple]) -> Iterator[bytes]:
    """N-Triples text in chunks of whole lines."""
    rest = iter(triples)
    while lines := [f"{s} {p} {o} .\n" for s, p, o in islice(rest, _CHUNK)]:
        yield "".join(lines).encode()


def split_lines(lines: Iterable[str]) -> Iterator[Triple]:
    """The triples of N-Triples as `ntriples` and Oxigraph write it: one space, one a line."""
    for line in lines:
        subject, predicate, rest = line.split(" ", 2)
        yield subject, predicate, rest[:-3]
