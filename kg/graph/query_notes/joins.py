"""Why patterns that each match have no match together: the first that fits none of those before."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kg.formats.triples import literal, parse_literal
from kg.graph.query_notes.inquiry import BELOW, Inquiry, is_negative
from kg.store.backend import Solutions
from kg.store.sparql.tree import Node
from kg.vocab import OL, XSD

# Bounds on the work of explaining. The cost is in the planner's microseconds.
_MOST_PARTS, _MOST_COST = 15, 3e6
_WIDEST_QUOTE = 100
_ON_TEXT = ("CONTAINS", "REGEX", "STRSTARTS", "STRENDS", "LCASE", "UCASE")


class _Part(NamedTuple):
    """A triple pattern, with three nodes, or a VALUES or a FILTER, with one."""

    text: str
    nodes: tuple[Node, ...]

    @property
    def variables(self) -> set[str]:
        return {found.value for node in self.nodes for found in node.walk("variable")}

    @property
    def is_filter(self) -> bool:
        return self.nodes[0].kind == "filter"

    @property
    def is_anchored(self) -> bool:
        return any(end.kind in ("iri", "literal", "values") for end in self.nodes[::2])


def _members(group: Node) -> Iterator[Node]:
    for node in group.children:
        if node.kind == "select":
            yield from _members(node.parts("group")[0]) if len(group.children) == 1 else ()
        elif node.kind == "group" and (len(group.children) == 1 or not node.part("select")):
            yield from _members(node)
        else:
            yield node


class Joins(Inquiry):
    def reason(self) -> str:
        """Empty if the cause lies in a UNION or the like, or would take long to find."""
        waiting, joined, row = list(self._parts()), list[_Part](), dict[str, str]()
        while 0 < len(waiting) <= _MOST_PARTS:
            bound = {name for part in joined for name in part.variables}
            # Filters come last, so that a pattern which fits nothing is blamed before them.
            part = min(
                waiting, key=lambda p: (p.is_filter, not p.variables & bound, not p.is_anchored)
            )
            waiting.remove(part)
            if part.is_filter and not part.variables <= bound:
                continue
            if (rows := self._first_row([*joined, part])) is None:
                break
            if not rows:
                return self._of_part(part, joined, row) if joined else ""
            joined.append(part)
            [row] = rows
        return ""

    def _parts(self) -> Iterator[_Part]:
        assert self._tree.form
        for node in (n for group in self._tree.form.parts("group") for n in _members(group)):
            if node.kind == "triples" and any(node.walk("blank_list", "collection", "reified")):
                yield _Part(self._tree.source(node), (node,))
            elif node.kind == "triples":
                for nodes in node.patterns():
                    yield _Part(" ".join(map(self._tree.source, nodes)), nodes)
            elif node.kind in ("values", "filter") and not any(map(is_negative, node.children)):
                yield _Part(self._tree.source(node), (node,))

    def _first_row(self, parts: Sequence[_Part]) -> list[dict[str, str]] | None:
        assert self._tree.form
        pattern = " .\n".join(part.text for part in parts)
        query = f"{self._tree.text[: self._tree.form.start]}\nSELECT * {{ {pattern} }} LIMIT 1"
        if (plan := self._view.plan(query, self._default, self._named)).cost > _MOST_COST:
            return None
        found = plan.run(self._view.snapshot.query)
        assert isinstance(found, Solutions)
        return [dict(zip(found.variables, row, strict=False)) for row in found.rows]

    def _of_part(self, part: _Part, joined: Sequence[_Part], row: Mapping[str, str]) -> str:
        before = _quoted(" . ".join(other.text for other in joined))
        if part.is_filter:
            fault = f"{before} has matches, but none passes {_quoted(part.text)}."
            return fault + self._of_filter(part, row)
        fault = f"{before} has matches, but none of them also fits {_quoted(part.text)}."
        return fault + (self._of_pattern(part, joined, row) if part.nodes[1:] else "")

    def _of_pattern(self, part: _Part, joined: Sequence[_Part], row: Mapping[str, str]) -> str:
        subject, verb, value = part.nodes
        if verb.kind != "iri":
            return ""
        if verb.value == OL.annotatedWith and value.kind == "iri":
            return BELOW
        start = row.get(subject.value, "") if subject.kind == "variable" else ""
        if not start.startswith("<"):
            return self._example(part, row)
        if not self._has(f"{start} {verb.value} ?o"):
            return self._of_lack(subject, start, verb)
        for ends in (other.nodes for other in joined if other.nodes[1:]):
            is_twin = [end.value for end in ends[:2]] == [subject.value, verb.value]
            if is_twin and "variable" not in (value.kind, ends[2].kind):
                both = " ".join(map(self._tree.source, (ends[2], value)))
                return f" For either value, use a variable and VALUES ?value {{ {both} }}."
        return self._example(part, row)

    def _of_lack(self, subject: Node, start: str, verb: Node) -> str:
        step = self._short(verb.value)
        said = f" One ?{subject.value} is {self._short(start)}, which has no {step}."
        for way, pattern in (("", f"{start} ?x ?n"), ("^", f"?n ?x {start}")):
            near = f"{{ SELECT ?x ?n {{ {pattern} }} LIMIT 200 }} ?n {verb.value} ?o"
            # A gene's terms have labels, which are not what someone wants who asks for the gene's.
            for link in self._column(f"{near} FILTER (?x != {OL.annotatedWith})", 1):
                return f"{said} The path {way}{self._short(link)}/{step} leads to one."
        return said + self._what_it_has(start)

    def _of_filter(self, part: _Part, row: Mapping[str, str]) -> str:
        [test] = part.nodes
        for node in test.walk("call", "operator"):
            for variable in node.parts("variable"):
                if hint := self._of_types(node, f"?{variable.value}", row[variable.value]):
                    return hint
        calls = {call.value for call in test.walk("call")}
        has_flags = any(call.value == "REGEX" and call.children[2:] for call in test.walk("call"))
        if calls & set(_ON_TEXT) and not calls & {"LCASE", "UCASE"} and not has_flags:
            return ' Letter case counts. To ignore it, write REGEX(?text, "...", "i").'
        return self._example(part, row)

    def _of_types(self, test: Node, name: str, term: str) -> str:
        """What to write where a function or a comparison meets a value of another kind."""
        constants = [node.value for node in test.parts("literal")]
        if term[0] == "<" and test.value in _ON_TEXT:
            return (
                f" {name} is an id, not text. STR({name}) is text, such as {literal(term[1:-1])}."
            )
        if test.kind != "operator" or not constants:
            return ""
        if term[0] != '"':
            return f" {name} is an id, such as {self._short(term)}, which takes no quotes."
        _, datatype, language = parse_literal(term)
        is_number = constants[0][0] not in "\"'"
        if language and "@" not in constants[0]:
            return f" {name} has a language tag, as in {self._short(term)}. Compare STR({name})."
        if datatype in (XSD.date, XSD.dateTime) and "^^" not in constants[0]:
            return f" {name} is a date. Compare it with one, written as {self._short(term)}."
        if is_number and not datatype:
            return f" {name} is text, such as {self._short(term)}, and not a number."
        return ""

    def _example(self, part: _Part, row: Mapping[str, str]) -> str:
        shown = (f"?{n} is {self._short(row[n])}" for n in sorted(part.variables) if row.get(n))
        return f" In one match, {values}." if (values := " and ".join(shown)) else ""


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"`{text}`" if len(text) <= _WIDEST_QUOTE else f"`...{text[-_WIDEST_QUOTE:]}`"
