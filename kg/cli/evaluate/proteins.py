"""`kg evaluate proteins`: how well `kg annotate` does."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli import annotate, options
from kg.cli.output import show

app = typer.Typer()


class Table(StrEnum):
    accuracy = "accuracy"
    comparison = "comparison"
    fmax = "fmax"
    levels = "levels"
    lod = "lod"


@app.command()
def proteins(
    context: typer.Context,
    reference: annotate.Reference = None,
    method: annotate.MethodName = annotate.Method.default,
    targets: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Proteins to test on; else a fifth of the reference."),
    ] = None,
    truth: Annotated[
        str | None, typer.Option(metavar="NAME", help="The targets' curated annotations.")
    ] = None,
    xrefs: annotate.Xrefs = None,
    table: Annotated[
        Table, typer.Option(case_sensitive=False, help="Which table to show.")
    ] = Table.accuracy,
    folder: Annotated[Path | None, typer.Option(help="Write every table into a folder.")] = None,
    plot: options.Plot = None,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Test at most so many proteins.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the choice of proteins.")] = 0,
    search: annotate.Program = None,
    threads: annotate.Threads = None,
    ontology: options.OntologyName = None,
    annotations: options.AnnotationsName = None,
    relations: options.Relations = options.RELATIONS,
    evidence: options.Evidence = None,
    output: options.TableOutput = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Annotate proteins whose terms are hidden, and count how well it went."""
    if table in (Table.levels, Table.lod) and method != annotate.Method.go_engine:
        raise typer.BadParameter(f"Only --method go-engine has the table {table}.")
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
    with options.workers(jobs, scheduler):
        result = kg.evaluate_proteins(
            options.open_graph(context),
            reference=reference,
            method=method,
            targets=targets,
            truth=truth,
            xrefs=xrefs,
            sample=sample,
            seed=seed,
            search=search,
            threads=threads,
            ontology=ontology,
            annotations=annotations,
            relations=relations,
            evidence=evidence,
        )
    if plot is not None:
        result.plot(plot)
    if folder is not None:
        for name, part in result.tables().items():
            show(part, folder / f"{name}.tsv")
    show(result.tables()[table], output)
