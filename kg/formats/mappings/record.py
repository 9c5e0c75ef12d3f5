"""Mappings as records and as annotated OWL axioms: what SSSOM, OAEI files and the graph share."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from collections.abc import Mapping as Table
from types import MappingProxyType
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from kg.formats.identifiers import USUAL, Prefixes
from kg.formats.mappings.predicates import BELOW, EQUIVALENCES, LIKENESSES, SAMENESS
from kg.formats.triples import (
    AXIOM_PARTS,
    Triple,
    annotated,
    literal,
    parse_literal,
    text,
    value_of,
)
from kg.vocab import OBO, OL, OWL, PROV, RDF, RDFS, SEMAPV, SKOS, SSSOM

PROPOSED, ACCEPTED, REJECTED = "proposed", "accepted", "rejected"
# A row of a review sheet that is neither accepted nor rejected. In a store, that is PROPOSED.
UNDECIDED = "undecided"
# The slot that keeps a proposal's predicate, where a curator accepted it with another.
PROPOSED_AS = "proposed_as"
SIMILARITY = "similarity_score"
# How the comment on a candidate starts, since that is what every format keeps.
SUGGESTION = "suggestion no. "
# The type of a side that is a piece of text, and the prefix of the ids that stand for such.
LITERAL, LITERAL_PREFIX, LITERALS = "rdfs literal", "ol_literal", OL.base + "literal/"
DECLARATIONS = {
    "owl class": OWL.Class,
    "owl object property": OWL.ObjectProperty,
    "owl data property": OWL.DatatypeProperty,
}

_DENIAL = SSSOM.subject_id, SSSOM.predicate_id, SSSOM.object_id
_TEXTS = {
    "subject_label": SSSOM.subject_label,
    "object_label": SSSOM.object_label,
    "comment": RDFS.comment,
}
_SLOT = "<" + SSSOM.base


class Mapping(NamedTuple):
    """The first five fields hold IRI terms. `slots` are further SSSOM columns, as written.

    `is_chosen` marks a sheet's row whose answer names the predicate. It is not stored.
    """

    subject: str
    object: str
    predicate: str = SKOS.closeMatch
    justification: str = SEMAPV.UnspecifiedMatching
    run: str = ""
    status: str = PROPOSED
    confidence: float | None = None
    subject_label: str = ""
    object_label: str = ""
    comment: str = ""
    slots: Table[str, str] = MappingProxyType({})
    is_chosen: bool = False

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.subject, self.object))

    @property
    def says_same(self) -> bool:
        """Whether it claims that the two mean the same, or nearly."""
        return self.predicate in SAMENESS and self.status != REJECTED

    @property
    def is_suggestion(self) -> bool:
        """Whether it is only one of a term's candidates, which nothing may take unreviewed."""
        return self.status != ACCEPTED and self.comment.startswith(SUGGESTION)

    @property
    def joins_properties(self) -> bool:
        return "property" in self.slots.get("subject_type", "")

    @property
    def joins_terms(self) -> bool:
        """A side may also be text, or say that no term was found. No logical axiom follows then."""
        types = self.slots.get("subject_type"), self.slots.get("object_type")
        return LITERAL not in types and SSSOM.NoTermFound not in (self.subject, self.object)

    @property
    def child_and_parent(self) -> tuple[str, str] | None:
        """Its two terms, if it puts one below the other."""
        if self.predicate == SKOS.narrowMatch:
            return self.object, self.subject
        return (self.subject, self.object) if self.predicate in BELOW else None

    @property
    def claim(self) -> tuple[str, ...]:
        """What it says, whichever way round. All that say "the same" make one claim."""
        if self.predicate in SAMENESS:
            return tuple(sorted(self.pair))
        if ends := self.child_and_parent:
            return ends[0], RDFS.subClassOf, ends[1]
        return self.subject, self.predicate, self.object

    @property
    def statements(self) -> list[Triple]:
        """What it asserts: itself, and the subclass axiom that an accepted broad match means."""
        if self.status == REJECTED:
            return []
        found = [(self.subject, self.predicate, self.object)]
        if self.status == ACCEPTED and (ends := self.child_and_parent) and self.joins_terms:
            below = RDFS.subPropertyOf if self.joins_properties else RDFS.subClassOf
            found.append((ends[0], below, ends[1]))
        return list(dict.fromkeys(found))

    @property
    def on_acceptance(self) -> str:
        """The predicate that it gets if its curator chooses no other."""
        is_alike = self.predicate in LIKENESSES and self.joins_terms
        return OWL.equivalentClass if is_alike else self.predicate

    def proposed(self) -> "Mapping":
        """The same pair, as it was before any review."""
        slots, predicate = dict(self.slots), self.predicate
        if original := slots.pop(PROPOSED_AS, ""):
            predicate = USUAL.expand(original)
        predicate = SKOS.closeMatch if predicate in EQUIVALENCES else predicate
        return self._replace(predicate=predicate, status=PROPOSED, slots=slots)

    def accepted(self, predicate: str) -> "Mapping":
        """The same pair with a curator's predicate. `proposed` takes that back."""
        proposal = self.proposed()
        if predicate in EQUIVALENCES and not self.joins_terms:
            predicate = SKOS.exactMatch
        elif predicate in EQUIVALENCES:
            predicate = OWL.equivalentProperty if self.joins_properties else OWL.equivalentClass
        accepted = proposal._replace(predicate=predicate, status=ACCEPTED)
        is_usual = predicate in EQUIVALENCES and proposal.predicate in LIKENESSES
        if is_usual or predicate == proposal.predicate:
            return accepted
        slots = {**proposal.slots, PROPOSED_AS: USUAL.contract(proposal.predicate)}
        return accepted._replace(slots=slots)


