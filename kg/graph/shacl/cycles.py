"""Spares a constraint that asks every target whether it lies on a cycle its walk to the root."""

import re
from collections.abc import Callable, Sequence

from kg.reachability import leading_to_cycles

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
        edges = leading_to_cycles([(lower, upper) for lower, upper in edges_of(test["property"])])
        between = leading_to_cycles([(upper, lower) for lower, upper in edges])
        named = ", ".join(sorted({node for node, _ in between if node[0] == "<"}))
        # Oxigraph takes an empty IN for an error.
        is_named = f"?this IN ({named})" if named else "false"
        may_hold = f"COALESCE(isBlank(?this) || {is_named}, true)"
        return f"IF({may_hold}, {test[0]}, {'true' if test['negated'] else 'false'})"

    return _ON_A_CYCLE.sub(narrowed, query)
