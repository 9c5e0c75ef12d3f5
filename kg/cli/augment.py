from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli.options import Replace, Save, open_graph, output_option


def command(
    context: typer.Context,
    backbone: Annotated[str, typer.Argument(help="The ontology to grow: a dataset or a file.")],
    source: Annotated[str, typer.Argument(help="The ontology or schema to take terms from.")],
    mappings: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Matches, besides those accepted in the store."),
    ] = None,
    above: Annotated[
        float | None, typer.Option(help="Also use proposed mappings of at least this confidence.")
    ] = None,
    depth: Annotated[
        int | None, typer.Option(min=0, help="Levels to take below a match or a branch.")
    ] = None,
    branch: Annotated[
        list[str] | None,
        typer.Option(metavar="TERM", help="Take only this match, or this term below one."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="TERM", help="Leave out a term and all below it.")
    ] = None,
    relations: Annotated[
        str | None, typer.Option(help="Relations that lead down besides is_a, such as part_of.")
    ] = None,
    related: Annotated[
        bool | None,
        typer.Option(help="Bring the terms that relations point to, or drop those relations."),
    ] = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Forget the limits and matches of the last import.")
    ] = False,
    skipped: Annotated[
        bool, typer.Option("--skipped", help="List what is left out or kept, not the changes.")
    ] = False,
    apply: Annotated[
        bool, typer.Option("--apply", help="Check the result and save it over the backbone.")
    ] = False,
    save: Save = None,
    replace: Replace = False,
    output: Annotated[
        Path | None, output_option("Write the grown ontology (.owl), or the table (.tsv).")
    ] = None,
) -> None:
    """Bring over the matched terms' descendants, properties, relations and instances.

    This is a preview until --apply, --save or -o is given. Run again, it updates the import.
    """
    from kg.cli.output import show
    from kg.formats.files import extension
    from kg.formats.registry import writer_for
    from kg.formats.tables.writer import TABLE_EXTENSIONS
    from kg.progress import log

    if apply and save:
        raise typer.BadParameter("Give --apply or --save, not both.")
    grown_file = output if output and extension(output) not in TABLE_EXTENSIONS else None
    if grown_file:
        writer_for(grown_file, "ontology")
    graph = open_graph(context)
    if save:
        graph.view().check_new_name(save, replace=replace or save == backbone)
    result = kg.augment(
        graph,
        backbone,
        source,
        mappings=mappings,
        above=above,
        depth=depth,
        branches=_terms(branch),
        exclude=_terms(exclude),
        relations=relations,
        related=related,
        reset=reset,
    )
    if apply or save:
        dataset = result.apply(graph, save, replace=replace)
        if save or result.changed:
            log.info("Saved %s: %s.", dataset.name, dataset.summary)
    if grown_file:
        result.write(grown_file)
        log.info("Wrote %s.", grown_file)
    show(result.skipped if skipped else result.rows, None if grown_file else output)
    if result.changed and not (apply or save or grown_file):
        log.info("This is a preview. Keep it with --apply, --save NAME or -o FILE.owl.")


def _terms(given: list[str] | None) -> list[str | Path] | None:
    return [Path(t) if Path(t).suffix and Path(t).is_file() else t for t in given or ()] or None
