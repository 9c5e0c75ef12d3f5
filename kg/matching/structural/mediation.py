"""Background ontologies as mediators: two classes that match one background class match."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kg.formats.identifiers import USUAL
from kg.matching.evidence import Candidates, Evidence, cross_references, pool, shared_names
from kg.matching.lexical.lexicon import WEIGHTS, Lexicon, Wording
from kg.matching.lexical.tokens import words
from kg.matching.structural.repair import Pair
from kg.matching.terminology import Entity, Terminology

RELAY = 0.95
SURE = 0.85
SLACK = 0.05


class Mediator:
    def __init__(self, background: Lexicon, source: Lexicon, target: Lexicon, xrefs: bool) -> None:
        self.background, self.sides = background, (source, target)
        if xrefs:
            _read_xrefs_as_names(background)
        self.links = [self._link(side, xrefs) for side in self.sides]

    def _link(self, side: Lexicon, xrefs: bool) -> dict[int, dict[int, Evidence]]:
        """For each entity, the background classes that it fits best, and no other fits better."""
        found: Candidates = dict(shared_names(side, self.background))
        if xrefs:
            pool(cross_references(side.terminology, self.background.terminology), found)
        index = self.background.terminology.index
        for iri, place in side.terminology.index.items():
            if iri in index:
                found[place, index[iri]] = Evidence(1.0, "LexicalMatching", "the same id")
        links: dict[int, dict[int, Evidence]] = defaultdict(dict)
        claims: dict[int, float] = defaultdict(float)
        for (_, middle), evidence in found.items():
            claims[middle] = max(claims[middle], evidence.score)
        for (place, middle), evidence in found.items():
            if evidence.score >= claims[middle] - SLACK:
                links[place][middle] = evidence
        for place, options in links.items():
            least = max(options.values()).score - SLACK
            links[place] = {middle: e for middle, e in options.items() if e.score >= least}
        return links

    def _cite(self, middle: int) -> str:
        return USUAL.contract(self.background.terminology.entities[middle].iri)

    def bridges(self) -> Iterator[tuple[Pair, Evidence]]:
        reached = defaultdict(list)
        for place, options in self.links[1].items():
            for middle, evidence in options.items():
                reached[middle].append((place, evidence))
        best: Candidates = {}
        for one, options in self.links[0].items():
            for middle, there in options.items():
                for other, back in reached.get(middle, ()):
                    label = self.background.terminology.entities[middle].label
                    evidence = Evidence(
                        RELAY * there.score * back.score,
                        "BackgroundKnowledgeBasedMatching",
                        f"both match {self._cite(middle)} '{label}'",
                    )
                    best[one, other] = max(evidence, best.get((one, other), evidence))
        yield from best.items()

    def lend_names(self) -> None:
        """Give each entity the names of the background class that it surely is."""
        for side, links in zip(self.sides, self.links, strict=True):
            for place, options in links.items():
                for middle, evidence in options.items():
                    if evidence.score >= SURE and len(options) == 1:
                        for name in self.background.of[middle].values():
                            weight = evidence.score * name.weight
                            via = self._cite(middle)
                            side.add(name._replace(entity=place, weight=weight, via=via))

    def separates(self, pair: Pair) -> bool:
        """Whether the two are surely different classes of the background."""
        ours, theirs = self.links[0].get(pair[0]), self.links[1].get(pair[1])
        if not ours or not theirs or not ours.keys().isdisjoint(theirs):
            return False
        return min(max(ours.values()).score, max(theirs.values()).score) >= SURE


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
