"""A client of the OntoPortal REST API, which BioPortal, AgroPortal and their kin serve."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

import httpx

from kg.errors import InputError, ServiceError
from kg.graph.loading.downloads import user_agent
from kg.progress import log

PORTALS = {
    "bioportal": "https://data.bioontology.org",
    "agroportal": "https://data.agroportal.eu",
}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TRIES = 8
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30.0


class Registry(NamedTuple):
    """Each portal's key has a variable of its own, so that none reaches another host."""

    address: str
    key_variable: str

    @classmethod
    def named(cls, registry: str, *, allow_http: bool = False) -> "Registry":
        address = PORTALS.get(registry.lower(), registry).rstrip("/")
        try:
            parts = urlsplit(address)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound or parts.username or parts.query:
            raise InputError(
                "The registry is bioportal, agroportal, or the plain address of an OntoPortal's "
                "REST API, with no key or password in it."
            )
        if parts.scheme == "http" and parts.hostname not in _LOOPBACK and not allow_http:
            raise InputError(
                f"{address} would get your key unencrypted. Use https, or pass --allow-http."
            )
        portal = next((name for name, known in PORTALS.items() if known == address), "ontoportal")
        return cls(address, f"{portal.upper()}_API_KEY")

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()


class UnansweredError(ServiceError):
    """A request may or may not have taken effect."""


class MappedClass(NamedTuple):
    """One end of a mapping. BioPortal knows its ontology by acronym, AgroPortal by IRI."""

    address: str
    acronym: str
    ontology_iri: str


def _by_acronym(classes: Sequence[MappedClass]) -> dict[str, Any]:
    return {"classes": {end.address: end.acronym for end in classes}}


def _by_ontology_iri(classes: Sequence[MappedClass]) -> dict[str, Any]:
    subject, target = classes
    return {
        "classes": [subject.address, target.address],
        "subject_source_id": subject.ontology_iri,
        "object_source_id": target.ontology_iri,
        "name": "REST Mapping",
    }


def pauses() -> Iterator[float]:
    """Seconds to wait between tries, ever longer."""
    pause = _FIRST_PAUSE
    while True:
        yield pause
        pause = min(2 * pause, _LONGEST_PAUSE)


