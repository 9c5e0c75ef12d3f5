"""The endpoint and the pages as one ASGI application."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from kg.errors import InputError, KgError
from kg.formats.annotations.evidence import Choice, choices
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.store.opening import is_url
from kg.web.access import Access, Guard, is_protocol
from kg.web.endpoint.pool import Pool
from kg.web.endpoint.protocol import Protocol
from kg.web.limits import Limits, RefusalError, status_of
from kg.web.pages import editor, enriching, validating
from kg.web.pages.browsing import genes, lookup, terms
from kg.web.pages.messages import as_text
from kg.web.pages.review import augmenting, curating
from kg.web.pages.review import mappings as mapping_review
from kg.web.pages.review import predictions as prediction_review
from kg.web.pages.site import Site, fields_of

_PAGES = (
    augmenting,
    lookup,
    terms,
    genes,
    editor,
    enriching,
    curating,
    mapping_review,
    prediction_review,
    validating,
)


def create_app(
    graph: KnowledgeGraph,
    *,
    token: str | None = None,
    allow_origins: Choice = None,
    allow_hosts: Choice = None,
    timeout: float = Limits.timeout,
    write_timeout: float = Limits.write_timeout,
    max_result: float = Limits.max_result,
    max_upload: float = Limits.max_upload,
    memory: float = Limits.memory,
    workers: int = Limits.workers,
) -> Starlette:
    """The application that `kg.serve` runs, for an ASGI server of your own.

    Args:
        graph: A graph in a folder or on a server.
        token: The secret that writes need, of at least 16 characters. Without it, nobody can write.
        allow_origins: The sites whose pages may query, as `https://example.org`, or `*`.
        allow_hosts: The names by which the server is reached, other than localhost and addresses.
        timeout: Seconds for a query, or for the WHERE of an update.
        write_timeout: Seconds for a write, or for the download of a graph.
        max_result: Megabytes that the result of a query may have.
        max_upload: Megabytes that an update or an uploaded graph may have.
        memory: Megabytes that each worker may use.
        workers: How many queries run at once.

    Returns:
        A Starlette application, with the pages at /, SPARQL at /sparql and graphs at /store.

    Raises:
        InputError: The graph is in memory, or a token, an origin or a limit is not valid.

    Examples:
        >>> from starlette.testclient import TestClient
        >>> with TestClient(kg.create_app(graph, workers=1), "http://localhost") as client:
        ...     answer = client.get("/sparql", params={"query": "ASK { GO:0006915 a ol:Term }"})
        >>> answer.json()["boolean"]
        True
    """
    if graph.location is None:
        raise InputError(
            "A graph in memory cannot be served, because queries run in other processes. "
            "Give KnowledgeGraph a folder."
        )
    graph.view()  # A store that cannot be read is refused now.
    access = Access(token, choices(allow_hosts), choices(allow_origins))
    limits = Limits(timeout, write_timeout, max_result, max_upload, memory, workers)
    site = Site(graph, access, pool := Pool(_store_of(graph), limits))

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        await pool.warm()
        threading.Thread(target=_prepare, args=[site], daemon=True).start()
        try:
            yield
        finally:
            await pool.close()

    routes = [
        *Protocol(graph, pool, access, limits).routes,
        Mount("/static", StaticFiles(packages=[("kg.web", "static")])),
        *(route for page in _PAGES for route in page.routes(site)),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, access=access)],
        exception_handlers=dict.fromkeys([KgError, HTTPException], partial(_refusal, site)),
        lifespan=lifespan,
    )


def _store_of(graph: KnowledgeGraph) -> dict[str, Any]:
    if is_url(graph.location):
        return {"location": graph.location, **graph.write_urls}
    return {"location": str(Path(str(graph.location)).expanduser().absolute())}


def _prepare(site: Site) -> None:
    """Build what the first search and the first term page would wait for."""
    with suppress(KgError):
        lookup.prepare(site.graph.view())


def _refusal(site: Site, request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, headers = error.status_code, dict(error.headers or {})
        message = "There is no such page." if status == 404 else f"{error.detail}."
    else:
        status, message = status_of(error), str(error)
        headers = error.headers if isinstance(error, RefusalError) else {}
    if is_protocol(request.scope):
        return PlainTextResponse(f"{message}\n", status, headers)
    if "text/html" not in request.headers.get("accept", ""):
        return PlainTextResponse(f"{as_text(message, fields_of(request))}\n", status, headers)
    page = site.html(request, "notice.html", status=status, message=message)
    return HTMLResponse(page, status, headers)
