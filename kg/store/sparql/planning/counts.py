"""What the planner knows of the data. Each count is taken when a query first needs it."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from math import isqrt
from typing import Any, NamedTuple

from kg.formats.triples import value_of
from kg.store.backend import Queryable, select

# Counting stops here, so that it takes a moment however large the graph is.
SAMPLED = 5_000
COUNTED = 60_000
SUBJECTS_TRIED = 50
REMEMBERED = 10_000

# Given a graph, a property and how to count it, the counts: perhaps from an earlier process.
Keeper = Callable[[str, str, Callable[[], Mapping[str, Any]]], Mapping[str, Any]]


class Usage(NamedTuple):
    """How many triples a property has, and how many different subjects and objects."""

    triples: float
    subjects: float
    objects: float


class Counts:
    """Of one commit. `sizes` has the number of triples in each graph, or a guess at it."""

    def __init__(self, engine: Queryable, sizes: Mapping[str, int], keep: Keeper) -> None:
        self._engine, self.sizes, self._keep = engine, sizes, keep
        self.holds = lru_cache(REMEMBERED)(self._holds)
        self.usage = lru_cache(REMEMBERED)(self._usage)
        self.matches = lru_cache(REMEMBERED)(self._matches)

    def _holds(self, graph: str, predicate: str) -> bool:
        return self._engine.query(f"ASK {{ ?s {predicate} ?o }}", [graph]) is True

    def _usage(self, graph: str, predicate: str) -> Usage:
        if self.sizes.get(graph, 0) < SAMPLED:
            return Usage(**self._count(graph, predicate))
        return Usage(**self._keep(graph, predicate, lambda: self._count(graph, predicate)))

    def _matches(self, prologue: str, pattern: str, graphs: tuple[str, ...], most: int) -> int:
        """The rows of a pattern, up to `most`."""
        some = f"SELECT * {{ {pattern} }} LIMIT {most}"
        return self._numbers(f"{prologue} SELECT (COUNT(*) AS ?_n) {{ {some} }}", *graphs)[0]

    def _numbers(self, query: str, *graphs: str) -> list[int]:
        return [int(value_of(cell)) for cell in select(self._engine, query, graphs)[0]]

    def _count(self, graph: str, predicate: str) -> dict[str, float]:
        pattern = f"?s {predicate} ?o"
        columns = "(COUNT(*) AS ?n) (COUNT(DISTINCT ?s) AS ?ns) (COUNT(DISTINCT ?o) AS ?no)"
        sample = f"SELECT {columns} {{ SELECT * {{ {pattern} }} LIMIT {SAMPLED} }}"
        usage = Usage(*self._numbers(sample, graph))
        if usage.triples == SAMPLED:
            triples = self.matches("", pattern, (graph,), COUNTED)
            if triples == COUNTED:
                # Midway, by ratio, between what was seen and the whole graph.
                triples = isqrt(COUNTED * max(COUNTED, self.sizes.get(graph, 0)))
            # Triples come in the order of their objects, so a sample has few of each subject's.
            few = f"{{ SELECT ?s {{ {pattern} }} LIMIT {SUBJECTS_TRIED} }}"
            tried = f"{{ SELECT DISTINCT ?s {few} }} LATERAL {{ {pattern} }}"
            sizes = select(
                self._engine, f"SELECT (COUNT(*) AS ?n) {{ {tried} }} GROUP BY ?s", [graph]
            )
            # A subject is met in proportion to its triples, which the harmonic mean undoes.
            share = sum(1 / int(value_of(size)) for [size] in sizes) / len(sizes)
            usage = Usage(triples, triples * share, usage.objects * triples / SAMPLED)
        return usage._asdict()