class Portal:
    """Follows no redirect and no address from a reply: the key goes to the registry alone."""

    def __init__(self, registry: Registry) -> None:
        self.registry, key = registry, registry.key
        if not (key and key.isascii() and key.isprintable()):
            raise InputError(
                f"Set {registry.key_variable} to the API key of your account at {registry.address}."
            )
        self._mapping_forms = [_by_acronym, _by_ontology_iri]
        self._client = httpx.Client(
            base_url=registry.address,
            headers=user_agent()
            | {
                "Authorization": f"apikey token={key}",
                "Accept": "application/json",
                # Otherwise a status or a list of submissions may be an hour old.
                "Cache-Control": "no-cache",
            },
            timeout=httpx.Timeout(300, connect=15),
            # A proxy could read a key that is not encrypted.
            trust_env=registry.address.startswith("https"),
        )

    def close(self) -> None:
        self._client.close()

    def ontology(self, acronym: str) -> dict[str, Any] | None:
        shown = {"display": "acronym,name,viewingRestriction"}
        reply = self._send("GET", f"/ontologies/{acronym}", also=(404,), params=shown)
        return self._json(reply, dict) if reply.is_success else None

    def create(self, acronym: str, name: str, user: str, *, public: bool) -> None:
        fields = {
            "acronym": acronym,
            "name": name,
            "administeredBy": [user],
            "viewingRestriction": "public" if public else "private",
        }
        self._send("PUT", f"/ontologies/{acronym}", json=fields)

    def submissions(self, acronym: str) -> list[dict[str, Any]]:
        """Newest first."""
        shown = {"display": "submissionId,version,submissionStatus"}
        reply = self._send("GET", f"/ontologies/{acronym}/submissions", params=shown)
        return self._json(reply, list)

    def checksum(self, acronym: str, submission: int) -> str | None:
        """The SHA-256 of the file that was uploaded, if the registry still has it."""
        path = f"/ontologies/{acronym}/submissions/{submission}/download"
        reply = self._send("GET", path, also=(400, 404, 422, 500))
        # Any other failure leaves open whether the registry has the file.
        if reply.is_server_error and "Cannot read submission upload file" not in reply.text:
            reply = self._send("GET", path)
        return hashlib.sha256(reply.content).hexdigest() if reply.is_success else None

    def submit(
        self, acronym: str, file: Path, fields: Mapping[str, str], contacts: Mapping[str, str]
    ) -> int:
        """`contacts` maps e-mail addresses to names."""
        parts: list[tuple[str, tuple[str | None, Any]]]
        parts = [(name, (None, value)) for name, value in fields.items()]
        # The server pairs names with addresses by their order.
        for email, name in contacts.items():
            parts += [("contact[][name]", (None, name)), ("contact[][email]", (None, email))]
        with file.open("rb") as stream:
            parts.append(("file", (file.name, stream)))
            reply = self._send("POST", f"/ontologies/{acronym}/submissions", files=parts)
        return int(self._json(reply, dict)["submissionId"])

    def status(self, acronym: str, submission: int) -> list[str]:
        path = f"/ontologies/{acronym}/submissions/{submission}"
        reply = self._send("GET", path, params={"display": "submissionStatus"})
        return self._json(reply, dict).get("submissionStatus") or []

    def parse_log(self, acronym: str) -> str:
        """The latest submission's errors, oldest first; all of its log if none is marked so."""
        reply = self._send("GET", f"/ontologies/{acronym}/admin/log", also=(403, 404, 500))
        if not reply.is_success:
            return ""
        try:
            entries = self._json(reply, list)
        except UnansweredError:  # Whatever else it is, it may name the cause.
            return self.without_key(reply.text)
        errors = [entry for entry in entries if entry.get("severity") == "ERROR"]
        messages = (entry.get("message") or "" for entry in reversed(errors or entries))
        return self.without_key("\n".join(messages))

    def ontology_iri(self, acronym: str) -> str | None:
        """As its parsed submission has it, which may be empty. None if there is none to see."""
        path = f"/ontologies/{acronym}/latest_submission"
        asked = {"include_status": "rdf", "display": "all"}
        reply = self._send("GET", path, also=(403, 404), params=asked)
        parsed = self._json(reply, dict) if reply.is_success else {}
        return (parsed.get("URI") or parsed.get("uri") or "") if parsed else None

    def has_class(self, acronym: str, address: str) -> bool:
        path = f"/ontologies/{acronym}/classes/{quote(address, safe='')}"
        return self._send("GET", path, also=(404,), params={"display": "prefLabel"}).is_success

    def mappings_between(self, acronym: str, other: str) -> Iterator[dict[str, Any]]:
        page = 1
        while page:
            asked = {"ontologies": f"{acronym},{other}", "page": page, "pagesize": 5000}
            reply = self._send("GET", "/mappings", also=(404,), params=asked)
            found = self._json(reply, dict) if reply.is_success else {}
            yield from found.get("collection", [])
            page = page + 1 if page < found.get("pageCount", 0) else 0

    def add_mapping(self, classes: Sequence[MappedClass], fields: Mapping[str, str]) -> str:
        """Why the registry refused the mapping; empty if it took it.

        Portals want the classes in one of two forms, and do not say which. The second is tried
        only after a 400, which stores nothing. The form that is taken is used from then on.
        """
        complaints = []
        for form in self._mapping_forms:
            reply = self._send(
                "POST", "/mappings", also=(400, 500), json=form(classes) | {**fields}
            )
            if reply.is_success:
                self._mapping_forms = [form]
                return ""
            complaints.append(self._complaint(reply))
            if reply.is_server_error:
                break
        return "; in the other form: ".join(complaints)

    def without_key(self, text: str) -> str:
        return text.replace(self.registry.key, "[key]")

    def _send(
        self, method: str, path: str, *, also: tuple[int, ...] = (), **content: Any
    ) -> httpx.Response:
        """Only reads are repeated, and requests that the registry turned away unread."""
        failure: Callable[[str], ServiceError] = ServiceError
        for tries, pause in enumerate(pauses(), 1):
            try:
                reply = self._client.request(method, path, **content)
            except httpx.HTTPError as error:
                cause, failure = self.without_key(str(error)) or "no answer", UnansweredError
                again = method == "GET" and tries < 3
            else:
                if reply.is_success or reply.status_code in also:
                    return reply
                throttled, broken = reply.status_code == 429, reply.is_server_error
                cause, failure = self._complaint(reply), UnansweredError if broken else ServiceError
                is_failed_read = broken and method == "GET"
                again = (throttled and tries < _TRIES) or (is_failed_read and tries < 5)
                if again and throttled:
                    log.info("The registry asks for fewer requests: waiting %g s.", pause)
            if not again:
                break
            time.sleep(pause)
        raise failure(f"{method} {self.registry.address}{path} failed: {cause}")

    def _complaint(self, reply: httpx.Response) -> str:
        if reply.status_code == 401:
            return f"the registry does not accept the key in {self.registry.key_variable}."
        if reply.is_redirect:
            elsewhere = self.without_key(reply.headers.get("Location", "another address"))
            return f"it redirects to {elsewhere}. If you trust that, give it as --registry."
        try:
            body = reply.json()
        except ValueError:
            body = reply.reason_phrase
        errors = body.get("errors") or body.get("error") if isinstance(body, dict) else body
        return f"{self.without_key('; '.join(_texts(errors)))[:600]} (HTTP {reply.status_code})"

    def _json(self, reply: httpx.Response, expected: type) -> Any:
        try:
            body = reply.json()
        except ValueError:
            body = None
        if not isinstance(body, expected):
            raise UnansweredError(
                f"{self.registry.address} does not answer as an OntoPortal does. "
                "Give the address of its REST API, not of its web pages."
            )
        return body


def _texts(errors: Any) -> Iterator[str]:
    """Errors come as strings, or as lists and objects keyed by field."""
    if isinstance(errors, dict):
        yield from (f"{field}: {', '.join(_texts(inner))}" for field, inner in errors.items())
    elif isinstance(errors, list):
        for inner in errors:
            yield from _texts(inner)
    elif errors:
        yield str(errors)
