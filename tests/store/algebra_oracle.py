"""The algebra of SPARQL 1.1 (section 18), evaluated bottom up, for what `random_queries` writes.

Oxigraph cannot be the judge, since it carries values into nested OPTIONALs that must not see them.
A row is a dict of N-Triples terms.
"""

from kg.store.backend import Solutions
from kg.store.sparql.parser import parse
from kg.vocab import XSD

ONE = f'"1"^^{XSD.integer}', f'"1"^^{XSD.decimal}'


class UndefinedError(Exception):
    """The standard does not settle this query's answer."""


def answer(text, graphs):
    """`graphs` has the triples of each named graph, and the default graph is their union."""
    oracle, form = Oracle(graphs), parse(text).form
    everything = [triple for triples in graphs.values() for triple in triples]
    if form.kind == "select":
        names, rows = oracle.select(form, everything)
        return Solutions(names, [[row.get(name, "") for name in names] for row in rows])
    rows = oracle.group(form.part("group"), everything, {})
    if form.kind == "ask":
        return bool(rows)
    pairs = [row for row in rows if {"x", "y"} <= row.keys() and row["x"][0] != '"']
    return [(row["x"], "<urn:to>", row["y"]) for row in pairs]


def constant(node):
    if node.kind == "iri":
        return node.value
    numbers = dict(zip(("1", "1.0"), ONE, strict=True))
    return numbers.get(node.value) or node.value.replace("'", '"').partition("^^")[0]


def agree(one, other):
    return all(other.get(name, term) == term for name, term in one.items())


def join(left, right):
    return [one | other for one in left for other in right if agree(one, other)]


def table(node):
    names = [variable.value for variable in node.parts("variable")]
    rows = (zip(names, row.children, strict=True) for row in node.parts("row"))
    return [{name: constant(cell) for name, cell in row if cell.kind != "undef"} for row in rows]


def pairs_of(path, triples):
    """The two ends of each match of a property path."""
    if path.kind == "iri":
        return [(s, o) for s, p, o in triples if p == path.value]
    first, *rest = (pairs_of(part, triples) for part in path.children)
    if path.kind == "inverse":
        return [(o, s) for s, o in first]
    if path.kind == "alternative":
        return [pair for part in (first, *rest) for pair in part]
    for part in rest:
        first = [(s, o) for s, middle in first for start, o in part if start == middle]
    if path.kind == "sequence":
        return first
    found, size = set(first), 0
    while path.value != "?" and size < (size := len(found)):
        found |= {(s, o) for s, middle in found for start, o in first if start == middle}
    nodes = {end for s, _, o in triples for end in (s, o)} if path.value != "+" else ()
    return list(found | {(node, node) for node in nodes})


class Oracle:
    def __init__(self, graphs):
        self._graphs = graphs

    def select(self, form, triples):
        rows = self.group(form.part("group"), triples, {})
        if any(form.children[0].walk("aggregate")):
            rows = list(self._counted(form, rows))
        if values := form.part("values"):
            rows = join(rows, table(values))
        names = list(dict.fromkeys(form.in_scope()))
        rows = [{name: row[name] for name in names if name in row} for row in rows]
        return names, list({tuple(r.items()): r for r in rows}.values()) if form.value else rows

    def _counted(self, form, rows):
        keys = [key.value for part in form.parts("group_by") for key in part.children]
        groups, [counter] = {} if keys else {(): []}, form.children[0].walk("aggregate")
        for row in rows:
            groups.setdefault(tuple((k, row[k]) for k in keys if k in row), []).append(row)
        for key, members in groups.items():
            if len(members) > 1 or not form.part("having"):
                is_distinct = counter.end - counter.start > len("COUNT(?x)")
                seen = [frozenset(row.items()) for row in members]
                for variable in counter.children:
                    seen = [row[variable.value] for row in members if variable.value in row]
                seen = set(seen) if is_distinct else seen
                yield dict(key, n=f'"{len(seen)}"^^{XSD.integer}')

    def group(self, group, triples, fixed, *, is_filtered=True):
        """`fixed` is the row of the EXISTS that the group stands in."""
        rows = [fixed]
        for node in group.children:
            if fixed and node.kind in ("select", "minus", "bind", "values"):
                raise UndefinedError
            rows = self._add(rows, node, triples, fixed)
        return [row for row in rows if not is_filtered or self._passes(group, row, triples)]

    def _add(self, rows, node, triples, fixed):
        first = node.children[0]
        match node.kind:
            case "triples":
                return self._matched(rows, node, triples)
            case "group" | "union":
                parts = node.children if node.kind == "union" else [node]
                return join(rows, [r for part in parts for r in self.group(part, triples, fixed)])
            case "optional":
                right = self.group(first, triples, fixed, is_filtered=False)
                return [
                    longer
                    for row in rows
                    for longer in [r for r in join([row], right) if self._passes(first, r, triples)]
                    or [row]
                ]
            case "minus":
                right = self.group(first, triples, fixed)
                return [r for r in rows if not any(r.keys() & o and agree(r, o) for o in right)]
            case "bind":
                values = (self._value(first, row, triples) for row in rows)
                name = node.children[1].value
                return [r | {name: v} if v else r for r, v in zip(rows, values, strict=True)]
            case "values":
                return join(rows, table(node))
            case "select":
                return join(rows, self.select(node, triples)[1])
            case "graph":
                return join(rows, list(self._in_graphs(first, node.children[1], fixed)))
        return rows

    def _in_graphs(self, name, group, fixed):
        for graph, triples in self._graphs.items():
            if name.kind == "variable" or name.value == graph:
                named = {name.value: graph} if name.kind == "variable" else {}
                yield from join([named], self.group(group, triples, fixed))

    def _matched(self, rows, node, triples):
        for subject, verb, value in node.patterns():
            if verb.kind == "variable":
                found, parts = triples, (subject, verb, value)
            else:
                found, parts = pairs_of(verb, triples), (subject, value)
            matches = [self._match(parts, terms) for terms in found]
            rows = join(rows, [match for match in matches if match is not None])
        return [{name: row[name] for name in row if isinstance(name, str)} for row in rows]

    def _match(self, parts, terms):
        row = {}
        for part, term in zip(parts, terms, strict=True):
            if part.kind in ("iri", "literal"):
                expected = constant(part)
            else:
                expected = row.setdefault(part.value or part.start, term)
            if expected != term:
                return None
        return row

    def _passes(self, group, row, triples):
        return all(self._value(test.children[0], row, triples) for test in group.parts("filter"))

    def _value(self, node, row, triples):
        """A term or a truth value, and None for an error."""
        if node.kind == "exists":
            return bool(self.group(node.children[0], triples, row)) == (node.value == "EXISTS")
        if node.kind not in ("operator", "call"):
            return row.get(node.value) if node.kind == "variable" else constant(node)
        first, *rest = values = [self._value(child, row, triples) for child in node.children]
        if node.value in ("&&", "||"):
            decisive = node.value == "||"
            return decisive if decisive in values else None if None in values else not decisive
        if node.value == "BOUND":
            return first is not None
        if None in values:
            return None
        if node.value in ("!", "ISIRI"):
            return not first if node.value == "!" else first[0] == "<"
        return (first in rest or (first in ONE and bool({*ONE} & {*rest}))) == (node.value != "!=")
