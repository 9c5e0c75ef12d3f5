"""Everything that follows for each context, by the completion rules of OWL 2 EL.

The rules are those of Kazakov, Krötzsch and Simančík, "The Incredible ELK" (2014), arranged so
that Python's sets do most of the work. A context takes over the whole set of each context above
it, as its heir. A link is a context too, so what follows from `part_of some C` is worked out once
for all the classes that have it.
"""

from collections import defaultdict
from collections.abc import Iterable

from kg.reachability import reachable
from kg.reasoning.rules import BOTTOM, TOP, Rules


class Saturation:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.subsumers: dict[int, set[int]] = {}
        self._heirs: dict[int, list[int]] = defaultdict(list)
        self._links_to: dict[int, list[int]] = defaultdict(list)
        # For each context, what is yet to be taken in: single concepts, and parts of other sets.
        self._derived: dict[int, set[int]] = defaultdict(set)
        self._inherited: dict[int, set[int]] = defaultdict(set)
        self._waiting: list[int] = []

    def of(self, context: int) -> set[int]:
        """The concepts that every member of a context belongs to."""
        if context not in self.subsumers:
            self._waiting.append(context)
            self._run()
        return self.subsumers[context]

    def add(self, context: int, concepts: Iterable[int]) -> None:
        """Take it as given that a context lies under the concepts."""
        self.of(context)
        self._derive(context, concepts)
        self._run()

    def targets(self, context: int) -> list[int]:
        links = self.rules.links
        return [links[link][1] for link in links.keys() & self.of(context)]

    def inhabit(self, contexts: Iterable[int]) -> None:
        """Give each context a member. What proves to be an individual then tells of it."""
        starts, individuals = list(contexts), self.rules.individuals.keys()
        while news := [
            (individual, context)
            for context in reachable(starts, self.targets)
            for individual in individuals & self.of(context)
            if context not in self.of(individual)
        ]:
            for individual, context in news:
                self.add(individual, [context])

    def _derive(self, context: int, concepts: Iterable[int]) -> None:
        self._derived[context].update(concepts)
        self._waiting.append(context)

    def _run(self) -> None:
        waiting, subsumers = self._waiting, self.subsumers
        while waiting:
            context = waiting.pop()
            if context not in subsumers:
                self._open(context)
            elif new := self._take_in(context):
                self._conclude(context, new)

    def _open(self, context: int) -> None:
        self.subsumers[context] = set()
        self._inherited[context].add(context)
        self._derive(context, self.rules.told.get(context, ()))
        if context not in self.rules.links:
            self._derived[context].add(TOP)
            return
        target = self.rules.links[context][1]
        self._links_to[target].append(context)
        if target in self.subsumers:
            self._carry_back([context], self.subsumers[target])
        else:
            self._waiting.append(target)

    def _take_in(self, context: int) -> set[int]:
        """Add what waits for a context, and return what was new."""
        subsumers, told, contexts = self.subsumers, self.rules.told, self.rules.contexts
        known = subsumers[context]
        new = self._inherited.pop(context, None) or set()
        if derived := self._derived.pop(context, None):
            above, unopened = [], []
            queue = list(derived - known)
            for concept in queue:
                if concept in new or concept in known:
                    continue
                if concept in subsumers:
                    above.append(concept)
                elif concept in contexts:
                    unopened.append(concept)
                else:
                    new.add(concept)
                    queue += told.get(concept, ())
            if unopened:
                # Finishing those above first saves passing their sets down piece by piece.
                self._inherited[context] = new
                self._derive(context, above + unopened)
                self._waiting += unopened
                return set()
            if len(above) > 1:
                above.sort(key=lambda concept: -len(subsumers[concept]))
            for concept in above:
                if concept not in new:
                    self._heirs[concept].append(context)
                    new |= subsumers[concept]
        if known:
            new -= known
        known |= new
        return new

    def _conclude(self, context: int, new: set[int]) -> None:
        rules, known = self.rules, self.subsumers[context]
        conjunctions, derived = rules.conjunctions, set()
        for operand in conjunctions.keys() & new:
            partners = conjunctions[operand]
            for partner in partners.keys() & known:
                derived.add(partners[partner])
        for member in rules.disjoint.keys() & new:
            if any(len(group & known) > 1 for group in rules.disjoint[member]):
                derived.add(BOTTOM)
        if rules.loops and context not in rules.links:
            derived.update(rules.link(rules.loops[at], context) for at in rules.loops.keys() & new)
        for heir in self._heirs.get(context, ()):
            self._inherited[heir] |= new
            self._waiting.append(heir)
        if context in self._links_to:
            self._carry_back(self._links_to[context], new)
        if derived := derived - known:
            self._derive(context, derived)

    def _carry_back(self, links: list[int], new: set[int]) -> None:
        """What the links' target has gained gives them existentials and longer links."""
        rules = self.rules
        marked = [rules.existentials[filler] for filler in rules.existentials.keys() & new]
        onward = [rules.links[link] for link in rules.links.keys() & new]
        for link in links:
            relation = rules.links[link][0]
            above = rules.relations_above(relation)
            derived = [markers[r] for markers in marked for r in markers if r in above]
            for step, target in onward:
                for whole in rules.composed(relation, step):
                    derived.append(rules.link(whole, target))
            if BOTTOM in new:
                derived.append(BOTTOM)
            if derived:
                self._derive(link, derived)
