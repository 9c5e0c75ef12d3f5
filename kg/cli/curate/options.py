"""What the `kg curate` verbs share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kg.cli.options import open_graph
from kg.errors import InputError

if TYPE_CHECKING:
    from kg.curation.topic import Topic

TopicName = Annotated[str, typer.Argument(metavar="TOPIC", help="The topic's name.")]
Estimator = Annotated[
    str | None,
    typer.Option(
        "--estimator",
        metavar="MODULE:NAME",
        help="Rank with this scikit-learn classifier, as sklearn.naive_bayes:ComplementNB.",
    ),
]
KeywordsFile = Annotated[
    Path | None, typer.Option("--keywords", metavar="FILE", help="Keywords, one a line.")
]
Keyword = Annotated[
    list[str] | None,
    typer.Option("--keyword", "-k", metavar="WORD", help="Add a keyword; WORD* starts a word."),
]
RulesFile = Annotated[
    Path | None, typer.Option("--rules", metavar="FILE", help="Curation rules, one a line.")
]
Rule = Annotated[list[str] | None, typer.Option("--rule", metavar="TEXT", help="Add a rule.")]
Feature = Annotated[
    list[Path] | None,
    typer.Option("--feature", metavar="FILE", help="Add a SPARQL query of ?term and ?value."),
]
NoAnnotations = Annotated[bool, typer.Option("--no-annotations", help="Rank without genes.")]


def open_topic(
    context: typer.Context, name: str, curator: str | None = None, estimator: str | None = None
) -> "Topic":
    from kg.curation.topic import Topic

    model = _estimator(estimator) if estimator else None
    return Topic(open_graph(context), name, curator=curator, estimator=model)


def _estimator(name: str) -> Any:
    from pkgutil import resolve_name

    try:
        found = resolve_name(name)
        return found() if isinstance(found, type) else found
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"Cannot make the estimator {name}: {error}") from error
