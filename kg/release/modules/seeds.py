"""The terms that a module is cut for: typed, listed in a file, or used by an edit file."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import PurePosixPath

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats import ontologies
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.files import File, extension
from kg.formats.identifiers import Prefixes, normalise_term
from kg.formats.owl.constructs import DECLARATIONS
from kg.formats.owl.model import OwlGraph
from kg.formats.owl.vocabulary import BROADER, can_be_term, is_built_in, is_true
from kg.formats.registry import FORMATS, detect
from kg.formats.report import Report
from kg.formats.tables.reader import read_terms
from kg.formats.triples import Triple
from kg.graph.dataset import Dataset
from kg.graph.ontology.ontology import Ontology
from kg.progress import counted, log
from kg.vocab import OBO, OWL, RDF, RDFS

NAMED_IN_WARNING = 5
# What these point to is a page, a file or an annotation's value, and no term of the logic.
_NOT_LOGICAL = {
    *(RDFS.seeAlso, RDFS.isDefinedBy, OWL.imports, OWL.versionIRI, OWL.priorVersion),
    *(OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget),
}


@dataclass(frozen=True)
class Seeds:
    """`is_mixed` if they span id spaces, so that no one ontology is expected to have them all."""

    ids: list[str]
    is_mixed: bool
    imports: tuple[str, ...] = ()

    @classmethod
    def read(cls, terms: Choice | File) -> "Seeds":
        if isinstance(terms, PathLike) and _is_ontology(terms):
            triples = list(ontologies.read(terms, detect(terms).name, Report()))
            imports = tuple(o[1:-1] for _, p, o in triples if p == OWL.imports and o[0] == "<")
            return cls(sorted(term[1:-1] for term in _used(triples)), True, imports)
        if not (ids := read_terms(terms) if isinstance(terms, PathLike) else choices(terms)):
            raise InputError("Name the terms to extract, or give a file of them with --terms.")
        return cls(ids, len(set(map(_id_space, ids))) > 1)

    def module_iri(self, source: Dataset) -> str | None:
        """The IRI by which the edit file imports its module of `source`, such as go_import.owl."""
        names = {f"{name}_import" for name in (_home(source), source.name)}
        return next((iri for iri in self.imports if PurePosixPath(iri).stem in names), None)

    def found(self, find: Callable[[str], str], source: Dataset) -> list[str]:
        """The IRI terms of those that the ontology has. `find` raises for one that it lacks."""
        found, missing = {}, []
        for identifier in self.ids:
            try:
                found[identifier] = find(identifier)
            except (NotFoundError, AmbiguousError):
                if not self.is_mixed:
                    raise
                missing.append(normalise_term(identifier))
        if not found:
            example = f", such as {missing[0]}" if missing else ""
            raise NotFoundError(f"{source.name} has none of the {len(missing):,} terms{example}.")
        spaces = set(map(_id_space, found))
        # An import module lies at the address of the ontology that imports it.
        spaces = spaces & {_home(source)} or spaces
        if lost := [identifier for identifier in missing if _id_space(identifier) in spaces]:
            shown = ", ".join(lost[:NAMED_IN_WARNING])
            left_out = counted(len(lost), "term")
            log.warning(
                "Left out %s that %s lacks or has retired: %s.", left_out, source.name, shown
            )
        if others := [identifier for identifier in missing if _id_space(identifier) not in spaces]:
            passed, shown = counted(len(others), "id"), ", ".join(others[:NAMED_IN_WARNING])
            log.info("Passed over %s of other ontologies, as %s.", passed, shown)
        return list(dict.fromkeys(found.values()))


def stored_in(source: Ontology, identifier: str) -> str:
    """A relation or an individual as it is, and a class as the live term that it stands for."""
    if source.resolver.find(identifier) is None:
        term = source.prefixes.expand(normalise_term(identifier))
        if source.relation(identifier) or OWL.NamedIndividual in source.facts(term)[RDF.type]:
            return term
    return source.resolve(identifier)


def named_in(owl: OwlGraph, prefixes: Prefixes, name: str, identifier: str) -> str:
    """An obsolete term stays as it is, so that the ontology that imports it learns of that."""
    for term in map(prefixes.expand, (identifier, normalise_term(identifier))):
        if term in owl.statements:
            if any(map(is_true, owl.values(term, OWL.deprecated))):
                log.warning("%s is obsolete in %s.", prefixes.contract(term), name)
            return term
    raise NotFoundError(f"{name} has no term {identifier}. Search for it with `kg term TEXT`.")


def _home(source: Dataset) -> str:
    return source.ontology.removeprefix(OBO.base).replace("/", ".").partition(".")[0]


def _id_space(identifier: str) -> str:
    return normalise_term(identifier).partition(":")[0].lower()


def _is_ontology(path: File) -> bool:
    return any(f.is_owl and extension(path) in f.extensions.split() for f in FORMATS.values())


def _used(triples: list[Triple]) -> set[str]:
    """The classes, relations and individuals that an ontology declares or uses in its logic."""
    kinds = {(s, o) for s, p, o in triples if p == RDF.type}
    apart = {s for s, kind in kinds if kind in (OWL.AnnotationProperty, OWL.Ontology)}
    used = {s for s, kind in kinds if kind in DECLARATIONS}
    for subject, predicate, value in triples:
        is_note = predicate in (RDFS.label, RDFS.comment, OWL.deprecated, *_NOT_LOGICAL)
        if predicate in BROADER or (is_built_in(predicate) and not is_note):
            used.update((subject, value))
    return set(filter(can_be_term, used - apart))
