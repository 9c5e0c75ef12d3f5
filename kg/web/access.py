"""Who may do what: host names, other sites' pages, and the token for writes.

The pages keep the token in the browser's storage and send it as a header. A cookie would also go
to every other server on the same machine, and with requests that other sites make.
"""

import base64
import binascii
import hmac
import ipaddress
import re
from collections.abc import Iterable
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kg.errors import InputError
from kg.web.limits import RefusalError

MIN_TOKEN = 16

_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9_.-]+)(:\d{1,5})?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_ALWAYS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
    (b"vary", b"Accept, Origin"),
]
_PREFLIGHT = {
    "access-control-allow-methods": "GET, HEAD, POST",
    "access-control-allow-headers": "Accept, Content-Type, X-Requested-With",
    "access-control-allow-private-network": "true",
    "access-control-max-age": "600",
}


@lru_cache(64)
def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True


class Access:
    """`token` is None where nobody may write."""

    def __init__(self, token: str | None, hosts: Iterable[str], origins: Iterable[str]) -> None:
        if token is not None and not re.fullmatch(rf"[\w.~-]{{{MIN_TOKEN},}}", token, re.ASCII):
            raise InputError(f"A token has at least {MIN_TOKEN} letters, digits, '-' or '_'.")
        self._token, self.allows_writes = token, token is not None
        self._hosts = {"localhost", *(host.lower().partition(":")[0] for host in hosts)}
        self._origins = {origin.lower().rstrip("/") for origin in origins}
        for origin in self._origins - {"*"}:
            if not re.fullmatch(rf"https?://{_HOST.pattern}", origin):
                raise InputError(f"An origin looks like https://example.org, not {origin}.")

    def admit(self, headers: Headers, scope: Scope) -> str | None:
        """Refuse what a page of another site sent. Returns its origin, if that is allowed."""
        host = _HOST.fullmatch(headers.get("host", "localhost").lower())
        # Another site can point its own name at this machine, but not a bare address.
        if not host or not (host[1] in self._hosts or _is_address(host[1])):
            raise RefusalError(
                403, "This server does not answer to that host name. Add it with --allow-host."
            )
        if not _is_foreign(headers):
            return None
        origin = headers.get("origin", "").lower()
        if origin and is_protocol(scope) and self._origins & {origin, "*"}:
            return origin
        if not origin and headers.get("sec-fetch-dest") == "document" and scope["method"] == "GET":
            return None  # A link that the user followed.
        raise RefusalError(
            403, "Pages of other sites may only query, and only if named with --allow-origin."
        )

    def require_token(self, request: Request) -> None:
        if self._token is None:
            raise RefusalError(403, "This server is read-only.")
        if _is_foreign(request.headers):
            raise RefusalError(403, "Pages of other sites cannot write.")
        if not self.has_token(request):
            # A browser would answer a Basic challenge with a dialog of its own.
            scheme = "Bearer" if "sec-fetch-site" in request.headers else "Basic"
            raise RefusalError(
                401,
                "Writing needs the token that `kg serve` printed. Open its link, or send it as "
                "`Authorization: Bearer TOKEN` or as the password of Basic authentication.",
                www_authenticate=f'{scheme} realm="Ontoloom"',
            )

    def has_token(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        offered = (given.strip() or request.query_params.get("token", "")).encode()
        if scheme.lower() == "basic":
            try:
                offered = base64.b64decode(offered).partition(b":")[2]
            except binascii.Error:
                return False
        return self._token is not None and hmac.compare_digest(offered, self._token.encode())


def is_protocol(scope: Scope) -> bool:
    """Whether a request is for the endpoint or the graph store, rather than for a page."""
    return scope["path"].removeprefix(scope.get("root_path", "")).startswith(("/sparql", "/store"))


def _is_foreign(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return (
        origin is not None and origin.lower().partition("://")[2] != headers.get("host", "").lower()
    )


class Guard:
    """Admits each request, and gives each response its security headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        app, added = self._app, _ALWAYS
        try:
            if origin := self._access.admit(Headers(scope=scope), scope):
                added = [*added, (b"access-control-allow-origin", origin.encode("latin-1"))]
                if scope["method"] == "OPTIONS":
                    app = Response(status_code=204, headers=_PREFLIGHT)
        except RefusalError as refusal:
            app = PlainTextResponse(f"{refusal}\n", refusal.status)

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        return await app(scope, receive, guarded)
