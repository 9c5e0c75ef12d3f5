"""The `kg curate` verbs that look at a topic as a whole."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from kg.cli.curate.options import NoAnnotations, TopicName, open_topic
from kg.cli.options import (
    AnnotationsName,
    Curator,
    DryRun,
    Evidence,
    Output,
    Plot,
    TableOutput,
    Taxon,
)
from kg.cli.output import show
from kg.formats.tables.rows import Rows
from kg.progress import counted, log

app = typer.Typer()

_BARS = "▁▂▃▄▅▆▇█"
CURVE_WIDTH = 50


@app.command()
def status(
    context: typer.Context,
    name: TopicName,
    curve: Annotated[bool, typer.Option("--curve", help="The recall curve as a table.")] = False,
    plot: Plot = None,
    output: TableOutput = None,
) -> None:
    """Progress, the recall curve, and an estimate of what is left."""
    now = open_topic(context, name).status()
    if plot:
        now.plot(plot)
    rows = now.curve() if curve else now.rows()
    if sys.stdout.isatty() and not curve and not output:
        shown = [row for row in rows if row[1] is not None]
        if now.yes:
            width = min(CURVE_WIDTH, now.answers)
            heights = (now.found[(n + 1) * now.answers // width - 1] for n in range(width))
            shown.insert(-1, ("curve", "".join(_BARS[7 * height // now.yes] for height in heights)))
        rows = Rows(rows.columns, shown)
    show(rows, output)


@app.command()
def sample(
    context: typer.Context,
    name: TopicName,
    count: Annotated[int, typer.Option("-n", "--count", min=1, help="Terms to draw.")] = 200,
    more: Annotated[bool, typer.Option("--more", help="Add them to the last sample.")] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Make the draw repeatable.")] = None,
    curator: Curator = None,
) -> None:
    """Draw unread terms at random. Once they are answered, `status` estimates what is left."""
    topic = open_topic(context, name, curator)
    topic.sample(count, more=more, seed=seed)
    log.info(
        "The queue now starts with the sample: %s.", counted(topic.status().sample_unread, "term")
    )


@app.command()
def export(
    context: typer.Context,
    name: TopicName,
    terms: Annotated[
        Literal["yes", "top", "answered", "all"],
        typer.Option(help="Every yes, the highest of them, those answered, or all with a label."),
    ] = "yes",
    genes: Annotated[bool, typer.Option("--genes", help="The genes annotated to a yes.")] = False,
    history: Annotated[
        bool, typer.Option("--history", help="Withdrawn and undone answers too.")
    ] = False,
    annotations: AnnotationsName = None,
    evidence: Evidence = None,
    taxon: Taxon = None,
    output: Output = None,
) -> None:
    """Write the terms or their genes. With -o, also as an OBO or OWL subset.

    To hand the topic itself to a colleague, use `kg export`.
    """
    if genes + history + (terms != "yes") > 1:
        raise typer.BadParameter("Choose one of --terms, --genes and --history.")
    if (annotations or evidence or taxon) and not genes:
        raise typer.BadParameter("--annotations, --evidence and --taxon go with --genes.")
    topic = open_topic(context, name)
    if genes:
        show(topic.genes(annotations=annotations, evidence=evidence, taxon=taxon), output)
    elif history:
        show(topic.history(), output)
    elif output:
        log.info("Wrote %s to %s.", counted(topic.export(output, terms), "term"), output)
    else:
        show(topic.terms(terms))


@app.command()
def compare(
    context: typer.Context,
    name: TopicName,
    terms: Annotated[Path, typer.Argument(metavar="FILE", help="Terms that should be a yes.")],
    output: TableOutput = None,
) -> None:
    """Check a topic against a list of terms. For example, those linked to a ChEBI class."""
    table = open_topic(context, name).compare(terms)
    show(table, output)
    counts = table.groupby(["aspect", "answer"]).size()
    log.info(
        "%s",
        ", ".join(
            f"{n:,} {aspect} {word}".replace("  ", " ") for (aspect, word), n in counts.items()
        ),
    )


@app.command()
def migrate(
    context: typer.Context,
    name: TopicName,
    ontology: Annotated[
        str | None, typer.Option(metavar="NAME", help="The release; else the newest.")
    ] = None,
    annotations: AnnotationsName = None,
    no_annotations: NoAnnotations = False,
    dry_run: DryRun = False,
    curator: Curator = None,
    output: TableOutput = None,
) -> None:
    """Move to another release. Lists what is dropped, re-queued or in conflict."""
    topic = open_topic(context, name, curator)
    genes: str | Literal[False] | None = False if no_annotations else annotations
    table = topic.migrate(ontology, annotations=genes, dry_run=dry_run)
    counts = ", ".join(f"{n:,} {change}" for change, n in table.change.value_counts().items())
    log.info("%s %s: %s.", "Would migrate" if dry_run else "Migrated", name, counts or "no change")
    show(table, output, brief=list(table.columns[:7]))
    if (reworded := int((table.answer != "").sum())) and output and not dry_run:
        log.info(
            "To keep %s on reworded terms, read them, then: kg curate label %s --file %s",
            *(counted(reworded, "answer"), name, output),
        )
    elif reworded and not dry_run:
        log.info("To confirm reworded terms in bulk: `kg undo`, then migrate with -o FILE.")
