"""Importing a CONSTRUCT from someone else's SPARQL endpoint."""

from typing import TYPE_CHECKING

from kg.errors import InputError
from kg.formats.files import File
from kg.graph.dataset import Dataset, check_name
from kg.graph.loading.files import check_replaceable
from kg.graph.querying import text_of
from kg.progress import counted, log, working
from kg.store.opening import is_url
from kg.store.remote.endpoint import Endpoint
from kg.store.remote.whole_answers import WholeAnswers
from kg.store.sparql import text as sparql_text

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph


def import_query(
    graph: "KnowledgeGraph", url: str, query: File, name: str, *, replace: bool
) -> Dataset:
    check_name(name)
    if not is_url(url):
        raise InputError(f"{url} is not the http(s) address of a SPARQL endpoint.")
    text = graph.view().complete(text_of(query))
    if (form := sparql_text.split_form(text)[1]) != "CONSTRUCT":
        raise InputError(f"An import needs a CONSTRUCT query, not {form}.")
    server = WholeAnswers(Endpoint(url, own=False))
    with working(f"Asking {url}"):
        triples = server.query(sparql_text.with_graphs(text, {}), *sparql_text.from_clauses(text))
    if not triples or not isinstance(triples, list):
        raise InputError(f"The query found nothing at {url}.")
    with graph.edit(f"load {name}") as change:
        check_replaceable(change.datasets.get(name), ["ontology"], replace)
        change.make_room(name, replace=True)
        summary = counted(len(triples), "triple")
        dataset = change.write(name, "ontology", triples, source=url, summary=summary)
    log.info("Loaded %s: %s.", dataset.release, summary)
    return dataset
