"""`kg similarity`: terms, genes, sets, and information content."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

import typer

from kg.cli.options import (
    GeneFile,
    Jobs,
    Output,
    Plot,
    Scheduler,
    SkipUnknown,
    StudyOptions,
    TableOutput,
    TermFile,
    names_given,
    open_graph,
    with_study_options,
    workers,
)
from kg.formats.tables.writer import check_table_path

if TYPE_CHECKING:
    from kg.similarity.jobs import Result

app = typer.Typer(no_args_is_help=True, help="Semantic similarity of terms, genes and gene sets.")

Terms = Annotated[list[str] | None, typer.Argument(metavar="TERM", help="Term ids.")]
Against = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A second list, to compare the first with.")
]
Pairs = Annotated[Path | None, typer.Option(metavar="FILE", help="A file with two ids a line.")]
Top = Annotated[
    int | None, typer.Option(min=1, metavar="K", help="List each one's K nearest neighbours.")
]
Measure = Annotated[
    Literal["lin", "resnik", "jiang-conrath", "simrel", "wang", "jaccard"],
    typer.Option(case_sensitive=False, help="How two terms are compared."),
]
Content = Annotated[
    Literal["annotations", "descendants"],
    typer.Option("--ic", case_sensitive=False, help="What information content counts."),
]
Combine = Annotated[
    Literal["bma", "max", "average", "simgic", "reciprocal"],
    typer.Option(case_sensitive=False, help="How two sets of terms are compared."),
]
Threshold = Annotated[
    float | None, typer.Option(help="The least similarity of a reciprocal pair.  [default: 0.7]")
]
Weights = Annotated[
    str | None, typer.Option(metavar="NAME=W,...", help="Wang's weights, as is_a=0.8,part_of=0.6.")
]

DRAWN_ROWS, DRAWN_COLUMN_WIDTH = 40, 18


@app.command()
@with_study_options
def terms(
    context: typer.Context,
    names: Terms = None,
    file: TermFile = None,
    pairs: Pairs = None,
    against: Against = None,
    top: Top = None,
    measure: Measure = "lin",
    ic: Content = "annotations",
    weights: Weights = None,
    plot: Plot = None,
    output: Output = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    **study: Unpack[StudyOptions],
) -> None:
    """Compare terms: listed pairs, all with all, or each with its nearest neighbours."""
    from kg.similarity.jobs import compare

    if not (names or file or pairs or top):
        raise typer.BadParameter("Name terms, or give --terms, --pairs or --top.")
    _check_output(output, is_table=bool(top or pairs))
    with workers(jobs, scheduler):
        result = compare(
            open_graph(context),
            "term",
            names_given(names, file, "term"),
            pairs=pairs,
            against=against,
            top=top,
            measure=measure,
            ic=ic,
            plot=plot,
            weights=_weights(weights),
            **study,
        )
        _show(result, output)  # A matrix is computed as it is written.


@app.command()
@with_study_options
def genes(
    context: typer.Context,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="GENE", help="Ids or symbols.")
    ] = None,
    file: GeneFile = None,
    pairs: Pairs = None,
    against: Against = None,
    top: Top = None,
    measure: Measure = "lin",
    ic: Content = "annotations",
    combine: Combine = "bma",
    threshold: Threshold = None,
    weights: Weights = None,
    skip_unknown: SkipUnknown = False,
    plot: Plot = None,
    output: Output = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    **study: Unpack[StudyOptions],
) -> None:
    """Compare genes: listed pairs, all with all, or each with its nearest neighbours.

    Without a list, every annotated gene is compared.
    """
    from kg.similarity.jobs import compare

    _check_output(output, is_table=bool(top or pairs))
    with workers(jobs, scheduler):
        result = compare(
            open_graph(context),
            "gene",
            names_given(names, file, "gene"),
            pairs=pairs,
            against=against,
            top=top,
            measure=measure,
            ic=ic,
            combine=combine,
            threshold=threshold,
            skip_unknown=skip_unknown,
            plot=plot,
            weights=_weights(weights),
            **study,
        )
        _show(result, output)


@app.command()
@with_study_options
def sets(
    context: typer.Context,
    names: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="GMT files, or one list a file.")
    ],
    against: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Other sets, to compare the first with."),
    ] = None,
    of_terms: Annotated[bool, typer.Option("--of-terms", help="The sets hold terms.")] = False,
    top: Top = None,
    combine: Combine = "bma",
    threshold: Threshold = None,
    measure: Measure = "lin",
    weights: Weights = None,
    ic: Content = "annotations",
    skip_unknown: SkipUnknown = False,
    plot: Plot = None,
    output: Output = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    **study: Unpack[StudyOptions],
) -> None:
    """Compare gene sets by their genes' pooled terms."""
    from kg.similarity.jobs import compare_named_sets

    _check_output(output, is_table=bool(top))
    with workers(jobs, scheduler):
        result = compare_named_sets(
            open_graph(context),
            names,
            against=against,
            of_terms=of_terms,
            top=top,
            combine=combine,
            threshold=threshold,
            measure=measure,
            ic=ic,
            skip_unknown=skip_unknown,
            plot=plot,
            weights=_weights(weights),
            **study,
        )
        _show(result, output)


@app.command()
@with_study_options
def content(
    context: typer.Context,
    names: Terms = None,
    file: TermFile = None,
    ic: Content = "annotations",
    output: TableOutput = None,
    **study: Unpack[StudyOptions],
) -> None:
    """List the information content of some terms, or of all."""
    from kg.similarity.jobs import content_table

    result = content_table(
        open_graph(context),
        names_given(names, file, "term"),
        ic=ic,
        **study,
    )
    _show(result, output)


def _check_output(output: Path | None, *, is_table: bool) -> None:
    """Only a matrix has formats beyond those of a table."""
    if output and is_table:
        check_table_path(output)


def _weights(text: str | None) -> dict[str, float] | None:
    if not text:
        return None
    try:
        items = (item.split("=") for item in text.split(","))
        return {name.strip(): float(weight) for name, weight in items}
    except ValueError:
        raise typer.BadParameter("Write --weights as is_a=0.8,part_of=0.6.") from None


def _show(result: "Result", output: Path | None) -> None:
    from shutil import get_terminal_size

    from kg.cli.output import show
    from kg.formats.tables.matrix_writer import Matrix, write_matrix, write_matrix_text
    from kg.progress import log

    if not isinstance(matrix := result.table, Matrix):
        show(matrix, output)
        return
    size = f"{len(matrix.rows):,} by {len(matrix.columns):,} matrix"
    if output is not None:
        write_matrix(matrix, output)
        beside = ", and its ids to a .ids.tsv beside it" if ".npy" in output.suffixes else ""
        log.info("Wrote a %s to %s%s.", size, output, beside)
    elif sys.stdout.isatty():
        columns = max(2, get_terminal_size().columns // DRAWN_COLUMN_WIDTH - 1)
        show(matrix.top_left(DRAWN_ROWS, columns).table())
        if len(matrix.rows) > DRAWN_ROWS or len(matrix.columns) > columns:
            log.warning("That is a corner of the %s. Pipe it, or use -o or --plot.", size)
    else:
        write_matrix_text(matrix, sys.stdout.buffer)
