from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.options import Curator, Replace, Save, TableOutput, open_graph, output_option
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
from kg.progress import log

if TYPE_CHECKING:
    from kg.matching.review import MappingSet

app = typer.Typer(help="Review, suggest and score mappings.", no_args_is_help=True)

PAIR = "a subject and an object for each mapping"
_SUGGESTED = "subject_id", "subject_label", "object_id", "object_label", "comment"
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
    note: Note = "",
) -> None:
    """Turn mappings into axioms, if the shapes allow."""
    if above is None:
        pairs = pairs_given(ids, file, PAIR)
        count = _open(context, name).accept(pairs, predicate=predicate, curator=curator, note=note)
    else:
        refuse_pairs(ids, file)
        count = _open(context, name).accept_above(
            above, predicate=predicate, curator=curator, note=note
        )
    tell("Accepted", count, "mapping")


@app.command()
def reject(
    context: typer.Context,
    name: SetName,
    ids: Ids = None,
    file: PairFile = None,
    curator: Curator = None,
    note: Note = "",
) -> None:
    """Withdraw mappings, and keep later runs from proposing them."""
    pairs = pairs_given(ids, file, PAIR)
    tell("Rejected", _open(context, name).reject(pairs, curator=curator, note=note), "mapping")


@app.command()
def reopen(
    context: typer.Context,
    name: SetName,
    ids: Ids = None,
    file: PairFile = None,
    curator: Curator = None,
    note: Note = "",
) -> None:
    """Withdraw the verdicts on mappings. They stay in the history."""
    pairs = pairs_given(ids, file, PAIR)
    tell("Reopened", _open(context, name).reopen(pairs, curator=curator, note=note), "mapping")


add_history_commands(app, _open)


@app.command()
def suggest(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="The dataset or file whose terms lack a match.")],
    target: Annotated[str, typer.Argument(help="The dataset or file to look in.")],
    mappings: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="The matches so far. By default they are found."),
    ] = None,
    broader: Annotated[
        bool, typer.Option("--broader", help="Look for a term to place each under.")
    ] = False,
    top: Annotated[
        int | None, typer.Option(help="Candidates for each term: 5, or 1 with --broader.")
    ] = None,
    term: Annotated[
        list[str] | None, typer.Option(help="Only this id or label. May be repeated.")
    ] = None,
    embeddings: Annotated[
        bool, typer.Option("--embeddings", help="Also compare by all-MiniLM-L6-v2, a download.")
    ] = False,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME|FOLDER", help="Another ONNX encoder, on the hub or on disk."),
    ] = None,
    output: Sheet = None,
    save: Save = None,
    replace: Replace = False,
) -> None:
    """The best candidates for each term that has no match, or its best broader match."""
    from kg.cli.output import show
    from kg.matching.alignment import check_mapping_path
    from kg.matching.suggesting.api import suggest_mappings

    if output:
        check_mapping_path(output)
    graph = open_graph(context)
    if save:
        graph.view().check_new_name(save, replace=replace)
    found = suggest_mappings(
        graph,
        source,
        target,
        mappings=mappings,
        broader=broader,
        top=top,
        terms=term or (),
        embeddings=model or embeddings,
    )
    if save:
        graph.save(found, save, replace=replace)
        log.info("Review them with `kg mappings list %s -o sheet.xlsx`, or on the pages.", save)
    if output and save:
        _open(context, save).write(output)
    elif output:
        found.write(output)
    elif not save:
        show(found.rows, brief=_SUGGESTED)
    if output:
        log.info("Wrote %s.", output)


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
