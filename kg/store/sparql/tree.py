"""A parsed query or update. Each node knows its place, so a caller can rewrite only that part.

The kinds of node, with `value` in brackets and the children after the colon:

    request     base* prefix* version*, then a query form or the operations of an update
    prefix[name]: iri       base: iri       version: literal
    select[DISTINCT|REDUCED|]: projection from* group MODIFIERS
    construct: template? from* group MODIFIERS      (CONSTRUCT WHERE has no template)
    ask: from* group MODIFIERS      describe: projection from* group? MODIFIERS
    MODIFIERS are group_by? having? order_by? limit[n]? offset[n]? values?
    projection: (variable | as | iri)*, none for `*`      as: EXPRESSION variable
    from[NAMED|]: iri       order[ASC|DESC]: EXPRESSION

    group: select, or any of triples group union optional minus lateral graph service filter
           bind values. Its span has the braces.
    union: group group+     optional, minus, lateral: group     graph, service: TERM group
    filter: EXPRESSION      bind: EXPRESSION variable
    values: variable* row*      row: (TERM | undef)*
    triples: TERM property*, without the closing dot        property: (variable | PATH) TERM+

    TERM is variable[name], iri[term], literal[as written]: iri?, blank[label|],
           blank_list: property+, collection: TERM*, and from SPARQL 1.2 triple_term, reified
           and, after an object, annotation
    PATH is iri, sequence, alternative, inverse, negated or repeat[*|+|?]
    EXPRESSION is a TERM, operator[&&, =, IN, ...]: EXPRESSION+, call[NAME], aggregate[NAME],
           function: iri EXPRESSION*, or exists[EXISTS|NOT EXISTS]: group

    modify: with? delete? insert? using[NAMED|]* group?     (the DATA forms have no group)
    delete_where: template      delete, insert: template        template: (triples | graph)*
    manage[LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY]: silent? (iri | graphs[DEFAULT|NAMED|ALL])+

The value of an `iri` is its N-Triples term, or the name as written if its prefix is undeclared.
The span of a path or an expression leaves out the round brackets around it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

Kind = Literal[
    "request", "base", "prefix", "version", "select", "construct", "ask", "describe",
    "projection", "as", "from", "group_by", "having", "order_by", "order", "limit", "offset",
    "group", "union", "optional", "minus", "lateral", "graph", "service", "filter", "bind",
    "values", "row", "undef", "triples", "property",
    "variable", "iri", "literal", "blank", "blank_list", "collection",
    "triple_term", "reified", "annotation",
    "sequence", "alternative", "inverse", "negated", "repeat",
    "operator", "call", "aggregate", "function", "exists",
    "modify", "with", "delete", "insert", "using", "delete_where", "template",
    "manage", "silent", "graphs",
]  # fmt: skip
Edit = tuple[int, int, str]

FORMS: tuple[Kind, ...] = ("select", "construct", "ask", "describe")


class Node:
    """Trees are cached and shared, so nothing may change one."""

    __slots__ = ("children", "end", "kind", "start", "value")

    def __init__(
        self, kind: Kind, start: int, end: int, children: Sequence["Node"] = (), value: str = ""
    ) -> None:
        self.kind, self.start, self.end = kind, start, end
        self.children, self.value = children, value

    def __repr__(self) -> str:
        value = f"[{self.value}]" if self.value else ""
        inside = f"({' '.join(map(repr, self.children))})" if self.children else ""
        return self.kind + value + inside

    def parts(self, *kinds: Kind) -> list["Node"]:
        """The children of those kinds."""
        return [child for child in self.children if child.kind in kinds]

    def part(self, *kinds: Kind) -> "Node | None":
        return next((child for child in self.children if child.kind in kinds), None)

    def walk(self, *kinds: Kind) -> Iterator["Node"]:
        """This node and all below it, or those of the given kinds, in the order of the text."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            if not kinds or node.kind in kinds:
                yield node
            if node.children:
                waiting.extend(reversed(node.children))

    def in_scope(self) -> Iterator[str]:
        """The variables that a pattern or a subquery may bind, perhaps with repeats."""
        if self.kind == "variable":
            yield self.value
        elif self.kind in ("as", "bind"):
            yield self.children[1].value
        elif self.kind == "select":
            for part in self.children[0].children or self.parts("group", "values"):
                yield from part.in_scope()
        elif self.kind not in ("filter", "minus"):
            for child in self.children:
                yield from child.in_scope()

    def patterns(self) -> Iterator[tuple["Node", "Node", "Node"]]:
        """Subject, verb and object of each triple pattern here and below.

        A `[ ... ]` stands for its own blank node. The cells of a collection are not spelled out.
        """
        for node in self.walk("triples", "blank_list"):
            subject = node.children[0] if node.kind == "triples" else node
            for verb, *objects in (part.children for part in node.parts("property")):
                yield from ((subject, verb, one) for one in objects if one.kind != "annotation")


class Tree:
    def __init__(
        self,
        text: str,
        root: Node,
        prefixes: Mapping[str, str],
        undeclared: Mapping[str, int],
        spans: Sequence[tuple[int, int]],
    ) -> None:
        self.text, self.root, self.prefixes, self._spans = text, root, prefixes, spans
        # Each prefix that is used without a declaration, and where it first stands.
        self.undeclared = undeclared
        # None in an update.
        self.form = root.part(*FORMS)

    def source(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def tokens(self) -> Iterator[tuple[int, str]]:
        """Each keyword, term and mark, with its place. A tag or datatype follows its string."""
        return ((start, self.text[start:end]) for start, end in self._spans)

    def edited(self, edits: Iterable[Edit]) -> str:
        """The text with spans replaced. They must not overlap; insertions keep their order."""
        pieces, done = list[str](), 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            pieces += self.text[done:start], text
            done = end
        return "".join([*pieces, self.text[done:]])
