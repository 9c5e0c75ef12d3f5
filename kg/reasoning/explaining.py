"""A minimal set of axioms that has a given consequence."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from kg.reasoning.axioms import (
    NOTHING,
    THING,
    Axiom,
    Expression,
    disjoint_operands,
    inclusions,
    names,
    relation_inclusions,
)

Premise = TypeVar("Premise")


class Relevance:
    """Finds the axioms that can bear on an expression: those whose conditions it can reach."""

    def __init__(self, axioms: list[Axiom]) -> None:
        self._asking_for: dict[str, list[tuple[Axiom, Expression]]] = defaultdict(list)
        self._unconditional: list[Axiom] = []
        for axiom in axioms:
            for condition in _conditions(axiom):
                if _reached(condition, {THING}):
                    self._unconditional.append(axiom)
                else:
                    for name in set(names(condition)) - {THING}:
                        self._asking_for[name].append((axiom, condition))

    def nearest_first(self, expression: Expression) -> list[Axiom]:
        found: dict[Axiom, None] = {}
        reached = {THING}

        def follow(starts: Iterable[str]) -> None:
            queue = list(starts)
            for name in queue:
                if name not in reached:
                    reached.add(name)
                    for axiom, condition in self._asking_for.get(name, ()):
                        if axiom not in found and _reached(condition, reached):
                            found[axiom] = None
                            queue += names(("and", *axiom.operands))

        follow(names(expression))
        found.update(dict.fromkeys(self._unconditional))
        follow(name for axiom in self._unconditional for name in names(("and", *axiom.operands)))
        return list(found)


def _conditions(axiom: Axiom) -> list[Expression]:
    found = [below for below, _ in inclusions(axiom)]
    found += [("and", *chain) for chain, _ in relation_inclusions(axiom)]
    if apart := disjoint_operands(axiom):
        found += [("and", *apart)] if len(apart) == 2 else apart
    return [axiom.operands[0]] if axiom.kind == "ObjectPropertyRange" else found


def _reached(condition: Expression, reached: set[str]) -> bool:
    if isinstance(condition, str):
        return condition in reached and condition != NOTHING
    if condition[0] in ("and", "some", "self", "inverse"):
        return all(_reached(part, reached) for part in condition[1:])
    return condition[0] != "or" or any(_reached(part, reached) for part in condition[1:])


def minimal(axioms: list[Premise], suffices: Callable[[list[Premise]], bool]) -> list[Premise]:
    """A subset that suffices, and no longer does without any one axiom. Early axioms are preferred.

    This is Junker's QuickXplain (2004), on the shortest start of the list found by doubling.
    """

    def needed(given: list[Premise], grown: bool, candidates: list[Premise]) -> list[Premise]:
        if grown and suffices(given):
            return []
        if len(candidates) <= 1:
            return candidates
        early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_late = needed(given + early, True, late)
        return needed(given + from_late, bool(from_late), early) + from_late

    count = 8
    while count < len(axioms) and not suffices(axioms[:count]):
        count *= 2
    return needed([], True, axioms[:count])
