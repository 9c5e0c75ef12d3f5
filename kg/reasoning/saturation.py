"""Everything that follows for each context, by the completion rules of OWL 2 EL.

The rules are those of Kazakov, Krötzsch and Simančík, "The Incredible ELK" (2014), arranged so
that Python's sets do most of the work. A context takes over the whole set of each context above
it, as its heir. A link is a context too, so what follows from `part_of some C` is worked out once
for all the classes that have it.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any

from kg.reachability import reachable
from kg.reasoning.rules import BOTTOM, TOP, Relation, Rules


class Saturation:
    """With `only_conditions`, a set omits the contexts that no rule asks for.

    That is quicker, and still tells what is unsatisfiable. `emptied` lists the contexts that have
    become so since the last `mark`, in that order.
    """

    def __init__(self, rules: Rules, *, only_conditions: bool = False) -> None:
        self.rules, self._only_conditions = rules, only_conditions
        self.emptied: list[int] = []
        self.subsumers: dict[int, set[int]] = {}
        # The contexts that each inherits from, and the reverse.
        self.sources: dict[int, list[int]] = defaultdict(list)
        self._heirs: dict[int, list[int]] = defaultdict(list)
        self._links_to: dict[int, list[int]] = defaultdict(list)
        # For each context, what is yet to be taken in: single concepts, and parts of other sets.
        self._derived: dict[int, set[int]] = defaultdict(set)
        self._inherited: dict[int, set[int]] = defaultdict(set)
        self._waiting: list[int] = []
        # Heirs wait their turn, so that one visit brings them the news from several sides.
        self._heirs_waiting: deque[int] = deque()
        self._undoing: list[tuple[Callable[[Any], object], Any]] | None = None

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

    def equate_relations(self, one: Relation, other: Relation) -> None:
        """Take it as given that two relations are the same. Not their domains and ranges."""
        rules = self.rules
        for pair in (one, other), (other, one):
            gained = rules.relations_above(pair[1]) - rules.relations_above(pair[0])
            rules.add_subrelation(pair)
            self._on_undo(rules.remove_subrelation, pair)
            if gained.isdisjoint(rules.asked_for):
                continue
            changed = {
                link
                for link in rules.links.keys() & self.subsumers.keys()
                if pair[0] in rules.relations_above(rules.links[link][0])
            }
            for target, links in self._links_to.items():
                if links and (onward := changed & self.subsumers[target]):
                    self._carry_back(links, onward)
            for link in changed:
                self._carry_back([link], self.subsumers[rules.links[link][1]])
        self._run()

    def mark(self) -> int:
        """A point to which `undo` can go back."""
        self.emptied, self._undoing = [], self._undoing or []
        return len(self._undoing)

    def undo(self, mark: int) -> None:
        while self._undoing and len(self._undoing) > mark:
            action, argument = self._undoing.pop()
            action(argument)

    def _disinherit(self, context: int) -> None:
        self._heirs[self.sources[context].pop()].pop()

    def _on_undo(self, action: Callable[[Any], object], argument: object) -> None:
        if self._undoing is not None:
            self._undoing.append((action, argument))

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
        waiting, heirs, subsumers = self._waiting, self._heirs_waiting, self.subsumers
        while waiting or heirs:
            context = waiting.pop() if waiting else heirs.popleft()
            if context not in subsumers:
                self._open(context)
            elif new := self._take_in(context):
                self._conclude(context, new)

    def _open(self, context: int) -> None:
        self.subsumers[context] = set()
        self._on_undo(self.subsumers.pop, context)
        if not self._only_conditions or self.rules.is_condition(context):
            self._inherited[context].add(context)
        self._derive(context, self.rules.told.get(context, ()))
        if context not in self.rules.links:
            self._derived[context].add(TOP)
            return
        target = self.rules.links[context][1]
        self._links_to[target].append(context)
        self._on_undo(self._links_to[target].pop, -1)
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
                    self.sources[context].append(concept)
                    self._on_undo(self._disinherit, context)
                    new |= subsumers[concept]
        if known:
            new -= known
        known |= new
        return new

    def _conclude(self, context: int, new: set[int]) -> None:
        rules, known = self.rules, self.subsumers[context]
        self._on_undo(known.difference_update, new)
        if BOTTOM in new and context != BOTTOM:
            self.emptied.append(context)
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
            if heir not in self._inherited:
                self._heirs_waiting.append(heir)
            self._inherited[heir] |= new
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
