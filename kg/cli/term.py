import sys
import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.options import (
    RELATIONS,
    AnnotationsName,
    Evidence,
    OntologyName,
    Relations,
    TableOutput,
    Taxon,
    open_graph,
)
from kg.cli.output import printable, show
from kg.errors import NotFoundError
from kg.graph.ontology.search import looks_like_id
from kg.progress import log

if TYPE_CHECKING:
    from kg.graph.ontology.term_card import TermCard

LINES_A_FIELD = 25


def command(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="ID|TEXT", help="An id, or words to find.")],
    ancestors: Annotated[bool, typer.Option("--ancestors", help="The terms above it.")] = False,
    descendants: Annotated[bool, typer.Option("--descendants", help="The terms below it.")] = False,
    genes: Annotated[bool, typer.Option("--genes", help="The genes at or below it.")] = False,
    relations: Relations = RELATIONS,
    evidence: Evidence = None,
    taxon: Taxon = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="Search hits to list.")] = 20,
    ontology: OntologyName = None,
    annotations: AnnotationsName = None,
    output: TableOutput = None,
) -> None:
    """Show a term's card, lineage or genes, or search names and synonyms."""
    if ancestors + descendants + genes > 1:
        raise typer.BadParameter("Choose one of --ancestors, --descendants and --genes.")
    if (evidence or taxon) and not genes:
        raise typer.BadParameter("--evidence and --taxon go with --genes.")
    if len(words) > 1 and all(map(looks_like_id, words)):
        raise typer.BadParameter("Give one term at a time.")
    text, view = " ".join(words), open_graph(context).view()
    is_lookup = ancestors or descendants or genes or looks_like_id(text)
    if not is_lookup and text not in view.ontology_with(text, ontology):
        if not (hits := view.search(text, limit, ontology)):
            raise NotFoundError(f"No term has a name or a synonym like {text!r}.")
        return show(hits, output)
    source, term = view.find_term(text, ontology)
    if genes:
        annotated = view.annotations(annotations)
        found = annotated.genes(source, term, relations, evidence=evidence, taxon=taxon)
        if not found:
            log.info("%s has no gene at or below %s.", annotated.dataset.name, term)
        return show(found, output)
    if ancestors or descendants:
        lineage = source.ancestors if ancestors else source.descendants
        return show(lineage(term, relations), output)
    card = source.card(term)
    return _draw(card) if sys.stdout.isatty() and not output else show(card.rows(), output)


def _draw(card: "TermCard") -> None:
    rows = card.rows()
    typer.secho(printable(f"{card.term}  {card.label}"), bold=True)
    for field, value in list(zip(rows.columns, rows.values[0], strict=True))[2:]:
        lines = value if isinstance(value, list) else ["yes" if value is True else value]
        if len(lines) > LINES_A_FIELD:
            lines = [*lines[:LINES_A_FIELD], f"... and {len(lines) - LINES_A_FIELD} more"]
        for place, line in enumerate(filter(None, lines)):
            name = "" if place else field.replace("_", " ")
            print(textwrap.TextWrapper(100, f"  {name:<13}", " " * 17).fill(printable(line)))
