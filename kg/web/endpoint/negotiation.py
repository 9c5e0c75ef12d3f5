"""Which format a client wants, and which it sent."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pyoxigraph import QueryResultsFormat, RdfFormat

from kg.web.limits import RefusalError


class Offer(NamedTuple):
    """`names` are what a `format` parameter or a file's extension calls it."""

    format: QueryResultsFormat | RdfFormat
    types: str
    names: str

    @property
    def main_type(self) -> str:
        return self.types.split()[0]


# The first of each is for clients that take anything.
TABLES = (
    Offer(QueryResultsFormat.JSON, "application/sparql-results+json application/json", "json srj"),
    Offer(QueryResultsFormat.XML, "application/sparql-results+xml application/xml text/xml", "xml"),
    Offer(QueryResultsFormat.TSV, "text/tab-separated-values text/plain", "tsv"),
    Offer(QueryResultsFormat.CSV, "text/csv", "csv"),
)
GRAPHS = (
    Offer(RdfFormat.TURTLE, "text/turtle application/turtle application/x-turtle", "turtle ttl"),
    Offer(RdfFormat.N_TRIPLES, "application/n-triples text/plain", "ntriples nt"),
    Offer(RdfFormat.RDF_XML, "application/rdf+xml application/xml text/xml", "xml rdf+xml rdf owl"),
    Offer(RdfFormat.JSON_LD, "application/ld+json application/json", "json-ld jsonld json"),
    Offer(RdfFormat.TURTLE, "text/n3 text/rdf+n3 application/n3", "n3"),
)


def media_type(header: str) -> str:
    return header.partition(";")[0].strip().lower()


@lru_cache(256)
def choose(graph: bool, accept: str, names: tuple[str, ...] = ()) -> tuple[Offer, str]:
    """The format of a table or a graph, and its Content-Type. A known name outranks `accept`."""
    offers, others = (GRAPHS, TABLES) if graph else (TABLES, GRAPHS)
    for name in names:
        for offer in offers:
            if name.lower() in f"{offer.names} {offer.types}".split():
                return offer, _content_type(offer.main_type)
    ranges = _ranges(accept or "*/*")
    ranked = [
        (_preference(type, ranges), offer, type) for offer in offers for type in offer.types.split()
    ]
    (quality, *_), offer, type = max(ranked, key=lambda choice: choice[0])
    if quality:
        return offer, _content_type(type)
    # Some clients send one Accept for every form of query, and go by the Content-Type.
    if any(other.main_type in ranges for other in others):
        return offers[0], _content_type(offers[0].main_type)
    usable = ", ".join(offer.main_type for offer in offers)
    raise RefusalError(406, f"This result can be sent as {usable}. Accept one of them.")


def syntax_of(content_type: str, filename: str = "") -> RdfFormat:
    """The syntax of an upload."""
    type, suffix = media_type(content_type), filename.rpartition(".")[2].lower()
    found = [offer for offer in GRAPHS if type in offer.types.split()]
    if type in ("", "text/plain", "application/octet-stream"):
        found = [offer for offer in GRAPHS if suffix in offer.names.split()] or found
    if not found:
        usable = ", ".join(offer.main_type for offer in GRAPHS)
        raise RefusalError(415, f"Send RDF with one of these as its Content-Type: {usable}.")
    assert isinstance(found[0].format, RdfFormat)
    return found[0].format


def _content_type(type: str) -> str:
    return f"{type}; charset=utf-8" if type.startswith("text/") else type


def _ranges(accept: str) -> dict[str, float]:
    ranges: dict[str, float] = {}
    for entry in accept.lower().split(","):
        type, *parameters = (part.strip() for part in entry.split(";"))
        ranges.setdefault(type, _quality(parameters))
    return ranges


def _quality(parameters: Sequence[str]) -> float:
    try:
        return next((float(given[2:]) for given in parameters if given.startswith("q=")), 1.0)
    except ValueError:
        return 0.0


def _preference(type: str, ranges: dict[str, float]) -> tuple[float, int, int]:
    """The quality of the closest range; then how close it is, and how early it was named."""
    for distance, name in enumerate((type, f"{type.partition('/')[0]}/*", "*/*")):
        if name in ranges:
            return ranges[name], -distance, -list(ranges).index(name)
    return 0, 0, 0
