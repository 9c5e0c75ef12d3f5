"""The commands of a review, which `kg mappings` and `kg predictions` both have."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import kg
from kg.cli.options import Curator, TableOutput, open_graph, output_option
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
Ids = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FIRST SECOND]...", help="The two ids or names of each pair."),
]


@dataclass
class Review:
    """`kind` is the public class of a set, and `pair` says what the two sides of its pairs are.

    A terminal's list ends in the column `why`, and `formats` are those that a list is written in.
    """

    kind: str
    pair: str
    why: str
    formats: str

    def open(self, context: typer.Context, name: str | None) -> "ReviewedSet":
        return getattr(kg, self.kind)(open_graph(context), name)

    def decide(
        self,
        context: typer.Context,
        verb: str,
        name: str,
        ids: list[str] | None,
        file: Path | None,
        above: float | None = None,
        **options: Any,
    ) -> None:
        if above is not None and (ids or file):
            raise typer.BadParameter("Give either pairs or a confidence.", param_hint="--above")
        if above is None and (bool(file) == bool(ids) or len(ids or ()) % 2):
            raise typer.BadParameter(f"Give {self.pair}, or else --file.")
        held = self.open(context, name)
        if above is None:
            pairs = list(zip(ids[::2], ids[1::2], strict=True)) if ids else file
            count = getattr(held, verb)(pairs, **options)
        else:
            count = held.accept_above(above, **options)
        log.info("%sed %s.", verb.capitalize(), counted(count, held.noun))

    def app(self, help: str, accept: Callable[..., None]) -> typer.Typer:
        """Each kind has its own `accept`, since only a mapping has a predicate to choose."""
        app = typer.Typer(help=help, no_args_is_help=True)
        sheet = output_option(f"Write a sheet to review: {self.formats}.")

        @app.command("list")
        def list_pairs(
            context: typer.Context,
            name: OnlySet = None,
            status: Status = None,
            output: Annotated[Path | None, sheet] = None,
        ) -> None:
            """Each pair with its score, its status and why it was proposed."""
            from kg.cli.output import show

            held = self.open(context, name)
            if output:
                held.write(output, status)
                log.info("Wrote %s.", output)
            else:
                show(rows := held.rows(status), brief=[*rows.columns[:6], self.why])

        app.command()(accept)

        @app.command("reopen", help="Withdraw the verdicts on pairs. They stay in the history.")
        @app.command("reject", help="Record that pairs are wrong.")
        def decide(
            context: typer.Context,
            name: SetName,
            ids: Ids = None,
            file: PairFile = None,
            curator: Curator = None,
            note: Note = "",
        ) -> None:
            self.decide(
                context, str(context.info_name), name, ids, file, curator=curator, note=note
            )

        @app.command()
        def undo(context: typer.Context, name: OnlySet = None, curator: Curator = None) -> None:
            """Take back your last verdicts on a set. Each call goes one write further back."""
            log.info("%s", self.open(context, name).undo(curator=curator))

        @app.command()
        def history(
            context: typer.Context,
            name: OnlySet = None,
            sides: Sides = None,
            output: TableOutput = None,
        ) -> None:
            """Every verdict that was given, with its author, time and note."""
            from kg.cli.output import show

            show(self.open(context, name).history(*sides or ()), output)

        return app
