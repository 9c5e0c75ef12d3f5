"""Downloads, kept in a cache so that a file that has not changed is not sent again."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from kg.errors import InputError, ServiceError
from kg.formats.drafts import draft_folder, put_in_place
from kg.formats.files import cache_folder, open_bytes, write_text
from kg.progress import log, working

if TYPE_CHECKING:
    import httpx

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_NOTE = "headers.json"


class RefusedError(ServiceError):
    """HTTP 403: a firewall's answer, and also Amazon S3's for a file that it lacks."""


def user_agent() -> dict[str, str]:
    """Firewalls turn away the names that HTTP libraries give themselves."""
    from importlib.metadata import version

    return {"User-Agent": f"Ontoloom/{version('ontoloom')}"}


def request(
    address: str, headers: Mapping[str, str] | None = None, *, patience: float = 120
) -> AbstractContextManager["httpx.Response"]:
    """A GET whose body is still to be read."""
    import httpx

    sent, timeout = {**user_agent(), **(headers or {})}, httpx.Timeout(patience, connect=15)
    return httpx.stream("GET", address, headers=sent, follow_redirects=True, timeout=timeout)


def beginning(address: str, size: int) -> str:
    """The first `size` bytes of a text, not cached. Empty if the server does not give them."""
    import httpx

    try:
        with request(address) as response:
            return next(response.raise_for_status().iter_bytes(size), b"").decode("latin-1")
    except (httpx.HTTPError, httpx.InvalidURL):
        return ""


def mirrored(address: str, mirror: str | None) -> str:
    """A mirror, given here or as $KG_MIRROR, holds each file at HOST/PATH."""
    mirror = mirror or os.environ.get("KG_MIRROR")
    if not mirror:
        return address
    if not mirror.startswith(("http://", "https://")):
        raise InputError(f"The mirror {mirror} is not an http or https address.")
    return f"{mirror.rstrip('/')}/{address.partition('://')[2]}"


def shown(address: str) -> str:
    """An address without the password that a mirror's may hold."""
    parts = urlsplit(address)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def cached_file(address: str) -> Path:
    """Where the cache keeps the file, whether or not it is there yet."""
    key = hashlib.sha256(address.encode()).hexdigest()[:16]
    return cache_folder() / "downloads" / key / address.partition("?")[0].rpartition("/")[2]


def download(address: str, *, refresh: bool = False) -> Path | None:
    """The file in the cache, brought up to date. None if the server has no such file."""
    file = cached_file(address)
    is_kept = file.exists() and not refresh
    try:
        return file if _update(address, file, is_kept) else None
    except ServiceError as error:
        if not is_kept:
            raise
        log.warning("%s For now, the cached copy is used.", error)
        return file


def _update(address: str, file: Path, is_kept: bool) -> bool:
    import httpx

    note = file.with_name(_NOTE)
    headers = json.loads(note.read_text()) if is_kept and note.exists() else {}
    try:
        with request(address, headers) as response:
            if is_kept and response.status_code == httpx.codes.NOT_MODIFIED:
                log.info("%s has not changed since it was downloaded.", file.name)
            elif response.status_code in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
                return False
            elif response.status_code == httpx.codes.FORBIDDEN:
                raise RefusedError(f"The server refuses to send {shown(address)} (HTTP 403).")
            else:
                _keep(response.raise_for_status(), file, shown(address))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error) or "no answer"
        if isinstance(error, httpx.HTTPStatusError):
            cause = f"HTTP {error.response.status_code}"
        raise ServiceError(
            f"Cannot download {shown(address)}: {cause}. Try again, or use --mirror."
        ) from error
    return True


def _keep(response: "httpx.Response", file: Path, address: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {file.parent}: {error.strerror}. Set KG_CACHE.") from error
    chunks = _with_progress(response, file.name)
    first = next(chunks, b"")
    if not first or first.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        found = "a web page" if first else "nothing"
        raise ServiceError(f"{address} answered with {found}, not the file. Try again later.")
    # An earlier copy gives way only to one that is whole.
    try:
        with draft_folder(file.parent) as folder:
            with (draft := folder / file.name).open("wb") as stream:
                stream.writelines(chain([first], chunks))
            _check_whole(draft, address)
            put_in_place(draft, file)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error
    sent = response.headers
    with write_text(file.with_name(_NOTE)) as note:
        json.dump({ask: sent[name] for name, ask in _VALIDATORS.items() if name in sent}, note)


def _check_whole(file: Path, address: str) -> None:
    try:
        with open_bytes(file) as unzipped:
            while unzipped.read(1 << 20):
                pass
    except InputError as error:
        raise ServiceError(f"{address} came cut off or damaged. Try again.") from error


def _with_progress(response: "httpx.Response", name: str) -> Iterator[bytes]:
    size = response.headers.get("Content-Length", "")
    with working(f"Downloading {name}", int(size) if size.isdecimal() else None) as advance:
        counted = 0
        for chunk in response.iter_bytes(1 << 16):
            advance(response.num_bytes_downloaded - counted)
            counted = response.num_bytes_downloaded
            yield chunk
