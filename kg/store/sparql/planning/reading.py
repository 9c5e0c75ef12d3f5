"""From the tree of a query to the steps of its groups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from kg.store.sparql.planning import algebra
from kg.store.sparql.planning.algebra import NONE, Group, Step, Variables, group_of, variables_of
from kg.store.sparql.tree import Node, Tree
from kg.vocab import XSD

# In one group, and in all. Each step nests the plan deeper, and Oxigraph's parser recurses.
MOST_STEPS, MOST_IN_ALL = 60, 200

_CHANGEABLE = ("RAND", "UUID", "STRUUID", "BNODE")
# A filter with one of these outermost usually lets little through.
SEARCHES = ("CONTAINS", "REGEX", "STRSTARTS", "STRENDS", "=")


class UnplannableError(Exception):
    """The query runs as it was written, for this reason."""


def mentioned_in(*nodes: Node) -> Variables:
    return frozenset(f"?{found.value}" for node in nodes for found in node.walk("variable"))


def outside_pattern(form: Node) -> list[Node]:
    return [part for part in form.children if part.kind != "group"]


def aggregates_of(form: Node) -> list[Node]:
    return [found for part in outside_pattern(form) for found in part.walk("aggregate")]


def is_grouped(form: Node) -> bool:
    return bool(form.part("group_by") or aggregates_of(form))


class Reader:
    """Blank nodes and the middles of paths become variables that start with `fresh`."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.fresh = tree, "?_"
        while self.fresh in tree.text or f"${self.fresh[1:]}" in tree.text:
            self.fresh += "_"
        self._numbers, self._steps, self._graph = count(1), 0, ""
        self._blanks: dict[str, tuple[str, Node]] = {}

    def new_variable(self) -> str:
        return f"{self.fresh}{next(self._numbers)}"

    def own(self, variables: Variables) -> Variables:
        """Those that the query itself names."""
        return frozenset(name for name in variables if not name.startswith(self.fresh))

    def pattern(self, form: Node) -> Group:
        """The WHERE of a query, which may start from a VALUES that follows it."""
        where = form.part("group")
        assert where
        body = self._group(where)
        if (values := form.part("values")) and not is_grouped(form):
            rows = [row.children for row in values.parts("row")]
            for place, variable in enumerate(values.parts("variable")):
                name, cells = f"?{variable.value}", [row[place] for row in rows]
                if name in body.certain and (hint := self._hint(name, cells)):
                    body = group_of([*body.steps, hint])
        return body

    def _group(self, group: Node) -> Group:
        steps: list[Step] = []
        filters: list[algebra.Expression] = []
        for node in group.children:
            if node.kind == "filter":
                filters += map(self._expression, _conjuncts(node.children[0]))
                continue
            for step in self._steps_of(node, group):
                if node.kind == "bind" and any(step.possible & s.possible for s in steps):
                    raise UnplannableError("a BIND names a variable that is already in use")
                (filters if algebra.is_filter(step) else steps).append(step)  # type: ignore[arg-type]
                self._steps += 1
                if self._steps > MOST_IN_ALL or len(steps) + len(filters) > MOST_STEPS:
                    raise UnplannableError("it has too many patterns")
        if len(filters) > MOST_STEPS:
            raise UnplannableError("it has too many filters")
        certain = NONE.union(*(step.certain for step in steps))
        for test in (test for test in filters if not test.is_hinted):
            name, cells = _choices(test.node)
            listed = self._hint(name, cells) if name in certain else None
            if hint := listed or self._candidates(test, steps):
                steps.append(hint)
                test.is_hinted = True
        return group_of([*steps, *filters])

    def _steps_of(self, node: Node, group: Node) -> Sequence[Step]:
        match node.kind:
            case "triples":
                links: list[Step] = []
                self._describe(self._term(node.children[0], links, group), node, links, group)
                return links
            case "group":
                inner = self._group(node)
                return inner.steps if _dissolves(inner) else [inner]
            case "union":
                return [_union(list(map(self._group, node.children)))]
            case "optional":
                body = self._group(node.children[0])
                return [algebra.Optional(body.mentioned, NONE, body.possible, body)]
            case "minus":
                body = self._group(node.children[0])
                return [algebra.Minus(body.mentioned, NONE, NONE, body)]
            case "bind":
                value, target = node.children[0], mentioned_in(node.children[1])
                if value.kind in ("iri", "literal"):
                    text = f"VALUES {min(target)} {{ {self.tree.source(value)} }}"
                    return [algebra.Table(target, target, target, text, 1)]
                step = self._expression(value)
                mentioned = step.mentioned | target
                return [replace(step, mentioned=mentioned, possible=target, target=min(target))]
            case "values":
                return [self._table(node)]
            case "graph":
                return self._within_graph(node)
            case "select":
                return [self._subquery(node)]
        raise UnplannableError(f"it uses {node.kind.upper()}")

    def _table(self, node: Node) -> algebra.Table:
        names, rows = [f"?{v.value}" for v in node.parts("variable")], node.parts("row")
        gaps = {
            name
            for row in rows
            for name, cell in zip(names, row.children, strict=True)
            if cell.kind == "undef"
        }
        every = frozenset(names)
        return algebra.Table(every, every - gaps, every, self.tree.source(node), len(rows))

    def _hint(self, name: str, cells: Sequence[Node]) -> algebra.Table | None:
        """VALUES for constants that equal only themselves, each of them once."""
        terms = {_spelling(cell): self.tree.source(cell) for cell in cells}
        if not terms or "" in terms:
            return None
        only, text = frozenset([name]), f"VALUES {name} {{ {' '.join(terms.values())} }}"
        return algebra.Table(only, only, only, text, len(terms), is_hint=True)

    def _candidates(self, test: algebra.Expression, steps: list[Step]) -> Step | None:
        """For a search among the ends of a repeated path, which else is walked from every start."""
        users = [step for step in steps if step.mentioned & test.mentioned]
        is_search = test.node.value in SEARCHES and len(test.mentioned) == 1 and not test.tests
        if not is_search or len(users) != 1 or not isinstance(link := users[0], algebra.Link):
            return None
        if link.path.kind != "repeat" or link.graph or len(link.mentioned) != 2:
            return None
        [end], [start] = test.mentioned, link.mentioned - test.mentioned

        def reaching(link: algebra.Link, path: Node, name: str) -> Group:
            """One step that has the end in the place of `name`."""
            ends = [end, self.new_variable()]
            subject, value = ends if link.subject == name else reversed(ends)
            return group_of(list(self._links(subject, path, value)))

        sources = [reaching(link, link.path.children[0], end)]
        if link.path.value != "+":  # The path may stay at its start, which another step binds.
            links = (step for step in steps if isinstance(step, algebra.Link) and not step.graph)
            plain = (one for one in links if one.path.kind == "iri" and start in one.mentioned)
            if not (binder := next(plain, None)):
                return None
            sources.append(reaching(binder, binder.path, start))
        only = test.mentioned
        return algebra.Candidates(only, only, only, group_of([_union(sources), replace(test)]))

    def _within_graph(self, node: Node) -> Sequence[Step]:
        """The steps of a GRAPH block, whose name goes to each of its triple patterns."""
        name, group = self._term(node.children[0], [], node), node.children[1]
        is_plain = group.part("triples") and not any(group.walk("graph", "select", "exists"))
        if name[0] == "?":
            parts = {part.kind for part in group.children}
            is_plain = is_plain and parts <= {"triples", "filter", "values"}
        if not is_plain or name in mentioned_in(group):
            raise UnplannableError("of what a GRAPH block holds")
        self._graph = name
        steps = self._steps_of(group, group)
        self._graph = ""
        return steps

    def _subquery(self, form: Node) -> algebra.Subquery:
        body, columns = self.pattern(form), form.children[0].children
        plain = mentioned_in(*(column for column in columns if column.kind == "variable"))
        named = mentioned_in(*(column.children[1] for column in columns if column.kind == "as"))
        if not columns:
            plain = self.own(body.possible) | mentioned_in(*form.parts("values"))
        certain = plain & body.certain
        if keys := form.part("group_by"):
            certain &= mentioned_in(*keys.parts("variable"))
        is_open = not form.part("limit", "offset", "values") and (keys or not is_grouped(form))
        every = plain | named
        return algebra.Subquery(every, certain, every, form, body, certain if is_open else NONE)

    def _expression(self, node: Node) -> algebra.Expression:
        if any(call.value in _CHANGEABLE for call in node.walk("call")):
            raise UnplannableError("a pattern depends on chance")
        tests = {test: self._group(test.children[0]) for test in _outermost_exists(node)}
        if not all(algebra.takes_values(body, NONE) for body in tests.values()):
            raise UnplannableError("a MINUS within EXISTS would see the whole row")
        return algebra.Expression(mentioned_in(node), NONE, NONE, node, tests)

    def _term(self, node: Node, links: list[Step], group: Node) -> str:
        match node.kind:
            case "variable":
                return f"?{node.value}"
            case "iri" | "literal":
                return self.tree.source(node)
            case "blank" if node.value:
                name, home = self._blanks.setdefault(node.value, (self.new_variable(), group))
                if home is not group:
                    raise UnplannableError("two groups share a blank node")
                return name
            case "blank" | "blank_list":
                self._describe(name := self.new_variable(), node, links, group)
                return name
        raise UnplannableError("it matches a list or a quoted triple")

    def _describe(self, subject: str, node: Node, links: list[Step], group: Node) -> None:
        for verb, *objects in (part.children for part in node.parts("property")):
            if next(verb.walk("negated"), None):
                raise UnplannableError("it negates a property with !")
            for value in objects:
                links.extend(self._links(subject, verb, self._term(value, links, group)))

    def _links(self, subject: str, path: Node, value: str) -> Iterator[Step]:
        if path.kind == "inverse":
            yield from self._links(value, path.children[0], subject)
        elif path.kind == "sequence":
            stops = [subject, *(self.new_variable() for _ in path.children[1:]), value]
            for start, part, end in zip(stops, path.children, stops[1:], strict=False):
                yield from self._links(start, part, end)
        elif path.kind == "alternative":
            # Oxigraph gives one row where both properties match, and the standard gives two.
            branches = [list(self._links(subject, part, value)) for part in path.children]
            self._steps += sum(map(len, branches))
            yield _union(list(map(group_of, branches)))
        else:
            verb = f"?{path.value}" if path.kind == "variable" else self.tree.source(path)
            names = variables_of((subject, verb, value, self._graph))
            yield algebra.Link(names, names, names, subject, verb, value, path, self._graph)


