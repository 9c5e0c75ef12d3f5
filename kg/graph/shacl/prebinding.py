"""Rewrites a SPARQL constraint, written for one `$this`, to answer for all targets at once."""

from dataclasses import dataclass

from kg.graph.shacl.shapes import UnsupportedError
from kg.store.sparql.parser import parse

# What means something else once the targets are taken together.
_PER_FOCUS = {"LIMIT", "OFFSET", "GRAPH", "$SHAPESGRAPH", "$CURRENTSHAPE", "$FAILURE"}


@dataclass
class _Group:
    """A pattern in braces. It binds `$this` if it matches it before anything reads it."""

    start: int
    after: str
    in_exists: bool
    parentheses: int = 0
    is_select: bool = False
    mentions_this: bool = False
    binds_this: bool = False
    # Of the group or UNION that is open inside it: whether it has the first mention of `$this`,
    # and whether each of its branches has one.
    inner_is_first: bool = False
    inner_mentions: bool = True

    def close(self, inner: "_Group") -> None:
        if inner.after != "UNION":
            self.inner_is_first = not self.mentions_this
            self.inner_mentions = inner.after not in ("OPTIONAL", "EXISTS")
        self.inner_mentions &= inner.mentions_this
        self.mentions_this |= inner.mentions_this
        if self.inner_is_first:
            self.binds_this = self.inner_mentions


def for_all_targets(query: str, path: str, targets: str, once: str, *, targets_first: bool) -> str:
    """`targets` binds `?this`, `once` does so without repeats, and `path` replaces `$PATH`.

    They are joined to each group that reads `$this` before matching it. If the query matches
    `$this` itself, it is quicker to test its few results, unless the targets are known to be few.
    """
    edits: list[tuple[int, int, str]] = []
    groups: list[_Group] = []
    previous = ""
    select = -1
    must_filter = False
    for at, token in parse(query).tokens():
        word = token.upper().replace("?", "$")
        if word in _PER_FOCUS:
            raise UnsupportedError
        if word == "SELECT" and select < 0:
            select = at
        elif word == "SELECT" and groups:
            groups[-1].is_select = True
        elif token == "$PATH":
            edits.append((at, at + len(token), path))
        elif word == "{":
            in_exists = previous == "EXISTS" or any(group.in_exists for group in groups)
            groups.append(_Group(at + 1, previous, in_exists))
        elif word in ("(", ")") and groups:
            groups[-1].parentheses += 1 if word == "(" else -1
        elif token in ("$this", "?this") and groups and not groups[-1].mentions_this:
            groups[-1].mentions_this = True
            groups[-1].binds_this = not groups[-1].parentheses
        elif word == "}" and groups:
            group = groups.pop()
            outermost = not groups and not group.in_exists
            if outermost and group.is_select:
                raise UnsupportedError
            reads = group.mentions_this and not (group.binds_this or group.in_exists)
            if outermost and group.binds_this and not targets_first:
                must_filter = True
            elif outermost or (reads and not group.is_select):
                edits.append((group.start, group.start, f" {once} "))
            if groups:
                groups[-1].close(group)
        previous = word
    if select < 0:
        raise UnsupportedError
    if must_filter:
        edits.append((select, select, "SELECT * WHERE { { "))
        query += f"\n}} FILTER EXISTS {targets} }}"
    for start, end, text in sorted(edits, reverse=True):
        query = query[:start] + text + query[end:]
    return query
