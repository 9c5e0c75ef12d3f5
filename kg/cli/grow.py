from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli.release import ReleaseFolder, ReplaceRelease, Version
from kg.cli.validate import Reason


def command(
    recipe: Annotated[
        Path | None, typer.Argument(help="A TOML file; by default the shipped one for microRNAs.")
    ] = None,
    sources: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder under which the source files lie.")
    ] = Path(),
    output: ReleaseFolder = None,
    version: Version = None,
    previous: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An earlier release, for CHANGES.md.")
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="A source to do without.")
    ] = None,
    reason: Reason = False,
    replace: ReplaceRelease = False,
    example: Annotated[
        bool, typer.Option("--example", help="Print the shipped recipe, to start yours from.")
    ] = False,
) -> None:
    """Align a backbone with each source of a recipe, augment it, and release the result."""
    if example:
        from kg.backbone.recipe_file import SHIPPED
        from kg.resources import resource

        print(resource("alignment", SHIPPED).read_text(encoding="utf-8"), end="")
        return
    from kg.cli.output import show

    grown = kg.grow(
        recipe,
        sources=sources,
        folder=output,
        version=version,
        previous=previous,
        skip=",".join(skip or ()),
        reason=reason,
        replace=replace,
    )
    # The checksums are in sources.tsv, and too wide for a terminal.
    show(kg.Rows(grown.rows.columns[:-1], [row[:-1] for row in grown.rows]))
