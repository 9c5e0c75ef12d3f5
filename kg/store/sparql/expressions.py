"""The grammar of expressions."""

from kg.store.sparql.tree import Node
from kg.store.sparql.triples import TripleGrammar

AGGREGATES = ("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT")
FUNCTIONS = (
    "STR", "LANG", "LANGMATCHES", "DATATYPE", "BOUND", "IRI", "URI", "BNODE", "RAND", "ABS", "CEIL",
    "FLOOR", "ROUND", "CONCAT", "SUBSTR", "STRLEN", "REPLACE", "UCASE", "LCASE", "ENCODE_FOR_URI",
    "CONTAINS", "STRSTARTS", "STRENDS", "STRBEFORE", "STRAFTER", "YEAR", "MONTH", "DAY", "HOURS",
    "MINUTES", "SECONDS", "TIMEZONE", "TZ", "NOW", "UUID", "STRUUID", "MD5", "SHA1", "SHA256",
    "SHA384", "SHA512", "COALESCE", "IF", "STRLANG", "STRDT", "SAMETERM", "ISIRI", "ISURI",
    "ISBLANK", "ISLITERAL", "ISNUMERIC", "REGEX",
    # SPARQL 1.2, and Oxigraph's ADJUST.
    "LANGDIR", "STRLANGDIR", "HASLANG", "HASLANGDIR", "TRIPLE", "ISTRIPLE", "SUBJECT", "PREDICATE",
    "OBJECT", "ADJUST",
)  # fmt: skip
EXPRESSION = "an expression"

_CALLS = tuple(sorted(AGGREGATES + FUNCTIONS, key=len, reverse=True))
_COMPARISON = 3
_STRENGTH = {
    "||": 1, "&&": 2, **dict.fromkeys(("=", "!=", "<=", ">=", "<", ">", "IN", "NOT"), _COMPARISON),
    "+": 4, "-": 4, "*": 5, "/": 5,
}  # fmt: skip
_OPERATORS = tuple(_STRENGTH)


class ExpressionGrammar(TripleGrammar):
    def group(self) -> Node:
        raise NotImplementedError

    def expression(self, above: int = 0) -> Node:
        """An expression whose operators all bind more strongly than `above`."""
        start, left = self.at, self._unary()
        while self.capitals.startswith(_OPERATORS, self.at):
            mark = next(mark for mark in _OPERATORS if self.capitals.startswith(mark, self.at))
            if (strength := _STRENGTH[mark]) <= above:
                break
            self.move(self.at + len(mark))
            if mark == "NOT":
                self.require("IN")
                mark = "NOT IN"
            operands = self._arguments() if mark.endswith("IN") else [self.expression(strength)]
            while strength < _COMPARISON and self.take(mark):
                operands.append(self.expression(strength))
            left = self.node("operator", start, [left, *operands], mark)
        return left

    def _unary(self) -> Node:
        signs = []
        while not (operand := self._operand()):
            if not self.sees(("!", "+", "-")):
                self.fail(EXPRESSION)
            # A sign nests as a bracket does.
            signs.append(self.at)
            self.open(self.text[self.at])
        for start in reversed(signs):
            operand = self.node("operator", start, [operand], self.opened.pop()[0])
        return operand

    def _operand(self) -> Node | None:
        if self.sees(("+", "-")) and self.text[self.at + 1 : self.at + 2].isspace():
            return None
        if self.sees("<<"):
            return self.term()
        return self.variable() or self.literal() or self.constraint(bare_iri=True)

    def constraint(self, *, bare_iri: bool = False) -> Node | None:
        """A call, or an expression in brackets."""
        start = self.at
        if self.open("("):
            inside = self.expression()
            self.close("an operator")
            return inside
        if word := self.keyword("EXISTS", "NOT"):
            if word == "NOT":
                self.require("EXISTS")
                word = "NOT EXISTS"
            return self.node("exists", start, [self.group()], word)
        if name := self.keyword(*_CALLS):
            kind = "aggregate" if name in AGGREGATES else "call"
            return self.node(kind, start, self._arguments(name), name)  # type: ignore[arg-type]
        iri = self.iri()
        if not iri or (bare_iri and not self.sees("(")):
            return iri
        return self.node("function", start, [iri, *self._arguments()])

    def _arguments(self, name: str = "") -> list[Node]:
        self.enter("(")
        self.keyword("DISTINCT")
        is_empty = self.sees(")") or (name == "COUNT" and self.take("*"))
        found = [] if is_empty else self.separated(self.expression, ",")
        if name == "GROUP_CONCAT" and self.take(";"):
            self.require("SEPARATOR")
            self.require("=")
            found.append(self.literal() or self.fail("text in quotes"))
        self.close("`,`")
        return found
