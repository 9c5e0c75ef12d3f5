"""`kg annotate`: terms for protein sequences."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kg.cli import options
from kg.cli.output import show
from kg.cli.predict import BRIEF, AllTerms
from kg.progress import counted, log


class Method(StrEnum):
    default = "default"
    go_engine = "go-engine"


class Format(StrEnum):
    table = "table"
    gaf = "gaf"
    cafa = "cafa"
    owl = "owl"


MethodName = Annotated[
    Method,
    typer.Option(
        "--method", case_sensitive=False, help="A model of all evidence, or Xie et al.'s clusters."
    ),
]
Reference = Annotated[
    str | None,
    typer.Option("--reference", metavar="NAME", help="The annotated sequences to learn from."),
]
Xrefs = Annotated[
    list[Path] | None,
    typer.Option(
        "--xrefs", metavar="FILE", help="The proteins' InterProScan results, or a table of links."
    ),
]
Program = Annotated[
    str | None,
    typer.Option(
        "--search",
        metavar="PROGRAM",
        help="diamond, mmseqs, blast or pyhmmer. By default, the first that is installed.",
    ),
]
Threads = Annotated[
    int | None, typer.Option("--threads", min=1, help="Threads for each search; by default, all.")
]

_OWN = ("output", "format", "all_terms", "save", "replace", "jobs", "scheduler")


def command(
    context: typer.Context,
    fasta: Annotated[Path, typer.Argument(help="Proteins, as FASTA or a UniProt flat file.")],
    reference: Reference = None,
    method: MethodName = Method.default,
    hits: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Ready hits against the reference: BLAST's -outfmt 6."),
    ] = None,
    xrefs: Xrefs = None,
    taxon: Annotated[
        str | None, typer.Option(metavar="ID", help="The NCBI taxon of proteins that name none.")
    ] = None,
    search: Program = None,
    threads: Threads = None,
    all_terms: AllTerms = False,
    min_score: Annotated[
        float | None, typer.Option(help="The least score to list (0.25; GO Engine: 0.01).")
    ] = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", help="Terms for each protein and aspect.")
    ] = 5,
    aspect: options.Aspect = None,
    ontology: options.OntologyName = None,
    annotations: options.AnnotationsName = None,
    relations: options.Relations = options.RELATIONS,
    evidence: options.Evidence = None,
    output: Annotated[
        Path | None, options.output_option("Write a table, or a .gaf, .cafa or .owl file.")
    ] = None,
    format: Annotated[
        Format | None,
        typer.Option(
            case_sensitive=False, help="The format of -o, if its extension does not tell."
        ),
    ] = None,
    save: options.Save = None,
    replace: options.Replace = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Annotate proteins by homology, text, domains and localisation, with scores and evidence."""
    from kg.proteins.annotate import annotate
    from kg.proteins.results import output_format

    # A search can take hours, so what would fail after it is refused now.
    if output is None and format not in (None, Format.table):
        raise typer.BadParameter(f"--format {format} writes a file. Name it with -o.")
    written_as = output_format(output, format) if output else "table"
    graph = options.open_graph(context)
    if save is not None:
        graph.view().check_new_name(save, replace=replace)
    with options.workers(jobs, scheduler):
        chosen = options.chosen_options(locals(), _OWN)
        calls = annotate(graph, all_terms=all_terms or written_as == "cafa", **chosen)
    try:
        if save is not None:
            graph.save(calls, save, replace=replace)
    finally:
        if output is None or written_as == "table":
            show(calls.table, output, brief=("protein", *BRIEF))
        else:
            calls.write(output, written_as)
            log.info("Wrote %s to %s.", counted(len(calls.table), "prediction"), output)
