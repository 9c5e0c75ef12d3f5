"""`kg curate`: find every term with some property."""

import typer

from kg.cli.curate.answering import app as answering_verbs
from kg.cli.curate.results import app as result_verbs
from kg.cli.curate.simulation import app as simulation_verbs

app = typer.Typer(help="Find every term with some property.", no_args_is_help=True)
app.add_typer(answering_verbs)
app.add_typer(result_verbs)
app.add_typer(simulation_verbs)
