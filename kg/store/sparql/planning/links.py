"""One triple pattern or path: the graphs in which to look for it, and what that costs.

Oxigraph looks a pattern up once in each graph of the default graph. Naming the graphs that
have its property gives the same rows several times sooner.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from kg.store.sparql.planning.algebra import Link, Variables
from kg.store.sparql.planning.counts import Counts, Usage
from kg.store.sparql.tree import Node, Tree
from kg.vocab import OL

# In microseconds: finding a place in an index, and reading on from there.
SEEK, ROW = 10.0, 0.6
# How many matches of a constant are counted. A path takes a seek for each.
TRIPLES_TRIED, PATHS_TRIED = 5_000, 600

# No triple has this property, so only a path of length zero matches.
_STAY = f"{OL.nothing}?"


class Way(NamedTuple):
    """A way to run a step once. `values` has how many different ones each variable takes."""

    text: str
    rows: float
    cost: float
    values: Mapping[str, float]


def may_be_empty(path: Node) -> bool:
    """Whether a path can have length zero, and so match any node of the graph."""
    if path.kind == "repeat" and path.value != "+":
        return True
    parts = map(may_be_empty, path.children)
    return all(parts) if path.kind == "sequence" else any(parts)


class Links:
    def __init__(
        self,
        tree: Tree,
        counts: Counts,
        default: Sequence[str],
        named: Sequence[str],
        *,
        has_choice: bool,
        may_overlap: bool,
    ) -> None:
        self._may_overlap = may_overlap
        self._tree, self._counts, self._has_choice = tree, counts, has_choice
        self._default, self._named = tuple(default), tuple(named)
        assert tree.form
        self._prologue = tree.text[: tree.form.start]
        self._homes, self._whole = cache(self._find_homes), cache(self._alone)
        self._walk = cache(self._follow)

    def way(self, link: Link, likely: Variables) -> Way:
        starts, ends = (term in likely or term[0] != "?" for term in (link.subject, link.object))
        if not self._has_choice:  # A query of one pattern is not worth counting for.
            return Way(self.text(link, anchored=starts or ends), 0, 0, {})
        rows, cost, values = self._whole(link)
        if given := likely & link.mentioned:
            if link.path.kind in ("iri", "variable") or link.subject[0] + link.object[0] != "??":
                for name in given:
                    rows /= values[name]
            else:
                rows = self._walk(link, link.path, starts)[0] / (
                    values[link.object] if starts and ends else 1
                )
            if link.path.kind == "iri":
                cost = SEEK * self._seeks(link) + rows * ROW
            elif starts or ends:
                cost = self._walk(link, link.path, starts)[1]
        return Way(self.text(link, anchored=starts or ends), rows, cost, values)

    def text(self, link: Link, *, anchored: bool) -> str:
        lookup = self._lookup(link, anchored)
        if self._may_overlap and not link.graph and self._homes(link)[1:]:
            # The default graph is a set, but Oxigraph gives a triple once for each graph.
            columns = " ".join(sorted(link.mentioned)) or "*"
            return f"{{ SELECT DISTINCT {columns} {{ {lookup} }} }}"
        return lookup

    def _lookup(self, link: Link, anchored: bool) -> str:
        subject, path, value = link.subject, link.path, link.object
        plain = f"{subject} {link.verb} {value}"
        if link.graph:
            return f"GRAPH {link.graph} {{ {plain} }}"
        homes = self._homes(link)
        if not homes and not may_be_empty(path):
            return f"{{ {plain} FILTER (false) }}"
        if not self._is_narrow(link):
            return f"{{ {plain} }}"
        if not may_be_empty(path):
            places = [f"GRAPH {graph} {{ {plain} }}" for graph in homes]
            return " UNION ".join(f"{{ {place} }}" for place in places) if homes[1:] else places[0]
        if not (anchored and link.mentioned):
            return f"{{ {plain} }}"
        # A path of length zero needs its end in some graph, not in the one with the edges.
        edge = f"({self._tree.source(path.children[0])}){'+' if path.value == '*' else ''}"
        return (
            f"{{ SELECT DISTINCT {' '.join(sorted(link.mentioned))} {{ "
            f"{{ {subject} {_STAY} {value} }} UNION "
            f"{{ GRAPH {homes[0]} {{ {subject} {edge} {value} }} }} }} }}"
        )

    def _graphs(self, link: Link) -> tuple[str, ...]:
        if not link.graph:
            return self._default
        prefix, _, local = link.graph.partition(":")
        name = (
            f"<{self._tree.prefixes[prefix]}{local}>"
            if prefix in self._tree.prefixes
            else link.graph
        )
        return (name,) if name in self._named else self._named

    def _find_homes(self, link: Link) -> tuple[str, ...]:
        if link.path.kind == "variable":
            return self._graphs(link)
        predicates = [step.value for step in link.path.walk("iri")]
        holds = self._counts.holds
        return tuple(g for g in self._graphs(link) if any(holds(g, p) for p in predicates))

    def _is_narrow(self, link: Link) -> bool:
        homes, path = self._homes(link), link.path
        if not 0 < len(homes) < len(self._default) or not set(homes) <= set(self._named):
            return False
        if may_be_empty(path) and (path.kind != "repeat" or may_be_empty(path.children[0])):
            return False
        # A path may cross from graph to graph, also by staying at a node that another one has.
        stays = any(step.value != "+" for part in path.children for step in part.walk("repeat"))
        return path.kind == "iri" or not (homes[1:] or stays)

    def _seeks(self, link: Link) -> int:
        return len(self._homes(link) if self._is_narrow(link) else self._graphs(link)) or 1

    def _usage(self, link: Link, step: Node) -> Usage:
        if step.kind == "variable":
            size = sum(self._counts.sizes.get(graph, 0) for graph in self._graphs(link))
            return Usage(size, size / 6, size / 4)
        homes = [graph for graph in self._homes(link) if self._counts.holds(graph, step.value)]
        each = [self._counts.usage(graph, step.value) for graph in homes]
        return Usage(*map(sum, zip((0, 0, 0), *each, strict=True)))

    def _follow(self, link: Link, path: Node, forward: bool) -> tuple[float, float]:
        """How many nodes a path reaches from one, and at what cost."""
        if not path.children:
            usage = self._usage(link, path)
            reach = usage.triples / max(1, usage.subjects if forward else usage.objects)
            return reach, SEEK * self._seeks(link) + reach * ROW
        forward ^= path.kind == "inverse"
        parts = [self._walk(link, part, forward) for part in path.children]
        reach, cost = sum(fan for fan, _ in parts), sum(price for _, price in parts)
        if path.kind == "sequence":
            reach, cost = 1, 0
            for fan, price in parts if forward else reversed(parts):
                reach, cost = reach * fan, cost + reach * price
        elif path.kind == "repeat":
            # Hierarchies thin out, so three levels stand for all.
            further = 0 if path.value == "?" else min(reach + reach**2 + reach**3, 300)
            reach, cost = 1 + max(reach, further), cost * (1 + further) + SEEK * len(self._default)
        return reach, cost

    def _matches(self, link: Link, most: int) -> int:
        """Of a pattern with a constant end, up to `most`."""
        count = partial(self._counts.matches, self._prologue, graphs=self._homes(link), most=most)
        if not link.mentioned:
            return 1
        if link.path.kind == "repeat" and link.path.value != "?":
            # Oxigraph walks a whole closure whatever the LIMIT, so three levels are tried first.
            edge, start = f"({self._tree.source(link.path.children[0])})", link.subject
            if start[0] == "?":
                edge, start = f"^{edge}", link.object
            below = f"{start} {edge} ?a LATERAL {{ ?a {edge} ?b }} LATERAL {{ ?b {edge} ?c }}"
            if count(pattern=below) == most:
                return most
        return count(pattern=f"{link.subject} {link.verb} {link.object}")

    def _alone(self, link: Link) -> tuple[float, float, dict[str, float]]:
        """The rows, cost and values of a pattern when none of its variables is bound."""
        path, starts = link.path, link.subject[0] != "?"
        is_step, seek = not path.children, SEEK * self._seeks(link)

        def usage() -> Usage:
            each = [self._usage(link, step) for step in path.walk("iri", "variable")]
            return Usage(*map(sum, zip(*each, strict=True)))

        if starts or link.object[0] != "?":
            most = TRIPLES_TRIED if is_step else PATHS_TRIED
            rows: float = self._matches(link, most)
            if rows == most:
                rows = max(2 * most, usage().triples / (3 if is_step else 20))
            rows = max(rows, 0.5)
            cost = seek + rows * (ROW if is_step else seek)
            return rows, cost, dict.fromkeys(link.mentioned, max(rows, 1))
        rows, subjects, objects = (max(number, 1) for number in usage())
        cost = seek + rows * ROW
        if not is_step:
            reach, price = self._walk(link, path, True)
            rows, cost = subjects * max(reach, 1), subjects * price
            if path.kind == "repeat":
                subjects = objects = max(subjects, objects)
            if may_be_empty(path):
                cost += SEEK * sum(self._counts.sizes.get(g, 0) for g in self._graphs(link))
        values = dict.fromkeys(link.mentioned, float(len(self._named) + 20))
        ends = {link.subject: subjects, link.object: objects}
        return rows, cost, values | ends
