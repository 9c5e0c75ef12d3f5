"""`reason`: what follows from an ontology's logical axioms, as tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from kg.errors import AmbiguousError, InputError, NotFoundError, ShapeError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.files import File
from kg.formats.identifiers import Prefixes
from kg.formats.owl.imports import HOW_TO_SUPPLY
from kg.formats.owl.vocabulary import LABELS, first_text, is_named, local_name
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple, value_of, without_collection
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.ontology.term_ids import TermResolver
from kg.graph.proposal import Provenance, ShownAsRows
from kg.progress import counted, log, working
from kg.reasoning.axioms import NOTHING, THING, Axiom, names
from kg.reasoning.reasoner import Reasoner
from kg.reasoning.wording import sentence, words
from kg.release.header import OntologyHeader
from kg.release.hermit import hermit_axioms
from kg.release.inputs import read_ontology
from kg.vocab import OIO, OWL, PART_OF, RDF, RDFS

COLUMNS = "term", "label", "parent", "parent_label"
AXIOM_COLUMNS = "kind", "axiom", "terms"
IS_A = "is_a"


class _Link(NamedTuple):
    term: str
    relation: str
    parent: str


class _TermNames:
    """The ids and labels of an ontology's terms, and the term that a user means."""

    def __init__(self, triples: list[Triple], prefixes: dict[str, str], ontology: str) -> None:
        self._ids, self._ontology = Prefixes(prefixes), ontology
        self._texts: dict[str, dict[str, list[str]]] = {
            key: defaultdict(list) for key in (*LABELS, OIO.shorthand, OIO.id)
        }
        for subject, predicate, value in triples:
            if predicate in self._texts:
                self._texts[predicate][subject].append(value)
        self._shown: dict[str, tuple[str, str]] = {}

    def cells(self, term: str) -> tuple[str, str]:
        """Its id and its label."""
        if term not in self._shown:
            label = first_text(LABELS, lambda key: self._texts[key].get(term, ()))
            self._shown[term] = self._ids.contract(term), label
        return self._shown[term]

    def name(self, term: str) -> str:
        identifier, label = self.cells(term)
        return label or (local_name(term) if "://" in identifier else identifier)

    def find(self, given: str, among: set[str], noun: str) -> str:
        """By its id, or else by its label or short name."""

        def meaning(identifier: str) -> list[str] | None:
            term = self._ids.expand(identifier) if ":" in identifier else ""
            return [term] if term in among else None

        if found := TermResolver(meaning).find(given):
            return found[1][0]
        if _key(given) == "part of" and PART_OF in among:
            return PART_OF
        fitting = sorted(term for term in among if _key(given) in map(_key, self._names(term)))
        if len(fitting) > 1:
            listed = ", ".join(map(self._ids.contract, fitting[:5]))
            raise AmbiguousError(f"{given} names more than one {noun}. Use one of {listed}.")
        if not fitting:
            raise NotFoundError(f"{self._ontology} has no {noun} {given}. Give its id or label.")
        return fitting[0]

    def _names(self, term: str) -> Iterator[str]:
        yield local_name(term)
        for texts in self._texts.values():
            yield from map(value_of, texts.get(term, ()))


