"""Direct evidence that two entities are the same: a shared name or a cross-reference."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kg.formats.identifiers import is_absolute
from kg.formats.owl.vocabulary import local_name
from kg.matching.lexical.lexicon import Lexicon, Wording
from kg.matching.structural.repair import Pair
from kg.matching.terminology import Terminology

# However many synonyms two entities share, a shared label says more.
SYNONYMS = 0.96
CITED = 0.97
CITED_BY_BOTH = 0.75
# Each further shared name removes this share of the remaining doubt.
CORROBORATION = 0.4

_CURIE = re.compile(r"([A-Za-z][\w.-]*?)[:_](\S+)")


class Evidence(NamedTuple):
    """`justification` is a term of the Semantic Mapping Vocabulary."""

    score: float
    justification: str
    reason: str


Candidates = dict[Pair, Evidence]


def pool(found: Iterable[tuple[Pair, Evidence]], into: Candidates) -> None:
    """Add candidates. Where a pair has evidence already, the stronger leads and gains."""
    for pair, new in found:
        if old := into.get(pair):
            weak, strong = sorted([old, new])
            doubt = 1 - strong.score
            score = strong.score + doubt * CORROBORATION * weak.score
            new = Evidence(score, "CompositeMatching", f"{strong.reason}; {weak.reason}")
        into[pair] = new


def shared_names(source: Lexicon, target: Lexicon) -> Iterator[tuple[Pair, Evidence]]:
    for place, wordings in enumerate(source.of):
        kind = source.terminology.entities[place].kind
        found: dict[int, list[tuple[float, Wording, Wording]]] = defaultdict(list)
        for one in wordings.values():
            for other in target.namesakes(one):
                if target.terminology.entities[other.entity].kind == kind:
                    order = 1.0 if one.words == other.words else 0.99
                    score = order * source.trust(one) * target.trust(other)
                    found[other.entity].append((score, one, other))
        for partner, names in found.items():
            score, one, other = max(names)
            further = len(names) - 1
            further += bool(source.abbreviations[place] & target.abbreviations[partner])
            doubt = (1 - score) * (1 - CORROBORATION) ** further
            score = 1 - doubt
            if not one.scope == other.scope == "label":
                score *= SYNONYMS
            reason = f"{one} = {other}" + (f", and {further} more in common" if further else "")
            yield (place, partner), Evidence(score, "LexicalMatching", reason)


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


def cross_references(source: Terminology, target: Terminology) -> Iterator[tuple[Pair, Evidence]]:
    """Pairs of which one cites the other, or which alone cite the same third id."""
    sides = source, target
    citations = _citations(source), _citations(target)
    found: Candidates = {}
    for side in 0, 1:
        keys = _keys(sides[1 - side])
        for key, citers in citations[side].items():
            if (cited := keys.get(key, keys.get(min(citers.values())))) is None:
                continue
            for citer, xref in citers.items():
                pair = (cited, citer) if side else (citer, cited)
                reason = f"the {('subject', 'object')[side]} cites {xref}"
                score = CITED if len(citers) == 1 else CITED * 0.8
                found[pair] = Evidence(score, "BackgroundKnowledgeBasedMatching", reason)
    for key, ours in citations[0].items():
        theirs = citations[1].get(key, {})
        if len(ours) == len(theirs) == 1:
            [(one, xref)] = ours.items()
            [other] = theirs
            both = Evidence(CITED_BY_BOTH, "BackgroundKnowledgeBasedMatching", f"both cite {xref}")
            found.setdefault((one, other), both)
    for (one, other), evidence in found.items():
        if source.entities[one].kind == target.entities[other].kind:
            yield (one, other), evidence
