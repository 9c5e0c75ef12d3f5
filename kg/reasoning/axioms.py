"""Logical axioms as plain data.

A class or relation is its N-Triples term. Any other expression is a tuple that starts with its
operator:

    ("and", C, D, ...)   ("or", C, D, ...)   ("not", C)   ("one", individual)
    ("some", relation, C)   ("self", relation)   ("only", relation, C)
    ("min" | "max" | "exactly", relation, count, C)   ("inverse", relation)
    ("data", what, ...) for a literal or a range of literals
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from kg.vocab import OWL

Expression = str | tuple[Any, ...]
THING, NOTHING = OWL.Thing, OWL.Nothing
_BEYOND_EL = {"only", "min", "max", "exactly", "inverse", "unknown"}


class Axiom(NamedTuple):
    """`kind` is the axiom's name in OWL's functional syntax.

    An individual among the operands is `("one", individual)`. The operands of
    `SubObjectPropertyOf` are a chain of one or more relations, and then the relation above it.
    """

    kind: str
    operands: tuple[Expression, ...]


def subclass(below: Expression, above: Expression) -> Axiom:
    return Axiom("SubClassOf", (below, above))


def conjuncts(expression: Expression) -> Iterator[Expression]:
    """The parts of a conjunction, however nested, or else the expression itself."""
    if expression[0] == "and":
        for part in expression[1:]:
            yield from conjuncts(part)
    else:
        yield expression


def inclusions(axiom: Axiom) -> list[tuple[Expression, Expression]]:
    """What an axiom says in the form "every C is a D". Disjointness and ranges are not in it."""
    operands = axiom.operands
    match axiom.kind:
        case "SubClassOf" | "ClassAssertion":
            return [(operands[0], operands[1])]
        case "EquivalentClasses" | "SameIndividual":
            return [(operands[0], operands[1]), (operands[1], operands[0])]
        case "DisjointUnion":
            whole, union = operands[0], ("or", *operands[1:])
            return [(whole, union), (union, whole)]
        case "ObjectPropertyDomain" | "DataPropertyDomain":
            return [(("some", operands[0], THING), operands[1])]
        case "ReflexiveObjectProperty":
            return [(THING, ("self", operands[0]))]
        case "ObjectPropertyAssertion" | "DataPropertyAssertion":
            return [(operands[0], ("some", *operands[1:]))]
        case "NegativeObjectPropertyAssertion":
            return [(("and", operands[0], ("some", *operands[1:])), NOTHING)]
    return []


def disjoint_operands(axiom: Axiom) -> tuple[Expression, ...]:
    """The expressions of which the axiom says that no two share a member."""
    if axiom.kind in ("DisjointClasses", "DifferentIndividuals"):
        return axiom.operands
    return axiom.operands[1:] if axiom.kind == "DisjointUnion" else ()


def relation_inclusions(axiom: Axiom) -> list[tuple[tuple[Expression, ...], Expression]]:
    """What an axiom says in the form "this chain of relations implies that relation"."""
    operands = axiom.operands
    match axiom.kind:
        case "SubObjectPropertyOf" | "SubDataPropertyOf":
            return [(operands[:-1], operands[-1])]
        case "EquivalentObjectProperties" | "EquivalentDataProperties":
            return [(operands[:1], operands[1]), (operands[1:], operands[0])]
        case "TransitiveObjectProperty":
            return [(operands * 2, operands[0])]
    return []


def is_readable(expression: Expression) -> bool:
    """Whether it has none of the operators for which, as in ELK, a whole axiom is left out."""
    if isinstance(expression, str):
        return True
    return expression[0] not in _BEYOND_EL and all(map(is_readable, expression[1:]))


def names(expression: Expression) -> Iterator[str]:
    """The classes, relations and individuals in an expression."""
    if isinstance(expression, tuple):
        for part in expression[1:]:
            yield from names(part)
    elif expression[0] in "<_":
        yield expression
