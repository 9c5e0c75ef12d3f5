from pathlib import Path
from typing import Annotated

import typer

from kg.examples.sample import copy_sample


def command(folder: Annotated[Path, typer.Argument()] = Path()) -> None:
    """Copy the sample files, which the manual's examples use, into a folder."""
    for file in copy_sample(folder):
        print(file)
