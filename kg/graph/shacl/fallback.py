"""pySHACL, for the shapes that are not compiled to SPARQL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import pyshacl
import rdflib
from pyshacl.errors import ReportableRuntimeError
from rdflib.namespace import SH as SHACL

from kg.errors import InputError
from kg.formats.triples import Triple, literal, parse_literal, value_of
from kg.graph.shacl.finding import Finding
from kg.graph.shacl.shapes import TARGETS, Shapes, local_name
from kg.store.backend import Snapshot
from kg.store.sparql.parser import parse
from kg.vocab import OL, OWL, RDF, RDFS, SH, XSD

_FLAGS = {SH.uniqueLang, SH.closed, SH.deactivated, SH.qualifiedValueShapesDisjoint}
# pySHACL refuses a query that names `$shapesGraph`, so the variable goes by another name.
_SHAPES_VARIABLE = "graph_of_shapes"


class _DataGraph(rdflib.Graph):
    """The data, whose queries may also read the shapes as a named graph."""

    def __init__(self, data: Iterable[Triple], shapes: Iterable[Triple]) -> None:
        self._dataset = rdflib.Dataset()
        super().__init__(self._dataset.store, rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
        self._shapes_name = rdflib.URIRef(value_of(OL.shapesGraph))
        as_rdflib(data, self)
        as_rdflib(shapes, self._dataset.graph(self._shapes_name))

    def query(
        self,
        query_object: Any,
        processor: Any = "sparql",
        result: Any = "sparql",
        initNs: Any = None,
        initBindings: Any = None,
        use_store_provided: bool = True,
        **options: Any,
    ) -> rdflib.query.Result:
        bound = {**(initBindings or {}), _SHAPES_VARIABLE: self._shapes_name}
        return self._dataset.query(
            query_object, processor, result, initNs, bound, use_store_provided, **options
        )


def check_with_pyshacl(
    snapshot: Snapshot,
    shapes: Shapes,
    targets: Mapping[str, Sequence[str]],
    graphs: Sequence[str],
    context: Sequence[str],
    focus: Sequence[str] | None,
) -> list[Finding]:
    """Run the shapes that `targets` names, on those nodes and on their own SPARQL targets."""

    def is_kept(subject: str, predicate: str, value: str) -> bool:
        if predicate == SH.target:
            return subject in targets
        is_class = predicate == RDF.type and value in (RDFS.Class, OWL.Class)
        return predicate not in TARGETS and not (is_class and subject in shapes.roots)

    rules = [_for_pyshacl(*triple) for triple in shapes.triples if is_kept(*triple)]
    rules += [(shape, SH.targetNode, node) for shape, nodes in targets.items() for node in nodes]
    own = [triple for graph in graphs for triple in snapshot.triples(graph)]
    beside = [triple for graph in context for triple in snapshot.triples(graph)]
    data = _DataGraph([*own, *beside], shapes.triples)
    try:
        _, report, _ = pyshacl.validate(
            data, shacl_graph=as_rdflib(rules), advanced=True, inplace=True
        )
        if isinstance(report, Exception):
            raise report
    # A query that rdflib cannot parse or run surfaces as a bare Exception.
    except Exception as error:
        files = ", ".join(sorted({str(shapes.roots[shape]) for shape in targets}))
        cause = error.message if isinstance(error, ReportableRuntimeError) else error
        raise InputError(f"{files} holds a shape that cannot run: {cause}") from error
    allowed = set(focus) if focus is not None else {term for triple in own for term in triple}
    allowed.update(*targets.values())
    return [finding for finding in findings_in(report, shapes) if finding.focus in allowed]


def _for_pyshacl(subject: str, predicate: str, value: str) -> Triple:
    """A triple of the shapes, respelt where pySHACL would read it otherwise than SHACL does."""
    if predicate in _FLAGS and value == literal("1", XSD.boolean):
        # Only the literal `true` sets a flag.
        value = literal(False)
    elif predicate in (SH.select, SH.ask) and "shapesGraph" in value:
        tree = parse(value_of(value))
        uses = (node for node in tree.root.walk("variable") if node.value == "shapesGraph")
        value = literal(tree.edited((use.start, use.end, f"${_SHAPES_VARIABLE}") for use in uses))
    return subject, predicate, value


def findings_in(report: rdflib.Graph, shapes: Shapes) -> Iterator[Finding]:
    """The results of a pySHACL report."""
    for result in report.objects(None, SHACL.result):
        said = {local_name(f"<{p}>"): _term(value) for p, value in report.predicate_objects(result)}
        path = said.get("resultPath", "")
        bound = {"this": said["focusNode"], "value": said.get("value", "")}
        yield shapes.finding(
            said["sourceShape"],
            said["sourceConstraintComponent"],
            said.get("sourceConstraint", ""),
            bound | {"path": path if path.startswith("<") else ""},
            value_of(said.get("resultMessage", '""')),
        )


def as_rdflib(triples: Iterable[Triple], into: rdflib.Graph | None = None) -> rdflib.Graph:
    """A graph that keeps blank nodes' labels and literals' spelling, so results map back."""
    graph, node = rdflib.Graph() if into is None else into, cache(_node)
    graph.addN((node(s), node(p), node(o), graph) for s, p, o in triples)
    return graph


def _node(term: str) -> rdflib.term.Identifier:
    if term[0] != '"':
        return rdflib.URIRef(term[1:-1]) if term[0] == "<" else rdflib.BNode(term[2:])
    text, datatype, language = parse_literal(term)
    return rdflib.Literal(text, language or None, datatype[1:-1] or None, normalize=False)


def _term(node: rdflib.term.Node) -> str:
    if not isinstance(node, rdflib.Literal):
        return f"_:{node}" if isinstance(node, rdflib.BNode) else f"<{node}>"
    if node.language:
        return f"{literal(str(node))}@{node.language}"
    return literal(str(node), f"<{node.datatype}>" if node.datatype else "")
