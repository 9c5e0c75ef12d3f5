"""Class expressions in Manchester syntax, such as `cell and 'part of' some brain`, as triples."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.owl.constructs import COUNTS, FACETS
from kg.formats.owl.entity_names import EntityNames
from kg.formats.owl.model import MAX_DEPTH
from kg.formats.owl.vocabulary import is_built_in
from kg.formats.rdf.terms import valid_language
from kg.formats.triples import Triple, literal, text
from kg.vocab import OWL, RDF, RDFS, XSD

_BOUNDS = {"min": "Min", "max": "Max", "exactly": "Exact"}
_QUANTIFIERS = {"some": OWL.someValuesFrom, "only": OWL.allValuesFrom}
_RESTRICTING = {*_BOUNDS, *_QUANTIFIERS, "value", "self"}
_KEYWORDS = {*_RESTRICTING, "and", "that", "or", "not", "inverse"}
_COMPARISONS = {
    ">=": XSD.minInclusive,
    ">": XSD.minExclusive,
    "<=": XSD.maxInclusive,
    "<": XSD.maxExclusive,
}
# A quote closes a name only where a name can end, since many labels have apostrophes.
_TOKEN = re.compile(
    rf"""\s*(?:
        ['\u2018](?P<name>.{{1,1000}}?)(?<!\\)['\u2019]
            (?=\s*(?:[(){{}},\[\]]|$)|\s+(?:%|(?:{"|".join(sorted(_KEYWORDS))})\b))
      | (?P<text>"(?:[^"\\]|\\.)*"(?:@[\w-]+|\^\^[^\s(){{}},\[\]]+)?)
      | (?P<iri><[a-z]+:[^\s<>]*>)
      | (?P<mark>[(){{}},\[\]]|[<>]=?)
      | (?P<word>[^\s(){{}},\[\]]+))""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_NUMBERS = (
    (re.compile(r"[+-]?\d+"), XSD.integer),
    (re.compile(r"[+-]?\d*\.\d+"), XSD.decimal),
    (re.compile(r"true|false"), XSD.boolean),
)
_PROPERTIES = OWL.ObjectProperty, OWL.DatatypeProperty


class Token(NamedTuple):
    """`kind` is name, word, text or mark. Keywords are marks, in lower case."""

    kind: str
    text: str


_END = Token("mark", "")


def _tokens(source: str) -> list[Token]:
    tokens = []
    for found in _TOKEN.finditer(source.strip()):
        kind = found.lastgroup or ""
        if kind == "word" and found[kind].lower() in _KEYWORDS:
            tokens.append(Token("mark", found[kind].lower()))
        elif kind in ("name", "iri"):
            tokens.append(Token("name", found[kind].replace("\\'", "'")))
        else:
            tokens.append(Token(kind, found[kind]))
    return tokens


