"""The values of a query's variables, as people type them: ids, names, symbols and text."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from kg.errors import InputError, NotFoundError
from kg.formats.identifiers import Prefixes, is_absolute, normalise_term
from kg.formats.triples import literal, parse_literal
from kg.graph.default_graph import visible
from kg.graph.view import View
from kg.store.backend import select
from kg.store.sparql.text import Binding, inputs
from kg.store.sparql.tree import Node, Tree
from kg.vocab import OL

Value = str | bool | int | float
Values = Mapping[str, Value | Sequence[Value]]

_CURIE = re.compile(r"([A-Za-z][\w.-]*):[^\s\"]+")
# The inputs of the library's queries that take a term.
_TERM_INPUTS = ("start", "parent", "term")


def term_of(value: Value, prefixes: Prefixes) -> str:
    """An id becomes an IRI, and anything else a literal. Quotes around text keep it text."""
    if not isinstance(value, str):
        return literal(value)
    if _is_quoted(value):
        return literal(parse_literal(value).text)
    bare = value.removeprefix("<").removesuffix(">")
    return prefixes.expand(bare) if is_absolute(bare) or _CURIE.fullmatch(bare) else literal(value)


def _is_quoted(value: str) -> bool:
    return len(value) > 1 and value[0] == value[-1] == '"'


def relation_named(view: View, name: str) -> str | None:
    for dataset in visible(view.of_kind("ontology")):
        with suppress(InputError):
            return view.ontology(dataset.name).path([name])[0]
    return None


def gene_named(view: View, name: str) -> str:
    refusal = NotFoundError("The store holds no annotations. Add a file with `kg load FILE`.")
    for dataset in visible(view.of_kind("annotations")):
        try:
            return view.prefixes.expand(view.annotations(dataset.name).gene(name))
        except NotFoundError as error:
            refusal = error
    raise refusal


def term_named(view: View, name: str) -> str:
    ontology, identifier = view.find_term(name)
    return ontology.look_up(identifier)[0]


class Inputs:
    """Reads each value as what the query needs in that place.

    The library's queries also follow a merged id, and refuse a name that fits nothing. In any other
    query a value that could match as it stands is left alone.
    """

    def __init__(self, view: View, tree: Tree, graphs: Sequence[str], *, is_named: bool) -> None:
        self._view, self._tree, self._graphs, self._is_named = view, tree, graphs, is_named

    def bindings(self, values: Values) -> dict[str, Binding]:
        given = {name.lstrip("?$"): value for name, value in values.items()}
        self._require(given)
        bindings = dict[str, Binding]()
        for name, value in given.items():
            place = self._place(name)
            terms = [self._term(name, place, one) for one in _listed(value)]
            bindings[name] = terms[0] if isinstance(value, Value) else terms
        return bindings

    def _require(self, given: Values) -> None:
        tree, wanted = self._tree, inputs(self._tree.text)
        used = {node.value for node in tree.root.walk("variable")}
        if strangers := [name for name in given if name not in used]:
            takes = f" It takes ${', $'.join(wanted)}." if wanted else ""
            raise InputError(f"The query has no variable ?{strangers[0]}.{takes}")
        # Some people write every variable of a SELECT with `$`, as SPARQL allows.
        is_style = tree.root.part("select") and all(
            tree.text[node.start] == "$" for node in tree.root.walk("variable")
        )
        if (missing := [name for name in wanted if name not in given]) and not is_style:
            name = missing[0]
            other = "" if self._is_named else f" To match anything, write ?{name}."
            raise InputError(f"Give a value for ${name}, as with --set {name}=VALUE.{other}")

    def _place(self, name: str) -> str:
        """`node` or `property`; a property that leads to text there; or empty if unknown."""
        for subject, verb, value in self._tree.root.patterns():
            is_here = [
                node.kind == "variable" and node.value == name for node in (subject, verb, value)
            ]
            if is_here[0] or is_here[1]:
                return "node" if is_here[0] else "property"
            if is_here[2] and (steps := _last_steps(verb)):
                for step in steps:
                    sample = f"SELECT ?o {{ ?s {step} ?o }} LIMIT 1"
                    for [found] in select(self._view.snapshot, sample, self._graphs):
                        return step if found[0] == '"' else "node"
        return ""

    def _term(self, name: str, place: str, value: Value) -> str:
        term = term_of(value, self._view.prefixes)
        if isinstance(value, bool) or _is_quoted(text := str(value).strip()):
            return term
        if place.startswith("<"):
            return self._text(place, term, text)
        if place == "property" and term[0] == '"':
            return relation_named(self._view, text) or term
        if self._is_named and name in ("gene", *_TERM_INPUTS):
            place = "gene" if name == "gene" else "term"
        if place not in ("node", "gene", "term"):
            return term
        is_plain_id = term[0] == "<" and normalise_term(text) == self._view.prefixes.contract(term)
        if (self._is_named or not is_plain_id) and not self._occurs(term):
            try:
                term = self._node(place, text)
            except NotFoundError:
                # An unknown id gives no rows, and the result says so.
                if self._is_named and term[0] == '"':
                    raise
        if place == "term" and name != "term" and term[0] == "<":
            return self._live(term)
        return term

    def _text(self, verb: str, term: str, text: str) -> str:
        spellings = [term, literal(text)]
        if verb == OL.reference and (number := re.fullmatch(r"(?i)(?:pmid:? ?)?(\d+)", text)):
            spellings.append(literal(f"PMID:{number[1]}"))
        if len(set(spellings)) == 1:
            return term
        held = (one for one in spellings if self._ask(f"?s {verb} {one}"))
        return next(held, spellings[-1] if term[0] == "<" else term)

    def _node(self, place: str, text: str) -> str:
        if place == "term":
            return term_named(self._view, text)
        try:
            return gene_named(self._view, text)
        except NotFoundError:
            if place == "gene":
                raise
        return term_named(self._view, text)

    def _live(self, term: str) -> str:
        if not self._ask(f"{term} {OL.resolvesTo} ?term"):
            return term
        identifier = self._view.prefixes.contract(term)
        return self._view.ontology_with(identifier).resolve(identifier)

    def _occurs(self, term: str) -> bool:
        if term[0] == '"':
            return not self._is_named and any(
                self._ask(f"?s {step} {term}")
                for _, verb, _ in self._tree.root.patterns()
                for step in _last_steps(verb)
            )
        return self._ask(f"{term} ?p ?o") or self._ask(f"?s ?p {term}")

    def _ask(self, pattern: str) -> bool:
        return bool(self._view.snapshot.query(f"ASK {{ {pattern} }}", self._graphs))


def _listed(value: Value | Sequence[Value]) -> Sequence[Value]:
    return [value] if isinstance(value, Value) else value


def _last_steps(path: Node) -> list[str]:
    """The properties by which a path may end."""
    if path.kind == "iri":
        return [path.value] if path.value[0] == "<" else []
    if path.kind not in ("sequence", "alternative", "repeat"):
        return []
    parts = path.children[-1:] if path.kind == "sequence" else path.children
    return [step for part in parts for step in _last_steps(part)]
