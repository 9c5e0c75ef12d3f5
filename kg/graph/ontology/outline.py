"""What an ontology's triples say about its terms, gathered as they stream into the store.

From it comes the derived graph: direct edges, which a property path can follow where it could
not look inside a restriction, and the live term that each merged or obsolete id stands for.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from kg.formats.identifiers import Prefixes
from kg.formats.owl import model
from kg.formats.owl.vocabulary import CLASS_TYPES, can_be_term
from kg.formats.triples import Triple, text, value_of
from kg.reachability import along, nearest
from kg.store.backend import select
from kg.store.local.memory import MemoryStore
from kg.vocab import ASPECTS, OBO, OIO, OL, OWL, RDF, REPLACED_BY

WATCHED_TYPES = (*CLASS_TYPES, OWL.Ontology)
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
        self.pairs: dict[str, list[tuple[str, str]]] = {p: [] for p in (*WATCHED, *also)}
        self._classes: dict[str, None] = {}
        self._headers: list[str] = []
        self._typed_literals: set[tuple[str, str]] = set()

    def watch(self, triples: Iterable[Triple]) -> Iterator[Triple]:
        """The triples, unchanged."""
        pairs, is_a, classes = self.pairs, RDF.type, CLASS_TYPES
        for triple in triples:
            subject, predicate, term = triple
            if predicate == is_a:
                if term in classes and subject[0] == "<":
                    self._classes[subject] = None
                elif term == OWL.Ontology:
                    self._headers.append(subject)
            else:
                if predicate in pairs:
                    pairs[predicate].append((subject, term))
                if term[-1] == ">" and term[0] == '"':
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
        namespaces = {s: value_of(o) for s, o in self.pairs[OIO.hasOBONamespace]}
        aspects = {term: name for term, name in namespaces.items() if name in ASPECTS}
        for term, relation, parent in model.edges(self.pairs):
            parent = merged.get(parent, parent)
            if term in retired or parent in retired:
                continue
            # A class that is not declared stays, as a stub.
            if term not in live or parent not in live:
                live |= dict.fromkeys(filter(can_be_term, (term, parent)))
            both = term in aspects and parent in aspects
            if term in live and parent in live and not (both and aspects[term] != aspects[parent]):
                yield term, relation, parent
        yield from ((term, RDF.type, OL.Term) for term in live)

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
