"""The `kg evaluate` verbs that judge predicted annotations of genes."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar, Unpack

import typer

import kg
from kg.cli import options
from kg.cli.output import show
from kg.cli.predict import Also, Neighbours, Threshold
from kg.errors import InputError
from kg.formats.annotations.evidence import choices
from kg.vocab import PROTEIN_BINDING

if TYPE_CHECKING:
    from kg.evaluation.result import Evaluation

T = TypeVar("T")

app = typer.Typer()

Curves = Annotated[bool, typer.Option("--curves", help="List the curves' points instead.")]
Folds = Annotated[int, typer.Option(help="Parts to split the genes into.")]
MinGenes = Annotated[int, typer.Option(help="Use only terms with this many genes.")]
HideRelatives = Annotated[
    bool, typer.Option("--hide-relatives", help="Also hide the terms above and below the target.")
]
SampleGenes = Annotated[int | None, typer.Option(help="Test only so many random genes.")]
Seed = Annotated[int, typer.Option(min=0, help="For the folds, samples and controls.")]
Ignore = Annotated[str, typer.Option(metavar="TERMS", help="Terms that are not judged.")]


@app.command()
def rollback(
    context: typer.Context,
    old: Annotated[str | None, typer.Argument(help="The annotations to predict from.")] = None,
    new: Annotated[str | None, typer.Argument(help="Later annotations: the answers.")] = None,
    before: Annotated[
        str | None, typer.Option(metavar="DATE", help="Without NEW: roll OLD back to this day.")
    ] = None,
    methods: Annotated[
        str | None,
        typer.Option(
            help="Of default, itss, cooccurrence, frequency, random-similarity, shuffled; or all. "
            "By default the first two."
        ),
    ] = None,
    also: Also = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Judge a table of gene, term and score.")
    ] = None,
    k: Neighbours = None,
    threshold: Threshold = None,
    top: Annotated[int, typer.Option(help="How many predictions count as the best.")] = 2704,
    ignore: Ignore = PROTEIN_BINDING,
    seed: Seed = 0,
    curves: Curves = False,
    plot: options.Plot = None,
    ontology: options.OntologyName = None,
    relations: options.Relations = options.RELATIONS,
    evidence: options.Evidence = None,
    taxon: options.Taxon = None,
    output: options.TableOutput = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Predict from old annotations, and check against newer ones."""
    from kg.evaluation import rollback as prediction_evaluation

    with options.workers(jobs, scheduler):
        result = prediction_evaluation.rollback(
            options.open_graph(context),
            old=old,
            new=new,
            before=before,
            methods=methods,
            also=also,
            predictions=predictions,
            k=k,
            threshold=threshold,
            top=top,
            ignore=ignore,
            seed=seed,
            ontology=ontology,
            relations=relations,
            evidence=evidence,
            taxon=taxon,
        )
    _report(result, "curves" if curves else "table", output, plot)


@app.command()
@options.with_study_options
def cross_validation(
    context: typer.Context,
    methods: Annotated[
        str, typer.Option(help="Of itss, random-similarity, shuffled, tree, bayes; or all.")
    ] = "itss,random-similarity,shuffled",
    k: Annotated[int, typer.Option("--k", "-k", help="Neighbours that vote.")] = 4,
    threshold: Annotated[
        float, typer.Option("--threshold", "-t", help="Least similarity of two terms.")
    ] = 1.0,
    folds: Folds = 10,
    min_genes: MinGenes = 3,
    hide_relatives: HideRelatives = False,
    sample_genes: SampleGenes = None,
    sample_terms: Annotated[
        int | None, typer.Option(help="Test only so many random terms.")
    ] = None,
    seed: Seed = 0,
    by_size: Annotated[
        bool, typer.Option("--by-size", help="List results by genes per term instead.")
    ] = False,
    curves: Curves = False,
    plot: options.Plot = None,
    output: options.TableOutput = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    **study: Unpack[options.StudyOptions],
) -> None:
    """Hide each annotation in turn, and see whether ITSS and its baselines find it."""
    if by_size and curves:
        raise typer.BadParameter("Choose --by-size or --curves, not both.")
    with options.workers(jobs, scheduler):
        result = kg.cross_validate(
            options.open_graph(context),
            methods=methods,
            k=k,
            threshold=threshold,
            folds=folds,
            min_genes=min_genes,
            hide_relatives=hide_relatives,
            sample_genes=sample_genes,
            sample_terms=sample_terms,
            seed=seed,
            **study,
        )
    _report(result, "by_size" if by_size else "curves" if curves else "table", output, plot)


@app.command()
@options.with_study_options
def tune(
    context: typer.Context,
    k: Annotated[str, typer.Option("--k", "-k", help="Neighbours to try.")] = "1,2,3,4,6,8,12,20",
    threshold: Annotated[
        str, typer.Option("--threshold", "-t", help="Least similarities to try.")
    ] = "0.6,0.7,0.8,0.9,1",
    folds: Folds = 10,
    min_genes: MinGenes = 3,
    hide_relatives: HideRelatives = False,
    sample_genes: SampleGenes = 500,
    seed: Seed = 0,
    output: options.TableOutput = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    **study: Unpack[options.StudyOptions],
) -> None:
    """Find the k, threshold and cutoff with which ITSS has the highest F."""
    with options.workers(jobs, scheduler):
        table = kg.tune_itss(
            options.open_graph(context),
            k=_numbers(k, int),
            threshold=_numbers(threshold, float),
            folds=folds,
            min_genes=min_genes,
            hide_relatives=hide_relatives,
            sample_genes=sample_genes,
            seed=seed,
            **study,
        )
    show(table, output)


@app.command()
def cafa(
    context: typer.Context,
    predictions: Annotated[Path, typer.Argument(help="A table of gene, term and score.")],
    truth: Annotated[
        str | None, typer.Option(metavar="NAME", help="The annotations that are the answers.")
    ] = None,
    weights_from: Annotated[
        str | None, typer.Option(metavar="NAME", help="The annotations that weigh terms for Smin.")
    ] = None,
    count_roots: Annotated[
        bool, typer.Option("--count-roots", help="Judge the roots too.")
    ] = False,
    ignore: Ignore = "",
    curves: Curves = False,
    plot: options.Plot = None,
    ontology: options.OntologyName = None,
    relations: options.Relations = options.RELATIONS,
    evidence: options.Evidence = None,
    taxon: options.Taxon = None,
    output: options.TableOutput = None,
) -> None:
    """CAFA's Fmax and Smin for a file of predictions from any tool."""
    result = kg.score_predictions(
        options.open_graph(context),
        predictions=predictions,
        truth=truth,
        weights_from=weights_from,
        count_roots=count_roots,
        ignore=ignore,
        ontology=ontology,
        relations=relations,
        evidence=evidence,
        taxon=taxon,
    )
    _report(result, "curves" if curves else "table", output, plot)


def _numbers(text: str, kind: Callable[[str], T]) -> list[T]:
    try:
        return [kind(part) for part in choices(text)]
    except ValueError:
        raise InputError(f"{text} is not a list of numbers. Separate them by commas.") from None


def _report(result: "Evaluation", part: str, output: Path | None, plot: Path | None) -> None:
    if plot is not None:
        result.plot(plot)
    show(getattr(result, part), output)
