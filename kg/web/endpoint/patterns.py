"""The triples that a query could match, read from its text without a full parser.

Anything unusual makes the reading give up, and the query then runs without shortcuts.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kg.vocab import RDF

# A subject, a predicate and an object, each an IRI or "" for anything.
Pattern = tuple[str, str, str]

_TOKEN = re.compile(
    r"""\s*+(?:\Z|\#[^\n\r]*
    |(?P<iri><[A-Za-z][\w+.-]*:[^\x00-\x20<>"{}|^`\\]*>)
    |(?P<literal>"(?!"")(?:[^"\\\n]|\\.)*+"(?!")(?:@[A-Za-z0-9-]+)?|'[^'\\\n]*+'(?!')|\d+(?:\.\d+)?)
    |(?P<variable>[?$]\w+)
    |(?P<name>(?:[A-Za-z][\w-]*+)?:(?:[\w-]|\.(?=[\w-]))*+)
    |(?P<word>[A-Za-z][\w-]*+)
    |(?P<mark>\^\^|\S))""",
    re.VERBOSE,
)
_BETWEEN_TRIPLES = {"OPTIONAL", "UNION", "MINUS", "."}
_UNREAD = {"BASE", "DESCRIBE", "GRAPH", "SERVICE", "FROM", '"', "'", "\\", "%"}


class _UnusualError(Exception):
    pass


class Reading(NamedTuple):
    """`patterns` cover all that a query reads. `ends` start paths that may have length zero.

    `sliced` says that it has a LIMIT or an OFFSET.
    """

    patterns: set[Pattern]
    ends: set[str]
    sliced: bool


def read_query(query: str) -> Reading | None:
    try:
        reader = _Reader(query)
        reader.expression("")
    except (_UnusualError, KeyError, IndexError, RecursionError):
        return None
    return Reading(reader.found, reader.ends, reader.sliced)


def _tokens(query: str) -> Iterator[tuple[str, str]]:
    """Each token's kind and text, with names as IRIs and words in capitals."""
    found = ((t.lastgroup, t[t.lastgroup]) for t in _TOKEN.finditer(query) if t.lastgroup)
    bases: dict[str, str] = {}
    for kind, text in found:
        if kind == "name":
            prefix, _, local = text.partition(":")
            yield "iri", bases[prefix] + local
        elif kind == "iri":
            yield kind, text[1:-1]
        elif text == "a":
            yield "iri", RDF.type[1:-1]
        elif text.upper() == "PREFIX":
            (_, prefix), (kind, base) = next(found, ("", "")), next(found, ("", ""))
            if kind != "iri":
                raise _UnusualError
            bases[prefix[:-1]] = base[1:-1]
        elif text.upper() in _UNREAD:
            raise _UnusualError
        else:
            yield kind, text.upper() if kind == "word" else text


class _Reader:
    def __init__(self, query: str) -> None:
        self._rest = [("", ""), *reversed(list(_tokens(query)))]
        self.found: set[Pattern] = set()
        self.ends: set[str] = set()
        self.sliced = any(token in (("word", "LIMIT"), ("word", "OFFSET")) for token in self._rest)

    @property
    def _next(self) -> str:
        return self._rest[-1][1]

    def _skip(self, mark: str) -> bool:
        return self._next == mark and bool(self._rest.pop())

    def expression(self, end: str) -> None:
        """Anything up to `end`, of which only the groups are read."""
        while (text := self._rest.pop()[1]) != end:
            if text == "{":
                self._group()
            elif text == "(":
                self.expression(")")
            elif text == "VALUES":
                self._values()
            elif text in ("}", ")"):
                raise _UnusualError

    def _values(self) -> None:
        while self._rest.pop()[1] != "}":
            pass

    def _group(self) -> None:
        while not self._skip("}"):
            if self._skip("SELECT"):
                self.expression("}")
                return
            if self._skip("{"):
                self._group()
            elif self._skip("VALUES"):
                self._values()
            elif self._skip("FILTER") or self._skip("BIND"):
                while self._rest[-1][0] in ("word", "iri"):
                    self._rest.pop()
                if self._skip("("):
                    self.expression(")")
                elif self._next != "{":
                    raise _UnusualError
            elif self._next in _BETWEEN_TRIPLES:
                self._rest.pop()
            else:
                self._triples()

    def _triples(self) -> None:
        subject = self._term()
        while True:
            steps, marks = self._predicate()
            while True:
                value = self._term()
                # A path of length zero between two variables matches every node.
                if "*" in marks or "?" in marks:
                    if not (subject or value):
                        raise _UnusualError
                    self.ends.update(filter(None, (subject, value)))
                self.found |= {
                    ("", step, "") if marks else (subject, step, value) for step in steps
                }
                if not self._skip(","):
                    break
            if not self._skip(";") or self._next in (".", "}"):
                return

    def _term(self) -> str:
        kind, text = self._rest.pop()
        if kind == "literal" and self._skip("^^"):
            self._rest.pop()
        elif kind not in ("iri", "variable", "literal") and text not in ("TRUE", "FALSE"):
            raise _UnusualError
        return text if kind == "iri" else ""

    def _predicate(self) -> tuple[list[str], list[str]]:
        """A path's IRIs, and its operators."""
        if self._rest[-1][0] == "variable":
            self._rest.pop()
            return [""], []
        steps: list[str] = []
        marks: list[str] = []
        while True:
            while self._next in ("(", "^"):
                marks.append(self._rest.pop()[1])
            if self._rest[-1][0] != "iri":
                raise _UnusualError
            steps.append(self._rest.pop()[1])
            while self._next in (")", "*", "+", "?"):
                marks.append(self._rest.pop()[1])
            if self._next not in ("/", "|"):
                return steps, marks
            marks.append(self._rest.pop()[1])
