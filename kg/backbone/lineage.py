"""A hierarchy under construction, which takes no link that would close a cycle."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from kg.backbone.document import Statement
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
        return reached(term, self.parents.__getitem__)

    def link(self, term: str, parent: str) -> bool:
        """Whether the link was made."""
        if is_safe := term != parent and term not in self.above(parent):
            self.parents[term].add(parent)
        return is_safe

    def lowest(self, terms: Iterable[str]) -> list[str]:
        """Those of the terms that lie above none of the others."""
        terms = set(terms)
        return sorted(terms.difference(*(self.above(term) - {term} for term in terms)))


def reached(term: str, parents: Callable[[str], Iterable[str]]) -> set[str]:
    found, waiting = set[str](), [term]
    while waiting:
        fresh = set(parents(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return found


def nearest(
    term: str, parents: Callable[[str], Iterable[str]], stays: Callable[[str], bool]
) -> set[str]:
    """The first term that stays on each way up."""
    passed = reached(
        term, lambda other: parents(other) if other == term or not stays(other) else ()
    )
    return set(filter(stays, passed - {term}))
