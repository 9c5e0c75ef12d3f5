"""The preview of an augmentation, and applying what was previewed."""

from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from kg.errors import ConflictError, InputError, NotFoundError
from kg.formats.tables.writer import write_table
from kg.graph.cache import fingerprint
from kg.graph.view import View
from kg.web.limits import status_of
from kg.web.pages.site import Form, Site, download, number, page_of, url

if TYPE_CHECKING:
    from kg.backbone.result import Augmentation

FIELDS = ("backbone", "source", "mappings", "above", "depth", "branches", "exclude", "relations")
SHOWN = 100


def routes(site: Site) -> list[Route]:
    return [site.page("/augment", preview), site.action("/augment", apply)]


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
        above=above,
        depth=depth,
        branches=given["branches"] or None,
        exclude=given["exclude"] or None,
        relations=given["relations"] or None,
    )


def preview(site: Site, request: Request) -> Response:
    view, given = site.graph.view(), request.query_params
    shown: dict[str, Any] = {
        "form": {name: given.get(name, "") for name in FIELDS},
        "ontologies": [dataset.name for dataset in view.of_kind("ontology")],
        "sets": [dataset.name for dataset in view.of_kind("mappings") if not dataset.reviewed],
        "key": _key(view, given),
        "problem": "",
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
        page=page_of(result.rows.values, number(request, "start"), SHOWN),
        label_of=lambda term: labels.get(term) or backbone.summary(term)[0] or term,
        **shown,
    )


def apply(site: Site, request: Request, form: Form) -> dict[str, Any]:
    if form.get("key") != _key(site.graph.view(), form):
        raise ConflictError("An ontology or a mapping has changed since the preview. Reload it.")
    dataset = _augment(site, form).apply(site.graph)
    return {"location": url(request, "ontology", dataset.name)}
