"""What `kg mappings` and `kg predictions` share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.options import Curator, TableOutput
from kg.progress import counted, log

if TYPE_CHECKING:
    from kg.graph.review.reviewed_set import ReviewedSet

SetName = Annotated[str, typer.Argument(metavar="NAME", help="A saved or loaded set.")]
OnlySet = Annotated[str | None, typer.Argument(help="The set, if there are several.")]
Status = Annotated[str | None, typer.Option(help="proposed, accepted or rejected.")]
Above = Annotated[float | None, typer.Option(help="Accept all of at least this confidence.")]
PairFile = Annotated[
    Path | None,
    typer.Option("--file", metavar="FILE", help="A filled-in sheet from `list`, or other pairs."),
]
Note = Annotated[str, typer.Option(help="The reason, where a sheet gives none.")]
Sides = Annotated[
    list[str] | None, typer.Argument(metavar="[ID]...", help="Only pairs with these ids or names.")
]


def pairs_given(
    ids: list[str] | None, file: Path | None, each: str
) -> Path | list[tuple[str, str]]:
    """`each` says what makes a pair."""
    if file and not ids:
        return file
    if file or not ids or len(ids) % 2:
        raise typer.BadParameter(f"Give {each}, or else --file.")
    return list(zip(ids[::2], ids[1::2], strict=True))


def refuse_pairs(ids: list[str] | None, file: Path | None) -> None:
    if ids or file:
        raise typer.BadParameter("Give either pairs or a confidence.", param_hint="--above")


def list_set(held: "ReviewedSet", status: str | None, output: Path | None, why: str) -> None:
    """A terminal gets the two sides, the confidence, the status and the column `why`."""
    from kg.cli.output import show

    if output:
        held.write(output, status)
        log.info("Wrote %s.", output)
    else:
        rows = held.rows(status)
        show(rows, brief=[*rows.columns[:6], why])


def tell(verb: str, count: int, noun: str) -> None:
    log.info("%s %s.", verb, counted(count, noun))


def add_history_commands(
    app: typer.Typer, open_set: Callable[[typer.Context, str | None], "ReviewedSet"]
) -> None:
    @app.command()
    def undo(context: typer.Context, name: OnlySet = None, curator: Curator = None) -> None:
        """Take back your last verdicts on a set. Each call goes one write further back."""
        log.info("%s", open_set(context, name).undo(curator=curator))

    @app.command()
    def history(
        context: typer.Context,
        name: OnlySet = None,
        sides: Sides = None,
        output: TableOutput = None,
    ) -> None:
        """Every verdict that was given, with its author, time and note."""
        from kg.cli.output import show

        show(open_set(context, name).history(*sides or ()), output)
