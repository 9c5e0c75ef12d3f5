"""The library of named queries."""

from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

from kg.errors import NotFoundError
from kg.formats.tables.rows import Rows
from kg.resources import resource
from kg.store.sparql.text import inputs

if TYPE_CHECKING:
    import pandas as pd

# Steps of Ontoloom's own work. They run by name like the others, and are not listed.
INTERNAL = (
    "annotation_subjects", "anonymous_owners", "entity_types", "equivalences_below",
    "exported_results", "gene_rows", "module_axiom_notes", "module_genera",
    "module_statements", "predictions_of", "row_genes", "shared_triples", "spellings", "stated",
    "statements_about", "symbols", "term_links", "union_members", "unstated_axioms",
)  # fmt: skip


@cache
def query_names() -> list[str]:
    return sorted(file.stem for file in resource("queries").glob("*.rq"))


@cache
def query_text(name: str) -> str:
    if name not in query_names():
        from kg.store.sparql.mistakes import did_you_mean

        hint = did_you_mean(name, (known for known in query_names() if known not in INTERNAL))
        raise NotFoundError(f"No query is named {name}.{hint} `kg queries` lists them.")
    return resource("queries", f"{name}.rq").read_text(encoding="utf-8")


def query_library() -> Rows:
    names = (name for name in query_names() if name not in INTERNAL)
    rows = [(name, " ".join(inputs(query_text(name))), _purpose(name)) for name in names]
    return Rows(("name", "inputs", "purpose"), rows)


def named_queries() -> "pd.DataFrame":
    """List the queries that `KnowledgeGraph.query` runs by name.

    Returns:
        The columns `name inputs purpose`.

    Examples:
        >>> kg.named_queries().set_index("name").purpose["ancestors"]
        'The terms above a term, over is_a and part_of.'
    """
    return query_library().frame()


def _purpose(name: str) -> str:
    """The heading comment, up to its list of inputs or columns."""
    comments = takewhile(lambda line: line.startswith("#"), query_text(name).splitlines())
    lines = (line.lstrip("# ").removeprefix("Purpose: ") for line in comments)
    return " ".join(takewhile(lambda line: not line.startswith(("Input", "Column")), lines)).strip()
