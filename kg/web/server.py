"""Running the application."""

import asyncio
import logging
import os
import secrets
import socket
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import uvicorn

from kg.errors import InputError, ServiceError
from kg.formats.annotations.evidence import Choice, choices
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.progress import log
from kg.store.local.folder import FolderStore
from kg.web.app import create_app
from kg.web.limits import Limits


def serve(
    graph: KnowledgeGraph,
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    open: bool = False,
    token: str | None = None,
    read_only: bool = False,
    allow_origins: Choice = None,
    allow_hosts: Choice = None,
    timeout: float = Limits.timeout,
    write_timeout: float = Limits.write_timeout,
    max_result: float = Limits.max_result,
    max_upload: float = Limits.max_upload,
    memory: float = Limits.memory,
    workers: int = Limits.workers,
) -> None:
    """Serve the pages at / and the endpoint at /sparql until interrupted.

    It prints a link that holds the token for writes.

    Args:
        graph: A graph in a folder or on a server.
        port: The port to listen on. 0 takes any free port.
        host: The address to listen on. By default only this machine can connect.
        open: Open the link in a browser.
        token: The secret that writes need, of at least 16 characters. By default a random one.
        read_only: Refuse every write.
        allow_origins: The sites whose pages may query, as `https://example.org`, or `*`.
        allow_hosts: The names by which the server is reached, other than localhost and addresses.
        timeout: Seconds for a query, or for the WHERE of an update.
        write_timeout: Seconds for a write, or for the download of a graph.
        max_result: Megabytes that the result of a query may have.
        max_upload: Megabytes that an update or an uploaded graph may have.
        memory: Megabytes that each worker may use.
        workers: How many queries run at once.

    Raises:
        InputError: The graph is in memory, or a token, an origin or a limit is not valid.
        ServiceError: The port is taken, or the address is not this machine's.

    Examples:
        >>> kg.serve(graph, read_only=True)  # doctest: +SKIP
        Pages:   http://127.0.0.1:8000/
        SPARQL:  http://127.0.0.1:8000/sparql
        Graphs:  http://127.0.0.1:8000/store
    """
    if not read_only and _is_unwritable(graph):
        log.warning("%s cannot be written to, so it is served read-only.", graph.location)
        read_only = True
    token = None if read_only else token or secrets.token_urlsafe(24)
    everywhere = host in ("0.0.0.0", "::")
    app = create_app(
        graph,
        token=token,
        allow_origins=allow_origins,
        allow_hosts=[socket.gethostname() if everywhere else host, *choices(allow_hosts)],
        timeout=timeout,
        write_timeout=write_timeout,
        max_result=max_result,
        max_upload=max_upload,
        memory=memory,
        workers=workers,
    )
    if not graph.view().datasets:
        log.warning("%s holds no datasets yet. Add some with `kg load FILE`.", graph.location)
    with _listen(host, port) as listener:
        shown = socket.gethostname() if everywhere else f"[{host}]" if ":" in host else host
        address = f"http://{shown}:{listener.getsockname()[1]}"
        link = f"{address}/?token={token}" if token else f"{address}/"
        print(f"Pages:   {link}\nSPARQL:  {address}/sparql\nGraphs:  {address}/store", flush=True)
        if not listener.getsockname()[0].startswith(("127.", "::1")):
            log.warning("Whoever reaches this port can read the store, and nothing is encrypted.")
        if open:
            webbrowser.open(link)
        # No access log: it would hold tokens and queries.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=3
        )
        logging.getLogger("uvicorn.error").addFilter(_is_unexpected)
        _run(uvicorn.Server(config), listener)


def _is_unwritable(graph: KnowledgeGraph) -> bool:
    store = graph.store
    return (
        isinstance(store, FolderStore)
        and store.folder.is_dir()
        and not os.access(store.folder, os.W_OK)
    )


def _run(server: uvicorn.Server, listener: socket.socket) -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        with suppress(KeyboardInterrupt):
            server.run([listener])
        return
    # A notebook has an event loop of its own in this thread.
    with ThreadPoolExecutor(1) as thread:
        with suppress(KeyboardInterrupt):
            thread.submit(server.run, [listener]).result()
        server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 1 << 16:
        raise InputError(f"A port is from 0 to 65535, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host or "127.0.0.1", port), family=family, backlog=1024)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise ServiceError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another with --port or --host."
        ) from error


def _is_unexpected(record: logging.LogRecord) -> bool:
    """A result that is cut off is left incomplete on purpose."""
    return "without completing response" not in str(record.msg)
