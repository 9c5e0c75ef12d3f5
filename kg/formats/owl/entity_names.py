"""The entity that an editor means by a label, a CURIE or an IRI, as Protégé and ROBOT take them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from unicodedata import normalize

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats.identifiers import Prefixes, is_absolute, normalise_term
from kg.formats.owl.constructs import DECLARATIONS
from kg.formats.owl.vocabulary import CLASS_TYPES, LABELS, is_built_in, is_true, local_name
from kg.formats.triples import Triple, value_of
from kg.vocab import DEFINITION, OIO, OWL, PART_OF, RDF, RDFS, REPLACED_BY, XSD

# What `EntityNames` reads.
NAMING = (RDF.type, *LABELS, OIO.shorthand, OWL.deprecated)
NOUNS = {
    OWL.Class: "class",
    OWL.ObjectProperty: "object property",
    OWL.DatatypeProperty: "data property",
    OWL.AnnotationProperty: "annotation property",
    OWL.NamedIndividual: "individual",
    RDFS.Datatype: "datatype",
}

_CURIE = re.compile(r"([A-Za-z][\w.-]*):[^\s<>\"'|,;()]+")
_SCOPES = ("Exact", "Broad", "Narrow", "Related")
# Names that an ontology may use without saying what they are.
_USUAL = {
    OWL.Class: {"thing": OWL.Thing, "nothing": OWL.Nothing},
    OWL.ObjectProperty: {"part of": PART_OF},
    OWL.AnnotationProperty: {
        **{name.lower(): RDFS[name] for name in ("label", "comment", "seeAlso", "isDefinedBy")},
        **{f"has {scope.lower()} synonym": OIO[f"has{scope}Synonym"] for scope in _SCOPES},
        "database cross reference": OIO.hasDbXref,
        "definition": DEFINITION,
        "deprecated": OWL.deprecated,
        "term replaced by": REPLACED_BY,
    },
    RDFS.Datatype: {name: XSD[name] for name in ("string", "integer", "decimal", "float")},
}


class EntityNames:
    """`kinds` has each entity's declarations, and `obsolete` those that are deprecated.

    Where a label names several live entities, it means the only one of them in `familiar`.
    """

    def __init__(self, triples: Iterable[Triple], prefixes: Prefixes) -> None:
        self.prefixes = prefixes
        self.kinds: dict[str, set[str]] = defaultdict(set)
        self.obsolete: set[str] = set()
        self.familiar: set[str] = set()
        self._labelled: dict[str, dict[str, set[str]]] = defaultdict(dict)
        self._suggestions = 0
        for subject, predicate, value in triples:
            if subject[0] != "<":
                continue
            if predicate == RDF.type:
                if value in CLASS_TYPES or value in DECLARATIONS:
                    self.kinds[subject].add(OWL.Class if value in CLASS_TYPES else value)
            elif predicate == OWL.deprecated:
                self.obsolete.update([subject] * is_true(value))
            elif predicate in NAMING and value[0] == '"':
                self.name(subject, value_of(value))
        self.kinds = dict(self.kinds)
        for entity in self.kinds:
            if not entity[-2].isdigit():
                self._labelled[_folded(local_name(entity))].setdefault("", set()).add(entity)

    def name(self, entity: str, label: str) -> None:
        self._labelled[_folded(label)].setdefault(label, set()).add(entity)

    def bearers(self, label: str) -> set[str]:
        """The live entities with just that label."""
        return self._labelled.get(_folded(label), {}).get(label, set()) - self.obsolete

    def knows(self, name: str) -> bool:
        return _folded(name) in self._labelled

    def identified(self, identifier: str) -> str:
        """The IRI term of a CURIE or an IRI. A prefix with a capital is an OBO id space."""
        plain = identifier.removeprefix("<").removesuffix(">")
        if is_absolute(plain) and not re.search(r"\s", plain):
            return self.prefixes.expand(plain)
        if plain.partition(":")[0] not in self.prefixes.namespaces:
            usual = normalise_term(plain)
            # Only a term that exists shows that `ex:1` is a way to type `EX:1`.
            if not plain[:1].islower() or self.prefixes.expand(usual) in self.kinds:
                plain = usual
        if not (curie := _CURIE.fullmatch(plain)):
            raise InputError(f"{identifier!r} is not an id, such as GO:0006915, or an IRI.")
        if curie[1].islower() and curie[1] not in self.prefixes.namespaces:
            raise InputError(f"The prefix of {identifier} is unknown. Declare it with --prefix.")
        return self.prefixes.expand(plain)

    def find(self, name: str, *kinds: str) -> tuple[str, str]:
        """An entity of one of the kinds, or of any, and its kind. An id need not be known."""
        labelled = self._labelled.get(_folded(name), {})
        exact, alike = labelled.get(name, set()), set().union(*labelled.values())
        for candidates in (exact, alike):
            fitting = {e for e in candidates if self._fits(e, kinds)}
            fitting = fitting - self.obsolete or fitting
            if len(fitting := fitting & self.familiar or fitting) > 1:
                ids = ", ".join(sorted(map(self.prefixes.contract, fitting)))
                raise AmbiguousError(f"{name!r} names several terms. Use one of {ids}.")
            if fitting:
                return self._with_kind(fitting.pop(), name, kinds)
        for kind in kinds:
            if usual := _USUAL.get(kind, {}).get(_folded(name)):
                return usual, kind
        if alike:
            return self._with_kind(min(alike), name, kinds)
        if ":" in normalise_term(name) and " " not in normalise_term(name):
            return self._with_kind(self.identified(name), name, kinds)
        noun = NOUNS[kinds[0]] if kinds else "term"
        raise NotFoundError(f"No {noun} is named {name!r}.{self._suggestion(name, kinds)}")

    def _fits(self, entity: str, kinds: Collection[str]) -> bool:
        return not kinds or entity not in self.kinds or not self.kinds[entity].isdisjoint(kinds)

    def _with_kind(self, entity: str, name: str, kinds: tuple[str, ...]) -> tuple[str, str]:
        declared = self.kinds.get(entity, set())
        if is_built_in(entity) and entity.startswith(f"<{XSD.base}"):
            declared = {RDFS.Datatype}
        if fitting := [kind for kind in kinds or NOUNS if kind in declared or not declared]:
            return entity, fitting[0]
        raise InputError(
            f"{name!r} is declared as {NOUNS[min(declared)]}, and is used as {NOUNS[kinds[0]]}."
        )

    def _suggestion(self, name: str, kinds: Collection[str]) -> str:
        """Only for the first few, as each reads every label."""
        self._suggestions += 1
        if self._suggestions <= 5:
            for key in get_close_matches(_folded(name), self._labelled, cutoff=0.85):
                for label, entities in self._labelled[key].items():
                    if label and any(self._fits(entity, kinds) for entity in entities):
                        return f" Did you mean {label!r}?"
        return " Give its id, or the ontology that has it."


def _folded(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().replace("_", " ").split())
