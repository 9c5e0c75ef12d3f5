import logging
from typing import Annotated

import typer

import kg
from kg.cli.options import open_graph
from kg.progress import log
from kg.web.limits import Limits


def command(
    context: typer.Context,
    port: Annotated[int, typer.Option(metavar="N", help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    open: Annotated[bool, typer.Option("--open", help="Open the pages in a browser.")] = False,
    token: Annotated[
        str | None,
        typer.Option(
            envvar="KG_SERVE_TOKEN", metavar="TEXT", help="For writes, in place of a random one."
        ),
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Refuse every write.")] = False,
    allow_origins: Annotated[
        list[str] | None,
        typer.Option("--allow-origin", metavar="URL", help="A site whose pages may query, or *."),
    ] = None,
    allow_hosts: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="A name that clients reach this by."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="For a query, or an update's WHERE.")
    ] = Limits.timeout,
    write_timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="For a write, or a graph's download.")
    ] = Limits.write_timeout,
    max_result: Annotated[
        float, typer.Option(metavar="MB", help="The largest result of a query.")
    ] = Limits.max_result,
    max_upload: Annotated[
        float, typer.Option(metavar="MB", help="The largest update or uploaded graph.")
    ] = Limits.max_upload,
    memory: Annotated[float, typer.Option(metavar="MB", help="For each worker.")] = Limits.memory,
    workers: Annotated[int, typer.Option(metavar="N", help="Queries at once.")] = Limits.workers,
) -> None:
    """Serve pages at /, SPARQL at /sparql and graphs at /store. Ctrl-C stops it."""
    log.setLevel(logging.WARNING)  # Pages would repeat each job's notes.
    kg.serve(
        open_graph(context),
        port=port,
        host=host,
        open=open,
        token=token,
        read_only=read_only,
        allow_origins=allow_origins,
        allow_hosts=allow_hosts,
        timeout=timeout,
        write_timeout=write_timeout,
        max_result=max_result,
        max_upload=max_upload,
        memory=memory,
        workers=workers,
    )
