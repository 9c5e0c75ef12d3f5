"""Background ontologies as mediators: two classes that match one background class match."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kg.formats.identifiers import USUAL
from kg.matching.evidence import cross_references, link_strengths, shared_names
from kg.matching.lexical.lexicon import WEIGHTS, Lexicon, Wording
from kg.matching.lexical.tokens import words
from kg.matching.structural.repair import Pair
from kg.matching.terminology import Entity, Terminology

SURE = 0.85
SLACK = 0.035


class Mediator:
    def __init__(self, background: Lexicon, source: Lexicon, target: Lexicon, xrefs: bool) -> None:
        self.background, self.sides = background, (source, target)
        if xrefs:
            _read_xrefs_as_names(background)
        self.links = [self._link(side, xrefs) for side in self.sides]

    def _link(self, side: Lexicon, xrefs: bool) -> dict[int, dict[int, float]]:
        """For each entity, the background classes that it fits best, and no other fits better."""
        cited = cross_references(side.terminology, self.background.terminology) if xrefs else {}
        found = link_strengths(shared_names(side, self.background), cited)
        index = self.background.terminology.index
        for iri, place in side.terminology.index.items():
            if iri in index:
                found[place, index[iri]] = max(1.0, found.get((place, index[iri]), 0))
        links: dict[int, dict[int, float]] = defaultdict(dict)
        claims: dict[int, float] = defaultdict(float)
        for (_, middle), strength in found.items():
            claims[middle] = max(claims[middle], strength)
        for (place, middle), strength in found.items():
            if strength >= claims[middle] - SLACK:
                links[place][middle] = strength
        for place, options in links.items():
            least = max(options.values()) - SLACK
            links[place] = {middle: min(s, 1) for middle, s in options.items() if s >= least}
        return links

    def _cite(self, middle: int) -> str:
        return USUAL.contract(self.background.terminology.entities[middle].iri)

    def bridges(self) -> Iterator[tuple[Pair, tuple[float, str]]]:
        """The pairs that match one background class, with the strength and the reason."""
        reached = defaultdict(list)
        for place, options in self.links[1].items():
            for middle, strength in options.items():
                reached[middle].append((place, strength))
        for one, options in self.links[0].items():
            for middle, there in options.items():
                for other, back in reached.get(middle, ()):
                    label = self.background.terminology.entities[middle].label
                    yield (one, other), (there * back, f"both match {self._cite(middle)} '{label}'")

    def lend_names(self) -> None:
        """Give each entity the names of the background class that it surely is."""
        for side, links in zip(self.sides, self.links, strict=True):
            for place, options in links.items():
                for middle, strength in options.items():
                    if strength >= SURE and len(options) == 1:
                        for name in self.background.of[middle].values():
                            weight = strength * name.weight
                            via = self._cite(middle)
                            side.add(name._replace(entity=place, weight=weight, via=via))

    def separates(self, pair: Pair) -> bool:
        """Whether the two are surely different classes of the background."""
        ours, theirs = self.links[0].get(pair[0]), self.links[1].get(pair[1])
        if not ours or not theirs or not ours.keys().isdisjoint(theirs):
            return False
        return min(max(ours.values()), max(theirs.values())) >= SURE


def editions_joined(backgrounds: Sequence[Terminology]) -> list[Terminology]:
    """The names and cross-references of the backgrounds. Those with mostly the same ids are one."""
    groups: list[dict[str, Entity]] = []
    for source in backgrounds:
        for group in groups:
            if 2 * len(group.keys() & source.index) > min(len(group), len(source)):
                break
        else:
            groups.append(group := {})
        for entity in source.entities:
            joined = group.setdefault(entity.iri, Entity(entity.iri, entity.kind, entity.label))
            joined.names += entity.names
            joined.xrefs += entity.xrefs
    for entity in (entity for group in groups for entity in group.values()):
        entity.names.sort(key=lambda name: -WEIGHTS[name.scope])
    return [Terminology([group[iri] for iri in sorted(group)]) for group in groups]


def _read_xrefs_as_names(background: Lexicon) -> None:
    """Some sources are cited by name rather than by number, as in `Wikipedia:Amniotic_cavity`."""
    for place, entity in enumerate(background.terminology.entities):
        for xref in entity.xrefs:
            name = xref.partition(":")[2]
            if len(name) > 3 and name.replace("_", "").replace("-", "").isalpha():
                weight = WEIGHTS["exact synonym"]
                background.add(Wording.of(place, words(name), weight, xref, "cross-reference"))
