"""A SPARQL update, taken apart into its operations. Templates and patterns stay text."""

from dataclasses import dataclass, field

from kg.store.sparql.tree import Node, Tree


@dataclass
class Operation:
    """`verb` is MODIFY, or one such as CLEAR whose `graphs` are IRI terms, DEFAULT, NAMED or ALL.

    A MODIFY without a `where` is INSERT DATA or DELETE DATA. `prologue` has the declarations that
    its texts need.
    """

    prologue: str
    text: str
    verb: str = "MODIFY"
    graphs: list[str] = field(default_factory=list)
    silent: bool = False
    delete: str = ""
    insert: str = ""
    where: str = ""
    within: str = ""
    using: list[str] = field(default_factory=list)
    using_named: list[str] = field(default_factory=list)


def operations(tree: Tree, base: str) -> list[Operation]:
    found, prefixes = [], {}
    for node in tree.root.children:
        if node.kind == "base":
            base = node.children[0].value[1:-1]
        elif node.kind == "prefix":
            prefixes[node.value] = f"PREFIX {node.value}: {node.children[0].value} "
        elif node.kind != "version":
            found.append(_operation(tree, node, f"BASE <{base}> {''.join(prefixes.values())}"))
    return found


def _operation(tree: Tree, node: Node, prologue: str) -> Operation:
    if node.kind == "manage":
        graphs = [graph.value for graph in node.parts("iri", "graphs")]
        # Written anew, because Oxigraph would read the start of `graph:go` as the keyword.
        targets = " TO ".join(f"GRAPH {graph}" if ":" in graph else graph for graph in graphs)
        text = f"{node.value} {targets}"
        return Operation(prologue, text, node.value, graphs, bool(node.part("silent")))
    operation = Operation(prologue, tree.source(node))
    for part in node.children:
        match part.kind:
            case "template":
                operation.delete = operation.where = tree.source(part)
            case "delete":
                operation.delete = tree.source(part.children[0])
            case "insert":
                operation.insert = tree.source(part.children[0])
            case "group":
                operation.where = tree.source(part)
            case "with":
                operation.within = part.children[0].value
            case "using":
                graphs = operation.using_named if part.value else operation.using
                graphs.append(part.children[0].value)
    return operation
