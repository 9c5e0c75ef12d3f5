"""Adding equivalences to an ontology one at a time, and taking back those that empty a class."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from kg.reachability import predecessors
from kg.reasoning.axioms import Axiom
from kg.reasoning.explaining import minimal
from kg.reasoning.rules import BOTTOM, Rules
from kg.reasoning.saturation import Saturation

Key = TypeVar("Key", bound=Hashable)


class Clash(NamedTuple):
    """A class that became unsatisfiable, a minimal set of joins to blame, and what they break."""

    term: str
    joins: list[Hashable]
    denial: Axiom | None


class Joiner(Generic[Key]):
    """Watches the `classes`, but for those that are unsatisfiable from the start."""

    def __init__(self, axioms: Iterable[Axiom], classes: Iterable[str]) -> None:
        self._rules = Rules(dict.fromkeys(axioms))
        self._watched = {self._rules.context(term): term for term in classes}
        self._saturation = Saturation(self._rules, only_conditions=True)
        for context in self._watched:
            self._saturation.of(context)
        self._start = self._saturation.mark()
        # Without any joins, and opened only as far as explanations need.
        self._unjoined = Saturation(self._rules.with_own_relations(), only_conditions=True)
        self._joins: dict[Key, Sequence[Axiom]] = {}
        self._explained: dict[Key, Clash] = {}

    def clear(self) -> None:
        """Take back every join."""
        self._saturation.undo(self._start)
        self._joins.clear()

    def join(self, key: Key, axioms: Sequence[Axiom], *, force: bool = False) -> Clash | None:
        """Add equivalences of two named classes or relations. Unless forced, a clash undoes it."""
        saturation = self._saturation
        mark = saturation.mark()
        self._joins[key] = axioms
        _equate(saturation, axioms)
        emptied = next(filter(self._watched.__contains__, saturation.emptied), None)
        if emptied is None or force:
            return None
        clash = self._explained.get(key)
        if clash is None or not all(other in self._joins for other in clash.joins):
            origin = saturation.emptied[0]
            denial = self._rules.denial(saturation.of(origin) | {origin})
            clash = Clash(self._watched[emptied], self._blamed(emptied, key), denial)
            self._explained[key] = clash
        saturation.undo(mark)
        del self._joins[key]
        return clash

    def _blamed(self, context: int, last: Key) -> list[Hashable]:
        unjoined, numbers = self._unjoined, self._rules.numbers
        nearness = {at: rank for rank, at in enumerate(self._bearing_on(context))}
        ranks: dict[Key, int] = {}
        for key, axioms in self._joins.items():
            for kind, (one, _) in axioms:
                if kind != "EquivalentClasses" or numbers[one] in nearness:
                    ranks.setdefault(key, nearness.get(numbers.get(one, -1), len(nearness)))
        ranks.pop(last, None)

        def empties(keys: list[Key]) -> bool:
            axioms = [axiom for key in (last, *keys) for axiom in self._joins[key]]
            ends = (end for kind, ends in axioms if kind == "EquivalentClasses" for end in ends)
            for at in (context, *map(numbers.__getitem__, ends)):
                unjoined.of(at)
            mark = unjoined.mark()
            _equate(unjoined, axioms)
            is_empty = BOTTOM in unjoined.of(context)
            unjoined.undo(mark)
            return is_empty

        # Joins of relations cost most to try, and are seldom to blame.
        suspects = sorted(ranks, key=ranks.__getitem__)
        of_classes = [key for key in suspects if _joins_classes(self._joins[key])]
        return [last, *minimal(of_classes if empties(of_classes) else suspects, empties)]

    def _bearing_on(self, context: int) -> Iterable[int]:
        """The contexts that this one inherits from or links to, however far, nearest first."""
        sources, links = self._saturation.sources, self._rules.links

        def steps(at: int) -> list[int]:
            return [*sources[at], links[at][1]] if at in links else sources[at]

        return predecessors([context], steps)


def _joins_classes(axioms: Iterable[Axiom]) -> bool:
    return all(axiom.kind == "EquivalentClasses" for axiom in axioms)


def _equate(saturation: Saturation, axioms: Iterable[Axiom]) -> None:
    for kind, (one, other) in axioms:
        if kind == "EquivalentClasses":
            first, second = saturation.rules.context(one), saturation.rules.context(other)
            saturation.add(first, [second])
            saturation.add(second, [first])
        else:
            saturation.equate_relations(one, other)
