"""The validation report of a dataset."""

from collections import Counter

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kg.errors import InputError
from kg.graph.shacl.validation import ValidationReport, validate
from kg.web.pages.annotated import annotated
from kg.web.pages.site import Site, download, number, page_of, records

SHOWN = 100
EXPORTS = ("tsv", "xlsx", "ttl")


def routes(site: Site) -> list[Route]:
    return [site.page("/validation/{name}", validation)]


def _report(site: Site, name: str) -> ValidationReport:
    view = site.graph.view()
    dataset, ontologies = view.dataset(name), view.of_kind("ontology")

    def build() -> ValidationReport:
        beside = None
        if dataset.kind == "annotations" and ontologies:
            beside = annotated(view, view.annotations(name)).ontology.dataset.name
        report = validate(view, name, ontology=beside)
        report.rows  # noqa: B018 (made here, not while a page waits)
        return report

    key = "validation", dataset.key, *(ontology.key for ontology in ontologies)
    return site.background.result(key, build, f"Checking {name} against its shapes.")


def validation(site: Site, request: Request) -> Response:
    report, given = _report(site, request.path_params["name"]), request.query_params
    if kind := given.get("download"):
        if kind not in EXPORTS:
            raise InputError(f"Download one of {', '.join(EXPORTS)}.")
        return download(f"{report.dataset.name}-validation.{kind}", report.write)
    rows, rule = report.rows, given.get("rule", "")
    page = page_of([row for row in rows if rule in ("", row[1])], number(request, "start"), SHOWN)
    examples = {row[:2]: row[-2:] for row in reversed(rows.values)}
    return site.render(
        request,
        "validation.html",
        report=report,
        dataset=report.dataset,
        rules=[
            (*key, count, *examples[key]) for key, count in Counter(r[:2] for r in rows).items()
        ],
        rule=rule,
        page=page._replace(items=records(rows, page.items)),
        exports=EXPORTS,
    )
