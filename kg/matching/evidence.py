"""Direct evidence that two entities are the same: a shared name or a cross-reference."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from kg.formats.identifiers import is_absolute
from kg.formats.owl.vocabulary import local_name
from kg.matching.lexical.lexicon import Lexicon, Wording
from kg.matching.structural.repair import Pair
from kg.matching.terminology import Terminology

# A cross-reference that others make too, or that both make to a third id, settles nothing.
DOUBTFUL = 0.75
# Of equally strong links, the one with more clues leads.
PER_CLUE = 0.01

_CURIE = re.compile(r"([A-Za-z][\w.-]*?)[:_](\S+)")


class Evidence(NamedTuple):
    """`justification` is a term of the Semantic Mapping Vocabulary."""

    score: float
    justification: str
    reason: str


Candidates = dict[Pair, Evidence]


class SharedNames(NamedTuple):
    """The most trusted name that two entities share, as each writes it, and how many they share."""

    trust: float
    one: Wording
    other: Wording
    number: int


class Citation(NamedTuple):
    """`kind` is the name of a feature."""

    kind: str
    reason: str


CITED, CITED_BY_SEVERAL, CITED_BY_BOTH = "cited", "cited by several", "both cite"


def shared_names(source: Lexicon, target: Lexicon) -> dict[Pair, SharedNames]:
    shared = {}
    for place, wordings in enumerate(source.of):
        kind = source.terminology.entities[place].kind
        found: dict[int, list[tuple[float, Wording, Wording]]] = defaultdict(list)
        for one in wordings.values():
            for other in target.namesakes(one):
                if target.terminology.entities[other.entity].kind == kind:
                    trust = source.trust(one) * target.trust(other)
                    found[other.entity].append((trust, one, other))
        for partner, names in found.items():
            shared[place, partner] = SharedNames(*max(names), len(names))
    return shared


def link_strengths(
    names: Mapping[Pair, SharedNames], citations: Mapping[Pair, Citation]
) -> dict[Pair, float]:
    """A ranking by direct evidence alone, to choose the pairs from which the rest is learnt."""
    strengths = {
        pair: name.trust + PER_CLUE * (name.number - 1 + (name.one.words == name.other.words))
        for pair, name in names.items()
    }
    for pair, citation in citations.items():
        strength = 1.0 if citation.kind == CITED else DOUBTFUL
        strengths[pair] = max(strength, strengths.get(pair, 0) + PER_CLUE)
    return strengths


def _key(identifier: str) -> str:
    """One spelling for `MA:0000112`, `MA_0000112` and an IRI that ends in either."""
    short = local_name(identifier) if is_absolute(identifier) else identifier
    found = _CURIE.fullmatch(short)
    return f"{found[1].lower()}:{found[2]}" if found else identifier


def _keys(source: Terminology) -> dict[str, int]:
    keys = {}
    for place, entity in enumerate(source.entities):
        address = entity.iri[1:-1]
        keys[address] = place
        if any(map(str.isdigit, local_name(address))):
            keys[_key(address)] = place
    return keys


def _citations(source: Terminology) -> dict[str, dict[int, str]]:
    cited: dict[str, dict[int, str]] = defaultdict(dict)
    for place, entity in enumerate(source.entities):
        for xref in entity.xrefs:
            cited[_key(xref)][place] = xref
    return cited


def cross_references(source: Terminology, target: Terminology) -> dict[Pair, Citation]:
    """Pairs of which one cites the other, or which alone cite the same third id."""
    sides = source, target
    citations = _citations(source), _citations(target)
    found = {}
    for side in 0, 1:
        keys = _keys(sides[1 - side])
        for key, citers in citations[side].items():
            if (cited := keys.get(key, keys.get(min(citers.values())))) is None:
                continue
            for citer, xref in citers.items():
                pair = (cited, citer) if side else (citer, cited)
                reason = f"the {('subject', 'object')[side]} cites {xref}"
                found[pair] = Citation(CITED if len(citers) == 1 else CITED_BY_SEVERAL, reason)
    for key, ours in citations[0].items():
        theirs = citations[1].get(key, {})
        if len(ours) == len(theirs) == 1:
            [(one, xref)] = ours.items()
            [other] = theirs
            found.setdefault((one, other), Citation(CITED_BY_BOTH, f"both cite {xref}"))
    return {
        (one, other): citation
        for (one, other), citation in found.items()
        if source.entities[one].kind == target.entities[other].kind
    }
