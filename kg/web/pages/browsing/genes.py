"""A gene's page. Similar genes and fresh predictions are parts that the page asks for."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kg.errors import AmbiguousError, NotFoundError
from kg.formats.annotations.evidence import ECO
from kg.formats.identifiers import gene_iri
from kg.formats.tables.rows import Rows
from kg.formats.triples import value_of
from kg.graph.view import View
from kg.learning.prediction_review import PredictionSet
from kg.vocab import ASPECTS, OL
from kg.web.pages.annotated import Annotated, annotated, annotation_sets
from kg.web.pages.browsing.gene_search import NAME
from kg.web.pages.browsing.lookup import HITS, find
from kg.web.pages.messages import heard
from kg.web.pages.site import Site, records

NEIGHBOURS = 10
# By itself ITSS lists only what all neighbours have, which leaves most genes with nothing.
ITSS_SHARE = 0.5
ASPECT_NAMES = {code: name.replace("_", " ").capitalize() for name, code in ASPECTS.items()}


@dataclass
class Claim:
    """All of a gene's rows for one term and qualifier."""

    term: str
    label: str
    qualifier: str
    # The with/from of each code and reference.
    evidence: dict[tuple[str, str], set[str]] = field(default_factory=dict)

    def ranked_evidence(self) -> list[tuple[tuple[str, str], set[str]]]:
        """Experiments first, and what a program assigned last."""
        places = {code: place for place, code in enumerate(ECO)}
        return sorted(self.evidence.items(), key=lambda e: (places.get(e[0][0], len(ECO)), e[0]))


def routes(site: Site) -> list[Route]:
    return [
        site.page("/gene/{gene:path}", gene_page),
        site.page("/similar/{gene:path}", similar_genes),
        site.page("/predicted/{gene:path}", predicted_terms),
    ]


def _holders(view: View, name: str, annotations: str | None = None) -> dict[str, str]:
    """The annotations that have a gene of this name, newest first, each with the gene's CURIE."""
    found = {}
    for held in annotation_sets(view, annotations):
        with suppress(NotFoundError):
            found[held.dataset.name] = held.gene(name)
    return found


def locate(
    view: View, name: str, annotations: str | None = None, ontology: str | None = None
) -> tuple[str, Annotated]:
    """A gene's CURIE, and the newest annotations that have it."""
    if not (found := _holders(view, name, annotations)):
        raise NotFoundError(f"No loaded annotations have a gene {name}.")
    if len(genes := sorted(set(found.values()))) > 1:
        raise AmbiguousError(f"{name} names {len(genes)} genes. Use one of {', '.join(genes)}.")
    return genes[0], annotated(view, view.annotations(next(iter(found))), ontology)


def facts_of(gene: str, source: Annotated) -> dict[str, str]:
    annotations = source.annotations
    rows = annotations.view.solve("describe", [annotations.dataset], subject=gene_iri(gene)).rows
    said = {predicate: value_of(value) for predicate, value in rows}
    fields = {"symbol": OL.symbol, "name": OL.geneName, "synonyms": OL.geneSynonyms}
    facts = {name: said.get(predicate, "") for name, predicate in fields.items()}
    return facts | {"taxon": said.get(OL.taxon, "").rpartition("_")[2]}


def _located(site: Site, request: Request) -> tuple[str, Annotated]:
    view, asked, given = site.graph.view(), request.path_params["gene"], request.query_params
    if (chosen := given.get("annotations")) and not _holders(view, asked, chosen):
        heard().append(f"{chosen} has no gene {asked}, so it is shown from other annotations.")
        chosen = None
    return locate(view, asked, chosen, given.get("ontology"))


def gene_page(site: Site, request: Request) -> Response:
    view, asked = site.graph.view(), request.path_params["gene"]
    try:
        gene, source = _located(site, request)
    except AmbiguousError:
        hits = find(view, asked, HITS)
        return site.render(request, "search.html", text=asked, hits=hits, limit=HITS)
    claims: dict[str, dict[tuple[str, str], Claim]] = defaultdict(dict)
    rows = source.annotations.terms_of(source.ontology, gene)
    for _, term, label, aspect, qualifier, code, reference, *_, partners in rows:
        claim = claims[aspect].setdefault((term, qualifier), Claim(term, label, qualifier))
        known = claim.evidence.setdefault((code, reference), set())
        known.update(re.findall(r"[^|,\s]+", partners))
    facts = facts_of(gene, source)
    namesakes = find(view, facts["symbol"], HITS)
    return site.render(
        request,
        "gene.html",
        gene=gene,
        iri=gene_iri(gene)[1:-1],
        facts=facts,
        asked=asked,
        how=source.annotations.index().resolve(asked).how,
        namesakes=[h for h in namesakes if (h.kind, h.fit) == ("gene", NAME) and h.id != gene],
        codes=set(rows.column("evidence")),
        left_out=source.matrix.outdated,
        source=source.annotations.dataset.name,
        sources=sorted(_holders(view, gene)),
        claims={
            ASPECT_NAMES.get(aspect, "Other terms"): sorted(
                held.values(), key=lambda c: c.label.lower()
            )
            for aspect, held in claims.items()
        },
        saved=_saved(site, view, gene),
    )


def _saved(site: Site, view: View, gene: str) -> list[dict[str, object]]:
    found = []
    for dataset in view.of_kind("predictions"):
        rows = PredictionSet(site.graph, dataset.name).rows()
        own = records(rows, (row for row in rows if row[0] == gene))
        found += [call | {"set": dataset.name, "at": at} for at, call in enumerate(own)]
    return found


def _names(source: Annotated) -> dict[str, Any]:
    return {
        "ontology": source.ontology.dataset.name,
        "annotations": source.annotations.dataset.name,
    }


def similar_genes(site: Site, request: Request) -> Response:
    from kg.similarity.jobs import compare

    (gene, source), aspect = _located(site, request), request.query_params.get("aspect") or None
    found = compare(site.graph, "gene", [gene], top=NEIGHBOURS, aspect=aspect, **_names(source))
    aspects = [code for code in ASPECT_NAMES if code in source.matrix.hierarchy.aspects]
    return site.render(
        request,
        "similar.html",
        gene=gene,
        source=source.annotations.dataset.name,
        neighbours=found.table,
        aspect=aspect or "",
        aspects=aspects,
    )


def predicted_terms(site: Site, request: Request) -> Response:
    from kg.learning.study import Study
    from kg.prediction.predict import predict
    from kg.prediction.training import Training

    gene, source = _located(site, request)
    training = Training(Study(site.graph.view(), **_names(source)))
    fitted = training.is_fitted
    method = request.query_params.get("method") or ("default" if fitted else "itss")
    if method == "default" and not fitted:
        notice = "Fitting the model, once for these annotations. A genome takes about a minute."
        site.background.result(("model", source.matrix.key), training.model, notice)
    least = ITSS_SHARE if method == "itss" else None
    calls = predict(site.graph, [gene], method=method, min_score=least, **_names(source))
    return site.render(
        request,
        "predicted.html",
        gene=gene,
        source=source.annotations.dataset.name,
        method=method,
        calls=records(Rows.of(calls.table)),
    )
