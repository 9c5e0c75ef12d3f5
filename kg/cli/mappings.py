from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.options import Curator, TableOutput, open_graph, output_option
from kg.progress import counted, log

if TYPE_CHECKING:
    from kg.matching.pair_files import Pairs
    from kg.matching.review import MappingSet

app = typer.Typer(help="Review and score mappings.", no_args_is_help=True)

SetName = Annotated[str, typer.Argument(metavar="NAME", help="A saved or loaded mapping set.")]
Ids = Annotated[
    list[str] | None,
    typer.Argument(metavar="[SUBJECT OBJECT]...", help="Pairs of ids or labels."),
]
PairFile = Annotated[
    Path | None,
    typer.Option("--file", metavar="FILE", help="An edited `kg mappings list`, or other pairs."),
]


def _open(context: typer.Context, name: str | None) -> "MappingSet":
    from kg.matching.review import MappingSet

    return MappingSet(open_graph(context), name)


def _pairs(ids: list[str] | None, file: Path | None) -> "Pairs":
    if file and not ids:
        return file
    if file or not ids or len(ids) % 2:
        raise typer.BadParameter("Give a subject and an object for each mapping, or else --file.")
    return list(zip(ids[::2], ids[1::2], strict=True))


def _tell(verb: str, count: int) -> None:
    log.info("%s %s.", verb, counted(count, "mapping"))


@app.command("list")
def list_mappings(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="The set, if there are several.")] = None,
    status: Annotated[str | None, typer.Option(help="proposed, accepted or rejected.")] = None,
    output: Annotated[
        Path | None, output_option("A sheet to review (.xlsx, .csv; .tsv is SSSOM), OAEI or OWL.")
    ] = None,
) -> None:
    """Each mapping with its confidence, its status and why it was made."""
    from kg.cli.output import show

    mappings = _open(context, name)
    if output:
        mappings.write(output, status)
        log.info("Wrote %s.", output)
    else:
        rows = mappings.rows(status)
        show(rows, brief=[*rows.columns[:6], "comment"])


@app.command()
def accept(
    context: typer.Context,
    name: SetName,
    ids: Ids = None,
    file: PairFile = None,
    above: Annotated[
        float | None, typer.Option(help="Accept all of at least this confidence.")
    ] = None,
    curator: Curator = None,
) -> None:
    """Turn mappings into equivalence axioms, if the shapes allow."""
    if above is None:
        pairs = _pairs(ids, file)
        _tell("Accepted", _open(context, name).accept(pairs, curator=curator))
    elif ids or file:
        raise typer.BadParameter("Give either pairs or a confidence.", param_hint="--above")
    else:
        _tell("Accepted", _open(context, name).accept_above(above, curator=curator))


@app.command()
def reject(
    context: typer.Context,
    name: SetName,
    ids: Ids = None,
    file: PairFile = None,
    curator: Curator = None,
) -> None:
    """Withdraw mappings, and keep later runs from proposing them."""
    pairs = _pairs(ids, file)
    _tell("Rejected", _open(context, name).reject(pairs, curator=curator))


@app.command()
def reopen(context: typer.Context, name: SetName, ids: Ids = None, file: PairFile = None) -> None:
    """Forget that mappings were accepted or rejected."""
    pairs = _pairs(ids, file)
    _tell("Reopened", _open(context, name).reopen(pairs))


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
