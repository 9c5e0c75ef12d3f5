"""Reviewing saved predictions, each beside what is known of its gene."""

from contextlib import suppress
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kg.errors import NotFoundError
from kg.formats.tables.writer import write_table
from kg.graph.ontology.hierarchy import row_of
from kg.graph.view import View
from kg.learning.prediction_review import PredictionSet
from kg.web.pages.genes import facts_of, locate
from kg.web.pages.review import queue as review_queue
from kg.web.pages.site import Form, Site, curator, download


def routes(site: Site) -> list[Route]:
    return [
        site.page("/predictions/{name}", predictions_page),
        site.page("/predictions/{name}/export", export),
        site.action("/predictions/{name}/decide", decide),
    ]


def predictions_page(site: Site, request: Request) -> Response:
    view, held = site.graph.view(), PredictionSet(site.graph, request.path_params["name"])
    queue = review_queue.queue_of(request, held.rows())
    card, facts, known = None, None, list[tuple[str, str]]()
    if call := queue.current:
        # A protein from a FASTA file has no annotations, and an ontology may have been dropped.
        with suppress(NotFoundError):
            card = view.ontology_with(call["term"]).card(call["term"])
        with suppress(NotFoundError):
            facts, known = _known(view, call["gene"], call["term"])
    return site.render(
        request,
        "predictions.html",
        dataset=view.dataset(held.name),
        queue=queue,
        card=card,
        facts=facts,
        known=known,
    )


def _known(view: View, gene: str, term: str) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """The gene's names, and its terms: first those that share most ancestors with `term`."""
    gene, source = locate(view, gene)
    hierarchy = source.matrix.hierarchy
    own = row_of(source.matrix.direct, source.matrix.index.locate([gene])[0]).tolist()
    above = {
        a for place in hierarchy.live(term) for a in row_of(hierarchy.ancestors, place).tolist()
    }
    own.sort(
        key=lambda place: -len(above.intersection(row_of(hierarchy.ancestors, place).tolist()))
    )
    return facts_of(gene, source), [(hierarchy.terms[p], hierarchy.labels[p]) for p in own]


def decide(site: Site, request: Request, form: Form) -> dict[str, Any]:
    held = PredictionSet(site.graph, request.path_params["name"])

    def record(verdict: str, pair: tuple[str, str]) -> None:
        signed = {"curator": curator(request), "note": form.get("note", "")}
        getattr(held, verdict)([pair], **({} if verdict == "reopen" else signed))

    return review_queue.decide(request, form, held.rows, record)


def export(site: Site, request: Request) -> Response:
    held = PredictionSet(site.graph, request.path_params["name"])
    return download(f"{held.name}.tsv", lambda file: write_table(held.rows(), file))
