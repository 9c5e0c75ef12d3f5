"""The one entrance to the planner."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from kg.errors import InputError
from kg.store.sparql.parser import parse
from kg.store.sparql.planning import algebra
from kg.store.sparql.planning.counts import Counts
from kg.store.sparql.planning.groups import Groups
from kg.store.sparql.planning.links import Links
from kg.store.sparql.planning.reading import Reader, UnplannableError
from kg.store.sparql.text import as_written

T = TypeVar("T")


class Plan(NamedTuple):
    """A query to run, with its graphs. `as_written` is the reason if it was left alone."""

    text: str
    default: Sequence[str]
    named: Sequence[str]
    as_written: str = ""
    original: str = ""
    cost: float = 0

    def run(self, query: Callable[[str, Sequence[str], Sequence[str]], T]) -> T:
        """A query that the engine refuses is sent again as written, so that its error fits it."""
        try:
            return query(self.text, self.default, self.named)
        except InputError:
            if self.as_written:
                raise
        return query(self.original, self.default, self.named)

    def explained(self) -> str:
        """The query that runs, indented and with its key."""
        if self.as_written:
            return (
                f"# The query runs as written, because {self.as_written}.\n{as_written(self.text)}"
            )
        lines, depth = [_KEY], 0
        for line in filter(None, map(str.strip, as_written(self.text).splitlines())):
            lines.append("  " * (depth - line.startswith("}")) + line)
            depth += line.endswith("{") - line.startswith("}")
        return "\n".join(lines)


_KEY = """\
# Steps run from the top. LATERAL looks a step up for each row so far, and subqueries
# side by side run once and are matched. After ~ stand the rows expected by then."""


def plan(
    text: str,
    counts: Counts,
    default: Sequence[str],
    named: Sequence[str],
    *,
    may_overlap: bool = False,
) -> Plan:
    """A query with the same rows as `text`, for Oxigraph alone.

    `may_overlap` says that several of the `default` graphs may hold the same triple.
    """
    try:
        tree = parse(text)
        if not tree.form or not tree.form.part("group") or tree.undeclared:
            raise UnplannableError("it has no pattern to order")
        # Without a GRAPH of its own, a query cannot tell which graphs have names.
        reachable = named if "GRAPH" in text.upper() and any(tree.form.walk("graph")) else default
        reader = Reader(tree)
        body = reader.pattern(tree.form)
        is_one = len(body.steps) == 1 and isinstance(body.steps[0], algebra.Link)
        links = Links(
            tree, counts, default, reachable, has_choice=not is_one, may_overlap=may_overlap
        )
        groups = Groups(reader, links)
        way = groups.query(tree.form, body, algebra.Bound())
        return Plan(
            f"{text[: tree.form.start]}\n{way.text}",
            default,
            reachable,
            original=text,
            cost=way.cost,
        )
    except UnplannableError as reason:
        return Plan(text, default, named, str(reason))
    except (InputError, RecursionError, OverflowError):  # Running it says what is wrong.
        return Plan(text, default, named, "the planner cannot read it")
