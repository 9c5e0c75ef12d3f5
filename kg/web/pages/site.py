"""What all pages share: the graph, the templates, and the way from a function to a route."""

import asyncio
import json
import re
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlencode

import jinja2
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from kg.errors import InputError
from kg.formats.drafts import draft_folder
from kg.formats.tables.rows import Rows
from kg.graph.dataset import Dataset
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.progress import counted
from kg.web.access import Access
from kg.web.endpoint.pool import Pool
from kg.web.endpoint.relay import read_body
from kg.web.limits import MAX_QUERY
from kg.web.names import Names
from kg.web.pages.background import Background
from kg.web.pages.links import Links
from kg.web.pages.messages import as_text, heard, hearing, worded

Form = Mapping[str, str]

CURATOR_COOKIE = "ontoloom-curator"
YEAR = 365 * 24 * 3600
# The datasets that a reader chose stay chosen on the pages that read them.
_CARRIED = ("ontology", "annotations")
_CARRYING = ("term", "gene", "similar", "predicted", "explained", "search", "suggest", "enrichment")


class Page(NamedTuple):
    """A stretch of a long list."""

    items: Sequence[Any]
    start: int
    size: int
    total: int


def number(request: Request, name: str) -> int:
    given = request.query_params.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 10 else 0


def page_of(items: Sequence[Any], start: int, size: int) -> Page:
    start = min(start, max(len(items) - 1, 0)) // size * size
    return Page(items[start : start + size], start, size, len(items))


def curator(request: Request) -> str:
    """Who signs this browser's decisions. Undo goes by the name, so each starts with its own."""
    name = unquote(request.cookies.get(CURATOR_COOKIE, ""))
    name = " ".join("".join(filter(str.isprintable, name)).split())[:60]
    return name or request.scope.setdefault("guest", f"guest-{secrets.token_hex(2)}")


def download(name: str, write: Callable[[Path], object]) -> Response:
    """The file that `write` makes, under a name that is safe in a header."""
    name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
    with draft_folder() as folder:
        write(file := folder / name)
        headers = {"content-disposition": f'attachment; filename="{name}"'}
        return Response(file.read_bytes(), headers=headers, media_type="application/octet-stream")


def records(rows: Rows, values: Iterable[Sequence[Any]] | None = None) -> list[dict[str, Any]]:
    """The rows, or some of them, with their cells by name."""
    return [
        dict(zip(rows.columns, row, strict=True)) for row in (rows if values is None else values)
    ]


def url(request: Request, /, *parts: str, **parameters: Any) -> str:
    path = "/".join(quote(part, safe=":") for part in parts)
    if parts and parts[0] in _CARRYING:
        parameters = {name: request.query_params.get(name) for name in _CARRIED} | parameters
    given = urlencode({k: v for k, v in parameters.items() if v}, doseq=True, safe=":")
    return f"{request.scope.get('root_path', '')}/{path}" + (f"?{given}" if given else "")


def _here(request: Request, /, **changes: Any) -> str:
    """This page's address with some parameters changed, or dropped if they are empty."""
    given = dict(request.query_params) | changes | {"token": ""}
    return "?" + urlencode({name: value for name, value in given.items() if value}, safe=":")


def fields_of(request: Request) -> Mapping[str, str]:
    """What the page calls the options that its job's messages name."""
    return request.scope.get("fields", {})


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("kg.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"thousands": "{:,}".format, "counted": counted}
    return templates


@dataclass
class Site:
    graph: KnowledgeGraph
    access: Access
    pool: Pool
    background: Background = field(default_factory=Background)
    templates: jinja2.Environment = field(default_factory=_templates)
    _acting: asyncio.Lock = field(default_factory=asyncio.Lock)
    # The warnings of each curator's last write, until their next page shows them.
    _unread: dict[str, list[str]] = field(default_factory=dict)

    def html(self, request: Request, template: str, /, **values: Any) -> str:
        shared = {"request": request, "writable": self.access.allows_writes}
        shared |= {"url": partial(url, request), "here": partial(_here, request)}
        shared |= {"curator": partial(curator, request)}
        shared |= {"worded": partial(worded, fields=fields_of(request))}
        shared |= {"links": cache(partial(self._links, request, values.get("dataset")))}
        shared |= {"warnings": partial(self._warnings, request)}
        return self.templates.get_template(template).render(shared | values)

    def _links(self, request: Request, shown: object) -> Links:
        """A result's names lead to the datasets that it was made from."""
        preferred = [request.query_params.get(name, "") for name in _CARRIED]
        about = shown.name if isinstance(shown, Dataset) else ""
        if isinstance(shown, Dataset):
            preferred += [shown.name, *(used.name for used in shown.inputs)]
        return Links(Names(self.graph.view(), preferred), partial(url, request), about)

    def _warnings(self, request: Request) -> list[str]:
        signed = CURATOR_COOKIE in request.cookies
        unread = self._unread.pop(curator(request), []) if signed else []
        return list(dict.fromkeys([*unread, *heard()]))

    def render(self, request: Request, template: str, /, **values: Any) -> Response:
        response = HTMLResponse(self.html(request, template, **values))
        if guest := request.scope.get("guest"):
            response.set_cookie(CURATOR_COOKIE, guest, max_age=YEAR)
        return response

    def page(
        self, path: str, show: Callable[["Site", Request], Response], fields: Form | None = None
    ) -> Route:
        """`fields` has the page's name for each option, as in `{"--depth": "Depth"}`."""

        def endpoint(request: Request) -> Response:
            request.scope["fields"] = fields or {}
            with hearing():
                return show(self, request)

        return Route(path, endpoint, name=show.__name__)

    def action(
        self,
        path: str,
        act: Callable[["Site", Request, Form], dict[str, Any]],
        fields: Form | None = None,
    ) -> Route:
        """A write. It takes a form as JSON, and answers with a `message`, the page's new
        `parameters` and whether it `failed`; or with a `dialog` or a `location`."""

        async def endpoint(request: Request) -> Response:
            request.scope["fields"] = fields or {}
            self.access.require_token(request)
            form = await read_form(request)
            # One at a time, so that what an action has checked still holds when it writes.
            async with self._acting:
                with hearing() as warnings:
                    outcome = await run_in_threadpool(act, self, request, form)
            if warnings and CURATOR_COOKIE in request.cookies:
                self._unread[curator(request)] = warnings
            if outcome.get("failed") and "message" in outcome:
                outcome["message"] = as_text(outcome["message"], fields)
            return JSONResponse(outcome, 409 if outcome.keys() & {"dialog", "failed"} else 200)

        return Route(path, endpoint, methods=["POST"])


async def read_form(request: Request) -> Form:
    try:
        form = json.loads(await read_body(request, MAX_QUERY))
        # Also refuses half of a surrogate pair, which no store can hold.
        "".join([*form, *form.values()]).encode()
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError("Send the form as a JSON object of texts.") from error
    return form
