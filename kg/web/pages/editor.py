"""The query editor. Its queries run in the workers, like any client's."""

import json
import re
import time
from contextlib import suppress
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from kg.errors import InputError, QuerySyntaxError
from kg.formats.identifiers import Prefixes
from kg.formats.triples import parse_literal
from kg.store.sparql.query_files import query_library, query_text
from kg.store.sparql.text import inputs
from kg.web.endpoint.relay import Relay
from kg.web.pages.site import Form, Site, read_form

ROWS_SHOWN = 500
DOWNLOADS = ("tsv", "csv", "xlsx", "json", "ttl")
FIRST_QUERY = "most_children"


def routes(site: Site) -> list[Route]:
    async def run(request: Request) -> Response:
        return await _run(site, request, await read_form(request))

    return [site.page("/query", query_editor), Route("/query/run", run, methods=["POST"])]


def query_editor(site: Site, request: Request) -> Response:
    given = request.query_params
    example = given.get("example", "" if "query" in given else FIRST_QUERY)
    text = query_text(example) if example else given.get("query", "")
    return site.render(
        request,
        "query.html",
        text=text,
        example=example,
        examples=query_library(),
        values={name: given.get(f"set.{name}", "") for name in _inputs(text)},
        datasets=list(site.graph.view().datasets),
        dataset=given.get("graph", ""),
    )


def _inputs(text: str) -> list[str]:
    """The `$` variables, and those that the heading names as inputs."""
    heading = next((line for line in text.splitlines() if line.startswith("# Inputs:")), "")
    names = re.findall(r"[?$](\w+)", heading)
    with suppress(QuerySyntaxError):
        names = [*inputs(text), *names]
    return list(dict.fromkeys(names))


async def _run(site: Site, request: Request, form: Form) -> Response:
    values = {name[4:]: value for name, value in form.items() if name.startswith("set.")}
    job: dict[str, Any] = {"dataset": form.get("graph", ""), "values": values}
    text = form.get("query", "").encode()
    if kind := form.get("download"):
        if kind not in DOWNLOADS:
            raise InputError(f"Download one of {', '.join(DOWNLOADS)}.")
        return Relay(site.pool, job | {"do": "download", "kind": kind}, text)
    start, pieces = time.perf_counter(), []
    async with site.pool.run(job | {"do": "preview", "limit": ROWS_SHOWN + 1}, text) as answer:
        while not answer.finished:
            pieces.append(await answer.read())
    seconds = time.perf_counter() - start
    return await run_in_threadpool(
        _results, site, request, b"".join(pieces), seconds, job["dataset"]
    )


def _results(site: Site, request: Request, answer: bytes, seconds: float, graph: str) -> Response:
    shown = json.loads(answer)
    if "error" in shown:
        place = {"x-line": str(shown["line"]), "x-column": str(shown["column"])}
        return PlainTextResponse(shown["error"], 400, place)
    rows = shown["rows"]
    view = site.graph.view()
    return site.render(
        request,
        "results.html",
        variables=shown["variables"],
        dataset=view.datasets.get(graph),
        notes=shown["notes"],
        rows=[[_cell(view.prefixes, term) for term in row] for row in rows[:ROWS_SHOWN]],
        more=len(rows) > ROWS_SHOWN,
        seconds=seconds,
        downloads=[kind for kind in DOWNLOADS if shown["is_graph"] or kind != "ttl"],
    )


def _cell(prefixes: Prefixes, term: str) -> tuple[str, str, str]:
    """Whether it is text or a node, what to show, and its language or its IRI."""
    if term.startswith('"'):
        value, _, language = parse_literal(term)
        return "text", value, language and f"@{language}"
    return ("node", prefixes.contract(term), term) if term.startswith("<") else ("text", term, "")
