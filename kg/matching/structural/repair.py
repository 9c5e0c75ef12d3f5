"""Keeping two sources coherent when they are joined by equivalences.

The reasoning is that of is_a, disjointness, domains and ranges. It is sound but not complete.
Each property stands for two classes, its subjects and its values.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kg.matching.terminology import CLASS, Terminology
from kg.reachability import predecessors

Pair = tuple[int, int]


class Incoherence(NamedTuple):
    """Why a pair cannot be added, and the earlier pairs that take part."""

    reason: str
    others: list[Pair]


class Merger:
    """The two hierarchies as one graph, to which pairs are added while it stays coherent."""

    def __init__(self, source: Terminology, target: Terminology) -> None:
        self._names: list[str] = []
        self._up: list[list[int]] = []
        self._disjoint: dict[int, list[int]] = defaultdict(list)
        self._values: dict[int, int] = {}
        self._is_a: dict[int, list[int]] = {}
        self._starts = self._include(source), self._include(target)
        self._down: list[list[int]] = [[] for _ in self._up]
        for node, parents in enumerate(self._up):
            for parent in parents:
                self._down[parent].append(node)
        self._twins: dict[int, dict[int, Pair]] = defaultdict(dict)
        # Bit sets of the disjoint classes that a node is below, and of those that it must not be.
        bits = {node: 1 << place for place, node in enumerate(self._disjoint)}
        self._within, self._outside = [0] * len(self._up), [0] * len(self._up)
        for node, others in self._disjoint.items():
            self._inherit([node], bits[node], sum(bits[other] for other in set(others)))

    def _node(self, name: str, parents: list[int]) -> int:
        self._names.append(name)
        self._up.append(parents)
        return len(self._up) - 1

    def _include(self, source: Terminology) -> int:
        start = len(self._up)
        for place, entity in enumerate(source.entities):
            label = f"'{entity.label or entity.iri}'"
            required = [link.relation for link in entity.links if link.required]
            above = entity.parents + required + _common(source, entity.domain)
            name = label if entity.kind == CLASS else f"the domain of {label}"
            self._node(name, [start + parent for parent in above])
            self._is_a[start + place] = [start + parent for parent in entity.parents]
            if entity.disjoint:
                self._disjoint[start + place] = [start + other for other in entity.disjoint]
        properties = {p: e for p, e in enumerate(source.entities) if e.kind != CLASS}
        for place, entity in properties.items():
            above = [start + parent for parent in _common(source, entity.range)]
            self._values[start + place] = self._node(f"the range of '{entity.label}'", above)
        for place, entity in properties.items():
            above = [self._values[start + p] for p in entity.parents if p in properties]
            above += [start + inverse for inverse in entity.inverses]
            self._up[self._values[start + place]] += above
            self._up[start + place] += [
                self._values[start + i] for i in entity.inverses if i in properties
            ]
        # A value that must exist is both in its restriction's filler and in the property's range.
        owners = {link: e.label for e in source.entities for link in e.links if link.required}
        for (relation, filler, _), owner in owners.items():
            if filler >= 0 and relation in properties:
                name = f"the '{properties[relation].label}' of '{owner}'"
                self._node(name, [start + filler, self._values[start + relation]])
        return start

    def _inherit(self, nodes: list[int], within: int, outside: int) -> dict[int, tuple[int, int]]:
        """Pass bits down from the nodes. Returns what each changed node held before."""
        before = {}

        def pass_on(node: int) -> Iterable[int]:
            old = self._within[node], self._outside[node]
            if (old[0] | within, old[1] | outside) == old:
                return ()
            before[node] = old
            self._within[node] |= within
            self._outside[node] |= outside
            return *self._down[node], *self._twins.get(node, ())

        predecessors(nodes, pass_on)
        return before

    def _ascend(self, start: int, up: list[list[int]] | dict[int, list[int]]) -> dict[int, int]:
        """Every node above `start`, with the node from which it was first reached."""
        return predecessors([start], lambda node: (*up[node], *self._twins.get(node, ())))

    def _path(self, came_from: dict[int, int], node: int) -> Iterator[Pair | None]:
        """For each step on the way to `node`, its pair, or None for an is_a step."""
        while (previous := came_from[node]) != node:
            yield self._twins.get(previous, {}).get(node)
            node = previous

    def _cycle(self, one: int, other: int) -> Incoherence | None:
        for low, high in (one, other), (other, one):
            came_from = self._ascend(low, self._is_a)
            if high in came_from and low not in self._ascend(high, self._is_a):
                steps = [pair for pair in self._path(came_from, high) if pair]
                reason = f"closes an is_a cycle: {self._names[low]} is below {self._names[high]}"
                return Incoherence(reason, steps)
        return None

    def _clash(self, node: int) -> Incoherence:
        came_from = self._ascend(node, self._up)
        one, other = next(
            (one, other)
            for one in came_from
            for other in self._disjoint.get(one, ())
            if other in came_from
        )
        steps = [pair for end in (one, other) for pair in self._path(came_from, end) if pair]
        return Incoherence(
            f"makes {self._names[node]} unsatisfiable: "
            f"{self._names[one]} and {self._names[other]} are disjoint",
            steps,
        )

    def add(self, pair: Pair, *, force: bool = False) -> Incoherence | None:
        """Join a pair, unless it causes a conflict. A forced pair is joined even then."""
        one, other = self._starts[0] + pair[0], self._starts[1] + pair[1]
        joins = [(one, other)]
        if one in self._values and other in self._values:
            joins.append((self._values[one], self._values[other]))
        conflict = self._cycle(one, other)
        if conflict and not force:
            return conflict
        before: dict[int, tuple[int, int]] = {}
        for one, other in joins:
            self._twins[one][other] = self._twins[other][one] = pair
            within = self._within[one] | self._within[other]
            outside = self._outside[one] | self._outside[other]
            before = self._inherit([one, other], within, outside) | before
        for node, (within, outside) in before.items():
            was_satisfiable = not within & outside
            if not conflict and was_satisfiable and self._within[node] & self._outside[node]:
                conflict = self._clash(node)
        if conflict and not force:
            for node, old in before.items():
                self._within[node], self._outside[node] = old
            for one, other in joins:
                del self._twins[one][other], self._twins[other][one]
        return conflict and Incoherence(conflict.reason, sorted(set(conflict.others) - {pair}))


def _common(source: Terminology, union: list[int]) -> list[int]:
    """The classes that hold all of a union."""
    if len(union) < 2:
        return union
    return sorted(set.intersection(*({place, *source.ancestors(place)} for place in union)))
