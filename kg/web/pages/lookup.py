"""The home page, and finding terms and genes."""

from bisect import bisect_left
from itertools import takewhile
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.default_graph import visible
from kg.graph.view import View
from kg.web.pages.annotated import annotated, annotation_sets
from kg.web.pages.site import Site, url

HITS = 50
SUGGESTIONS = 8
LONGEST = 200


class Hit(NamedTuple):
    """`kind` is term or gene, and `note` says what matched if that was not the label."""

    kind: str
    id: str
    label: str
    tag: str
    note: str = ""


def routes(site: Site) -> list[Route]:
    return [site.page("/", home), site.page("/search", search), site.page("/suggest", suggest)]


def prepare(view: View) -> None:
    find(view, "warm", 1)
    for annotations in annotation_sets(view)[:1]:
        annotated(view, annotations).matrix.hierarchy.descendants  # noqa: B018


def home(site: Site, request: Request) -> Response:
    view = site.graph.view()
    shown = {dataset.name for dataset in visible(view.datasets.values())}
    return site.render(request, "home.html", datasets=list(view.datasets.values()), shown=shown)


def search(site: Site, request: Request) -> Response:
    text = request.query_params.get("q", "").strip()
    hits = find(site.graph.view(), text, HITS)
    if hits and hits[0].id.casefold() == text.casefold():
        return RedirectResponse(url(request, hits[0].kind, hits[0].id), 303)
    return site.render(request, "search.html", text=text, hits=hits, limit=HITS)


def suggest(site: Site, request: Request) -> Response:
    hits = find(site.graph.view(), request.query_params.get("q", "").strip(), SUGGESTIONS)
    return JSONResponse([h._asdict() | {"url": url(request, h.kind, h.id)} for h in hits])


def find(view: View, text: str, limit: int) -> list[Hit]:
    """Ids and whole symbols first; then terms by their words, and genes by a symbol's start."""
    if not 0 < len(text) <= LONGEST:
        return []
    genes = {hit.id: hit for held in annotation_sets(view) for hit in _genes(held, text, limit)}
    named = [g for g in genes.values() if text.casefold() in _names(g.id, g.label)]
    for held in annotation_sets(view):
        index = held.index()
        for place in (match := index.resolve(text)).places[:limit]:
            gene = index.genes[place]
            if all(hit.id != gene for hit in named):
                genes.pop(gene, None)
                named.append(Hit("gene", gene, index.symbols[place] or gene, "gene", match.how))
    others = [gene for gene in genes.values() if gene not in named]
    terms = _terms(view, text, limit) if view.of_kind("ontology") else []
    room = max(limit - len(named) - min(len(others), limit // 4), 0)
    return [*named, *terms[:room], *others][:limit]


def _terms(view: View, text: str, limit: int) -> list[Hit]:
    if " " not in text and text in (ontology := view.ontology_with(text)):
        card = ontology.card(text)
        return [Hit("term", card.term, card.label, "obsolete" if card.obsolete else card.aspect)]
    return [
        Hit(
            "term",
            term,
            label,
            "obsolete" if obsolete else aspect,
            "" if matched == label else matched,
        )
        for term, label, aspect, matched, obsolete in view.search(text, limit)
    ]


def _names(gene: str, symbol: str) -> set[str]:
    return {name.casefold() for name in (gene, gene.split(":", 1)[-1], symbol) if name}


def _genes(annotations: AnnotationSet, text: str, limit: int) -> list[Hit]:
    def build() -> list[tuple[str, str, str]]:
        genes = annotations.all_genes()
        return sorted((name, g, symbol) for g, symbol, _ in genes for name in _names(g, symbol))

    names = annotations.view.remembered(("gene names", annotations.dataset.key), build)
    start = bisect_left(names, (wanted := text.casefold(),))
    found = takewhile(lambda row: row[0].startswith(wanted), names[start : start + limit])
    return [Hit("gene", gene, symbol or gene, "gene") for _, gene, symbol in found]
