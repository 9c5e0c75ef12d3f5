"""`kg evaluate`: how good predictions are."""

import typer

from kg.cli.evaluate.annotations import app as annotation_verbs
from kg.cli.evaluate.proteins import app as protein_verbs

app = typer.Typer(help="Measure how good predictions are.", no_args_is_help=True)
app.add_typer(annotation_verbs)
app.add_typer(protein_verbs)
