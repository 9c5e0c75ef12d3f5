"""What an ontology's triples say about its terms, gathered as they stream into the store.

From it comes the derived graph: direct edges, which a property path can follow where it could
not look inside a restriction, and the live term that each merged or obsolete id stands for. Where
the ontology leaves parents to a reasoner, those are edges too.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, repeat

from kg.errors import InputError
from kg.formats.identifiers import Prefixes
from kg.formats.owl import model
from kg.formats.owl.vocabulary import CLASS_TYPES, can_be_term
from kg.formats.triples import Triple, text, value_of
from kg.graph.ontology.logic import IDLE_TYPES, LOGICAL_PROPERTIES
from kg.progress import counted, log
from kg.reachability import along, nearest
from kg.store.backend import select
from kg.store.local.memory import MemoryStore
from kg.vocab import ASPECTS, OBO, OIO, OL, OWL, RDF, RDFS, REPLACED_BY

WATCHED = (
    *model.CLASS_PROPERTIES,
    OWL.imports,
    OWL.versionIRI,
    OWL.versionInfo,
    OIO.date,
    OIO.hasOBONamespace,
    OIO.hasAlternativeId,
    REPLACED_BY,
)
_NUMBERED = re.compile(r"<(.*[/#]([A-Za-z][A-Za-z0-9]*)_)\d+>")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_OBO_DATE = re.compile(r"(\d\d):(\d\d):(\d{4})")


class Outline:
    """`pairs` holds the subjects and values of the properties that it needs, and of `also`."""

    def __init__(self, also: Iterable[str] = ()) -> None:
        watched = *WATCHED, *LOGICAL_PROPERTIES, *also
        self.pairs: dict[str, list[tuple[str, str]]] = {p: [] for p in watched}
        self._classes: dict[str, None] = {}
        self._headers: list[str] = []
        self._typed_literals: set[tuple[str, str]] = set()
        # Types and links between individuals, which only the reasoner reads.
        self._assertions: list[Triple] = []

    @property
    def is_empty(self) -> bool:
        """Whether it has noted nothing that always bears on the derived graph."""
        return not any((self._classes, self._headers, self._typed_literals, *self.pairs.values()))

    def watch(self, triples: Iterable[Triple]) -> Iterator[Triple]:
        """The triples, unchanged."""
        pairs, is_a, classes, assertions = self.pairs, RDF.type, CLASS_TYPES, self._assertions
        for triple in triples:
            subject, predicate, term = triple
            if predicate in pairs:
                pairs[predicate].append((subject, term))
            elif predicate == is_a:
                if term not in IDLE_TYPES:
                    assertions.append(triple)
                    if term in classes and subject[0] == "<":
                        self._classes[subject] = None
                    elif term == OWL.Ontology:
                        self._headers.append(subject)
            elif subject[0] == "<" and term[0] == "<":
                assertions.append(triple)
            if term[0] == '"' and term[-1] == ">":
                self._typed_literals.add((predicate, term))
            yield triple

    def identity(self) -> dict[str, str]:
        """The ontology's IRI, version and release date, as far as its header gives them."""
        imported = {term for _, term in self.pairs[OWL.imports]}
        header = next((header for header in self._headers if header not in imported), "")
        info, address, saved = (
            min((value_of(o) for s, o in self.pairs[predicate] if s == header), default="")
            for predicate in (OWL.versionInfo, OWL.versionIRI, OIO.date)
        )
        if dated := _DATE.search(f"{address} {info}"):
            version = date = dated[0]
        else:
            day = _OBO_DATE.match(saved)
            date = f"{day[3]}-{day[2]}-{day[1]}" if day else ""
            version = info[:40] or "".join(address.split("/")[-2:-1]) or date
        # OBO's mapping gives every file without an `ontology` tag the same name.
        named = header.startswith("<") and not header.startswith(f"<{OBO.base}TEMP")
        return {"ontology": header[1:-1] if named else "", "version": version, "date": date}

    def summary(self) -> str:
        """How many terms and relations it declares. An id that was merged away is no term."""
        prefixes, obsolete = Prefixes(), model.obsolete(self.pairs)
        merged = {_named(written, prefixes) for _, written in self.pairs[OIO.hasAlternativeId]}
        relations = {s for s, _, kind in self._assertions if kind == OWL.ObjectProperty}
        counts = {
            "term": len(self._classes.keys() - (merged & obsolete)),
            "relation": len(relations),
        }
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count)

    def id_spaces(self) -> dict[str, str]:
        """Prefixes for terms that are numbered like OBO's but live elsewhere, as EFO's do."""
        foreign = (term for term in self._classes if not term.startswith(f"<{OBO.base}"))
        found = Counter((m[2], m[1]) for term in foreign if (m := _NUMBERED.fullmatch(term)))
        return dict(pair for pair, _ in reversed(found.most_common()))

    def derive(self, declared: Mapping[str, str]) -> Iterator[Triple]:
        prefixes = Prefixes(declared)
        obsolete = model.obsolete(self.pairs)
        merged = {
            old: term
            for term, written in self.pairs[OIO.hasAlternativeId]
            if (old := _named(written, prefixes)) != term
            and term in self._classes
            and (old in obsolete or old not in self._classes)
        }
        retired = (obsolete & self._classes.keys()) | merged.keys()
        live = {term: None for term in self._classes if term not in retired and can_be_term(term)}
        read = cache(value_of)
        namespaces = {s: read(o) for s, o in self.pairs[OIO.hasOBONamespace]}
        aspects = {term: name for term, name in namespaces.items() if name in ASPECTS}
        inferred = self.inferred_parents(retired)
        marks = [(term, OL.inferredParent, parent) for term, parent in inferred]
        for term, relation, parent in [*model.edges(self.pairs, inferred), *marks]:
            parent = merged.get(parent, parent)
            if term in retired or parent in retired:
                continue
            # A class that is not declared stays, as a stub.
            if term not in live or parent not in live:
                live |= dict.fromkeys(filter(can_be_term, (term, parent)))
                if term not in live or parent not in live:
                    continue
            if (aspect := aspects.get(term)) is None or aspects.get(parent, aspect) == aspect:
                yield term, relation, parent
        yield from zip(live, repeat(RDF.type), repeat(OL.Term))

        successors = defaultdict(list)
        for term, written in self.pairs[REPLACED_BY]:
            successors[term].append(_named(written, prefixes))
        successors.update((old, [term]) for old, term in merged.items())
        for old in sorted(retired):
            yield old, RDF.type, OL.RetiredTerm
            heirs = nearest(old, along(successors), live.__contains__)
            yield from ((old, OL.resolvesTo, new) for new in sorted(heirs))
        yield from _aliases(live, prefixes)
        yield from self._spellings()

    def inferred_parents(self, retired: Container[str] | None = None) -> list[tuple[str, str]]:
        """The direct parents that only a reasoner gives, unless the publisher has run one."""
        retired = model.obsolete(self.pairs) if retired is None else retired
        if all(term in retired for term in model.unclassified(self.pairs)):
            return []
        from kg.reasoning.reasoner import Reasoner

        stated = ((s, p, o) for p in LOGICAL_PROPERTIES for s, o in self.pairs[p])
        try:
            parents = Reasoner(chain(stated, self._assertions)).direct_parents()
        except InputError as error:  # A load keeps what a file says, even where that is no OWL.
            log.warning("The ontology was not classified. %s", error)
            return []
        if empty := sum(OWL.Nothing in above for above in parents.values()):
            log.warning(
                "Only stated parents are kept for %s. `kg validate` says more.",
                counted(empty, "unsatisfiable term"),
            )
        found = {(term, parent) for term, above in parents.items() for parent in above}
        unstated = found.difference(self.pairs[RDFS.subClassOf])
        return sorted(pair for pair in unstated if can_be_term(pair[1]))

    def _spellings(self) -> Iterator[Triple]:
        """How the file wrote the literals that Oxigraph rewrites, as `"1.0"` to `"1"`."""
        literals = sorted(self._typed_literals)
        with MemoryStore().transaction("") as scratch:
            scratch.create(OL.x, ((OL[str(n)], p, o) for n, (p, o) in enumerate(literals)))
            stored = select(scratch, "SELECT ?s ?p ?o { ?s ?p ?o }", [OL.x])
        ways = Counter((predicate, term) for _, predicate, term in stored)
        for subject, predicate, term in sorted(stored):
            number = int(subject[len(OL.base) + 1 : -1])
            if (written := literals[number][1]) != term and ways[predicate, term] == 1:
                yield f"_:spelling{number}", OL.spellingFor, predicate
                yield f"_:spelling{number}", OL.storedAs, term
                yield f"_:spelling{number}", OL.writtenAs, text(written)


def _named(term: str, prefixes: Prefixes) -> str:
    """Older files write a reference to a term as a string."""
    return prefixes.expand(value_of(term).strip()) if term[0] == '"' else term


def _aliases(live: Iterable[str], prefixes: Prefixes) -> Iterator[Triple]:
    """An annotation file knows no id spaces, so its `EFO:1` is `obo:EFO_1`: lead that home."""
    usual, obo = Prefixes(), f"<{OBO.base}"
    for term in live:
        if not term.startswith(obo) and term[-2].isdigit():
            alias = usual.expand(prefixes.contract(term))
            if alias != term:
                yield alias, OL.resolvesTo, term
