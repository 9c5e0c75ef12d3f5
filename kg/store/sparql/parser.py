"""The one reader of SPARQL: queries and updates of version 1.1, and what Oxigraph adds to them.

It checks the grammar alone. Rules such as what GROUP BY lets a query select are the engine's.
"""

import re
from functools import lru_cache

from kg.store.sparql.expressions import EXPRESSION, ExpressionGrammar
from kg.store.sparql.scanner import END, NAME, UnexpectedError
from kg.store.sparql.tree import Kind, Node, Tree
from kg.store.sparql.triples import OBJECT

REQUEST = "SELECT, ASK, CONSTRUCT or DESCRIBE"
PATTERN = "a pattern"

_LONGEST_CACHED = 10_000
_INTEGER = re.compile("[0-9]+")
_WRAPPERS: dict[str, Kind] = {"OPTIONAL": "optional", "MINUS": "minus", "LATERAL": "lateral"}
_CLAUSES = (*_WRAPPERS, "GRAPH", "SERVICE", "FILTER", "BIND", "VALUES")


def parse(text: str, base: str = "") -> Tree:
    """The tree of a query or an update, or a `QuerySyntaxError`. Prefixes need no declaration."""
    return (_cached if len(text) <= _LONGEST_CACHED else _parse)(text, base)


def _parse(text: str, base: str) -> Tree:
    grammar = _Grammar(text, base)
    try:
        return Tree(text, grammar.request(), grammar.prefixes, grammar.undeclared, grammar.spans)
    except UnexpectedError as error:
        from kg.store.sparql.mistakes import explained

        raise explained(text, error) from None


_cached = lru_cache(256)(_parse)


