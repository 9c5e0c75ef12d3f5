import sys
from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli.options import Replace, Save, open_graph, output_option, plot_option
from kg.progress import log

Side = Annotated[str, typer.Argument(help="A dataset, or an ontology, SQL, SQLite or table file.")]
_OMIT = "For --method omit"
_DRAWN = "subject_id", "subject_label", "object_id", "object_label", "confidence", "comment"


def command(
    context: typer.Context,
    source: Side,
    target: Side,
    background: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="A third ontology to mediate. May be repeated."),
    ] = None,
    seeds: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Known pairs: two columns, SSSOM or OAEI.")
    ] = None,
    xrefs: Annotated[bool, typer.Option(help="Use cross-references as evidence.")] = True,
    method: Annotated[str, typer.Option(help="default, or omit (Huang et al. 2014).")] = "default",
    threshold: Annotated[
        float | None, typer.Option(help="The least probability to propose; 0.4, or learnt by omit.")
    ] = None,
    wordnet: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Take synonyms from this WordNet.")
    ] = None,
    no_wordnet: Annotated[
        bool,
        typer.Option("--no-wordnet", help="Ignore an installed WordNet.", rich_help_panel=_OMIT),
    ] = False,
    relations: Annotated[
        str | None,
        typer.Option(help="In place of hasBinding, separated by commas.", rich_help_panel=_OMIT),
    ] = None,
    learning_rate: Annotated[
        float | None, typer.Option(help="0.1 unless given.", rich_help_panel=_OMIT)
    ] = None,
    plot: Annotated[Path | None, plot_option("Draw omit's weights as they converge.")] = None,
    reference: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Report precision, recall and F1 on this.")
    ] = None,
    removed: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write what repair removed, and why.")
    ] = None,
    output: Annotated[
        Path | None, output_option("SSSOM (.tsv), OAEI (.rdf), OWL or a table.")
    ] = None,
    save: Save = None,
    replace: Replace = False,
) -> None:
    """Propose equivalences between two ontologies or database schemas."""
    from kg.cli.output import show
    from kg.formats.mappings.sssom import print_mappings
    from kg.matching.alignment import check_mapping_path, check_no_answers
    from kg.matching.pair_files import read_pairs

    if plot and method != "omit":
        raise typer.BadParameter("It draws the learning of --method omit.", param_hint="--plot")
    if wordnet and no_wordnet:
        raise typer.BadParameter("It contradicts --wordnet.", param_hint="--no-wordnet")
    for path in filter(None, (output, removed)):
        check_mapping_path(path)
        check_no_answers(path)
    key = read_pairs(reference) if reference else None
    graph = open_graph(context)
    if save:
        graph.view().check_new_name(save, replace=replace)
    result = kg.align(
        graph,
        source,
        target,
        background=background or (),
        seeds=seeds,
        xrefs=xrefs,
        method=method,
        threshold=threshold,
        wordnet=False if no_wordnet else wordnet,
        relations=relations,
        learning_rate=learning_rate,
    )
    if key is not None:
        log.info("%s", kg.score_mappings(result, key, seeds=seeds or ()).summary())
    if save:
        graph.save(result, save, replace=replace)
    if plot:
        result.plot(plot)
    if removed:
        result.removed.write(removed)
    if output:
        result.write(output)
        log.info("Wrote %s.", output)
    elif sys.stdout.isatty():
        show(result.rows, brief=_DRAWN)
    else:
        print_mappings(result.mappings, result.metadata, {}, sys.stdout)