def _union(branches: list[Group]) -> algebra.Union:
    mentioned = NONE.union(*(branch.mentioned for branch in branches))
    possible = NONE.union(*(branch.possible for branch in branches))
    certain = possible.intersection(*(branch.certain for branch in branches))
    return algebra.Union(mentioned, certain, possible, branches)


def _dissolves(group: Group) -> bool:
    """Whether its steps mean the same among those of the group around it."""
    return all(
        not isinstance(step, algebra.RowStep) or (algebra.is_filter(step) and not step.loose)
        for step in group.steps
    )


def _conjuncts(node: Node) -> list[Node]:
    if node.kind == "operator" and node.value == "&&":
        return [part for child in node.children for part in _conjuncts(child)]
    return [node]


def _outermost_exists(node: Node) -> list[Node]:
    found, waiting = [], [node]
    while waiting:
        if (node := waiting.pop()).kind == "exists":
            found.append(node)
        else:
            waiting += node.children
    return found


def _choices(test: Node) -> tuple[str, list[Node]]:
    """The variable that a filter compares, and the only values that it lets through."""
    if test.kind not in ("operator", "call"):
        return "", []
    if test.value == "||":
        parts = list(map(_choices, test.children))
        if len({name for name, _ in parts}) == 1:
            return parts[0][0], [cell for _, cells in parts for cell in cells]
    elif test.value in ("=", "SAMETERM", "IN") and test.children:
        first, *rest = test.children
        if test.value != "IN" and first.kind != "variable":
            first, *rest = reversed(test.children)
        if first.kind == "variable":
            return f"?{first.value}", rest
    return "", []


def _spelling(constant: Node) -> str:
    """One text for all ways to write an IRI or a string. Empty for a number: 1 equals 1.0."""
    text = constant.value
    if constant.kind == "iri":
        return text if ":" in text else ""
    if constant.kind == "literal" and [part.value for part in constant.children] == [XSD.string]:
        text = text[: constant.children[0].start - constant.start].rstrip().removesuffix("^^")
    elif constant.kind != "literal" or constant.children:
        return ""
    if text[0] not in "\"'" or "\\" in text or "#" in text:
        return ""
    quotes = 3 if text.startswith(text[0] * 3) else 1
    end = text.rindex(text[0]) + 1
    return f'"{text[quotes : end - quotes]}"{text[end:].strip().lower()}'
