"""Importing a CONSTRUCT from someone else's SPARQL endpoint."""

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.triples import Triple
from kg.graph.change import Change
from kg.graph.dataset import Dataset
from kg.graph.loading.files import check_replaceable
from kg.graph.querying import text_of
from kg.graph.view import View
from kg.progress import counted, working
from kg.store.opening import is_url
from kg.store.remote.endpoint import Endpoint
from kg.store.remote.whole_answers import WholeAnswers
from kg.store.sparql import text as sparql_text


def constructed(view: View, url: str, query: File) -> list[Triple]:
    """The triples that the query finds at the endpoint."""
    if not is_url(url):
        raise InputError(f"{url} is not the http(s) address of a SPARQL endpoint.")
    text = view.complete(text_of(query))
    if (form := sparql_text.split_form(text)[1]) != "CONSTRUCT":
        raise InputError(f"An import needs a CONSTRUCT query, not {form}.")
    server = WholeAnswers(Endpoint(url, own=False))
    with working(f"Asking {url}"):
        triples = server.query(sparql_text.with_graphs(text, {}), *sparql_text.from_clauses(text))
    if not triples or not isinstance(triples, list):
        raise InputError(f"The query found nothing at {url}.")
    return triples


def import_triples(
    change: Change, name: str, triples: list[Triple], url: str, *, replace: bool
) -> Dataset:
    check_replaceable(change.datasets.get(name), ["ontology"], replace)
    change.make_room(name, replace=True)
    summary = counted(len(triples), "triple")
    return change.write(name, "ontology", triples, source=url, summary=summary)
