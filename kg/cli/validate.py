import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli.options import open_graph, output_option
from kg.cli.output import printable, show
from kg.formats.tables.rows import Rows
from kg.progress import log

Shapes = Annotated[
    list[Path] | None,
    typer.Option(
        "--shapes",
        "--queries",
        "--profile",
        metavar="FILE|DIR",
        help="Your own checks: SHACL, *-violation.sparql or their folder, or ROBOT's profile.txt.",
    ),
]
Ignore = Annotated[
    list[str] | None, typer.Option("--ignore", metavar="RULE", help="A rule to leave out.")
]
Reason = Annotated[
    bool, typer.Option("--reason", help="Also reason in full OWL with HermiT, which needs Java.")
]


class Level(StrEnum):
    ERROR = "ERROR"
    WARN = "WARN"
    INFO = "INFO"
    NONE = "NONE"


def command(
    context: typer.Context,
    source: Annotated[
        str, typer.Argument(metavar="NAME|FILE|DIR", help="A dataset, file or release.")
    ],
    shapes: Shapes = None,
    ignore: Ignore = None,
    reason: Reason = False,
    ontology: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE|DIR", help="The ontology to check annotations against."),
    ] = None,
    fail_on: Annotated[
        Level, typer.Option(case_sensitive=False, help="The mildest level that exits with 1.")
    ] = Level.ERROR,
    output: Annotated[
        Path | None, output_option("Write a table, or as .ttl a standard SHACL report.")
    ] = None,
) -> None:
    """Check an ontology, annotations or results. Exits with 1 if there are errors."""
    from kg.graph.shacl.validation import check_report_path

    if output:
        check_report_path(output)
    report = kg.validate(
        open_graph(context),
        source,
        shapes=shapes or (),
        ontology=ontology,
        ignore=",".join(ignore or ()),
        reason=reason,
    )
    if output:
        report.write(output)
    elif sys.stdout.isatty():
        _draw(report.rows)
    else:
        show(report.rows)
    log.info("%s: %s.", source, report.summary)
    failing = [] if fail_on is Level.NONE else list(Level)[: list(Level).index(fail_on) + 1]
    if any(report.counts[level] for level in failing):
        raise typer.Exit(1)


def _draw(findings: Rows) -> None:
    """Each rule's remedy stands once below the table, which leaves room to read the rest."""
    if not len(findings):
        return
    brief = "level", "rule", "gene", "term", "label", "value", "problem"
    show(findings, brief=[name for name in brief if name in findings.columns])
    remedies = dict(zip(findings.column("rule"), findings.column("remedy"), strict=True))
    for rule, remedy in remedies.items():
        if remedy:
            log.info("%s", printable(f"{rule}: {remedy}"))
