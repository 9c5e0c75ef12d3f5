"""Plans of cheap queries, used again for queries that differ only in what they look up.

Programs send one query over and over with another id. Parsing and planning each would take
longer than answering it.
"""

import re
from typing import NamedTuple

from kg.store.sparql.parser import parse
from kg.store.sparql.planning.planner import Plan
from kg.store.sparql.tree import Kind, Node, Tree
from kg.vocab import RDF

MOST_KEPT, LONGEST = 500, 4_000
CHEAP = 20_000  # In the planner's microseconds.

# What may differ. A match counts only where the tree has a whole term, or no token at all.
_PIECE = re.compile(
    r'(<[a-z]+:[\w/.#%:+~=&?-]*>|"[^"\\\n\r]+"|(?<![\w:])[A-Za-z]\w*:\w+|#[^\n\r]*)', re.ASCII
)
# With these the best start depends on the id, or pages must follow on.
_UNSUITED: tuple[Kind, ...] = (
    "values",
    "filter",
    "bind",
    "limit",
    "offset",
    "from",
    "graph",
    "base",
)


class _Template(NamedTuple):
    """`fixed` are the pieces that must be the same, and a number in `parts` stands for one."""

    fixed: dict[int, str]
    parts: list[str | int]
    plan: Plan


def _split(text: str) -> tuple[tuple[str, ...], list[str]]:
    """What is around the pieces, with the kind of each, and the pieces."""
    parts = _PIECE.split(text)
    pieces = parts[1::2]
    parts[1::2] = (p[0] if p[0] in '<"#' else p.partition(":")[0] for p in pieces)
    return tuple(parts), pieces


def _anchors(tree: Tree) -> list[list[Node]]:
    """The constant ends of each pattern that has some, apart from classes."""
    assert tree.form
    ends = (
        [end for end in (subject, value) if end.kind in ("iri", "literal")]
        for subject, verb, value in tree.form.patterns()
        if not (verb.value == RDF.type and subject.kind == "variable")
    )
    return [found for found in ends if found]


class Lookups:
    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], list[_Template]] = {}
        self._size = 0

    def recall(self, text: str) -> Plan | None:
        shape, pieces = _split(text if len(text) <= LONGEST else "")
        for fixed, parts, plan in self._kept.get(shape, ()):
            if all(pieces[place] == piece for place, piece in fixed.items()):
                filled = (part if isinstance(part, str) else pieces[part] for part in parts)
                return plan._replace(text="".join(filled))
        return None

    def keep(self, text: str, plan: Plan) -> None:
        """Note the plan of a query that has one place to start from."""
        if plan.as_written or plan.cost > CHEAP or len(text) > LONGEST:
            return
        tree, matches = parse(text), list(_PIECE.finditer(text))
        anchors = _anchors(tree)
        if len(anchors) != 1 or any(tree.root.walk(*_UNSUITED)):
            return
        places = {match.span(): place for place, match in enumerate(matches)}
        slots = {tree.source(end): places.get((end.start, end.end)) for end in anchors[0]}
        if None in slots.values() or len(slots) < len(anchors[0]):
            return
        tokens = [range(start, start + len(token)) for start, token in tree.tokens()]
        fixed = {
            place: match[0]
            for place, match in enumerate(matches)
            if place not in slots.values()
            if match[0][0] != "#" or any(match.start() in token for token in tokens)
        }
        planned, parts, done = parse(plan.text), list[str | int](), 0
        for end in sorted({e for ends in _anchors(planned) for e in ends}, key=lambda e: e.start):
            if (place := slots.get(planned.source(end))) is None:
                return
            parts += plan.text[done : end.start], place
            done = end.end
        if self._size >= MOST_KEPT:
            self._kept, self._size = {}, 0
        template = _Template(fixed, [*parts, plan.text[done:]], plan)
        self._kept.setdefault(_split(text)[0], []).append(template)
        self._size += 1
