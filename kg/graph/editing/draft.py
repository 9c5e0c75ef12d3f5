"""The changes to one term, gathered until they are written together."""

from collections.abc import Iterable, Sequence
from itertools import chain

from kg.errors import ConflictError, InputError, NotFoundError
from kg.formats.identifiers import Prefixes
from kg.formats.owl.constructs import DECLARATIONS
from kg.formats.owl.entity_names import NAMING, EntityNames
from kg.formats.owl.manchester import Expressions
from kg.formats.owl.vocabulary import (
    CLASS_TYPES,
    is_built_in,
)
from kg.formats.triples import (
    Triple,
)
from kg.graph.editing.statements import Statements, built_of
from kg.graph.updates.graph_edits import GraphEdits
from kg.progress import log
from kg.vocab import OWL, RDF, RDFS

Texts = str | Sequence[str]

USERS_NAMED = 5


def listed(given: Texts | None) -> list[str]:
    """Never split at commas, which names and synonyms have."""
    items = [given] if isinstance(given, str) else given or ()
    return [item.strip() for item in items if item.strip()]


class TermDraft:
    """`built` gathers what is new. `term` is empty until it is opened or created."""

    def __init__(self, edits: GraphEdits, name: str | None) -> None:
        change = edits.change
        self.dataset = change.pick("ontology", name)
        self.statements, self.ontology = Statements(edits, self.dataset), change.ontology(name)
        naming = chain(
            self.ontology.solve("statements_about", property=[p for p in NAMING if p != RDF.type]),
            self.ontology.solve(
                "statements_about", property=[RDF.type], value=[*DECLARATIONS, *CLASS_TYPES]
            ),
        )
        self.names = EntityNames(((s, p, o) for s, p, o in naming), Prefixes(self.dataset.prefixes))
        self.built, self.term = Expressions(self.names), ""

    @property
    def id(self) -> str:
        return self.names.prefixes.contract(self.term)

    def open(self, identifier: str) -> None:
        self.term = self.ontology.relation(identifier) or self.ontology.look_up(identifier)[0]
        if self.term not in self.names.kinds and not self.statements.own(self.term, "", ""):
            live = self.ontology.card(identifier).term
            if live != self.id:
                raise ConflictError(f"{identifier} was merged into {live}. Edit that term.")

    def apply(self) -> None:
        names, triples = self.names, self.built.triples
        for entity, kind in self.built.used.items():
            shown = self.shown([entity])
            if entity in names.obsolete:
                raise InputError(f"{shown} is obsolete. See `kg term {shown}`.")
            if entity not in names.kinds and entity != self.term and shown not in self.ontology:
                if self.is_alike(entity):
                    raise NotFoundError(f"{self.dataset.name} has no term {shown}.")
                log.warning("%s lacks %s, which is only declared.", self.dataset.name, shown)
                triples.append((entity, RDF.type, kind))
        notes = {p for _, p, _ in triples + self.statements.added if not is_built_in(p)}
        triples += [(p, RDF.type, OWL.AnnotationProperty) for p in notes - names.kinds.keys()]
        self.statements.add_new(triples)
        self.statements.apply()

    def say(self, predicate: str, value: str) -> str:
        self.built.triples.append((self.term, predicate, value))
        return value

    def replace(self, triple: Triple, value: str) -> None:
        self.statements.removed.append(triple)
        self.statements.added.append((*triple[:2], value))

    def values(self, predicate: str) -> list[str]:
        """The term's own values, but for those that this edit removes."""
        said = self.statements.own(self.term, "", "")
        return [t[2] for t in said if t[1] == predicate and t not in self.statements.removed]

    def axioms_on(self, predicate: str, value: str, subject: str = "") -> list[str]:
        own = self.statements.own
        axioms = (axiom for axiom, _, _ in own("", OWL.annotatedSource, subject or self.term))
        ends = {(OWL.annotatedProperty, predicate), (OWL.annotatedTarget, value)}
        return [axiom for axiom in axioms if ends <= {t[1:] for t in own(axiom, "", "")}]

    def unlink(self, links: Iterable[Triple]) -> None:
        own = self.statements.own
        for link in list(links):
            self.statements.removed.append(link)
            if link[2][0] == "_" and all(
                use == link or use[1] == OWL.annotatedTarget for use in own("", "", link[2])
            ):
                self.statements.removed += built_of(own, link[2])

    def refuse_imported(self, predicate: str) -> None:
        if any(p == predicate for _, p, _ in self.statements.imported(self.term, "", "")):
            raise ConflictError(self.from_import())

    def from_import(self) -> str:
        return (
            f"What {self.dataset.name} says of {self.id} comes from an import. Change the imported "
            "file, and load again."
        )

    def shown(self, terms: Iterable[str]) -> str:
        ids = sorted(set(map(self.names.prefixes.contract, terms)))
        more = len(ids) - USERS_NAMED
        return ", ".join(ids[:USERS_NAMED]) + f" and {more:,} more" * (more > 0)

    def is_alike(self, term: str) -> bool:
        return self.names.prefixes.contract(term).partition(":")[0] == self.id.partition(":")[0]

    @property
    def below(self) -> str:
        is_class = OWL.Class in self.names.kinds.get(self.term, [OWL.Class])
        return RDFS.subClassOf if is_class else RDFS.subPropertyOf
