"""Syntactic locality (Cuenca Grau et al. 2008), on logical axioms that are plain tuples.

An axiom is local, and stays out of a module, if it holds whatever the module's terms mean once
every other class and relation is taken as empty (`bot`) or as universal (`top`).
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from kg.vocab import OWL, RDFS

# A name, or an operator with its operands: ("and", ...), ("or", ...), ("not", C), ("fixed",) for
# what no name decides, and ("min", n, R, C) or ("max", n, R, C) for every restriction.
Expression = str | tuple[Any, ...]

FIXED = ("fixed",)


class Logical(NamedTuple):
    """`form` names a case of `_Reading.is_local`, and `signature` has the names in the axiom."""

    form: str
    operands: Sequence[Any]
    signature: Collection[str]


def module(axioms: Sequence[Logical], seeds: Collection[str], method: str) -> list[int]:
    """The places of a module's axioms. `star` takes `bot` and `top` in turn until none goes."""
    places: list[int] = list(range(len(axioms)))
    if method != "star":
        return _not_local(axioms, places, seeds, as_empty=method == "bot")
    places, as_empty = _not_local(axioms, places, seeds, as_empty=True), False
    while len(fewer := _not_local(axioms, places, seeds, as_empty=as_empty)) < len(places):
        places, as_empty = fewer, not as_empty
    return places


def _not_local(
    axioms: Sequence[Logical], places: Sequence[int], seeds: Iterable[str], *, as_empty: bool
) -> list[int]:
    reading, using = _Reading(set(seeds), as_empty), defaultdict(list)
    for place in places:
        for name in axioms[place].signature:
            using[name].append(place)
    taken, doubtful = set[int](), set(places)
    while doubtful:
        new = [place for place in doubtful if not reading.is_local(axioms[place])]
        taken.update(new)
        names = {name for place in new for name in axioms[place].signature} - reading.signature
        reading.signature |= names
        doubtful = {place for name in names for place in using[name]} - taken
    return sorted(taken)


class _Reading:
    """Every name outside the signature read as empty, or else as universal."""

    def __init__(self, signature: set[str], as_empty: bool) -> None:
        self.signature, self._as_empty = signature, as_empty

    def is_local(self, axiom: Logical) -> bool:
        operands = axiom.operands
        match axiom.form:
            case "included":  # A class, a relation or a chain of relations, in the last operand.
                return any(map(self.is_empty, operands[:-1])) or self.is_universal(operands[-1])
            case "equivalent":
                return all(map(self.is_empty, operands)) or all(map(self.is_universal, operands))
            case "disjoint":
                return sum(not self.is_empty(operand) for operand in operands) < 2
            case "empty":
                return all(map(self.is_empty, operands))
            case "universal":
                return all(map(self.is_universal, operands))
        return False

    def is_empty(self, expression: Expression) -> bool:
        if isinstance(expression, str):
            if expression in _EMPTY:
                return True
            is_other = expression not in self.signature and expression not in _UNIVERSAL
            return self._as_empty and is_other
        match expression:
            case ("and", *operands):
                return any(map(self.is_empty, operands))
            case ("or", *operands):
                return all(map(self.is_empty, operands))
            case ("not", operand):
                return self.is_universal(operand)
            case ("min", count, relation, filler):
                return count > 0 and (self.is_empty(relation) or self.is_empty(filler))
            case ("max", _, relation, filler):
                return self.is_universal(relation) and self.is_universal(filler)
        return False

    def is_universal(self, expression: Expression) -> bool:
        if isinstance(expression, str):
            if expression in (OWL.Thing, RDFS.Literal):
                return True
            is_other = expression not in self.signature and expression not in _EMPTY
            return not self._as_empty and is_other
        match expression:
            case ("and", *operands):
                return all(map(self.is_universal, operands))
            case ("or", *operands):
                return any(map(self.is_universal, operands))
            case ("not", operand):
                return self.is_empty(operand)
            case ("min", count, relation, filler):
                return count == 0 or (self.is_universal(relation) and self.is_universal(filler))
            case ("max", _, relation, filler):
                return self.is_empty(relation) or self.is_empty(filler)
        return False


_EMPTY = {OWL.Nothing, OWL.bottomObjectProperty, OWL.bottomDataProperty}
_UNIVERSAL = {OWL.Thing, RDFS.Literal, OWL.topObjectProperty, OWL.topDataProperty}