class Expressions:
    """Each method gives a term. `triples` gathers what builds it, and `used` the names in it."""

    def __init__(self, names: EntityNames) -> None:
        self.names = names
        self.triples: list[Triple] = []
        self.used: dict[str, str] = {}
        self._numbers = count()
        self._ahead: list[Token] = []

    def of_class(self, source: str, pattern: str = "%") -> str:
        """`source` stands for each `%` of the pattern."""
        return self._parsed(source, pattern, lambda: self._union(OWL.Class, 0))

    def of_data(self, source: str, pattern: str = "%") -> str:
        return self._parsed(source, pattern, lambda: self._union(RDFS.Datatype, 0))

    def of_property(self, source: str, kind: str, pattern: str = "%") -> str:
        return self._parsed(source, pattern, lambda: self._property(kind)[0])

    def _literal(self, source: str) -> str:
        """A number, a truth value, a quoted literal or, failing those, plain text."""
        for pattern, datatype in _NUMBERS:
            if pattern.fullmatch(source):
                return literal(source, datatype)
        if not (found := re.fullmatch(r'"(.*)"(?:@([\w-]+)|\^\^(\S+))?', source, re.DOTALL)):
            return text(source)
        value = re.sub(r'\\(["\\])', r"\1", found[1])
        if found[2]:
            return in_language(value, found[2])
        return typed(value, self.entity(found[3], RDFS.Datatype)[0] if found[3] else XSD.string)

    def entity(self, name: str, *kinds: str) -> tuple[str, str]:
        if not self.names.knows(name) and [t.kind for t in _tokens(name)] == ["name"]:
            name = _tokens(name)[0].text
        entity, kind = self.names.find(name, *kinds)
        if kinds and not is_built_in(entity):
            self.used[entity] = kind
        return entity, kind

    def node(self, *said: tuple[str, str]) -> str:
        node = f"_:x{next(self._numbers)}"
        self.triples += [(node, *pair) for pair in said]
        return node

    def joined(self, operator: str, operands: Sequence[str], kind: str = OWL.Class) -> str:
        if len(operands := list(dict.fromkeys(operands))) == 1:
            return operands[0]
        return self.node((RDF.type, kind), (operator, self._list(operands)))

    def _list(self, items: Sequence[str]) -> str:
        rest = RDF.nil
        for item in reversed(items):
            rest = self.node((RDF.first, item), (RDF.rest, rest))
        return rest

    def _parsed(self, source: str, pattern: str, parse: Callable[[], str]) -> str:
        tokens: list[Token] = []
        for token in _tokens(pattern):
            if token == ("word", "%"):
                tokens += self._filling(source, grouped=pattern.strip() != "%")
            else:
                tokens.append(Token(token.kind, token.text.replace("%", source)))
        self._ahead = [_END, *reversed(tokens)]
        term = parse()
        self._expect("")
        return term

    def _filling(self, source: str, *, grouped: bool) -> list[Token]:
        if self.names.knows(source):
            return [Token("name", source)]
        # A spreadsheet swallows the apostrophe that a cell starts with.
        restored = _tokens(f"'{source}")
        is_swallowed = restored[0].kind == "name" and self.names.knows(restored[0].text)
        tokens = restored if is_swallowed else _tokens(source)
        if grouped and any(token.kind == "mark" for token in tokens):
            return [Token("mark", "("), *tokens, Token("mark", ")")]
        return tokens

    def _takes(self, *marks: str) -> str:
        kind, mark = self._ahead[-1]
        return self._ahead.pop().text if kind == "mark" and mark and mark in marks else ""

    def _expect(self, mark: str) -> None:
        if not self._takes(mark) and (mark or self._ahead[-1] != _END):
            raise self._unexpected(repr(mark) if mark else "'and', 'or' or the end")

    def _unexpected(self, wanted: str) -> InputError:
        found = repr(self._ahead[-1].text) if self._ahead[-1] != _END else "the end"
        return InputError(
            f"Expected {wanted}, and found {found}. Put 'single quotes' around a name that has "
            "brackets or a word such as 'and'."
        )

    def _name(self) -> str:
        if self._ahead[-1].kind == "name":
            return self._ahead.pop().text
        if self._ahead[-1].kind == "text" and self._ahead[-1].text.endswith('"'):
            return self._ahead.pop().text[1:-1]
        words = []
        while self._ahead[-1].kind == "word":
            words.append(self._ahead.pop().text)
        if not words:
            raise self._unexpected("a name")
        return " ".join(words)

    def _union(self, kind: str, depth: int) -> str:
        def conjunction() -> str:
            operands = self._several(lambda: self._primary(kind, depth + 1), "and", "that")
            return self.joined(OWL.intersectionOf, operands, kind)

        return self.joined(OWL.unionOf, self._several(conjunction, "or"), kind)

    def _several(self, parse: Callable[[], str], *separators: str) -> list[str]:
        found = [parse()]
        while self._takes(*separators):
            found.append(parse())
        return found

    def _primary(self, kind: str, depth: int) -> str:
        if depth > MAX_DEPTH:
            raise InputError(f"The expression is nested over {MAX_DEPTH} deep.")
        if self._takes("not"):
            operator = OWL.complementOf if kind == OWL.Class else OWL.datatypeComplementOf
            return self.node((RDF.type, kind), (operator, self._primary(kind, depth + 1)))
        if self._takes("("):
            term = self._union(kind, depth)
            self._expect(")")
            return term
        if self._takes("{"):
            members = self._several(lambda: self._value(kind), ",")
            self._expect("}")
            return self.node((RDF.type, kind), (OWL.oneOf, self._list(members)))
        if self._ahead[-1] == ("mark", "inverse"):
            return self._restriction(*self._property(OWL.ObjectProperty), depth)
        name = self._name()
        if self._ahead[-1].kind == "mark" and self._ahead[-1].text in _RESTRICTING:
            return self._restriction(*self.entity(name, *_PROPERTIES), depth)
        entity, _ = self.entity(name, kind)
        if kind == RDFS.Datatype and self._takes("["):
            facets = self._list(self._several(self._facet, ","))
            self._expect("]")
            said = (OWL.onDatatype, entity), (OWL.withRestrictions, facets)
            return self.node((RDF.type, kind), *said)
        return entity

    def _property(self, kind: str) -> tuple[str, str]:
        if kind != OWL.ObjectProperty or not self._takes("inverse"):
            return self.entity(self._name(), kind)
        is_bracketed = self._takes("(")
        relation, _ = self.entity(self._name(), kind)
        if is_bracketed:
            self._expect(")")
        return self.node((OWL.inverseOf, relation)), kind

    def _restriction(self, relation: str, kind: str, depth: int) -> str:
        values = OWL.Class if kind == OWL.ObjectProperty else RDFS.Datatype
        said: Iterable[tuple[str, str]]
        if not (keyword := self._takes(*_RESTRICTING)):
            raise self._unexpected("'some', 'only', 'value', 'min', 'max', 'exactly' or 'Self'")
        if keyword in _QUANTIFIERS:
            said = [(_QUANTIFIERS[keyword], self._primary(values, depth + 1))]
        elif keyword == "value":
            said = [(OWL.hasValue, self._value(values))]
        elif keyword == "self":
            said = [(OWL.hasSelf, literal(True))]
        else:
            said = self._cardinality(_BOUNDS[keyword], values, depth)
        return self.node((RDF.type, OWL.Restriction), (OWL.onProperty, relation), *said)

    def _cardinality(self, bound: str, kind: str, depth: int) -> list[tuple[str, str]]:
        if not re.fullmatch(r"[0-9]{1,9}", self._ahead[-1].text):
            raise self._unexpected("a whole number")
        number = literal(int(self._ahead.pop().text), XSD.nonNegativeInteger)
        plain, qualified = COUNTS[bound]
        after = self._ahead[-1]
        is_open = after.kind != "mark" or after.text in ("(", "{", "not", "inverse")
        filler = self._primary(kind, depth + 1) if is_open else OWL.Thing
        if filler in (OWL.Thing, RDFS.Literal):
            return [(plain, number)]
        return [
            (qualified, number),
            (OWL.onClass if kind == OWL.Class else OWL.onDataRange, filler),
        ]

    def _facet(self) -> str:
        name = self._ahead[-1].text
        facet = _COMPARISONS.get(name, RDF.langRange if name == "langRange" else XSD[name])
        if facet not in FACETS:
            raise self._unexpected("a facet, such as >= or maxLength")
        self._ahead.pop()
        return self.node((facet, self._value(RDFS.Datatype)))

    def _value(self, kind: str) -> str:
        if kind == OWL.Class:
            return self.entity(self._name(), OWL.NamedIndividual)[0]
        is_quoted = self._ahead[-1].kind == "text"
        return self._literal(self._ahead.pop().text if is_quoted else self._name())


def in_language(value: str, tag: str) -> str:
    if not (language := valid_language(tag)):
        raise InputError(f"{tag!r} is not a language code, such as en or pt-BR.")
    return f"{text(value)}@{language}"


def typed(value: str, datatype: str) -> str:
    """A literal of a datatype, refused if it is none of that type's values."""
    from rdflib.term import URIRef, XSDToPython

    if datatype == XSD.boolean:
        value = value.lower()  # Spreadsheets write TRUE.
        if value not in ("true", "false", "1", "0"):
            raise InputError(f"{value!r} is neither true nor false.")
    elif convert := XSDToPython.get(URIRef(datatype[1:-1])):
        try:
            convert(value)
        except (ValueError, ArithmeticError):
            name = datatype[1:-1].rpartition("#")[2]
            advice = " Write the day as 2025-01-31." * name.startswith("date")
            raise InputError(f"{value!r} is not a value of xsd:{name}.{advice}") from None
    return literal(value, "" if datatype == XSD.string else datatype)
