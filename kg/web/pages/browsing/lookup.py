"""The home page, and finding terms and genes."""

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from kg.graph.default_graph import visible
from kg.graph.ontology.search import folded
from kg.graph.view import View
from kg.web.pages.annotated import annotated, annotation_sets
from kg.web.pages.browsing.gene_search import ID, NAME, OTHER_NAME, PART, Hit, find_genes
from kg.web.pages.site import Site, url

HITS = 50
SUGGESTIONS = 8
LONGEST = 200


def routes(site: Site) -> list[Route]:
    return [site.page("/", home), site.page("/search", search), site.page("/suggest", suggest)]


def prepare(view: View) -> None:
    find(view, "warm", 1)
    for annotations in annotation_sets(view)[:1]:
        annotated(view, annotations).matrix.hierarchy.descendants  # noqa: B018
    for ontology in view.current_ontologies()[:1]:
        ontology.links()


def home(site: Site, request: Request) -> Response:
    view = site.graph.view()
    shown = {dataset.name for dataset in visible(view.datasets.values())}
    return site.render(request, "home.html", datasets=list(view.datasets.values()), shown=shown)


def search(site: Site, request: Request) -> Response:
    """Goes straight to a hit that has the text for a name, if no other fits as well."""
    text, hits = _asked(site, request, HITS)
    exact = [hit for hit in hits if hit.fit == hits[0].fit != PART]
    if len(exact) == 1 and "all" not in request.query_params:
        found = "" if exact[0].fit == ID else text
        return RedirectResponse(url(request, exact[0].kind, exact[0].id, found=found), 303)
    return site.render(request, "search.html", text=text, hits=hits, limit=HITS)


def suggest(site: Site, request: Request) -> Response:
    _, hits = _asked(site, request, SUGGESTIONS)
    return JSONResponse([h._asdict() | {"url": url(request, h.kind, h.id)} for h in hits])


def _asked(site: Site, request: Request, limit: int) -> tuple[str, list[Hit]]:
    text = request.query_params.get("q", "").strip()
    return text, find(site.graph.view(), text, limit, request.query_params.get("ontology"))


def find(view: View, text: str, limit: int, ontology: str | None = None) -> list[Hit]:
    """Ids and whole names first; then terms by their words, with some room kept for genes."""
    if not 0 < len(text) <= LONGEST:
        return []
    genes: dict[str, Hit] = {}
    found = [hit for held in annotation_sets(view) for hit in find_genes(held, text, limit)]
    for hit in sorted(found, key=lambda hit: hit.fit):
        genes.setdefault(hit.id, hit)
    terms = _terms(view, text, limit, ontology) if view.of_kind("ontology") else []
    named = sorted((h for h in (*genes.values(), *terms) if h.fit != PART), key=lambda h: h.fit)
    others = [gene for gene in genes.values() if gene.fit == PART]
    room = max(limit - len(named) - min(len(others), limit // 3), 0)
    return [*named, *[term for term in terms if term.fit == PART][:room], *others][:limit]


def _terms(view: View, text: str, limit: int, chosen: str | None) -> list[Hit]:
    if " " not in text and text in (ontology := view.ontology_with(text)):
        card = ontology.card(text)
        # A merged id stays as it was asked for, so that its page says what became of it.
        asked = (ontology.resolver.find(text) or [card.term])[0]
        note = f"Merged into {card.term}" * (asked != card.term)
        tag = "obsolete" if card.obsolete else card.aspect
        return [Hit("term", str(asked), card.label, tag, ID, note)]
    hits: dict[str, Hit] = {}
    for name in dict.fromkeys([chosen or None, None]):
        for term, label, aspect, matched, obsolete in view.search(text, limit, name):
            is_whole = folded(matched) == folded(text) and not obsolete
            fit = PART if not is_whole else NAME if matched == label else OTHER_NAME
            note = "" if matched == label else f"Synonym: {matched}"
            hits.setdefault(
                term, Hit("term", term, label, "obsolete" if obsolete else aspect, fit, note)
            )
    return list(hits.values())