class MappingFile(NamedTuple):
    """Mappings by the node that carries each, and the SSSOM slots of their set."""

    mappings: dict[str, Mapping]
    metadata: dict[str, Any]


def node_for(*parts: object) -> str:
    """A stable IRI term for an axiom, so that one mapping can be changed in place."""
    return OL["mapping/" + hashlib.sha256(repr(parts).encode()).hexdigest()[:24]]


def literal_id(label: str) -> str:
    return f"<{LITERALS}{quote(label, safe='')}>"


def describe(node: str, mapping: Mapping) -> Iterator[Triple]:
    """One mapping. A rejected one is described, but not asserted."""
    statement = mapping.subject, mapping.predicate, mapping.object
    notes = [
        (OL.mappingStatus, text(mapping.status)),
        (SSSOM.mapping_justification, mapping.justification),
    ]
    notes += [(key, text(getattr(mapping, f))) for f, key in _TEXTS.items() if getattr(mapping, f)]
    notes += [(SSSOM[quote(slot, safe="")], text(cell)) for slot, cell in mapping.slots.items()]
    if mapping.confidence is not None:
        notes.append((SSSOM.confidence, literal(float(mapping.confidence))))
    if mapping.run:
        notes.append((PROV.wasGeneratedBy, mapping.run))
    if mapping.status == REJECTED:
        notes += [*zip(_DENIAL, statement, strict=True), (SSSOM.predicate_modifier, text("Not"))]
        yield from ((node, key, value) for key, value in notes)
    else:
        yield from annotated(statement, node, notes)
        yield from mapping.statements[1:]


def declarations(mappings: Iterable[Mapping]) -> Iterator[Triple]:
    """What an OWL parser must be told before it reads the mappings."""
    declared = {(OL.mappingStatus, OWL.AnnotationProperty): None}
    properties = {SSSOM.mapping_justification, SSSOM.confidence, PROV.wasGeneratedBy}
    properties |= {SSSOM.subject_label, SSSOM.object_label}
    for mapping in mappings:
        properties.update(SSSOM[quote(slot, safe="")] for slot in mapping.slots)
        if mapping.status == REJECTED:
            properties |= {*_DENIAL, SSSOM.predicate_modifier}
            continue
        if mapping.predicate.startswith(("<" + SKOS.base, "<" + SEMAPV.base)):
            properties.add(mapping.predicate)
        if mapping.predicate in EQUIVALENCES or mapping.statements[1:]:
            is_property = mapping.predicate == OWL.equivalentProperty or mapping.joins_properties
            usual = OWL.ObjectProperty if is_property else OWL.Class
            for side, entity in ("subject", mapping.subject), ("object", mapping.object):
                kind = DECLARATIONS.get(mapping.slots.get(f"{side}_type", ""), usual)
                declared[entity, kind] = None
    declared |= {(key, OWL.AnnotationProperty): None for key in sorted(properties)}
    return ((entity, RDF.type, kind) for entity, kind in declared)


