"""What is found out about two sources before any weighing, and the pairs worth weighing."""

from collections.abc import Collection, Iterable, Sequence
from itertools import filterfalse

from kg.matching.evidence import cross_references, link_strengths, shared_names
from kg.matching.lexical.candidates import relatedness, resemblances, reworded
from kg.matching.lexical.lexicon import Lexicon, Wording
from kg.matching.lexical.name_similarity import NameComparer
from kg.matching.lexical.thesaurus import Thesaurus
from kg.matching.lexical.tokens import are_inverse
from kg.matching.lexical.wordnet import WordNet
from kg.matching.selection import one_to_one
from kg.matching.structural.mediation import Mediator, editions_joined
from kg.matching.structural.neighbours import Neighbourhood, common_parents
from kg.matching.structural.properties import Signatures
from kg.matching.structural.repair import Pair
from kg.matching.terminology import CLASS, Terminology

# Links this strong teach the thesaurus; stronger ones need no further candidates.
ANCHOR, SETTLED = 0.82, 0.92


class Clues:
    """`anchors` are the known pairs and those that direct evidence settles, one to one."""

    def __init__(
        self,
        source: Terminology,
        target: Terminology,
        background: Sequence[Terminology] = (),
        *,
        known: Sequence[Pair] = (),
        excluded: Collection[Pair] = (),
        xrefs: bool = True,
        wordnet: WordNet | None = None,
    ) -> None:
        self.source, self.target, self.known, self.excluded = source, target, known, excluded
        self.lexicons = Lexicon(source), Lexicon(target)
        self.duplicates = [lexicon.duplicates() for lexicon in self.lexicons]
        self.neighbourhoods = Neighbourhood(source), Neighbourhood(target)
        self.shared = shared_names(*self.lexicons)
        self.citations = cross_references(source, target) if xrefs else {}
        self.mediators = [
            Mediator(Lexicon(other), *self.lexicons, xrefs) for other in editions_joined(background)
        ]
        self.bridges = dict(sorted(bridge for m in self.mediators for bridge in m.bridges()))
        links = link_strengths(self.shared, self.citations)
        for pair, (strength, _) in self.bridges.items():
            links[pair] = max(strength, links.get(pair, 0))
        links = {pair: s for pair, s in links.items() if not self._are_inverse(pair)}
        strong = {pair: s for pair, s in links.items() if s >= ANCHOR and pair not in excluded}
        self.anchors = one_to_one(strong, known)

        lexicons = [*self.lexicons, *(mediator.background for mediator in self.mediators)]
        thesaurus = Thesaurus(lexicons, self.anchors)
        for mediator in self.mediators:
            mediator.lend_names()
        if self.mediators:
            lent = shared_names(*self.lexicons)
            self.shared = {pair: lent[pair] for pair in self.bridges if pair in lent} | self.shared
        self.comparer = NameComparer(self.lexicons, self.neighbourhoods, thesaurus, wordnet)
        self.relatedness = relatedness(self.comparer, self.anchors)
        settled = [*known, *(p for p in self.anchors[len(known) :] if links[p] > SETTLED)]
        self.resembling = reworded(self.comparer, self.anchors, settled)
        self.children = common_parents(source, target, self.anchors)
        self.look_alikes = set(Signatures(source, target, self.anchors).look_alikes())
        taken = {pair[0] for pair in self.anchors}, {pair[1] for pair in self.anchors}
        by_place = (
            pair
            for pair in (*self.children, *self.look_alikes)
            if pair[0] not in taken[0] and pair[1] not in taken[1]
        )
        self.candidates = sorted(
            {*links, *filterfalse(self._are_inverse, (*self.resembling, *by_place))}
        )

    def _are_inverse(self, pair: Pair) -> bool:
        one, other = self.source.entities[pair[0]], self.target.entities[pair[1]]
        return one.kind != CLASS and are_inverse(one.label, other.label)

    def compare_names(self, pairs: Iterable[Pair]) -> None:
        """Look for a resemblance in those pairs that the search did not bring up."""
        new = (pair for pair in pairs if pair not in self.shared and pair not in self.resembling)
        self.resembling |= resemblances(self.comparer, new)

    def names(self, pair: Pair) -> tuple[Wording, Wording] | None:
        """The two names that speak most for a pair."""
        found = self.shared.get(pair) or self.resembling.get(pair)
        return (found.one, found.other) if found else None

    def is_separated(self, pair: Pair) -> bool:
        """Whether a background has the two as different classes, and none as the same."""
        return pair not in self.bridges and any(m.separates(pair) for m in self.mediators)
