from typing import Annotated

import typer

import kg
from kg.cli.options import Replace, Save, TableOutput, open_graph
from kg.progress import log


def command(
    context: typer.Context,
    source: Annotated[
        str, typer.Argument(metavar="NAME|FILE|DIR", help="A dataset, file or release.")
    ],
    parent: Annotated[
        str | None, typer.Argument(metavar="[PARENT]", help="With --explain, a class above TERM.")
    ] = None,
    all_parents: Annotated[
        bool, typer.Option("--all", help="List the direct parents that are stated as well.")
    ] = False,
    relations: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Also list every entailed edge of these, as part_of."),
    ] = None,
    explain: Annotated[
        str | None,
        typer.Option(metavar="TERM", help="List the axioms that put TERM under its parents."),
    ] = None,
    left_out: Annotated[
        bool, typer.Option("--left-out", help="List the axioms that are outside OWL 2 EL.")
    ] = False,
    hermit: Annotated[
        bool, typer.Option("--hermit", help="Classify in full OWL with HermiT, which needs Java.")
    ] = False,
    skip_missing_imports: Annotated[
        bool, typer.Option("--skip-missing-imports", help="Go on even if an import is not found.")
    ] = False,
    save: Save = None,
    replace: Replace = False,
    output: TableOutput = None,
) -> None:
    """List the direct parents that follow from the axioms. Exits with 1 if a class is empty."""
    from kg.cli.output import show

    if parent is not None and explain is None:
        context.fail(f"{parent} is one argument too many. A PARENT goes with --explain TERM.")
    if explain is not None and left_out:
        context.fail("Give --explain or --left-out, not both.")
    graph = open_graph(context)
    found = kg.reason(
        graph,
        source,
        all_parents=all_parents,
        relations=relations,
        hermit=hermit,
        skip_missing_imports=skip_missing_imports,
    )
    if explain is not None:
        show(found.explain(explain, parent), output, brief=("parent", "parent_label", "axiom"))
    else:
        show(found.left_out if left_out else found.rows, output)
    log.info("%s: %s.", source, found.summary)
    if save is not None:
        graph.save(found, save, replace=replace)
    if found.unsatisfiable or not found.consistent:
        if explain is None:
            log.info("See why with --explain %s.", [*found.unsatisfiable, "owl:Thing"][0])
        raise typer.Exit(1)
