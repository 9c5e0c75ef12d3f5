from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.options import Curator, TableOutput, open_graph, output_option
from kg.cli.reviewing import (
    Above,
    OnlySet,
    PairFile,
    SetName,
    Status,
    list_set,
    pairs_given,
    refuse_pairs,
    tell,
)

if TYPE_CHECKING:
    from kg.matching.review import MappingSet

app = typer.Typer(help="Review and score mappings.", no_args_is_help=True)

PAIR = "a subject and an object for each mapping"
Ids = Annotated[
    list[str] | None, typer.Argument(metavar="[SUBJECT OBJECT]...", help="Pairs of ids or labels.")
]
Sheet = Annotated[
    Path | None, output_option("A sheet to review (.xlsx, .csv; .tsv is SSSOM), OAEI or OWL.")
]


def _open(context: typer.Context, name: str | None) -> "MappingSet":
    from kg.matching.review import MappingSet

    return MappingSet(open_graph(context), name)


@app.command("list")
def list_mappings(
    context: typer.Context, name: OnlySet = None, status: Status = None, output: Sheet = None
) -> None:
    """Each mapping with its confidence, its status and why it was made."""
    list_set(_open(context, name), status, output, why="comment")


@app.command()
def accept(
    context: typer.Context,
    name: SetName,
    ids: Ids = None,
    file: PairFile = None,
    above: Above = None,
    predicate: Annotated[
        str | None,
        typer.Option(
            "--as",
            metavar="PREDICATE",
            help="equivalent, cross-species, exact, close, broad (the object is broader), narrow "
            "or related. By default a close or exact match becomes equivalent, and others stay.",
        ),
    ] = None,
    curator: Curator = None,
) -> None:
    """Turn mappings into axioms, if the shapes allow."""
    if above is None:
        pairs = pairs_given(ids, file, PAIR)
        count = _open(context, name).accept(pairs, predicate=predicate, curator=curator)
    else:
        refuse_pairs(ids, file)
        count = _open(context, name).accept_above(above, predicate=predicate, curator=curator)
    tell("Accepted", count, "mapping")


@app.command()
def reject(
    context: typer.Context,
    name: SetName,
    ids: Ids = None,
    file: PairFile = None,
    curator: Curator = None,
) -> None:
    """Withdraw mappings, and keep later runs from proposing them."""
    pairs = pairs_given(ids, file, PAIR)
    tell("Rejected", _open(context, name).reject(pairs, curator=curator), "mapping")


@app.command()
def reopen(context: typer.Context, name: SetName, ids: Ids = None, file: PairFile = None) -> None:
    """Forget that mappings were accepted or rejected."""
    pairs = pairs_given(ids, file, PAIR)
    tell("Reopened", _open(context, name).reopen(pairs), "mapping")


@app.command()
def score(
    context: typer.Context,
    mappings: Annotated[str, typer.Argument(help="A mapping set or file.")],
    reference: Annotated[str, typer.Argument(help="The right answers: a set or a file.")],
    seeds: Annotated[Path | None, typer.Option(help="Training pairs, to leave out.")] = None,
    output: TableOutput = None,
) -> None:
    """Precision, recall, F1 and overall against a reference."""
    from kg.cli.output import show
    from kg.formats.tables.rows import Rows
    from kg.matching.scoring import score_mappings

    held = open_graph(context).view().datasets
    made, key = (_open(context, name) if name in held else name for name in (mappings, reference))
    measures = score_mappings(made, key, seeds=seeds or ())
    show(Rows(measures._fields, [measures]), output)
