from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli.options import Curator, Replace, Save, TableOutput, open_graph, output_option
from kg.cli.reviewing import Above, Ids, Note, PairFile, Review, SetName
from kg.progress import log

_FORMATS = ".xlsx, .csv or SSSOM's .tsv. A .rdf file is OAEI, and .owl has axioms"
REVIEW = Review("MappingSet", "a subject and an object for each mapping", "comment", _FORMATS)
_SUGGESTED = "subject_id", "subject_label", "object_id", "object_label", "comment"
Sheet = Annotated[Path | None, output_option(f"Write to {_FORMATS}.")]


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
    """Turn mappings into axioms, if the shapes allow. A pair that was not proposed is added."""
    options = {"predicate": predicate, "curator": curator, "note": note}
    REVIEW.decide(context, "accept", name, ids, file, above, **options)


app = REVIEW.app("Review, suggest and score mappings.", accept)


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
        int | None,
        typer.Option(
            "--top", "--limit", "-n", help="Candidates for each term: 5, or 1 with --broader."
        ),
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
        REVIEW.open(context, save).write(output)
    elif output:
        found.write(output)
    else:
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

    held = (graph := open_graph(context)).view().datasets
    made, key = (
        kg.MappingSet(graph, name) if name in held else name for name in (mappings, reference)
    )
    measures = score_mappings(made, key, seeds=seeds or ())
    show(Rows(measures._fields, [measures]), output)
