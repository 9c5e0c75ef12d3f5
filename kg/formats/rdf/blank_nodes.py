"""Blank-node labels that depend on what is said of a node, and on nothing else."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import blake2b

from kg.formats.rdf.statements import Statements

# Telling look-alike nodes apart is quadratic. Past this many steps they keep their input order.
_REFINEMENT_BUDGET = 500_000


def referrers(statements: Statements) -> Statements:
    """For each blank node that is an object, the subjects and predicates that point to it."""
    pointing: Statements = defaultdict(list)
    for subject, pairs in statements.items():
        for predicate, value in pairs:
            if value[0] == "_":
                pointing[value].append((subject, predicate))
    return dict(pointing)


def stable_labels(
    nodes: Iterable[str], statements: Statements, pointing: Statements
) -> dict[str, str]:
    """New labels for these nodes and all blank nodes joined to them.

    An edit changes only the labels of the joined group that it touches.
    """
    labels: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for start in nodes:
        if start in labels:
            continue
        colours, links = _group(start, statements, pointing)
        order = [start] if len(colours) == 1 else _order(dict(colours), links)
        place = {node: index for index, node in enumerate(order)}
        shape = [(colours[node], sorted((p, place[n]) for p, n in links[node])) for node in order]
        digest = _digest(shape)
        copy = f"c{copies[digest]}" if digest in copies else ""
        copies[digest] += 1
        for node, index in place.items():
            labels[node] = f"_:n{digest}{copy}x{index}" if index else f"_:n{digest}{copy}"
    return labels


def _digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=8).hexdigest()


def _group(
    start: str, statements: Statements, pointing: Statements
) -> tuple[dict[str, str], Statements]:
    """The blank nodes joined to one: what names each is tied to, and its blank neighbours."""
    colours: dict[str, str] = {}
    links: Statements = {}
    waiting = [start]
    while waiting:
        if (node := waiting.pop()) in colours:
            continue
        incoming = [("^" + predicate, subject) for subject, predicate in pointing.get(node, ())]
        edges = [*statements.get(node, ()), *incoming]
        colours[node] = " ".join(sorted(p + ("_" if o[0] == "_" else o) for p, o in edges))
        links[node] = [edge for edge in edges if edge[1][0] == "_"]
        waiting += [neighbour for _, neighbour in links[node]]
    return colours, links


def _order(colours: dict[str, str], links: Statements) -> list[str]:
    """Colour refinement; nodes that it cannot tell apart are singled out one at a time."""
    distinct = len(set(colours.values()))
    for _ in range(_REFINEMENT_BUDGET // sum(map(len, links.values()))):
        if distinct == len(colours):
            break
        colours = {
            node: _digest((colour, sorted((p, colours[other]) for p, other in links[node])))
            for node, colour in colours.items()
        }
        sizes = Counter(colours.values())
        if len(sizes) == distinct:
            tied = min(colour for colour, size in sizes.items() if size > 1)
            colours[next(node for node in colours if colours[node] == tied)] += "!"
        distinct = len(set(colours.values()))
    return sorted(colours, key=colours.__getitem__)
