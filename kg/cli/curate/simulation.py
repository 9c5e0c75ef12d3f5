from pathlib import Path
from typing import Annotated, Any

import typer

from kg.cli.curate.options import Estimator, TopicName, open_topic
from kg.cli.options import Jobs, Scheduler, TableOutput, workers
from kg.cli.output import show
from kg.formats.annotations.evidence import choices
from kg.progress import log

app = typer.Typer()


@app.command()
def simulate(
    context: typer.Context,
    name: TopicName,
    truth: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table of term and answer; else the topic's own labels."
        ),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(help="default, svm, keywords (svm without genes), or several with commas."),
    ] = None,
    start: Annotated[
        list[str] | None,
        typer.Option(
            help="The paper's 1 to 6 (else 2), yeses/noes as 5/20, or a file of subtrees."
        ),
    ] = None,
    runs: Annotated[int, typer.Option(min=1, help="Runs from each start.")] = 5,
    batch: Annotated[int, typer.Option(min=1, help="Terms between trainings.")] = 100,
    recall: Annotated[float, typer.Option(help="The recall to reach.")] = 0.9,
    single_pass: Annotated[bool, typer.Option("--single-pass", help="Train only once.")] = False,
    stopping: Annotated[
        bool, typer.Option("--stopping", help="Test the interval of `status` instead.")
    ] = False,
    paper: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the paper's tables and figures there instead."),
    ] = None,
    cross_check: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="With --paper: a list of terms to look up in the truth."),
    ] = None,
    estimator: Estimator = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    output: TableOutput = None,
) -> None:
    """Count the terms that a curator would read. The answers are known beforehand."""
    methods, starts = choices(method), start or []
    if (paper and stopping) or (cross_check and not paper):
        raise typer.BadParameter("--cross-check goes with --paper, and --stopping does not.")
    if (paper or stopping) and (methods[1:] or starts[1:] or single_pass):
        raise typer.BadParameter(
            "--paper and --stopping take one method and one start, and retrain."
        )
    simulator = open_topic(context, name, estimator=estimator).simulator(truth)
    one: dict[str, Any] = {"method": methods[0]} if methods else {}
    with workers(jobs, scheduler):
        if paper:
            study = simulator.paper(start=(starts or ["1"])[0], cross_check=cross_check, **one)
            study.write(paper)
            table = study.summary()
            log.info("Wrote %s and two figures to %s.", ", ".join(study.tables), paper)
        elif stopping:
            table = simulator.stopping(start=(starts or ["2"])[0], runs=runs, batch=batch, **one)
            log.info(
                "The interval held the truth in %s of %s samples.", table.covered.sum(), len(table)
            )
        else:
            table = simulator.effort(
                methods=methods,
                starts=starts or ["2"],
                runs=runs,
                batch=batch,
                recall=recall,
                single_pass=single_pass,
            )
            for (ranker, begun), read in table.groupby(["method", "start"]).read.median().items():
                log.info(
                    "%s from start %s: a median of %s terms read.", ranker, begun, f"{read:,.0f}"
                )
    show(table, output)
