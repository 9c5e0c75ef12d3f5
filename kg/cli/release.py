import shlex
from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli.options import open_graph
from kg.cli.validate import Ignore, Level, Reason, Shapes
from kg.errors import ShapeError

ReleaseFolder = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="DIR", help="By default releases/VERSION."),
]
Version = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="By default today.")]
ReplaceRelease = Annotated[
    bool, typer.Option("--replace", help="Overwrite a release in that folder.")
]


def command(
    context: typer.Context,
    source: Annotated[
        str, typer.Argument(metavar="NAME|FILE|DIR", help="A dataset, file or release.")
    ],
    output: ReleaseFolder = None,
    version: Version = None,
    id: Annotated[
        str | None,
        typer.Option(
            "--id", metavar="ID", help="The ontology's id, as pato, if its header has none."
        ),
    ] = None,
    iri: Annotated[
        str | None, typer.Option("--iri", metavar="IRI", help="Its IRI, if not an OBO PURL.")
    ] = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="In place of the header's.")
    ] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="In place of the header's.")
    ] = None,
    license: Annotated[
        str | None, typer.Option(metavar="NAME|IRI", help="CC-BY-4.0, CC0 or an IRI.")
    ] = None,
    previous: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE|DIR", help="An earlier release, for CHANGES.md."),
    ] = None,
    shapes: Shapes = None,
    ignore: Ignore = None,
    reason: Reason = False,
    fail_on: Annotated[
        Level | None,
        typer.Option(
            case_sensitive=False,
            help="The mildest level that stops it: by default ERROR, or as the ODK's settings say.",
        ),
    ] = None,
    formats: Annotated[
        str | None, typer.Option(metavar="LIST", help="Some of owl,obo,json. By default, all.")
    ] = None,
    variants: Annotated[bool, typer.Option(help="Write the -base and -simple files too.")] = True,
    replace: ReplaceRelease = False,
) -> None:
    """Reason over and validate an ontology, then write it as versioned OWL, OBO and JSON."""
    from kg.release.stopping import ReleaseRefusedError

    try:
        release = kg.build_release(
            open_graph(context),
            source,
            output,
            version=version,
            id=id,
            iri=iri,
            title=title,
            description=description,
            license=license,
            previous=previous,
            reason=reason,
            fail_on=fail_on,
            formats=formats,
            variants=variants,
            replace=replace,
            shapes=shapes or (),
            ignore=",".join(ignore or ()),
        )
    except ReleaseRefusedError as error:
        if not error.waivable:
            raise
        again = shlex.join(["kg", *context.meta["typed"], "--ignore", ",".join(error.waivable)])
        raise ShapeError(f"{error} To release it with these faults, run:\n  {again}") from error
    print(*release.files, sep="\n")
