"""Properties are judged by what they join as much as by their names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from kg.matching.structural.repair import Pair
from kg.matching.terminology import DATA_PROPERTY, Entity, Terminology
from kg.vocab import XSD

SAME, OVERLAPPING, NESTED = "match", "overlap", "are one below the other"
UNSTATED, UNMATCHED, APART = "are not both stated", "have no match", "differ"

_FAMILIES = {
    XSD[name]: family
    for family, names in {
        "number": "int integer long short decimal float double nonNegativeInteger "
        "positiveInteger unsignedInt unsignedLong",
        "time": "date dateTime time gYear",
        "truth": "boolean",
    }.items()
    for name in names.split()
}


class Signatures:
    """Compares domains and ranges, given the classes that are matched."""

    def __init__(self, source: Terminology, target: Terminology, classes: Sequence[Pair]) -> None:
        self.source, self.target, self.partner = source, target, dict(classes)
        self.taken = set(self.partner.values())

    def _agreement(self, ours: list[int], theirs: list[int]) -> str:
        if not ours or not theirs:
            return UNSTATED
        images = {self.partner.get(place) for place in ours}
        if images == set(theirs):
            return SAME
        if images & set(theirs):
            return OVERLAPPING
        higher = {self.partner.get(up) for place in ours for up in self.source.ancestors(place)}
        above_theirs = {up for place in theirs for up in self.target.ancestors(place)}
        if higher & set(theirs) or images & above_theirs:
            return NESTED
        return APART if images != {None} and self.taken.intersection(theirs) else UNMATCHED

    def _ranges(self, one: Entity, other: Entity) -> str:
        if one.kind != DATA_PROPERTY:
            return self._agreement(one.range, other.range)
        if not one.datatype or not other.datatype:
            return UNSTATED
        return SAME if _FAMILIES.get(one.datatype) == _FAMILIES.get(other.datatype) else NESTED

    def look_alikes(self) -> Iterator[Pair]:
        """Pairs of relations that are the only ones to join two matched classes."""
        ours, theirs = _by_signature(self.source), _by_signature(self.target)
        for (domain, range), relations in ours.items():
            others = theirs.get((self.partner.get(domain, -1), self.partner.get(range, -1)), [])
            if len(relations) == len(others) == 1:
                yield relations[0], others[0]

    def compare(self, pair: Pair) -> tuple[str, str]:
        """How the domains of two properties agree, and how their ranges do."""
        one, other = self.source.entities[pair[0]], self.target.entities[pair[1]]
        return self._agreement(one.domain, other.domain), self._ranges(one, other)


def _by_signature(source: Terminology) -> dict[Pair, list[int]]:
    relations = defaultdict(list)
    for place, entity in enumerate(source.entities):
        for signature in product(entity.domain, entity.range):
            relations[signature].append(place)
    return relations
