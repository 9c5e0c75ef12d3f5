"""Why Oxigraph rejects a request whose grammar is sound. Its own messages seldom say."""

import re
from collections.abc import Iterator

import pyoxigraph as ox

from kg.errors import QuerySyntaxError
from kg.formats.identifiers import USUAL
from kg.store.sparql.mistakes import did_you_mean, syntax_error
from kg.store.sparql.parser import parse
from kg.store.sparql.text import as_written
from kg.store.sparql.tree import Node, Tree

Fault = tuple[Node, str]

# Prefixes that other endpoints declare for their users.
_FOREIGN = {
    "bif": " It is Virtuoso's own. To search text, write FILTER CONTAINS(?text, ...).",
    "taxon": " Write NCBITaxon: here.",
    "up": " It is UniProt's. Genes here have ol:symbol, ol:taxon and ol:annotatedWith.",
}


def rejection(completed: str, error: SyntaxError) -> QuerySyntaxError:
    """`completed` has its prefixes declared, as the engine needs them."""
    tree = parse(text := as_written(completed))
    for prefix in parse(completed).undeclared:
        start = tree.undeclared[prefix]
        advice = _FOREIGN.get(prefix) or did_you_mean(prefix, [*tree.prefixes, *USUAL.namespaces])
        if not advice and re.compile(r"\w+:\d{5}").match(text, start):
            advice = f" Did you mean {prefix.upper()}?"
        advice = advice or f" Add `PREFIX {prefix}: <...>`."
        cause = f"The prefix {prefix}: is not declared.{advice}"
        return syntax_error(text, start, start + len(prefix) + 1, cause)
    for node, cause in _faults(tree):
        return syntax_error(text, node.start, node.end, cause)
    line, column, said = 1, 1, error.msg
    if place := re.match(r"error at (\d+):(\d+): (.*)", said, re.DOTALL):
        line, column, said = int(place[1]), int(place[2]), place[3]
    before = sum(len(passed) + 1 for passed in completed.split("\n")[: line - 1])
    at = min(len(text), max(0, before + column - 1 - len(completed) + len(text)))
    # Among the tokens that it expected, Oxigraph lists its objections as sentences.
    objection = re.search(r"[A-Z][A-Za-z]* [a-z][A-Za-z -]{10,200}", said)
    cause = f"{objection[0]}." if objection else "SPARQL does not allow what ends here."
    return syntax_error(text, at, at, cause)


def _faults(tree: Tree) -> Iterator[Fault]:
    for node in tree.root.walk():
        match node.kind:
            case "select":
                yield from _of_projection(node)
            case "group":
                yield from _of_group(node)
            case "call" | "aggregate" if not _takes(node.value, len(node.children)):
                counts = [str(count) for count in range(5) if _takes(node.value, count)]
                plural = "s" * (counts != ["1"])
                yield node, f"{node.value} takes {' or '.join(counts)} argument{plural}."
            case "literal" if odd := re.match(r"""(?:[^\\]|\\[tbnrf"'\\uU])*+(\\.)""", node.value):
                yield node, f"A backslash in text is written twice: \\{odd[1]}."
            case "iri" if node.value[0] == "<":
                try:
                    ox.NamedNode(node.value[1:-1])
                except ValueError as error:
                    yield node, f"This is not a whole, valid IRI: {error}."
            case "modify" if not node.part("group"):
                for variable in node.walk("variable"):
                    yield (
                        variable,
                        "DATA takes no variables. Leave DATA out, and add WHERE { ... }.",
                    )
            case "delete" | "delete_where":
                for blank in node.walk("blank", "blank_list"):
                    yield blank, "DELETE takes no blank nodes. Use a variable."


def _takes(function: str, count: int) -> bool:
    if function in ("COUNT", "GROUP_CONCAT"):
        return count < 2 + (function != "COUNT")
    try:
        ox.Store().query(f"SELECT ({function}({', '.join(['?x'] * count)}) AS ?y) {{}}")
    except SyntaxError:
        return False
    return True


def _of_projection(select: Node) -> Iterator[Fault]:
    projection, grouping = select.children[0], select.part("group_by")
    keys = [_column(key).value for key in grouping.children] if grouping else []
    is_grouped = grouping or any(projection.walk("aggregate"))
    if grouping and not projection.children:
        yield projection, "With GROUP BY, list the variables in place of `*`."
    taken = set(keys if is_grouped else select.parts("group")[0].in_scope())
    seen = set()
    for column in projection.children:
        name = (variable := _column(column)).value
        if name in seen:
            yield variable, f"?{name} is selected twice."
        if column.kind == "as" and name in taken:
            yield variable, f"?{name} is already in use. Give the result another name."
        for loose in _outside_aggregates(column.children[0] if column.children else column):
            if is_grouped and loose.value not in taken:
                advice = f"Add it to GROUP BY, or select (SAMPLE(?{loose.value}) AS ?one)."
                yield loose, f"?{loose.value} is neither grouped nor aggregated. {advice}"
        seen.add(name)


def _of_group(group: Node) -> Iterator[Fault]:
    bound = set[str]()
    for part in group.children:
        if part.kind == "bind" and (target := part.children[1]).value in bound:
            yield target, f"?{target.value} already has a value. Use another name, or FILTER."
        if part.kind in ("filter", "bind") and not any(part.walk("select")):
            for aggregate in part.walk("aggregate"):
                yield (
                    aggregate,
                    f"{aggregate.value} belongs in SELECT, or in HAVING after GROUP BY.",
                )
        bound.update(part.in_scope())


def _column(node: Node) -> Node:
    return node.children[1] if node.kind == "as" else node


def _outside_aggregates(expression: Node) -> list[Node]:
    inside = {node for outer in expression.walk("aggregate", "exists") for node in outer.walk()}
    return [variable for variable in expression.walk("variable") if variable not in inside]
