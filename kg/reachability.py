"""Walks over edges in memory. None recurses, and each ends on a graph with cycles.

A graph is given as `steps`, a function from a node to the nodes one edge away: a term's parents,
for example, or a blank node's parts.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)
Steps = Callable[[Node], Iterable[Node]]


def along(edges: Mapping[Node, Iterable[Node]]) -> Steps[Node]:
    """The steps that a mapping lists. A node that it lacks leads nowhere."""
    return lambda node: edges.get(node, ())


def predecessors(starts: Iterable[Node], steps: Steps[Node]) -> dict[Node, Node]:
    """Each node reached, nearest first, with the one before it on a shortest path.

    The starts come first, and each is its own predecessor.
    """
    came_from = {start: start for start in starts}
    queue = list(came_from)
    for node in queue:
        for following in steps(node):
            if following not in came_from:
                came_from[following] = node
                queue.append(following)
    return came_from


def reachable(starts: Iterable[Node], steps: Steps[Node]) -> set[Node]:
    """The starts, and all that they lead to."""
    return set(predecessors(starts, steps))


def spread(starts: Iterable[Node], *edges: Mapping[Node, Iterable[Node]]) -> set[Node]:
    """`reachable` along several mappings, a level at a time, which is quicker on wide graphs."""
    level = set(starts)
    found = set(level)
    while level:
        level = {end for some in edges for node in some.keys() & level for end in some[node]}
        found |= (level := level - found)
    return found


def beyond(start: Node, steps: Steps[Node]) -> list[Node]:
    """All that a node leads to, nearest first: its ancestors, say. Never the node itself."""
    return list(predecessors([start], steps))[1:]


def distances(start: Node, steps: Steps[Node]) -> dict[Node, int]:
    """The fewest steps to each node reached, nearest first. `start` is 0 steps away."""
    found: dict[Node, int] = {}
    for node, previous in predecessors([start], steps).items():
        found[node] = 0 if node == start else found[previous] + 1
    return found


def nearest(start: Node, steps: Steps[Node], is_wanted: Callable[[Node], bool]) -> set[Node]:
    """The first wanted node on each path from `start`. Never `start` itself."""

    def steps_until_wanted(node: Node) -> Iterable[Node]:
        return () if node != start and is_wanted(node) else steps(node)

    return set(filter(is_wanted, beyond(start, steps_until_wanted)))


def most_specific(nodes: Collection[Node], parents: Steps[Node]) -> set[Node]:
    """Those of the nodes that are an ancestor of none of the others."""
    return set(nodes).difference(*(beyond(node, parents) for node in nodes))


def leading_to_cycles(edges: Collection[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
    """The edges from which a cycle can be reached, those of the cycles included."""
    # Kahn's algorithm: take off the nodes that have no way on, until none is left.
    ways_on = Counter(tail for tail, _ in edges)
    tails = defaultdict(list)
    for tail, head in edges:
        tails[head].append(tail)
    dead_ends = [node for node in tails if not ways_on[node]]
    for node in dead_ends:
        for tail in tails.get(node, ()):
            ways_on[tail] -= 1
            if not ways_on[tail]:
                dead_ends.append(tail)
    return [(tail, head) for tail, head in edges if ways_on[head]]
