from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.options import Curator, open_graph, output_option
from kg.cli.reviewing import (
    Above,
    Note,
    OnlySet,
    PairFile,
    SetName,
    Status,
    add_history_commands,
    list_set,
    pairs_given,
    refuse_pairs,
    tell,
)

if TYPE_CHECKING:
    from kg.learning.prediction_review import PredictionSet

app = typer.Typer(help="Review saved predictions.", no_args_is_help=True)

PAIR = "a gene and a term for each prediction"
Ids = Annotated[
    list[str] | None, typer.Argument(metavar="[GENE TERM]...", help="Genes, each with a term.")
]
Sheet = Annotated[Path | None, output_option("A sheet to review: .xlsx, .csv or .tsv.")]


def _open(context: typer.Context, name: str | None) -> "PredictionSet":
    from kg.learning.prediction_review import PredictionSet

    return PredictionSet(open_graph(context), name)


@app.command("list")
def list_predictions(
    context: typer.Context, name: OnlySet = None, status: Status = None, output: Sheet = None
) -> None:
    """Each prediction with its score, its status and its evidence."""
    list_set(_open(context, name), status, output, why="evidence")


@app.command()
def accept(
    context: typer.Context,
    name: SetName,
    ids: Ids = None,
    file: PairFile = None,
    above: Above = None,
    curator: Curator = None,
    note: Note = "",
) -> None:
    """Turn predictions into axioms. They never become annotations."""
    if above is None:
        pairs = pairs_given(ids, file, PAIR)
        count = _open(context, name).accept(pairs, curator=curator, note=note)
    else:
        refuse_pairs(ids, file)
        count = _open(context, name).accept_above(above, curator=curator, note=note)
    tell("Accepted", count, "prediction")


@app.command()
def reject(
    context: typer.Context,
    name: SetName,
    ids: Ids = None,
    file: PairFile = None,
    curator: Curator = None,
    note: Note = "",
) -> None:
    """Record that predictions are wrong."""
    pairs = pairs_given(ids, file, PAIR)
    tell("Rejected", _open(context, name).reject(pairs, curator=curator, note=note), "prediction")


@app.command()
def reopen(
    context: typer.Context,
    name: SetName,
    ids: Ids = None,
    file: PairFile = None,
    curator: Curator = None,
    note: Note = "",
) -> None:
    """Withdraw the verdicts on predictions. They stay in the history."""
    pairs = pairs_given(ids, file, PAIR)
    tell("Reopened", _open(context, name).reopen(pairs, curator=curator, note=note), "prediction")


add_history_commands(app, _open)
