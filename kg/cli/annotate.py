"""`kg annotate`: terms for protein sequences."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli import options
from kg.cli.predict import AllTerms, Output, OutputFormat, chosen_format, deliver


class Method(StrEnum):
    default = "default"
    go_engine = "go-engine"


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
        str | None,
        typer.Option(metavar="ID", help="The NCBI taxon or clade of proteins that name none."),
    ] = None,
    search: Program = None,
    threads: Threads = None,
    all_terms: AllTerms = False,
    min_score: Annotated[
        float | None, typer.Option(help="The least score to list (0.15; GO Engine: 0.01).")
    ] = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", help="Terms for each protein and aspect.")
    ] = 5,
    aspect: options.Aspect = None,
    ontology: options.OntologyName = None,
    annotations: options.AnnotationsName = None,
    relations: options.Relations = options.RELATIONS,
    evidence: options.Evidence = None,
    output: Output = None,
    format: OutputFormat = None,
    save: options.Save = None,
    replace: options.Replace = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Annotate proteins by homology, text, domains and localisation, with scores and evidence."""
    written_as = chosen_format(output, format)
    graph = options.open_graph(context)
    if save is not None:
        graph.view().check_new_name(save, replace=replace)
    with options.workers(jobs, scheduler):
        calls = kg.annotate(
            graph,
            fasta,
            all_terms=all_terms or written_as == "cafa",
            reference=reference,
            method=method,
            hits=hits,
            xrefs=xrefs,
            taxon=taxon,
            search=search,
            threads=threads,
            min_score=min_score,
            limit=limit,
            aspect=aspect,
            ontology=ontology,
            annotations=annotations,
            relations=relations,
            evidence=evidence,
        )
    deliver(graph, calls, output, written_as, save, replace)
