import logging
from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli.output import show
from kg.progress import log

ROWS_SHOWN = 5


def command(
    folder: Annotated[Path, typer.Argument(help="Where to work.")] = Path("kg-demo"),
) -> None:
    """Load the shipped sample and do each job once."""
    log.setLevel(logging.ERROR)  # Each job's notes would bury the tour.
    for step in kg.demo(folder):
        typer.secho(f"\n{step.title}", bold=True)
        for line in step.commands:
            typer.secho(f"$ {line}", fg="cyan")
        show(step.table.head(ROWS_SHOWN))
        if len(step.table) > ROWS_SHOWN:
            print(f"... and {len(step.table) - ROWS_SHOWN:,} more")
    print(f"\nThe files and the store are in {folder}. Try the commands there, or `kg serve`.")
