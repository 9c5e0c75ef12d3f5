"""A hierarchy under construction, which takes no link that would close a cycle."""

from collections import defaultdict
from collections.abc import Iterable

from kg.backbone.document import Statement
from kg.reachability import along, reachable
from kg.vocab import OWL, RDFS

IS_A = RDFS.subClassOf, RDFS.subPropertyOf


def parent_in(statement: Statement) -> str:
    """The named parent that a statement gives; "" if it says something else."""
    value = statement.value
    is_parent = statement.predicate in IS_A and isinstance(value, str) and value[0] == "<"
    return str(value) if is_parent and value != OWL.Thing else ""


class Lineage:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.parents: dict[str, set[str]] = defaultdict(set)
        for statement in statements:
            if parent := parent_in(statement):
                self.parents[statement.subject].add(parent)

    def above(self, term: str) -> set[str]:
        """The term itself and its ancestors."""
        return reachable([term], along(self.parents))

    def link(self, term: str, parent: str) -> bool:
        """Whether the link was made."""
        if is_safe := term not in self.above(parent):
            self.parents[term].add(parent)
        return is_safe
