"""A term's page."""

import threading
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.closure import ClosureLimitError
from kg.graph.ontology.ontology import Ontology
from kg.graph.ontology.term_card import Edge, TermCard
from kg.graph.view import View
from kg.matching.review import MappingSet
from kg.web.names import Names
from kg.web.pages.annotated import annotation_sets, matrix_of
from kg.web.pages.browsing import ancestor_graph
from kg.web.pages.messages import heard
from kg.web.pages.site import Site, download, number, page_of, records

GENES_SHOWN = 120
ROOTS_SHOWN = 100
MOST_DRAWN = 250
# A reasoner goes on deriving as it is asked.
_explaining = threading.Lock()


def routes(site: Site) -> list[Route]:
    return [
        site.page("/term/{term:path}", term_page),
        site.page("/explained/{term:path}", inferred_parents),
        site.page("/ontology/{name}", roots_page),
    ]


def roots_page(site: Site, request: Request) -> Response:
    ontology = site.graph.view().ontology(request.path_params["name"])
    hierarchy = ontology.hierarchy()
    below = np.diff(hierarchy.descendants.indptr) - 1
    places = np.flatnonzero(np.diff(hierarchy.ancestors.indptr) == 1).tolist()
    roots = [(int(below[p]), hierarchy.terms[p], hierarchy.labels[p]) for p in places]
    page = page_of(sorted(roots, key=lambda root: -root[0]), number(request, "start"), ROOTS_SHOWN)
    return site.render(request, "ontology.html", dataset=ontology.dataset, roots=page)


def term_page(site: Site, request: Request) -> Response:
    view, asked, given = site.graph.view(), request.path_params["term"], request.query_params
    ontology = _home(view, asked, given.get("ontology"))
    card, hierarchy = ontology.card(asked), None
    # The card needs no closure, so an ontology that is too deep for one still shows it.
    with suppress(ClosureLimitError):
        hierarchy = ontology.hierarchy()
    drawing, genes, source, left_out = None, [], "", list[str]()
    if hierarchy is not None and (place := hierarchy.index.get(card.term)) is not None:
        if np.diff(hierarchy.ancestors.indptr[place : place + 2])[0] <= MOST_DRAWN:
            drawing = ancestor_graph.draw(hierarchy, place)
        for annotations in annotation_sets(view, given.get("annotations")):
            if matrix := matrix_of(annotations, ontology):
                genes, source = _genes(matrix, place), annotations.dataset.name
                left_out = [*matrix.outdated]
                break
    if given.get("download"):
        table = Rows(("gene", "symbol", "direct"), [(g, s, direct) for s, g, direct in genes])
        return download(f"{card.term}-genes.tsv", lambda file: write_table(table, file))
    contract = ontology.prefixes.contract
    return site.render(
        request,
        "term.html",
        card=card,
        graph=ontology.dataset.name,
        iri=(iri := ontology.prefixes.expand(card.term))[1:-1],
        asked=(ontology.resolver.find(asked) or [card.term])[0],
        incoming=_incoming(ontology, card),
        relation_ids={n[0]: contract(r) for r, n in ontology.relation_names.items()},
        defining=[contract(o) for *_, o in ontology.solve("definitions", term=iri) if o[0] == "<"],
        left_out=left_out,
        named={term: ontology.summary(term)[0] for term in (*card.replaced_by, *card.consider)},
        drawing=drawing,
        box=ancestor_graph,
        genes=page_of(genes, number(request, "start"), GENES_SHOWN),
        direct=sum(direct for *_, direct in genes),
        source=source,
        sources=[dataset.name for dataset in view.of_kind("annotations")],
        mappings=_mappings(site, view, ontology, card.term),
    )


def _home(view: View, term: str, chosen: str | None) -> Ontology:
    """The chosen ontology if it has the term; else the current one, or else an older release."""
    usual = view.ontology_with(term)
    first = view.ontology(chosen) if chosen else usual
    home = next((o for o in (first, usual, *Names(view).ontologies) if term in o), first)
    if home.dataset.name != first.dataset.name:
        lacking = first.dataset.release if chosen else "The current release"
        heard().append(f"{lacking} has no {term}, so it is shown from {home.dataset.release}.")
    return home


def _incoming(ontology: Ontology, card: TermCard) -> list[Edge]:
    """The edges that lead to a term. Its card lacks those that come from another aspect."""

    def build() -> dict[str, list[Edge]]:
        found = defaultdict(list)
        for term, relation, target in ontology.links():
            found[target].append(Edge(relation, term, ontology.summary(term)[0]))
        return found

    linked = ontology.view.remembered(("incoming", ontology.dataset.key), build)
    return sorted({*card.children, *linked.get(card.term, ())})


def inferred_parents(site: Site, request: Request) -> Response:
    from kg.release.inference import reason

    asked = request.path_params["term"]
    ontology = _home(site.graph.view(), asked, request.query_params.get("ontology"))
    card, dataset = ontology.card(asked), ontology.dataset
    classification = site.background.result(
        ("classification", dataset.key),
        lambda: reason(site.graph, dataset.name),
        f"Reasoning over {dataset.name}, once.",
    )
    parents = [p for p in card.parents if p.relation == "is_a" and p.term in card.inferred_parents]
    with _explaining:
        reasons = [(p, records(classification.explain(card.term, p.term))) for p in parents]
    return site.render(request, "explained.html", reasons=reasons)


def _genes(matrix: AnnotationMatrix, term: int) -> list[tuple[str, str, bool]]:
    """`symbol gene direct` for the genes at or below a term; the directly annotated first."""
    weights = matrix.hierarchy.descendants[[term]].toarray()[0].astype(np.float64)
    weights[term] = own = len(weights)
    sums = matrix.direct @ weights
    genes = [
        (matrix.symbols[gene] or matrix.genes[gene], matrix.genes[gene], total >= own)
        for gene, total in zip(np.flatnonzero(sums).tolist(), sums[sums > 0].tolist(), strict=True)
    ]
    return sorted(genes, key=lambda gene: (not gene[2], gene[0]))


def _mappings(site: Site, view: View, ontology: Ontology, term: str) -> list[dict[str, Any]]:
    """The term's partners in every mapping set, each once."""
    own, found = ontology.prefixes.expand(term), dict[str, dict[str, Any]]()
    for dataset in sorted(view.of_kind("mappings"), key=lambda dataset: dataset.reviewed):
        for mapping in MappingSet(site.graph, dataset.name).mappings():
            if own not in mapping[:2]:
                continue
            other, label = mapping.object, mapping.object_label
            if own != mapping.subject:
                other, label = mapping.subject, mapping.subject_label
            if (other := view.prefixes.contract(other)) not in found:
                found[other] = {
                    "term": other,
                    "label": label,
                    "predicate": view.prefixes.contract(mapping.predicate),
                    "status": mapping.status,
                    "set": dataset.name,
                }
    return list(found.values())