def to_triples(
    mappings: Iterable[Mapping], metadata: Table[str, Any], scope: str
) -> Iterator[Triple]:
    """A whole set. `scope` is any text that tells it from other sets."""
    mappings = list(mappings)
    home = node_for(scope)
    yield home, RDF.type, SSSOM.MappingSet
    for slot, value in metadata.items():
        plain = isinstance(value, str)
        cell = text(value) if plain else literal(json.dumps(value, default=str), RDF.JSON)
        yield home, SSSOM[quote(slot, safe="")], cell
    yield from declarations(mappings)
    for row, mapping in enumerate(mappings):
        yield from describe(node_for(home, row), mapping)


def from_triples(triples: Iterable[Triple]) -> MappingFile:
    """The mappings among some triples, the most confident first."""
    nodes: dict[str, dict[str, str]] = defaultdict(dict)
    for subject, predicate, value in triples:
        nodes[subject][predicate] = value
    found, metadata = {}, {}
    for node, notes in nodes.items():
        if OL.mappingStatus in notes:
            found[node] = _mapping(notes)
        elif notes.get(RDF.type) == SSSOM.MappingSet:
            for key in sorted(key for key in notes if key.startswith(_SLOT)):
                cell, datatype, _ = parse_literal(notes[key])
                metadata[_slot(key)] = json.loads(cell) if datatype == RDF.JSON else cell
    return MappingFile(by_confidence(found), metadata)


def by_confidence(found: Table[str, Mapping]) -> dict[str, Mapping]:
    """Suggestions have no confidence, and stand together under their term, the best first."""

    def order(node: str) -> tuple[Any, ...]:
        mapping = found[node]
        score = mapping.slots.get(SIMILARITY, "")
        nearness = float(score) if re.fullmatch(r"\d*\.?\d+", score) else 0
        rank = mapping.comment if score else ""
        return -(mapping.confidence or 0), mapping.subject, -nearness, rank, mapping[1:4], node

    return {node: found[node] for node in sorted(found, key=order)}


def _slot(key: str) -> str:
    return unquote(key[len(_SLOT) : -1])


def _mapping(notes: dict[str, str]) -> Mapping:
    status = value_of(notes[OL.mappingStatus])
    subject, predicate, target = map(notes.pop, _DENIAL if status == REJECTED else AXIOM_PARTS)
    notes.pop(SSSOM.predicate_modifier, None)
    confidence = notes.pop(SSSOM.confidence, None)
    texts = [value_of(notes.pop(key, '""')) for key in _TEXTS.values()]
    return Mapping(
        subject,
        target,
        predicate,
        notes.pop(SSSOM.mapping_justification),
        notes.get(PROV.wasGeneratedBy, ""),
        status,
        float(value_of(confidence)) if confidence else None,
        texts[0],
        texts[1],
        texts[2],
        {_slot(key): value_of(notes[key]) for key in sorted(notes) if key.startswith(_SLOT)},
    )


class Curies:
    """A CURIE for each of some IRI terms. A namespace without a prefix is given one."""

    def __init__(self, terms: Iterable[str], declared: Table[str, str]) -> None:
        usable = {p: base for p, base in declared.items() if re.fullmatch(r"[A-Za-z_][\w.-]*", p)}
        known = Prefixes(usable)
        self.of: dict[str, str] = {}
        self.used: dict[str, str] = {}
        unnamed = []
        for term in sorted(set(terms)):
            address = term[1:-1]
            prefix, _, local = known.contract(address).partition(":")
            base = address.removesuffix(local)
            fits = base == known.namespaces.get(prefix, f"{OBO.base}{prefix}_")
            if fits and "#" not in local and self.used.setdefault(prefix, base) == base:
                self.of[term] = f"{prefix}:{local}"
            else:
                unnamed.append(term)
        minted: dict[str, str] = {base: prefix for prefix, base in self.used.items()}
        for term in unnamed:
            address = term[1:-1]
            cut = max(address.rfind(mark, 0, -1) for mark in "#/:") + 1
            cut = len(address) if address[:cut].endswith("//") else cut
            base = address[:cut]
            if base not in minted:
                minted[base] = _new_prefix(base, known.namespaces.keys() | self.used.keys())
                self.used[minted[base]] = base
            self.of[term] = f"{minted[base]}:{address[cut:]}"


def _new_prefix(base: str, taken: set[str]) -> str:
    last = re.split(r"[/:]", base.rstrip("#/:"))[-1].removeprefix("www.")
    found = re.search(r"[A-Za-z][A-Za-z0-9_]*", last)
    stem = prefix = found[0] if found else "ns"
    number = 1
    while prefix in taken:
        number += 1
        prefix = f"{stem}{number}"
    return prefix
