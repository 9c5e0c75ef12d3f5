"""The SPARQL that shapes may not hold: what SHACL forbids, and what reads outside the store."""

from collections.abc import Iterator, Sequence

from kg.errors import QuerySyntaxError
from kg.formats.triples import Triple, value_of
from kg.store.sparql.parser import parse
from kg.store.sparql.tree import Node
from kg.vocab import SH

_QUERIES = {SH.select, SH.ask, SH.construct}
_PRE_BINDERS = {SH.sparql, SH.validator, SH.nodeValidator, SH.propertyValidator}
_INSTEAD = {"minus": "FILTER NOT EXISTS", "values": "FILTER with IN"}
_PRE_BOUND = ("this", "shapesGraph", "currentShape")


def forbidden(triples: Sequence[Triple]) -> Iterator[str]:
    """What is wrong with each query of a shapes graph, and what to do about it."""
    pre_bound = {value for _, predicate, value in triples if predicate in _PRE_BINDERS}
    off = {s for s, p, value in triples if p == SH.deactivated and value.startswith('"true"')}
    for subject, predicate, value in triples:
        if predicate in _QUERIES and value[0] == '"' and subject not in off:
            try:
                root = parse(value_of(value)).root
            except QuerySyntaxError as error:
                yield str(error).partition("\n")[0].partition(": ")[2].rstrip(".")
                continue
            for node in root.walk("service", "from"):
                yield f"{node.kind.upper()} would read outside the dataset. Load that data instead"
            if subject in pre_bound:
                yield from _against_pre_binding(root)


def _against_pre_binding(root: Node) -> Iterator[str]:
    """Appendix A of the SHACL recommendation lists these."""
    for node in root.walk():
        if node.kind in _INSTEAD:
            yield f"SHACL forbids {node.kind.upper()} in a constraint. Use {_INSTEAD[node.kind]}"
        elif node.kind in ("as", "bind") and (name := node.children[1].value) in _PRE_BOUND:
            yield f"SHACL forbids giving ${name} a value with AS. Use another variable"
        elif node.kind == "group" and node.part("select") and "this" not in node.in_scope():
            yield "SHACL forbids a subquery that does not return $this. Select it there"
