"""Spares a constraint that asks every target whether it lies on a cycle its walk to the root."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

Edges = Sequence[Sequence[str]]

_ON_A_CYCLE = re.compile(
    r"(?P<negated>NOT\s+)?EXISTS\s*\{\s*[$?]this\s+"
    r"(?P<property><[^<>\s]*>|\w*:\w+)\+\s*[$?]this\s*\}"
)


def narrow_cycle_tests(query: str, edges_of: Callable[[str], Edges]) -> str:
    """Run each `EXISTS { $this p+ $this }` only where it can hold.

    The walks together are quadratic in a hierarchy's depth, and one pass over its edges is not.
    """

    def narrowed(test: re.Match[str]) -> str:
        edges = _below_a_cycle(edges_of(test["property"]))
        between = _below_a_cycle([(upper, lower) for lower, upper in edges])
        named = ", ".join(sorted({node for node, _ in between if node[0] == "<"}))
        # Oxigraph takes an empty IN for an error.
        is_named = f"?this IN ({named})" if named else "false"
        may_hold = f"COALESCE(isBlank(?this) || {is_named}, true)"
        return f"IF({may_hold}, {test[0]}, {'true' if test['negated'] else 'false'})"

    return _ON_A_CYCLE.sub(narrowed, query)


def _below_a_cycle(edges: Edges) -> Edges:
    """The edges that are left once nodes without a way up are taken off, one after another."""
    ways_up, children = Counter(lower for lower, _ in edges), defaultdict(list)
    for lower, upper in edges:
        children[upper].append(lower)
    tops = [node for node in children if not ways_up[node]]
    while tops:
        for child in children.get(tops.pop(), ()):
            ways_up[child] -= 1
            if not ways_up[child]:
                tops.append(child)
    return [edge for edge in edges if ways_up[edge[1]]]