class _Grammar(ExpressionGrammar):
    def request(self) -> Node:
        parts = self.several(self._declaration)
        if query := self._query():
            parts.append(query)
        else:
            while operation := self._operation():
                parts.append(operation)
                if not self.take(";"):
                    break
                parts += self.several(self._declaration)
        if self.at < len(self.text):
            self.fail(REQUEST if all(p.kind in ("base", "prefix") for p in parts) else END)
        return Node("request", 0, len(self.text), parts)

    def _declaration(self) -> Node | None:
        start = self.at
        match self.keyword("PREFIX", "BASE", "VERSION"):
            case "PREFIX":
                name = NAME.match(self.text, self.at)
                if not name or name[2]:
                    self.fail("a prefix and its colon")
                self.move(name.end())
                iri = self._address()
                self.prefixes[name[1] or ""] = iri.value[1:-1]
                return self.node("prefix", start, [iri], name[1] or "")
            case "BASE":
                iri = self._address()
                self.base = iri.value[1:-1]
                return self.node("base", start, [iri])
            case "VERSION":
                return self.node("version", start, [self.literal() or self.fail("text in quotes")])
        return None

    def _address(self) -> Node:
        return (self.iri() if self.sees("<") else None) or self.fail("an IRI in `<` and `>`")

    def _name(self) -> Node:
        return self.iri() or self.fail("the name of a graph")

    def _variable(self) -> Node:
        return self.variable() or self.fail("a variable")

    def _query(self) -> Node | None:
        start, modifier = self.at, ""
        kind: Kind
        match self.keyword("SELECT", "CONSTRUCT", "ASK", "DESCRIBE"):
            case "SELECT":
                modifier = self.keyword("DISTINCT", "REDUCED")
                kind, parts = "select", [self._projection(with_iris=False)]
            case "DESCRIBE":
                kind, parts = "describe", [self._projection(with_iris=True)]
            case "CONSTRUCT":
                kind, parts = "construct", [self._template()] if self.sees("{") else []
            case "ASK":
                kind, parts = "ask", []
            case _:
                return None
        parts += self._dataset("FROM", "from")
        if self.keyword("WHERE") or self.sees("{") or kind != "describe":
            parts.append(self.group())
        return self.node(kind, start, parts + self._modifiers(), modifier)

    def _projection(self, *, with_iris: bool) -> Node:
        start, found = self.at, []
        if not self.take("*"):
            other = self.iri if with_iris else self._named
            found = self.several(lambda: self.variable() or other())
            if not found:
                self.fail("a variable or `*`")
        return self.node("projection", start, found)

    def _named(self, *, name_is_optional: bool = False) -> Node | None:
        start = self.at
        if not self.open("("):
            return None
        expression = self.expression()
        if name_is_optional and self.sees(")"):
            self.close()
            return expression
        self.require("AS")
        variable = self._variable()
        self.close()
        return self.node("as", start, [expression, variable])

    def _dataset(self, word: str, kind: Kind) -> list[Node]:
        found, start = [], self.at
        while self.keyword(word):
            named = self.keyword("NAMED")
            found.append(self.node(kind, start, [self._name()], named))
            start = self.at
        return found

    def _modifiers(self) -> list[Node]:
        found, start = [], self.at
        for word, kind, read in (
            ("GROUP", "group_by", self._grouping),
            ("HAVING", "having", self.constraint),
            ("ORDER", "order_by", self._ordering),
        ):
            if self.keyword(word):
                if word != "HAVING":
                    self.require("BY")
                conditions = self.several(read) or self.fail(EXPRESSION)
                found.append(self.node(kind, start, conditions))  # type: ignore[arg-type]
                start = self.at
        words = ["LIMIT", "OFFSET"]
        while word := self.keyword(*words):
            words.remove(word)
            number = self.match(_INTEGER) or self.fail("a whole number")
            found.append(self.node("limit" if word == "LIMIT" else "offset", start, (), number[0]))
            start = self.at
        if self.keyword("VALUES"):
            found.append(self._values(start))
        return found

    def _grouping(self) -> Node | None:
        return self.variable() or self._named(name_is_optional=True) or self.constraint()

    def _ordering(self) -> Node | None:
        start = self.at
        if direction := self.keyword("ASC", "DESC"):
            key = (self.constraint() if self.sees("(") else None) or self.fail("`(`")
            return self.node("order", start, [key], direction)
        return self.variable() or self.constraint()

    def group(self) -> Node:
        start = self.at
        self.enter("{")
        parts, may_match = [], True
        if self.capitals.startswith("SELECT", self.at) and (subquery := self._query()):
            self.close()
            return self.node("group", start, [subquery])
        while True:
            if clause := self._clause():
                parts.append(clause)
                self.take(".")
                may_match = True
            elif may_match and (triples := self.triples()):
                parts.append(triples)
                may_match = self.take(".")
            else:
                self.close(PATTERN if may_match else "`.`")
                return self.node("group", start, parts)

    def _clause(self) -> Node | None:
        start = self.at
        if self.sees("{"):
            branches = [self.group()]
            while self.keyword("UNION"):
                branches.append(self.group())
            return self.node("union", start, branches) if branches[1:] else branches[0]
        match word := self.keyword(*_CLAUSES):
            case "":
                return None
            case "GRAPH" | "SERVICE":
                if word == "SERVICE":
                    self.keyword("SILENT")
                parts = [self.variable() or self._name(), self.group()]
                return self.node("graph" if word == "GRAPH" else "service", start, parts)
            case "FILTER":
                return self.node("filter", start, [self.constraint() or self.fail("`(`")])
            case "BIND":
                return self.node("bind", start, (self._named() or self.fail("`(`")).children)
            case "VALUES":
                return self._values(start)
        return self.node(_WRAPPERS[word], start, [self.group()])

    def _values(self, start: int) -> Node:
        if is_table := self.open("("):
            variables = self.several(self.variable)
            self.close("a variable")
        else:
            variables = [self._variable()]
        self.enter("{")
        if is_table:
            rows = self.several(lambda: self._row(len(variables)))
        else:
            rows = [Node("row", cell.start, cell.end, [cell]) for cell in self.several(self._cell)]
        self.close("`(`" if is_table else "an id, a value")
        return self.node("values", start, variables + rows)

    def _row(self, width: int) -> Node | None:
        start = self.at
        if not self.open("("):
            return None
        cells = [self._cell() or self.fail("a value for each variable") for _ in range(width)]
        self.close()
        return self.node("row", start, cells)

    def _cell(self) -> Node | None:
        start = self.at
        if self.sees("<<"):
            return self.term()
        if cell := self.iri() or self.literal():
            return cell
        return self.node("undef", start) if self.keyword("UNDEF") else None

    def _template(self) -> Node:
        start, parts = self.at, []
        self.enter("{")
        while True:
            inner = self.at
            if self.keyword("GRAPH"):
                name = self.variable() or self._name()
                parts.append(self.node("graph", inner, [name, self._template()]))
            elif triples := self.triples():
                parts.append(triples)
            elif not self.take("."):
                self.close(OBJECT)
                return self.node("template", start, parts)

    def _operation(self) -> Node | None:
        start, parts = self.at, []
        if verb := self.keyword("LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY"):
            if self.keyword("SILENT"):
                parts.append(self.node("silent", self.end - len("SILENT")))
            parts.append(self._graphs())
            if verb in ("ADD", "MOVE", "COPY"):
                self.require("TO")
                parts.append(self._graphs())
            elif verb == "LOAD" and self.keyword("INTO"):
                parts.append(self._graphs())
            return self.node("manage", start, parts, verb)
        if self.keyword("WITH"):
            parts.append(self.node("with", start, [self._name()]))
        kind: Kind
        for kind in ("delete", "insert"):
            inner = self.at
            if self.keyword(kind.upper()):
                if not parts and kind == "delete" and self.keyword("WHERE"):
                    return self.node("delete_where", start, [self._template()])
                is_data = not parts and self.keyword("DATA")
                parts.append(self.node(kind, inner, [self._template()]))
                if is_data:
                    return self.node("modify", start, parts)
        if not parts:
            return None
        parts += self._dataset("USING", "using")
        self.require("WHERE")
        return self.node("modify", start, [*parts, self.group()])

    def _graphs(self) -> Node:
        start = self.at
        if word := self.keyword("DEFAULT", "NAMED", "ALL"):
            return self.node("graphs", start, (), word)
        self.keyword("GRAPH")
        return self._name()
