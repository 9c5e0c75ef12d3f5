"""The enrichment of a pasted list or a dropped table, with its figure and its downloads."""

import threading
from functools import partial
from typing import TYPE_CHECKING, Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from kg.errors import InputError, KgError
from kg.formats.drafts import draft_folder
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.web.endpoint.relay import read_body
from kg.web.limits import MAX_TABLE, status_of
from kg.web.pages.annotated import annotated, annotation_sets
from kg.web.pages.messages import heard
from kg.web.pages.site import Form, Site, download, number, page_of, records
from kg.web.pages.uploads import Upload, Uploads

if TYPE_CHECKING:
    from kg.analysis.enrichment.api import Enrichment

SHOWN = 50
TABLES, FIGURES = ("tsv", "csv", "xlsx"), ("png", "svg", "pdf")
FIELDS = {
    "--background": "Background",
    "--ranked": "Test as",
    "--cutoff": "Adjusted p under",
    "--min-change": "Least log fold change",
    "--direction": "Direction",
    "--min-size": "Smallest term",
    "--max-size": "Largest term",
    "--aspect": "Aspect",
    "--sheet": "Sheet",
    "--skip-unknown": "Go on without unknown names",
    "--column gene": "Gene column",
    "--column padj": "Adjusted p column",
    "--column p": "P column",
    "--column change": "Fold change column",
    "--column score": "Score column",
    "--column list": "Cluster column",
}
_NUMBERS = {"cutoff": float, "min_change": float, "alpha": float, "min_size": int, "max_size": int}
_ROLES = ("gene", "padj", "p", "change", "score", "list")
# Matplotlib's settings are global.
_drawing = threading.Lock()


def routes(site: Site) -> list[Route]:
    uploads = Uploads()

    async def upload(request: Request) -> Response:
        name, data = request.query_params.get("name", ""), await read_body(request, MAX_TABLE)
        return PlainTextResponse(await run_in_threadpool(uploads.add, name, data))

    def enrichment(site: Site, request: Request) -> Response:
        return _page(site, request, uploads)

    return [
        site.page("/enrichment", enrichment, FIELDS),
        Route("/enrichment/upload", upload, methods=["POST"]),
    ]


def _page(site: Site, request: Request, uploads: Uploads) -> Response:
    given, sent = request.query_params, dict[str, Upload]()
    sources = [held.dataset.name for held in annotation_sets(site.graph.view())]
    shown = partial(
        site.render,
        request,
        "enrichment.html",
        sources=sources,
        sent=sent,
        fields=FIELDS,
        most=MAX_TABLE,
    )
    if not given.get("genes"):
        return shown()
    try:
        for name in ("genes", "background"):
            if given.get(name):
                sent[name] = uploads[given[name]]
        result = _result(site, given, sent)
    except KgError as error:
        if "download" in given or "image" in given:
            raise
        response = shown(problem=str(error), is_working=status_of(error) == 202)
        response.status_code = status_of(error)
        return response
    kinds = ["dots", "graph", *["running-sum"] * bool(result.rankings)]
    kind = given["figure"] if given.get("figure") in kinds else "dots"
    if "image" in given:
        return Response(_drawn(result, kind, "png"), media_type="image/png")
    if (format := given.get("download")) in FIGURES:
        drawn = _drawn(result, kind, format)
        return download(f"enrichment-{kind}.{format}", lambda file: file.write_bytes(drawn))
    if format in TABLES:
        return download(f"enrichment.{format}", partial(write_table, result.table))
    page = page_of((rows := Rows.of(result.table)).values, number(request, "start"), SHOWN)
    return shown(
        result=result,
        page=page._replace(items=records(rows, page.items)),
        kinds=kinds,
        kind=kind,
        tables=TABLES,
        figures=FIGURES,
    )


def _drawn(result: "Enrichment", kind: str, format: str) -> bytes:
    from kg.learning.plots import figure_bytes

    with _drawing:
        return figure_bytes(result.figure(kind), format)


def _options(given: Form) -> dict[str, Any]:
    options: dict[str, Any] = {
        "ranked": {"ranking": True, "list": False}.get(given.get("test", "")),
        "direction": given.get("direction") or None,
        "sheet": given.get("sheet") or None,
        "skip_unknown": bool(given.get("skip_unknown")),
        "fold": not given.get("unfolded"),
        "columns": {
            role: given[f"{role}_column"] for role in _ROLES if given.get(f"{role}_column")
        },
    }
    for name, kind in _NUMBERS.items():
        if text := given.get(name):
            try:
                options[name] = kind(text)
            except ValueError:
                wanted = "a whole number" if kind is int else "a number"
                raise InputError(f"{text[:40]} is not {wanted}.") from None
    return options


def _result(site: Site, given: Form, sent: dict[str, Upload]) -> "Enrichment":
    from kg.analysis.enrichment.api import run_enrichment
    from kg.analysis.enrichment.options import Options

    view, options = site.graph.view(), _options(given)
    held = annotation_sets(view, given.get("annotations")) or [view.annotations()]
    source = annotated(view, held[0], given.get("ontology"))
    heard().extend(source.matrix.outdated)
    selection: dict[str, Any] = {name: given.get(name) or None for name in ("aspect", "evidence")}
    selection |= {"annotations": held[0].dataset.name, "ontology": source.ontology.dataset.name}

    def build() -> "Enrichment":
        with draft_folder() as folder:
            files = {name: upload.written(folder / name) for name, upload in sent.items()}

            def without_folders(message: str) -> str:
                for file in files.values():
                    message = message.replace(f"{file.parent}/", "")
                return message

            background = files.get("background", "all" if given.get("against") else None)
            try:
                chosen = Options(background=background, **options)
                result = run_enrichment(site.graph, files["genes"], chosen, **selection)
            except KgError as error:
                raise InputError(without_folders(str(error))) from error
        heard()[:] = map(without_folders, heard())
        choices = {subject: without_folders(text) for subject, text in result.choices.items()}
        result.table.attrs["choices"] = choices
        return result

    inputs = [given.get(name, "") for name in ("genes", "background", "against")]
    tables = [table.key for table in view.of_kind("gene_ids")]
    key = repr(("enrichment", source.matrix.key, tables, inputs, options, selection))
    return site.background.result(key, build, "Testing the terms.")
