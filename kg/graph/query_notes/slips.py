"""Mistyped variables, which show in the text of a query alone."""

from collections.abc import Iterator

from kg.store.sparql.tree import Kind, Node

_BINDERS: tuple[Kind, ...] = ("triples", "values", "bind", "as", "graph")


def unbound(form: Node) -> Iterator[str]:
    """Variables that are selected, filtered or sorted by, and that nothing gives a value."""
    bound = list(dict.fromkeys(name for node in form.walk(*_BINDERS) for name in node.in_scope()))
    readers = {
        "projection": "SELECT", "filter": "A FILTER", "order_by": "ORDER BY", "group_by": "GROUP BY"
    }  # fmt: skip
    for node in form.walk("projection", "filter", "order_by", "group_by"):
        for name in (variable.value for variable in node.walk("variable")):
            if name not in bound:
                from kg.graph.query_notes.inquiry import nearest

                hint = f" Did you mean ?{other}?" if (other := nearest(name, bound, 65)) else ""
                yield f"{readers[node.kind]} reads ?{name}, which no pattern gives a value.{hint}"
                bound.append(name)


def unconnected(form: Node) -> str:
    """Two patterns that no variable links, directly or through others."""
    islands: list[tuple[set[str], list[Node]]] = []
    for node in (node for group in form.parts("group") for node in group.children):
        names = {found.value for found in node.walk("variable", "blank") if found.value}
        patterns = [node] if names and node.kind == "triples" else []
        for island in [island for island in islands if island[0] & names]:
            islands.remove(island)
            names, patterns = names | island[0], island[1] + patterns
        islands.append((names, patterns))
    firsts = [v.value for _, patterns in islands for p in patterns[:1] for v in _first_variable(p)]
    if len(firsts) < 2:
        return ""
    return (
        f"Nothing links ?{firsts[0]} to ?{firsts[1]}, so each match of one is paired with each "
        "match of the other, which can take long. Is a variable mistyped?"
    )


def _first_variable(pattern: Node) -> list[Node]:
    return list(pattern.walk("variable"))[:1]
