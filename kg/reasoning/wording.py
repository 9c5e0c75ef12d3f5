"""Axioms in the words of Manchester syntax, as Protégé shows them."""

from collections.abc import Callable, Iterable

from kg.formats.owl.vocabulary import is_named
from kg.reasoning.axioms import Axiom, Expression

_BETWEEN = {
    "SubClassOf": "SubClassOf",
    "EquivalentClasses": "EquivalentTo",
    "DisjointClasses": "DisjointWith",
    "ClassAssertion": "Type",
    "SameIndividual": "SameAs",
    "DifferentIndividuals": "DifferentFrom",
    "InverseObjectProperties": "InverseOf",
    **{f"{sort}PropertyDomain": "Domain" for sort in ("Object", "Data")},
    **{f"{sort}PropertyRange": "Range" for sort in ("Object", "Data")},
    **{f"Equivalent{sort}Properties": "EquivalentTo" for sort in ("Object", "Data")},
}
_OF_INDIVIDUALS = ("Assertion", "Individual", "Individuals")


def words(axiom: Axiom) -> list[str]:
    """An axiom as keywords, brackets and terms. A term is in N-Triples, so a page can link it."""
    kind, operands = axiom
    parts = [
        [_name(operand[1])]
        if operand[0] == "one" and kind.endswith(_OF_INDIVIDUALS)
        else _words(operand)
        for operand in operands
    ]
    if kind in ("SubObjectPropertyOf", "SubDataPropertyOf"):
        return [*_joined(parts[:-1], "o"), "SubPropertyOf", *parts[-1]]
    if kind in _BETWEEN and len(parts) == 2:
        return _joined(parts, _BETWEEN[kind])
    if kind.endswith("PropertyAssertion"):
        return ["not"] * kind.startswith("Negative") + [word for part in parts for word in part]
    if kind in ("DisjointUnion", "HasKey"):
        return [*parts[0], kind.replace("Union", "UnionOf"), *_joined(parts[1:], ",")]
    return [kind.removesuffix("ObjectProperty") + ":", *_joined(parts, ",")]


def sentence(axiom: Axiom, name: Callable[[str], str]) -> str:
    """An axiom as text, where `name` gives the label or the id to show for a term."""
    text: list[str] = []
    for word in words(axiom):
        if text and text[-1] not in ("(", "{") and word not in (")", "}", ","):
            text.append(" ")
        shown = name(word) if word[0] == "<" else word
        text.append(f"'{shown}'" if word[0] == "<" and " " in shown else shown)
    return "".join(text)


def _words(expression: Expression) -> list[str]:
    if isinstance(expression, str):
        return [_name(expression)]
    operator, *operands = expression
    if operator in ("data", "unknown"):
        return [_name(operands[0])]
    if operator == "one":
        return ["{", _name(operands[0]), "}"]
    if operator == "some" and operands[1][0] == "one":
        return [*_words(operands[0]), "value", _name(operands[1][1])]
    parts = [_bracketed(operand) for operand in operands]
    if operator in ("and", "or"):
        return _joined(parts, operator)
    if operator in ("not", "inverse"):
        return [operator, *parts[0]]
    keyword = "Self" if operator == "self" else operator
    return [*parts[0], keyword, *(word for part in parts[1:] for word in part)]


def _bracketed(expression: Expression) -> list[str]:
    found = _words(expression)
    return found if len(found) == 1 or expression[0] == "one" else ["(", *found, ")"]


def _name(node: str) -> str:
    return "[]" if node[0] in "<_" and not is_named(node) else node


def _joined(parts: Iterable[list[str]], separator: str) -> list[str]:
    return [word for part in parts for word in (separator, *part)][1:]
