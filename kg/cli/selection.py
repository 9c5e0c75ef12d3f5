"""Options that the similarity and analysis verbs share."""

from typing import Annotated

import typer

Slim = Annotated[
    str | None,
    typer.Option(
        "--slim", metavar="SLIM", help="Only these terms: a subset, a topic, a dataset or a file."
    ),
]
Alpha = Annotated[float, typer.Option("--alpha", help="The significance level.")]
SkipUnknown = Annotated[
    bool, typer.Option("--skip-unknown", help="Leave out names that fit no gene, or several.")
]