def _key(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


@dataclass(eq=False, repr=False)
class Classification(ShownAsRows):
    """What `reason` found. `graph.save` keeps its rows as OWL axioms.

    Attributes:
        table: A DataFrame of `term label parent parent_label`, and `relation` if any was asked for.
        consistent: Whether the axioms can all be true.
        unsatisfiable: The ids of the classes that can have no member.
        equivalents: Rows of `term label equivalent equivalent_label`, each pair once.
        left_out: Rows of `kind axiom terms`, for the axioms that were used in part or not at all.
        summary: The counts, in one line.
        provenance: The ontology and the settings.
    """

    rows: Rows
    consistent: bool
    unsatisfiable: list[str]
    summary: str
    provenance: Provenance
    _links: list[_Link]
    _reasoner: Reasoner
    _names: _TermNames
    _same: list[tuple[str, str]]
    _left_out: list[Axiom]
    kind: str = field(default="graph", init=False)

    @cached_property
    def equivalents(self) -> Rows:
        """Rows of `term label equivalent equivalent_label`, each pair once."""
        cells = self._names.cells
        columns = "term", "label", "equivalent", "equivalent_label"
        return Rows(columns, [(*cells(one), *cells(other)) for one, other in self._same])

    @cached_property
    def left_out(self) -> Rows:
        """Rows of `kind axiom terms`, for the axioms that were used in part or not at all."""
        return Rows(AXIOM_COLUMNS, sorted(self._axiom_rows(self._left_out)))

    def explain(self, term: str, parent: str | None = None) -> Rows:
        """Give a minimal set of the axioms from which it follows that a term lies under another.

        Args:
            term: A class, by its id or label. `owl:Thing` asks why the ontology is inconsistent.
            parent: A class above it. By default each direct parent is explained, which for an
                unsatisfiable class is `owl:Nothing`.

        Returns:
            Rows of `parent parent_label kind axiom terms`. `axiom` is in Manchester syntax with
            labels, and `terms` has the ids in it, in order, with `|` between them.

        Raises:
            InputError: If it does not follow in OWL 2 EL.
            NotFoundError: If the ontology has no such class.

        Examples:
            >>> kg.reason(graph, "go").explain("neuron death", "cell death").column("axiom")
            ["'neuron death' SubClassOf 'cell death'"]
        """
        classes = self._reasoner.classes | {THING, NOTHING}
        below = self._names.find(term, classes, "class")
        if parent is None:
            parents = sorted(self._reasoner.parents(below))
        else:
            parents = [self._names.find(parent, classes, "class")]
        if not parents:
            raise InputError(
                f"{term} is satisfiable and has no parent: there is nothing to explain."
            )
        rows = []
        for above in parents:
            if (axioms := self._reasoner.explain(below, above)) is None:
                raise InputError(f"In OWL 2 EL it does not follow that {term} is under {parent}.")
            rows += [(*self._names.cells(above), *row) for row in self._axiom_rows(axioms)]
        return Rows(("parent", "parent_label", *AXIOM_COLUMNS), rows)

    def axioms(self, run: str = "") -> Iterator[Triple]:
        """State the rows and the equivalences in OWL, as `graph.save` stores them.

        Args:
            run: Not used, as an ontology's statements do not name the run that made them.

        Returns:
            Triples, each term spelt as in N-Triples.

        Raises:
            ShapeError: If a class is unsatisfiable, since anything follows for such a class.

        Examples:
            >>> next(kg.reason(graph, "go", all_parents=True).axioms())[1]
            '<http://www.w3.org/2000/01/rdf-schema#subClassOf>'
        """
        if self.unsatisfiable or not self.consistent:
            raise ShapeError(f"Nothing was saved: {self.summary}. See why with --explain.")
        for number, (term, relation, parent) in enumerate(self._links):
            if relation == IS_A:
                yield term, RDFS.subClassOf, parent
            else:
                yield term, RDFS.subClassOf, (node := f"_:entailed{number}")
                yield node, RDF.type, OWL.Restriction
                yield node, OWL.onProperty, relation
                yield node, OWL.someValuesFrom, parent
        yield from ((one, OWL.equivalentClass, other) for one, other in self._same)

    def _axiom_rows(self, axioms: Iterable[Axiom]) -> Iterator[tuple[str, str, str]]:
        for axiom in axioms:
            terms = dict.fromkeys(word for word in words(axiom) if word[0] == "<")
            ids = "|".join(self._names.cells(term)[0] for term in terms)
            yield axiom.kind, sentence(axiom, self._names.name), ids


@without_collection()
def reason(
    graph: KnowledgeGraph,
    source: File,
    *,
    all_parents: bool = False,
    relations: Choice = None,
    hermit: bool = False,
    skip_missing_imports: bool = False,
) -> Classification:
    """Classify an ontology in OWL 2 EL, and list the direct parents that it does not state.

    An unsatisfiable class is listed with the one parent `owl:Nothing`. Nothing is written.

    Args:
        graph: The graph that holds the dataset.
        source: A dataset's name, a file with its imports, or a release's folder.
        all_parents: Whether to list the direct parents that are stated as well.
        relations: Relations, such as part_of, of which every entailed edge is listed too.
        hermit: Whether HermiT classifies it instead, in full OWL 2. This needs Java.
        skip_missing_imports: Whether to go on without the imports that were not found.

    Returns:
        The parents and edges, with explanations on request.

    Raises:
        NotFoundError: If the ontology has no such relation, or an import was not found.

    Examples:
        >>> found = kg.reason(graph, "go", all_parents=True)
        >>> found.table.query("label == 'neuron death'").parent_label.tolist()
        ['cell death']
    """
    wanted = [name for name in choices(relations) if name != IS_A]
    if hermit and wanted:
        raise InputError("HermiT gives parents alone. Leave out --relations or --hermit.")
    with working(f"Reading {source}"):
        stream, report = read_ontology(graph, source)
        triples = list(stream)
    if not skip_missing_imports and (missing := OntologyHeader(triples).missing_imports):
        raise NotFoundError(
            f"{source} imports what was not found, so parents would be missing: "
            f"{', '.join(map(value_of, missing))}. {HOW_TO_SUPPLY} "
            "To reason without it, give --skip-missing-imports."
        )
    term_names = _TermNames(triples, report.prefixes, str(source))
    with working("Reasoning"):
        reasoner = Reasoner(triples)
        known = _relations(triples, reasoner) if wanted else set()
        followed = {term_names.find(name, known, "relation"): name for name in wanted}
        judge = Reasoner(axioms=hermit_axioms(triples)) if hermit else reasoner
        parents = {term: judge.parents(term) for term in sorted(reasoner.classes)}
        same = [(t, other) for t in parents for other in sorted(judge.equivalents(t)) if t < other]
        edges = [_Link(t, r, to) for r in followed for t, to in reasoner.edges(r)]

    stated = reasoner.stated_parents()
    empty = [term for term, above in parents.items() if NOTHING in above]
    direct = [_Link(term, IS_A, parent) for term in parents for parent in sorted(parents[term])]
    inferred = [
        link
        for link in direct
        if link.parent == NOTHING or link.parent not in stated.get(link.term, ())
    ]
    links = (direct if all_parents else inferred) + edges
    cells = term_names.cells
    rows = [
        (*cells(term), *cells(parent), *[followed.get(relation, IS_A)] * bool(followed))
        for term, relation, parent in links
    ]
    counts = [
        "the ontology is inconsistent" * (not judge.consistent),
        counted(len(parents), "class", "classes"),
        counted(len(inferred) - len(empty), "inferred parent"),
        counted(len(edges), "entailed edge") * bool(followed),
        counted(len(same), "pair of equivalent classes", "pairs of equivalent classes")
        * bool(same),
        f"{len(empty):,} unsatisfiable",
    ]
    left_out = [] if hermit else reasoner.left_out
    _tell_left_out(left_out)
    datasets = graph.view().datasets if isinstance(source, str) else {}
    used = [datasets[source]] if isinstance(source, str) and source in datasets else []
    settings = {"reasoner": "HermiT" if hermit else "EL", "all": all_parents, "relations": wanted}
    return Classification(
        Rows((*COLUMNS, *["relation"] * bool(followed)), rows),
        judge.consistent,
        [cells(term)[0] for term in empty],
        ", ".join(filter(None, counts)),
        Provenance("reason", used, settings),
        links,
        reasoner,
        term_names,
        same,
        left_out,
    )


def _relations(triples: list[Triple], reasoner: Reasoner) -> set[str]:
    declared = {term for term, _, kind in triples if kind == OWL.ObjectProperty}
    used = {name for axiom in reasoner.axioms for name in names(("and", *axiom.operands))}
    return set(filter(is_named, declared | (used - reasoner.classes)))


def _tell_left_out(axioms: list[Axiom]) -> None:
    if axioms:
        kinds = Counter(axiom.kind for axiom in axioms).most_common()
        log.warning(
            "Outside OWL 2 EL, and used in part or not at all: %s (%s). --left-out lists them.",
            counted(len(axioms), "axiom"),
            ", ".join(f"{count:,} {kind}" for kind, count in kinds),
        )
