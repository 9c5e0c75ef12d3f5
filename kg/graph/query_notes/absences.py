"""Why a query found nothing: the parts of it that nothing in the store can match."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice

from kg.errors import KgError
from kg.formats.triples import literal, parse_literal, value_of
from kg.graph.default_graph import visible
from kg.graph.query_inputs import gene_named, relation_named, term_named
from kg.graph.query_notes.inquiry import BELOW, SAMPLE, Inquiry, nearest, needed
from kg.resources import resource
from kg.store.backend import select
from kg.store.sparql.tree import Node
from kg.vocab import OBO, OL, OWL, RDF

# Bounds on the work of explaining.
_MOST_CHECKS, _MOST_FOUND, _MOST_VALUES = 40, 3, 100_000
_UNIPROT = "<http://purl.uniprot.org/core/"
_FOR_UNIPROT = {
    "Protein": "ol:Gene", "organism": "ol:taxon", "classifiedWith": "ol:annotatedWith",
    "mnemonic": "ol:symbol", "encodedBy": "ol:symbol", "recommendedName": "ol:geneName",
}  # fmt: skip


def _local(term: str) -> str:
    return re.split("[/#]", term[1:-1])[-1]


def _of_uniprot(term: str) -> str:
    own = _FOR_UNIPROT.get(_local(term))
    advice = f"Write {own} here." if own else "The manual's graph model lists the store's own."
    return f"{term} belongs to the vocabulary of UniProt's endpoint. {advice}"


class Absences(Inquiry):
    def reasons(self) -> list[str]:
        known = (*self._view.named_graphs, *self._view.default_graphs)
        for word, graphs in ("FROM", self._default), ("GRAPH", self._graph_names()):
            for graph in graphs:
                if graph not in known:
                    advice = f"Without {word}, a query reads the store. `kg list` shows its graphs."
                    return [f"There is no graph {graph}. {advice}"]
        found = dict[str, None]()
        for reason in filter(None, islice(self._checks(), _MOST_CHECKS)):
            found[reason] = None
            if len(found) == _MOST_FOUND:
                break
        return list(found)

    def of_steps(self, steps: Sequence[str]) -> Iterator[str]:
        """Of a result that has rows. One of our own properties may well be unused."""
        strangers = [step for step in steps if step not in self._own_names]
        return filter(None, map(self._of_property, strangers[:_MOST_CHECKS]))

    def _checks(self) -> Iterator[str]:
        patterns = [p for node in self._nodes if node.kind == "triples" for p in node.patterns()]
        for subject, verb, value in patterns:
            subjects, values = self._constants(subject), self._constants(value)
            faults = chain(
                (self._of_property(step.value) for step in needed(verb) if step.kind == "iri"),
                (self._of_node(term) for term in (*subjects, *values) if term[0] == "<"),
                (self._of_value(verb, term) for term in values),
                (self._of_subject(term, verb) for term in subjects),
            )
            yield next(filter(None, faults), "")
        for node in self._nodes:
            if node.kind == "filter":
                yield from self._of_filter(node, patterns)
            elif node.kind == "describe":
                yield from (self._of_node(iri.value) for iri in node.children[0].parts("iri"))

    def _of_filter(self, test: Node, patterns: Sequence[tuple[Node, Node, Node]]) -> Iterator[str]:
        for node in needed(test):
            if node.kind == "call" and node.value == "LANG":
                for _, verb, value in patterns:
                    is_read = verb.kind == "iri" and value.value == node.children[0].value
                    if is_read and not self._has(f'?s {verb.value} ?o FILTER (LANG(?o) != "")'):
                        yield f'No {self._short(verb.value)} has a language tag: LANG gives "".'

    def _graph_names(self) -> Iterator[str]:
        names = (node.children[0] for node in self._nodes if node.kind == "graph")
        return (name.value for name in names if name.kind == "iri")

    def _constants(self, end: Node) -> list[str]:
        """What stands at one end of a pattern, also by way of VALUES or FILTER."""
        found = [end]
        for node in self._nodes if end.kind == "variable" else ():
            if node.kind == "operator" and node.value in ("=", "IN"):
                if any(part.value == end.value for part in node.parts("variable")):
                    found += node.children
            elif node.kind == "values":
                names = [variable.value for variable in node.parts("variable")]
                if end.value in names:
                    found += (row.children[names.index(end.value)] for row in node.parts("row"))
        return [self._written(node) for node in found[:6] if node.kind in ("iri", "literal")]

    def _elsewhere(self, what: str, pattern: str) -> str:
        for dataset in self._view.datasets.values():
            if not set(dataset.graphs) <= set(self._graphs) and self._has(pattern, dataset.graphs):
                return (
                    f"{what} occurs in the dataset {dataset.name}, which the query does not read. "
                    f"Name it with --graph {dataset.name}."
                )
        return ""

    @cached_property
    def _own_names(self) -> list[str]:
        vocabulary = resource("ontologies", "ontoloom.ttl").read_text(encoding="utf-8")
        return [f"<{OL.base}{name}>" for name in re.findall(r"(?m)^ol:(\w+)", vocabulary)]

    @cached_property
    def _properties(self) -> list[str]:
        samples = (self._column("?s ?x ?o", SAMPLE, [graph]) for graph in self._graphs)
        declared = self._column(f"?x a {OWL.AnnotationProperty}", SAMPLE)
        return list(dict.fromkeys(chain(*samples, declared, self._own_names)))

    def _of_property(self, term: str) -> str:
        if self._has(pattern := f"?s {term} ?o"):
            return ""
        name = self._short(term)
        if elsewhere := self._elsewhere(name, pattern):
            return elsewhere
        if term.startswith(_UNIPROT):
            return _of_uniprot(term)
        hint, local = "", _local(term)
        relation = relation_named(self._view, re.sub("(?<=[a-z])(?=[A-Z])", "_", local))
        if relation and relation != term:
            hint = f" The relation {local} is {self._short(relation)}."
        elif term not in self._own_names and not re.search(r"\d{4}", local):
            held = {
                _local(other): other for other in self._properties if self._has(f"?s {other} ?o")
            }
            if close := nearest(local, list(held), 70):
                hint = f" The nearest that does is {self._short(held[close])}."
        return f"The property {name} occurs nowhere.{hint}"

    def _of_node(self, term: str) -> str:
        if self._has(pattern := f"{{ {term} ?p ?o }} UNION {{ ?s ?p {term} }}"):
            return self._of_retired(term)
        name = self._short(term)
        if elsewhere := self._elsewhere(name, pattern):
            return elsewhere
        if self._has(f"?s ?p {(text := literal(name))}"):
            return f"{name} occurs only as text. Write it in quotes: {text}."
        if term.startswith(_UNIPROT):
            return _of_uniprot(term)
        close = self._node_like(term)
        return f"{name} occurs nowhere." + (f" The nearest that does is {close}." * bool(close))

    def _of_retired(self, term: str) -> str:
        if not self._has(f"{term} a {OL.RetiredTerm}"):
            return ""
        live = " and ".join(map(self._short, self._column(f"{term} {OL.resolvesTo} ?x", 5)))
        if not live:
            return f"{self._short(term)} is obsolete and has no replacement."
        return f"{self._short(term)} is merged or obsolete. Use {live}."

    def _node_like(self, term: str) -> str:
        name, local = self._view.prefixes.contract(term), _local(term)
        prefix, _, rest = name.partition(":")
        spellings = [name, local, rest]
        if rest.isdigit() and term.startswith(f"<{OBO.base}"):
            spellings = [f"{prefix.upper()}:{int(rest[:20]):07}"]
        elif rest.isdigit():
            spellings = [name]
        for spelling in spellings:
            if found := self._named_so(spelling):
                return self._short(found)
        if re.search(r"\d{4}", local):
            return self._one_slip_from(term)
        kinds = [f"<{OWL.base}Class>", *(n for n in self._own_names if _local(n)[0].isupper())]
        held = {_local(kind): kind for kind in kinds if self._has(f"?s {RDF.type} {kind}")}
        return self._short(held[close]) if (close := nearest(local, list(held))) else ""

    def _one_slip_from(self, term: str) -> str:
        """An id that is this one with a digit too many, or with two neighbours swapped."""
        start = max(len(term) - 11, len(term[:-1].rstrip("0123456789")))
        places = range(start, len(term) - 1)
        slips = [term[:at] + term[at + 1 :] for at in places]
        slips += (term[:at] + term[at + 1] + term[at] + term[at + 2 :] for at in places[:-1])
        return next((self._short(slip) for slip in slips if self._has(f"{slip} ?p ?o")), "")

    def _named_so(self, name: str) -> str:
        for find, kind in ((gene_named, "annotations"), (term_named, "ontology")):
            if name and visible(self._view.of_kind(kind)):
                with suppress(KgError):
                    if self._has(f"{(found := find(self._view, name))} ?p ?o"):
                        return found
        return ""

    def _of_subject(self, term: str, verb: Node) -> str:
        if verb.kind != "iri" or self._has(f"{term} {verb.value} ?o"):
            return ""
        name, step = self._short(term), self._short(verb.value)
        if self._has(f"?s {verb.value} {term}"):
            return f"{name} has no {step}, but is the object of some. Swap the two ends."
        if term[0] == "<":
            return f"{name} has no {step}.{self._what_it_has(term)}"
        if term[0] == '"' and self._has(f"{self._view.prefixes.expand(value_of(term))} ?p ?o"):
            return f"{name} is text. Write the id {value_of(term)}, without quotes."
        holders = map(self._short, self._column(f"?s ?x {term}", 1))
        hint = "".join(f" Write ?x {holder} {name} ; {step} ..." for holder in holders)
        return f"{name} is text, and only an id or a variable can have a property.{hint}"

    def _of_value(self, verb: Node, term: str) -> str:
        last = verb.children[-1] if verb.kind == "sequence" else verb
        is_text = term[0] != "<"
        if last.kind == "alternative" and is_text:
            faults = [self._of_value(choice, term) for choice in last.children]
            return faults[0] if all(faults) else ""
        if last.kind == "repeat" and is_text:
            last = last.children[0]
        if last.kind != "iri":
            return ""
        if self._has(f"?s {last.value} {term}"):
            return ""
        fault = f"Nothing has {self._short(last.value)} {self._short(term)}."
        if is_text:
            return fault + self._instead_of_text(last.value, term)
        if self._has(f"?s {last.value} {(text := literal(self._short(term)))}"):
            return f"{fault} It is text there: write {text}."
        if self._has(f"{term} {last.value} ?o") and not self._has(f"{term} a {OL.Term}"):
            return f"{fault} That is the subject of some. Swap the two ends."
        if last.value == RDF.type and self._has(f"{term} a {OL.Term}"):
            return f"{fault} For the terms below it, write rdfs:subClassOf+."
        return fault + BELOW * (last.value == OL.annotatedWith)

    def _instead_of_text(self, verb: str, term: str) -> str:
        [[term]] = select(
            self._view.snapshot, f"SELECT ?x {{ VALUES ?x {{ {term} }} }}", self._graphs
        )
        text, step = parse_literal(term).text, self._short(verb)
        holders = self._column(f"?s ?x {term}", SAMPLE)
        [usual] = self._column(f"?s {verb} ?x", 1)
        if usual[0] != '"':
            prefix = self._short(usual).partition(":")[0]
            for found in map(self._view.prefixes.expand, (text, f"{prefix}:{text}")):
                if self._has(f"?s {verb} {found}"):
                    return f" Write the id {self._short(found)}, without quotes."
            for holder in holders:
                if self._has(f"{{ SELECT ?n {{ ?n {holder} {term} }} LIMIT 1 }} ?s {verb} ?n"):
                    return f" Write {step}/{self._short(holder)} {self._short(term)}."
            return f" The values of {step} are nodes, not text."
        if datatype := parse_literal(usual).datatype:
            is_alike = datatype == parse_literal(term).datatype
            return "" if is_alike else f" Its values have a type, as in {self._short(usual)}."
        for spelling in literal(text), f"{literal(text)}@en":
            if self._has(f"?s {verb} {spelling}"):
                return f" The language tag counts: write {self._short(spelling)}."
        values = {
            parse_literal(v).text: v
            for v in self._column(f"?s {verb} ?x", _MOST_VALUES)
            if v[0] == '"'
        }
        close = text if text in values else nearest(text, list(values))
        if holders and not (close and nearest(text, [close], 100)):
            return f" It is a value of {', '.join(map(self._short, holders[:3]))}."
        return f" The nearest value is {self._short(values[close])}." if close else ""
