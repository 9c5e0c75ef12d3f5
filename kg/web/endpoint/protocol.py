"""The SPARQL 1.1 Protocol at /sparql, and the Graph Store Protocol at /store."""

import re
import uuid
from collections import defaultdict
from urllib.parse import parse_qsl, quote

import pyoxigraph as ox
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.updates.graph_edits import DEFAULT
from kg.graph.updates.updating import RDFLIB_DEFAULT
from kg.web.access import Access
from kg.web.endpoint.description import describe_service
from kg.web.endpoint.negotiation import choose, media_type
from kg.web.endpoint.pool import Pool
from kg.web.endpoint.relay import Relay, read_body
from kg.web.limits import MAX_QUERY, MEGABYTE, Limits, RefusalError

Parameters = dict[str, list[str]]

_FORM = "application/x-www-form-urlencoded"
_DIRECT = {"application/sparql-query": "query", "application/sparql-update": "update"}
_OTHER_CHARSET = re.compile(r'charset\s*=\s*+"?+(?!utf-?8)', re.IGNORECASE)
_FORMAT_PARAMETERS = ("format", "output", "results")


class Protocol:
    def __init__(self, graph: KnowledgeGraph, pool: Pool, access: Access, limits: Limits) -> None:
        self._graph, self._pool, self._access, self._limits = graph, pool, access, limits

    @property
    def routes(self) -> list[Route]:
        return [
            Route("/sparql", self.sparql, methods=["GET", "POST"]),
            Route("/sparql/", self.sparql, methods=["GET", "POST"]),
            Route("/store", self.store, methods=["GET", "PUT", "POST", "DELETE"]),
            Route("/store/{name:path}", self.store, methods=["GET", "PUT", "POST", "DELETE"]),
        ]

    async def sparql(self, request: Request) -> Response:
        given = _parameters(request.scope["query_string"])
        if request.method == "POST":
            for name, values in (await self._posted(request)).items():
                given[name] += values
        elif given["update"]:
            raise RefusalError(405, "Send an update by POST.", allow="POST")
        elif not given["query"]:
            return await self._description(request, given)
        if len(given["query"]) + len(given["update"]) != 1:
            raise RefusalError(400, "Send exactly one query=TEXT or one update=TEXT.")
        if given["update"]:
            self._access.require_token(request)
            using, named = _graphs(given, "using-graph-uri", "using-named-graph-uri")
            job = {"do": "update", "base": _base(request), "using": using, "using_named": named}
            return Relay(self._pool, job, given["update"][0].encode(), writes=True)
        if len(text := given["query"][0].encode()) > MAX_QUERY * MEGABYTE:
            raise RefusalError(413, f"The query is larger than {MAX_QUERY} MB.")
        graphs = _graphs(given, "default-graph-uri", "named-graph-uri")
        job = {"do": "query", "base": _base(request), **_preferences(request, given)}
        return Relay(self._pool, job | {"graphs": graphs if any(graphs) else None}, text)

    async def _posted(self, request: Request) -> Parameters:
        content_type = request.headers.get("content-type", "")
        if (type := media_type(content_type)) not in (_FORM, *_DIRECT):
            raise RefusalError(415, f"Send a Content-Type of {', '.join((_FORM, *_DIRECT))}.")
        if _OTHER_CHARSET.search(content_type):
            raise RefusalError(415, "SPARQL is sent as UTF-8.")
        if _DIRECT.get(type) == "update":
            self._access.require_token(request)
        if _DIRECT.get(type) != "query" and self._access.has_token(request):
            body = await read_body(request, self._limits.max_upload, "--max-upload")
        else:  # Percent-encoding makes up to three bytes of one.
            body = await read_body(request, MAX_QUERY * (3 if type == _FORM else 1))
        return _parameters(body) if type == _FORM else {_DIRECT[type]: [_decoded(body)]}

    async def _description(self, request: Request, given: Parameters) -> Response:
        preferences = _preferences(request, given)
        if request.headers.get("sec-fetch-dest") == "document" and not preferences["formats"]:
            return RedirectResponse(request.url_for("query_editor"), 303)
        offer, content_type = choose(True, preferences["accept"], tuple(preferences["formats"]))
        view = await run_in_threadpool(self._graph.view)
        document = describe_service(view, _base(request), offer.format, self._access.allows_writes)
        return Response(document, headers={"content-type": content_type})

    async def store(self, request: Request) -> Response:
        given, method = _parameters(request.scope["query_string"]), request.method
        names = [*given["graph"], *[DEFAULT[1:-1]] * len(given["default"])]
        names += [_base(request)] if request.path_params.get("name") else []
        headers: dict[str, str] = {}
        if not names and method == "POST":
            names = [headers.setdefault("location", f"{_base(request).rstrip('/')}/{uuid.uuid4()}")]
        if len(names) != 1:
            raise RefusalError(400, "Name one graph, with ?graph=IRI or ?default.")
        name = DEFAULT if (name := _iri(names[0])) == RDFLIB_DEFAULT else name
        if method in ("GET", "HEAD"):
            job = {"do": "get_graph", "name": name, "head": method == "HEAD"}
            return Relay(self._pool, job | _preferences(request, given), long=True)
        self._access.require_token(request)
        body = await read_body(request, self._limits.max_upload, "--max-upload")
        content_type = request.headers.get("content-type", "")
        job = {"do": "write_graph", "name": name, "method": method, "content_type": content_type}
        return Relay(self._pool, job, body, writes=True, headers=headers)


def _decoded(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RefusalError(400, "The request is not UTF-8.") from error


def _parameters(encoded: bytes) -> Parameters:
    given = defaultdict(list)
    try:
        pairs = parse_qsl(_decoded(encoded), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError as error:
        raise RefusalError(400, "The request is not UTF-8.") from error
    for name, value in pairs:
        given[name].append(value)
    return given


def _base(request: Request) -> str:
    """The address that was asked for, without its parameters."""
    path = quote(request.scope["path"], safe="/:@!$&'()*+,;=")
    return f"{request.scope['scheme']}://{request.headers.get('host', 'localhost')}{path}"


def _iri(address: str) -> str:
    try:
        return str(ox.NamedNode(address))
    except ValueError as error:
        raise RefusalError(400, f"A graph is named by an absolute IRI, not {address!r}.") from error


def _graphs(given: Parameters, *names: str) -> list[list[str]]:
    sides = ([_iri(address) for address in given[name] if address] for name in names)
    return [[graph for graph in side if graph != RDFLIB_DEFAULT] for side in sides]


def _preferences(request: Request, given: Parameters) -> dict:
    formats = [value for name in _FORMAT_PARAMETERS for value in given[name] if value]
    return {"accept": ",".join(request.headers.getlist("accept")), "formats": formats}
