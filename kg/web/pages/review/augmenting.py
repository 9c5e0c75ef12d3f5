"""The preview of an augmentation, and applying what was previewed."""

from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from kg.errors import ConflictError, InputError, NotFoundError
from kg.formats.tables.writer import write_table
from kg.graph.cache import fingerprint
from kg.graph.view import View
from kg.progress import counted
from kg.web.limits import status_of
from kg.web.pages.site import Form, Site, download, number, page_of

if TYPE_CHECKING:
    from kg.backbone.result import Augmentation

FIELDS = (
    "backbone", "source", "mappings", "above", "depth", "branches", "exclude", "relations", "keep",
)  # fmt: skip
SHOWN = 100
LABELS = {"--mappings": "Also proposed mappings of", "--above": "with a confidence from"}


def routes(site: Site) -> list[Route]:
    return [site.page("/augment", preview, LABELS), site.action("/augment", apply, LABELS)]


def _key(view: View, form: Form) -> str:
    """Changes with the form, and with anything that the augmentation reads."""
    read = [d.key for d in view.datasets.values() if d.kind in ("ontology", "mappings")]
    return fingerprint(read, [form.get(name, "") for name in FIELDS])


def _augment(site: Site, form: Form) -> "Augmentation":
    from kg.backbone.augment import augment

    # A name must be a dataset's here; `augment` would also take it for a file.
    view, given = site.graph.view(), {name: form.get(name, "").strip() for name in FIELDS}
    backbone, source = (view.pick("ontology", given[side]).name for side in FIELDS[:2])
    try:
        above = float(given["above"]) if given["above"] else None
        depth = int(given["depth"]) if given["depth"] else None
    except ValueError as error:
        raise InputError("The confidence and the depth are numbers.") from error
    return augment(
        site.graph,
        backbone,
        source,
        mappings=view.pick("mappings", given["mappings"]).name if given["mappings"] else None,
        # Without a set, `augment` would take the proposals of every set.
        above=above if given["mappings"] else None,
        depth=depth,
        branches=given["branches"] or None,
        exclude=given["exclude"] or None,
        relations=given["relations"] or None,
        reset=not given["keep"],
    )


def _in_words(limits: dict[str, Any]) -> str:
    branches = [
        term if depth is None else f"{term} ({counted(depth, 'level')})"
        for term, depth in (limits.get("branches") or {}).items()
    ]
    lists = {
        "only": branches,
        "without": limits.get("exclude"),
        "also along": limits.get("relations"),
    }
    told = [] if limits.get("depth") is None else [f"{counted(limits['depth'], 'level')} down"]
    told += [f"{words} {', '.join(terms)}" for words, terms in lists.items() if terms]
    told += ["no related terms"] * (limits.get("related") is False)
    return "; ".join(told) or "no limits"


def preview(site: Site, request: Request) -> Response:
    view, given = site.graph.view(), request.query_params
    shown: dict[str, Any] = {
        "form": {name: given.get(name, "") for name in FIELDS},
        "ontologies": [dataset.name for dataset in view.of_kind("ontology")],
        "sets": [dataset.name for dataset in view.of_kind("mappings") if not dataset.reviewed],
        "key": _key(view, given),
        "problem": "",
        "applied": view.datasets.get(given.get("applied", "")),
    }
    if not given.get("backbone"):
        return site.render(request, "augment.html", result=None, **shown)
    try:
        notice = "Working out what would change."
        result = site.background.result(shown["key"], lambda: _augment(site, given), notice)
    except (InputError, NotFoundError) as error:
        page = site.html(request, "augment.html", result=None, **shown | {"problem": str(error)})
        return HTMLResponse(page, status_of(error))
    if given.get("download"):
        return download("augmentation.tsv", lambda file: write_table(result.rows, file))
    labels = {term: label for _, _, term, label, _, _ in result.rows}
    backbone = view.ontology(given["backbone"].strip())
    return site.render(
        request,
        "augment.html",
        result=result,
        last=_in_words(result.earlier) if result.earlier else "",
        page=page_of(result.rows.values, number(request, "start"), SHOWN),
        label_of=lambda term: labels.get(term) or backbone.summary(term)[0] or term,
        **shown,
    )


def apply(site: Site, request: Request, form: Form) -> dict[str, Any]:
    if form.get("key") != _key(site.graph.view(), form):
        raise ConflictError("An ontology or a mapping has changed since the preview. Reload it.")
    result = _augment(site, form)
    dataset = result.apply(site.graph)
    message = f"Imported from {form['source']} into {dataset.name}. {result.summary}"
    return {"message": message, "parameters": {"backbone": "", "applied": dataset.name}}
