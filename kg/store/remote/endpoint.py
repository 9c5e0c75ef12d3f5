"""HTTP to one SPARQL server: queries through SPARQLWrapper, updates and uploads through httpx."""

import os
import time
from base64 import b64encode
from collections.abc import Callable, Sequence
from email.message import Message
from functools import cached_property
from http.client import HTTPException
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlsplit, urlunsplit

from SPARQLWrapper import DIGEST, JSON, POST, TURTLE, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import QueryBadFormed, SPARQLWrapperException

from kg.errors import InputError, StoreError

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

TIMEOUT = 600
PAUSES = (0.2, 1.0, 3.0)
_BUSY = (429, 502, 503, 504)


class _TransientError(StoreError):
    """A fault that may be gone at the next try."""


class _Wrapper(SPARQLWrapper):
    def _createRequest(self) -> Any:
        request = super()._createRequest()
        # urllib would carry the credentials along a redirect, to any host.
        if secret := request.headers.pop("Authorization", None):
            request.add_unredirected_header("Authorization", secret)
        return request


class Endpoint:
    """`own` says that this is the user's store, which alone gets the credentials."""

    def __init__(
        self,
        url: str,
        *,
        own: bool = True,
        update_url: str | None = None,
        graph_store_url: str | None = None,
    ) -> None:
        try:
            self._parts = urlsplit(url)
            self.timeout = int(os.environ.get("KG_TIMEOUT") or TIMEOUT)
            if self._parts.port == 0 or not self._parts.hostname:
                raise ValueError("it names no host")
        except ValueError as error:
            raise InputError(f"Cannot use the server's address or KG_TIMEOUT: {error}.") from None
        if "@" in self._parts.netloc:
            raise InputError("Keep the password out of the address: set KG_USER and KG_PASSWORD.")
        self.url = url
        self._given = update_url, graph_store_url
        self._user, self._password, self._token = (
            os.environ.get(name, "").strip("\r\n") if own else ""
            for name in ("KG_USER", "KG_PASSWORD", "KG_TOKEN")
        )
        self._software: str | None = None

    @property
    def is_virtuoso(self) -> bool:
        return self._runs("virtuoso")

    @property
    def is_oxigraph(self) -> bool:
        return self._runs("oxigraph")

    def _runs(self, software: str) -> bool:
        if self._software is None:
            self.query("ASK {}")
        return software in (self._software or "").lower()

    @cached_property
    def _write_urls(self) -> list[str]:
        folder, _, last = self._parts.path.rstrip("/").rpartition("/")
        if self.is_virtuoso:
            login = "-auth" if self._user else ""
            paths = f"{folder}/sparql{login}", f"{folder}/sparql-graph-crud{login}"
        elif self.is_oxigraph or (not folder and last == "query"):
            paths = f"{folder}/update", f"{folder}/store"
        else:  # Fuseki: /dataset, /dataset/query or /dataset/sparql.
            dataset = folder if last in ("query", "sparql") else f"{folder}/{last}"
            paths = f"{dataset}/update", f"{dataset}/data"
        usual = (urlunsplit(self._parts._replace(path=path, query="")) for path in paths)
        return [given or url for given, url in zip(self._given, usual, strict=True)]

    def query(
        self,
        text: str,
        default: Sequence[str] = (),
        named: Sequence[str] = (),
        *,
        rdf: bool = False,
    ) -> tuple[bytes, Message]:
        """The body and headers of the answer: SPARQL JSON, or Turtle with `rdf`."""
        wrapper = _Wrapper(self.url, returnFormat=TURTLE if rdf else JSON, agent="Ontoloom")
        wrapper.setQuery(text)
        wrapper.setMethod(POST)
        wrapper.setTimeout(self.timeout)
        wrapper.setOnlyConneg(True)
        for parameter, graphs in (("default-graph-uri", default), ("named-graph-uri", named)):
            for graph in graphs:
                wrapper.addParameter(parameter, graph[1:-1])
        if self._user and self._parts.path.endswith("-auth"):
            wrapper.setHTTPAuth(DIGEST)
            wrapper.setCredentials(self._user, self._password)
        elif self._authorization:
            wrapper.addCustomHttpHeader("Authorization", self._authorization)
        return _with_retries(lambda: self._ask(wrapper))

    @property
    def _authorization(self) -> str:
        if self._token:
            return f"Bearer {self._token}"
        pair = b64encode(f"{self._user}:{self._password}".encode()).decode()
        return f"Basic {pair}" if self._user else ""

    def _ask(self, wrapper: SPARQLWrapper) -> tuple[bytes, Message]:
        try:
            with wrapper.query().response as response:
                body, headers = response.read(), response.headers
        except QueryBadFormed as error:
            raise InputError(f"{self.url} refused the query: {_excerpt(error)}") from None
        except SPARQLWrapperException as error:
            status = {"Unauthorized": 401, "EndPointNotFound": 404}.get(type(error).__name__, 500)
            raise self._refusal(self.url, status, _excerpt(error)) from None
        except HTTPError as error:
            raise self._refusal(self.url, error.code, error.reason) from None
        except (OSError, HTTPException) as error:
            raise self._unreachable(error, isinstance(error, TimeoutError)) from None
        self._software = headers.get("Server", "")
        if headers.get("X-SQL-State"):  # Virtuoso answers with what it has when time is up.
            raise StoreError(f"{self.url} gave only part of an answer: {headers['X-SQL-Message']}")
        return body, headers

    def update(self, text: str) -> None:
        """An update that does no harm when it runs twice."""
        _with_retries(lambda: self._post(self._write_urls[0], data={"update": text}))

    def upload(self, graph: str, chunk: bytes, *, repeatable: bool) -> None:
        """Add N-Triples to a graph. A second try would double its blank nodes."""

        def send() -> None:
            kind = "text/turtle" if self.is_virtuoso else "application/n-triples"
            place = {"graph": graph[1:-1]}
            self._post(
                self._write_urls[1], params=place, content=chunk, headers={"Content-Type": kind}
            )

        _with_retries(send) if repeatable else send()

    @cached_property
    def _client(self) -> "httpx.Client":
        import httpx

        client = httpx.Client(timeout=self.timeout, headers={"User-Agent": "Ontoloom"})
        if self._user and self.is_virtuoso:
            client.auth = httpx.DigestAuth(self._user, self._password)
        elif self._authorization:
            client.headers["Authorization"] = self._authorization
        return client

    def _post(self, url: str, **request: Any) -> None:
        import httpx

        try:
            response = self._client.post(url, **request)
        except httpx.HTTPError as error:
            raise self._unreachable(error, isinstance(error, httpx.ReadTimeout)) from None
        if not response.is_success:
            raise self._refusal(url, response.status_code, " ".join(response.text.split())[:300])

    def _unreachable(self, error: Exception, late: bool) -> StoreError:
        if late:
            return StoreError(f"{self.url} did not answer in {self.timeout} s. Raise KG_TIMEOUT.")
        return _TransientError(f"Cannot reach {self.url}: {getattr(error, 'reason', error)}.")

    def _refusal(self, url: str, status: int, reason: str) -> StoreError:
        if status in (401, 403) or "permission" in reason.lower():
            return StoreError(f"{url} refused access. Check KG_USER and KG_PASSWORD, or KG_TOKEN.")
        if status in (404, 405):
            return StoreError(
                f"{url} is not a SPARQL service (HTTP {status}). Give the query endpoint, and for "
                "an unusual layout --update-url and --graph-store-url."
            )
        is_transient = status in _BUSY or "deadlock" in reason.lower()
        return (_TransientError if is_transient else StoreError)(
            f"{url} answered HTTP {status}: {reason}"
        )


def _excerpt(error: Exception) -> str:
    """The server's words, which SPARQLWrapper gives as the repr of bytes after its own."""
    words = str(error).rpartition("Response:\n")[2].removeprefix("b")[1:-1]
    return " ".join(words.partition("SPARQL query:")[0].replace("\\n", " ").split())[:300]


def _with_retries(attempt: Callable[[], T]) -> T:
    for pause in PAUSES:
        try:
            return attempt()
        except _TransientError:
            time.sleep(pause)
    return attempt()
